"""A hook that turns an answer which falls short into a refusal."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.hooks import Block, HookContext, Retry


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class ValidationHook:
    """Blocks an answer that is too short, too unsure, or for which ``check`` is not true.

    Once more than ``max_tool_errors`` calls have failed, it blocks the run's further calls too.
    A model is told why and may answer again, up to ``retries`` times. A refusal passes as it is.
    """

    min_length: int = 1
    min_confidence: float = 0.0
    max_tool_errors: int | None = None
    check: Callable[[Answer], bool | Awaitable[bool]] | None = None
    retries: int = 0

    async def pre_tool_call(self, call: ToolCall, context: HookContext) -> Block | None:
        return self._too_many_errors(context)

    async def post_tool_call(self, result: ToolResult, context: HookContext) -> None:
        context.local[self] = context.local.get(self, 0) + (result.error is not None)

    async def post_completion(self, answer: Answer, context: HookContext) -> Block | None:
        if not answer.answered:
            return None
        if (block := await self._shortfall(answer)) is None:
            return self._too_many_errors(context)
        tries = context.local[self, "tries"] = context.local.get((self, "tries"), 0) + 1
        return Retry(block.reason) if tries <= self.retries else block

    async def _shortfall(self, answer: Answer) -> Block | None:
        if (length := len(answer.text.strip())) < self.min_length:
            return Block(f"The answer has {length} characters, and needs {self.min_length}.")
        if answer.confidence < self.min_confidence:
            return Block(
                f"The answer has a confidence of {answer.confidence:.2f}, "
                f"and needs {self.min_confidence:.2f}."
            )
        if self.check is not None and not await run_async(partial(self.check, answer)):
            return Block("The answer did not pass its check.")
        return None

    def _too_many_errors(self, context: HookContext) -> Block | None:
        errors = context.local.get(self, 0)
        if self.max_tool_errors is None or errors <= self.max_tool_errors:
            return None
        return Block(f"{errors} of the tool calls failed, and the limit is {self.max_tool_errors}.")
