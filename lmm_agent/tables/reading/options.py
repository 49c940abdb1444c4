"""What a caller may say about a table file, and what the readers refuse. Cheap to import."""

from __future__ import annotations

from dataclasses import dataclass

from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.core.limits import MEBIBYTE

MAX_BYTES = 500 * MEBIBYTE
"""The largest CSV, TSV or Parquet file, and the most that a workbook may unpack to."""

MAX_JSON_BYTES = 100 * MEBIBYTE
"""The largest JSON or JSON Lines file. Parsed, it takes about ten times its size."""

MAX_CELLS = 50_000_000
"""The most rows times columns."""

MAX_COLUMNS = 5_000

READERS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "records"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbooks"),
    ".parquet": "parquet",
}
"""The module that reads each lower-case suffix."""


class NotATableError(LmmError):
    """Why something gives no table. The caller knows what it was, and names it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """See ``Table.read``. None leaves a thing to be worked out from the data."""

    sheet: str | int | None = None
    header_row: int | None = None
    day_first: bool | None = None
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.sheet is not None and type(self.sheet) not in (str, int):
            raise UsageError("sheet must be a sheet's name, or its number counted from 1.")
        if self.header_row is not None and (
            type(self.header_row) is not int or self.header_row < 0
        ):
            raise UsageError("header_row must be a row's number counted from 1, or 0 for none.")
        if self.day_first is not None and not isinstance(self.day_first, bool):
            raise UsageError(f"day_first must be True or False, not {self.day_first!r}.")
        if self.decimal not in (None, ".", ","):
            raise UsageError(f'decimal must be "." or ",", not {self.decimal!r}.')


def check_bytes(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise NotATableError(f"it is too large: the limit is {limit // MEBIBYTE} MiB; split it")


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise NotATableError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise NotATableError(
            f"it has {rows:,} rows of {columns:,} columns, and the limit is {MAX_CELLS:,} cells; "
            "split it"
        )
