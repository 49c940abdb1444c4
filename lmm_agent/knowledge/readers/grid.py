"""Tables with merged cells, titles and several header rows, made into rows under one header."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_MAX_COLUMNS = 64
"""The most columns that one cell may span."""

_MAX_HEADER_ROWS = 4
_MAX_LABEL_WORDS = 5
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?")


@dataclass(frozen=True, slots=True, eq=False)
class GridCell:
    """A cell that spans ``columns`` and ``rows``. ``is_header`` is the file's own word.

    Cells compare by identity: a merged cell is the same one in each place that it covers.
    """

    text: str
    columns: int = 1
    rows: int = 1
    is_header: bool = False


class Grid(NamedTuple):
    """The lines above a table, the whole name of each column if they have names, and the rows."""

    titles: list[str]
    header: list[str]
    rows: list[list[str]]


Row = list[GridCell]


def flattened(cells: Iterable[Sequence[GridCell]]) -> Grid:
    """The table without blank rows. A row lists only the cells that start in it, as in HTML.

    A merged cell repeats in each row and column that it covers, unless it fills its row.
    """
    rows = _without_spare_columns([row for row in _placed(cells) if _filled(row)])
    width = max(map(len, rows), default=0)
    count = 0
    while count < min(len(rows) - 1, _MAX_HEADER_ROWS) and _is_title(rows[count], width):
        count += 1
    depth = _header_depth(rows[count:], width)
    if not depth and not all(len(set(row)) == 1 for row in rows[:count]):
        count = 0
    return Grid(
        [_filled(row)[0].text for row in rows[:count]],
        _column_names(rows[count : count + depth]),
        [
            [cell.text for cell in (row[:1] if len(set(row)) == 1 else row)]
            for row in rows[count + depth :]
        ],
    )


def _placed(cells: Iterable[Sequence[GridCell]]) -> Iterable[Row]:
    ends: dict[int, tuple[GridCell, int]] = {}
    for index, starting in enumerate(cells):
        ends = {column: held for column, held in ends.items() if index < held[1]}
        column = 0
        for cell in starting:
            while column in ends:
                column += 1
            for _ in range(max(1, min(cell.columns, _MAX_COLUMNS))):
                ends[column] = cell, index + cell.rows
                column += 1
        yield [
            ends[at][0] if at in ends else GridCell("") for at in range(max(ends, default=-1) + 1)
        ]


def _without_spare_columns(rows: list[Row]) -> list[Row]:
    """Drop each column in which no cell starts, as where a title spans more than there are."""
    starts = {at for row in rows for at, cell in enumerate(row) if not at or cell != row[at - 1]}
    return [[cell for at, cell in enumerate(row) if at in starts] for row in rows]


def _filled(row: Row) -> Row:
    return [cell for cell in dict.fromkeys(row) if cell.text.strip()]


def _is_title(row: Row, width: int) -> bool:
    is_alone = _filled(row) == row[:1] and row[0].rows == 1
    return is_alone and (width > 2 or (width == 2 and len(set(row)) == 1))


def _is_label(cell: GridCell) -> bool:
    text = cell.text.strip()
    is_figure = text.lstrip("$€£¥+-−(")[:1].isdigit()
    return len(text.split()) <= _MAX_LABEL_WORDS and not is_figure and not text.endswith(":")


def _are_labels(row: Row) -> bool:
    """Years name columns only if there are several of them and no other figures."""
    figures = [cell.text.strip() for cell in _filled(row) if not _is_label(cell)]
    return not figures or (len(figures) > 1 and all(map(_YEAR.fullmatch, figures)))


def _is_marked(row: Row) -> bool:
    return all(cell.is_header for cell in _filled(row))


def _header_depth(rows: list[Row], width: int) -> int:
    """How many rows at the top name the columns."""
    if len(rows) < 2:
        return int(bool(rows) and _is_marked(rows[0]))
    heads_rows = any(row[0].is_header and not _is_marked(row) for row in rows[:2])
    if not (_is_marked(rows[0]) or (not heads_rows and _are_labels(rows[0]))):
        return 0
    depth = 1
    while depth < min(len(rows) - 1, _MAX_HEADER_ROWS) and not _is_title(rows[depth], width):
        above, row, below = rows[depth - 1 : depth + 2]
        is_marked = _is_marked(row) and not _is_marked(rows[-1])
        if not (is_marked or _subdivides(above, row, below)):
            break
        depth += 1
    return depth


def _subdivides(above: Row, row: Row, below: Row) -> bool:
    """Whether ``row`` names the parts of what ``above`` names, as seasons do under "Price"."""
    pairs = list(zip(above, row, strict=False))
    split = [
        at
        for at in range(1, len(pairs))
        if (above[at] == above[at - 1] or not above[at].text.strip())
        and row[at] != row[at - 1]
        and row[at].text.strip()
    ]
    if not split:
        return False
    if any(upper == lower for upper, lower in pairs) and any(above[at].text for at in split):
        return True
    return _are_labels(row) and any(not _is_label(below[at]) for at in split if at < len(below))


def _column_names(rows: list[Row]) -> list[str]:
    names: list[list[str]] = [[] for _ in range(max(map(len, rows), default=0))]
    for row in rows:
        group = ""
        for at, cell in enumerate(row):
            text = " ".join(cell.text.split())
            # Where cells are not merged, a group's name stands over the first of its columns.
            inherits = row is not rows[-1] and cell.rows == 1 and not text
            text = group if inherits else text
            group = text if at and cell.columns == cell.rows == 1 else ""
            if text and text not in names[at]:
                names[at].append(text)
    return [" ".join(parts) for parts in names]
