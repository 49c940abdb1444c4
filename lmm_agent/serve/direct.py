"""Calls that a client has chosen itself. They go through the agent's one loop all the same."""

from __future__ import annotations

from lmm_agent.agents.agent import LmmAgent, perform
from lmm_agent.agents.loop import respond
from lmm_agent.agents.oversight import Oversight
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall
from lmm_agent.core.callers import current_caller
from lmm_agent.core.hooks import Block
from lmm_agent.core.request import Request
from lmm_agent.core.task import Status, Task
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.providers.dictated import Dictated


async def offered_tools(agent: LmmAgent) -> list[Tool]:
    """The tools that the agent's ``filter_tools`` hooks leave, given an empty request."""

    async def offer() -> list[Tool]:
        _, tools, oversight = _begin(agent, "")
        offered = await oversight.offer(tools)
        return [] if isinstance(offered, Block) else offered.to_list()

    return await agent._work(Status.ACTIVE, offer)


async def call_tool(agent: LmmAgent, call: ToolCall) -> Answer:
    """Make one call under the agent's validation, hooks, approval and timeouts."""

    async def run() -> Answer:
        request, tools, oversight = _begin(agent, str(call))
        return await respond(request, Dictated(call), tools, oversight)

    return await agent._work(Status.ACTIVE, run)


async def execute(agent: LmmAgent, task: Task) -> Answer:
    """What the agent's own ``execute`` makes of a task, as an answer."""
    value = await perform(agent, task)
    if isinstance(value, Answer):
        return value
    return Answer(answered=True, text=str(value), value=value, kind="task")


def _begin(agent: LmmAgent, text: str) -> tuple[Request, ToolSet, Oversight]:
    request, tools = agent._request(text, caller=current_caller()), agent._all_tools()
    return request, tools, agent._oversight(request, tools)
