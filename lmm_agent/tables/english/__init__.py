"""English questions about tables.

``reading`` parses a question with the links of ``tables.linking`` and has ``tables.grounding``
make a query of its form. ``leftovers`` refuses it if a word that matters was given no meaning, and
``answering`` runs it.
"""
