"""What one run of a pool has done so far: its finished tasks, and the calls of the others."""

from __future__ import annotations

import logging
import threading
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

import anyio

from lmm_agent.concurrency.threads import in_thread
from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import StorageError
from lmm_agent.runtime.calls import READINGS
from lmm_agent.runtime.clock import Past
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import TaskCancelledError
from lmm_agent.runtime.members import executor_of

if TYPE_CHECKING:
    from lmm_agent.runtime.stored_run import JournalRows

_log = logging.getLogger(__name__)

_STARTED = "run/started"


class Journal:
    """Kept in memory, for retries, and written through to ``stored``, for another process.

    An entry is a path that begins with the position of its task: ``"3"`` is the task itself and
    ``"3/..."`` a call within it. Any thread or event loop may use a journal.
    """

    def __init__(self, stored: JournalRows | None = None, *, is_new: bool = False) -> None:
        self._stored = stored
        self._lock = threading.Lock()
        self._is_open = True
        self._by_task: defaultdict[str, dict[str, Ending]] = defaultdict(dict)
        self._readings: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
        earlier = dict(stored.read() if stored and not is_new else ())
        self.is_resumed = bool(earlier)
        self.started = self._times(earlier.pop(_STARTED)) if _STARTED in earlier else {}
        for entry, ending in earlier.items():
            self._keep(entry, ending)

    async def start(self, agents: Iterable[Askable]) -> None:
        """Store the time by each agent's clock or, if the run began earlier, say so."""
        if self.is_resumed:
            began = min(self.started.values(), default=None)
            since = "" if began is None else f", with its clock of {began:%Y-%m-%d %H:%M}"
            _log.warning("Resumed an unfinished run%s.", since)
        elif self._stored is not None:
            times = {a.persona: local.now() for a in agents if (local := executor_of(a))}
            await self._store_or_warn(_STARTED, Ending(value=times))

    async def past(self, path: str) -> Past:
        """See ``calls.CallLog``."""
        with self._lock:
            return Past(self.started, dict(self._readings.get(path, {})))

    def ending_of(self, task: int) -> Ending | None:
        """How a task ended, if it did so before this run was resumed."""
        return self._restored(self._by_task.get(str(task), {}).get(str(task)))

    def calls_in(self, task: int) -> list[Ending]:
        """The calls of a task that are on record. Their values are not for use."""
        with self._lock:
            return [e for entry, e in self._by_task.get(str(task), {}).items() if "/" in entry]

    def uncertain_in(self, task: int) -> tuple[str, ...]:
        """The calls of a task, in any of its tries, that began and did not end."""
        return tuple(call for ending in self.calls_in(task) for call in ending.uncertain)

    async def begin(self, entry: str, call: str | None) -> Ending | None:
        """What came of this call before or, if it is new, ``None``. See ``calls.CallLog``."""
        with self._lock:
            if not self._is_open:  # asked by a thread that outlived its timeout
                raise TaskCancelledError("Its task was given up, and the run is over.")
            entries = self._around(entry)
            if entry in entries or call is None:
                return self._restored(entries.get(entry))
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
                self._keep(entry, ending)
            else:
                self._by_task.pop(entry, None)
                self._readings.pop(entry, None)
        await self._store_or_warn(entry, ending)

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

    def _keep(self, entry: str, ending: Ending) -> None:
        path, is_readings, _ = entry.partition(READINGS)
        if is_readings:
            self._readings[path].update(self._times(ending))
        else:
            self._around(entry)[entry] = ending

    def _restored(self, ending: Ending | None) -> Ending | None:
        if ending is None or not self.is_resumed:
            return ending
        from lmm_agent.runtime.records.record import restored

        return restored(ending)

    def _times(self, ending: Ending) -> dict[str, datetime]:
        times = (self._restored(ending) or ending).value
        pairs = times.items() if isinstance(times, dict) else ()
        return {key: time for key, time in pairs if isinstance(time, datetime) and time.tzinfo}

    async def _store_or_warn(self, entry: str, ending: Ending) -> None:
        try:
            await self._store(entry, ending)
        except StorageError as error:
            _log.warning("A result could not be added to the journal. %s", error)

    async def _store(self, entry: str, ending: Ending) -> None:
        if self._stored is not None:
            with anyio.CancelScope(shield=True):
                await in_thread(self._stored.write, entry, ending)
