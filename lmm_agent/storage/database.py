"""One SQLite database that threads and processes share, opened on first use."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from lmm_agent.core.errors import StorageError
from lmm_agent.storage import schema
from lmm_agent.storage.home import Home

BUSY_SECONDS = 30.0
"""How long to wait for another process's transaction."""

_DAMAGED = "it is damaged. Restore it from a backup, or move it away and ingest again"
_READ_ONLY = "it or its folder is read-only. Make both writable, or choose another home"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Close that program and try again",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check that it and its folder are writable",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. Check it and try again",
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
}


class Database:
    """The database of a home or, with no home, one in memory that writes no file.

    Any thread may call any method. Every failure is a ``StorageError`` that leaves the data as
    the last commit left it. A pickle holds the home's path or, in memory, the data itself.
    """

    def __init__(self, home: Home | None, image: bytes | None = None) -> None:
        self._home = home
        self._image = image
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_as: object = None

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Every row of one statement. No cursor is left open to hold back a checkpoint."""
        with self._connected() as connection:
            return connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, durably. Other writers wait, so do slow work beforehand."""
        with self._connected() as connection, _transaction(connection):
            self._format(connection)  # a later release may have migrated it since we opened it
            yield connection

    def close(self) -> None:
        """Let go of the file until the next use. A database in memory keeps its data."""
        with self._lock:
            if self._home is not None and self._connection is not None:
                self._connection = None
                self._release()

    def failure(self, cause: str = _DAMAGED) -> StorageError:
        """The error that names this database and a cause."""
        name = "in memory" if self._home is None else self._home.database
        return StorageError(f"Cannot use the database {name}: {cause}.")

    def __reduce__(self) -> tuple[type[Database], tuple[Home | None, bytes | None]]:
        with self._lock:
            if self._home is None and self._connection is not None:
                return Database, (None, self._connection.serialize())
            return Database, (self._home, self._image)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                if self._opened_as != self._identity():
                    self.close()
                if self._connection is None:
                    self._connection, self._image = self._open(), None
                    self._release = weakref.finalize(self, self._connection.close)
                    self._opened_as = self._identity()
                yield self._connection
            except sqlite3.Error as error:
                raise self.failure(_CAUSES.get(_code(error), str(error))) from error

    def _identity(self) -> object:
        """What a connection is tied to.

        One that outlived its file, as when a cache folder is cleared, would commit into nothing.
        One that came through a fork holds none of the locks that it believes it holds.
        """
        if self._home is None:
            return None
        try:
            return os.getpid(), self._home.database.stat().st_ino
        except OSError:
            return None

    def _open(self) -> sqlite3.Connection:
        if self._home is not None:
            self._home.create()
        connection = sqlite3.connect(
            ":memory:" if self._home is None else self._home.database,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            if self._image is not None:
                _restore(self._image, connection)
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        version = self._format(connection)  # first, so that a file we refuse is never written
        _use_write_ahead_log(connection)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA temp_store = MEMORY")
        if version < len(schema.MIGRATIONS):
            with _transaction(connection):
                # Asked again, because another process may have migrated it while we waited.
                for migration in schema.MIGRATIONS[self._format(connection) :]:
                    for statement in migration:
                        connection.execute(statement)
                connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")
        # Only now: a migration that rebuilds a table must not set off its cascades.
        connection.execute("PRAGMA foreign_keys = ON")

    def _format(self, connection: sqlite3.Connection) -> int:
        """The format's version, which is 0 for a new file. Refuses one that we cannot read."""
        application, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != schema.APPLICATION_ID and (application or version or tables):
            raise self.failure("it belongs to another program. Choose another home")
        if version > len(schema.MIGRATIONS):
            raise self.failure(
                f"it has format {version}, and this release reads formats up to "
                f"{len(schema.MIGRATIONS)}. Upgrade lmm-agent, or choose another home"
            )
        return int(version)


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    try:
        # IMMEDIATE waits for the write lock now; a read that turns into a write would fail at once.
        connection.execute("BEGIN IMMEDIATE")
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Switch to WAL. SQLite skips its busy timeout when two processes try this together."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return


def _restore(image: bytes, connection: sqlite3.Connection) -> None:
    """Load a serialised database, by way of a copy: one that is deserialised stops at 1 GiB."""
    with closing(sqlite3.connect(":memory:")) as copy:
        copy.deserialize(image)
        copy.backup(connection)


def _code(error: sqlite3.Error) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
