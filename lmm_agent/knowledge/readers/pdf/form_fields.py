"""The values of a filled form, which a PDF keeps apart from its text, put beside their labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from lmm_agent.knowledge.readers.pdf.lines import Box, PrintedLine, WordGroup

_USUAL_SIZE = 10.0
_LABEL_REACH = 2.5
"""A label above its field is at most this many type sizes away."""


class FormField(NamedTuple):
    """``name`` is the hint that the form gives for the field, if any."""

    value: str
    name: str
    box: Box
    is_tick: bool = False

    @property
    def cell(self) -> WordGroup:
        return WordGroup(self.value, self.box.left, self.box.right)


def filled_in(lines: list[PrintedLine], fields: list[FormField], page: int) -> list[PrintedLine]:
    """The lines of a page, with each field in the line that it is level with or stands under."""
    if not fields:
        return lines
    beside: defaultdict[int, list[FormField]] = defaultdict(list)
    under: defaultdict[int, list[FormField]] = defaultdict(list)
    for field in sorted(fields, key=lambda field: (-round(field.box.top), field.box.left)):
        level_with = _line_beside(field, lines)
        if level_with is None:
            under[_line_above(field, lines)].append(field)
        else:
            beside[level_with].append(field)
    top = PrintedLine((WordGroup("", 0, 0),), page, 0, _USUAL_SIZE, bold=False, fixed_width=False)
    filled = list(_rows(under[-1], top))
    for index, line in enumerate(lines):
        labelled = _labelled(line, under[index])
        if labelled and not beside[index]:
            filled += labelled
        else:
            filled += _with_fields(line, beside[index])
            filled += _rows(under[index], line)
    return filled


def _line_beside(field: FormField, lines: list[PrintedLine]) -> int | None:
    box = field.box

    def distance(index: int) -> tuple[bool, float, float]:
        line = lines[index]
        gap = max(line.left - box.right, box.left - line.right, 0)
        # A value follows its label, and a tick may stand on either side of one.
        return not field.is_tick and line.left >= box.right, gap, -line.baseline

    level = [
        i for i, line in enumerate(lines) if box.bottom < line.baseline + 0.3 * line.size < box.top
    ]
    return min(level, key=distance, default=None)


def _line_above(field: FormField, lines: list[PrintedLine]) -> int:
    def distance(index: int) -> tuple[int, float]:
        line = lines[index]
        return round(line.baseline / 4), max(
            line.left - field.box.right, field.box.left - line.right
        )

    above = [index for index, line in enumerate(lines) if line.baseline > field.box.bottom]
    return min(above, key=distance, default=-1)


def _labelled(line: PrintedLine, fields: list[FormField]) -> list[PrintedLine]:
    """A line for each label of ``line`` with the field under it, if they pair off."""
    values: dict[WordGroup, str] = {}
    for field in fields:
        over = [c for c in line.cells if c.left < field.box.right and field.box.left < c.right]
        is_near = line.baseline - field.box.top < _LABEL_REACH * line.size
        if len(over) != 1 or over[0] in values or not is_near:
            return []
        values[over[0]] = field.value
    cells = [c._replace(text=f"{c.text} {values.get(c, '')}".strip()) for c in line.cells]
    return [_filled(line, [cell]) for cell in cells] if values else []


def _with_fields(line: PrintedLine, fields: list[FormField]) -> Iterator[PrintedLine]:
    if not fields:
        yield line
        return
    values = [field.cell for field in fields]
    cells = sorted([*line.cells, *values], key=lambda cell: cell.left)
    is_row = len(fields) > len(line.cells) and not line.text.endswith(":")
    if is_row and not any(field.is_tick for field in fields):
        yield replace(line, cells=tuple(c._replace(text=c.text or "-") for c in cells))
        return
    run: list[WordGroup] = []
    for cell in cells:
        if run and run[-1] in values and cell not in values and cell.text.endswith(":"):
            yield _filled(line, run)
            run = []
        run.append(cell)
    yield _filled(line, run)


def _rows(fields: list[FormField], above: PrintedLine) -> Iterator[PrintedLine]:
    """Fields with no printed label of their own: rows of a table, or values with their hints."""
    for _, level in groupby(fields, key=lambda field: round(field.box.top)):
        row = list(level)
        line = replace(above, baseline=row[0].box.bottom, bold=False, fixed_width=False, lead=0)
        if len(row) > 1 and any(field.value for field in row):
            yield replace(line, cells=tuple(f.cell._replace(text=f.value or "-") for f in row))
        elif row[0].value:
            text = f"{row[0].name.rstrip(':')}: {row[0].value}".removeprefix(": ")
            yield _filled(line, [row[0].cell._replace(text=text)])


def _filled(line: PrintedLine, cells: list[WordGroup]) -> PrintedLine:
    text = " ".join(cell.text for cell in cells if cell.text)
    whole = WordGroup(text, cells[0].left, cells[-1].right)
    return replace(line, cells=(whole,), bold=False, fixed_width=False, lead=0, is_filled_in=True)
