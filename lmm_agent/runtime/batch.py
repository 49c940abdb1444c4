"""One call of ``run`` or ``map``: its tasks, taken in order, until each has an outcome."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

import anyio
import anyio.from_thread
from anyio.lowlevel import checkpoint, current_token

from lmm_agent.agents.threads import start_in_thread
from lmm_agent.core.askable import Askable
from lmm_agent.core.journal import current_journal
from lmm_agent.core.task import Status, Task
from lmm_agent.runtime.attempt import attempt
from lmm_agent.runtime.blocking import in_thread
from lmm_agent.runtime.calls import Calls, Ledger
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import TaskCancelledError, UncertainCallError
from lmm_agent.runtime.fingerprint import fingerprint
from lmm_agent.runtime.journal import Journal
from lmm_agent.runtime.progress import ProgressBar
from lmm_agent.runtime.report import Outcome, Report
from lmm_agent.runtime.retries import pause_after, worth_retrying
from lmm_agent.runtime.schedules import firing
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from lmm_agent.runtime.pool import AutoAgent

_log = logging.getLogger(__name__)

Progress = Callable[[int, int, str], object]


class Attempt(Protocol):
    """Makes one try, here or on a cluster."""

    async def __call__(
        self, agent: Askable, task: Task, calls: Calls, timeout: float | None
    ) -> Ending: ...


class Assignment(NamedTuple):
    agent: Askable
    task: Task


class Batch:
    """All the state of one run, so that a pool can have many at once."""

    def __init__(self, pool: AutoAgent, assignments: Sequence[Assignment]) -> None:
        self._pool = pool
        self._assignments = assignments
        self._endings: dict[int, Ending] = {}
        self._tries = [0] * len(assignments)
        self._scope = anyio.CancelScope()
        self._loop = current_token()
        self._is_cancelled = self._has_failed_fast = False
        self._attempt: Attempt = attempt
        self._progress: Progress | None = None

    def cancel(self) -> None:
        """Stop the run. Safe in any thread, and in a signal handler, because it does not wait."""
        self._is_cancelled = True
        stop = partial(anyio.from_thread.run_sync, self._scope.cancel, token=self._loop)
        start_in_thread(stop, lambda _: None)

    async def run(self, identity: str) -> Report:
        """``identity`` is the pool's, by which workers know the agents that they have set up."""
        async with AsyncExitStack() as stack:
            await self._open_journal()
            stack.push_async_callback(self._close_journal)
            if (cluster := self._pool.cluster) is not None:
                from lmm_agent.runtime.cluster.dispatch import dispatching

                workers = dispatching(cluster, identity, self._pool.agents, self._ledger)
                self._attempt = await stack.enter_async_context(workers)
            if self._pool.progress is True:
                self._progress = stack.enter_context(ProgressBar("Running"))
            elif self._pool.progress:
                self._progress = self._pool.progress
            await self._work_through()
        return Report(tuple(map(self._outcome, range(len(self._assignments)))))

    async def _open_journal(self) -> None:
        pool = self._pool
        if pool.home is None:
            self._journal = Journal()
        else:
            self._journal = await in_thread(self._stored_journal, Home.at(pool.home))
        self._ledger: Ledger = self._journal
        self._prefix = ""
        if pool.home is None and isinstance(outer := current_journal.get(), Calls):
            # This pool is part of another's task, and runs again whenever that task does.
            self._ledger, self._prefix = outer.ledger, outer.entry_for("pool", self._work()) + "/"

    def _stored_journal(self, home: Home) -> Journal:
        from lmm_agent.runtime.stored_run import StoredRun

        return Journal(StoredRun(home, self._work(), resume=self._pool.resume))

    def _work(self) -> str:
        return fingerprint([(agent.persona, task) for agent, task in self._assignments])

    async def _close_journal(self) -> None:
        finished = self._has_failed_fast or len(self._endings) == len(self._assignments)
        await self._journal.close(finished=finished)

    async def _work_through(self) -> None:
        waiting = iter(range(len(self._assignments)))
        with self._scope:
            async with (
                firing(self._pool.agents, self._pool.on_job),
                anyio.create_task_group() as group,
            ):
                for _ in range(min(self._pool.concurrency, len(self._assignments))):
                    group.start_soon(self._take_turns, waiting)

    async def _take_turns(self, waiting: Iterator[int]) -> None:
        for index in waiting:
            if (ending := self._journal.ending_of(index)) is None:
                await checkpoint()
                if self._is_cancelled:
                    return
                ending = self._endings[index] = self._judged(index, await self._see_through(index))
                await self._journal.end(str(index), ending)
            self._endings[index] = ending
            self._announce(index)
            if self._pool.fail_fast and ending.status is Status.FAILED:
                self._has_failed_fast = True
                self._scope.cancel()

    async def _see_through(self, index: int) -> Ending:
        pool = self._pool
        agent, task = self._assignments[index]
        while True:
            self._tries[index] += 1
            calls = Calls(self._ledger, f"{self._prefix}{index}")
            ending = await self._attempt(agent, task, calls, pool.timeout)
            if self._tries[index] == pool.max_tries or not worth_retrying(ending.error, agent):
                return ending
            await anyio.sleep(pause_after(self._tries[index], pool.backoff))

    def _judged(self, index: int, ending: Ending) -> Ending:
        """A task with a call in doubt has not succeeded, whatever it returned."""
        ending = replace(ending, tries=self._tries[index])
        if not (uncertain := self._journal.uncertain_in(index)):
            return ending
        error = UncertainCallError(*uncertain) if ending.error is None else ending.error
        return replace(ending, status=Status.FAILED, error=error, uncertain=uncertain)

    def _announce(self, index: int) -> None:
        if self._progress is not None:
            description = self._assignments[index].task.description
            try:
                self._progress(len(self._endings), len(self._assignments), description)
            except Exception:
                _log.warning("progress failed, and is not called again.", exc_info=True)
                self._progress = None

    def _outcome(self, index: int) -> Outcome:
        if (ending := self._endings.get(index) or self._journal.ending_of(index)) is None:
            cause = "another task failed" if self._has_failed_fast else "it was cancelled"
            stopped = TaskCancelledError(f"The run stopped before this task ended: {cause}.")
            ending = self._judged(index, Ending(error=stopped))
        agent, task = self._assignments[index]
        return Outcome(
            persona=agent.persona,
            task=task,
            status=ending.status,
            value=ending.value,
            error=ending.error,
            tries=ending.tries,
            uncertain=ending.uncertain,
        )
