"""Cells as a column of text: which of them are empty, and which are one label spelt two ways."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.reading.cells import Cells, encode, markers, text_of

_ABBREVIATION = re.compile("[A-Z]{2,5}")
_MOST_CATEGORIES = 10_000
_ROWS_PER_CATEGORY = 1.5
_SHORTEST_WORD = 3  # "Aa" and "AA" are different genotypes, "Mb" and "MB" different sizes


class Labelled(NamedTuple):
    """A text column, the markers that were read as empty, and the spellings that gave way."""

    column: Column
    blanked: set[str]
    respelt: dict[str, str]


def label(cells: Cells) -> Labelled:
    texts = cells.distinct
    if not {*map(type, texts)} <= {str}:
        texts = list(map(text_of, texts))
    distinct = set(texts)
    blanked = _markers_among(distinct)
    respelt = _respellings(cells, texts, blanked) if len(distinct) <= _MOST_CATEGORIES else {}
    if blanked or respelt or "" in distinct or len(distinct) < len(texts):
        changes = respelt | dict.fromkeys(blanked, "")
        # The empty text goes first, so that its code becomes -1.
        codes, labels = encode(["", *map(changes.get, texts, texts)])
        values, texts = (codes[1:] - 1)[cells.codes], labels[1:]
    else:
        values = cells.codes
    return Labelled(
        Column("", Kind.TEXT, values, values >= 0, labels=tuple(texts)), blanked, respelt
    )


def _markers_among(texts: set[str]) -> set[str]:
    """Those that mean "empty" here. Next to "EU", "NA" is a place; next to "+", "-" is a sign."""
    found = texts & markers("anywhere")
    if "NA" in found and len(others := texts - found - {""}) > 1:
        are_codes = all(map(_ABBREVIATION.fullmatch, others)) and min(map(len, others)) == len("NA")
        found -= {"NA"} if are_codes else set()
    return found - {"-", "−"} if "+" in texts else found


def _respellings(cells: Cells, texts: list[str], blanked: set[str]) -> dict[str, str]:
    """In a column of categories, "north" and "North." go with the commoner "North"."""
    groups: dict[str, dict[str, int]] = {}
    is_of_words = any(len(text) > _SHORTEST_WORD and text.isalpha() for text in texts)
    shortest = 1 if is_of_words else _SHORTEST_WORD  # "IT" and "it", beside "Sales"
    for text, rows in zip(
        texts, np.bincount(cells.codes, minlength=len(texts)).tolist(), strict=True
    ):
        if text and text not in blanked:
            spellings = groups.setdefault(_key(text, shortest), {})
            spellings[text] = spellings.get(text, 0) + rows
    if len(cells) < _ROWS_PER_CATEGORY * len(groups):
        return {}
    respelt: dict[str, str] = {}
    for spellings in (group for group in groups.values() if len(group) > 1):
        best = min(spellings, key=lambda s: (-spellings[s], not s.istitle(), len(s), s))
        respelt |= {spelling: best for spelling in spellings if spelling != best}
    return respelt


def _key(text: str, shortest: int) -> str:
    """The same for spellings that differ only as people type them. Codes keep their case."""
    words = unicodedata.normalize("NFKC", text).removesuffix(".").split()
    is_prose = all(w.isalpha() and (w.islower() or w.isupper() or w.istitle()) for w in words)
    key = " ".join(words)
    return key.lower() if is_prose and len(key) >= shortest else " ".join(text.split())
