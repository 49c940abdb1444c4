"""Schema linking: which tables, columns and cells the words of a question may stand for.

A ``schema`` indexes one table's ``facets``, ``headers`` and ``cells``, and the ``graph`` has the
keys among them. ``nouns`` and ``value_linking`` link a question's words to ``senses``, and
``domain`` hands those links to the grammar, with the types by which ``fit`` weighs its readings.
"""
