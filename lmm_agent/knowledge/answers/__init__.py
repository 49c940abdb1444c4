"""From ranked passages to an answer.

``candidates`` cuts passages into sentences, ``ranking`` orders them, ``doubts`` looks for a reason
to refuse the best, ``quoting`` decides how much to quote and ``spans`` picks the short answer.
``cues`` finds the kind of thing that the question expects.
"""
