"""DuckDB files. A reader locks writers out, so the file is attached for one query at a time."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb
from sqlglot import exp

from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.reading.duck import connect
from lmm_agent.tables.sources.connector import (
    DeclaredColumn,
    DeclaredTable,
    Reference,
    UnreachableError,
    failed,
    first_line,
    quoted,
    too_slow,
)

_NEITHER = "it is no SQLite or DuckDB database, or is encrypted"
_WIDTHS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
_TYPES: dict[str, tuple[Kind, str]] = {
    "VARCHAR": (Kind.TEXT, ""),
    **dict.fromkeys(("ENUM", "UUID", "TIME"), (Kind.TEXT, "CAST({} AS TEXT)")),
    **{sign + width: (Kind.INTEGER, "") for sign in ("", "U") for width in _WIDTHS},
    **dict.fromkeys(("DOUBLE", "DECIMAL"), (Kind.NUMBER, "")),
    "FLOAT": (Kind.NUMBER, "CAST(CAST({} AS TEXT) AS DOUBLE)"),  # or its 0.1 would be over 0.1
    "BOOLEAN": (Kind.BOOLEAN, ""),
    "DATE": (Kind.DATE, ""),
    "TIMESTAMP": (Kind.DATETIME, ""),
    **dict.fromkeys(
        ("TIMESTAMP WITH TIME ZONE", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"),
        (Kind.DATETIME, "CAST({} AS TIMESTAMP)"),
    ),
}


@dataclass(frozen=True, slots=True)
class DuckFile:
    """The database at an absolute ``path``. Its views can reach no other file and no network."""

    path: Path
    dialect: str = field(default="duckdb", init=False)

    def checked(self) -> DuckFile:
        with self._open():
            return self

    def close(self) -> None:
        pass

    def reflect(self) -> list[DeclaredTable]:
        ours = "WHERE database_name = current_database()"
        with self._open() as connection:
            columns = connection.execute(
                "SELECT schema_name, table_name, column_name, data_type"
                f" FROM duckdb_columns() {ours} ORDER BY 1, 2, column_index"
            ).fetchall()
            keys = connection.execute(
                "SELECT schema_name, table_name, constraint_type, constraint_column_names,"
                f" referenced_table, referenced_column_names FROM duckdb_constraints() {ours}"
                " ORDER BY constraint_index"
            ).fetchall()
            views = connection.execute(
                f"SELECT schema_name, view_name FROM duckdb_views() {ours}"
            ).fetchall()
        relations = []
        for (schema, name), rows in groupby(columns, key=lambda row: row[:2]):
            within = () if schema == "main" else (schema,)
            own = [key[2:] for key in keys if key[:2] == (schema, name)]
            primary = next((names for type_, names, _, _ in own if type_ == "PRIMARY KEY"), ())
            references = tuple(
                Reference(tuple(names), (*within, parent), tuple(theirs))
                for type_, names, parent, theirs in own
                if type_ == "FOREIGN KEY"
            )
            fields = tuple(_field(*row[2:]) for row in rows)
            is_view = (schema, name) in views
            relations.append(
                DeclaredTable((*within, name), fields, tuple(primary), references, is_view)
            )
        return relations

    def fetch(
        self, query: exp.Query, values: Mapping[str, Cell], seconds: float
    ) -> list[tuple[Any, ...]]:
        with self._open() as connection:
            return fetch(connection, query, values, seconds)

    @contextmanager
    def _open(self) -> Iterator[duckdb.DuckDBPyConnection]:
        path = exp.Literal.string(str(self.path)).sql("duckdb")
        with connect() as connection:
            try:
                connection.execute(f"ATTACH {path} AS file (TYPE duckdb, READ_ONLY); USE file")
            except duckdb.Error as error:
                is_other = "not a valid DuckDB" in str(error)
                raise UnreachableError(_NEITHER if is_other else first_line(error)) from None
            seal(connection)
            yield connection


def seal(connection: duckdb.DuckDBPyConnection) -> None:
    """From now on it reaches no file or network."""
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def fetch(
    connection: duckdb.DuckDBPyConnection,
    query: exp.Query,
    values: Mapping[str, Cell],
    seconds: float,
) -> list[tuple[Any, ...]]:
    alarm = threading.Timer(seconds, connection.interrupt)
    alarm.daemon = True
    alarm.start()
    try:
        return connection.execute(query.sql("duckdb"), dict(values)).fetchall()
    except duckdb.InterruptException:
        raise too_slow(seconds) from None
    except duckdb.Error as error:
        raise failed(error) from None
    finally:
        alarm.cancel()
        alarm.join()


def _field(name: str, declared: str) -> DeclaredColumn:
    family = "" if declared.endswith("]") else declared.partition("(")[0]
    kind, reading = _TYPES.get(family, (None, ""))
    return DeclaredColumn(name, kind, reading.format(quoted(name)))
