"""English questions about tables, read into workflows.

``linking`` ties spans of the question to a table's ``schema``. ``chart`` parses those spans by
``grammars/tables.lark``, whose rules get their meanings from ``filters`` and ``phrases``.
``sketch`` sorts the phrases by role, ``composing`` makes a workflow of them, and ``leftovers``
refuses it if a word that matters went unused. ``reading`` runs these steps and picks the table.
"""
