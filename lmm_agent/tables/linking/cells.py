"""Finds the spans of a question that are a text cell, or some words of one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lmm_agent.tables.linking.facets import Facet
from lmm_agent.tables.linking.naming import Naming
from lmm_agent.tables.linking.words import Word, is_function_word, keys_of, split

MAX_CELLS_BY_WORD = 5_000
"""In a column with more distinct cells than this, a cell is found only by its whole text."""

MAX_CHARS_BY_WORD = 500
"""A longer cell is prose, and its words do not name it."""

_LONGEST_CELL = 40
_LONGEST_PART = 8
_AT_A_TIME = 10_000  # no other thread runs while a regular expression does


class Found(NamedTuple):
    """``words[start:end]`` stands for these cells. ``how`` is "whole", "variant" or "part"."""

    start: int
    end: int
    facet: Facet
    cells: tuple[str, ...]
    how: str


class Cells:
    """The text cells of one table.

    Whole cells are found by the hash of their key, in one sorted array: a million of them cost
    16 MB, where a dictionary would take ten times that. Every hit is checked against the cell.
    """

    def __init__(self, facets: Sequence[Facet], naming: Naming) -> None:
        self._naming = naming
        self._facets = [facet for facet in facets if facet.column.labels]
        self._starts = np.cumsum([0, *(len(facet.column.labels) for facet in self._facets)])
        self._by_term: dict[str, list[tuple[Facet, str, tuple[str, ...]]]] = defaultdict(list)
        hashes = [np.empty(0, np.int64)]
        for facet in self._facets:
            labels = facet.column.labels
            for start in range(0, len(labels), _AT_A_TIME):
                keys = keys_of(c.replace("\0", " ") for c in labels[start : start + _AT_A_TIME])
                hashes.append(np.fromiter(map(hash, keys), np.int64, len(keys)))
            names = labels if len(labels) <= MAX_CELLS_BY_WORD else ()
            for label in (name for name in names if len(name) <= MAX_CHARS_BY_WORD):
                terms = tuple(word.term for word in split(label) if not word.is_mark)
                for term in dict.fromkeys(terms):
                    self._by_term[term].append((facet, label, terms))
        joined = np.concatenate(hashes)
        self._order = np.argsort(joined, kind="stable")
        self._hashes = joined[self._order]

    def knows(self, term: str) -> bool:
        return term in self._by_term

    @property
    def terms(self) -> Iterable[str]:
        return self._by_term.keys()

    def whole(self, question: str, words: Sequence[Word]) -> list[Found]:
        """The spans that are a whole cell: as it is, in the plural, or by another name."""
        spans, wanted = _hashed_spans(tuple(words), self._naming)
        lows, highs = (np.searchsorted(self._hashes, wanted, side) for side in ("left", "right"))
        found = []
        for at in np.flatnonzero(highs > lows).tolist():
            start, end, key, how = spans[at]
            by_facet = defaultdict(list)
            for facet, label in map(self._cell, self._order[lows[at] : highs[at]].tolist()):
                if keys_of([label]) == [key]:
                    by_facet[facet].append(label)
            for facet, labels in by_facet.items():
                found.append(Found(start, end, facet, _as_written(labels, question), how))
        return found

    def parts(self, words: Sequence[Word]) -> Iterator[Found]:
        """The spans that are consecutive words of some cells, such as a surname."""
        solid = [at for at, word in enumerate(words) if not word.is_mark]
        for first, start in enumerate(solid):
            if is_function_word(words[start]):
                continue
            holders = self._by_term.get(words[start].term, [])
            for last in range(first, min(first + _LONGEST_PART, len(solid))):
                run = tuple(words[at].term for at in solid[first : last + 1])
                holders = [h for h in holders if _holds(h[2], run)] if last > first else holders
                if not holders:
                    break
                if is_function_word(words[solid[last]]) and len(words[solid[last]].word) > 1:
                    continue
                by_facet = defaultdict(list)
                for facet, label, _ in holders:
                    by_facet[facet].append(label)
                for facet, labels in by_facet.items():
                    yield Found(start, solid[last] + 1, facet, tuple(labels), "part")

    def _cell(self, number: int) -> tuple[Facet, str]:
        at = int(np.searchsorted(self._starts, number, "right")) - 1
        return self._facets[at], self._facets[at].column.labels[number - self._starts[at]]


@lru_cache(maxsize=4)  # every table is asked about the same words
def _hashed_spans(words: tuple[Word, ...], naming: Naming) -> tuple[list[Any], Any]:
    spans = list(_spans(words, naming))
    return spans, np.fromiter((hash(key) for _, _, key, _ in spans), np.int64, len(spans))


def _spans(words: Sequence[Word], naming: Naming) -> Iterator[tuple[int, int, str, str]]:
    """Every span with its key, as ``keys_of`` would make it, and with that key's variants."""
    for start, first in enumerate(words):
        key = ""
        for at in range(start, start if first.is_mark else min(start + _LONGEST_CELL, len(words))):
            word = words[at]
            if word.is_mark:
                continue
            key += "_" if key[-1:].isdigit() and word.is_digits else ""
            key += word.word.replace(",", "").replace(".", "_")
            yield start, at + 1, key, "whole"
            is_noun = word.text.isupper() or (at > 0 and words[at - 1].word == "the")  # "the us"
            if at - start < 4 and (is_noun or not is_function_word(word)):
                yield from ((start, at + 1, other, "variant") for other in _variants(key, naming))


def _variants(key: str, naming: Naming) -> Iterator[str]:
    singulars = []
    if len(key) > 3 and key.endswith("s"):
        singulars = [key[:-1], key[:-2], f"{key[:-3]}y"] if key.endswith("es") else [key[:-1]]
    elif len(key) > 2:
        yield f"{key}s"
    yield from (singular for singular in singulars if len(singular) > 2)
    for form in (key, *singulars) if len(key) > 1 else ():
        yield from naming.values.get(form, ())


def _as_written(labels: Sequence[str], question: str) -> tuple[str, ...]:
    """Of cells that differ only in signs, such as "+1" and "-1", those that the question has."""
    if len(labels) == 1 or not any(map(str.isdigit, labels[0])):
        written = [label for label in labels if not label[-1].isalnum()]
        if not any(label.lower() in question.lower() for label in written):
            return tuple([c for c in labels if c[-1] not in "+#"] or labels)  # "C" is not "C++"
    written = [label for label in labels if label.lower() in question.lower()]
    longest = max(map(len, written), default=0)
    return tuple(label for label in written if len(label) == longest) or tuple(labels)


def _holds(terms: tuple[str, ...], run: tuple[str, ...]) -> bool:
    return any(terms[at : at + len(run)] == run for at in range(len(terms) - len(run) + 1))
