"""The steps that every format shares: naming the columns, typing them, setting totals aside."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.core.errors import UsageError
from lmm_agent.tables.column import Column
from lmm_agent.tables.reading.cells import Raw, text_of, tidy, transpose, written
from lmm_agent.tables.reading.heading import counted, excerpt
from lmm_agent.tables.reading.inference import infer
from lmm_agent.tables.reading.options import NotATableError, Options, check_shape
from lmm_agent.tables.reading.totals import find_totals


@dataclass(frozen=True, slots=True)
class Sheet:
    """What a reader gives: columns of equal length that are yet to be typed.

    ``name`` tells it from the others of its file, if any. ``numbers`` are its rows' in the file.
    ``foreign`` says that the file has the look of a locale with decimal commas.
    """

    header: Sequence[Any]
    columns: list[Raw]
    name: str = ""
    notes: list[str] = field(default_factory=list)
    numbers: NDArray[np.intp] | None = None
    foreign: bool = False


def assemble(sheet: Sheet, options: Options) -> tuple[list[Column], list[str]]:
    """The typed columns, and every note on how they came about."""
    if not sheet.columns:
        raise NotATableError("it has no columns")
    check_shape(len(sheet.columns[0]), len(sheet.columns))
    names, renamings = _distinct_names(sheet.header)
    columns, typing = infer(names, sheet.columns, options, foreign=sheet.foreign)
    totals, doubtful = find_totals(columns)
    notes = [*sheet.notes, *renamings]
    if totals:
        notes.append(f"Left out {_cite(sheet, totals)}, so that totals are not counted twice.")
    if doubtful:
        notes.append(
            f"Kept {_cite(sheet, doubtful)}: despite the label, the figures are not the sum of "
            "other rows. Sums and counts include it."
        )
    if (
        totals
    ):  # typed again, since "Total" may have been all that kept the years from being numbers
        rest = np.delete(np.arange(len(columns[0])), totals)
        raws = [raw.take(rest) for raw in sheet.columns]
        columns, typing = infer(names, raws, options, foreign=sheet.foreign)
    return columns, notes + typing


def sheet_of(header: Iterable[Any], rows: Iterable[Any]) -> Sheet:
    """From a caller's own header and rows. A row is a sequence, or a mapping by the header."""
    names = _listed(header, "header must be a list of column names")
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
