"""Whether a task is tried again, and after how long."""

from __future__ import annotations

from lmm_agent.concurrency.threads import is_async
from lmm_agent.core.askable import Askable
from lmm_agent.core.backoff import doubled
from lmm_agent.core.errors import LmmError, TaskTimeoutError, UsageError
from lmm_agent.core.task import Status
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.members import executor_of

MAX_PAUSE_SECONDS = 60.0


def worth_retrying(ending: Ending, agent: Askable) -> bool:
    """A refusal is a considered reply, unless it follows from a tool's error."""
    if ending.error is None:
        return ending.status is Status.FAILED and ending.may_recover
    if isinstance(ending.error, TaskTimeoutError):
        # A thread, or a server, is still at work, and must not be doubled.
        return (local := executor_of(agent)) is not None and is_async(local.agent.execute)
    return may_pass(ending.error)


def may_pass(error: BaseException) -> bool:
    """Whether another try could end otherwise, and do no harm."""
    if isinstance(error, LmmError) and not error.repeatable:
        return False
    return not isinstance(error, UsageError | SystemExit)


def pause_after(tries: int, backoff: float) -> float:
    """``backoff`` seconds, doubled for each further try. It stops growing at a minute."""
    return doubled(backoff, tries - 1, up_to=max(backoff, MAX_PAUSE_SECONDS))
