"""Reads English into the forms and acts of ``logic``.

A ``domain`` links the words that it knows, ``keywords`` and ``quantities`` link the rest, and
``chart`` parses those links by ``grammars/english.lark``. The rules get their forms from
``noun_phrases``, ``modifiers`` and ``sentences``. ``parsing`` runs these steps, and ``reference``
settles what a pronoun or a fragment stands for. ``prose`` is the domain of English at large, and
``predications`` gives the verb and roles of a sentence of chat in the words that were typed.

``messages`` reads chat as clauses, whose ``preambles`` and first words give their ``forces``.
``steps``, ``repairs`` and ``replies`` find the requests, the corrections and the "yes" in it.
"""
