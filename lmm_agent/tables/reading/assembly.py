"""The steps that every format shares: naming the columns, typing them, setting totals aside."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import compress, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.core.errors import UsageError
from lmm_agent.tables.column import Column
from lmm_agent.tables.reading.cells import Cells, Raw, text_of, tidy, transpose, written
from lmm_agent.tables.reading.dittos import fill_dittos
from lmm_agent.tables.reading.heading import counted, excerpt
from lmm_agent.tables.reading.options import NotATableError, Options, check_shape
from lmm_agent.tables.reading.serial_dates import EPOCH
from lmm_agent.tables.reading.totals import find_totals
from lmm_agent.tables.reading.type_inference import infer


@dataclass(frozen=True, slots=True)
class Doubt:
    """What a reader assumed of a column. ``text`` completes 'Column "x" ...'.

    ``unsure`` are the numbers of the file's rows in which the cell may well be wrong.
    """

    text: str
    unsure: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class Sheet:
    """What a reader gives: columns of equal length that are yet to be typed.

    ``name`` tells it from the others of its file, if any. ``numbers`` are its rows' in the file.
    ``foreign`` says that the file has the look of a locale with decimal commas. ``doubts`` go by
    a column's position. ``epoch`` is the day from which its serial dates count.
    """

    header: Sequence[Any]
    columns: list[Raw]
    name: str = ""
    notes: list[str] = field(default_factory=list)
    numbers: NDArray[np.intp] | None = None
    foreign: bool = False
    doubts: Mapping[int, Doubt] = field(default_factory=dict)
    epoch: datetime = EPOCH


def assemble(sheet: Sheet, options: Options) -> tuple[list[Column], list[str]]:
    """The typed columns, and every note on how they came about."""
    if not sheet.columns:
        raise NotATableError("it has no columns")
    check_shape(len(sheet.columns[0]), len(sheet.columns))
    names, renamings = _distinct_names(sheet.header)
    sheet = _without_dittos(sheet, names)
    columns, typing = _typed(sheet, names, options)
    totals, doubtful = find_totals(columns)
    notes = [*sheet.notes, *renamings]
    if totals:
        notes.append(f"Left out {_cite(sheet, totals)}, so that totals are not counted twice.")
    if doubtful:
        notes.append(
            f"Kept {_cite(sheet, doubtful)}: despite the label, the figures are not the sum of "
            "other rows. Sums and counts include it."
        )
    if totals:  # typed again: "Total" may be all that kept the years from being numbers
        rest = np.delete(np.arange(len(columns[0])), totals)
        raws = [raw.take(rest) for raw in sheet.columns]
        numbers = None if sheet.numbers is None else sheet.numbers[rest]
        columns, typing = _typed(replace(sheet, columns=raws, numbers=numbers), names, options)
    return columns, notes + typing


def _without_dittos(sheet: Sheet, names: list[str]) -> Sheet:
    columns, notes = list(sheet.columns), list(sheet.notes)
    for at, (name, raw) in enumerate(zip(names, sheet.columns, strict=True)):
        if isinstance(raw, Cells):
            columns[at], marks = fill_dittos(name, raw)
            if marks:
                notes.append(
                    f'Column "{name}" has {counted(marks, "ditto mark")}, read as the cell above.'
                )
    return replace(sheet, columns=columns, notes=notes)


def _typed(sheet: Sheet, names: list[str], options: Options) -> tuple[list[Column], list[str]]:
    """The columns, with the reader's doubts added to those of their typing."""
    columns, notes = infer(names, sheet.columns, options, foreign=sheet.foreign, epoch=sheet.epoch)
    for at, doubt in sheet.doubts.items():
        unsure = None
        if doubt.unsure and sheet.numbers is not None:
            unsure = np.isin(sheet.numbers, doubt.unsure)
            if not unsure.any():  # they were footnotes
                continue
        notes.append(f'Column "{names[at]}" {doubt.text}')
        text = f"{columns[at].doubt} {notes[-1]}".lstrip()
        columns[at] = replace(columns[at], doubt=text, unsure=unsure)
    return columns, notes


def sheet_of(header: Iterable[Any], rows: Iterable[Any]) -> Sheet:
    """From a caller's own header and rows. A row is a sequence, or a mapping by the header."""
    names = _listed(header, "header must be a list of column names")
    check_shape(0, len(names))
    body = []
    for number, row in enumerate(_listed(rows, "rows must be a list of rows"), start=1):
        if isinstance(row, Mapping):
            if unknown := [key for key in row if key not in names]:
                raise UsageError(f"Row {number:,} has the key {unknown[0]!r}, unlike the header.")
            row = [row.get(name) for name in names]
        elif not isinstance(row, list | tuple):
            row = _listed(row, "Each row must be a list of cells")
        if len(row) > len(names):
            raise UsageError(
                f"Row {number:,} has {len(row):,} cells, but the header has {len(names):,} names."
            )
        body.append(row)
    is_data = [len(names) < 2 or not _repeats(names, row) for row in body]
    if all(is_data):
        return Sheet(names, transpose(body, len(names)))
    notes = [f"Left out {counted(is_data.count(False), 'row')} in which the header repeats."]
    columns = transpose(list(compress(body, is_data)), len(names))
    return Sheet(names, columns, notes=notes, numbers=np.flatnonzero(is_data) + 1)


def _repeats(names: list[Any], row: Sequence[Any]) -> bool:
    return all(
        isinstance(cell, str) and cell == name != "" for name, cell in zip_longest(names, row)
    )


def _listed(values: object, rule: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise UsageError(f"{rule}, not a value of type {type(values).__name__}.")
    return list(values)


def _distinct_names(header: Sequence[Any]) -> tuple[list[str], list[str]]:
    """A name of its own for each column, and a note for each that had to give way."""
    wanted = [" ".join(text_of(cell).split()) for cell in tidy([written(h) for h in header])]
    taken, notes = set(wanted), []
    names: dict[str, None] = {}
    for position, name in enumerate(wanted, start=1):
        if not name or name in names:
            stem, number = (name, 2) if name else ("column", position)
            while f"{stem} {number}" in taken:
                number += 1
            if name:
                notes.append(f'Another column is also named "{name}". It is now "{name} {number}".')
            name = f"{stem} {number}"
            taken.add(name)
        names[name] = None
    return list(names), notes


def _cite(sheet: Sheet, rows: list[int]) -> str:
    number = rows[0] + 1 if sheet.numbers is None else int(sheet.numbers[rows[0]])
    first = f"row {number:,} ({excerpt([raw.plain(rows[:1])[0] for raw in sheet.columns])})"
    return first if len(rows) == 1 else f"{first} and {counted(len(rows) - 1, 'more row')} like it"
