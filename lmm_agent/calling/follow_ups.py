"""What a message does to the question that waits for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmm_agent.calling.anaphora import place_named
from lmm_agent.calling.call_plan import CallPlan, ListChoice, ResultOf
from lmm_agent.calling.dialogue_policy import DialoguePolicy
from lmm_agent.calling.dialogue_state import Waiting
from lmm_agent.calling.gaps import selectable
from lmm_agent.calling.message_analysis import analyse_message
from lmm_agent.calling.reply_parsing import FREE_ROLES, ReplyParser
from lmm_agent.calling.responses import first_gap, say
from lmm_agent.core.answer import Answer
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.semantics.messages import members, read_message
from lmm_agent.semantics.preambles import act_phrases, phrase_end
from lmm_agent.semantics.replies import Reply, read_reply

MOST_DETOURS, MOST_MISSES = 3, 2
"""The side questions that a question outlasts, and how often it is put again."""

Outcome = Sequence[CallPlan] | Answer | None
"""The plans to go on with, the reply to give, or ``None`` if the message is about other things."""


@dataclass(frozen=True, slots=True)
class Follower:
    """``fresh`` is what the message would come to if nothing waited."""

    policy: DialoguePolicy
    waiting: Waiting
    fresh: CallPlan | None

    def follow(self, text: str) -> Outcome:
        waiting, reply = self.waiting, read_reply(text)
        is_flag = waiting.wanted == "value" and self._gap_type() == "boolean"
        if reply is not None and not (is_flag and reply in ("yes", "no")):
            return self._to_reply(reply)
        if not self._takes_any_text():
            text = without_greeting(without_closing(text))
        said = read_message(text)
        clauses = said.clauses
        if phrase_end(said.words, 0, act_phrases("searching")) and len(clauses) == 1:
            return self.policy.ask(waiting, "pause")
        is_order = any(clause.force in ("order", "wish") for clause in clauses)
        is_reply = not self._is_new_request(is_order=is_order) and not any(
            clause.force in ("prohibition", "renunciation") for clause in clauses[:1]
        )
        if is_reply and (plans := self._to_values(text)):
            doubt = "other things were said since the question" if waiting.detours else ""
            return [plan.doubted(doubt if plan.acts else "") for plan in plans]
        if self.fresh and self.fresh.acts:
            return None
        is_question = any(clause.force in ("question", "permission") for clause in clauses)
        if is_question or self.fresh:
            if waiting.detours < MOST_DETOURS:
                later = replace(waiting, detours=waiting.detours + 1)
                self.policy.dialogue.wait(later, is_aside=True)
            return None
        if is_order or waiting.detours:
            return None
        return self._again("a reply on the way was not understood")

    def _takes_any_text(self) -> bool:
        slots = (gap.slot for gap in self.waiting.plans[0].open_intent.gaps)
        return any(slot.role in FREE_ROLES and slot.is_open for slot in slots)

    def _gap_type(self) -> str:
        return first_gap(self.waiting.plans[0].open_intent).slot.type

    def _is_new_request(self, *, is_order: bool) -> bool:
        """A bare "order 7" may fit a look-up, but it is a reply. Any text may be a message."""
        if (fresh := self.fresh) is None or fresh.doubt:
            return False
        takes_any = self._takes_any_text()
        return (is_order and fresh.acts and bool(fresh.intents[0].arguments)) or (
            takes_any and fresh.is_complete
        )

    def _to_reply(self, reply: Reply) -> Outcome:
        waiting = self.waiting
        plan, *others = waiting.plans
        if reply in ("help", "farewell"):
            return None
        if reply in ("pause", "greeting", "thanks"):
            return self.policy.ask(waiting, "pause" if reply == "pause" else "")
        if waiting.wanted == "consent" and reply in ("yes", "all", "no"):
            if waiting.detours:  # the word may be meant for what was said since
                return (
                    self.policy.ask(replace(waiting, detours=0)) if reply != "no" else _withdrawn()
                )
            index = self.policy.unagreed(plan) or 0
            if reply != "no":
                return [_agreed(plan, index, to_all=reply == "all")]
            if (rest := _without(plan, index)) is not None:
                return [rest]
            return others or _withdrawn()
        if reply == "all" and waiting.wanted == "value" and self._can_select():
            return [replace(plan, selection=ListChoice("", is_all=True))]
        return _withdrawn() if reply in ("withdrawal", "no") else self._again()

    def _to_values(self, text: str) -> Sequence[CallPlan]:
        policy, waiting = self.policy, self.waiting
        parser = ReplyParser(policy.request.now, policy.dialogue.context, policy.catalogue)
        plan = waiting.plans[0]
        if len(waiting.plans) > 1 and (chosen := self._chosen(text)):
            return [chosen]
        if waiting.wanted == "choice":
            return []
        if waiting.wanted == "consent":
            amended = parser.amend(plan, text)
            return [amended.doubted("it was changed")] if amended else []
        if completed := parser.complete(plan, text):
            return [completed]
        message = read_message(text)
        is_phrase = all(clause.force == "fragment" for clause in message.clauses)
        if is_phrase and message.words[:1] == ("the",) and self._can_select():
            return [replace(plan, selection=ListChoice(text, may_miss=True))]
        return []

    def _can_select(self) -> bool:
        catalogue, context = self.policy.catalogue, self.policy.dialogue.context
        return selectable(self.waiting.plans[0], catalogue, context) is not None

    def _chosen(self, text: str) -> CallPlan | None:
        """The plan that a reply picks: by its place, or by words that no other tool has."""
        plans, catalogue = self.waiting.plans, self.policy.catalogue
        message = analyse_message(text, catalogue, catalogue.lexicon)
        if not all(clause.is_request or clause.force == "correction" for clause in message.clauses):
            return None
        said = [message.senses[at] for at in members(message.content)]
        places = {place_named(word, len(plans)) for word in message.words} - {None}
        if not said and len(places) == 1:
            fitting = [plan for at, plan in enumerate(plans) if at in places]
        else:
            fitting = [
                plan
                for plan in plans
                if said and all(not plan.intents[-1].profile.vocabulary.isdisjoint(s) for s in said)
            ]
        if len(fitting) != 1:
            return None
        (plan,) = fitting
        return _agreed(plan, 0, to_all=True) if plan.is_complete else plan

    def _again(self, doubt: str = "") -> Answer:
        waiting = self.waiting
        if waiting.misses >= MOST_MISSES:
            return Answer.refusal(say("given_up"))
        plans = [plan.doubted(doubt if plan.acts else "") for plan in waiting.plans]
        return self.policy.ask(replace(waiting, plans=plans, misses=waiting.misses + 1), "again")


def _withdrawn() -> Answer:
    return Answer.refusal(say("withdrawn"))


def _agreed(plan: CallPlan, index: int, *, to_all: bool) -> CallPlan:
    intents = (
        replace(intent, is_agreed=True) if to_all or at == index else intent
        for at, intent in enumerate(plan.intents)
    )
    return replace(plan, intents=tuple(intents))


def _without(plan: CallPlan, index: int) -> CallPlan | None:
    """The other calls, if there are any and none waits for another."""
    intents = plan.intents
    is_linked = any(
        i.after or any(isinstance(a.value, ResultOf) for a in i.arguments) for i in intents
    )
    rest = (*intents[:index], *intents[index + 1 :])
    return None if is_linked or not rest else replace(plan, intents=rest)
