"""``Facet``: a column with the bitmaps that find its rows. Each is built when first needed."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.bitmaps import NO_ROWS, BitSlices, Rows, from_mask, numbers_of
from lmm_agent.tables.engine.dictionary import Dictionary
from lmm_agent.tables.engine.workflow import Part

MAX_BITMAPS = 256
"""A facet with more values than this has a bitmap for each bit of their codes instead."""

_FEW_CODES = 8  # beyond this many values, one pass over the codes beats a union of bitmaps
_SPARSE = 16  # below one row in this many, reading their codes beats intersecting bitmaps


class Facet:
    """A column whose values are numbered from 0 to ``size - 1``. An empty cell has code ``size``.

    The codes of everything but text are in the order of the values. ``part`` is set if the values
    are a part of a date, and ``lossy`` if they were read out of text that does not always hold one.
    """

    def __init__(
        self,
        column: Column,
        *,
        part: Part | None = None,
        lossy: bool = False,
        dictionary: Dictionary | None = None,
    ) -> None:
        self.column, self.part, self.lossy = column, part, lossy
        self.name, self.kind = column.name, column.kind
        self._dictionary = dictionary
        self._bitmaps: dict[int, Rows] = {}

    @cached_property
    def dictionary(self) -> Dictionary:
        """The text of each code."""
        if self.kind is Kind.TEXT:
            return self._dictionary or Dictionary(self.column.labels)
        cells = self.column.plain(self.examples[: self.size])
        return Dictionary([str(cell).removesuffix(".0") for cell in cells])

    @property
    def codes(self) -> NDArray[Any]:
        return self._coding[0]

    @property
    def size(self) -> int:
        return len(self.column.labels) if self.kind is Kind.TEXT else len(self._coding[1])

    @cached_property
    def filled(self) -> Rows:
        return from_mask(self.column.present)

    @cached_property
    def empty(self) -> Rows:
        return from_mask(~self.column.present)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """The number of rows with each code."""
        return np.bincount(self.codes, minlength=self.size + 1)

    @cached_property
    def examples(self) -> NDArray[np.int32]:
        """A row that has each code, or -1."""
        rows = np.full(self.size + 1, -1, dtype=np.int32)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def rows_with(self, codes: Sequence[int]) -> Rows:
        """The rows that have one of these codes."""
        if len(codes) > _FEW_CODES:
            wanted = np.zeros(self.size + 1, dtype=bool)
            wanted[codes] = True
            return from_mask(wanted.take(self.codes))
        bitmaps = [self._bitmap(code) for code in codes]
        return bitmaps[0] if len(bitmaps) == 1 else BitMap().union(*bitmaps)

    def codes_between(self, low: Any, high: Any) -> range:
        """The codes of the values from ``low`` to ``high``. Not for text."""
        # Python compares integers with floats exactly, and numpy does not.
        keys = self._coding[1]
        start = bisect_left(range(len(keys)), low, key=keys.item)
        return range(start, bisect_right(range(len(keys)), high, key=keys.item))

    def rows_between(self, start: int, stop: int) -> Rows:
        """The rows with a code from ``start`` up to ``stop``."""
        if start >= stop:
            return NO_ROWS
        if stop - start == 1:
            return self._bitmap(start)
        rows = self.filled if stop == self.size else self._slices.below(stop)
        return rows - self._slices.below(start) if start else rows

    def tally(self, rows: Rows) -> NDArray[np.intp]:
        """How many of these rows have each code."""
        if len(rows) == len(self.column):
            return self.counts
        if self.size > MAX_BITMAPS or len(rows) * _SPARSE < len(self.column):
            return np.bincount(self.codes.take(numbers_of(rows)), minlength=self.size + 1)
        bitmaps = map(self._bitmap, range(self.size + 1))
        return np.array([rows.intersection_cardinality(bitmap) for bitmap in bitmaps])

    def ordinals(self, rows: NDArray[Any] | slice) -> NDArray[Any]:
        """Numbers that are in the order of these rows' values, and mean nothing for empty cells."""
        values = self.column.values[rows]
        if self.kind is Kind.TEXT:
            return self.dictionary.ranks.take(values)
        if values.dtype == object:
            return self.codes[rows].astype(np.int64)
        return values if self.kind is Kind.NUMBER else values.astype(np.int64, copy=False)

    def take(self, rows: NDArray[Any]) -> Facet:
        """These rows as a facet. The row -1 gives an empty cell."""
        column, found = self.column, rows >= 0
        if found.all():
            column = column.take(rows)
        else:
            values = np.full(len(rows), -1).astype(column.values.dtype)
            present = found.copy()
            values[found], present[found] = column.values[rows[found]], column.present[rows[found]]
            column = replace(column, values=values, present=present, view=None, spellings=None)
        dictionary = self.dictionary if self.kind is Kind.TEXT else None
        return Facet(column, part=self.part, lossy=self.lossy, dictionary=dictionary)

    def _bitmap(self, code: int) -> Rows:
        if self.size > MAX_BITMAPS:
            return self._slices.equal(code)
        if code not in self._bitmaps:
            self._bitmaps[code] = from_mask(self.codes == code)
        return self._bitmaps[code]

    @cached_property
    def _slices(self) -> BitSlices:
        return BitSlices.of(self.codes, self.size)

    @cached_property
    def _coding(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The code of each row and, except for text, the value of each code."""
        values, present = self.column.values, self.column.present
        if self.kind is Kind.TEXT:
            size = self.size
            return np.where(present, values, size).astype(np.min_scalar_type(size)), values[:0]
        cells = values[present]
        if self.kind is Kind.NUMBER or cells.dtype == object:
            keys, places = np.unique(cells, return_inverse=True)
        else:
            keys, places = renumber(cells.astype(np.int64, copy=False))
            keys = keys.astype(cells.dtype)
        codes = np.full(len(values), len(keys), dtype=np.min_scalar_type(len(keys)))
        codes[present] = places
        return codes, keys.astype("M8[us]") if self.kind.is_temporal else keys


def renumber(numbers: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The distinct integers in order, and the place of each entry among them."""
    if not len(numbers) or int(numbers.max()) - int(low := numbers.min()) > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    offsets = numbers - low
    used = np.bincount(offsets) > 0
    return np.flatnonzero(used) + low, (np.cumsum(used) - 1).take(offsets)
