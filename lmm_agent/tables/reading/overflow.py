"""Rows of delimited text with too many cells, because a separator in a cell had no quotes.

The other rows show which columns hold values. A row is mended if it fits them in just one way.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lmm_agent.tables.reading.assembly import Doubt
from lmm_agent.tables.reading.cells import means_empty
from lmm_agent.tables.reading.heading import (
    HEAD_ROWS,
    Heading,
    counted,
    is_value,
    is_word,
    typed_columns,
)
from lmm_agent.tables.reading.numerals import read_numeral

_MOST_SURPLUS = 8
_MOST_STEPS = 200  # for each column of a row; past that, the row is in doubt
_GROUP = re.compile(r"\d{3}(?!\d)")

Row = list[str]


class Mended(NamedTuple):
    """The rows under the header, and the doubts about each column, by its position."""

    rows: list[Row]
    doubts: dict[int, Doubt]


def mend(heading: Heading, rows: list[Row], separator: str) -> Mended:
    """``rows`` are those from ``heading.body`` on. Their number does not change."""
    width = _extent(heading.names)
    long = {
        at: n for at, row in enumerate(rows) if len(row) > width and (n := _extent(row)) >= width
    }
    regular = (row for row in rows if 2 * _extent(row) > width >= _extent(row))
    sample = list(islice(regular, HEAD_ROWS)) if width and long else []
    if sample:  # a separator may end every line
        length = Counter(map(len, sample)).most_common(1)[0][0]
        padding = max(length - width, 0)
        long = {at: max(n, len(rows[at]) - padding) for at, n in long.items()}
    long = {at: size for at, size in long.items() if size > width}
    if not width or not long:
        return Mended(rows, {})
    if not sample and not any(cell[:1] == "0" and _GROUP.match(cell) for r in rows for cell in r):
        return Mended(rows, {})  # the header lacks a name, unless 1,050 shows otherwise
    shown = [(row + [""] * width)[:width] for row in sample or rows[:HEAD_ROWS]]
    layout = _Layout(width, frozenset(typed_columns(shown)), separator)  # type: ignore[arg-type]
    rows = list(rows)
    joined: dict[int, list[int]] = {}
    unsure: dict[int, list[int]] = {}
    for at, size in long.items():
        before = rows[at]
        rows[at], doubtful = layout.read(before[:size])
        for column in doubtful:
            unsure.setdefault(column, []).append(at + heading.body + 1)
        for column in range(width):
            if separator in rows[at][column] and rows[at][column] not in before:
                joined.setdefault(column, []).append(at + heading.body + 1)
    doubts = {column: _joined(numbers) for column, numbers in joined.items()}
    return Mended(rows, doubts | {column: _unsure(numbers) for column, numbers in unsure.items()})


class _Layout(NamedTuple):
    """How many columns there are, and which of them hold values."""

    width: int
    typed: frozenset[int]
    separator: str

    def read(self, row: Row) -> tuple[Row, list[int]]:
        """The row's best reading, and the columns that another reading would fill otherwise."""
        readings = self._readings(row)
        if thousands := [r for r in readings if any(r[c] not in row for c in self.typed)]:
            readings = thousands
        elif self._has_remark(row):
            readings = [row, *(r for r in readings if r[:-1] != row[: self.width - 1])]
        if not readings:
            return row, self._unsettled(row)
        return readings[0], [c for c in range(self.width) if len({r[c] for r in readings}) > 1]

    def _readings(self, row: Row) -> list[Row]:
        if len(row) - self.width > _MOST_SURPLUS:
            return []
        partial: list[tuple[Row, int]] = [([], 0)]
        for column in range(self.width):
            most = len(row) - self.width + column + 1
            partial = [
                ([*cells, cell], end)
                for cells, start in partial
                for cell, end in self._cells(row, column, start, most)
            ]
            if len(partial) > _MOST_STEPS:
                return []
        return [cells for cells, end in partial if end == len(row)]

    def _cells(self, row: Row, column: int, start: int, most: int) -> Iterator[tuple[str, int]]:
        """Each cell that the column can have from ``start`` on, and where the next would begin."""
        if column not in self.typed or not is_word(row[start].strip()):
            yield row[start], start + 1
        for end in range(start + 2, most + 1):
            pieces = row[start:end]
            if column not in self.typed:
                if not all(map(is_word, pieces[1:])) or not pieces[0]:
                    return
                yield (", " if self.separator == "," else self.separator).join(pieces), end
            elif self.separator == ",":
                numeral = read_numeral(cell := ",".join(pieces).strip())
                if (numeral and numeral.point is not None and _GROUP.match(pieces[-1])) or (
                    is_word(pieces[0]) and is_value(cell := ", ".join(pieces))
                ):
                    yield cell, end

    def _has_remark(self, row: Row) -> bool:
        """Whether the row fits as it is, with words to its right that belong to no column."""
        fits = not any(is_word(row[c].strip()) for c in self.typed)
        is_remark = all(means_empty(cell) or is_word(cell) for cell in row[self.width :])
        return fits and is_remark and (self.width - 1 in self.typed or not row[-1])

    def _unsettled(self, row: Row) -> list[int]:
        """Every column but a first one of words, which no shift can reach."""
        return list(range(int(0 not in self.typed), self.width))


def _extent(row: Row) -> int:
    """How many cells there are up to the last that is filled."""
    size = len(row)
    while size and not row[size - 1].strip():
        size -= 1
    return size


def _joined(numbers: list[int]) -> Doubt:
    return Doubt(
        f"has a separator with no quotes in {counted(len(numbers), 'row')}, first in row "
        f"{numbers[0]:,}. Its two sides are read as one cell."
    )


def _unsure(numbers: list[int]) -> Doubt:
    return Doubt(
        f"is in doubt in {counted(len(numbers), 'row')} with more cells than the header, first in "
        f"row {numbers[0]:,}. Put quotes round a cell that holds the separator.",
        numbers,
    )
