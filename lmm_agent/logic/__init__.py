"""What a sentence means, apart from its wording and from whatever will answer it.

``forms`` has the typed forms, ``acts`` what a speaker does with one, and ``english`` prints both.
"""
