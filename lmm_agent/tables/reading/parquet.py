"""Parquet, by duckdb. Columns are picked by position, so their names never enter the SQL."""

from __future__ import annotations

import base64
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import numpy as np
from arro3.core import DataType
from arro3.io import read_ipc_stream

from lmm_agent.tables.reading import duck
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.cells import FLOAT_DIGITS, Cells, Raw, from_array, from_decimals
from lmm_agent.tables.reading.options import NotATableError, Options, check_bytes, check_shape
from lmm_agent.tables.reading.partitions import partition_files, partition_values

_FILES = "read_parquet($paths, hive_partitioning = false, union_by_name = true)"
_ZONED = ("timestamp with time zone", "timestamptz_ns")
_CASTS = {
    **dict.fromkeys(("tinyint", "smallint", "integer", "bigint"), "BIGINT"),
    **dict.fromkeys(("utinyint", "usmallint", "uinteger"), "BIGINT"),
    **dict.fromkeys(("date", "timestamp", "timestamp_s", "timestamp_ms"), "TIMESTAMP"),
    **dict.fromkeys(("timestamp_ns", *_ZONED), "TIMESTAMP"),
    **dict.fromkeys(("decimal", "double"), "DOUBLE"),
    "ubigint": "UBIGINT",
    "float": "FLOAT",
    "boolean": "BOOLEAN",
    "interval": "INTERVAL",
}


class _ArrowType(NamedTuple):
    """What Parquet has no type for: the ``zone`` of a moment, and the ``unit`` of a duration."""

    zone: str = ""
    unit: str = ""


def read(path: Path, options: Options) -> list[Sheet]:
    """One table, from a file or from the ``partition_files`` of a folder."""
    files = partition_files(path) if path.is_dir() else [path]
    check_bytes(sum(file.stat().st_size for file in files))
    with duck.connect() as connection:
        try:
            connection.execute("SET TimeZone = 'UTC'")
            scan = _Scan(connection, list(map(duck.literal, files)))
            check_shape(0, scan.width())
            counts = scan.row_counts()
            fields = scan.run(f"FROM {_FILES} LIMIT 0").description
            check_shape(sum(counts), len(fields))
            arrow = scan.arrow_types()
            columns = [
                scan.column(position, field[1], arrow.get(field[0], _ArrowType()))
                for position, field in enumerate(fields, start=1)
            ]
        except (duckdb.Error, UnicodeError) as error:
            subject = "one of its files" if path.is_dir() else "it"
            raise NotATableError(f"{subject} is damaged, or is not a Parquet file") from error
    header = [field[0] for field in fields]
    notes = [
        f'Column "{name}" is in {arrow.get(name, _ArrowType()).zone or "UTC"}.'
        for name, kind, *_ in fields
        if kind.id in _ZONED
    ]
    values = [partition_values(file, path) for file in files if file != path]
    keys = [key for key in dict.fromkeys(k for its in values for k in its) if key not in header]
    for key in keys:
        by_file = Cells.of([its.get(key, "") for its in values])
        columns.append(by_file.take(np.repeat(np.arange(len(files)), counts)))
    return [Sheet(header + keys, columns, notes=notes)]


@dataclass(frozen=True, slots=True)
class _Scan:
    connection: duckdb.DuckDBPyConnection
    paths: list[str]

    def run(self, query: str, **parameters: Any) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(query, {"paths": self.paths, **parameters})

    def width(self) -> int:
        """The first file's, by its footer alone. The root of the schema comes first."""
        query = "SELECT num_children FROM parquet_schema($path) LIMIT 1"
        return int(self.connection.execute(query, {"path": self.paths[0]}).fetchall()[0][0] or 0)

    def row_counts(self) -> list[int]:
        query = "SELECT num_rows FROM parquet_file_metadata($path)"
        return [self.connection.execute(query, {"path": p}).fetchall()[0][0] for p in self.paths]

    def arrow_types(self) -> dict[str, _ArrowType]:
        query = "SELECT DISTINCT value FROM parquet_kv_metadata($paths) WHERE key = 'ARROW:schema'"
        types: dict[str, _ArrowType] = {}
        for (schema,) in sorted(self.run(query).fetchall()):
            for name, found in _arrow_types(schema).items():
                if types.setdefault(name, found) != found:
                    raise NotATableError(
                        f'its files differ in the time zone or unit of "{name}"; write them alike'
                    )
        return types

    def column(self, position: int, kind: Any, arrow: _ArrowType) -> Raw:
        if kind.id == "decimal" and dict(kind.children)["precision"] > FLOAT_DIGITS:
            return from_decimals(*self._fetch(f"#{position}::VARCHAR"))
        if kind.id in _ZONED and arrow.zone and arrow.zone[0] not in "+-":
            try:
                local = f"timezone($zone, #{position}::TIMESTAMPTZ)"
                return from_array(*self._fetch(local, zone=arrow.zone))
            except duckdb.NotImplementedException:
                raise NotATableError(f'it has the unknown time zone "{arrow.zone}"') from None
        values, present = self._fetch(f"#{position}::{_CASTS.get(kind.id, 'VARCHAR')}")
        if kind.id in _ZONED and arrow.zone:
            values = values + np.timedelta64(datetime.strptime(arrow.zone, "%z").utcoffset())
        elif kind.id == "bigint" and arrow.unit:
            values = values.astype(f"m8[{arrow.unit}]")
        return from_array(values, present)

    def _fetch(self, expression: str, **parameters: Any) -> tuple[Any, Any]:
        values = self.run(f"SELECT {expression} AS v FROM {_FILES}", **parameters).fetchnumpy()["v"]
        return np.ma.getdata(values), ~np.ma.getmaskarray(values)


def _arrow_types(encoded: bytes) -> dict[str, _ArrowType]:
    """From the schema that Arrow, pandas and polars leave in a file."""
    try:
        schema = read_ipc_stream(BytesIO(base64.b64decode(encoded))).schema
    except Exception as error:  # arro3 raises nothing narrower
        raise NotATableError("its Arrow schema is damaged; write the file again") from error
    types = dict(zip(schema.names, schema.types, strict=True))
    return {name: _ArrowType(zone=t.tz) for name, t in types.items() if t.tz} | {
        name: _ArrowType(unit=t.time_unit or "")
        for name, t in types.items()
        if DataType.is_duration(t)
    }
