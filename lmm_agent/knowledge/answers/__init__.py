"""From a request to quotes that answer it.

``answering`` takes the request apart, with ``topics`` for follow-ups, ``compounds`` for questions
in two parts and ``overviews`` for summaries. ``extraction`` answers one plain question:
``shortlist`` gathers passages, ``candidates`` cuts them into sentences, ``ranking`` orders those,
``extent`` decides how much to quote, ``checks`` and ``confidence`` decide whether to, and
``presenting`` or ``related`` make what the caller gets.
"""
