"""Excel and OpenDocument workbooks, by calamine. Each sheet is a table.

Calamine gives the values. A module for each format gives the ``formatting`` that affects them.
"""

from __future__ import annotations

import struct
import zipfile
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import chain
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lmm_agent.language.nearest import did_you_mean
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.body import sheet_under
from lmm_agent.tables.reading.cells import FormattedNumber, transpose
from lmm_agent.tables.reading.heading import HEAD_ROWS, counted, find_heading
from lmm_agent.tables.reading.options import NotATableError, Options, check_bytes, check_shape
from lmm_agent.tables.reading.serial_dates import EPOCH, EPOCH_1904
from lmm_agent.tables.reading.workbooks import ods, xlsb, xlsx
from lmm_agent.tables.reading.workbooks.formatting import Formatting, Place
from lmm_agent.tables.reading.workbooks.merging import Grid, fill_body, fill_labels

_COVER_ROWS = 10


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
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in OpenDocument, whose formatting has them
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.end is None:
        return None
    check_shape(sheet.end[0] + 1, sheet.end[1] + 1)
    rows: Grid = sheet.to_python(skip_empty_area=False)
    if not any(str(cell).strip() for row in rows for cell in row):
        return None
    formatting = _formatting(path, name)
    notes = _restore_errors(rows, formatting.errors)
    _restore_units(rows, formatting.units)
    _restore_durations(rows, formatting.durations)
    merged = formatting.merged or merged
    fill_labels(rows, merged)
    head = HEAD_ROWS + (options.header_row or (sheet.start or (0, 0))[0])
    heading = find_heading(rows[:head], options.header_row)
    doubts = fill_body(rows, merged, heading)
    columns = transpose(rows[heading.body :], len(rows[0]))
    found = sheet_under(heading, columns, name=name, doubts=doubts)
    epoch = EPOCH_1904 if formatting.counts_from_1904 else EPOCH
    return replace(found, notes=found.notes + notes, epoch=epoch)


def _formatting(path: Path, sheet: str) -> Formatting:
    with path.open("rb") as stream:
        is_zip = stream.read(2) == b"PK"  # an XLS file may hold a zip, which is_zipfile would find
    if not is_zip:
        from lmm_agent.tables.reading.workbooks import xls

        return xls.formatting(path, sheet)
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        reader = ods if "content.xml" in names else xlsb if "xl/workbook.bin" in names else xlsx
        try:
            found: Formatting = reader.formatting(archive, sheet)
        except (LookupError, ValueError, struct.error) as error:
            raise NotATableError("its formats are damaged; save it again as XLSX or CSV") from error
    return found


def _restore_errors(rows: Grid, errors: dict[Place, str]) -> list[str]:
    """Writes errors into their cells, as a CSV file has them, and notes uncalculated formulas."""
    uncalculated = []
    for (row, column), error in errors.items():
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


def _restore_units(rows: Grid, units: dict[Place, str]) -> None:
    for (row, column), unit in units.items():
        if row < len(rows) and column < len(rows[0]) and type(rows[row][column]) in (int, float):
            rows[row][column] = FormattedNumber(rows[row][column], unit)


def _restore_durations(rows: Grid, known: dict[Place, timedelta]) -> None:
    """Under a format such as h:mm, calamine gives 7 hours as a time and 30 as a day in 1900."""
    for (row, column), length in known.items():
        if row < len(rows) and column < len(rows[0]):
            rows[row][column] = length
    if {time, timedelta}.isdisjoint(map(type, chain.from_iterable(rows))):
        return
    for column, cells in enumerate(zip(*rows, strict=True)):
        lengths = {row: n for row, cell in enumerate(cells) if (n := _length(cell)) is not None}
        kinds = {type(cells[row]) for row in lengths}
        if time in kinds and len(kinds) > 1:
            for row, length in lengths.items():
                rows[row][column] = length


def _length(cell: Any) -> timedelta | None:
    if isinstance(cell, time):
        return datetime.combine(date.min, cell) - datetime.min
    if isinstance(cell, date) and cell.year == 1900:
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        return moment - EPOCH - timedelta(days=cell.month < 3)  # Excel has a 29 February 1900
    return cell if isinstance(cell, timedelta) else None


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        (ods if "content.xml" in archive.namelist() else xlsx).check_size(archive)
