"""Parquet, by duckdb. Columns are picked by position, so their names never enter the SQL."""

from __future__ import annotations

from pathlib import Path

import duckdb
import numpy as np

from lmm_agent.tables.reading import duck
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.cells import Raw, from_array
from lmm_agent.tables.reading.options import NotATableError, Options, check_shape

_FILE = "read_parquet($path, hive_partitioning = false)"
_CASTS = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), "BIGINT"),
    **dict.fromkeys(("utinyint", "usmallint", "uinteger"), "BIGINT"),
    **dict.fromkeys(("date", "timestamp", "timestamp_s", "timestamp_ms"), "TIMESTAMP"),
    **dict.fromkeys(("timestamp_ns", "timestamp with time zone"), "TIMESTAMP"),
    **dict.fromkeys(("decimal", "double"), "DOUBLE"),
    "ubigint": "UBIGINT",
    "float": "FLOAT",
    "boolean": "BOOLEAN",
}


def read(path: Path, options: Options) -> list[Sheet]:
    file = {"path": duck.literal(path)}
    with duck.connect() as connection:
        try:
            connection.execute("SET TimeZone = 'UTC'")
            fields = connection.execute(f"FROM {_FILE} LIMIT 0", file).description
            rows = connection.execute(f"SELECT count(*) FROM {_FILE}", file).fetchall()[0][0]
            check_shape(rows, len(fields))
            columns = [
                _column(connection, position, _CASTS.get(field[1].id, "VARCHAR"), file)
                for position, field in enumerate(fields, start=1)
            ]
        except (duckdb.Error, UnicodeError) as error:
            raise NotATableError("it is damaged, or is not a Parquet file") from error
    zoned = [field[0] for field in fields if field[1].id == "timestamp with time zone"]
    notes = [f'Column "{name}" is in UTC.' for name in zoned]
    return [Sheet([field[0] for field in fields], columns, notes=notes)]


def _column(
    connection: duckdb.DuckDBPyConnection, position: int, cast: str, file: dict[str, str]
) -> Raw:
    query = f"SELECT #{position}::{cast} AS v FROM {_FILE}"
    values = connection.execute(query, file).fetchnumpy()["v"]
    return from_array(np.ma.getdata(values), ~np.ma.getmaskarray(values))
