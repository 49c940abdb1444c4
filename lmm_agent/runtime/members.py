"""What a pool or a registry needs of its members, which may be agents of any kind."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol

from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    from lmm_agent.core.task import Task
    from lmm_agent.core.tool import Tool
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.scheduling.scheduler import Scheduler

SCRIPT_MODULE = "__lmm_script__"
"""The module in which a script of agents runs. Not ``__main__``, so its entry point stays out."""


class LocalAgent(Askable, Protocol):
    """The settings of an agent in this process."""

    @property
    def behavior(self) -> str: ...
    @property
    def home(self) -> str | os.PathLike[str] | None: ...
    @property
    def knowledge(self) -> Knowledge: ...
    @property
    def scheduler(self) -> Scheduler: ...
    @property
    def execute(self) -> Callable[..., Any]: ...
    @property
    def ask(self) -> Callable[..., Any]: ...


class Executor(Protocol):
    """What drives an agent in this process. The agent offers one as ``__lmm_engine__``."""

    @property
    def agent(self) -> LocalAgent: ...

    @property
    def has_own_execute(self) -> bool:
        """Whether the agent's author said what it does with a task."""

    def now(self) -> datetime:
        """The time by the agent's clock."""

    def own_tools(self) -> tuple[Tool | Askable | Callable[..., Any], ...]:
        """The tools that it was given, and its ``@tool`` methods."""

    async def set_up(self) -> None:
        """Return once its ``setup`` has run."""

    async def perform(self, task: Task) -> Any:
        """What its ``execute`` makes of a task."""

    async def post(self, conversation: str | None, caller: str, text: str) -> None:
        """Say something unasked in a caller's conversation."""


def executor_of(agent: object) -> Executor | None:
    """``None`` for an agent that can only be asked, such as one that is served elsewhere."""
    offered = getattr(type(agent), "__lmm_engine__", None)
    return None if offered is None else offered(agent)


def checked_agent(agent: Any) -> Askable:
    if isinstance(agent, type):
        raise UsageError(f"{agent!r} is not an agent. Call it to make one: {agent.__name__}().")
    if not (executor_of(agent) or isinstance(agent, Askable)):  # the first test is far quicker
        raise UsageError(f"{agent!r} is not an agent.")
    checked: Askable = agent
    return checked


def behavior_of(agent: Askable) -> str:
    """What the agent is for. One that is served elsewhere may not say."""
    return str(getattr(agent, "behavior", ""))


def has_own_execute(agent: Askable) -> bool:
    """Whether its author said what it does with a task."""
    return (local := executor_of(agent)) is not None and local.has_own_execute
