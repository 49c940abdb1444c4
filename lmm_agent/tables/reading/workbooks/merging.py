"""Cells that are merged over several rows. A label belongs to each row, and an amount to all."""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from lmm_agent.tables.reading.assembly import Doubt
from lmm_agent.tables.reading.cells import tidy, written
from lmm_agent.tables.reading.headers import denotes, mentions
from lmm_agent.tables.reading.heading import Heading, is_period
from lmm_agent.tables.reading.numerals import is_code, read_numeral
from lmm_agent.tables.reading.workbooks.formatting import Place

Grid = list[list[Any]]
Range = tuple[Place, Place]

_COUNTED_ONCE = Doubt("has figures merged over several rows. Each counts once, in its first row.")
_IN_EACH_ROW = Doubt("has numbers merged over several rows. Each row is read as having its number.")


def fill_labels(rows: Grid, merged: list[Range]) -> None:
    """Fill down the words and dates that are one column wide, as a header of two rows has them."""
    for (top, left), (bottom, right) in _tall(rows, merged):
        if left == right and not _is_figure(rows[top][left]):
            _fill(rows, top, bottom, left, rows[top][left])


def fill_body(rows: Grid, merged: list[Range], heading: Heading) -> dict[int, Doubt]:
    """Fill down the rest, but no amount, which a total would then count several times."""
    doubts = {}
    first = next((column for column, name in enumerate(heading.names) if name), 0)
    for (top, left), (bottom, _) in _tall(rows, merged):
        cell, name = rows[top][left], "".join(heading.names[left : left + 1])
        if top < heading.body or not any(map(_has_content, rows[top + 1 : bottom + 1])):
            continue
        if not _is_figure(cell) or _is_key(cell, name):
            _fill(rows, top, bottom, left, cell)
        elif left <= first and _is_whole(cell) and not mentions(name, "amounts"):
            _fill(rows, top, bottom, left, cell)
            doubts[left] = _IN_EACH_ROW
        else:
            doubts[left] = _COUNTED_ONCE
    return doubts


def _tall(rows: Grid, merged: list[Range]) -> list[Range]:
    return [
        ((top, left), (bottom, right))
        for (top, left), (bottom, right) in merged
        if top < min(bottom, len(rows)) and left < len(rows[0]) and rows[top][left] != ""
    ]


def _fill(rows: Grid, top: int, bottom: int, column: int, cell: Any) -> None:
    """A row with nothing of its own only makes the one above it taller, and stays empty."""
    for row in filter(_has_content, rows[top + 1 : bottom + 1]):
        row[column] = cell


def _has_content(row: list[Any]) -> bool:
    return row.count("") < len(row)


def _is_figure(cell: Any) -> bool:
    [cell] = tidy([written(cell)])
    numeral = read_numeral(cell)
    if numeral is None or is_code(cell):
        return isinstance(cell, timedelta)
    return numeral.plain or bool(numeral.unit and " " in str(cell))  # "5 kg", but not "5A"


def _is_whole(cell: Any) -> bool:
    numeral = read_numeral(written(cell))
    return bool(numeral and not numeral.unit and (numeral.point or 0) % 1 == 0)


def _is_key(cell: Any, name: str) -> bool:
    if any(denotes(name, group) for group in ("keys", "identifiers", "dates")):
        return True
    return not name and is_period(written(cell))
