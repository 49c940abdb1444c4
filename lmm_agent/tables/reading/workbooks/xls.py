"""The number formats of an XLS file, by xlrd."""

from __future__ import annotations

import io
from pathlib import Path

import xlrd

from lmm_agent.tables.reading.options import NotATableError
from lmm_agent.tables.reading.workbooks.formatting import Formatting, unit_of


def formatting(path: Path, sheet: str) -> Formatting:
    try:
        with xlrd.open_workbook(
            path,
            io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        ) as book:
            by_number = {n: unit_of(f.format_str or "") for n, f in book.format_map.items()}
            by_style = [by_number.get(style.format_key) for style in book.xf_list]
            grid = book.sheet_by_name(sheet)
            units = {
                (row, column): unit
                for row in range(grid.nrows)
                for column, kind in enumerate(grid.row_types(row))
                if kind == xlrd.XL_CELL_NUMBER
                and (unit := by_style[grid.cell_xf_index(row, column)])
            }
            return Formatting(units, counts_from_1904=bool(book.datemode))
    except Exception as error:  # xlrd lets through whatever a damaged record raises
        raise NotATableError("its formats are damaged; save it again as XLSX or CSV") from error
