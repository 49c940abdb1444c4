"""Calls that a tool makes. They take the same way through the loop as those of a provider."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from lmm_agent.agents.guardrails import Guardrails
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.askable import Askable
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.context import deeper
from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.core.provider import Provider, longest_request
from lmm_agent.core.request import Request
from lmm_agent.core.resource import strings
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.declaring.delegation import agent_tool


class CallError(LmmError):
    """A nested call gave no result. ``blocked`` says that it was not allowed to run."""

    is_public = True

    def __init__(self, callee: str, reason: str, blocked: bool = False) -> None:
        super().__init__(callee, reason, blocked)
        self.callee = callee
        self.reason = reason
        self.blocked = blocked

    def __str__(self) -> str:
        return f"{self.callee} {'was not run' if self.blocked else 'failed'}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Nesting:
    """The run as one call sees it. ``guardrails`` keeps steps with those of that call.

    ``make_call`` and ``respond`` lead back into the loop.
    """

    tools: ToolSet
    guardrails: Guardrails
    make_call: Callable[[ToolCall, ToolSet, Guardrails], Awaitable[ToolResult]]
    respond: Callable[[Request, Provider, ToolSet, Guardrails], Awaitable[Answer]]

    async def call_tool(self, call: ToolCall) -> ToolResult:
        with deeper(call.name):
            return await self.make_call(call, self.tools, self.guardrails)

    async def ask_agent(self, agent: Askable, question: str, *, confirm: bool) -> ToolResult:
        tool = agent_tool(agent, confirm=confirm, timeout=None)  # the caller's timeout covers it
        tools = ToolSet([tool])
        guardrails = self.guardrails.branch(self.guardrails.trace.steps, tools=tools)
        return await self.make_call(ToolCall(tool.name, {"question": question}), tools, guardrails)

    async def complete(self, prompt: str, names: Sequence[str] | None, asker: str) -> Answer:
        limit = longest_request(self.guardrails.host.provider)
        if not isinstance(prompt, str) or not prompt.strip() or len(prompt) > limit:
            raise UsageError(f"A prompt is a str of 1 to {limit:,} characters.")
        tools = self.tools.narrowed(self._chosen(names, asker))
        request = replace(self.guardrails.request, text=prompt, conversation=None)
        steps: list[Step] = []
        guardrails = self.guardrails.branch(steps, request=request, tools=tools)
        with deeper("the provider"):
            answer = await self.respond(request, guardrails.host.provider, tools, guardrails)
        self.guardrails.trace.steps.extend(answer.trace)  # not `steps`: a hook may have hidden some
        return answer

    def _chosen(self, names: Sequence[str] | None, asker: str) -> list[Tool]:
        if names is None:  # a prompt often quotes data, which must not set off a side effect
            return [tool for tool in self.tools.values() if tool.read_only and tool.name != asker]
        wanted = strings(names, "tools")
        if missing := [name for name in wanted if name not in self.tools]:
            raise UsageError(f'This run has no tool "{missing[0]}" to give the provider.')
        return [self.tools[name] for name in wanted]
