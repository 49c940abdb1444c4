"""How a Python function, or another agent, becomes a ``Tool``."""
