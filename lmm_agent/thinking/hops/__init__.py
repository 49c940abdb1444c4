"""Answers that take more than one passage.

``mentions`` finds the names in a question, ``paths`` the descriptions built on them, such as "the
director of X", and ``gaps`` what is asked for. ``research`` looks up what the documents say about
a name, in ``entry_sentences`` whose subjects are known, and ``clauses`` parses. From those,
 ``roles`` reads who holds a role,
``events`` when and where something happened, and ``entity_types`` what a thing is. ``chains``,
``comparisons`` and ``bridging`` each answer one shape of question from such ``findings``, and
``answering`` chooses among them. ``checking`` verifies the roles in a plain answer.
"""
