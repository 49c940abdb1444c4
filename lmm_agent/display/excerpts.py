"""Evidence cut down for reading, the same in a terminal and in a notebook."""

from __future__ import annotations

from collections.abc import Iterable

from lmm_agent.core.answer import Evidence

CLOSEST = "Closest passages (not an answer)"
EXCERPT_CHARS = 300


def excerpt(quote: str) -> str:
    """The start of a quote on one line. It is cut between words, so no number loses digits."""
    line = " ".join(quote.split())
    if len(line) <= EXCERPT_CHARS:
        return line
    words, _, _ = line[: EXCERPT_CHARS + 1].rpartition(" ")
    return f"{words if len(words) > EXCERPT_CHARS // 2 else line[:EXCERPT_CHARS]} ..."


def distinct_places(evidence: Iterable[Evidence]) -> list[Evidence]:
    """The first quote from each section, page or anchor of each source, in order."""
    first: dict[object, Evidence] = {}
    for quote in evidence:
        first.setdefault((quote.source, quote.page, quote.anchor, quote.section), quote)
    return list(first.values())
