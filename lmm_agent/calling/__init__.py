"""Bidding by schema: turns a request into calls to tools that have no grammar of their own.

The tools are read once, by ``slots``, ``profile`` and ``catalogue``. A request then passes through:

- ``wording``, ``literals``, ``candidates``, ``phrases``: its words, and the values in them
- ``scene``, ``cues``, ``values``, ``choices``, ``options``: how each value suits each parameter
- ``filling``, ``repeats``: the best matching, and more calls if the request lists more values
- ``aim``, ``mood``, ``fit``, ``reading``, ``choosing``: which tool is meant, and whether to run it
- ``clauses``, ``supply``, ``planning``, ``pending``: several steps, and replies to a question
- ``plan``, ``run``: the steps, and their execution

``desk`` is the only module that the provider uses.
"""
