"""SQLite files. Each query opens the file afresh, so no lock or handle outlasts it."""

from __future__ import annotations

import sqlite3
import threading
import time
import weakref
from array import array
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import date
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from sqlglot import exp

from lmm_agent.storage.schema import APPLICATION_ID
from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.sources.connector import (
    DeclaredColumn,
    DeclaredTable,
    Reference,
    UnreachableError,
    failed,
    too_slow,
)

_LOCK_SECONDS = 5
_STEPS_BETWEEN_CLOCKS = 100_000
_SHADOWS = "config content data docsize idx node parent rowid segdir segments stat".split()  # noqa: SIM905
"""How the names end of the tables in which a full-text or spatial index keeps its data."""
_KINDS = {
    "BOOL": Kind.BOOLEAN,
    "INT": Kind.INTEGER,
    **dict.fromkeys(("REAL", "FLOA", "DOUB", "NUM", "DEC"), Kind.NUMBER),
    **dict.fromkeys(("DATETIME", "TIMESTAMP"), Kind.DATETIME),
    "DATE": Kind.DATE,
}
"""By a part of the declared type. SQLite does not enforce it, so the cells have the last word."""


class NotSqliteError(UnreachableError):
    """The file is something else, or is encrypted."""


class SqliteFile:
    """The database at an absolute ``path``."""

    dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self.path = path

    def checked(self) -> SqliteFile:
        with self._open():
            return self

    def close(self) -> None:
        pass

    def reflect(self) -> list[DeclaredTable]:
        with self._open() as connection:
            return _reflect(connection)

    def fetch(
        self, query: exp.Query, values: Mapping[str, Cell], seconds: float
    ) -> list[tuple[Any, ...]]:
        with self._open() as connection:
            return _fetch(connection, query, values, seconds)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connect() as connection:
                _prepare(connection)
                yield connection
        except sqlite3.Error as error:
            is_other = _code(error) == sqlite3.SQLITE_NOTADB
            raise (NotSqliteError if is_other else UnreachableError)(str(error)) from None

    def _connect(self) -> AbstractContextManager[sqlite3.Connection]:
        address = f"{self.path.as_uri()}?mode=ro"
        return closing(sqlite3.connect(address, uri=True, timeout=_LOCK_SECONDS))


class SqliteCopy(SqliteFile):
    """A copy of a database in memory, which only the connection that made it could reach."""

    def __init__(self, original: sqlite3.Connection) -> None:
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        original.backup(self._connection)

    @classmethod
    def of(cls, engine: Any) -> SqliteCopy:
        with engine.connect() as connection:
            original = connection.connection.driver_connection
            if original.in_transaction:  # a backup would wait for it for ever
                raise UnreachableError("it has a transaction open; commit that first")
            return cls(original)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._connection.set_progress_handler(None, 0)
            yield self._connection


def _prepare(connection: sqlite3.Connection) -> None:
    """Make a connection of our own read-only, and give it the figures that SQLite lacks."""
    connection.execute("PRAGMA query_only = true")
    if connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,):
        raise UnreachableError("it is an agent's home, which holds its callers' memories")
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.create_function("LOWER_ANY", 1, lambda cell: cell and str(cell).lower())
    connection.create_aggregate("MEDIAN", 1, _aggregate(np.median, least=1))
    connection.create_aggregate("STDDEV_SAMP", 1, _aggregate(partial(np.std, ddof=1), least=2))


def _reflect(connection: sqlite3.Connection) -> list[DeclaredTable]:
    listed = connection.execute(
        "SELECT name, type = 'view', sql LIKE 'CREATE VIRTUAL %' FROM sqlite_master"
        " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"
    ).fetchall()
    shadows = {f"{name}_{end}" for name, _, is_virtual in listed if is_virtual for end in _SHADOWS}
    return [
        _relation(connection, name, bool(view)) for name, view, _ in listed if name not in shadows
    ]


def _fetch(
    connection: sqlite3.Connection, query: exp.Query, values: Mapping[str, Cell], seconds: float
) -> list[tuple[Any, ...]]:
    deadline = time.monotonic() + seconds
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CLOCKS)
    bound = {name: str(v) if isinstance(v, date) else v for name, v in values.items()}
    ours = query.transform(_strictly_named)
    if any(isinstance(value, str) and not value.isascii() for value in values.values()):
        for call in list(ours.find_all(exp.Lower)):  # SQLite's own, far quicker, knows only A to Z
            call.replace(exp.Anonymous(this="LOWER_ANY", expressions=[call.this]))
    try:
        return connection.execute(ours.sql("sqlite"), bound).fetchall()
    except (sqlite3.Error, OverflowError, UnicodeError) as error:
        if _code(error) != sqlite3.SQLITE_INTERRUPT:
            raise failed(error) from None
        # Ctrl-C is raised inside the progress handler, where SQLite swallows it.
        raise too_slow(seconds) if time.monotonic() > deadline else KeyboardInterrupt from None


def _code(error: Exception) -> int | None:
    return getattr(error, "sqlite_errorcode", None)


def _strictly_named(node: exp.Expr) -> exp.Expr:
    """SQLite takes "price" for a text once there is no such column. In backticks it fails."""
    if isinstance(node, exp.Column) and not node.table and not node.is_star:
        return exp.Var(this="`" + node.name.replace("`", "``") + "`")
    return node


def _relation(connection: sqlite3.Connection, name: str, is_view: bool) -> DeclaredTable:
    try:
        columns = connection.execute(
            "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden <> 1", (name,)
        ).fetchall()
    except sqlite3.OperationalError:  # a view of what is gone, or a table of some extension's
        return DeclaredTable((name,), ())
    keys = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq',
        (name,),
    )
    references = []
    for (_, parent), rows in groupby(keys, key=lambda row: row[:2]):
        own, theirs = zip(*(row[2:] for row in rows), strict=True)
        references.append(Reference(own, (parent,), tuple(filter(None, theirs))))
    return DeclaredTable(
        (name,),
        tuple(DeclaredColumn(column, _kind(declared.upper())) for column, declared, _ in columns),
        tuple(column for column, _, place in sorted(columns, key=lambda c: c[2]) if place),
        tuple(references),
        is_view,
    )


def _kind(declared: str) -> Kind | None:
    if "BLOB" in declared:
        return None
    return next((kind for part, kind in _KINDS.items() if part in declared), Kind.TEXT)


def _aggregate(figure: Callable[[Any], Any], *, least: int) -> Any:
    class Aggregate:
        def __init__(self) -> None:
            self.numbers = array("d")

        def step(self, number: float | None) -> None:
            if number is not None:
                self.numbers.append(number)

        def finalize(self) -> float | None:
            return float(figure(self.numbers)) if len(self.numbers) >= least else None

    return Aggregate
