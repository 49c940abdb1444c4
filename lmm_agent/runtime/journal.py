"""What one run of a pool has done so far: its finished tasks, and the calls of the others."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from typing import TYPE_CHECKING

import anyio

from lmm_agent.core.errors import StorageError
from lmm_agent.runtime.blocking import in_thread
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import TaskCancelledError

if TYPE_CHECKING:
    from lmm_agent.runtime.stored_run import StoredRun

_log = logging.getLogger(__name__)


class Journal:
    """Kept in memory, for retries, and written through to ``stored``, for another process.

    An entry is a path that begins with the position of its task: ``"3"`` is the task itself and
    ``"3/..."`` a call within it. Any thread or event loop may use a journal.
    """

    def __init__(self, stored: StoredRun | None = None) -> None:
        self._stored = stored
        self._lock = threading.Lock()
        self._is_open = True
        self._by_task: defaultdict[str, dict[str, Ending]] = defaultdict(dict)
        for entry, ending in stored.read() if stored else ():
            self._around(entry)[entry] = ending

    def ending_of(self, task: int) -> Ending | None:
        """How a task ended, if it did so before this run was resumed."""
        return self._by_task.get(str(task), {}).get(str(task))

    def uncertain_in(self, task: int) -> tuple[str, ...]:
        """The calls of a task, in any of its tries, that began and did not end."""
        with self._lock:
            endings = self._by_task.get(str(task), {}).values()
            return tuple(call for ending in endings for call in ending.uncertain)

    async def begin(self, entry: str, call: str | None) -> Ending | None:
        """What came of this call before or, if it is new, ``None``. See ``calls.Ledger``."""
        with self._lock:
            if not self._is_open:  # asked by a thread that outlived its timeout
                raise TaskCancelledError("Its task was given up, and the run is over.")
            entries = self._around(entry)
            if entry in entries or call is None:
                return entries.get(entry)
            begun = entries[entry] = Ending(uncertain=(call,))
        try:
            await self._store(entry, begun)
        except StorageError:
            with self._lock:
                del entries[entry]  # so the call is not made, and nothing about it is in doubt
            raise
        return None

    async def end(self, entry: str, ending: Ending) -> None:
        """Record how a call or a task ended. A failure to store that does not cost the result."""
        with self._lock:
            if "/" in entry:
                self._around(entry)[entry] = ending
            else:
                self._by_task.pop(entry, None)
        try:
            await self._store(entry, ending)
        except StorageError as error:
            _log.warning("A result could not be added to the journal. %s", error)

    async def close(self, *, finished: bool) -> None:
        """A finished run leaves nothing behind. Any other is left to be resumed."""
        self._is_open = False
        if self._stored is not None:
            with anyio.CancelScope(shield=True):
                try:
                    await in_thread(self._stored.close, finished=finished)
                except StorageError as error:
                    _log.warning("The next run of these tasks will replay this one. %s", error)

    def _around(self, entry: str) -> dict[str, Ending]:
        return self._by_task[entry.partition("/")[0]]

    async def _store(self, entry: str, ending: Ending) -> None:
        if self._stored is not None:
            with anyio.CancelScope(shield=True):
                await in_thread(self._stored.write, entry, ending)
