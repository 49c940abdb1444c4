"""Takes a plan as far as one turn can: look things up, ask, propose, and at last run it."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from lmm_agent.calling import responses
from lmm_agent.calling.call_plan import CallPlan, Intent
from lmm_agent.calling.dialogue_state import DialogueState, Waiting, Wanted, saved_plan
from lmm_agent.calling.execution import Execution
from lmm_agent.calling.gaps import Filler
from lmm_agent.calling.responses import say
from lmm_agent.calling.speech_acts import CONDITIONAL
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.outcome import failure
from lmm_agent.core.plain import plain_data
from lmm_agent.core.provider import Turn
from lmm_agent.core.readable import inline
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool

_T = TypeVar("_T")
Turns: TypeAlias = Generator[Turn, Sequence[ToolResult], _T]


@dataclass(frozen=True, slots=True)
class DialoguePolicy:
    """``recall`` is the tool that answers from what the caller had remembered."""

    request: Request
    catalogue: ToolIndex
    dialogue: DialogueState
    recall: Tool | None

    def conduct(self, plans: Sequence[CallPlan]) -> Turns[Answer | NotMine]:
        """The first plan is the likeliest, and the others are offered beside it."""
        plan, *others = plans
        if not plan.is_complete:
            filler = Filler(self.request, self.catalogue, self.dialogue.context, self.recall)
            filled = yield from filler.fill(plan)
            if filled is None:
                words = f'"{plan.selection.words}"' if plan.selection else "that"
                return NotMine(
                    say("no_match", deed=responses.describe(plan.open_intent), words=words)
                )
            plan = filled
        if not plan.is_complete:
            return self.ask(Waiting("choice" if others else "value", [plan, *others]))
        found = ""
        if plan.condition:
            checked = yield from self._check(plan)
            if isinstance(checked, Answer):
                return checked
            plan, found = checked
        if self.unagreed(plan) is not None:
            return self.ask(
                Waiting("consent", [plan, *others]), found=found, condition=plans[0].condition
            )
        return (yield from self._run(plan))

    def unagreed(self, plan: CallPlan) -> int | None:
        """The place of the first call that needs the caller's "yes" and does not have it."""
        asks = self.dialogue.is_kept and not self.request.has_approver
        for index, intent in enumerate(plan.intents):
            tool = intent.profile.tool
            is_harmless = tool.read_only and (intent.arguments or len(plan.intents) > 1)
            if not intent.is_agreed and (
                (plan.doubt and not is_harmless) or (tool.confirm and asks)
            ):
                return index
        return None

    def ask(
        self, waiting: Waiting, frame: str = "", *, found: str = "", condition: str = ""
    ) -> Answer:
        """Put the question that the plan waits on, within one of the replies if ``frame`` says."""
        self.dialogue.wait(waiting)
        plan = waiting.plans[0]
        index = self.unagreed(plan) if waiting.wanted == "consent" else None
        intent = plan.open_intent if index is None else plan.intents[index]
        text = _question(waiting.wanted, intent, waiting.plans)
        if found:
            from lmm_agent.calling.conditions import claim_in

            text = say("unchecked", claim=claim_in(condition), found=found, question=text)
        text = say(frame, question=text) if frame else text
        data = {"tool": intent.profile.tool.name, "missing": [g.slot.name for g in intent.gaps]}
        step = Step("ask", text, {**data, "doubt": plan.doubt})
        proposal = None if index is None else intent.call()
        trace = (*plan.steps(), step)
        return Answer(answered=False, text=text, kind="question", proposal=proposal, trace=trace)

    def _check(self, plan: CallPlan) -> Turns[Answer | tuple[CallPlan, str]]:
        """The plan without its condition, and what was found if that did not settle it."""
        from lmm_agent.calling.conditions import find_check, is_met

        action, now = next(i for i in plan.intents if i.profile.acts), self.request.now
        deed = responses.describe(action)
        check = find_check(plan.condition, action, self.catalogue, now)
        if check is None or len({intent.profile for intent in plan.intents}) < len(plan.intents):
            return Answer.refusal(say("not_done", deed=deed, reason=CONDITIONAL))
        (result,) = yield Turn([check.call()])
        if problem := failure(result):
            return Answer.refusal(say("not_done", deed=deed, reason=problem.rstrip(".")))
        value = result.value.value if isinstance(result.value, Answer) else result.value
        met, found = is_met(plan.condition, check, value, now), inline(value).rstrip(".")
        if met is False:
            self.dialogue.note([(check, result.call.arguments, value)])
            return Answer.refusal(say("unmet", deed=deed, condition=plan.condition, found=found))
        plan = replace(plan, condition="")
        if met and len(plan.intents) > 1:
            return plan.doubted("the condition may hold for only one of the steps"), ""
        return (plan, "") if met else (plan.doubted("the condition may not hold"), found)

    def _run(self, plan: CallPlan) -> Turns[Answer | NotMine]:
        if all(intent.is_agreed for intent in plan.intents):
            plan = replace(plan, confidence=1.0)
        execution, notes = Execution(plan), tuple(plan.steps())
        is_agreed = all(i.is_agreed for i in plan.intents if i.profile.tool.confirm)
        results: Sequence[ToolResult] = ()
        while calls := execution.advance(results):
            if self.request.has_approver:
                notes += tuple(_sequel(call, rest) for call, rest in execution.sequels())
            results = yield Turn(calls, trace=notes, is_agreed=is_agreed)
            notes = ()
        first, *others = plan.intents
        if not others and first.profile.tool.read_only and isinstance(results[0].value, NotMine):
            return results[0].value
        if self.dialogue.is_kept:
            self.dialogue.note(execution.made())
        answer = execution.answer()
        if plan.doubt and answer.answered and not any(i.is_agreed for i in plan.intents):
            text = say("closest", deed=responses.describe(plan.intents[-1]), found=answer.text)
            return Answer.refusal(text)
        return answer


def _sequel(call: ToolCall, plan: CallPlan) -> Step:
    """What is to follow a call, should its approval be deferred."""
    later = responses.listing(map(responses.describe, plan.intents[1:]), "and")
    data = {"tool": call.name, "arguments": plain_data(call.arguments), "plan": saved_plan(plan)}
    return Step("sequel", f"after {call.name}: {later}", data)


def _question(wanted: Wanted, intent: Intent, plans: Sequence[CallPlan]) -> str:
    deeds = [responses.describe(plan.intents[-1]) for plan in plans]
    if wanted == "value":
        asked = responses.question(intent)
        is_unconfirmed = plans[0].doubt == responses.ONLY_IMPLIED
        return (
            say("in_order_to", deed=responses.describe(intent), question=asked)
            if is_unconfirmed
            else asked
        )
    if wanted == "choice":
        return say("either", choices=responses.listing(deeds, "or"))
    if plans[0].doubt == responses.NOTHING_FITS:
        return say("hand_over", question=responses.proposal(replace(intent, arguments=())))
    text = responses.proposal(intent)
    if plans[0].ignored:
        text = say("unused", words=plans[0].ignored, question=text)
    return (
        say("or_else", question=text, choices=responses.listing(deeds[1:], "or"))
        if deeds[1:]
        else text
    )
