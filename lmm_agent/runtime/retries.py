"""Whether a task is tried again, and after how long."""

from __future__ import annotations

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.threads import is_async
from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import LmmError, TaskTimeoutError, UsageError

MAX_PAUSE_SECONDS = 60.0
_MAX_DOUBLINGS = 64  # far past the longest pause, and far from overflow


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
    return min(backoff * 2.0 ** min(tries - 1, _MAX_DOUBLINGS), max(backoff, MAX_PAUSE_SECONDS))
