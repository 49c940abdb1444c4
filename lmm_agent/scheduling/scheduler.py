"""An agent's jobs. Until one is added or looked for, nothing is imported, opened or started."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any

from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Task
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from lmm_agent.scheduling.firing import Execute, Firing
    from lmm_agent.scheduling.job import Job
    from lmm_agent.scheduling.store import JobStore

At = datetime | time | timedelta | str
Every = timedelta | float | str

_lock = threading.Lock()
_log = logging.getLogger(__name__)


class Scheduler:
    """Keeps the jobs of the agent that it is given to, in that agent's home and by its clock.

    ``timezone`` is that of jobs which name none. ``sleep(seconds)`` is awaited in place of real
    waiting while no job runs, so that a test can move its own clock. ``notify(caller, text)``
    is told each reminder, and how each job that was asked for in English ended.
    """

    def __init__(
        self,
        *,
        timezone: str | tzinfo | None = None,
        sleep: Callable[[float], Awaitable[object]] | None = None,
        notify: Callable[[str, str], object] | None = None,
    ) -> None:
        if notify is not None and not callable(notify):
            raise UsageError(f"notify must be a function (caller, text), not {notify!r}.")
        self.notify = notify
        if sleep is not None and not callable(sleep):
            raise UsageError(f"sleep must be an async function, not {sleep!r}.")
        if timezone is not None:
            from lmm_agent.scheduling.keywords import zone_name

            timezone = zone_name(timezone)
        self._timezone = timezone
        self._sleep = sleep
        self._persona: str | None = None
        self._home: Home | None = None
        self._clock: Callable[[], datetime] | None = None
        self._opened: JobStore | None = None
        self._floating: dict[str, dict[datetime, int]] = {}
        self._inherited: dict[str, Task] | None = None
        self._listeners: tuple[Callable[[], None], ...] = ()

    def serving(
        self,
        persona: str,
        home: str | os.PathLike[str] | None,
        clock: Callable[[], datetime] | None,
    ) -> Scheduler:
        """Itself, tied to an agent. If it has an agent already, another with its settings."""
        own = self
        if self._persona is not None:
            own = Scheduler(timezone=self._timezone, sleep=self._sleep, notify=self.notify)
        own._persona, own._clock = persona, clock
        own._home = None if home is None else Home.at(home)
        return own

    @property
    def jobs(self) -> tuple[Job, ...]:
        """Every job that was not cancelled: the next due first, and those that are over last."""
        return self._store.jobs() if self._may_have_jobs() else ()

    @property
    def is_running(self) -> bool:
        """Whether this process fires its jobs at the moment."""
        return bool(self._listeners)

    def local(self, moment: datetime) -> datetime:
        """The moment in the zone of jobs that name none."""
        from lmm_agent.scheduling.timing import zone_named

        return moment.astimezone(zone_named(self._zone(None, None)))

    def add(
        self,
        task: Task | str,
        *,
        at: At | None = None,
        every: Every | None = None,
        cron: str | None = None,
        timezone: str | tzinfo | None = None,
    ) -> Job:
        """Store a job, or find the one with the same task and times. A task's id names its job."""
        from hashlib import sha256

        from lmm_agent.scheduling.keywords import read_when
        from lmm_agent.scheduling.store import task_record

        task = Task.of(task)
        if not task.description.strip():
            raise UsageError("The task of a job is empty. Say what is to be done.")
        when = read_when(at, every, cron, self._zone(timezone, at), self._now())
        key = f"{task_record(task)} {when.wording}"
        if when.floats:  # its time differs in each run of a script, but its turn does not
            with _lock:
                turns = self._floating.setdefault(key, {})
                key += f" {turns.setdefault(when.first, len(turns))}"
        id_ = str(task.id or sha256(key.encode()).hexdigest()[:16])
        if self._home is not None:
            self._warn_of_twins(id_, task)
        return self._store.put(id_, task, when)

    @asynccontextmanager
    async def running(self, execute: Execute) -> AsyncIterator[None]:
        """Fire due jobs while the block runs. Its end waits for them, and an error stops them."""
        from lmm_agent.scheduling.background import Background

        polls = self._home is not None or self._opened is not None
        background = Background(partial(self._firing, execute), polls=polls)
        with self._listening(background.notify):
            try:
                background.look()
                yield
                await background.finish()
            finally:
                await background.abort()

    async def run(self, execute: Execute) -> None:
        """Fire jobs as they fall due, and return when none is left."""
        import asyncio

        if (firing := self._firing(execute)) is None:
            return
        loop = asyncio.get_running_loop()

        def notify() -> None:
            with suppress(RuntimeError):  # the run has just ended, and its loop is closed
                loop.call_soon_threadsafe(firing.wake)

        with self._listening(notify):
            await firing.run()

    def close(self) -> None:
        """Let go of the home's database until the next use. The jobs stay."""
        if self._opened is not None:
            self._opened.database.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy is not running, and counts turns from the start as a new run of a script does."""
        return {**vars(self), "_listeners": (), "_floating": {}, "_inherited": None}

    @property
    def _store(self) -> JobStore:
        from lmm_agent.scheduling.store import JobStore

        if self._persona is None:
            raise UsageError("This Scheduler has no agent. Pass it as LmmAgent(scheduler=...).")
        with _lock:
            if self._opened is None:
                self._opened = JobStore(self._home, self._persona, self._notify)
            return self._opened

    def _warn_of_twins(self, id_: str, task: Task) -> None:
        """Editing a job's times in a script leaves the old job in the home, and both would fire."""
        if self._inherited is None:
            self._inherited = {job.id: job.task for job in self.jobs}
        if self._inherited.pop(id_, None) is not None or task.id is not None:
            return
        for other, earlier in tuple(self._inherited.items()):
            if earlier == task and self._store.state(other).next_time is not None:
                _log.warning(
                    "%s already has job %s for %r at other times, and both will fire. To move a "
                    "job, cancel the old one in scheduler.jobs, or give its Task an id.",
                    self._persona,
                    other,
                    task.description,
                )

    def _may_have_jobs(self) -> bool:
        if self._home is None:
            return self._opened is not None
        return os.path.exists(self._home.database)  # noqa: PTH110 (Path.exists may raise)

    def _firing(self, execute: Execute) -> Firing | None:
        if not self._may_have_jobs() or not self._store.has_work():
            return None
        from lmm_agent.scheduling.firing import Firing

        return Firing(self._store, execute, self._now, self._sleep)

    def _now(self) -> datetime:
        return datetime.now(UTC) if self._clock is None else self._clock().astimezone(UTC)

    def _zone(self, timezone: str | tzinfo | None, at: At | None) -> str:
        """The first zone that anyone names, or else "" for this machine's."""
        from lmm_agent.scheduling.keywords import zone_name

        if timezone is not None:
            return zone_name(timezone)
        for zone in (
            getattr(at, "tzinfo", None),
            self._timezone,
            self._clock and self._clock().tzinfo,
        ):
            with suppress(UsageError):
                if zone is not None:
                    return zone_name(zone)
        return ""

    @contextmanager
    def _listening(self, listener: Callable[[], None]) -> Iterator[None]:
        with _lock:
            self._listeners += (listener,)
        try:
            yield
        finally:
            with _lock:
                self._listeners = tuple(other for other in self._listeners if other is not listener)

    def _notify(self) -> None:
        for listener in self._listeners:
            listener()
