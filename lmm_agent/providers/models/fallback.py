"""One provider first, and a second only for what the first refuses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolResult
from lmm_agent.core.provider import Decider, Provider, Turn, longest_request
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool


@dataclass(frozen=True, slots=True)
class FallbackProvider:
    """``second`` starts afresh on each request that ``first`` refuses.

    A refusal stands if a call was blocked or may have had an effect, since ``second`` would
    attempt that call again.
    """

    first: Provider
    second: Provider

    @property
    def max_request_chars(self) -> int:
        return longest_request(self.second)

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        if len(request.text) > longest_request(self.first):
            return self.second.begin(request, tools)
        return _Relay(self, request, tools)


class _Relay:
    def __init__(self, pair: FallbackProvider, request: Request, tools: Mapping[str, Tool]) -> None:
        self._request, self._tools, self._second = request, tools, pair.second
        self._state = request.conversation.state if request.conversation else {}
        self._state_before = dict(self._state)
        self._decider = pair.first.begin(request, tools)
        self._may_hand_over = True

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if any(map(self._is_binding, results)):
            self._may_hand_over = False
        decision = await self._decider.decide(results)
        if isinstance(decision, Turn) or decision.answered or not self._may_hand_over:
            return decision

        self._may_hand_over = False
        self._drop_follow_ups()
        self._decider = self._second.begin(self._request, self._tools)
        handover = Step("fallback", f"passed on after a refusal: {decision.text}")
        second = await self._decider.decide(())
        return replace(second, trace=(*decision.trace, handover, *second.trace))

    def _is_binding(self, result: ToolResult) -> bool:
        tool = self._tools.get(result.call.name)
        return result.blocked or (tool is not None and not tool.read_only)

    def _drop_follow_ups(self) -> None:
        """A call left waiting for an argument would be completed later, and so be made twice."""
        for key, value in list(self._state.items()):
            if self._state_before.get(key) is not value:
                del self._state[key]
