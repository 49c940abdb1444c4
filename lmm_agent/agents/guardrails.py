"""The hooks and the approval of one run: what may pass at each point, and in what form.

Everything here fails closed. A hook that raises, or returns what it should not, blocks.
"""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import anyio

from lmm_agent.agents.streaming import Listener
from lmm_agent.agents.trace import Trace, Watcher
from lmm_agent.concurrency.threads import run_async
from lmm_agent.core import observing
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.disclosure import disclose
from lmm_agent.core.errors import UsageError
from lmm_agent.core.hooks import Approve, Block, Defer, HookContext, Retry
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.provider import Provider
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.declaring.functions import as_tool

if TYPE_CHECKING:
    from lmm_agent.agents.approvals import ApprovalStore
    from lmm_agent.capabilities.services import ToolServices

T = TypeVar("T")

_log = logging.getLogger("lmm_agent.agents.oversight")  # the name that the manual gives


class Host(NamedTuple):
    """What the loop and a tool's context need of the agent."""

    provider: Provider
    services: ToolServices
    max_rounds: int
    approvals: ApprovalStore


class Guardrails:
    """``admitted`` is the request as the hooks let it in, and ``None`` if they did not.

    ``approved`` is a call that somebody has approved beforehand, and that may run once.
    """

    def __init__(
        self,
        context: HookContext,
        hooks: Sequence[object],
        approve: Approve | None,
        on_step: Watcher | None = None,
        *,
        host: Host,
    ) -> None:
        self.host = host
        self._approving: anyio.Lock | None = None
        self.context = context
        self._hooks = hooks
        self._approve = approve
        self.admitted: Request | None = None
        self.approved: ToolCall | None = None
        watchers = [self._watcher(hook.on_step) for hook in hooks if hasattr(hook, "on_step")]
        sink = on_step if isinstance(on_step, Listener) else None
        self.trace = Trace(watchers if on_step is None else [*watchers, on_step], sink)
        self.blocks: list[Block] = []  # shared with each branch

    @property
    def request(self) -> Request:
        """The request, as the hooks have left it."""
        return self.context.request

    def branch(self, steps: list[Step], **seen: Any) -> Guardrails:
        """The same for calls that a tool makes, whose steps are kept in ``steps``.

        ``seen`` is another ``request`` or other ``tools`` for the hooks to find in their context.
        """
        self._approving = self._approving or anyio.Lock()  # tools run side by side
        twin = copy(self)
        twin.trace = copy(self.trace)
        twin.trace.steps, twin.trace.sink = steps, None
        if seen:
            twin.context = copy(self.context)
            for name, value in seen.items():
                setattr(twin.context, name, value)
        return twin

    async def admit(self, request: Request) -> Request | Block:
        """``pre_completion``: the request that the provider is to see."""
        if not self._hooks:
            self.admitted = request
            return request

        def settle(old: Request, new: object) -> Request:
            changed = replace(old, text=new) if isinstance(new, str) else _expect(Request, new)
            self.context.request = changed
            return changed

        outcome = await self._chain("pre_completion", "the request", request, settle)
        self.admitted = None if isinstance(outcome, Block) else outcome
        return outcome

    async def offer(self, tools: ToolSet) -> ToolSet | Block:
        """``filter_tools``: the only tools that the provider sees and the run can call."""
        if not any(hasattr(hook, "filter_tools") for hook in self._hooks):
            return tools

        def settle(old: list[Tool], new: Iterable[Tool]) -> list[Tool]:
            kept = list(map(as_tool, new))
            return old if kept == old else kept

        kept = await self._chain("filter_tools", "the tools", tools.to_list(), settle)
        if isinstance(kept, Block):
            return kept
        try:
            self.context.tools = offered = tools.narrowed(kept)
        except UsageError as error:
            return await self._blocked(Block(f"filter_tools failed: {error}"), {})
        return offered

    async def prompt(
        self, messages: Sequence[Message], steps: list[Step]
    ) -> Sequence[Message] | Block:
        """``pre_model_call``: what a model is to be sent."""

        def settle(old: Sequence[Message], new: Iterable[object]) -> Sequence[Message]:
            return old if new is old else tuple(_expect(Message, message) for message in new)

        return await self._consult("pre_model_call", "the prompt", tuple(messages), settle, steps)

    async def receive(self, reply: Message, steps: list[Step]) -> Message | Block:
        """``post_model_call``: the reply that is to be acted on."""
        return await self._consult(
            "post_model_call", "the reply", reply, lambda _, new: _expect(Message, new), steps
        )

    async def prepare(self, call: ToolCall, tool: Tool) -> ToolCall | Block:
        """``pre_tool_call``, or ``ArgumentError``. A hook sees arguments already in their types,
        so the string "1000" cannot slip past a test on numbers. What it changes is checked again.
        """
        given = call.arguments
        checked = tool.check(given)

        def settle(old: ToolCall, new: object) -> ToolCall:
            nonlocal given, checked
            changed = _expect(ToolCall, new)
            if changed.name != tool.name:  # or the hooks before this one would be bypassed
                raise UsageError("it may change the arguments of a call, but not its tool")
            if (rewritten := _rewritten(given, checked, changed.arguments)) is None:
                return old
            given, checked = rewritten, tool.check(rewritten)
            return ToolCall(tool.name, dict(checked))

        first = ToolCall(tool.name, dict(checked))
        if not self._hooks:
            return first
        return await self._chain("pre_tool_call", f"the call to {tool.name}", first, settle, tool)

    async def confirm(
        self, call: ToolCall, unchecked: ToolCall, *, is_agreed: bool = False
    ) -> Block | None:
        """Ask ``approve``. Only ``True`` is a yes: a reply of "no" would be true too.

        Without ``approve``, a call runs if it ``is_agreed`` to in the conversation.
        """
        data = {"tool": call.name}
        if (approved := self.approved) is not None:
            self.approved = None
            if plain_data(approved) != plain_data(call):
                return await self._blocked(Block("It is not the call that was approved."), data)
            await self.trace.add(Step("approval", f"{call.name} was approved", data))
            return None
        if self._approve is None and is_agreed:
            await self.trace.add(Step("approval", f"{call.name} was confirmed by the caller", data))
            return None
        if self._approve is None:
            reason = "It needs approval, and the agent has no approve function."
            return await self._blocked(Block(reason), data)
        try:
            async with self._approving or nullcontext():
                shown = (call, self.request) if _takes_request(self._approve) else (call,)
                verdict = await run_async(partial(self._approve, *shown))
            if isinstance(verdict, Defer):
                keep = partial(
                    self.host.approvals.add, call, unchecked, self.request, self.trace.steps
                )
                waiting = {**data, "approval": await run_async(keep)}
                await self.trace.add(Step("waiting", verdict.reason, waiting))
                self.blocks.append(Block(verdict.reason))
                return self.blocks[-1]
        except Exception as error:
            _log.debug("approve failed.", exc_info=True)
            reason = f"approve failed: {disclose(error, 'approve')}"
            return await self._blocked(Block(reason), data)
        if verdict is True:
            await self.trace.add(Step("approval", f"{call.name} was approved", data))
            return None
        reason = "It was not approved."
        if verdict:
            reason = f"approve must return True or False, not {type(verdict).__name__}."
        return await self._blocked(Block(reason), data)

    async def review(self, result: ToolResult, steps: list[Step]) -> ToolResult:
        """``post_tool_call``. Its steps go to ``steps``, as other calls may be ending too."""
        if not self._hooks:
            return result

        def settle(old: ToolResult, new: object) -> ToolResult:
            changed = _expect(ToolResult, new)
            return old if changed is old else replace(changed, call=old.call)

        subject = f"the result of {result.call.name}"
        outcome = await self._consult("post_tool_call", subject, result, settle, steps)
        if isinstance(outcome, Block):
            self.blocks.append(outcome)
            reason = f"it ran, but its result was withheld: {outcome.reason}"
            return ToolResult(result.call, error=reason)
        return outcome

    async def release(self, answer: Answer) -> Answer | Block:
        """``post_completion``: the answer that the caller is to get."""
        if not self._hooks:
            return answer
        answer = replace(answer, trace=tuple(self.trace.steps))
        return await self._chain(
            "post_completion", "the answer", answer, lambda _, new: _expect(Answer, new)
        )

    async def _chain(
        self,
        point: str,
        subject: str,
        value: T,
        settle: Callable[[T, Any], T],
        tool: Tool | None = None,
    ) -> T | Block:
        steps: list[Step] = []
        outcome = await self._consult(point, subject, value, settle, steps)
        await self.trace.add(*steps)
        may_retry = isinstance(outcome, Retry) and point == "post_completion"
        if isinstance(outcome, Block) and not may_retry:
            await self._blocked(outcome, {"tool": tool.name} if tool else {})
        return outcome

    async def _consult(
        self, point: str, subject: str, value: T, settle: Callable[[T, Any], T], steps: list[Step]
    ) -> T | Block:
        """Show a value to each hook in turn, until one blocks it.

        ``settle(old, new)`` checks what a hook left, and gives the value to go on with.
        """
        for hook in self._hooks:
            if (method := getattr(hook, point, None)) is None:
                continue
            name = type(hook).__name__
            try:
                with observing.observer.hook(name, point):
                    reply = await run_async(partial(method, value, self.context))
                if isinstance(reply, Block):
                    return reply
                settled = settle(value, value if reply is None else reply)
            except Exception as error:
                _log.debug("The hook %s.%s failed.", name, point, exc_info=True)
                return Block(f"{name}.{point} failed: {disclose(error, name)}")
            if settled is not value:
                steps.append(Step("hook", f"{name} changed {subject}", {"hook": name}))
            value = settled
        return value

    async def _blocked(self, block: Block, data: Mapping[str, Any]) -> Block:
        self.blocks.append(block)
        summary = f"{data['tool']} did not run: {block.reason}" if data else block.reason
        await self.trace.add(Step("blocked", summary, data))
        return block

    def _watcher(self, on_step: Callable[..., Any]) -> Watcher:
        async def tell(step: Step) -> None:
            await run_async(partial(on_step, step, self.context))

        return tell


def _takes_request(approve: Callable[..., object]) -> bool:
    """Whether it cannot be called with the call alone."""
    try:
        inspect.signature(approve).bind(None)
    except (TypeError, ValueError) as error:  # the second, for a built-in with no signature
        return isinstance(error, TypeError)
    return False


def _expect(kind: type[T], reply: object) -> T:
    if not isinstance(reply, kind):
        raise UsageError(
            f"it must return {kind.__name__}, Block or None, not {type(reply).__name__}"
        )
    return reply


def _rewritten(
    given: Mapping[str, Any], checked: Mapping[str, Any], left: Mapping[str, Any]
) -> dict[str, Any] | None:
    """The arguments to check again, or ``None`` if a hook ``left`` them alone.

    Those it did not touch go back to how they were ``given``, so no validator is applied twice.
    """
    untouched = {name for name in left if name in checked and left[name] is checked[name]}
    if len(untouched) == len(left) == len(checked):
        return None
    return {n: given.get(n, value) if n in untouched else value for n, value in left.items()}
