"""Reads facts and rules from text, and answers from them with proofs.

``statements`` cuts text into claims, ``translation`` makes clauses of those, and a ``FactStore``
decides questions. ``cases`` applies a policy to what the asker says. ``answering`` is the way in.
"""
