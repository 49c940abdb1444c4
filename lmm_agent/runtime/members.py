"""What a pool or a registry needs of its members, which may be agents of any kind."""

from __future__ import annotations

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError


def checked_agent(agent: object) -> Askable:
    if isinstance(agent, type):
        raise UsageError(f"{agent!r} is not an agent. Call it to make one: {agent.__name__}().")
    if not isinstance(agent, LmmAgent | Askable):  # the first test is far quicker
        raise UsageError(f"{agent!r} is not an agent.")
    return agent


def behavior_of(agent: Askable) -> str:
    """What the agent is for. One that is served elsewhere may not say."""
    return str(getattr(agent, "behavior", ""))


def has_own_execute(agent: Askable) -> bool:
    """Whether its author said what it does with a task."""
    return isinstance(agent, LmmAgent) and type(agent).execute is not LmmAgent.execute
