"""Has a provider take a compound request part by part, within one run of the loop.

So hooks see the request whole, and its parts may each go to a different ability.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolResult
from lmm_agent.core.confidence import SURE
from lmm_agent.core.provider import Decider, Provider, Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.planning.conjuncts import OwningUp
from lmm_agent.planning.goal import OPERATION, Goal

if TYPE_CHECKING:
    from lmm_agent.planning.placeholders import Bindings

# Spares most requests the reading of their clauses: a new one has a word, and something after it.
_MAY_BE_COMPOUND = re.compile(
    r"\n|(?:[,;.?!]|\b(?:and|then|also|plus))\s+[^\W\d]+\W+\w", re.IGNORECASE
)

_DOCUMENTS, _WEB = "search_documents", "search_web"


@dataclass(frozen=True, slots=True)
class InParts:
    """``provider`` must decide at no cost, as it is also asked who would take each part."""

    provider: Provider
    has_documents: Callable[[], bool]

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        text = without_greeting(without_closing(request.text))
        if _MAY_BE_COMPOUND.search(text) or OPERATION.search(text):
            return _Reading(self, request, tools)
        return self.whole(request, tools)

    def whole(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        """The decider of a request that is asked as it stands."""
        decider = self.provider.begin(request, tools)
        return OwningUp(decider, request.text) if " and " in request.text.lower() else decider

    async def goals(self, request: Request, tools: Mapping[str, Tool]) -> list[Goal]:
        """The parts of a request, or none if it is to be asked as it stands."""
        from lmm_agent.planning.splitting import split, with_calculation

        alone = replace(request, conversation=None)  # or a trial would use up a pending call
        goals = await split(
            without_greeting(request.text), partial(self._taker, alone, tools), request.now
        )
        if not goals and (goals := with_calculation(without_closing(request.text), request.now)):
            texts = request.text, goals[0].description
            takers = [await self._taker(alone, tools, text) for text in texts]
            # "Order 3 boxes plus 2" is for its tool to read.
            return goals if all(t is None or (t.read_only and t.bidder) for t in takers) else []
        return [] if goals and await self._is_parsed_whole(alone, tools) else goals

    async def _is_parsed_whole(self, request: Request, tools: Mapping[str, Tool]) -> bool:
        """Whether a read-only tool with a grammar of its own is sure of all of it."""
        decision = await self.provider.begin(request, tools).decide(())
        bids = (step.data for step in decision.trace if step.kind == "bid")
        sure = (tools[bid["tool"]] for bid in bids if bid["confidence"] >= SURE)
        return any(tool.read_only and tool.bidder is not None for tool in sure)

    async def _taker(self, request: Request, tools: Mapping[str, Tool], text: str) -> Tool | None:
        idle = (_WEB,) if self.has_documents() else (_WEB, _DOCUMENTS)
        name = await _first_call(self.provider.begin(replace(request, text=text), tools), idle)
        return None if name in ("", _DOCUMENTS) else tools[name]


async def _first_call(decider: Decider, idle: Container[str]) -> str:
    """The name of the tool that would be called, or asked about, if the ``idle`` ones passed."""
    decision = await decider.decide(())
    while isinstance(decision, Turn) and decision.calls[0].name in idle:
        decision = await decider.decide([ToolResult(decision.calls[0], NotMine(""))])
    if isinstance(decision, Turn):
        return decision.calls[0].name
    return next((step.data["tool"] for step in decision.trace if step.kind == "ask"), "")


class _Reading:
    """Finds out, at the first decision, whether the request has parts."""

    def __init__(self, owner: InParts, request: Request, tools: Mapping[str, Tool]) -> None:
        self._owner, self._request, self._tools = owner, request, tools
        self._decider: Decider | None = None

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if self._decider is None:
            provider, request, tools = self._owner.provider, self._request, self._tools
            if goals := await self._owner.goals(request, tools):
                self._decider = _Parts(goals, provider, request, tools)
            else:
                self._decider = self._owner.whole(request, tools)
        return await self._decider.decide(results)


class _Parts:
    """Each part has a decider of its own, whose calls are handed on to the loop."""

    def __init__(
        self, goals: Sequence[Goal], provider: Provider, request: Request, tools: Mapping[str, Tool]
    ) -> None:
        from lmm_agent.planning.planner import Planner
        from lmm_agent.planning.progress import Progress

        self._provider, self._request, self._tools = provider, request, tools
        self._progress = Progress(Planner(goals), "{task}")
        self._left = self._progress.to_pursue()
        self._in_hand: tuple[Goal, Decider] | None = None
        self._kind = "plan"

    def _begin(self, scope: Bindings) -> Decider | None:
        """``None`` if the part fails because it cannot use a result."""
        from lmm_agent.planning.placeholders import UnusableResultError
        from lmm_agent.planning.results import question_of

        try:
            question = question_of(scope, self._request.now)
        except UnusableResultError as error:
            self._progress.answers[scope.goal] = Answer.refusal(str(error))
            return None
        self._progress.asked[scope.goal] = question.text
        part = replace(self._request, text=question.text)
        return question.decided_by(self._provider).begin(part, self._tools)

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        notes: list[Step] = []
        while True:
            if self._in_hand is None:
                if (scope := next(self._left, None)) is None:
                    return replace(self._progress.together(), kind=self._kind, trace=tuple(notes))
                if (begun := self._begin(scope)) is None:
                    continue
                notes.append(self._progress.opening(scope.goal))
                self._in_hand, results = (scope.goal, begun), ()
            goal, decider = self._in_hand
            decision = await decider.decide(results)
            notes += decision.trace
            if isinstance(decision, Turn):
                return replace(decision, trace=tuple(notes))
            self._progress.answers[goal], self._in_hand = decision, None
            if decision.kind == "question":  # or the next part would be taken for the reply
                self._kind, self._request = "question", replace(self._request, conversation=None)
