"""A pool of agents that work side by side, where one's failure never costs another's result."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle

from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Task
from lmm_agent.runtime.batch import Batch
from lmm_agent.runtime.members import behavior_of
from lmm_agent.runtime.report import Report
from lmm_agent.runtime.runner import Assignment
from lmm_agent.runtime.schedules import fire_all
from lmm_agent.runtime.settings import PoolSettings


@dataclass(eq=False)
class AutoAgent(PoolSettings):
    """Runs agents concurrently and reports how each one fared.

    At most ``concurrency`` tasks run at once. One that raises is tried up to ``max_tries`` times,
    each for at most ``timeout`` seconds, with a pause that starts at ``backoff`` seconds and
    doubles. So is one that fails because a tool raised that is safe to call again, but no other
    refusal. No retry repeats a tool's side effect. With a ``home``, a run that was killed resumes
    when the same agents are next given the same tasks. With a ``cluster``, a Dask client or
    scheduler address, tasks run on its workers.

    ``progress`` is ``True`` for a bar on the terminal, or a function of ``(done, total, task)``.
    The agents' scheduled jobs fire while the pool runs, with as many tries as its tasks, and
    ``on_job`` gets the outcome of each.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self._identity = os.urandom(16).hex()
        self._in_hand: set[Batch] = set()

    async def run(self, task: Task | str | None = None) -> Report:
        """Give every agent the task or, with none, its own behavior as the task."""
        return await self._run(
            [Assignment(a, Task.of(behavior_of(a) if task is None else task)) for a in self.agents]
        )

    def run_sync(self, task: Task | str | None = None) -> Report:
        """``run`` for plain code. It also works inside a running event loop."""
        return run_sync(self.run(task))

    async def map(self, tasks: Iterable[Task | str]) -> Report:
        """Deal the tasks out to the agents in turn, so that who gets which never varies."""
        if isinstance(tasks, str) or not isinstance(tasks, Iterable):
            raise UsageError("map takes a list of tasks. For a single task, use run.")
        return await self._run(list(map(Assignment, cycle(self.agents), map(Task.of, tasks))))

    def map_sync(self, tasks: Iterable[Task | str]) -> Report:
        """``map`` for plain code. It also works inside a running event loop."""
        return run_sync(self.map(tasks))

    async def run_schedule(self) -> None:
        """Fire the agents' jobs as they fall due, and return when none is left."""
        await fire_all(self)

    def run_schedule_sync(self) -> None:
        """``run_schedule`` for plain code. It also works inside a running event loop."""
        run_sync(self.run_schedule())

    def cancel(self) -> None:
        """Stop each ``run`` and ``map`` in hand, from any thread. They report what was done."""
        for batch in self._in_hand.copy():
            batch.cancel()

    async def _run(self, assignments: Sequence[Assignment]) -> Report:
        batch = Batch(self, assignments)
        self._in_hand.add(batch)
        try:
            return await batch.run(self._identity)
        finally:
            self._in_hand.remove(batch)
