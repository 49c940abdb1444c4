"""Rows that sum up others under an ordinary label, such as a state above its counties.

They are data, and stay in the table. But a sum of them and their parts would count twice.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Column

_MOST_CODES = 20_000
_FEWEST_PARTS = 3
_WITHHELD = 0.03  # official statistics leave out the figures of some small parts
_LEAST_WHOLE = 1_000  # smaller numbers add up to each other by chance


@np.errstate(over="ignore", invalid="ignore")
def find_parents(columns: Sequence[Column]) -> NDArray[np.bool_]:
    """For each row, whether the figures show it to be the sum of some other rows."""
    parents = np.zeros(len(columns[0]), dtype=bool)
    texts = [column for column in columns if column.labels]
    if len(parents) <= _FEWEST_PARTS or not texts:
        return parents
    figures = [column for column in columns if column.kind.is_numeric]
    for column in texts:
        parents |= _by_code(column, figures)
    for row in (0, -1):  # "World", first or last
        wholes = (_numbers(c) for c in figures if c.present[row] and c.values[row] >= _LEAST_WHOLE)
        parents[row] |= any(_is_sum_of_rest(values, row) for values in wholes)
    return parents


def _numbers(column: Column) -> NDArray[np.float64]:
    return np.where(column.present, column.values, 0.0)


def _is_sum_of_rest(values: NDArray[np.float64], row: int) -> bool:
    is_sum = abs(values.sum() - 2 * values[row]) <= 1e-4 * values[row]
    return bool(is_sum and len(np.unique(values[values != 0])) > _FEWEST_PARTS + 1)


def _by_code(column: Column, figures: list[Column]) -> NDArray[np.bool_] | bool:
    """The rows whose code starts other codes, as 05 does 051, if their figures are those rows'."""
    labels = column.labels
    if len(labels) > _MOST_CODES or not all(label[-1:].isdigit() for label in labels):
        return False
    codes = {label: code for code, label in enumerate(labels)}
    starts = ((label[:n] for n in range(len(label) - 1, 0, -1)) for label in labels)
    above = np.array([next((codes[s] for s in its if s in codes), -1) for its in starts])
    is_part = above >= 0
    if is_part.sum() < _FEWEST_PARTS:
        return False
    heads = np.unique(above[is_part])
    for values in map(_numbers, figures):
        own = np.bincount(column.values[column.present], values[column.present], len(labels))
        parts = np.bincount(above[is_part], own[is_part], len(labels))[heads]
        agrees = np.abs(own[heads] - parts) < _WITHHELD * np.abs(own[heads])
        if agrees.mean() > 0.5 and np.bincount(above[is_part])[heads].mean() >= 2:
            return np.isin(column.values, heads)
    return False
