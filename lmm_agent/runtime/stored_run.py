"""A run's journal in a home's database, and the lock that tells a live run from a dead one."""

from __future__ import annotations

import threading
import uuid
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.records.record import from_record, to_record
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

_OURS = "FROM journal WHERE work = ? AND run = ?"


class JournalRows:
    """The rows of one run. Whoever has the sole right to that run also deletes them."""

    def __init__(self, database: Database, work: str, run: str) -> None:
        self._database = database
        self._key = (work, run)
        self._writing = threading.Lock()
        self._is_open = True

    def read(self) -> list[tuple[str, Ending]]:
        rows = self._database.query(f"SELECT entry, record {_OURS} ORDER BY rowid", self._key)
        try:
            return [(entry, from_record(record)) for entry, record in rows]
        except Exception as error:  # bytes that are not a record can fail in any way
            self.close(finished=False)
            cause = "the journal of this run is damaged. To start afresh, pass resume=False"
            raise self._database.failure(cause) from error

    def write(self, entry: str, ending: Ending) -> None:
        """Once this returns, the entry survives the death of the process."""
        row = (*self._key, entry, to_record(ending))
        with self._writing:
            if self._is_open:  # a straggler must not bring a finished run back
                self._before_writing()
                with self._database.transaction() as connection:
                    connection.execute("INSERT OR REPLACE INTO journal VALUES (?, ?, ?, ?)", row)

    def close(self, *, finished: bool) -> None:
        with self._writing:
            self._is_open = False

    def _before_writing(self) -> None:
        pass


class StoredRun(JournalRows):
    """Takes over an unfinished run of the same ``work`` whose process is gone, or begins one.

    The system frees a run's lock when its holder dies. So two processes that do the same work at
    once keep a journal each, and neither mistakes the other's for its own.
    """

    def __init__(self, home: Home, work: str, *, resume: bool) -> None:
        super().__init__(Database(home), work, "")
        self._home = home
        self._work = work
        runs = "SELECT run FROM journal WHERE work = ? GROUP BY run ORDER BY min(rowid)"
        for (run,) in self._database.query(runs, (work,)):
            self._become(run)
            if self._take_lock():
                # Asked again, because it may have finished a moment ago.
                if resume and self._database.query(f"SELECT 1 {_OURS} LIMIT 1", self._key):
                    return
                self._let_go(finished=True)
        self._become(uuid.uuid4().hex)

    def close(self, *, finished: bool) -> None:
        with self._writing, closing(self._database):
            self._is_open = False
            if self._lock.is_locked:
                self._let_go(finished=finished)

    def _before_writing(self) -> None:
        if not self._lock.is_locked:  # only now, so that a run with no rows has no lock file
            self._take_lock()

    def _become(self, run: str) -> None:
        self._key = (self._work, run)
        self._lock = FileLock(self._home.run_lock(f"{run}.lock"), thread_local=False)

    def _take_lock(self) -> bool:
        with self._home.writing():
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                return False
        return True

    def _let_go(self, *, finished: bool) -> None:
        try:
            if finished:
                with self._database.transaction() as connection:
                    connection.execute(f"DELETE {_OURS}", self._key)
        finally:
            self._lock.release()
        if finished:
            with suppress(OSError):  # on Windows, while another process is trying the lock
                Path(self._lock.lock_file).unlink()
