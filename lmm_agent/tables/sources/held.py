"""Tables held in memory, as a source: DuckDB gets a copy of each when a query first needs it."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lmm_agent.tables.catalogue import TableSchema
from lmm_agent.tables.column import Cell, Column, Kind
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.table import Table

if TYPE_CHECKING:
    import duckdb
    from sqlglot import exp

_TYPES = {
    Kind.TEXT: "VARCHAR",
    Kind.INTEGER: "BIGINT",
    Kind.NUMBER: "DOUBLE",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.DATE: "DATE",
    Kind.DATETIME: "TIMESTAMP",
}


def sql_names(table: Table) -> dict[tuple[str, bool], str]:
    """By a column's name, and whether its view is meant, the name that SQL has for it.

    DuckDB takes "R" for "r", and a column called "rowid" would hide the row's own number.
    """
    wanted = {(c.name, False): c.name for c in table.columns}
    wanted |= {(c.name, True): f"{c.name} (read)" for c in table.columns if c.view is not None}
    taken = {"rowid"}
    for key, name in wanted.items():
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        wanted[key] = name
    return wanted


class HeldSource:
    """A DuckDB that reaches no file or network. Its ``rowid`` is a row's place in its table."""

    dialect = "duckdb"

    def __init__(self, tables: Sequence[Table]) -> None:
        named: dict[str, TableSchema] = {}
        for table in tables:
            name = table.name
            while name.casefold() in named:
                name += "_"
            schema = TableSchema(table, self, (name,), is_held=True, is_complete=True)
            named[name.casefold()] = schema
        self.tables = tuple(named.values())
        self._waiting = {schema.path[0]: schema.sample for schema in self.tables}
        self._lock = threading.Lock()
        self._connection: duckdb.DuckDBPyConnection | None = None

    def sql(self, query: exp.Query) -> str:
        return query.sql(self.dialect)

    def run(self, query: exp.Query, values: Mapping[str, Cell]) -> list[tuple[Any, ...]]:
        import duckdb
        from sqlglot import exp

        try:
            with self._lock:
                connection = self._connection = self._connection or _connect()
                for name in {table.name for table in query.find_all(exp.Table)} & {*self._waiting}:
                    _copy(connection, name, self._waiting[name])
                    del self._waiting[name]
                cursor = connection.cursor()
            with cursor:
                return cursor.execute(query.sql(self.dialect), dict(values)).fetchall()
        except duckdb.Error as error:
            raise QueryError(f"The query failed: {error}") from None


def _connect() -> duckdb.DuckDBPyConnection:
    from lmm_agent.tables.reading.duck import connect
    from lmm_agent.tables.sources.duck import seal

    connection = connect()
    seal(connection)
    return connection


def _copy(connection: duckdb.DuckDBPyConnection, name: str, table: Table) -> None:
    names = sql_names(table)
    columns = {names[column.name, False]: column for column in table.columns}
    columns |= {names[c.name, True]: c.view for c in table.columns if c.view is not None}
    arrays: dict[str, Any] = {}
    outputs = []
    for at, (heading, column) in enumerate(columns.items()):
        arrays |= {f"v{at}": _cells(column), f"p{at}": np.ascontiguousarray(column.present)}
        outputs.append(f"CASE WHEN p{at} THEN v{at}::{_TYPES[column.kind]} END {_quoted(heading)}")
    connection.register("_arrays", arrays)
    try:
        connection.execute(
            f"CREATE TABLE {_quoted(name)} AS FROM _arrays SELECT {','.join(outputs)}"
        )
    finally:
        connection.unregister("_arrays")


def _cells(column: Column) -> Any:
    if column.kind is Kind.TEXT:
        return np.array([*column.labels, ""], dtype=object)[column.values]
    cells = column.values.astype("M8[us]") if column.kind.is_temporal else column.values
    return np.ascontiguousarray(cells)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
