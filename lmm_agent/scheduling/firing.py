"""The loop that starts jobs as they fall due, and records how each run ends."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime
from typing import Any, Protocol

import anyio
from anyio.abc import TaskGroup
from anyio.lowlevel import checkpoint

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import StorageError
from lmm_agent.core.plain import plain_data
from lmm_agent.core.task import Status
from lmm_agent.scheduling.job import Run
from lmm_agent.scheduling.store import JobStore, RunLock

MOST_AT_ONCE = 32
"""The most jobs of one agent that run at a time. The others wait their turn."""

LONGEST_WAIT = 0.5
"""Seconds between looks at the clock, which may leap, and at what other processes have done."""

_log = logging.getLogger(__name__)


class Ended(Protocol):
    """What came of a run."""

    @property
    def value(self) -> Any: ...

    @property
    def error(self) -> BaseException | None: ...

    @property
    def resumed(self) -> bool: ...


Execute = Callable[[RunLock], Awaitable[Ended]]


class Firing:
    """One spell of firing an agent's jobs. All its methods belong to one event loop."""

    def __init__(
        self,
        store: JobStore,
        execute: Execute,
        now: Callable[[], datetime],
        sleep: Callable[[float], Awaitable[object]] | None,
    ) -> None:
        self._store = store
        self._execute = execute
        self._now = now
        self._sleep = sleep
        self._places = anyio.Semaphore(MOST_AT_ONCE)
        self._is_stopping = False
        self._news = anyio.Event()

    async def run(self) -> None:
        """Fire jobs until none is left or ``stop`` is called, and see the runs in hand through."""
        failure = None
        async with anyio.create_task_group() as group:
            try:
                await self._watch(group)
            except Exception as error:  # raised in here, it would cut the runs off
                failure = error
        if failure is not None:
            raise failure

    def wake(self) -> None:
        """Look at the jobs again now."""
        self._news.set()

    def stop(self) -> None:
        """Start what is due by now, and nothing after that."""
        self._is_stopping = True
        self.wake()

    @property
    def _in_hand(self) -> int:
        return MOST_AT_ONCE - self._places.value

    async def _watch(self, group: TaskGroup) -> None:
        while True:
            self._news, is_last, now = anyio.Event(), self._is_stopping, self._now()
            for id_ in self._store.ready(now):
                await self._places.acquire()
                # A commit waits for the disk and for other processes. The thread is not abandoned
                # on cancellation, so no claim is ever dropped.
                if claim := await anyio.to_thread.run_sync(self._store.claim, id_, self._now()):
                    group.start_soon(self._see_through, claim)
                else:
                    self._places.release()
            if is_last or not (self._in_hand or self._store.has_work()):
                return
            await self._wait(self._store.earliest(after=now))

    async def _wait(self, until: datetime | None) -> None:
        seconds = max((until - self._now()).total_seconds(), 0) if until else LONGEST_WAIT
        if self._sleep is None or self._in_hand:
            with anyio.move_on_after(min(seconds, LONGEST_WAIT)):
                await self._news.wait()
        elif not self._news.is_set():
            await self._sleep(seconds)
        await checkpoint()

    async def _see_through(self, claim: RunLock) -> None:
        run: Run | None = None
        try:
            ended = await self._execute(claim)
            run = _ended(replace(claim.run, resumed=ended.resumed), ended.value, ended.error)
            if ended.error is not None:
                _log.error("The job %r failed.", claim.task.description, exc_info=ended.error)
        except Exception as error:  # its journal is damaged, or its value has no text
            _log.exception("The job %r failed.", claim.task.description)
            run = _ended(claim.run, None, error)
        finally:
            with anyio.CancelScope(shield=True):
                await self._record(claim, run)
            self._places.release()
            self.wake()

    async def _record(self, claim: RunLock, run: Run | None) -> None:
        try:
            await anyio.to_thread.run_sync(self._store.finish, claim, run)
        except StorageError:
            _log.exception("The outcome of the job %r was not saved.", claim.task.description)


def _ended(run: Run, value: object, error: BaseException | None) -> Run:
    if error is not None:
        return replace(run, status=Status.FAILED, error=f"{type(error).__name__}: {error}")
    if not isinstance(value, Answer):
        return replace(run, status=Status.COMPLETED, value=plain_data(value))
    if value.answered:
        return replace(run, status=Status.COMPLETED, value=value.text)
    return replace(run, status=Status.FAILED, error=value.text)
