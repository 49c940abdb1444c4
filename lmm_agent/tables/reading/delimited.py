"""CSV and its kin. The standard library's parser takes any file; duckdb takes large, tidy ones."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lmm_agent.core.decoding import decode
from lmm_agent.core.limits import MEBIBYTE
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.body import sheet_under
from lmm_agent.tables.reading.cells import transpose
from lmm_agent.tables.reading.dittos import quote_marks
from lmm_agent.tables.reading.heading import HEAD_ROWS, find_heading
from lmm_agent.tables.reading.numerals import read_numeral
from lmm_agent.tables.reading.options import MAX_COLUMNS, NotATableError, Options, check_shape
from lmm_agent.tables.reading.overflow import mend

BULK_BYTES = 2 * MEBIBYTE
"""Below this, starting duckdb costs more than it saves."""

_SEPARATORS = "\t;|,"  # the first wins a tie, since a cell is likeliest to hold the last
_SAMPLE_CHARS = 1 << 18
_BULK_SAMPLE_ROWS = 10_000
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*[\r\n]+(.*?)```\s*", re.DOTALL)
_NO_SEPARATOR = "\x1f"


class _Shape(NamedTuple):
    """How a separator splits the sample: each row's width, the commonest, and how common."""

    widths: list[int]
    width: int
    rows: int


def read(path: Path, options: Options) -> list[Sheet]:
    if path.stat().st_size >= BULK_BYTES and (sheet := _read_in_bulk(path, options)):
        return [sheet]
    text = decode(path.read_bytes(), options.encoding)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    text, separator = _separator(text)
    rows = _rows_with_dittos(text, separator)
    heading = find_heading(rows[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
    check_shape(len(rows), max(map(len, rows)))
    body, doubts = mend(heading, rows[heading.body :], separator)
    columns = transpose(body, max(len(heading.names), 1))
    return [sheet_under(heading, columns, foreign=separator == ";", doubts=doubts)]


def _read_in_bulk(path: Path, options: Options) -> Sheet | None:
    """None if the file is not UTF-8 with rows of one width."""
    from lmm_agent.tables.reading.bulk import read_columns

    with path.open("rb") as stream:
        start = stream.read(MEBIBYTE).rpartition(b"\n")[0]
    try:
        whole = start.decode("utf-8-sig")
    except UnicodeError:
        return None
    text, separator = _separator(whole)
    # duckdb would keep the quotes of a cell that has a space before them.
    if text is not whole or f'{separator} "' in text or options.encoding not in (None, "utf-8"):
        return None
    head = _sample(text, separator, _BULK_SAMPLE_ROWS)[:-1]  # the last may be cut short
    if len(head) <= max(options.header_row or 0, 1):
        return None
    heading = find_heading(head[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
    # The parsers count lines differently after one that is empty or runs on.
    if not all(row and "\n" not in "".join(row) for row in head[: heading.body]):
        return None
    columns = read_columns(path, separator, heading, head[heading.body :], options.decimal)
    if columns is None or len(columns) < len(heading.names):
        return None
    named = max(
        (at for at, name in enumerate(heading.names, start=1) if name), default=len(columns)
    )
    if any(column.present.any() for column in columns[named:]):  # these rows may need mending
        return None
    return sheet_under(heading, columns, foreign=separator == ";")


def _separator(text: str) -> tuple[str, str]:
    """The text without a line that declares its separator, and the separator."""
    sample = text[:_SAMPLE_CHARS]
    if declared := _DECLARATION.match(text):
        return text[declared.end() :], declared[1]
    shapes = {separator: _shape(sample, separator) for separator in _SEPARATORS}
    best = max(shapes, key=lambda separator: shapes[separator].rows)
    if best != "," or not (commas := shapes[","]).rows:
        return text, best if shapes[best].rows else ","
    # Decimal commas split the data evenly too, but not the header.
    for separator, shape in shapes.items():
        if 2 * shape.rows > commas.rows:
            first = shape.widths.index(shape.width)
            if commas.widths[first : first + 1] != [commas.width]:
                return text, separator
    lines = sample.splitlines()[:HEAD_ROWS]
    is_one_column = commas.widths[0] == 1 and all(read_numeral(ln) for ln in lines[1:] if ln)
    return text, _NO_SEPARATOR if is_one_column else ","


def _shape(sample: str, separator: str) -> _Shape:
    widths = [len(row) for row in _sample(sample, separator, HEAD_ROWS)]
    counts = Counter(width for width in widths if width > 1)
    width, rows = max(counts.items(), key=lambda item: item[::-1], default=(1, 0))
    # A mark in a few cells of a single column separates nothing.
    is_stray = separator != "," and 2 * counts.total() < widths.count(1)
    return _Shape(widths, width, 0 if is_stray else rows)


def _sample(text: str, separator: str, limit: int) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the reading proper reports it
        rows.extend(islice(_parse(text, separator), limit))
    return rows


def _rows_with_dittos(text: str, separator: str) -> list[list[str]]:
    """A quote that is a whole cell is a ditto mark, unless the rows are more regular otherwise."""
    escaped = quote_marks(text, separator)
    if escaped is None:
        return _rows(text, separator)
    readings = []
    for version in (escaped, text):
        with suppress(NotATableError):
            readings.append(_rows(version, separator))
    if not readings:
        return _rows(text, separator)
    width = Counter(len(row) for row in readings[0] if row).most_common(1)[0][0]
    return min(readings, key=lambda rows: sum(len(row) != width for row in rows if row))


def _rows(text: str, separator: str) -> list[list[str]]:
    """Every row. A quote that is never closed must not swallow the rows after it."""
    rows: list[list[str]] = []
    try:
        for row in _parse(text, separator, strict=True):
            rows.append(row)
            if len(row) > MAX_COLUMNS or not len(rows) % 100_000:
                check_shape(len(rows), len(row))
    except csv.Error as error:
        if "field limit" not in str(error):
            with suppress(csv.Error):
                if separator == "\t":  # most programs that write tabs quote nothing
                    return list(_parse(text, separator, quoted=False))
                lenient = list(_parse(text, separator))
                if not any(
                    "\n" in cell or "\r" in cell for r in lenient[len(rows) :] for cell in r
                ):
                    return lenient
        raise NotATableError(
            f"row {len(rows) + 1:,} has a quote that is not closed, or a cell of more than "
            f'{csv.field_size_limit():,} characters; inside a cell, write a quote as ""'
        ) from error
    return rows


def _parse(
    text: str, separator: str, *, strict: bool = False, quoted: bool = True
) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=None),
        delimiter=separator,
        skipinitialspace=True,
        strict=strict,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
