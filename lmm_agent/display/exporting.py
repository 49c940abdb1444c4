"""``export``: all the rows of a result, as a file that a spreadsheet opens."""

from __future__ import annotations

import csv
import io
from datetime import date, datetime
from decimal import Decimal
from os import PathLike
from pathlib import Path

from lmm_agent.core.answer import Answer, Tabular
from lmm_agent.core.errors import UsageError
from lmm_agent.display.markup import is_tabular

EXPORT_SUFFIXES = (".csv", ".xlsx")

_OPENS_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARS = 1_048_576, 16_384, 32_767
_EXACT_DIGITS = 15
_FIRST_YEAR = 1900


def export(result: Answer | Tabular, path: str | PathLike[str]) -> None:
    """Write the rows of an answer or a table to a ``.csv`` or ``.xlsx`` file.

    Text never becomes a formula: in CSV, text that could be taken for one gets a leading ``'``.
    Raises ``UsageError``, and leaves the file as it was, if there are no rows or they do not fit.
    """
    table, file = result.table if isinstance(result, Answer) else result, Path(path)
    if not is_tabular(table):
        raise UsageError("There is no table to export. Ask a question about a table first.")
    if (suffix := file.suffix.lower()) not in EXPORT_SUFFIXES:
        raise UsageError(f"Cannot export to {file}: end its name with .csv or .xlsx.")
    file.write_bytes(_csv(table) if suffix == ".csv" else _xlsx(table))


def _csv(table: Tabular) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{c}" if isinstance(c, str) and c.lstrip(" ").startswith(_OPENS_FORMULA) else c
            for c in row
        ]
        for row in (table.header, *table.rows)
    )
    return text.getvalue().encode("utf-8-sig", "replace")  # without the mark, Excel reads ANSI


def _xlsx(table: Tabular) -> bytes:
    from xlsxwriter import Workbook

    if len(table.rows) >= _SHEET_ROWS or len(table.header) > _SHEET_COLUMNS:
        raise UsageError("The table is larger than a sheet. Export it as .csv.")
    with Workbook(data := io.BytesIO(), {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss"))
        for row, cells in enumerate((table.header, *table.rows)):
            for column, cell in enumerate(cells):
                if _is_native(cell):
                    style = moment if isinstance(cell, datetime) else day
                    sheet.write(row, column, cell, style if isinstance(cell, date) else None)
                elif len(text := str(cell)) <= _CELL_CHARS:
                    sheet.write_string(row, column, text)
                else:
                    raise UsageError("A cell is longer than a sheet allows. Export it as .csv.")
        sheet.autofit()
    return data.getvalue()


def _is_native(cell: object) -> bool:
    """Whether a sheet has a type that holds it whole. It has no zones, and 15 digits."""
    if isinstance(cell, date):
        return cell.year >= _FIRST_YEAR and getattr(cell, "tzinfo", None) is None
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).as_tuple().digits) <= _EXACT_DIGITS
    return cell is None or isinstance(cell, float)
