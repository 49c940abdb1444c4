"""Symbolic, training-free agents that answer with evidence or an honest refusal."""
