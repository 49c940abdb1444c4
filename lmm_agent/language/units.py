"""Recognises the units in ``vocab/units.toml`` by any of their spellings."""

from __future__ import annotations

import re
from functools import cache

from lmm_agent.language import wordlists

_PIECE = re.compile(r"[%$€£¥₹℃℉]|[^\W\d_]\w*\$?|°\w*")
_LONGEST_SPELLING = 3  # pieces, as in "miles per hour"


def unit_at(text: str, start: int) -> tuple[str, int]:
    """The canonical name and end of the longest unit that begins at ``start``, or ("", start)."""
    found, at = ("", start), start
    for _ in range(_LONGEST_SPELLING):
        if not (piece := _PIECE.match(text, at)):
            break
        if name := unit_named(text[start : piece.end()]):
            found = name, piece.end()
        if text[piece.end() : piece.end() + 1] not in (" ", "/", "-"):
            break
        at = piece.end() + 1
    return found


def unit_named(spelling: str) -> str:
    """The canonical name of a unit, such as "kilometer" for "KM", or ""."""
    return _spellings().get(spelling) or _spellings().get(spelling.lower(), "")


def dimension_of(unit: str) -> str:
    """What a canonical unit measures, such as "length" or "currency", or ""."""
    return _dimensions().get(unit, "")


@cache
def _dimensions() -> dict[str, str]:
    return {unit: name for name, units in wordlists.table("units").items() for unit in units}


@cache
def _spellings() -> dict[str, str]:
    singular = {
        spelling: unit
        for units in wordlists.table("units").values()
        for unit, spellings in units.items()
        for spelling in spellings.split(", ")
    }
    return {f"{word}s": unit for word, unit in singular.items() if len(word) > 1} | singular
