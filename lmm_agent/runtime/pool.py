"""A pool of agents that work side by side, where one's failure never costs another's result."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import cycle
from typing import TYPE_CHECKING

from lmm_agent.agents.bridge import run_sync
from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Task
from lmm_agent.runtime.batch import Batch, Progress
from lmm_agent.runtime.members import behavior_of, checked_agent
from lmm_agent.runtime.report import Report
from lmm_agent.runtime.runner import Assignment
from lmm_agent.runtime.schedules import OnJob, fire_all
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from distributed import Client


@dataclass(eq=False)
class AutoAgent:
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

    agents: Iterable[Askable] = field(repr=False)
    _: KW_ONLY
    max_tries: int = 1
    concurrency: int = 100
    timeout: float | None = None
    backoff: float = 0.1
    fail_fast: bool = False
    progress: bool | Progress = False
    on_job: OnJob | None = None
    home: str | os.PathLike[str] | None = None
    resume: bool = True
    cluster: Client | str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.agents, Iterable):
            raise UsageError("AutoAgent takes a list of agents: AutoAgent([agent]).")
        self.agents = tuple(map(checked_agent, self.agents))
        if not self.agents:
            raise UsageError("AutoAgent needs at least one agent.")
        self._check_options()
        if self.home is not None:
            self.home = Home.at(self.home).folder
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

    def _check_options(self) -> None:
        for name in ("max_tries", "concurrency"):
            if not isinstance(count := getattr(self, name), int) or count < 1:
                raise UsageError(f"{name} must be a whole number, 1 or more, not {count!r}.")
        if not (
            self.timeout is None or (isinstance(self.timeout, int | float) and self.timeout > 0)
        ):
            raise UsageError(f"timeout must be a positive number of seconds, not {self.timeout!r}.")
        if not (isinstance(self.backoff, int | float) and 0 <= self.backoff < math.inf):
            raise UsageError(f"backoff must be seconds, 0 or more, not {self.backoff!r}.")
        for name in ("fail_fast", "resume"):
            if not isinstance(flag := getattr(self, name), bool):
                raise UsageError(f"{name} must be True or False, not {flag!r}.")
        if not (isinstance(self.progress, bool) or callable(self.progress)):
            raise UsageError(f"progress must be True, False or a function, not {self.progress!r}.")
        if not (self.on_job is None or callable(self.on_job)):
            raise UsageError(f"on_job must be a function, not {self.on_job!r}.")
        if self.cluster is not None:
            from lmm_agent.runtime.cluster import check_cluster

            check_cluster(self.cluster)
