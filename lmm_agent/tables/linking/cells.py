"""Finds the spans of a question that are a text cell, or some words of one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from lmm_agent.language import wordlists
from lmm_agent.language.terms import spellings_by_term
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.naming import Naming
from lmm_agent.tables.linking.prefixes import Keyed, Prefixed, SoughtKeys
from lmm_agent.tables.linking.words import Word, is_function_word, keys_of, split
from lmm_agent.tables.texts import Texts

MAX_CELLS_BY_WORD = 5_000
"""In a column with more distinct cells than this, a cell is found only by its whole text."""

MAX_CHARS_BY_WORD = 500
"""A longer cell is prose, and its words do not name it."""

_LONGEST_CELL = 40
_LONGEST_PART = 8

_Span = tuple[int, int, str, str]
_Holder = tuple[LinkableColumn, str, tuple[str, ...]]


class CellMatch(NamedTuple):
    """``words[start:end]`` stands for these cells. ``how`` is "whole", "variant" or "part"."""

    start: int
    end: int
    facet: LinkableColumn
    cells: tuple[str, ...]
    how: str


class CellIndex:
    """The text cells of one table. Every cell that an index offers is checked against its key."""

    def __init__(self, facets: Sequence[LinkableColumn], naming: Naming) -> None:
        self._naming = naming
        self._facets = [facet for facet in facets if facet.column.labels]
        self._few: list[tuple[int, str]] = []  # of all columns, so that one search serves them
        self._many: list[tuple[int, Texts, Prefixed]] = []
        self._names: list[tuple[LinkableColumn, str]] = []
        for place, facet in enumerate(self._facets):
            labels = facet.column.labels
            if len(labels) <= MAX_CELLS_BY_WORD:
                self._names += [(facet, name) for name in labels if len(name) <= MAX_CHARS_BY_WORD]
            if len(labels) > MAX_CELLS_BY_WORD and (texts := Texts.of(labels)):
                self._many.append((place, texts, Prefixed(texts)))
            else:
                self._few += [(place, label) for label in labels]
        self._keyed = Keyed([label for _, label in self._few], np.arange(len(self._few)))
        self._spellings = spellings_by_term("\n".join(name for _, name in self._names))
        self._by_term: dict[str, list[_Holder]] = {}

    def knows(self, term: str) -> bool:
        if term in self._by_term:
            return bool(self._by_term[term])
        return any(self._holding(term))

    @property
    def terms(self) -> Iterable[str]:
        return dict.fromkeys(term for _, name in self._names for term in _solid_terms(name))

    def whole(self, question: str, words: Sequence[Word]) -> list[CellMatch]:
        """The spans that are a whole cell: as it is, in the plural, or by another name."""
        spans, keys = _keyed_spans(tuple(words), self._naming)
        offered = [(at, self._few[n][0], n, self._few[n][1]) for at, n in self._keyed.find(keys)]
        for place, texts, index in self._many:
            offered += ((at, place, code, texts[code]) for at, code in index.find(keys))
        labels = defaultdict(list)
        for at, place, _, label in sorted(offered):
            if keys_of([label]) == [spans[at][2]]:
                labels[at, place].append(label)
        found = [
            CellMatch(
                *spans[at][:2], self._facets[place], _as_written(cells, question), spans[at][3]
            )
            for (at, place), cells in labels.items()
        ]
        return [*found, *self._states(spans)]

    def _states(self, spans: Sequence[_Span]) -> Iterator[CellMatch]:
        """ "Ohio" is "OH", but only in a column of states, since "CA" is also Canada."""
        for facet in (facet for facet in self._facets if "state" in facet.terms):
            for start, end, key, _ in spans:
                if (code := _state_codes().get(key)) and code in facet.column.labels:
                    yield CellMatch(start, end, facet, (code,), "variant")

    def parts(self, words: Sequence[Word]) -> Iterator[CellMatch]:
        """The spans that are consecutive words of some cells, such as a surname."""
        solid = [at for at, word in enumerate(words) if not word.is_mark]
        for first, start in enumerate(solid):
            if is_function_word(words[start]):
                continue
            holders = self._holders(words[start].term)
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
                    yield CellMatch(start, solid[last] + 1, facet, tuple(labels), "part")

    def _holders(self, term: str) -> list[_Holder]:
        if term not in self._by_term and term in self._spellings:
            self._by_term[term] = list(self._holding(term))
        return self._by_term.get(term, [])

    def _holding(self, term: str) -> Iterator[_Holder]:
        """The cells that have the term. Only those that may have it are cut into words."""
        names, spellings = self._names, self._spellings.get(term, ())
        places = {at for s in spellings for at, (_, name) in enumerate(names) if s in name}
        likely = (names[at] for at in sorted(places))
        cut = ((facet, name, _solid_terms(name)) for facet, name in likely)
        return (holder for holder in cut if term in holder[2])


@lru_cache(maxsize=4 * MAX_CELLS_BY_WORD)  # a look-up in a database makes a sample's cells anew
def _solid_terms(label: str) -> tuple[str, ...]:
    return tuple(word.term for word in split(label) if not word.is_mark)


@lru_cache(maxsize=4)  # every table is asked about the same words
def _keyed_spans(words: tuple[Word, ...], naming: Naming) -> tuple[list[_Span], SoughtKeys]:
    spans = list(_spans(words, naming))
    return spans, SoughtKeys([key for _, _, key, _ in spans])


def _spans(words: Sequence[Word], naming: Naming) -> Iterator[_Span]:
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


@cache
def _state_codes() -> dict[str, str]:
    """From the key of a US state's name to its postal code."""
    states = wordlists.table("places")["states"].items()
    return {keys_of(wordlists.phrases(listed))[0]: code for code, listed in states}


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
