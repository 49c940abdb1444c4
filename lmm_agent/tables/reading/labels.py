"""Cells as a column of text: which of them are empty, and which are one label spelt two ways."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.reading.cells import Cells, encode, markers, only, text_of
from lmm_agent.tables.texts import Texts, among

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
    if not cells.is_set and not {*map(type, texts)} <= {str}:
        texts = list(map(text_of, texts))
    distinct = texts if cells.is_set else set(texts)
    special = among(distinct, markers("anywhere") | {"", "+"})
    blanked = _markers_among(distinct, special)
    respelt = _respellings(cells, texts, blanked) if len(distinct) <= _MOST_CATEGORIES else {}
    empty = blanked | (special & {""})
    if respelt or len(distinct) < len(texts) or (empty and not cells.is_set):
        blanks = dict.fromkeys(blanked, "")
        spellings = _changed(cells, texts, blanks) if respelt else None
        column = replace(_changed(cells, texts, respelt | blanks), spellings=spellings)
    elif empty:
        is_kept = np.ones(len(texts), dtype=bool)
        is_kept[list(map(texts.index, empty))] = False
        values = np.where(is_kept, np.cumsum(is_kept, dtype=np.int32) - 1, -1).take(cells.codes)
        column = _column(values, only(texts, is_kept))
    else:
        column = _column(cells.codes, texts)
    return Labelled(column, blanked, respelt)


def _changed(cells: Cells, texts: Sequence[str], changes: dict[str, str]) -> Column:
    # The empty text goes first, so that its code becomes -1.
    codes, labels = encode(["", *map(changes.get, texts, texts)])
    return _column((codes[1:] - 1)[cells.codes], labels[1:])


def _column(values: NDArray[Any], texts: Sequence[str]) -> Column:
    labels = texts if isinstance(texts, Texts) else tuple(texts)
    return Column("", Kind.TEXT, values, values >= 0, labels=labels)


def _markers_among(texts: Collection[str], special: frozenset[str]) -> set[str]:
    """Those that mean "empty" here. Next to "EU", "NA" is a place; next to "+", "-" is a sign."""
    found = set(special) - {"", "+"}
    if "NA" in found and all(_ABBREVIATION.fullmatch(t) for t in texts if t and t not in found):
        others = set(texts) - found - {""}
        found -= {"NA"} if len(others) > 1 and min(map(len, others)) == len("NA") else set()
    return found - {"-", "−"} if "+" in special else found


def _respellings(cells: Cells, texts: Sequence[str], blanked: set[str]) -> dict[str, str]:
    """In a column of categories, "north" and "North." go with the commoner "North"."""
    if len({_outline(text) for text in texts}) == len(texts):
        return {}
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


def _outline(text: str) -> str:
    """The same for all texts that could have one ``_key``, and quicker to make."""
    return "".join(unicodedata.normalize("NFKC", text).lower().replace(".", "").split())


def _key(text: str, shortest: int) -> str:
    """The same for spellings that differ only as people type them. Codes keep their case."""
    words = unicodedata.normalize("NFKC", text).removesuffix(".").split()
    is_prose = all(w.isalpha() and (w.islower() or w.isupper() or w.istitle()) for w in words)
    key = " ".join(words)
    return key.lower() if is_prose and len(key) >= shortest else " ".join(text.split())
