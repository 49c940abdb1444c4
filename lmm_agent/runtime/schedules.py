"""Firing the scheduled jobs of a pool's agents. Jobs always run in the pool's own process."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio

from lmm_agent.agents.agent import LmmAgent, perform, status_of
from lmm_agent.core.askable import Askable
from lmm_agent.core.task import Status, Task
from lmm_agent.runtime.report import Outcome

if TYPE_CHECKING:
    from lmm_agent.scheduling.job import Job

_log = logging.getLogger(__name__)

OnJob = Callable[[Outcome], object]


@asynccontextmanager
async def firing(agents: Iterable[Askable], on_job: OnJob | None) -> AsyncIterator[None]:
    """Fire due jobs in the background while the block runs."""
    async with AsyncExitStack() as stack:
        for agent in _local(agents):
            await stack.enter_async_context(agent.scheduler.running(partial(_job, agent, on_job)))
        yield


async def fire_all(agents: Iterable[Askable], on_job: OnJob | None) -> None:
    """Return when no agent has a job left. One's fault is raised only once the others are done."""
    faults: list[Exception] = []

    async def fire(agent: LmmAgent) -> None:
        try:
            await agent._setup.ensure(agent.setup, vars(agent))  # it may be what adds the jobs
            await agent.scheduler.run(partial(_job, agent, on_job))
        except Exception as error:
            _log.error("The jobs of %s cannot be fired: %s", agent.persona, error)
            faults.append(error)

    async with anyio.create_task_group() as group:
        for agent in _local(agents):
            group.start_soon(fire, agent)
    if faults:
        raise faults[0]


def jobs_of(agent: Askable) -> tuple[Job, ...]:
    """An agent that is served elsewhere fires its own."""
    return agent.scheduler.jobs if isinstance(agent, LmmAgent) else ()


def _local(agents: Iterable[Askable]) -> Iterable[LmmAgent]:
    return {id(agent): agent for agent in agents if isinstance(agent, LmmAgent)}.values()


async def _job(agent: LmmAgent, on_job: OnJob | None, task: Task) -> Any:
    outcome = partial(Outcome, persona=agent.persona, task=task, tries=1)
    try:
        value = await perform(agent, task)
    except (Exception, SystemExit) as error:
        _tell(on_job, outcome(status=Status.FAILED, error=error))
        raise
    _tell(on_job, outcome(status=status_of(value), value=value))
    return value


def _tell(on_job: OnJob | None, outcome: Outcome) -> None:
    try:
        if on_job is not None:
            on_job(outcome)
    except Exception:
        _log.exception("on_job failed.")
