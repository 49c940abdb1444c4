"""One try at one task. It is the same in the pool's process and on a worker."""

from __future__ import annotations

from typing import Any

import anyio
from anyio.lowlevel import checkpoint_if_cancelled

from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import TaskTimeoutError
from lmm_agent.core.journal import current_journal
from lmm_agent.core.task import Task, status_of
from lmm_agent.runtime.calls import CallLog, Calls, Try
from lmm_agent.runtime.chain import Chain, current_chain
from lmm_agent.runtime.clock import Clock
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.members import executor_of


async def attempt(
    agent: Askable, task: Task, call_log: CallLog, path: str, timeout: float | None
) -> Ending:
    """Whatever the agent raises is in the ending. Only the caller's cancellation gets out."""
    outer = current_chain.get() or Chain()  # a pool within an agent is part of that agent's chain
    this = Try(agent, call_log, path, Clock(await call_log.past(path)))
    calls = Calls(this, path)
    journalled = current_journal.set(calls)
    try:
        with Chain({**outer.context, **task.data}, outer.names).followed():
            value = await _in_time(agent, task, timeout)
    # An agent that calls sys.exit, or awaits something cancelled, has only failed itself.
    except (Exception, SystemExit, anyio.get_cancelled_exc_class()) as error:
        await checkpoint_if_cancelled()
        return Ending(error=error)
    finally:
        current_journal.reset(journalled)
    return Ending(
        status=status_of(value),
        value=value,
        sources=dict(calls.sources),
        may_recover=this.may_recover,
    )


async def _in_time(agent: Askable, task: Task, timeout: float | None) -> Any:
    with anyio.move_on_after(timeout):
        if local := executor_of(agent):
            return await local.perform(task)
        return await agent.ask(task.description)
    raise TaskTimeoutError(f"{agent.persona} did not finish within {timeout} seconds.")
