"""Sorting rows, and cutting the sorted list at a limit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.engine.facet import Facet

Numbers = NDArray[np.intp]

_SAMPLE_STEP = 61

SortKey = tuple[Facet | None, bool]
"""A facet, or None for the row's own number, and whether the order is descending."""


def sort(rows: Numbers, keys: Sequence[SortKey]) -> Numbers:
    """The rows in order, with empty cells last. Rows that tie stay as they were."""
    if not keys:
        return rows
    return rows[np.lexsort(_comparables(rows, keys)[::-1])]


def contenders(rows: Numbers, key: SortKey, places: int) -> Numbers:
    """The rows that can be among the first ``places``, found without sorting.

    The key must be filled in all of them.
    """
    if not 0 < places < len(rows):
        return rows
    values = _ascending(rows, key)
    for step in (_SAMPLE_STEP, 1):  # the best of a sample already rule out most rows
        if len(sample := values[::step]) > places:
            kept = np.flatnonzero(values <= np.partition(sample, places - 1)[places - 1])
            rows, values = rows.take(kept), values.take(kept)
    return rows


def with_ties(rows: Numbers, keys: Sequence[SortKey], start: int, stop: int) -> tuple[int, int]:
    """A range of sorted rows, widened to take in the rows that tie with those at its ends."""
    if not keys or start >= stop:
        return start, stop
    comparables = _comparables(rows, keys)

    def tying_with(place: int) -> Numbers:
        return np.flatnonzero(np.all([array == array[place] for array in comparables], axis=0))

    return int(tying_with(start)[0]), int(tying_with(stop - 1)[-1]) + 1


def _ascending(rows: Numbers, key: SortKey) -> NDArray[Any]:
    facet, descending = key
    values = rows if facet is None else facet.ordinals(rows)
    if not descending:
        return values
    return -values if values.dtype.kind == "f" else ~values  # the least integer has no negative


def _comparables(rows: Numbers, keys: Sequence[SortKey]) -> list[NDArray[Any]]:
    arrays = []
    for key in keys:
        facet, values = key[0], _ascending(rows, key)
        if facet is not None and facet.empty:
            present = facet.column.present[rows]
            arrays.append(~present)
            values = np.where(present, values, 0)
        arrays.append(values)
    return arrays
