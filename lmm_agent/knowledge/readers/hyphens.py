"""Words that a formatter broke at the end of a line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

_WORD = re.compile(r"\w+(?:-\w+)*")


class Spelling:
    """Tells "exam-ple" from "well-known" by how the rest of a document spells them."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words = Counter(word for line in lines for word in _WORD.findall(line.lower()))

    def joined(self, above: str, below: str) -> str:
        """The line ``above``, with the space or hyphen that belongs between it and ``below``."""
        if not (above.endswith("-") and above[-2:-1].isalnum()):
            return above + " "
        return above[:-1] if self._was_one_word(above, below) else above

    def _was_one_word(self, above: str, below: str) -> bool:
        rest = _WORD.match(below)
        if rest is None:
            return False
        head, tail = _WORD.findall(above)[-1].lower(), rest[0].lower()
        closed, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if closed or hyphenated:
            return closed > hyphenated
        # Each half has been counted once already, on these two lines.
        both_are_words = self._words[head] > 1 and self._words[tail] > 1 and len(head) > 3
        # In "sin-gle-column" the break is inside a part, and in "up-to-date" between two.
        parts = head.rpartition("-")[2] + tail.partition("-")[0]
        is_word = (head + tail).isalpha() or (parts.isalpha() and self._words[parts] > 0)
        return below[0].islower() and is_word and not both_are_words
