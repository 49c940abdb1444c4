"""The default provider: tools bid for a request, and the best bid gets it. No model is used."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.provider import Decider, Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid, Tool

LEAST_TO_READ = 0.3
"""The weakest bid on which a read-only tool is called."""

LEAST_TO_ACT = 0.7
"""The weakest bid on which any other tool is called. A wrong action cannot be taken back."""


@dataclass(frozen=True, slots=True)
class SymbolicProvider:
    """Tries bids from the best down. Of equal bids, the tool that was listed first wins."""

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        return _Auction(request, tools)


class _Auction:
    """The bids on one request, and how far down them the run has come."""

    def __init__(self, request: Request, tools: Mapping[str, Tool]) -> None:
        self._notes: list[Step] = []
        self._passes: list[NotMine] = []
        offers = [(tool, bid) for tool in tools.values() if (bid := self._bid(tool, request))]
        self._offers = deque(sorted(offers, key=lambda offer: -offer[1].confidence))

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if results:
            (result,) = results
            tool, bid = self._offers.popleft()
            if not (isinstance(result.value, NotMine) and tool.read_only):
                return _conclude(result, bid)
            self._passes.append(result.value)

        notes, self._notes = tuple(self._notes), []
        if self._offers:
            tool, bid = self._offers[0]
            return Turn([ToolCall(tool.name, bid.arguments)], trace=notes)
        reason = self._passes[0].reason if self._passes else "No tool fits the request."
        return Answer.refusal(reason, trace=notes)

    def _bid(self, tool: Tool, request: Request) -> Bid | None:
        """The tool's bid, if it makes one that is strong enough."""
        if tool.bidder is None:
            return None
        try:
            if (bid := tool.bidder(request)) is None:
                return None
            least = LEAST_TO_READ if tool.read_only else LEAST_TO_ACT
            strong = bid.confidence >= least
        except Exception as error:  # one broken bidder must not silence the other tools
            summary = f"{tool.name} could not bid: {type(error).__name__}: {error}"
            self._notes.append(Step("error", summary, {"tool": tool.name}))
            return None
        summary = f"{tool.name} bids {bid.confidence:.2f}"
        summary += "" if strong else f", short of the {least:.2f} it needs"
        summary += f": {bid.reason}" if bid.reason else ""
        self._notes.append(Step("bid", summary, {"tool": tool.name, "confidence": bid.confidence}))
        return bid if strong else None


def _conclude(result: ToolResult, bid: Bid) -> Answer:
    value = result.value
    if result.error is not None:
        return Answer(
            answered=False, text=f"{result.call.name} failed: {result.error}", kind="error"
        )
    if isinstance(value, NotMine):
        return Answer.refusal(value.reason)
    if isinstance(value, Answer):
        return replace(value, trace=())  # the loop recorded these steps with the result
    text = f"{result.call.name} is done." if value is None else str(value)
    return Answer(answered=True, text=text, value=value, kind="tool", confidence=bid.confidence)
