"""Language models as providers: the same loop, tools, hooks and trace as with none.

``config`` and ``presets`` say which model, and ``provider`` puts the parts together. ``run`` keeps
one run's transcript and recovers from bad replies. Each module in ``backends`` speaks one protocol:
it builds a body, has it sent, and reads the whole reply with a pure function.
``harness``, ``markup`` and ``dialects`` serve models that write their calls as text.
"""
