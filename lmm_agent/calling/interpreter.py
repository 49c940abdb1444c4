"""What a message comes to: as it is said, once it is repaired, or by what it implies."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from functools import cached_property

from lmm_agent.calling.anaphora import Antecedents, find_mentions
from lmm_agent.calling.call_plan import CallPlan, Intent, ListChoice
from lmm_agent.calling.candidates import find_candidates
from lmm_agent.calling.composition import Interpretation, interpret, plan_of
from lmm_agent.calling.gaps import selectable
from lmm_agent.calling.message_analysis import AnalysedMessage, analyse_message
from lmm_agent.calling.reply_parsing import ReplyParser
from lmm_agent.calling.responses import ONLY_IMPLIED
from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.core.answer import Step
from lmm_agent.core.confidence import LIKELY
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.terms import split_words
from lmm_agent.semantics.messages import runs
from lmm_agent.semantics.repairs import Repair, find_repair


class Interpreter:
    """Reads one message for the tools of a catalogue."""

    def __init__(
        self, text: str, catalogue: ToolIndex, context: Antecedents, now: datetime
    ) -> None:
        self._catalogue, self._context, self._now = catalogue, context, now
        self._text = without_greeting(_unquoted(text.strip()))
        self._message = self._read(without_closing(self._text))

    @property
    def is_order(self) -> bool:
        """Whether it orders something or wishes for it."""
        return any(clause.force in ("order", "wish") for clause in self._message.clauses)

    @property
    def is_for_a_deed(self) -> bool:
        """Whether it may want something done, and is no mere question or list of keywords."""
        return any(c.force not in ("question", "fragment", "thanks") for c in self._message.clauses)

    def as_said(self) -> Interpretation:
        """The calls that it asks for in so many words."""
        if not self._message.words:
            return Interpretation()
        meaning = self._with_closing(self._interpret(self._message))
        is_sure = meaning.plans and not meaning.plans[0].doubt and meaning.plans[0].is_complete
        if not is_sure and (repair := find_repair(self._message)):
            return self._repaired(repair) or meaning
        return meaning

    def as_implied(self) -> Interpretation:
        """The calls that it is likely to want. Each has a doubt."""
        return self._implied

    @cached_property
    def _implied(self) -> Interpretation:
        return self._imply(self._message) if self._message.words else Interpretation()

    def _imply(self, message: AnalysedMessage) -> Interpretation:
        from lmm_agent.calling.implied_intents import find_likely

        candidates = [*find_candidates(message, self._now), *find_mentions(message, self._context)]
        plans, steps = [], []
        for one in find_likely(message, candidates, self._catalogue, self._now):
            plan = plan_of(one.hypothesis)
            plan = replace(plan, confidence=LIKELY, doubt=ONLY_IMPLIED, ignored=one.dropped)
            if one.thing:
                if selectable(plan, self._catalogue, self._context):
                    words = " ".join(message.written(*execution) for execution in runs(one.thing))
                    plan = replace(plan, selection=ListChoice(words, may_miss=one.is_named))
                elif not one.is_named:
                    continue
            name = one.hypothesis.profile.tool.name
            steps.append(Step("bid", f"{name} is likely", {"tool": name, "confidence": LIKELY}))
            plans.append(plan)
        return Interpretation(tuple(plans), steps=tuple(steps))

    def _read(self, text: str) -> AnalysedMessage:
        return analyse_message(text, self._catalogue, self._catalogue.lexicon)

    def _interpret(self, message: AnalysedMessage) -> Interpretation:
        return interpret(message, self._catalogue, self._now, self._context)

    def _with_closing(self, meaning: Interpretation) -> Interpretation:
        """A last "thanks" may be the value that is missing, or the end of a message."""
        bare = self._message.text
        if bare == self._text or (meaning.plans and not _may_take_more(meaning.plans[0], bare)):
            return meaning
        whole, last_word = self._interpret(self._read(self._text)), split_words(self._text)[-1].text
        values = (a.said for plan in whole.plans[:1] for a in plan.intents[-1].arguments)
        return whole if any(v.rstrip(".!?").endswith(last_word) for v in values) else meaning

    def _repaired(self, repair: Repair) -> Interpretation | None:
        """The rest is read alone, and the repair as if it were the next turn."""
        if not (rest := self._read(repair.rest)).words:
            return None
        meaning = self._interpret(rest)
        meaning = meaning if meaning.plans or repair.kind == "all" else self._imply(rest)
        if not meaning.plans or len((plan := meaning.plans[0]).intents) > 1:
            return None
        parser, mended = ReplyParser(self._now, self._context), None
        if repair.kind == "all" and selectable(plan, self._catalogue, self._context):
            mended = replace(plan, selection=ListChoice(repair.words, is_all=True))
        elif repair.kind == "meant" and (mended := parser.amend(plan, repair.words)):
            mended = mended.doubted("it was corrected" if plan.acts else "")
        elif repair.kind == "denied":
            denied = parser.changes(plan.intents[0], repair.words)
            if denied and all(self._is_rival(parser, plan.intents[0], o) for o in denied.options):
                mended = plan.doubted(denied.doubt if plan.acts else "")
        return replace(meaning, plans=(mended,)) if mended else None

    @staticmethod
    def _is_rival(parser: ReplyParser, intent: Intent, denied: Option) -> bool:
        """ "Ann, not Bo" chooses between like things. "The team, but not Bo" makes an exception."""
        for argument in (a for a in intent.arguments if a.slot is denied.slot):
            kinds = {o.candidate.kind for o in parser.changes(intent, argument.said).options}
            return argument.value != denied.value and denied.candidate.kind in kinds
        return False


def _may_take_more(plan: CallPlan, text: str) -> bool:
    messages = (a.said for a in plan.intents[-1].arguments if a.slot.role == "message" and a.said)
    ends_in_message = any(text.rstrip(".!?").endswith(said.rstrip(".!?")) for said in messages)
    return ends_in_message or not plan.is_complete


def _unquoted(text: str) -> str:
    is_wrapped = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1]
    return text[1:-1] if is_wrapped else text
