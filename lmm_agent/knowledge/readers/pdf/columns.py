"""The columns of a page."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from lmm_agent.knowledge.readers.pdf.lines import PrintedLine

_MIN_COLUMN_WORDS = 4
_MIN_COLUMN_LINES = 3


def in_reading_order(page: list[PrintedLine]) -> Iterator[PrintedLine]:
    """Most files draw one column after the other. Untangle those that draw across both."""
    for split, group in groupby(page, key=lambda line: len(line.cells) == 2):
        lines = list(group)
        if split and _are_columns(lines):
            for column in (0, 1):
                yield from (replace(line, cells=(line.cells[column],), lead=0) for line in lines)
        else:
            yield from lines


def _are_columns(lines: list[PrintedLine]) -> bool:
    """Unlike a table's cells, both halves hold running text."""
    return len(lines) >= _MIN_COLUMN_LINES and all(
        sum(len(cell.text.split()) for cell in column) >= _MIN_COLUMN_WORDS * len(lines)
        and 3 * sum(cell.text[0].islower() for cell in column) >= len(lines)
        for column in zip(*(line.cells for line in lines), strict=True)
    )
