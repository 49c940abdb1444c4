"""Excel and OpenDocument workbooks, by calamine. Each sheet is a table."""

from __future__ import annotations

import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from lmm_agent.language.nearest import did_you_mean
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.body import sheet_under
from lmm_agent.tables.reading.cells import transpose
from lmm_agent.tables.reading.formula_cells import column_number, without_value
from lmm_agent.tables.reading.heading import HEAD_ROWS, counted, find_heading
from lmm_agent.tables.reading.options import (
    MAX_CELLS,
    NotATableError,
    Options,
    check_bytes,
    check_shape,
)

_COVER_ROWS = 10
_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def read(path: Path, options: Options) -> list[Sheet]:
    """The sheet that was asked for, or else every visible one that is not empty."""
    try:
        _check_size(path)
        # As a stream, the format is told by the content and not by the suffix.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names, hidden = _chosen(book, options.sheet)
            sheets = [sheet for name in names if (sheet := _sheet(path, book, name, options))]
            count = len(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise NotATableError(
            "it is damaged, has a password, or is not a workbook; save it again as XLSX or CSV"
        ) from error
    if not sheets:
        raise NotATableError("it is empty" if options.sheet is None else "that sheet is empty")
    notes = [f'The hidden sheet "{name}" is not read.' for name in hidden]
    if tables := [sheet for sheet in sheets if not _is_cover(sheet)]:
        notes += [
            f'Sheet "{s.name}" is left out as a few lines of text.' for s in sheets if _is_cover(s)
        ]
        sheets = tables
    is_alone = len(sheets) == 1 if options.sheet is None else count == 1
    first = replace(sheets[0], name="" if is_alone else sheets[0].name)
    return [replace(first, notes=first.notes + notes), *sheets[1:]]


def _is_cover(sheet: Sheet) -> bool:
    return len(sheet.columns) == 1 and len(sheet.columns[0]) < _COVER_ROWS


def _chosen(book: CalamineWorkbook, sheet: str | int | None) -> tuple[list[str], list[str]]:
    """The names of the sheets to read, and of those passed over because they are hidden."""
    grids = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in grids]
    if sheet is None:
        hidden = [meta.name for meta in grids if meta.visible != SheetVisibleEnum.Visible]
        return [name for name in names if name not in hidden], hidden
    wanted = str(sheet).strip().casefold()
    by_name = [name for name in names if name.strip().casefold() == wanted]
    by_number = [name for number, name in enumerate(names, start=1) if str(number) == wanted]
    if found := by_name or by_number:
        return found[:1], []
    listed = ", ".join(f'{number} "{name}"' for number, name in enumerate(names, start=1))
    raise NotATableError(
        f'it has no sheet "{sheet}", only {listed}. {did_you_mean(wanted, names)}'.rstrip(". ")
    )


def _sheet(path: Path, book: CalamineWorkbook, name: str, options: Options) -> Sheet | None:
    sheet = book.get_sheet_by_name(name)
    if sheet.end is None:
        return None
    check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    if not any(str(cell).strip() for row in rows for cell in row):
        return None
    notes = _restore_errors(path, name, rows)
    # A label that is merged down over several rows belongs to each. A figure would count twice.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right < len(rows[0]) and top < len(rows) and isinstance(rows[top][left], str):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    head = HEAD_ROWS + (options.header_row or (sheet.start or (0, 0))[0])
    heading = find_heading(rows[:head], options.header_row)
    found = sheet_under(heading, transpose(rows[heading.body :], len(rows[0])), name=name)
    return replace(found, notes=found.notes + notes)


def _restore_errors(path: Path, name: str, rows: list[list[Any]]) -> list[str]:
    """Writes errors into their cells, as a CSV file has them, and notes uncalculated formulas."""
    uncalculated = []
    for row, column, error in without_value(path, name):
        if not error:
            uncalculated.append(row + 1)
        elif row < len(rows) and column < len(rows[0]):
            rows[row][column] = error
    if not uncalculated:
        return []
    return [
        f"The file has no result for {counted(len(uncalculated), 'formula')}, first in row "
        f"{uncalculated[0]:,}, so those cells are empty. Save it again from a spreadsheet program."
    ]


def _check_size(path: Path) -> None:
    """Before calamine does, which makes room for every cell up to the farthest that is filled."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as member:
                    stated = _DIMENSION.search(member.read(4096))
                if stated and int(stated[2]) * column_number(stated[1]) <= MAX_CELLS:
                    continue
                rows = columns = 0  # the stated size counts cells that only have a format
                for cell in _FILLED_CELL.finditer(archive.read(name)):
                    rows, columns = max(rows, int(cell[2])), max(columns, column_number(cell[1]))
                check_shape(rows, columns)
