"""Where the provider meets calling: offers on behalf of every tool that bids by its schema."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lmm_agent.calling import responses
from lmm_agent.calling.call_plan import Argument, CallPlan, Intent, OpenSlot
from lmm_agent.calling.composition import Interpretation
from lmm_agent.calling.dialogue_policy import DialoguePolicy, Turns
from lmm_agent.calling.dialogue_state import DialogueState, load_plan
from lmm_agent.calling.follow_ups import Follower
from lmm_agent.calling.interpreter import Interpreter
from lmm_agent.calling.reply_parsing import ReplyParser
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolResult
from lmm_agent.core.confidence import SURE, UNLIKELY
from lmm_agent.core.disclosure import disclose
from lmm_agent.core.provider import Turn
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.lexicon import Lexicon, lexicon_of
from lmm_agent.semantics.replies import read_reply
from lmm_agent.teaching.store import Taught, taught_of

_INDEXES_KEPT = 16  # one for each caller who has lessons of their own

CLEAR_FIT = 0.82
"""A look-up that fits less clearly, or lacks a value, lets the tables and documents go first."""

Listed = Mapping[Tool, Mapping[str, Sequence[Any]]]
"""For each tool, the values of its parameters at this moment."""


class SchemaBidder:
    """Speaks for a set of tools. The ``profiles`` of the ``last`` bidder are used again."""

    def __init__(
        self, tools: Iterable[Tool], last: SchemaBidder | None = None, recall: Tool | None = None
    ) -> None:
        self._tools, self._recall = tuple(tools), recall
        self._listing = [tool for tool in self._tools if tool.values]
        self.profiles: Sequence[ToolProfile] = last.profiles if last else ()
        self._indexes: dict[object, tuple[object, ToolIndex]] = {}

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
        policy = DialoguePolicy(request, catalogue, DialogueState(None, catalogue), None)
        plan = load_plan(saved, catalogue)
        return Offer(policy.conduct([plan]), 1.0) if plan else None

    def _offer(self, request: Request, catalogue: ToolIndex) -> Offer:
        dialogue = DialogueState(request.conversation, catalogue)
        policy = DialoguePolicy(request, catalogue, dialogue, self._recall)
        reader = Interpreter(request.text, catalogue, dialogue.context, request.now)
        meaning = reader.as_said()
        plan = next(iter(meaning.plans), None)
        if dialogue.waiting:
            outcome = Follower(policy, dialogue.waiting, plan).follow(request.text)
            if isinstance(outcome, Answer):
                return Offer(_saying(outcome), 1.0)
            if outcome:
                return Offer(policy.conduct(outcome), 1.0)
        elif again := _repeated(request, dialogue, plan):
            return Offer(policy.conduct([again]), 1.0)
        if plan is None and (talk := _small_talk(request.text, catalogue)):
            dialogue.pass_over()
            return Offer(_saying(talk), SURE)
        if plan is None and reader.is_for_a_deed and (implied := reader.as_implied()).plans:
            meaning = replace(implied, steps=meaning.steps + implied.steps)
            plan = implied.plans[0]
        later = partial(_afterthought, policy, reader, meaning)
        if plan is None:
            return Offer(None, 0.0, meaning, later)
        return Offer(policy.conduct(meaning.plans), _bid(plan, reader), meaning, later)

    def _catalogue_for(self, lexicon: Lexicon, taught: Taught, values: Listed) -> ToolIndex:
        indexes = self._indexes  # read once, as other threads may replace it
        if (index := indexes.get((lexicon, taught))) is None or index[0] != values:
            tools = with_values(self._tools, values)
            index = values, ToolIndex(tools, lexicon, self.profiles, taught.examples)
            self.profiles = index[1].profiles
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
        meaning: Interpretation = Interpretation(),  # noqa: B008
        afterthought: partial[Offer | None] | None = None,
    ) -> None:
        self._turns, self._has_begun = turns, False
        self.confidence, self.afterthought = confidence, afterthought
        self.reason, self.steps = meaning.reason, meaning.steps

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


def _repeated(request: Request, dialogue: DialogueState, fresh: CallPlan | None) -> CallPlan | None:
    """The last call with another value, unless the message is a whole order of its own."""
    if not dialogue.last or (fresh and fresh.is_complete and fresh.acts and not fresh.doubt):
        return None
    return ReplyParser(request.now, dialogue.context).repeat(dialogue.last, request.text)


def _bid(plan: CallPlan, reader: Interpreter) -> float:
    """The documents and tables go first where they may well know what is wanted."""
    if plan.acts:
        is_vague = plan.doubt and not plan.intents[0].arguments and not reader.is_order
        return UNLIKELY if is_vague else max(plan.confidence, SURE)
    is_clear = plan.is_complete and plan.confidence >= CLEAR_FIT
    is_one_tool = len({intent.profile for intent in plan.intents}) == 1
    return UNLIKELY if is_one_tool and not is_clear else plan.confidence


def _afterthought(
    policy: DialoguePolicy, reader: Interpreter, meaning: Interpretation
) -> Offer | None:
    """A likely tool, or else the one to hand over to."""
    if not meaning.plans and (implied := reader.as_implied()).plans:
        return Offer(policy.conduct(implied.plans), UNLIKELY, implied)
    helper = next((p for p in policy.catalogue.profiles if p.tool.hand_over), None)
    if helper is None or meaning.is_objected or read_reply(policy.request.text):
        return None
    text = policy.request.text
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
    gaps = tuple(OpenSlot(s) for s in helper.slots if s.required and s is not slot)
    plan = CallPlan((Intent(helper, given, gaps),), UNLIKELY, doubt=responses.NOTHING_FITS)
    return Offer(policy.conduct([plan]), UNLIKELY)


def _small_talk(text: str, catalogue: ToolIndex) -> Answer | None:
    reply = read_reply(text)
    if reply not in ("greeting", "thanks", "farewell", "help"):
        return None
    said = responses.abilities(catalogue.profiles) if reply == "help" else responses.say(reply)
    return Answer(answered=True, text=said, kind="social", confidence=1.0)


def current_values(tools: Iterable[Tool]) -> tuple[Listed, list[Step]]:
    """The values, and a step for each tool whose function failed."""
    listed, faults = {}, []
    for tool in tools:
        try:
            listed[tool] = {n: tuple(v() if callable(v) else v) for n, v in tool.values.items()}
        except Exception as error:  # one broken function must not silence the other tools
            summary = f"{tool.name} could not list its values: {disclose(error, tool.name)}"
            faults.append(Step("error", summary, {"tool": tool.name}))
    return listed, faults


def with_values(tools: Iterable[Tool], listed: Listed) -> Iterator[Tool]:
    """Each tool as if its schema had its values. One that has none to take is left out."""
    for tool in tools:
        if not tool.values:
            yield tool
        elif tool in listed and all(listed[tool].values()):
            properties = dict(tool.parameters["properties"])
            properties |= {n: _closed(properties[n], values) for n, values in listed[tool].items()}
            yield replace(tool, parameters={**tool.parameters, "properties": properties})


def _closed(schema: Mapping[str, Any], values: Sequence[Any]) -> dict[str, Any]:
    if schema.get("type") == "array":
        return {**schema, "items": {**schema.get("items", {}), "enum": [*values]}}
    return {**schema, "enum": [*values]}
