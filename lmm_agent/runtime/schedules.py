"""Firing the scheduled jobs of a pool's agents. Jobs always run in the pool's own process."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

import anyio

from lmm_agent.core.askable import Askable
from lmm_agent.runtime.members import Executor, executor_of
from lmm_agent.runtime.report import Outcome
from lmm_agent.runtime.settings import PoolSettings

if TYPE_CHECKING:
    from lmm_agent.scheduling.job import Job
    from lmm_agent.scheduling.store import RunLock

_log = logging.getLogger(__name__)


@asynccontextmanager
async def firing(agents: Iterable[Askable], pool: PoolSettings) -> AsyncIterator[None]:
    """Fire due jobs in the background while the block runs, by the settings of ``pool``."""
    async with AsyncExitStack() as stack:
        for local in _local(agents):
            await stack.enter_async_context(
                local.agent.scheduler.running(partial(fire_job, local, pool))
            )
        yield


async def fire_all(pool: PoolSettings) -> None:
    """Return when no agent has a job left. One's fault is raised only once the others are done."""
    faults: list[Exception] = []

    async def fire(local: Executor) -> None:
        try:
            await local.set_up()  # it may be what adds the jobs
            await local.agent.scheduler.run(partial(fire_job, local, pool))
        except Exception as error:
            _log.error("The jobs of %s cannot be fired: %s", local.agent.persona, error)
            faults.append(error)

    async with anyio.create_task_group() as group:
        for local in _local(pool.agents):
            group.start_soon(fire, local)
    if faults:
        raise faults[0]


def jobs_of(agent: Askable) -> tuple[Job, ...]:
    """An agent that is served elsewhere fires its own."""
    return local.agent.scheduler.jobs if (local := executor_of(agent)) else ()


def _local(agents: Iterable[Askable]) -> Iterable[Executor]:
    return {id(agent): local for agent in agents if (local := executor_of(agent))}.values()


async def fire_job(local: Executor, pool: PoolSettings | None, claim: RunLock) -> Outcome:
    """``run_job``, which is imported only when a job falls due."""
    from lmm_agent.runtime.jobs import run_job

    return await run_job(local, pool, claim)
