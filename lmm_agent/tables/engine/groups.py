"""Rows divided into groups, and one figure for each group."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.bitmaps import Rows, numbers_of
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.facet import Facet, renumber
from lmm_agent.tables.engine.workflow import Function

_EXACT_IN_FLOAT = 2**53


class Groups:
    """Rows grouped by their values of ``keys``, in no set order. With no keys there is one group.

    ``sizes`` has the number of rows in each group, and ``examples`` a row with each one's keys.
    """

    def __init__(self, keys: Sequence[Facet], rows: Rows) -> None:
        self.keys, self.rows = keys, rows
        self.examples: NDArray[Any] = np.array([-1])
        self.sizes: NDArray[Any] = np.array([len(rows)])
        if len(keys) == 1:  # counted on bitmaps, with no look at the rows
            tally = keys[0].tally(rows)
            used = np.flatnonzero(tally)
            self.sizes, self.examples = tally[used], keys[0].examples[used]
        elif keys:
            self.sizes = np.bincount(self._ids)
            self.examples = np.empty(len(self.sizes), dtype=np.intp)
            self.examples[self._ids] = self._numbers

    def __len__(self) -> int:
        return len(self.sizes)

    def count(self, rows: Rows) -> NDArray[np.intp]:
        """How many of each group's rows are among ``rows``."""
        if not self.keys:
            return np.array([self.rows.intersection_cardinality(rows)])
        if len(self.keys) == 1:
            codes: NDArray[np.intp] = self.keys[0].codes[self.examples]
            return self.keys[0].tally(self.rows & rows)[codes]
        return np.bincount(self._among(rows)[1], minlength=len(self))

    def aggregate(self, function: Function, facet: Facet, rows: Rows) -> Facet:
        """A function of each group's cells among ``rows``, all of which are filled."""
        counts = self.count(rows)
        if function == "count":
            return figures(counts)
        if function in ("min", "max"):
            return facet.take(self._extremes(facet, rows, greatest=function == "max"))
        if function == "count_distinct":
            return figures(self._count_distinct(facet, rows))
        if facet.kind is Kind.TEXT or facet.kind.is_temporal:
            holds = "text" if facet.kind is Kind.TEXT else "dates"
            raise QueryError(f'"{facet.name}" holds {holds}, so it has no {function}.')
        if function == "stdev":
            return figures(self._deviations(facet, rows, counts), counts > 1, facet.column.unit)
        if function == "median":
            values = self._medians(facet, rows, counts)
        else:
            values = self._sums(facet, rows)
            if function == "mean":
                values = (values / np.maximum(counts, 1)).astype(float)
        return figures(values, counts > 0, facet.column.unit)

    @cached_property
    def _numbers(self) -> NDArray[np.intp]:
        return numbers_of(self.rows)

    @cached_property
    def _ids(self) -> NDArray[np.intp]:
        """The group of each row."""
        if len(self.keys) > 1:
            return combinations(self.keys, self._numbers)
        return self._ids_of(self._numbers)

    def _ids_of(self, numbers: NDArray[np.intp]) -> NDArray[np.intp]:
        """The group of each of these rows, with one key or none."""
        if not self.keys:
            return np.zeros(len(numbers), dtype=np.intp)
        key = self.keys[0]
        codes, used = key.codes.take(numbers), key.codes[self.examples]
        if used.max(initial=0) < len(self):  # no code is skipped
            return codes.astype(np.intp)
        groups = np.zeros(key.size + 1, dtype=np.intp)
        groups[used] = np.arange(len(self))
        return groups.take(codes)

    def _among(self, rows: Rows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The numbers and the groups of those of our rows that are among ``rows``."""
        outside = self.rows - rows
        if not outside:
            return self._numbers, self._ids
        if len(self.keys) < 2:
            numbers = numbers_of(self.rows & rows)
            return numbers, self._ids_of(numbers)
        inside = np.ones(self.rows.max() + 1, dtype=bool)
        inside[numbers_of(outside)] = False
        inside = inside.take(self._numbers)
        return self._numbers[inside], self._ids[inside]

    def _sums(self, facet: Facet, rows: Rows) -> NDArray[Any]:
        numbers, ids = self._among(rows)
        values = facet.column.values.take(numbers)
        if facet.kind is not Kind.NUMBER:
            largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
            # Python's integers take over where a sum could be rounded or overflow.
            exact = largest * len(values) < _EXACT_IN_FLOAT
            values = values.astype(np.int64 if exact else object, copy=False)
        if not self.keys:
            return np.array([values.sum()], dtype=values.dtype)
        sums = np.zeros(len(self), dtype=values.dtype)
        np.add.at(sums, ids, values)
        return sums

    def _deviations(self, facet: Facet, rows: Rows, counts: NDArray[np.intp]) -> NDArray[Any]:
        numbers, ids = self._among(rows)
        values = facet.column.values.take(numbers).astype(float)
        means = np.bincount(ids, values, len(self)) / np.maximum(counts, 1)
        squares = np.bincount(ids, (values - means.take(ids)) ** 2, len(self))
        return np.sqrt(squares / np.maximum(counts - 1, 1))

    def _extremes(self, facet: Facet, rows: Rows, *, greatest: bool) -> NDArray[np.intp]:
        """A row with each group's least or greatest value, or -1."""
        numbers, ids = self._among(rows)
        found = np.full(len(self), -1)
        values = facet.ordinals(numbers)
        if len(values) and not self.keys:
            found[0] = numbers[values.argmax() if greatest else values.argmin()]
        elif len(values):
            best = np.full(len(self), values.min() if greatest else values.max())
            (np.maximum if greatest else np.minimum).at(best, ids, values)
            hits = np.flatnonzero(values == best.take(ids))
            found[ids[hits]] = numbers[hits]
        return found

    def _sorted_pairs(self, facet: Facet, rows: Rows) -> NDArray[Any]:
        """Each row's group and code as one number, in order."""
        numbers, ids = self._among(rows)
        pairs = ids * facet.size + facet.codes.take(numbers)
        return np.sort(pairs.astype(np.uint32) if len(self) * facet.size < 2**32 else pairs)

    def _count_distinct(self, facet: Facet, rows: Rows) -> NDArray[np.intp]:
        if not self.keys:
            return np.array([np.count_nonzero(facet.tally(self.rows & rows))])
        pairs = self._sorted_pairs(facet, rows)
        distinct = np.concatenate([pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]]])
        return np.bincount(distinct // max(facet.size, 1), minlength=len(self))

    def _medians(self, facet: Facet, rows: Rows, counts: NDArray[np.intp]) -> NDArray[np.float64]:
        pairs, medians, filled = self._sorted_pairs(facet, rows), np.zeros(len(self)), counts > 0
        starts = np.cumsum(counts) - counts
        for middle in ((counts - 1) // 2, counts // 2):
            codes = pairs[(starts + middle)[filled]] % max(facet.size, 1)
            medians[filled] += facet.column.values[facet.examples[codes]] / 2
        return medians


def combinations(facets: Sequence[Facet], rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """A number from 0 for each row, shared by rows that agree in all the facets."""
    ids, possible = np.zeros(len(rows), dtype=np.intp), 1
    for facet in facets:
        if possible > len(rows):  # close the gaps before the product can overflow
            ids, possible = renumber(ids)[1], len(rows)
        ids *= facet.size + 1
        ids += facet.codes.take(rows)
        possible *= facet.size + 1
    return renumber(ids)[1]


def figures(values: NDArray[Any], present: NDArray[Any] | None = None, unit: str = "") -> Facet:
    """Computed numbers as a facet. Integers too large for 64 bits stay Python's own."""
    if values.dtype == object and all(abs(value) < 2**63 for value in values):
        values = values.astype(np.int64)
    kind = Kind.NUMBER if values.dtype.kind == "f" else Kind.INTEGER
    present = np.ones(len(values), dtype=bool) if present is None else present
    return Facet(Column("figure", kind, values, present, unit=unit))
