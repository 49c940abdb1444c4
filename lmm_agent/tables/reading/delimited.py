"""CSV and its kin. The standard library's parser takes any file; numpy splits large, tidy ones."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lmm_agent.core.limits import MEBIBYTE
from lmm_agent.storage.decoding import decode
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.body import sheet_under
from lmm_agent.tables.reading.bulk import split
from lmm_agent.tables.reading.cells import Raw, transpose
from lmm_agent.tables.reading.dittos import quote_marks
from lmm_agent.tables.reading.heading import HEAD_ROWS, Heading, find_heading
from lmm_agent.tables.reading.numerals import read_numeral
from lmm_agent.tables.reading.options import MAX_COLUMNS, NotATableError, Options, check_shape
from lmm_agent.tables.reading.overflow import mend
from lmm_agent.tables.reading.patterns import read_columns
from lmm_agent.tables.texts import beyond_ascii

BULK_BYTES = 1 << 17
"""Below this, arrays cost more than they save."""

_SEPARATORS = "\t;|,"  # the first wins a tie, since a cell is likeliest to hold the last
_SAMPLE_CHARS = 1 << 18
_HEAD_BYTES, _SHORT_HEAD_BYTES = MEBIBYTE, 1 << 15
_FEWEST = 20  # rows in those bytes, to find a header by
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_FENCED = re.compile(r"\s*```\w*[\r\n]+(.*?)```\s*", re.DOTALL)
_NO_SEPARATOR = "\x1f"


class _Shape(NamedTuple):
    """How a separator splits the sample: each row's width, the commonest, and how common."""

    widths: list[int]
    width: int
    rows: int


def read(path: Path, options: Options) -> list[Sheet]:
    data = path.read_bytes()
    if len(data) >= BULK_BYTES and (sheet := _read_in_bulk(data, options)):
        return [sheet]
    text = decode(data, options.encoding)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    text, separator = _separator(text)
    rows = _rows_with_dittos(text, separator)
    heading = find_heading(rows[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
    check_shape(len(rows), max(map(len, rows)))
    body, doubts = mend(heading, rows[heading.body :], separator)
    columns = transpose(body, max(len(heading.names), 1))
    return [sheet_under(heading, columns, foreign=separator == ";", doubts=doubts)]


def _read_in_bulk(data: bytes, options: Options) -> Sheet | None:
    """None if some rows may need mending, or the quotes are not plain to read."""
    if options.encoding or b"\0" in data or not _is_utf8(data):
        data = decode(data, options.encoding).encode(errors="replace")
    elif not data.isascii():
        decode(data[:_SAMPLE_CHARS])  # which refuses what is not text
        data = data.removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data or not (found := _head(data, options)):
        return None
    separator, heading, head, body = found
    lengths = Counter(len(row) for row in head[heading.body :] if row)
    width = max(lengths, key=lengths.__getitem__, default=0)
    named = max((at for at, name in enumerate(heading.names, start=1) if name), default=width)
    if not lengths or len(heading.names) > (width := max(width, named)):
        return None
    fields = split(data, body, separator, width)
    if fields is None:
        return None
    columns: list[Raw] = [*read_columns(fields, heading.names)]
    if any(column.present.any() for column in columns[named:]):
        return None
    return sheet_under(heading, columns, foreign=separator == ";")


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(beyond_ascii(data))
    except UnicodeDecodeError:
        return False


def _head(data: bytes, options: Options) -> tuple[str, Heading, list[list[str]], int] | None:
    """The separator, the heading, the first rows, and the byte at which the body begins."""
    wanted, short = HEAD_ROWS + (options.header_row or 0), data[:_SHORT_HEAD_BYTES]
    is_enough = b'"' not in short and short.count(b"\n") > 2 * wanted
    size = _SHORT_HEAD_BYTES if is_enough else _HEAD_BYTES
    is_whole = len(data) <= size
    start = (data if is_whole else data[: data.rfind(b"\n", 0, size) + 1]).decode()
    text, separator = _separator(start)
    stream, rows, ends = io.StringIO(text), [], [0]
    try:
        parser = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
        for row in islice(parser, wanted):
            rows.append(row)
            ends.append(stream.tell())
    except csv.Error:
        if is_whole or stream.tell() < len(text):  # and not a cell that is cut short
            return None
    if not is_whole and len(rows) <= (options.header_row or 0) + _FEWEST:
        return None
    if not separator.isascii() or "```" in text[:100] or quote_marks(text[: ends[-1]], separator):
        return None
    heading = find_heading(rows, options.header_row)
    above = start[: len(start) - len(text) + ends[heading.body]]
    return separator, heading, rows, len(above.encode())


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
