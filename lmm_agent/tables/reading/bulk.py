"""The body of a large CSV file, by duckdb, without a Python object for every cell.

The SQL holds only names that we made up. The result is what the small-file parser would give.
"""

from __future__ import annotations

import re
from pathlib import Path

import duckdb
import numpy as np

from lmm_agent.tables.reading import duck
from lmm_agent.tables.reading.cells import Cells, Raw, encode, markers, number_column, tidy
from lmm_agent.tables.reading.numerals import read_numeral
from lmm_agent.tables.reading.options import check_shape

# What the typing layer reads as float() does: no leading zero, and no more digits than are exact.
_PLAIN_NUMBER = r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?"
_FEW_DISTINCT = 0.9  # of the sample


def read_columns(
    path: Path, separator: str, skip: int, sample: list[list[str]], decimal: str | None
) -> list[Raw] | None:
    """The columns after ``skip`` lines, or None if duckdb finds the file irregular."""
    width = max(map(len, sample), default=0)
    check_shape(0, width)
    if width < 2:
        return None
    names = [f"c{i}" for i in range(width)]
    with duck.connect() as connection:
        try:
            connection.execute(
                "CREATE TABLE body AS FROM read_csv($path, columns = $columns, delim = $separator,"
                " skip = $skip, header = false, auto_detect = false, quote = '\"', escape = '\"',"
                " compression = 'none', hive_partitioning = false)",
                {
                    "path": duck.literal(path),
                    "columns": dict.fromkeys(names, "VARCHAR"),
                    "separator": separator,
                    "skip": skip,
                },
            )
            check_shape(connection.execute("SELECT count(*) FROM body").fetchall()[0][0], width)
            samples = zip(*(row for row in sample if len(row) == width), strict=True)
            return [
                _column(connection, name, cells, decimal)
                for name, cells in zip(names, samples, strict=True)
            ]
        except (duckdb.Error, UnicodeError):
            return None


def _column(
    connection: duckdb.DuckDBPyConnection, name: str, sample: tuple[str, ...], decimal: str | None
) -> Raw:
    if decimal != "," and _looks_plain(sample):
        query = (
            f"SELECT CASE WHEN regexp_full_match({name}, $plain) THEN {name}::DOUBLE"
            f" WHEN {name} IS NULL OR list_contains($empty, {name}) THEN 'nan'::DOUBLE"
            " ELSE 'inf'::DOUBLE END AS v FROM body"
        )
        parameters = {"plain": _PLAIN_NUMBER, "empty": sorted(markers("unremarkable"))}
        values = np.asarray(connection.execute(query, parameters).fetchnumpy()["v"])
        if not np.isinf(values).any():
            return number_column(values)
    text = f"coalesce({name}, '')"
    if len(set(sample)) > _FEW_DISTINCT * len(sample):
        cells = connection.execute(f"SELECT {text} AS v FROM body").fetchnumpy()["v"]
        codes, distinct = encode(cells.tolist())
        return Cells(codes, tidy(distinct))
    connection.execute(
        f"CREATE TYPE {name}_cells AS ENUM (SELECT {text} FROM body GROUP BY 1 ORDER BY min(rowid))"
    )
    distinct = connection.execute(f"SELECT enum_range(NULL::{name}_cells)").fetchall()[0][0]
    query = f"SELECT enum_code({text}::{name}_cells)::INTEGER AS v FROM body"
    return Cells(np.asarray(connection.execute(query).fetchnumpy()["v"]), tidy(distinct))


def _looks_plain(sample: tuple[str, ...]) -> bool:
    """Whether these are plain numbers of many values, and a point cannot be for thousands."""
    cells = set(sample) - markers("unremarkable") - {""}
    if 2 * len(cells) < len(sample) or not all(re.fullmatch(_PLAIN_NUMBER, c) for c in cells):
        return False
    numerals = [read_numeral(cell) for cell in cells if "." in cell]
    return not numerals or any(numeral and numeral.comma is None for numeral in numerals)
