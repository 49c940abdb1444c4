"""Grounding: from a form to a query over the catalogue.

``denote`` gives the things that a noun phrase stands for, and ``restrict`` adds what a modifier
says of one to the current ``scope``. A form that no rule covers is refused, so no operator or
relation is ever dropped.

    denote      ``phrases``, ``question_words``, ``figures``, ``rankings``, ``contrasts``
    restrict    ``attributes``, ``quantities``, ``comparisons``, ``relations``, ``objects``,
                ``connectives``

``placing`` chooses among tables and keys, and ``closing`` turns a scope into conditions. ``asking``
and ``layout`` make the query, and ``checks`` refuses one that would mean nothing.
"""
