"""An agent as the rest of this package sees it: its public members, and the state behind them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from lmm_agent.agents.lifecycle import Activity, Setup
from lmm_agent.agents.toolbox import Toolbox

if TYPE_CHECKING:
    from lmm_agent.agents.approvals import ApprovalStore
    from lmm_agent.agents.conversations import Conversations
    from lmm_agent.capabilities.services import ToolServices
    from lmm_agent.core.answer import Answer
    from lmm_agent.core.askable import Askable
    from lmm_agent.core.hooks import Approve
    from lmm_agent.core.profile import Profile
    from lmm_agent.core.provider import Provider
    from lmm_agent.core.request import Conversation
    from lmm_agent.core.tool import Tool
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.lexicon import Lexicon
    from lmm_agent.memory.hot import HotMemory
    from lmm_agent.memory.long_term import LongTermMemory
    from lmm_agent.planning.planner import Planner
    from lmm_agent.planning.reflection import Reflection
    from lmm_agent.scheduling.scheduler import Scheduler
    from lmm_agent.storage.database import Database
    from lmm_agent.teaching.store import LessonStore
    from lmm_agent.thinking.loop import ThinkLoop


@dataclass(eq=False, slots=True, kw_only=True)
class AgentState:
    """What an agent's runs share. It does not refer to the agent, which is thus freed at once."""

    ltm: LongTermMemory
    services: ToolServices
    database: Database
    lessons: LessonStore
    approvals: ApprovalStore
    conversations: Conversations
    owns_knowledge: bool
    setup: Setup
    shared: dict[Any, Any] = field(default_factory=dict)
    activity: Activity = field(default_factory=Activity)
    toolbox: Toolbox = field(default_factory=Toolbox)


class Agent(Protocol):
    """``LmmAgent`` describes these. A subclass may take any other name, even a private one."""

    persona: str
    behavior: str
    profile: Profile
    tools: Sequence[Tool | Askable | Callable[..., Any]]
    provider: Provider | str
    fallback: Provider | str | None
    teach_confirmed: bool
    max_rounds: int
    hooks: Sequence[object]
    approve: Approve | None
    knowledge: Knowledge
    think_loop: ThinkLoop
    memory: HotMemory
    planner: Planner | None
    reflection: Reflection | None
    scheduler: Scheduler
    home: str | os.PathLike[str] | None
    web: bool
    clock: Callable[[], datetime] | None
    lexicon: Lexicon

    __lmm_state__: AgentState
    __lmm_tools__: ClassVar[tuple[str, ...]]
    """The names of its ``@tool`` methods."""

    def setup(self) -> Any: ...

    @property
    def execute(self) -> Callable[..., Any]: ...

    async def ask(self, question: str, *, conversation: Conversation | None = None) -> Answer: ...
