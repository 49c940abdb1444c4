"""Calls that a client has chosen itself. They go through the agent's one loop all the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.checks import fault_in
from lmm_agent.agents.engine import Engine, reader_of
from lmm_agent.agents.guardrails import Guardrails
from lmm_agent.agents.loop import respond
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.callers import current_caller
from lmm_agent.core.hooks import Block
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.provider import Decider, Provider, Turn
from lmm_agent.core.request import Conversation, Request
from lmm_agent.core.task import Status, Task
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.providers.dictated import Dictated


async def offered_tools(agent: LmmAgent) -> list[Tool]:
    """The tools that the agent's ``filter_tools`` hooks leave, given an empty request."""

    async def offer() -> list[Tool]:
        _, tools, guardrails = _begin(agent, "")
        offered = await guardrails.offer(tools)
        return [] if isinstance(offered, Block) else offered.to_list()

    return await Engine(agent).work(Status.ACTIVE, offer)


async def call_tool(agent: LmmAgent, call: ToolCall) -> Answer:
    """Make one call under the agent's validation, hooks, approval and timeouts."""

    async def run() -> Answer:
        request, tools, guardrails = _begin(agent, str(call))
        return await respond(request, Dictated(call), tools, guardrails)

    return await Engine(agent).work(Status.ACTIVE, run)


async def execute(agent: LmmAgent, task: Task) -> Answer:
    """What the agent's own ``execute`` makes of a task, as an answer."""
    value = await Engine(agent).perform(task)
    if isinstance(value, Answer):
        return value
    return Answer(answered=True, text=str(value), value=value, kind="task")


async def rehearse(agent: LmmAgent, requests: Sequence[str], conversation: Conversation) -> None:
    """Give a conversation the state that earlier requests left, for a follow-up to build on.

    Only the rules read them, and only calls that merely read are made. No proposal is left open.
    """
    engine = Engine(agent)
    provider = reader_of(engine.provider())
    if provider is None or engine.has_own_way_in:
        return

    async def run(text: str) -> Answer:
        request = engine.request(text, conversation=conversation, caller=conversation.caller)
        tools = engine.all_tools()
        return await respond(request, _Harmless(provider), tools, engine.guardrails(request, tools))

    for text in requests:
        if fault_in(text, MAX_QUESTION_CHARS) is None:
            answer = conversation.last_answer = await engine.work(Status.ACTIVE, partial(run, text))
            if answer.kind == "skipped" or answer.proposal:
                conversation.clear()


class _Harmless:
    """A provider for one run, which ends where the other would act or need approval."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        self._decider, self._tools = self._provider.begin(request, tools), tools
        return self

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        decision = await self._decider.decide(results)
        called = (self._tools[c.name] for c in decision.calls) if isinstance(decision, Turn) else ()
        if any(tool.confirm or not tool.read_only for tool in called):
            return Answer(answered=False, text="It is not done again.", kind="skipped")
        return decision


def _begin(agent: LmmAgent, text: str) -> tuple[Request, ToolSet, Guardrails]:
    engine = Engine(agent)
    request, tools = engine.request(text, caller=current_caller()), engine.all_tools()
    return request, tools, engine.guardrails(request, tools)
