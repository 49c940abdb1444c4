"""One SQLite database that threads and processes share, opened on first use."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from lmm_agent.core.errors import StorageError
from lmm_agent.storage import forking, schema
from lmm_agent.storage.home import Home

BUSY_SECONDS = 30.0
"""How long to wait for another process's transaction."""

_PAUSE_SECONDS = 0.1
_HEADER_BYTES = 100

_DAMAGED = "it is damaged. Restore it from a backup, or move it away and ingest again"
_EMPTIED = "it has been emptied. Restore it from a backup, or delete it to start a new home"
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


class DamagedError(StorageError):
    """The database is not as it was written. A cache can start again; a home needs its backup."""


class Database:
    """The database of a home or, with no home, one in memory that writes no file.

    Any thread may call any method. Every failure is a ``StorageError`` that leaves the data as
    the last commit left it. A pickle holds the home's path or, in memory, the data itself.
    """

    def __init__(self, home: Home | None, image: bytes | None = None) -> None:
        self._home = home
        self._path = None if home is None else os.fspath(home.database)  # read for every query
        self._image = image
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._opened_as: object = None

    @property
    def is_blank(self) -> bool:
        """Whether nothing was ever stored, so that a reader need not create anything to look."""
        if self._connection is not None or self._image is not None:
            return False
        return self._path is None or not os.path.exists(self._path)  # noqa: PTH110

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Every row of one statement. No cursor is left open to hold back a checkpoint."""
        forking.watch(self)
        with self._lock:  # not `_connected`, which would cost as much as most statements do
            try:
                return self._current().execute(sql, parameters).fetchall()
            except sqlite3.Error as error:
                raise self._failure_of(error) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing, durably. Other writers wait, so do slow work beforehand."""
        with self._connected() as connection, _transaction(connection):
            self._format(connection)  # a later release may have migrated it since we opened it
            yield connection

    def exclusive(self) -> threading.RLock:
        """Hold this to keep other threads, and a fork, out for longer than one transaction."""
        forking.watch(self)
        return self._lock

    def close(self) -> None:
        """Let go of the file until the next use. A database in memory keeps its data."""
        with self._lock:
            if self._home is not None and self._connection is not None:
                self._connection = None
                self._release()

    def pause(self, until: ExitStack) -> bool:
        """See ``forking.Pausable``."""
        if not self._lock.acquire(timeout=_PAUSE_SECONDS):
            return False
        until.callback(self._lock.release)
        if self._connection is not None and not self._connection.in_transaction:
            self.close()
        return True

    def twin(self) -> Database:
        """A second connection to a home, so that one need not wait for the other's commit."""
        return self if self._home is None else Database(self._home)

    def in_memory(self) -> Database:
        """A copy of the last commit, which no file backs."""
        copy = Database(None)
        with self._connected() as source, copy._connected() as target:
            source.backup(target)
        return copy

    def failure(self, cause: str = _DAMAGED) -> StorageError:
        """The error that names this database and a cause."""
        name = "in memory" if self._home is None else self._home.database
        kind = DamagedError if cause in (_DAMAGED, _EMPTIED) else StorageError
        return kind(f"Cannot use the database {name}: {cause}.")

    def __reduce__(self) -> tuple[type[Database], tuple[Home | None, bytes | None]]:
        with self._lock:
            if self._home is None and self._connection is not None:
                return Database, (None, self._connection.serialize())
            return Database, (self._home, self._image)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        forking.watch(self)
        with self._lock:
            try:
                yield self._current()
            except sqlite3.Error as error:
                raise self._failure_of(error) from error

    def _current(self) -> sqlite3.Connection:
        if self._opened_as != self._identity():
            self.close()
        if self._connection is None:
            self._connection, self._image = self._open(), None
            self._release = weakref.finalize(self, self._connection.close)
            self._opened_as = self._identity()
        return self._connection

    def _failure_of(self, error: sqlite3.Error) -> StorageError:
        return self.failure(_CAUSES.get(_code(error), str(error)))

    def _identity(self) -> object:
        """What a connection is tied to.

        One that outlived its file, as when a cache folder is cleared, would commit into nothing.
        One that came through a fork made outside Python holds none of its locks.
        """
        if self._path is None:
            return None
        try:
            status = os.stat(self._path)  # noqa: PTH116
        except OSError:
            return None
        return os.getpid(), status.st_ino, status.st_size > 0

    def _open(self) -> sqlite3.Connection:
        if self._home is not None:
            self._home.create()
            with self._home.writing():
                if not self._home.database.exists():
                    _create(self._home)
                # SQLite would take these for a new database, and delete its log.
                if self._home.database.stat().st_size < _HEADER_BYTES:
                    raise self.failure(_EMPTIED)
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
        connection.execute("PRAGMA trusted_schema = OFF")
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
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if connection is self._connection and version == len(schema.MIGRATIONS):
            return int(version)  # all else was checked when it was opened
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


def _create(home: Home) -> None:
    """Put a private database of format 0 in place in one step, so that none is ever empty."""
    with home.lock("new-lock"):
        if home.database.exists():
            return
        draft = home.database.with_suffix(".new")
        for leftover in (draft, *home.logs):
            leftover.unlink(missing_ok=True)
        draft.touch(mode=0o600, exist_ok=False)
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        draft.replace(home.database)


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
