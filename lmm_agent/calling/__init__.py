"""Turns a request into calls to tools that have no grammar of their own.

``semantics`` gives a message's clauses and their forces. The tools are read once, by ``slots``,
``profile`` and ``catalogue``. A request then passes through:

- ``wording``, ``candidates``, ``addresses``, ``phrases``, ``references``: the values in it
- ``scene``, ``cues``, ``values``, ``choices``, ``options``: how each value suits each parameter
- ``filling``, ``repeats``: the best matching, and more calls if the request lists more values
- ``aim``, ``fit``, ``reading``, ``choosing``: which tool is named
- ``examples``, ``taught``, ``resembling``, ``likeness``, ``implicature``: or else which is likely
- ``licence``, ``coverage``, ``certainty``: whether to run it, propose it or refuse
- ``supply``, ``planning``, ``interpreting``, ``plan``: the steps that the message comes to
- ``dialogue``, ``turns``, ``pending``: what waits in a conversation, and replies to it
- ``exchange``, ``gaps``, ``conditions``, ``run``, ``phrasing``: look-ups, questions and the calls

``desk`` is the only module that the provider uses, and ``summaries`` the only one for planning.
"""
