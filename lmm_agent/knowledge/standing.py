"""Which parts of a manual are its reference, and which only repeat it or point to it."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import cache, lru_cache

from lmm_agent.language import wordlists

_MOSTLY = 0.7


class Standing(IntEnum):
    """``CONTENTS`` is a contents page or an index, ``HISTORY`` a log of changes, and ``COPY`` the
    source that a site publishes beside a page."""

    REFERENCE = 0
    CONTENTS = 1
    HISTORY = 2
    COPY = 3


@lru_cache(maxsize=16)  # the passages of a section follow one another
def standing_of(source: str, labels: tuple[str, ...], linked_share: float) -> Standing:
    """Of a text under this title and these headings, of which that share is the words of links."""
    *folders, name = source.replace("\\", "/").split("/")
    places = [*folders[-1:], name.partition(".")[0]]
    if any(_is_named("history", label) for label in (*places, *labels)):
        return Standing.HISTORY
    if linked_share > _MOSTLY or (linked_share and any(_is_named("contents", x) for x in labels)):
        return Standing.CONTENTS
    is_copy = any(
        folder in wordlists.grammar("answers")["standing"]["copies"] for folder in folders
    )
    return Standing.COPY if is_copy else Standing.REFERENCE


@lru_cache(maxsize=1 << 12)
def _is_named(kind: str, label: str) -> bool:
    return bool(_pattern(kind).fullmatch(label))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile(wordlists.grammar("answers")["standing"][kind], re.IGNORECASE | re.VERBOSE)
