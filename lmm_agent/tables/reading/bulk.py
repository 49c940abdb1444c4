"""The body of a large CSV file, in one pass of duckdb, without a Python object for every cell.

A sample says how each column is best fetched. Whatever it says, the table is the one that the
parser of small files would give. The SQL holds only names that we made up.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from lmm_agent.core.limits import MEBIBYTE
from lmm_agent.tables.reading import duck
from lmm_agent.tables.reading.cells import (
    EXACT_IN_A_FLOAT,
    Cells,
    Raw,
    encode,
    markers,
    number_column,
    tidy,
)
from lmm_agent.tables.reading.dittos import quote_marks
from lmm_agent.tables.reading.heading import Heading, is_word
from lmm_agent.tables.reading.identifiers import MOST_VERSIONS, names_identifiers
from lmm_agent.tables.reading.numerals import ROUNDED_FROM, read_numeral
from lmm_agent.tables.reading.options import MAX_CELLS, check_shape

# What the typing layer reads as float() does: no leading zero, and no more digits than are exact.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOSTLY_DISTINCT = 0.9
_FILE = (
    "read_csv($path, columns = $columns, delim = $separator, skip = $skip, header = false,"
    " auto_detect = false, quote = '\"', escape = '\"', compression = 'none',"
    " hive_partitioning = false, null_padding = $padding)"
)


@dataclass(frozen=True, slots=True)
class _Numbers:
    """Fetched as floats: NaN for an empty cell, and infinity for one that is no plain number.

    Nor is one with a character that is ``refused``, since 1.10 may be a version and 1E5 a code.
    """

    name: str
    refused: str

    def select(self, connection: duckdb.DuckDBPyConnection) -> str:
        empty = ", ".join(f"'{marker}'" for marker in sorted(markers("unremarkable")))
        cell = self.name
        # The cast would also take "007", "+44", "nan" and "1_000". A regular expression would
        # rule them out at twice the cost. ":" is the character after "9".
        is_plain = (
            f"({cell} BETWEEN '1' AND ':' OR starts_with({cell}, '0.') OR {cell} = '0'"
            f" OR {cell} BETWEEN '-0' AND '-:') AND NOT contains({cell}, '_')"
        )
        is_plain += "".join(f" AND NOT contains({cell}, '{mark}')" for mark in self.refused)
        return (
            f"CASE WHEN {is_plain} THEN coalesce(TRY_CAST({cell} AS DOUBLE), 'inf')"
            f" WHEN {cell} IS NULL OR {cell} IN ({empty}) THEN 'nan' ELSE 'inf' END"
            f" AS {cell}_values"
        )

    def column(self, arrays: dict[str, Any]) -> Raw | None:
        values = arrays.pop(f"{self.name}_values")
        large = values[np.abs(values) >= ROUNDED_FROM]
        is_exact = (np.abs(large) < EXACT_IN_A_FLOAT).all() and (large == np.trunc(large)).all()
        return number_column(values) if is_exact else None


@dataclass(frozen=True, slots=True)
class _Texts:
    """Fetched as codes for the cells that are ``known`` from the sample, and as text for others."""

    name: str
    known: tuple[str, ...] = ()
    is_unique: bool = False

    def select(self, connection: duckdb.DuckDBPyConnection) -> str:
        text = f"coalesce({self.name}, '')"
        if not self.known:
            return f"{text} AS {self.name}_texts"
        connection.execute("CREATE OR REPLACE TABLE known AS SELECT unnest($1)", [self.known])
        connection.execute(f"CREATE TYPE {self.name}_cell AS ENUM (FROM known)")
        code = f"enum_code(TRY_CAST({text} AS {self.name}_cell))::INTEGER"
        return (
            f"{code} AS {self.name}_codes,"
            f" CASE WHEN {self.name}_codes IS NULL THEN {text} END AS {self.name}_texts"
        )

    def column(self, arrays: dict[str, Any]) -> Raw | None:
        texts = arrays.pop(f"{self.name}_texts")
        if self.is_unique:
            return Cells(np.arange(len(texts), dtype=np.int32), tidy(texts.tolist()))
        is_new = ~np.ma.getmaskarray(texts)
        codes, distinct = encode(np.ma.getdata(texts)[is_new].tolist())
        if not self.known:
            return Cells(codes, tidy(distinct))
        merged = np.array(np.ma.getdata(arrays.pop(f"{self.name}_codes")))
        merged[is_new] = codes + len(self.known)
        return Cells(merged, tidy([*self.known, *distinct]))


def read_columns(
    path: Path, separator: str, heading: Heading, sample: list[list[str]], decimal: str | None
) -> list[Raw] | None:
    """The columns under the heading, or None if the rows are too irregular for duckdb."""
    rows, skip = [row for row in sample if row], heading.body
    if len(widths := set(map(len, rows))) != 1 or widths == {1}:
        return None
    # A LIMIT in the query would cost duckdb its threads. Each cell takes a byte at least.
    check_shape(_count_lines(path) - skip if path.stat().st_size > MAX_CELLS else 0, len(rows[0]))
    if _has_dittos(path, separator):
        return None
    titles = chain(heading.names, repeat(""))
    plans = [
        _plan(f"c{i}", cells, decimal != ",", next(titles))
        for i, cells in enumerate(zip(*rows, strict=True))
    ]
    parameters = {
        "path": duck.literal(path),
        "columns": {plan.name: "VARCHAR" for plan in plans},
        "separator": separator,
        "skip": skip,
    }
    # duckdb can fill out short rows, such as footnotes, or take line breaks in cells, but not both.
    for padding in (True, False):
        with suppress(duckdb.Error, UnicodeError):
            columns = _fetch(plans, parameters | {"padding": padding})
            if odd := [_Texts(name) for name, column in columns.items() if column is None]:
                columns |= _fetch([*odd], parameters | {"padding": padding})
            return [column for column in columns.values() if column is not None]
    return None


def _count_lines(path: Path) -> int:
    with path.open("rb") as stream:
        chunks = iter(lambda: stream.read(MEBIBYTE), b"")
        return sum(int(np.count_nonzero(np.frombuffer(c, np.uint8) == ord("\n"))) for c in chunks)


def _has_dittos(path: Path, separator: str) -> bool:
    """Whether a quote is a whole cell somewhere. duckdb would join the rows up to the next one."""
    is_edge = np.zeros(256, dtype=bool)
    is_edge[list(f"\r\n {separator}".encode())] = True
    with path.open("rb") as stream:
        while chunk := stream.read(MEBIBYTE) + stream.readline():
            if b'"' not in chunk:
                continue
            data = np.frombuffer(b"\n" + chunk + b"\n", np.uint8)
            quotes = np.flatnonzero(data == ord('"'))
            for at in quotes[is_edge[data[quotes - 1]] & is_edge[data[quotes + 1]]].tolist():
                start, end = chunk.rfind(b"\n", 0, at - 1) + 1, chunk.find(b"\n", at)
                line = chunk[start : end if end > 0 else None].decode("latin-1").rstrip()
                if quote_marks(line, separator):
                    return True
    return False


def _fetch(plans: list[_Numbers | _Texts], parameters: dict[str, Any]) -> dict[str, Raw | None]:
    with duck.connect() as connection:
        selected = ", ".join(plan.select(connection) for plan in plans)
        query = f"SELECT {selected} FROM {_FILE}"
        arrays = dict(connection.execute(query, parameters).fetchnumpy())
    return {plan.name: plan.column(arrays) for plan in plans}


def _plan(name: str, sample: tuple[str, ...], has_point: bool, title: str) -> _Numbers | _Texts:
    distinct = tuple(dict.fromkeys(sample))
    if has_point and len(distinct) > MOST_VERSIONS and _are_plain(distinct):
        if names_identifiers(title):
            return _Numbers(name, refused=".eE")
        return _Numbers(name, refused="" if any("." in cell for cell in distinct) else "E")
    if len(distinct) <= _MOSTLY_DISTINCT * len(sample):
        return _Texts(name, distinct)
    # Seeking out repeats pays only where each cell would be parsed on its own.
    return _Texts(name, is_unique=is_word(distinct[0]) or bool(_ISO_DAY.match(distinct[0])))


def _are_plain(distinct: tuple[str, ...]) -> bool:
    """Whether these are plain numbers, in which a point cannot be for thousands."""
    cells = [cell for cell in distinct if cell and cell not in markers("unremarkable")]
    if not all(map(_PLAIN_NUMBER.fullmatch, cells)):
        return False
    pointed = [cell for cell in cells if "." in cell]
    return not pointed or any(n and n.comma is None for n in map(read_numeral, pointed))
