"""An agent as an MCP server, and its transport over standard input and output."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.engine import Engine
from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.core.arguments import ArgumentError
from lmm_agent.core.call import ToolCall
from lmm_agent.core.callers import serving
from lmm_agent.core.errors import UsageError
from lmm_agent.core.readable import readable
from lmm_agent.core.request import Request
from lmm_agent.core.task import Task
from lmm_agent.core.tool import Tool
from lmm_agent.declaring.functions import as_tool
from lmm_agent.runtime.members import has_own_execute
from lmm_agent.serve.direct import call_tool, execute, offered_tools
from lmm_agent.toolkit.mcp.sdk import require_sdk, sendable

if TYPE_CHECKING:
    from mcp import types
    from mcp.server import Server

Within = Callable[[Callable[[], Awaitable[Any]]], Awaitable[Any]]

_QUESTION = {
    "type": "object",
    "properties": {"question": {"type": "string", "description": "A request in English."}},
    "required": ["question"],
    "additionalProperties": False,
}


def serve_mcp(agent: LmmAgent, *, caller: str = "") -> None:
    """Offer the agent's tools, and ``ask``, to the MCP client that started this process.

    Returns when the client closes standard input. Until then, whatever else is printed goes to
    standard error. The client is served as ``caller``, or else as the local user.
    """
    if not isinstance(agent, LmmAgent):
        raise UsageError(f"serve_mcp takes an agent, not {agent!r}.")
    require_sdk()
    run_sync(_serve(agent, Request("", persona="", behavior="", caller=caller)))


@contextmanager
def printing_aside() -> Iterator[None]:
    """Send what this process and its children print to standard error, before or after serving."""
    sys.stdout.flush()
    protocol = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(protocol, 1)
        os.close(protocol)


def mcp_server(agent: LmmAgent, within: Within, *, is_remote: bool = False) -> Server[Any]:
    """The agent's side of MCP, on any transport. Each request's work is done ``within``.

    A client that ``is_remote`` gets no tool that asking could not have reached.
    """
    from mcp import types
    from mcp.server import Server

    async def listing() -> types.ListToolsResult:
        tools = await offered_tools(agent)
        hidden = unlisted()
        shown = [tool for tool in tools if tool.name not in hidden]
        return types.ListToolsResult(tools=[_listed(t) for t in (_ask_tool(agent, tools), *shown)])

    def unlisted() -> set[str]:
        return _out_of_reach(agent) if is_remote else set()

    async def result(call: ToolCall) -> types.CallToolResult:
        await Engine(agent).set_up()  # which may add tools
        if call.name in ("ask", "built_in_ask"):
            ask = _ask_tool(agent, await offered_tools(agent))
            if call.name == ask.name:
                return _result(await _asked(agent, ask, call))
        if call.name.lower() in map(str.lower, unlisted()):
            return _result(Answer.refusal(f"{call.name} is not on offer."))
        return _result(await call_tool(agent, call))

    async def on_list(_: object, __: object) -> Any:
        return await within(listing)

    async def on_call(_: object, params: types.CallToolRequestParams) -> Any:
        return await within(partial(result, ToolCall(params.name, params.arguments or {})))

    return Server(
        "lmm-agent",
        version=version("lmm-agent"),
        title=agent.persona,
        instructions=agent.behavior,
        on_list_tools=on_list,
        on_call_tool=on_call,
    )


def _out_of_reach(agent: LmmAgent) -> set[str]:
    if (engine := Engine(agent)).has_own_way_in:
        return set(engine.all_tools())
    own = map(as_tool, engine.own_tools())
    return {tool.name for tool in own if not tool.symbolic and tool.bidder is None}


async def _serve(agent: LmmAgent, client: Request) -> None:
    from mcp import stdio_server

    async def within(job: Callable[[], Awaitable[Any]]) -> Any:
        with serving(client):
            return await job()

    server = mcp_server(agent, within)
    async with stdio_server() as (incoming, outgoing):
        # The SDK diverts the descriptor, but what print had buffered would reach it at exit.
        with redirect_stdout(sys.stderr):
            await server.run(incoming, outgoing, server.create_initialization_options())


def _ask_tool(agent: LmmAgent, others: Sequence[Tool]) -> Tool:
    """Like any built-in tool, it gives up its name to one of the user's."""
    return Tool(
        "built_in_ask" if any(tool.name.lower() == "ask" for tool in others) else "ask",
        "Ask the agent in English. It answers with evidence, or says why it cannot.",
        _QUESTION,
        agent.ask,
        read_only=not has_own_execute(agent) and all(tool.read_only for tool in others),
    )


async def _asked(agent: LmmAgent, ask: Tool, call: ToolCall) -> Answer:
    try:
        question = ask.check(call.arguments)["question"]
    except ArgumentError as error:
        return Answer.refusal(f"{ask.name} failed: invalid arguments: {error}")
    return await (execute(agent, Task(question)) if has_own_execute(agent) else agent.ask(question))


def _listed(tool: Tool) -> types.Tool:
    from mcp import types

    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=True if tool.confirm else None
    )
    schema = sendable({**tool.parameters, "type": "object"})
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=schema, annotations=hints
    )


def _result(answer: Answer) -> types.CallToolResult:
    """The trace stays here: it may hold what a hook withheld from the answer."""
    from mcp import types

    data: dict[str, Any] | None = None
    text = answer.text
    if answer.answered and answer.kind == "tool":
        data = {"result": sendable(answer.value)}
        if isinstance(data["result"], dict | list) and text == readable(answer.value):
            text = json.dumps(data["result"], ensure_ascii=False)
    elif answer.answered or answer.related:
        data = replace(answer, trace=()).to_dict()
        del data["trace"]
        if answer.proof and answer.kind != "explanation":
            text += f"\nProof:\n{answer.proof_text()}"
        sources = dict.fromkeys(evidence.location for evidence in answer.evidence)
        text += "".join(f"\nSource: {source}" for source in sources)
        text += _closest(answer.related)
    return types.CallToolResult(
        content=[types.TextContent(text=text)],
        structured_content=data,
        is_error=not answer.answered,
    )


def _closest(passages: Sequence[Evidence]) -> str:
    """Apart from the reason and under a label, so that no client takes one for the answer."""
    lines = ["\n\nClosest passages, which may not answer the question:"] if passages else []
    for number, passage in enumerate(passages, 1):
        section = f" ({passage.section})" if passage.section else ""
        lines.append(f"{number}. {passage.location}{section}\n{passage.quote}")
    return "\n\n".join(lines)
