"""The jobs of one persona. One transaction takes an occurrence and moves the job past it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from lmm_agent.core.errors import UsageError
from lmm_agent.core.plain import plain_data
from lmm_agent.core.task import Status, Task
from lmm_agent.scheduling import presence
from lmm_agent.scheduling.job import Job, Run, State
from lmm_agent.scheduling.timing import Once, from_json, missed_since, to_json, zone_named
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from lmm_agent.scheduling.keywords import When

INTERRUPTED = "The run was cut off, and may have done part of its work. It is not repeated."
UNFINISHED = "The run was cut off, and is taken up again when jobs next fire."

_ONE = "persona = ? AND id = ?"
_DROP_JOURNAL = "DELETE FROM journal WHERE work = ?"
_databases: WeakValueDictionary[Home, Database] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class RunLock:
    """The sole right to run one occurrence. It must be handed to ``finish``.

    Its journal goes in ``database`` under ``work``. ``crashes`` is how often it has died.
    """

    id: str
    task: Task
    run: Run
    token: str
    database: Database
    work: str
    crashes: int = 0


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
            is_abandoned = id_ in self._abandoned()
            cancelled = connection.execute(
                f"UPDATE jobs SET due = NULL, wording = NULL, unfinished = NULL WHERE {_ONE}"
                " AND (due IS NOT NULL OR ?)",
                (self._persona, id_, is_abandoned),
            ).rowcount
            if is_abandoned:
                connection.execute(_DROP_JOURNAL, (self._work(id_),))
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
        sql = (
            f"SELECT timing, due, runs, missed, runner, last_run, unfinished FROM jobs WHERE {_ONE}"
        )
        if not (rows := self.database.query(sql, (self._persona, id_))):
            return State()
        timing, due, runs, missed, runner, last_run, unfinished = rows[0]
        with self._reading():
            run = _run(json.loads(last_run)) if last_run else None
            zone = zone_named(from_json(timing).zone)
            next_time = datetime.fromisoformat(due).astimezone(zone) if due else None
        if run and run.status is Status.ACTIVE and self._is_free(runner):
            if self.database.query(sql, (self._persona, id_)) != rows:
                return self.state(id_)  # it ended in good order while we looked
            run = replace(
                run, status=Status.FAILED, error=UNFINISHED if unfinished else INTERRUPTED
            )
        return State(next_time, run, runs, missed)

    def earliest(self, *, after: datetime | None = None) -> datetime | None:
        """When the first job falls due, or the first of those later than ``after``."""
        ((due,),) = self.database.query(
            "SELECT min(due) FROM jobs WHERE persona = ? AND due > ?",
            (self._persona, _stamp(after) if after else ""),
        )
        with self._reading():
            return datetime.fromisoformat(due) if due else None

    def has_work(self) -> bool:
        """Whether a job is yet to fall due, or has a run that was cut off."""
        return bool(self.earliest() or self._abandoned())

    def ready(self, now: datetime) -> list[str]:
        """The ids of jobs that were cut off, then of those that are due and are not running."""
        rows = self.database.query(
            "SELECT id, runner FROM jobs WHERE persona = ? AND due <= ? ORDER BY due, rowid",
            (self._persona, _stamp(now)),
        )
        due = (id_ for id_, runner in rows if self._is_free(runner))
        return list(dict.fromkeys((*self._abandoned(), *due)))

    def claim(self, id_: str, now: datetime) -> RunLock | None:
        """Take a job's unfinished run or else its due one, unless someone else just has."""
        token, claim = presence.enter(self._home), None
        try:
            claim = self._claim(id_, now, token)
        finally:
            if claim is None:
                presence.leave(token)
        return claim

    def finish(self, claim: RunLock, run: Run | None) -> None:
        """Record how a run ended, and free its job. With ``None`` it is left to be resumed."""
        ours = (self._persona, claim.id, claim.token)
        try:
            with self.database.transaction() as connection:
                if run is not None:  # together, or a crash in between would repeat the whole run
                    connection.execute(_DROP_JOURNAL, (claim.work,))
                    connection.execute(
                        f"UPDATE jobs SET unfinished = NULL, last_run = ? WHERE {_ONE}"
                        " AND runner = ?",
                        (json.dumps(plain_data(run)), *ours),
                    )
                connection.execute(
                    f"UPDATE jobs SET runner = NULL WHERE {_ONE} AND runner = ?", ours
                )
        finally:
            presence.leave(claim.token)

    def _claim(self, id_: str, now: datetime, token: str) -> RunLock | None:
        with self.database.transaction() as connection, self._reading():
            row = connection.execute(
                f"SELECT task, timing, due, runner, unfinished, last_run FROM jobs WHERE {_ONE}"
                " AND (due <= ? OR unfinished IS NOT NULL)",
                (self._persona, id_, _stamp(now)),
            ).fetchone()
            if row is None or not self._is_free(row[3]):
                return None
            if row[4] is None:
                task, crashes = json.loads(row[0]), 0
                run = self._begin(connection, id_, row[1], row[2], now)
            else:  # a run that was stopped in good order has let go of its job
                left = json.loads(row[4])
                task, crashes = left["task"], left["crashes"] + (row[3] is not None)
                run = replace(_run(json.loads(row[5])), resumed=True)
            unfinished = json.dumps({"task": task, "crashes": crashes})
            connection.execute(
                f"UPDATE jobs SET runner = ?, unfinished = ?, last_run = ? WHERE {_ONE}",
                (token, unfinished, json.dumps(plain_data(run)), self._persona, id_),
            )
            return RunLock(id_, Task(**task), run, token, self.database, self._work(id_), crashes)

    def _begin(
        self, connection: sqlite3.Connection, id_: str, times: str, stamp: str, now: datetime
    ) -> Run:
        """Move a job past the occurrence that is due."""
        timing, due = from_json(times), datetime.fromisoformat(stamp)
        run = Run(due=due, started=now, missed=missed_since(timing, due, now))
        later = timing.after(now)
        connection.execute(
            f"UPDATE jobs SET due = ?, runs = runs + 1, missed = missed + ? WHERE {_ONE}",
            (later and _stamp(later), run.missed, self._persona, id_),
        )
        connection.execute(_DROP_JOURNAL, (self._work(id_),))
        return run

    def _abandoned(self) -> list[str]:
        rows = self.database.query(
            "SELECT id, runner FROM jobs WHERE persona = ? AND unfinished IS NOT NULL"
            " ORDER BY rowid",
            (self._persona,),
        )
        return [id_ for id_, runner in rows if self._is_free(runner)]

    def _work(self, id_: str) -> str:
        return json.dumps(["job", self._persona, id_])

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
