"""Bidding by schema: turns a request into calls to tools that have no grammar of their own.

The tools are read once, by ``slots``, ``profile`` and ``catalogue``. A request then passes through:

- ``wording``, ``literals``, ``candidates``, ``phrases``: its words, and the values in them
- ``cues``, ``values``, ``choices``, ``options``: how well each value suits each parameter, and why
- ``filling``, ``repeats``: the best matching, and more calls if the request lists more values
- ``mood``, ``fit``, ``reading``: whether the tool is meant, and meant to run
- ``clauses``, ``supply``, ``planning``, ``pending``: several steps, and replies to a question
- ``plan``, ``run``: the steps, and their execution
"""
