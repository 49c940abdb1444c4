"""A provider with nothing to decide, for a call that somebody has chosen already."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.outcome import conclude
from lmm_agent.core.provider import Decider, Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool


@dataclass(frozen=True, slots=True)
class Dictated:
    """Makes one call, and answers with its result."""

    call: ToolCall

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        return self

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        return conclude(results[0], 1.0) if results else Turn([self.call])
