"""Where the provider meets calling: offers on behalf of every tool that bids by its schema."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lmm_agent.calling import phrasing
from lmm_agent.calling.catalogue import Catalogue
from lmm_agent.calling.dialogue import Dialogue, load_plan
from lmm_agent.calling.exchange import Exchange, Turns
from lmm_agent.calling.interpreting import Interpreter
from lmm_agent.calling.listed_values import Listed, current_values, with_values
from lmm_agent.calling.pending import Listener
from lmm_agent.calling.plan import Argument, Gap, Intent, Plan
from lmm_agent.calling.planning import Proposal
from lmm_agent.calling.profile import Profile
from lmm_agent.calling.turns import Follower
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolResult
from lmm_agent.core.confidence import SURE, UNLIKELY
from lmm_agent.core.provider import Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.lexicon import Lexicon, lexicon_of
from lmm_agent.semantics.replies import read_reply
from lmm_agent.teaching.store import Taught, taught_of

_INDEXES_KEPT = 16  # one for each caller who has lessons of their own

CLEAR_FIT = 0.82
"""A look-up that fits less clearly, or lacks a value, lets the tables and documents go first."""


class Desk:
    """Speaks for a set of tools. What the ``last`` desk knew of them is used again."""

    def __init__(
        self, tools: Iterable[Tool], last: Desk | None = None, recall: Tool | None = None
    ) -> None:
        self._tools, self._recall = tuple(tools), recall
        self._listing = [tool for tool in self._tools if tool.values]
        self._known: Sequence[Profile] = last._known if last else ()
        self._indexes: dict[object, tuple[object, Catalogue]] = {}

    def offer(self, request: Request) -> Offer:
        """A reply goes to the question that waits for it, before it is read as a request."""
        values, faults = current_values(self._listing) if self._listing else ({}, [])
        offer = self._offer(
            request, self._catalogue_for(lexicon_of(request), taught_of(request), values)
        )
        offer.steps = (*faults, *offer.steps)
        return offer

    def resume(self, request: Request, saved: Mapping[str, Any]) -> Offer | None:
        """Carry out a plan that waited for approval, unless its tools have changed."""
        catalogue = self._catalogue_for(lexicon_of(request), taught_of(request), {})
        exchange = Exchange(request, catalogue, Dialogue(None, catalogue), None)
        plan = load_plan(saved, catalogue)
        return Offer(exchange.conduct([plan]), 1.0) if plan else None

    def _offer(self, request: Request, catalogue: Catalogue) -> Offer:
        dialogue = Dialogue(request.conversation, catalogue)
        exchange = Exchange(request, catalogue, dialogue, self._recall)
        reader = Interpreter(request.text, catalogue, dialogue.context, request.now)
        proposal = reader.as_said()
        plan = next(iter(proposal.plans), None)
        if dialogue.waiting:
            outcome = Follower(exchange, dialogue.waiting, plan).follow(request.text)
            if isinstance(outcome, Answer):
                return Offer(_saying(outcome), 1.0)
            if outcome:
                return Offer(exchange.conduct(outcome), 1.0)
        elif again := _repeated(request, dialogue, plan):
            return Offer(exchange.conduct([again]), 1.0)
        if plan is None and (talk := _small_talk(request.text, catalogue)):
            dialogue.pass_over()
            return Offer(_saying(talk), SURE)
        if plan is None and reader.is_for_a_deed and (implied := reader.as_implied()).plans:
            proposal = replace(implied, steps=proposal.steps + implied.steps)
            plan = implied.plans[0]
        later = partial(_afterthought, exchange, reader, proposal)
        if plan is None:
            return Offer(None, 0.0, proposal, later)
        return Offer(exchange.conduct(proposal.plans), _bid(plan, reader), proposal, later)

    def _catalogue_for(self, lexicon: Lexicon, taught: Taught, values: Listed) -> Catalogue:
        indexes = self._indexes  # read once, as other threads may replace it
        if (index := indexes.get((lexicon, taught))) is None or index[0] != values:
            tools = with_values(self._tools, values)
            index = values, Catalogue(tools, lexicon, self._known, taught.examples)
            self._known = index[1].profiles
            self._indexes = dict([*indexes.items(), ((lexicon, taught), index)][-_INDEXES_KEPT:])
        return index[1]


class Offer:
    """A lot in the auction. With a ``confidence`` of 0 it only lends its ``reason``.

    ``afterthought`` gives what is left to try when every lot has passed.
    """

    def __init__(
        self,
        turns: Turns[Answer | NotMine] | None,
        confidence: float,
        proposal: Proposal = Proposal(),  # noqa: B008
        afterthought: partial[Offer | None] | None = None,
    ) -> None:
        self._turns, self._has_begun = turns, False
        self.confidence, self.afterthought = confidence, afterthought
        self.reason, self.steps = proposal.reason, proposal.steps

    def decide(
        self, results: Sequence[ToolResult], notes: tuple[Step, ...]
    ) -> Turn | Answer | NotMine:
        """The next calls, the answer, or the reason why it passes."""
        assert self._turns is not None
        try:
            decision = self._turns.send(results) if self._has_begun else next(self._turns)
        except StopIteration as end:
            decision = end.value
        self._has_begun = True
        if isinstance(decision, Turn):
            return Turn(decision.calls, trace=notes + decision.trace, is_agreed=decision.is_agreed)
        return replace(decision, trace=notes + decision.trace) if notes else decision


def _saying(answer: Answer) -> Turns[Answer | NotMine]:
    yield from ()
    return answer


def _repeated(request: Request, dialogue: Dialogue, fresh: Plan | None) -> Plan | None:
    """The last call with another value, unless the message is a whole order of its own."""
    if not dialogue.last or (fresh and fresh.is_complete and fresh.acts and not fresh.doubt):
        return None
    return Listener(request.now, dialogue.context).repeat(dialogue.last, request.text)


def _bid(plan: Plan, reader: Interpreter) -> float:
    """The documents and tables go first where they may well know what is wanted."""
    if plan.acts:
        is_vague = plan.doubt and not plan.intents[0].arguments and not reader.is_order
        return UNLIKELY if is_vague else max(plan.confidence, SURE)
    is_clear = plan.is_complete and plan.confidence >= CLEAR_FIT
    is_one_tool = len({intent.profile for intent in plan.intents}) == 1
    return UNLIKELY if is_one_tool and not is_clear else plan.confidence


def _afterthought(exchange: Exchange, reader: Interpreter, proposal: Proposal) -> Offer | None:
    """A likely tool, or else the one to hand over to."""
    if not proposal.plans and (implied := reader.as_implied()).plans:
        return Offer(exchange.conduct(implied.plans), UNLIKELY, implied)
    helper = next((p for p in exchange.catalogue.profiles if p.tool.hand_over), None)
    if helper is None or proposal.is_objected or read_reply(exchange.request.text):
        return None
    text = exchange.request.text
    slot = next(
        (
            s
            for s in helper.slots
            if s.type == "string"
            and s.is_open
            and s.role in ("message", "reason", "subject", "other")
        ),
        None,
    )
    given = (Argument(slot, text, text, "it is the request"),) if slot else ()
    gaps = tuple(Gap(s) for s in helper.slots if s.required and s is not slot)
    plan = Plan((Intent(helper, given, gaps),), UNLIKELY, doubt=phrasing.NOTHING_FITS)
    return Offer(exchange.conduct([plan]), UNLIKELY)


def _small_talk(text: str, catalogue: Catalogue) -> Answer | None:
    reply = read_reply(text)
    if reply not in ("greeting", "thanks", "farewell", "help"):
        return None
    said = phrasing.abilities(catalogue.profiles) if reply == "help" else phrasing.say(reply)
    return Answer(answered=True, text=said, kind="social", confidence=1.0)
