"""What every way in to an agent shares: its tools, its requests, its hooks and its status.

``ask``, a pool's task, an MCP call and an approval all start here, and so run under the same rules.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

import anyio

from lmm_agent.agents.abilities import Abilities
from lmm_agent.agents.guardrails import Guardrails, Host
from lmm_agent.agents.management import management_tools
from lmm_agent.agents.state import Agent
from lmm_agent.agents.trace import Watcher
from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.askable import Askable
from lmm_agent.core.hooks import HookContext
from lmm_agent.core.journal import current_journal
from lmm_agent.core.message import Message
from lmm_agent.core.profile import instructions
from lmm_agent.core.provider import Provider
from lmm_agent.core.request import Conversation, Request, local_time
from lmm_agent.core.task import Status, Task, status_of
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.memory.sources import Memories
from lmm_agent.providers.models.fallback import FallbackProvider
from lmm_agent.providers.symbolic import SymbolicProvider

T = TypeVar("T")

_JUDGES_OF_TEXT = ("post_completion", "post_model_call")


class Engine:
    """Drives one agent. It has no state of its own, so one is made wherever it is needed."""

    __slots__ = ("agent", "state")

    def __init__(self, agent: Agent) -> None:
        self.agent, self.state = agent, agent.__lmm_state__

    @property
    def has_own_execute(self) -> bool:
        """Whether the agent's author said what it does with a task."""
        return overrides(self.agent, "execute")

    @property
    def has_own_way_in(self) -> bool:
        """Whether its own ``ask`` or ``execute`` stands between a caller and its tools."""
        return self.has_own_execute or overrides(self.agent, "ask")

    async def is_live(self) -> bool:
        """Whether nothing can still change or block an answer once its words are written."""
        await self.set_up()  # which may add hooks
        hooks = [hook for hook in self.agent.hooks if not getattr(hook, "only_watches", False)]
        is_judged = any(hasattr(hook, point) for hook in hooks for point in _JUDGES_OF_TEXT)
        return not (is_judged or overrides(self.agent, "ask"))

    def own_tools(self) -> tuple[Tool | Askable | Callable[..., Any], ...]:
        """The tools that the agent was given, and its ``@tool`` methods."""
        agent = self.agent
        return (*agent.tools, *(getattr(agent, name) for name in agent.__lmm_tools__))

    def all_tools(self) -> ToolSet:
        """Every ability of the agent, as the same object for as long as they stay the same."""
        return self.state.toolbox.tools(self.own_tools(), self._abilities())

    def asked_tools(self) -> ToolSet:
        """The same with the tools for its schedule and its lessons, which only the rules drive."""
        tools = self.all_tools()
        if reader_of(as_provider(self.agent.provider)) is None:
            return tools
        more = partial(management_tools, self.agent.scheduler, self.state.lessons)
        return self.state.toolbox.extended(tools, more)

    def possible_tools(self) -> ToolSet:
        """The same once it has tables, which a tool may require before any are ingested."""
        abilities = self._abilities()._replace(has_tables=True)
        return self.state.toolbox.tools(self.own_tools(), abilities)

    def now(self) -> datetime:
        """The time by the agent's clock, always with a zone."""
        now = local_time() if self.agent.clock is None else self.agent.clock()
        return now if now.tzinfo else now.astimezone()

    def request(self, text: str, **details: Any) -> Request:
        """A request to this agent, with its time and all that its caller has taught."""
        agent, now = self.agent, self.now()
        if (journal := current_journal.get()) is not None:
            now = journal.now(agent.persona, text, now)
        behavior = instructions(agent.behavior, agent.profile)
        taught = self.state.lessons.taught(str(details.get("caller", "")))
        details.update(persona=agent.persona, behavior=behavior, taught=taught)
        details.update(has_approver=agent.approve is not None)
        return Request(text, now=now, lexicon=taught.over(agent.lexicon), **details)

    def provider(self) -> Provider:
        """The agent's provider, with its fallback behind it."""
        agent = self.agent
        first = as_provider(agent.provider)
        if agent.fallback is None:
            return first
        second = as_provider(agent.fallback)
        return FallbackProvider(first, second)

    def guardrails(
        self, request: Request, tools: ToolSet, on_step: Watcher | None = None
    ) -> Guardrails:
        """The hooks and the approval for one run."""
        agent, state = self.agent, self.state
        context = HookContext(request, tools, state.shared)
        host = Host(self.provider(), state.services, agent.max_rounds, state.approvals)
        return Guardrails(context, agent.hooks, agent.approve, on_step, host=host)

    def turn_in(self, conversation: Conversation | None) -> AbstractAsyncContextManager[None]:
        """One turn of a conversation, after which it is stored if it has a name and a home."""
        if conversation is None or not self.state.conversations.keeps(conversation):
            return nullcontext()
        return self.state.conversations.turn(conversation)

    async def post(self, conversation: str | None, caller: str, text: str) -> None:
        """Say something unasked in a caller's conversation, if it has a name to be found by."""
        if conversation is not None:
            found = self.state.conversations.named(conversation, caller)
            async with self.turn_in(found):
                found.add(Message("assistant", text, name=self.agent.persona))

    async def set_up(self) -> None:
        """Return once the agent's ``setup`` has run."""
        await self.state.setup.ensure(self.agent.setup, vars(self.agent))

    async def work(self, status: Status, job: Callable[[], Awaitable[T]]) -> T:
        """Do a job once the agent is set up, with ``status`` following along."""
        outcome = Status.FAILED
        self.state.activity.begin(status)
        try:
            await self.set_up()
            value = await job()
            outcome = status_of(value)
            return value
        finally:
            self.state.activity.end(status, outcome)

    async def perform(self, task: Task) -> Any:
        """Have the agent execute a task. A plain ``def`` gets its own thread."""
        # Whoever hands out the tasks bounds them, so anyio's shared limit on threads must not.
        execute = partial(self.agent.execute, task)
        return await self.work(
            Status.ACTIVE, partial(run_async, execute, limiter=anyio.CapacityLimiter(1))
        )

    def _abilities(self) -> Abilities:
        agent, knowledge = self.agent, self.agent.knowledge
        has_tables = knowledge.has_tables()
        tables = has_tables, has_tables and bool(knowledge.tables())
        memory = Memories(agent.memory, self.state.ltm)
        return Abilities(knowledge, agent.think_loop, memory, agent.web, *tables, agent.lexicon)


def overrides(agent: object, method: str) -> bool:
    """Whether an agent's class has replaced one of the methods that ``LmmAgent`` defines."""
    cls = type(agent)
    base = next(c for c in reversed(cls.__mro__) if "__lmm_engine__" in vars(c))
    return getattr(cls, method) is not getattr(base, method)


def reader_of(provider: Provider) -> SymbolicProvider | None:
    """The rules that read a request first, unless a model does."""
    first = provider.first if isinstance(provider, FallbackProvider) else provider
    return first if isinstance(first, SymbolicProvider) else None


def as_provider(provider: Provider | str) -> Provider:
    """The provider itself, or the one that has this name."""
    if not isinstance(provider, str):
        return provider
    from lmm_agent.providers.models.provider import make_provider

    return make_provider(provider)
