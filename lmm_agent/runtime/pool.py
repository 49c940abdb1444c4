"""A pool of agents that work side by side, where one's failure never costs another's result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import anyio
from anyio.lowlevel import checkpoint, checkpoint_if_cancelled

from lmm_agent.agents.agent import LmmAgent, perform, status_of
from lmm_agent.agents.bridge import run_sync
from lmm_agent.agents.threads import is_async
from lmm_agent.core.errors import TaskTimeoutError, UsageError
from lmm_agent.core.task import Status, Task
from lmm_agent.runtime.report import Outcome, Report


class AutoAgent:
    """Runs agents concurrently and reports how each one fared.

    At most ``concurrency`` tasks run at once. One that raises is tried up to ``max_tries`` times,
    each for at most ``timeout`` seconds. A refusal is a considered reply and is not retried.
    """

    def __init__(
        self,
        agents: Iterable[LmmAgent],
        *,
        max_tries: int = 1,
        concurrency: int = 100,
        timeout: float | None = None,
    ) -> None:
        self.agents = _checked_agents(agents)
        for name, count in (("max_tries", max_tries), ("concurrency", concurrency)):
            if not isinstance(count, int) or count < 1:
                raise UsageError(f"{name} must be a whole number, 1 or more, not {count!r}.")
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise UsageError(f"timeout must be a positive number of seconds, not {timeout!r}.")
        self.max_tries = max_tries
        self.concurrency = concurrency
        self.timeout = timeout

    async def run(self, task: Task | str | None = None) -> Report:
        """Give every agent the task or, with none, its own behavior as the task."""
        jobs = [(agent, Task.of(agent.behavior if task is None else task)) for agent in self.agents]
        return await self._run_all(jobs)

    def run_sync(self, task: Task | str | None = None) -> Report:
        """``run`` for plain code. It also works inside a running event loop."""
        return run_sync(self.run(task))

    async def map(self, tasks: Iterable[Task | str]) -> Report:
        """Deal the tasks out to the agents in turn, so that who gets which never varies."""
        if isinstance(tasks, str) or not isinstance(tasks, Iterable):
            raise UsageError("map takes a list of tasks. For a single task, use run.")
        return await self._run_all(list(zip(cycle(self.agents), map(Task.of, tasks))))

    def map_sync(self, tasks: Iterable[Task | str]) -> Report:
        """``map`` for plain code. It also works inside a running event loop."""
        return run_sync(self.map(tasks))

    async def _run_all(self, jobs: Sequence[tuple[LmmAgent, Task]]) -> Report:
        waiting = enumerate(jobs)
        outcomes: dict[int, Outcome] = {}

        async def work() -> None:
            for index, (agent, task) in waiting:
                outcomes[index] = await self._see_through(agent, task)

        async with anyio.create_task_group() as group:
            for _ in range(min(self.concurrency, len(jobs))):
                group.start_soon(work)
        return Report(tuple(outcomes[index] for index in range(len(jobs))))

    async def _see_through(self, agent: LmmAgent, task: Task) -> Outcome:
        outcome = partial(Outcome, persona=agent.persona, task=task)
        tries = 0
        while True:
            await checkpoint()
            tries += 1
            try:
                value = await self._try(agent, task)
            # An agent that calls sys.exit, or awaits something cancelled, has only failed itself.
            except (Exception, SystemExit, anyio.get_cancelled_exc_class()) as error:
                await checkpoint_if_cancelled()
                if tries == self.max_tries or not _worth_retrying(error, agent):
                    return outcome(status=Status.FAILED, error=error, tries=tries)
            else:
                return outcome(status=status_of(value), value=value, tries=tries)

    async def _try(self, agent: LmmAgent, task: Task) -> Any:
        with anyio.move_on_after(self.timeout):
            return await perform(agent, task)
        raise TaskTimeoutError(f"{agent.persona} did not finish within {self.timeout} seconds.")


def _worth_retrying(error: BaseException, agent: LmmAgent) -> bool:
    if isinstance(error, TaskTimeoutError):
        return is_async(agent.execute)  # a thread is still at work, and must not be doubled
    return not isinstance(error, UsageError | SystemExit)


def _checked_agents(agents: Iterable[LmmAgent]) -> tuple[LmmAgent, ...]:
    if not isinstance(agents, Iterable):
        raise UsageError("AutoAgent takes a list of agents: AutoAgent([agent]).")
    pool = tuple(agents)
    if not pool:
        raise UsageError("AutoAgent needs at least one agent.")
    for agent in pool:
        if not isinstance(agent, LmmAgent):
            remedy = f" Call it to make one: {agent.__name__}()." if isinstance(agent, type) else ""
            raise UsageError(f"{agent!r} is not an agent.{remedy}")
    return pool
