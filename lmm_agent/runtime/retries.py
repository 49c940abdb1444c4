"""Whether a task is tried again, and after how long."""

from __future__ import annotations

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.threads import is_async
from lmm_agent.core.askable import Askable
from lmm_agent.core.backoff import doubled
from lmm_agent.core.errors import LmmError, TaskTimeoutError, UsageError

MAX_PAUSE_SECONDS = 60.0


def worth_retrying(error: BaseException | None, agent: Askable) -> bool:
    """A refusal has no error: it is a considered reply."""
    if isinstance(error, TaskTimeoutError):
        # A thread, or a server, is still at work, and must not be doubled.
        return isinstance(agent, LmmAgent) and is_async(agent.execute)
    if isinstance(error, LmmError) and not error.repeatable:
        return False
    return not (error is None or isinstance(error, UsageError | SystemExit))


def pause_after(tries: int, backoff: float) -> float:
    """``backoff`` seconds, doubled for each further try. It stops growing at a minute."""
    return doubled(backoff, tries - 1, up_to=max(backoff, MAX_PAUSE_SECONDS))
