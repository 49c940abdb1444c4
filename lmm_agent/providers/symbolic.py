"""The default provider: tools bid for a request, and the best bid gets it. No model is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from lmm_agent.core.answer import Answer, Evidence, Step
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.confidence import FAINT, SURE
from lmm_agent.core.disclosure import disclose
from lmm_agent.core.outcome import conclude
from lmm_agent.core.provider import Decider, Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.providers.dictated import Dictated

if TYPE_CHECKING:
    from lmm_agent.calling.bidding import Offer, SchemaBidder


@dataclass(frozen=True, slots=True)
class _Market:
    """A set of tools, parted into those that bid for themselves and those matched by schema."""

    tools: Mapping[str, Tool]
    bidders: tuple[Tool, ...]
    schemas: SchemaBidder | None


class SymbolicProvider:
    """Tries bids from the best down. Of equal bids, the tool that was listed first wins.

    An answer that turns out less sure than the next bid waits for that one, and the surer stands.

    A tool with no ``bidder`` bids by its schema. The index for that is kept for as long as
    ``begin`` is given the same mapping of tools.
    """

    __slots__ = ("_market",)

    def __init__(self) -> None:
        self._market: _Market | None = None

    def __reduce__(self) -> tuple[type[SymbolicProvider], tuple[()]]:
        return type(self), ()

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        market = self._market  # read once, as other threads may replace it
        if market is None or market.tools is not tools:
            market = self._market = _open_market(tools, market)
        return _Auction(request, market)


@dataclass(frozen=True, slots=True)
class Resumed:
    """Makes a ``call`` that was approved, and then the later steps of its saved ``plan``."""

    call: ToolCall
    plan: Mapping[str, Any] | None

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        schemas = _open_market(tools, None).schemas if self.plan else None
        offer = schemas.resume(request, self.plan) if schemas and self.plan else None
        return _Sequel(offer) if offer else Dictated(self.call)


@dataclass(frozen=True, slots=True)
class _Sequel:
    offer: Offer

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        decision = self.offer.decide(results, ())
        return Answer.refusal(decision.reason) if isinstance(decision, NotMine) else decision


def _open_market(tools: Mapping[str, Tool], last: _Market | None) -> _Market:
    bidders = tuple(tool for tool in tools.values() if tool.bidder is not None)
    if not (plain := [tool for tool in tools.values() if tool.bidder is None and tool.symbolic]):
        return _Market(tools, bidders, None)
    from lmm_agent.calling.bidding import SchemaBidder

    return _Market(
        tools,
        bidders,
        SchemaBidder(plain, last.schemas if last else None, tools.get("recall_facts")),
    )


@dataclass(frozen=True, slots=True)
class _Lot:
    """A bid that a tool made for itself."""

    tool: Tool
    bid: Bid

    @property
    def confidence(self) -> float:
        return self.bid.confidence


class _Auction:
    """The bids on one request, and how far down them the run has come.

    A bidder that cannot beat the offer is asked only if the offer passes.
    """

    def __init__(self, request: Request, market: _Market) -> None:
        offer = market.schemas.offer(request) if market.schemas else None
        self._notes: list[Step] = list(offer.steps) if offer else []
        self._reason = offer.reason if offer else ""
        self._afterthought = offer.afterthought if offer else None
        self._held: Answer | None = None
        self._related: tuple[Evidence, ...] = ()
        self._request, self._bidders = request, market.bidders
        self._lots: list[_Lot | Offer] = [offer] if offer and offer.confidence else []
        self._standing = self._lots[0].confidence if self._lots else -1.0
        self._invite([tool for tool in market.bidders if tool.highest_bid > self._standing])

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if results and isinstance(lot := self._lots[0], _Lot):
            (result,) = results
            if not (isinstance(result.value, NotMine) and lot.tool.read_only):
                answer = self._better(conclude(result, lot.confidence))
                if not (lot.tool.read_only and self._may_be_bettered(answer)):
                    return answer
                self._held = answer
            else:
                self._reason = self._reason or result.value.reason
                self._related = self._related or result.value.related
                if self._held and not self._may_be_bettered(self._held):
                    return self._held
            del self._lots[0]
            results = ()

        if not self._lots and self._afterthought:
            late, self._afterthought = self._afterthought(), None
            self._lots, self._bidders = [late] if late else [], ()
            self._notes += late.steps if late else ()
        notes, self._notes = tuple(self._notes), []
        if not self._lots:
            reason = self._reason or "No tool fits the request."
            return Answer.refusal(reason, related=self._related, trace=notes)
        if isinstance(lot := self._lots[0], _Lot):
            return Turn([ToolCall(lot.tool.name, lot.bid.arguments)], trace=notes)
        decision = lot.decide(results, notes)
        if isinstance(decision, Answer) and self._related and not decision.answered:
            return replace(decision, related=self._related)
        if not isinstance(decision, NotMine):
            return decision
        self._reason, self._notes = self._reason or decision.reason, list(notes)
        del self._lots[0]
        self._invite([tool for tool in self._bidders if tool.highest_bid <= self._standing])
        return await self.decide(())

    def _better(self, answer: Answer) -> Answer:
        held = self._held
        return (
            held
            if held and not (answer.answered and answer.confidence > held.confidence)
            else answer
        )

    def _may_be_bettered(self, answer: Answer) -> bool:
        """Whether the next bid is surer than this answer. A last resort is not tried for that."""
        rival = next(iter(self._lots[1:]), None)
        if not (isinstance(rival, _Lot) and rival.tool.read_only and rival.confidence > FAINT):
            return False
        return answer.answered and 0 < answer.confidence < rival.confidence

    def _invite(self, bidders: Sequence[Tool]) -> None:
        self._lots += [_Lot(tool, bid) for tool in bidders if (bid := self._bid(tool))]
        if len(self._lots) > 1:
            self._lots.sort(key=self._rank)

    def _rank(self, lot: _Lot | Offer) -> tuple[float, int]:
        return -lot.confidence, self._bidders.index(lot.tool) if isinstance(lot, _Lot) else -1

    def _bid(self, tool: Tool) -> Bid | None:
        """The tool's bid, if it makes one that is strong enough."""
        try:
            if tool.bidder is None or (bid := tool.bidder(self._request)) is None:
                return None
            least = FAINT if tool.read_only else SURE
            strong = bid.confidence >= least
        except Exception as error:  # one broken bidder must not silence the other tools
            summary = f"{tool.name} could not bid: {disclose(error, tool.name)}"
            self._notes.append(Step("error", summary, {"tool": tool.name}))
            return None
        summary = f"{tool.name} bids {bid.confidence:.2f}"
        summary += "" if strong else f", short of the {least:.2f} it needs"
        summary += f": {bid.reason}" if bid.reason else ""
        self._notes.append(Step("bid", summary, {"tool": tool.name, "confidence": bid.confidence}))
        return bid if strong else None
