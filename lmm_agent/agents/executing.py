"""The default ``execute``: the agent's plan, the parts of the task, or the task itself."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from lmm_agent.agents.engine import Engine
from lmm_agent.agents.learning import Learning
from lmm_agent.agents.management import WithoutManagement
from lmm_agent.agents.scheduling import Scheduling
from lmm_agent.agents.state import Agent
from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.provider import Provider
from lmm_agent.core.request import Conversation, Request, current_request
from lmm_agent.core.task import Status
from lmm_agent.core.toolset import ToolSet
from lmm_agent.planning.compound import InParts
from lmm_agent.providers.models.fallback import FallbackProvider
from lmm_agent.providers.symbolic import SymbolicProvider
from lmm_agent.toolkit.documents import document_tool

if TYPE_CHECKING:
    from collections.abc import Callable
    from datetime import datetime

    from lmm_agent.planning.goal import Goal
    from lmm_agent.planning.passing import GoalRequest
    from lmm_agent.planning.reflection import Way


class _Try(NamedTuple):
    """One try at a goal. ``within`` is the request in whose course the plan runs, if any."""

    agent: Agent
    question: GoalRequest
    way: Way
    within: Request | None


# Not an argument, so that another try still goes through an `ask` that a subclass overrides.
_trying: ContextVar[_Try | None] = ContextVar("trying", default=None)


def check_planning(agent: Agent) -> None:
    """Raise ``UsageError`` unless the agent's ``planner`` and ``reflection`` can be used."""
    if not (agent.reflection is None or callable(agent.reflection)):
        raise UsageError(f"reflection must be a function (goal, answer), not {agent.reflection!r}.")
    if agent.planner is not None:
        from lmm_agent.planning.planner import Planner

        if not isinstance(agent.planner, Planner):
            kind = type(agent.planner).__name__
            raise UsageError(f"planner must be a Planner, not {kind}. Write Planner([...]).")


async def carry_out(agent: Agent, task: str) -> Answer:
    """Work through the agent's goals or, if it has none, through those in the task."""
    if agent.planner is None and agent.reflection is None:
        return await agent.ask(task)
    from lmm_agent.planning.goal import Goal
    from lmm_agent.planning.planner import Planner
    from lmm_agent.planning.working import work_through

    check_planning(agent)  # setup may have assigned them
    worker, planner = _Worker(agent), agent.planner or Planner()
    if not planner.goals:
        if not task.strip() or len(task) > MAX_QUESTION_CHARS:
            return await agent.ask(task)  # which refuses it, or has a model read it whole
        goals = await Engine(agent).work(Status.THINKING, partial(worker.split, task))
        planner = Planner(goals or [Goal(task)], max_tries=planner.max_tries)
        task = "{task}"  # these goals are the task, so there is nothing to put in them
    return await work_through(planner, task, worker)


def in_parts(agent: Agent, provider: Provider) -> Provider:
    """Who decides the agent's next request: the provider, unless a goal brings more than text."""
    trying = _trying.get()
    # What a tool asks of the agent in its turn is a request like any other.
    if trying is None or trying.agent is not agent or trying.within is not current_request.get():
        return _splitting(agent, provider)
    question = trying.question  # a tool for an object is found for the whole of it
    return question.decided_by(provider if question.objects else _splitting(agent, provider))


def _splitting(agent: Agent, provider: Provider) -> Provider:
    """The provider, made to take compound requests apart. A model reads them better whole."""
    if isinstance(provider, FallbackProvider):
        second = WithoutManagement(provider.second)
        return replace(provider, first=_splitting(agent, provider.first), second=second)
    if isinstance(provider, SymbolicProvider):
        parts = InParts(provider, agent.knowledge.has_documents)
        return Learning(Scheduling(parts, provider, agent.scheduler))
    return provider


def on_offer(agent: Agent, tools: ToolSet) -> ToolSet:
    """The tools for a request: all of them, unless it is another try at a goal."""
    if (trying := _trying.get()) is None or trying.agent is not agent or trying.way.is_first:
        return tools
    way = trying.way
    allowed = [tool for tool in tools.values() if way.allows(tool)]
    search = document_tool(agent.knowledge, agent.think_loop, without=way.without_quotes)
    return ToolSet(
        replace(tool, function=search.function) if tool.description is search.description else tool
        for tool in allowed
    )


@dataclass(frozen=True, slots=True)
class _Worker:
    """An agent, as a plan sees it."""

    agent: Agent

    def now(self) -> datetime:
        return Engine(self.agent).request("").now

    def tools(self) -> ToolSet:
        return Engine(self.agent).asked_tools()

    async def ask(self, question: GoalRequest, way: Way) -> Answer:
        trying = _trying.set(_Try(self.agent, question, way, current_request.get()))
        try:
            if not way.messages:
                return await self.agent.ask(question.text)
            conversation = Conversation()
            conversation.add(*way.messages)
            answer = await self.agent.ask(question.text, conversation=conversation)
        finally:
            _trying.reset(trying)
        self.agent.memory.add(*conversation.messages[len(way.messages) :])
        return answer

    def reads_only_text(self) -> bool:
        provider = self.agent.provider
        first = provider.first if isinstance(provider, FallbackProvider) else provider
        return not isinstance(first, SymbolicProvider)

    async def call(self, function: Callable[[], object]) -> object:
        return await run_async(function)

    async def judge(self, goal: Goal, answer: Answer) -> object:
        from lmm_agent.planning.reflection import is_grounded

        if self.agent.reflection is None:
            return is_grounded(goal, answer)
        judging = partial(run_async, partial(self.agent.reflection, goal, answer))
        return await Engine(self.agent).work(Status.IN_UNIT_TESTING, judging)

    async def split(self, task: str) -> list[Goal]:
        if not isinstance(provider := self.agent.provider, SymbolicProvider):
            return []
        splitter = InParts(provider, self.agent.knowledge.has_documents)
        return await splitter.goals(Engine(self.agent).request(task), self.tools())
