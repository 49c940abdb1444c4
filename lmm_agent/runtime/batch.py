"""One call of ``run`` or ``map``: its tasks, taken in order, until each has an outcome."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial

import anyio
import anyio.from_thread
from anyio.lowlevel import checkpoint, current_token

from lmm_agent.concurrency.threads import in_thread, start_in_thread
from lmm_agent.core.journal import current_journal
from lmm_agent.core.task import Status
from lmm_agent.runtime.calls import Calls
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import TaskCancelledError
from lmm_agent.runtime.fingerprint import fingerprint
from lmm_agent.runtime.journal import Journal
from lmm_agent.runtime.progress import ProgressBar
from lmm_agent.runtime.report import Outcome, Report
from lmm_agent.runtime.runner import Assignment, Runner
from lmm_agent.runtime.schedules import firing
from lmm_agent.runtime.settings import PoolSettings, Progress
from lmm_agent.storage.home import Home

_log = logging.getLogger(__name__)


class Batch:
    """All the state of one run, so that a pool can have many at once."""

    def __init__(self, pool: PoolSettings, assignments: Sequence[Assignment]) -> None:
        self._pool = pool
        self._assignments = assignments
        self._endings: dict[int, Ending] = {}
        self._scope = anyio.CancelScope()
        self._loop = current_token()
        self._is_cancelled = self._has_failed_fast = False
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

                workers = dispatching(cluster, identity, self._pool.agents, self._runner.call_log)
                self._runner.attempt = await stack.enter_async_context(workers)
            if self._pool.progress is True:
                self._progress = stack.enter_context(ProgressBar("Running"))
            elif self._pool.progress:
                self._progress = self._pool.progress
            await self._journal.start(self._pool.agents)
            await self._work_through()
        return Report(tuple(map(self._outcome, range(len(self._assignments)))))

    async def _open_journal(self) -> None:
        pool = self._pool
        if pool.home is None:
            self._journal = Journal()
        else:
            self._journal = await in_thread(self._stored_journal, Home.at(pool.home))
        self._runner = runner = Runner(
            journal=self._journal,
            call_log=self._journal,
            max_tries=pool.max_tries,
            backoff=pool.backoff,
            timeout=pool.timeout,
        )
        self._outer = outer if isinstance(outer := current_journal.get(), Calls) else None
        if pool.home is None and self._outer is not None:
            # This pool is part of another's task, and runs again whenever that task does.
            runner.call_log = self._outer.call_log
            runner.prefix = self._outer.entry_for("pool", self._work()) + "/"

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
                firing(self._pool.agents, self._pool),
                anyio.create_task_group() as group,
            ):
                for _ in range(min(self._pool.concurrency, len(self._assignments))):
                    group.start_soon(self._take_turns, waiting)

    async def _take_turns(self, waiting: Iterator[int]) -> None:
        for index in waiting:
            await checkpoint()
            if self._is_cancelled:
                return
            ending = await self._runner.see_through(index, self._assignments[index])
            self._endings[index] = ending
            if self._outer is not None:
                self._outer.note(ending.sources)
            self._announce(index)
            if self._pool.fail_fast and ending.status is Status.FAILED:
                self._has_failed_fast = True
                self._scope.cancel()

    def _announce(self, index: int) -> None:
        if self._progress is not None:
            description = self._assignments[index].task.description
            try:
                self._progress(len(self._endings), len(self._assignments), description)
            except Exception:
                _log.warning("progress failed, and is not called again.", exc_info=True)
                self._progress = None

    def _outcome(self, index: int) -> Outcome:
        ending = self._endings.get(index) or self._journal.ending_of(index)
        # A stored result that the run did not get to has not been checked against its data.
        if ending is None or (index not in self._endings and ending.sources):
            cause = "another task failed" if self._has_failed_fast else "it was cancelled"
            stopped = TaskCancelledError(f"The run stopped before this task ended: {cause}.")
            ending = self._runner.judged(index, Ending(error=stopped))
        return self._runner.outcome(self._assignments[index], ending)
