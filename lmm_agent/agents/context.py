"""``Context``: what a tool gets by declaring a parameter of this type."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

import anyio
from anyio.from_thread import BlockingPortal

from lmm_agent.agents.nesting import CallError, Nesting
from lmm_agent.concurrency.threads import running_loop
from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.context import CallState
from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.core.resource import tagged
from lmm_agent.core.tool import Tool

if TYPE_CHECKING:
    from lmm_agent.capabilities.cache import Cache
    from lmm_agent.capabilities.http import Http
    from lmm_agent.capabilities.icp import Icp
    from lmm_agent.capabilities.keys import Keys
    from lmm_agent.capabilities.store import Store

T = TypeVar("T")

_OVER = "the call that this context belongs to has ended"


class Context(CallState):
    """One call of one tool. Each part is made on first use, for this agent and tool alone.

    An ``async def`` awaits ``call_tool``, ``ask_agent`` and ``complete``, and a plain ``def`` uses
    their ``_sync`` twins. All pass through the hooks and the approval of the run.
    """

    def __init__(self, tool: Tool, nesting: Nesting, portal: BlockingPortal) -> None:
        request = nesting.guardrails.request
        resources = tagged(request.resources, tool.resource_tags)
        super().__init__(replace(request, resources=resources), tool.name, resources)
        self._nesting = nesting
        self._services = nesting.guardrails.host.services
        self._portal = portal

    @cached_property
    def store(self) -> Store:
        """Values by key, kept in the agent's ``home`` or else for as long as the agent lives."""
        return self._services.store(self.tool)

    @cached_property
    def cache(self) -> Cache:
        """Values in memory, shared by this tool's calls."""
        return self._services.cache(self.tool)

    @cached_property
    def keys(self) -> Keys:
        """Keys for encryption and signatures. They need the extra ``keys``."""
        return self._services.keys(self.tool)

    @cached_property
    def http(self) -> Http:
        """The guarded HTTP client."""
        from lmm_agent.capabilities.http import Http

        return Http()

    @cached_property
    def icp(self) -> Icp:
        """Internet Computer canisters, called with this tool's key. Needs the extra ``icp``."""
        require_extra("icp", "icp_core", "pyblst", "cryptography", needed_by="context.icp")
        from lmm_agent.capabilities.icp import Icp

        return Icp(self.keys.ed25519("icp"))

    async def call_tool(self, name: str, /, **arguments: Any) -> Any:
        """What another tool of the run returns, or ``CallError`` if it is blocked or fails."""
        self._check_running(name)
        return self._value(await self._nesting.call_tool(ToolCall(name, arguments)))

    def call_tool_sync(self, name: str, /, **arguments: Any) -> Any:
        """``call_tool`` for a plain ``def``."""
        return self._wait(name, partial(self.call_tool, name, **arguments))

    async def ask_agent(self, agent: Askable, question: str, *, confirm: bool = False) -> Answer:
        """A local or remote agent's answer. Hooks see it as a call to ``ask_PERSONA``."""
        self._check_running("an agent")
        value = self._value(await self._nesting.ask_agent(agent, question, confirm=confirm))
        if isinstance(value, Answer):
            return value
        return Answer(answered=True, text=str(value), value=value, kind="tool")  # a hook's doing

    def ask_agent_sync(self, agent: Askable, question: str, *, confirm: bool = False) -> Answer:
        """``ask_agent`` for a plain ``def``."""
        return self._wait("an agent", partial(self.ask_agent, agent, question, confirm=confirm))

    async def complete(self, prompt: str, *, tools: Sequence[str] | None = None) -> Answer:
        """The provider's answer, with the named tools or else the other ``read_only`` ones."""
        self._check_running("the provider")
        answer = await self._nesting.complete(prompt, tools, self.tool)
        self.attach(*answer.artifacts)
        return answer

    def complete_sync(self, prompt: str, *, tools: Sequence[str] | None = None) -> Answer:
        """``complete`` for a plain ``def``."""
        return self._wait("the provider", partial(self.complete, prompt, tools=tools))

    def _value(self, result: ToolResult) -> Any:
        if result.error is not None:
            raise CallError(result.call.name, result.error, result.blocked)
        self.attach(*result.all_artifacts())
        return result.value

    def _check_running(self, callee: str) -> None:
        if self.cancelled:
            raise CallError(callee, _OVER, True)

    def _wait(self, callee: str, job: Callable[[], Awaitable[T]]) -> T:
        """Have the run's own event loop do a job, so that it is cancelled with the run."""
        if running_loop() is not None:
            raise UsageError("In an async def, await the method whose name lacks _sync.")
        try:
            pending = self._portal.start_task_soon(_lending_a_thread, job)
        except RuntimeError:
            raise CallError(callee, _OVER, True) from None
        try:
            return pending.result()
        except CancelledError:
            raise CallError(callee, _OVER, True) from None


async def call_with_context(
    call: ToolCall,
    tool: Tool,
    nesting: Nesting,
    invoke: Callable[[Mapping[str, Any]], Awaitable[ToolResult]],
) -> ToolResult:
    """``invoke`` a tool with a context among its arguments. Nested calls end when it does."""
    async with BlockingPortal() as portal:
        context = Context(tool, nesting, portal)
        try:
            result = await invoke({**call.arguments, str(tool.context_parameter): context})
        finally:
            artifacts = context.end()
            await portal.stop(cancel_remaining=True)
    return replace(result, artifacts=artifacts if result.error is None else ())


async def _lending_a_thread(job: Callable[[], Awaitable[T]]) -> T:
    """Tools that wait for other tools could otherwise hold every thread that those need."""
    limiter = anyio.to_thread.current_default_thread_limiter()
    limiter.total_tokens += 1
    try:
        return await job()
    finally:
        limiter.total_tokens -= 1
