"""What a caller sees of a job, and of its latest run."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol

from lmm_agent.core.task import Status, Task


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One firing of a job. ``status`` is ``ACTIVE`` until it ends.

    ``missed`` counts the occurrences after ``due`` that had also passed when it started, and that
    it stands in for. ``value`` is what ``execute`` returned, as plain data; of an ``Answer`` it is
    the text. ``error`` is the exception or the refusal, in words. ``resumed`` says that it
    was cut off, and was then taken up again.
    """

    due: datetime
    started: datetime
    missed: int
    status: Status = Status.ACTIVE
    value: Any = None
    error: str | None = None
    resumed: bool = False

    @property
    def late(self) -> timedelta:
        """How long after it was due the run started."""
        return self.started - self.due


@dataclass(frozen=True, slots=True)
class State:
    """How far a job has come."""

    next_time: datetime | None = None
    last_run: Run | None = None
    runs: int = 0
    missed: int = 0


class _Store(Protocol):
    def state(self, id_: str) -> State: ...

    def cancel(self, id_: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class Job:
    """A scheduled task. Its properties are read afresh, so they show what any process has done."""

    id: str
    task: Task
    _store: _Store = field(repr=False, compare=False)

    @property
    def next_time(self) -> datetime | None:
        """When it is next due, in its own zone. ``None`` once it is over or cancelled."""
        return self._store.state(self.id).next_time

    @property
    def last_run(self) -> Run | None:
        """The run in hand or else the latest, with its times in UTC."""
        return self._store.state(self.id).last_run

    @property
    def runs(self) -> int:
        """How many times it has been started."""
        return self._store.state(self.id).runs

    @property
    def missed(self) -> int:
        """How many occurrences, in all, had no run of their own."""
        return self._store.state(self.id).missed

    def cancel(self) -> bool:
        """Fire no more, in any process. A run in hand finishes. False if nothing was left."""
        return self._store.cancel(self.id)
