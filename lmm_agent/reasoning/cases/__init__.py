"""Applies the rules of a policy to the one case that the asker describes.

A policy speaks of "any item" and "you", and the asker of "my lamp". So here a clause is reduced to
what it says of the case (``gists``), and each match of the asker's words to a condition
(``matching``) is a line of the proof. The grammar still gives the structure: what is a condition,
an exception, a negation or a limit (``provisions``). ``deciding`` applies each rule,
``weighing`` settles which prevails, and ``doubts`` may still withhold the result.
"""
