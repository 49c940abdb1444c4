"""What an author's ``examples`` teach: other words for a tool, and the words around its values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from lmm_agent.language.terms import word_terms

_PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.]*)\}")
_CLOSING_MARKS = " .!?"


@dataclass(frozen=True, slots=True)
class Template:
    """An example such as "ping {host} every {seconds} seconds": fixed parts, and names between."""

    parts: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(word_terms(" ".join(self.parts)))

    def match(self, text: str, start: int) -> dict[str, tuple[int, int]] | None:
        """Where each value is, if the text from ``start`` on has the fixed parts in their order."""
        end = len(text.rstrip(_CLOSING_MARKS))
        spans, at = {}, start
        for index, part in enumerate(self.parts):
            pattern = _pattern(part, is_last=index == len(self.names))
            found = pattern.search(text, at + 1, end) if index else pattern.match(text, at, end)
            if not found:
                return None
            if index:
                spans[self.names[index - 1]] = at, found.start()
            at = found.end()
        return spans


def read_template(example: str) -> Template | None:
    """The example as a template, or ``None`` if it names no parameter in braces."""
    pieces = _PLACEHOLDER.split(example.strip(_CLOSING_MARKS))
    return Template(tuple(pieces[::2]), tuple(pieces[1::2])) if len(pieces) > 1 else None


def _pattern(part: str, *, is_last: bool) -> re.Pattern[str]:
    spaced = r"\s+".join(map(re.escape, re.split(r"\s+", part)))
    return re.compile(spaced + "$" * is_last, re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Lesson:
    """One example without its values: its ``words``, the ``terms`` that a request must share with
    it, and the word that ``leads`` to the value of each parameter."""

    example: str
    words: frozenset[str]
    terms: frozenset[str]
    leads: Mapping[str, str]
    template: Template | None = None
    forces: frozenset[str] = frozenset()
