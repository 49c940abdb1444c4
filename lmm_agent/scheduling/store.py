"""The jobs of one persona. One transaction takes an occurrence and moves the job past it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from lmm_agent.core.answer import plain_data
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Status, Task
from lmm_agent.scheduling import presence
from lmm_agent.scheduling.job import Job, Run
from lmm_agent.scheduling.timing import Once, from_json, missed_since, to_json, zone_named
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from lmm_agent.scheduling.reading import When

INTERRUPTED = "The run was cut off, and may have done part of its work. It is not repeated."

_ONE = "persona = ? AND id = ?"
_databases: WeakValueDictionary[Home, Database] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class State:
    """How far a job has come."""

    next_time: datetime | None = None
    last_run: Run | None = None
    runs: int = 0
    missed: int = 0


@dataclass(frozen=True, slots=True)
class Claim:
    """The sole right to run one occurrence. It must be handed to ``finish``."""

    id: str
    task: Task
    run: Run
    token: str


class JobStore:
    """Any thread or process may call any method. ``on_change`` hears of this object's changes."""

    def __init__(self, home: Home | None, persona: str, on_change: Callable[[], None]) -> None:
        self._home = home
        self._persona = persona
        self._on_change = on_change
        # One connection serves a home, or a large pool would run out of file descriptors.
        own = Database(home)
        self.database = own if home is None else _databases.setdefault(home, own)

    def put(self, id_: str, task: Task, when: When) -> Job:
        """Add a job. One that is there already keeps its history and, unless moved, its place."""
        timing = to_json(when.timing)
        wording = str(when.first) if isinstance(when.timing, Once) else when.wording
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT INTO jobs (persona, id, task, wording, timing, due)"
                " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " task = excluded.task, wording = excluded.wording,"
                " timing = iif(wording = excluded.wording, timing, excluded.timing),"
                " due = iif(wording = excluded.wording, due, excluded.due)",
                (self._persona, id_, task_record(task), wording, timing, _stamp(when.first)),
            )
        self._on_change()
        return Job(id_, task, self)

    def cancel(self, id_: str) -> bool:
        # Without its wording, the job starts afresh if it is scheduled again.
        with self.database.transaction() as connection:
            cancelled = connection.execute(
                f"UPDATE jobs SET due = NULL, wording = NULL WHERE {_ONE} AND due IS NOT NULL",
                (self._persona, id_),
            ).rowcount
        self._on_change()
        return bool(cancelled)

    def jobs(self) -> tuple[Job, ...]:
        """All but the cancelled: the next due first, and those that are over last."""
        rows = self.database.query(
            "SELECT id, task FROM jobs WHERE persona = ? AND wording IS NOT NULL"
            " ORDER BY due IS NULL, due, rowid",
            (self._persona,),
        )
        with self._reading():
            return tuple(Job(id_, Task(**json.loads(task)), self) for id_, task in rows)

    def state(self, id_: str) -> State:
        sql = f"SELECT timing, due, runs, missed, runner, last_run FROM jobs WHERE {_ONE}"
        if not (rows := self.database.query(sql, (self._persona, id_))):
            return State()
        timing, due, runs, missed, runner, last_run = rows[0]
        with self._reading():
            run = _run(json.loads(last_run)) if last_run else None
            zone = zone_named(from_json(timing).zone)
            next_time = datetime.fromisoformat(due).astimezone(zone) if due else None
        if run and runner and not presence.is_present(self._home, runner):
            if self.database.query(sql, (self._persona, id_)) != rows:
                return self.state(id_)  # it ended in good order while we looked
            run = replace(run, status=Status.FAILED, error=INTERRUPTED)
        return State(next_time, run, runs, missed)

    def earliest(self, *, after: datetime | None = None) -> datetime | None:
        """When the first job falls due, or the first of those later than ``after``."""
        ((due,),) = self.database.query(
            "SELECT min(due) FROM jobs WHERE persona = ? AND due > ?",
            (self._persona, _stamp(after) if after else ""),
        )
        with self._reading():
            return datetime.fromisoformat(due) if due else None

    def ready(self, now: datetime) -> list[str]:
        """The ids of jobs that are due and are not running, the longest due first."""
        rows = self.database.query(
            "SELECT id, runner FROM jobs WHERE persona = ? AND due <= ? ORDER BY due, rowid",
            (self._persona, _stamp(now)),
        )
        return [id_ for id_, runner in rows if self._is_free(runner)]

    def claim(self, id_: str, now: datetime) -> Claim | None:
        """Take a due job, unless someone else just has."""
        token, claim = presence.enter(self._home), None
        try:
            claim = self._claim(id_, now, token)
        finally:
            if claim is None:
                presence.leave(token)
        return claim

    def finish(self, claim: Claim, run: Run) -> None:
        """Record how a run ended, and free its job for the next."""
        try:
            with self.database.transaction() as connection:
                connection.execute(
                    f"UPDATE jobs SET runner = NULL, last_run = ? WHERE {_ONE} AND runner = ?",
                    (json.dumps(plain_data(run)), self._persona, claim.id, claim.token),
                )
        finally:
            presence.leave(claim.token)

    def _claim(self, id_: str, now: datetime, token: str) -> Claim | None:
        with self.database.transaction() as connection, self._reading():
            row = connection.execute(
                f"SELECT task, timing, due, runner FROM jobs WHERE {_ONE} AND due <= ?",
                (self._persona, id_, _stamp(now)),
            ).fetchone()
            if row is None or not self._is_free(row[3]):
                return None
            timing, due = from_json(row[1]), datetime.fromisoformat(row[2])
            run = Run(due=due, started=now, missed=missed_since(timing, due, now))
            later = timing.after(now)
            values = (later and _stamp(later), token, run.missed, json.dumps(plain_data(run)))
            connection.execute(
                "UPDATE jobs SET due = ?, runner = ?, runs = runs + 1, missed = missed + ?,"
                f" last_run = ? WHERE {_ONE}",
                (*values, self._persona, id_),
            )
            return Claim(id_, Task(**json.loads(row[0])), run, token)

    def _is_free(self, runner: str | None) -> bool:
        return runner is None or not presence.is_present(self._home, runner)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError) as error:
            raise self.database.failure(
                f"a job in it is damaged, or is in a time zone unknown here ({error})"
            ) from error


def task_record(task: Task) -> str:
    """The task as JSON. Raises ``UsageError`` if it would not come back as it is."""
    fields = {"description": task.description, "id": task.id, "data": dict(task.data)}
    try:
        record = json.dumps(fields, sort_keys=True)
    except (TypeError, ValueError):
        record = "null"
    if json.loads(record) != fields:
        raise UsageError(
            "A job is stored as JSON, so its task's data may hold only str, numbers, bool, None, "
            f"lists and dicts with str keys. That of {task.description!r} holds something else."
        )
    return record


def _run(data: dict[str, Any]) -> Run:
    times = {name: datetime.fromisoformat(data[name]) for name in ("due", "started")}
    return Run(**{**data, **times, "status": Status(data["status"])})


def _stamp(moment: datetime) -> str:
    """All of one length and zone, so that they sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
