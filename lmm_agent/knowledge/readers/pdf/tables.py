"""Tables: lines whose gaps line up, and the header lines whose cells span their columns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from lmm_agent.knowledge.readers import grid
from lmm_agent.knowledge.readers.pdf.lines import PrintedLine, WordGroup
from lmm_agent.knowledge.readers.plain import BULLET, CLAUSE

_LARGER = 1.12
_MOST_HEADER_LINES = 4
_MOST_LABEL_WORDS = 5
_HEADER_REACH = 3.5
"""A header line is at most this many type sizes above the next."""

Rows = list[list[grid.GridCell]]


class Region(NamedTuple):
    """The lines of a table, on one page, with its ``rows``; or of the text between tables."""

    lines: list[PrintedLine]
    rows: Rows


def stretches(lines: list[PrintedLine]) -> Iterator[Region]:
    table_of: dict[int, int] = {}
    for index, (above, below) in enumerate(pairwise(lines)):
        if _are_rows(above, below):
            table_of[index + 1] = table_of.setdefault(index, index)
    text: list[PrintedLine] = []
    for table, indices in groupby(range(len(lines)), key=table_of.get):
        group = [lines[index] for index in indices]
        if table is None or all(map(_is_option, group)):
            text += group
            continue
        header, count = _header(text[-_MOST_HEADER_LINES:], group)
        if before := text[: len(text) - count]:
            yield Region(before, [])
        rows = [[grid.GridCell(cell.text) for cell in line.cells] for line in group]
        yield Region(text[len(before) :] + group, header + rows)
        text = []
    if text:
        yield Region(text, [])


def _is_option(line: PrintedLine) -> bool:
    is_pair = len(line.cells) == 2 and bool(line.lead)
    return is_pair and line.text[0] == "-" and line.text.lstrip("-")[:1].isalpha()


def _are_rows(above: PrintedLine, below: PrintedLine) -> bool:
    """Two lines are rows of a table if their gaps line up."""
    if above.page != below.page or not 1 < len(above.cells) == len(below.cells):
        return False
    if BULLET.match(above.text) or above.fixed_width or above.size > _LARGER * below.size:
        return False
    if len(above.cells) == 2 and CLAUSE.match(above.text) and len(above.text.split()) > 4:
        return False
    columns = zip(above.cells, below.cells, strict=True)
    return all(
        max(cell.right for cell in first) < min(cell.left for cell in second)
        for first, second in pairwise(columns)
    )


def _header(above: list[PrintedLine], body: list[PrintedLine]) -> tuple[Rows, int]:
    """The header rows with fewer cells than the body's, and how many lines they take.

    A line that does not clearly fit the columns stays text, since a wrong name misleads.
    """
    names, lower = list(body[0].cells), body[0]
    above = [*above] if len(names) > 2 else []
    rows: Rows = []
    if above and _is_labels(above[-1], lower) and _names_figures(above[-1], body):
        lower = above.pop()
        names[1:] = lower.cells
        rows.append(
            [grid.GridCell(""), *(grid.GridCell(c.text, is_header=True) for c in lower.cells)]
        )
    elif not (lower.bold or all(cell.text[0].isalpha() for cell in names)):
        return [], 0
    while above and _is_labels(above[-1], lower) and (row := _placed(above[-1], names)):
        rows.insert(0, row)
        lower = above.pop()
    count = len(rows)
    # The first column's name may stand halfway down the header.
    for line in above[-1:] if rows and not rows[0][0].text else ():
        is_level = line.page == lower.page and body[0].baseline < line.baseline < lower.baseline
        if is_level and len(line.cells) == 1 and line.right < names[1].left:
            rows[0][0], count = grid.GridCell(line.text, is_header=True), count + 1
    return rows, count


def _is_labels(line: PrintedLine, below: PrintedLine) -> bool:
    return (
        line.page == below.page
        and 0 < line.baseline - below.baseline < _HEADER_REACH * line.size
        and line.size <= _LARGER * below.size
        and all(len(c.text.split()) <= _MOST_LABEL_WORDS and c.text[-1] != ":" for c in line.cells)
    )


def _names_figures(line: PrintedLine, body: list[PrintedLine]) -> bool:
    """Whether it has a cell for each column but the first, clear of the columns on either side."""
    if len(line.cells) != len(body[0].cells) - 1:
        return False
    return all(
        row.cells[at].right < cell.left and all(cell.right < c.left for c in row.cells[at + 2 :])
        for at, cell in enumerate(line.cells)
        for row in body[:_MOST_HEADER_LINES]
    )


def _placed(line: PrintedLine, names: list[WordGroup]) -> list[grid.GridCell]:
    """The line's cells over the groups of columns that they name, or none if they do not fit."""
    spans = _flush_left(line, names) or _centred(line, names)
    if not any(start and end - start > 1 for start, end in spans):
        return []
    blanks = [grid.GridCell("") for _ in range(spans[0][0])]
    return blanks + [
        grid.GridCell(cell.text, end - start, is_header=True)
        for cell, (start, end) in zip(line.cells, spans, strict=True)
    ]


def _flush_left(line: PrintedLine, names: list[WordGroup]) -> list[tuple[int, int]]:
    """Cells that each start where a column's name does reach to the next cell."""
    starts = [
        at for cell in line.cells for at, name in enumerate(names) if abs(cell.left - name.left) < 1
    ]
    is_flush = len(starts) == len(line.cells) and starts[0] <= 1
    return list(pairwise([*starts, len(names)])) if is_flush else []


def _centred(line: PrintedLine, names: list[WordGroup]) -> list[tuple[int, int]]:
    """Each cell takes up where the last left off, and spans the names that it is amid."""
    middles = [(name.left + name.right) / 2 for name in names]
    leeway = min(right - left for left, right in pairwise(middles)) / 5
    spans, start = [], int(line.left > names[0].right and line.left > sum(middles[:2]) / 2)
    for cell in line.cells:
        middle = (cell.left + cell.right) / 2
        lasts = range(start, len(names))
        fits = [at for at in lasts if abs((middles[start] + middles[at]) / 2 - middle) < leeway]
        if not fits and start:
            return []
        spans.append((start, (fits or [0])[0] + 1))
        start = spans[-1][1]
    return spans if start == len(names) else []
