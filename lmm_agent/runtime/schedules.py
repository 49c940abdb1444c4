"""Firing the scheduled jobs of a pool's agents. Jobs always run in the pool's own process."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

import anyio

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.askable import Askable
from lmm_agent.runtime.report import Outcome

if TYPE_CHECKING:
    from lmm_agent.runtime.pool import AutoAgent
    from lmm_agent.scheduling.job import Job
    from lmm_agent.scheduling.store import Claim

_log = logging.getLogger(__name__)

OnJob = Callable[[Outcome], object]


@asynccontextmanager
async def firing(agents: Iterable[Askable], pool: AutoAgent) -> AsyncIterator[None]:
    """Fire due jobs in the background while the block runs, by the settings of ``pool``."""
    async with AsyncExitStack() as stack:
        for agent in _local(agents):
            await stack.enter_async_context(agent.scheduler.running(partial(_job, agent, pool)))
        yield


async def fire_all(pool: AutoAgent) -> None:
    """Return when no agent has a job left. One's fault is raised only once the others are done."""
    faults: list[Exception] = []

    async def fire(agent: LmmAgent) -> None:
        try:
            await agent._setup.ensure(agent.setup, vars(agent))  # it may be what adds the jobs
            await agent.scheduler.run(partial(_job, agent, pool))
        except Exception as error:
            _log.error("The jobs of %s cannot be fired: %s", agent.persona, error)
            faults.append(error)

    async with anyio.create_task_group() as group:
        for agent in _local(pool.agents):
            group.start_soon(fire, agent)
    if faults:
        raise faults[0]


def jobs_of(agent: Askable) -> tuple[Job, ...]:
    """An agent that is served elsewhere fires its own."""
    return agent.scheduler.jobs if isinstance(agent, LmmAgent) else ()


def _local(agents: Iterable[Askable]) -> Iterable[LmmAgent]:
    return {id(agent): agent for agent in agents if isinstance(agent, LmmAgent)}.values()


async def _job(agent: LmmAgent, pool: AutoAgent, claim: Claim) -> Outcome:
    from lmm_agent.runtime.jobs import run_job

    return await run_job(agent, pool, claim)
