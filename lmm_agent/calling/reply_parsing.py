"""Reads a reply as values: for the gaps of a call, or in place of what it was given."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from lmm_agent.calling.anaphora import Antecedents, Referent, find_mentions, names_a_thing
from lmm_agent.calling.call_plan import Argument, CallPlan, Intent, OpenSlot, for_each_referent
from lmm_agent.calling.candidates import CandidateValue, find_candidates, of_words
from lmm_agent.calling.message_analysis import AnalysedMessage, analyse_message
from lmm_agent.calling.responses import first_gap
from lmm_agent.calling.slot_filling import Option, best_filling, find_options, spent_by
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.vocabulary import denying_words, listed, listed_terms, verb_classes
from lmm_agent.language.annotator import moments_in
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.semantics.messages import members, span
from lmm_agent.semantics.preambles import act_phrases, phrase_end
from lmm_agent.semantics.replies import after_phrases, correction_in

FREE_ROLES = ("message", "subject", "title", "reason")
"""The slots that take any text."""

_WORDY = ("phrase", "text")
_SAYS_MORE = "the reply may say more"
_MOSTLY = 0.3  # of the uses of a noun


class Values(NamedTuple):
    """What a reply gives. With a ``doubt`` it may have meant something else."""

    options: Sequence[Option] = ()
    doubt: str = ""

    def __bool__(self) -> bool:
        return bool(self.options)


@dataclass(frozen=True, slots=True)
class ReplyParser:
    """Reads replies at one moment of a conversation. Some tool has each of the ``known`` terms."""

    now: datetime
    context: Antecedents
    known: Container[str] = ()

    def complete(self, plan: CallPlan, text: str) -> CallPlan | None:
        """The plan with the reply's values, or ``None`` if the text is no such reply."""
        intent = plan.open_intent
        rest = correction_in(text)
        if rest and (changes := self.changes(intent, rest)):
            rivals = self._values(intent, [gap.slot for gap in intent.gaps], rest)
            lead = sum(o.cue for o in changes.options) - sum(o.cue for o in rivals.options)
            if not rivals or lead > 0:
                return _given(plan, intent, changes) if len(plan.intents) == 1 else None
            if not lead:  # "no, 3" may be the answer, or may change another number
                return None
        gap = first_gap(intent)
        text = rest if rest and gap.slot.role not in FREE_ROLES else text
        if gap.said and gap.slot.role == "moment":
            found = self._amended(intent, gap, text)
        else:
            asked = self._values(intent, [gap.slot], text)
            every = self._values(intent, [gap.slot for gap in intent.gaps], text)
            is_labelled = any(o.slot is not gap.slot and o.cue > 1 for o in every.options)
            found = asked if asked and len(every.options) < 2 and not is_labelled else every
        return _given(plan, intent, found) if found else None

    def amend(self, plan: CallPlan, text: str) -> CallPlan | None:
        """A plan of one call with other values, if the text is such values."""
        rest = correction_in(text) or text
        found = self.changes(plan.intents[-1], rest)
        is_remark = found.doubt == _SAYS_MORE and not correction_in(text)
        if is_remark and any(option.slot.role == "id" for option in found.options):
            return None  # "it cost 250" names no other order
        is_single = len(plan.intents) == 1
        return _given(plan, plan.intents[0], found) if found and is_single else None

    def repeat(self, intent: Intent, text: str) -> CallPlan | None:
        """The call with one value changed, if the text is as in "and Lima?".

        Ordinary words are no such value, since "and the opening hours?" starts another subject.
        """
        text = without_courtesy(text)
        if not (rest := after_phrases(text, "repeats") or after_phrases(text, "corrections")):
            return None
        replies = (self._values(intent, [a.slot], rest.rstrip("?")) for a in intent.arguments)
        wholly = (
            o for found in replies if "may say more" not in found.doubt for o in found.options
        )
        options = sorted(
            (o for o in wholly if o.candidate.kind not in _WORDY), key=lambda o: -o.score
        )
        if not after_phrases(text, "repeats"):  # "make that 350" is still about the same thing
            options = [o for o in options if o.slot.role != "id" or o.cue > 0] or options
        if not options or any(rival.score == options[0].score for rival in options[1:]):
            return None
        plan = _given(CallPlan((intent,), 1.0), intent, Values(options[:1]))
        return plan.doubted("the request does not say what to do") if plan.acts else plan

    def changes(self, intent: Intent, text: str) -> Values:
        """The text as new values, if one of them is for an argument that was already given."""
        is_number = text.strip(" .!?").isdigit()  # which takes the place of no code or name
        given = [
            a.slot
            for a in intent.arguments
            if a.slot.role not in FREE_ROLES
            and (
                a.slot.is_numeric
                or a.slot.role == "moment"
                or str(a.value).isdigit()
                or not is_number
            )
        ]
        tries = [
            self._values(intent, slots, text)
            for slots in (given, given + [g.slot for g in intent.gaps])
        ]
        apt = [found for found in tries if any(o.slot in given for o in found.options)]
        return max(apt, key=lambda found: len(found.options), default=Values())

    def _amended(self, intent: Intent, gap: OpenSlot, text: str) -> Values:
        """A reply may give only the part of a time that was unclear: "3pm", "pm" or "4 May"."""
        slots = [gap.slot for gap in intent.gaps]
        day, _, clock = gap.said.partition(" at ")
        for whole in (f"{gap.said} {text}", f"{day} at {text}", f"{text} at {clock}"):
            found = self._values(intent, slots, whole)
            if found and not found.doubt and not any(option.doubt for option in found.options):
                return found
        found = self._values(intent, slots, text)
        had_day = any(moment.first for moment in moments_in(gap.said, self.now))
        times = (o.candidate for o in found.options if o.candidate.kind == "moment")
        return Values() if had_day and any(time.value.first is None for time in times) else found

    def _values(self, intent: Intent, slots: Sequence[Slot], text: str) -> Values:
        profile = intent.profile
        message = analyse_message(text.strip(), profile.vocabulary, profile.lexicon)
        if not (message.words and slots) or _is_no_reply(message):
            return Values()
        candidates = find_candidates(message, self.now)
        needed = [replace(slot, required=True) for slot in slots]
        if len(slots) == 1 and slots[0].type == "boolean":
            needed = [replace(needed[0], words=("on",))]  # so that a bare "yes" or "off" is read
        if len(slots) == 1 and not message.quoted:
            candidates += _whole_reply(message, slots[0].role)
        if not any(c.kind in ("number", "code", "quoted") for c in candidates):
            current = {
                name: value
                for name, value in intent.known.items()
                if any(s.name == name for s in slots)
            }
            candidates += find_mentions(message, self.context, current)
        _, options = find_options(message, profile, candidates, self.now, slots=needed)
        chosen = best_filling(options)
        if (doubt := _doubt(message, intent, chosen, self.known)) is None:
            return Values()
        return Values([o._replace(slot=slots[needed.index(o.slot)]) for o in chosen], doubt)


def _is_no_reply(message: AnalysedMessage) -> bool:
    """A question is none, though a value with a question mark may be: "Tuesday?"."""
    first = message.clauses[0]
    is_retraction = phrase_end(message.words, 0, act_phrases("retractions")) > 0
    return (
        first.is_question
        or is_retraction
        or first.force in ("prohibition", "contrast", "renunciation")
    )


def _doubt(
    message: AnalysedMessage, intent: Intent, chosen: Sequence[Option], known: Container[str]
) -> str | None:
    """What is unsure about taking a reply for these values, or ``None`` if it is not them."""
    rest = span(0, len(message.words)) & ~spent_by(chosen)
    strange = 0
    for at in members(rest):
        is_label = not message.senses[at].keys().isdisjoint(intent.profile.vocabulary)
        is_label = is_label or message.terms[at] in listed_terms("names", "light_verbs")
        is_command = at == message.clauses[0].at and verb_classes(message.terms[at])
        if (is_command and not is_label) or message.words[at] in denying_words() | {
            "but",
            "except",
        }:
            return None
        strange |= (message.content >> at & 1 and not is_label) << at
    head = message.clauses[0]
    if head.force == "order" and strange >> head.at & 1 and strange.bit_count() > 1:
        return None  # it is for another ability
    plain = [o for o in chosen if o.candidate.kind in _WORDY and o.slot.role not in FREE_ROLES]
    is_counted = any(
        o.candidate.kind == "number"
        and strange >> o.candidate.last & 1
        and message.words[o.candidate.last].endswith("s")
        and not message.is_verb(o.candidate.last)
        for o in chosen
    )
    is_open = not listed("pointing", "indefinite").isdisjoint(message.words)
    is_counted = is_counted or any(  # "the one from 2025" only describes
        o.candidate.kind == "number" and names_a_thing(o.slot) and _is_placed(message, o)
        for o in chosen
    )
    if ((strange or "one" in message.words) and is_counted) or (plain and (strange or is_open)):
        return None
    is_unsure = any(c.force in ("supposition", "question") for c in message.clauses)
    if strange or (rest and is_unsure) or _is_more_than_values(message, intent, chosen, rest):
        return _SAYS_MORE
    is_text = any(o.slot.role in FREE_ROLES and o.slot.is_open for o in chosen)
    if is_text and intent.profile.acts and not message.quoted:
        return "the reply may be meant for me, and not as the text"
    for option in chosen:
        if isinstance(option.value, Referent) and option.value.doubt:
            return option.value.doubt
    guesses = (o for o in plain if o.cue <= 0 and not _is_concrete(message, o, intent, known))
    return next((f'"{o.candidate.text}" may not be the {o.slot.name}' for o in guesses), "")


def _is_placed(message: AnalysedMessage, option: Option) -> bool:
    before = message.words[: option.candidate.first][-1:]
    return not {"at", "from", "in", "on", "since"}.isdisjoint(before)


def _is_more_than_values(
    message: AnalysedMessage, intent: Intent, chosen: Sequence[Option], rest: int
) -> bool:
    """A plain reply is as "it's order 7" or "on Monday". "The one from 2025" only describes."""
    if not intent.profile.acts:
        return False
    plain = listed("commands", "replying").union(
        *(listed("prepositions", option.slot.end) for option in chosen if option.slot.end)
    )
    plain |= {"one"} if any(option.candidate.kind == "choice" for option in chosen) else set()
    return "?" in message.gaps[-1] or any(
        message.words[at] not in plain
        and (not message.terms[at] or intent.profile.vocabulary.isdisjoint(message.senses[at]))
        for at in members(rest & ~message.polite)
    )


def _is_concrete(
    message: AnalysedMessage, option: Option, intent: Intent, known: Container[str]
) -> bool:
    """Whether plain words are all of a reply and end in a concrete noun, as "the kitchen" does."""
    found, lexicon = option.candidate, intent.profile.lexicon
    is_whole = found.last == len(message.words) and all(
        word in listed("links", "articles") | listed("links", "weak_leads")
        or message.polite >> at & 1
        for at, word in enumerate(message.words[: found.first])
    )
    noun = message.words[-1]
    concrete = sum(
        lexicon.noun_classes(noun).get(name, 0) for name in listed("pointing", "concrete")
    )
    return (
        is_whole
        and (concrete >= _MOSTLY or message.terms[-1] in known)
        and "adverb" not in lexicon.word_classes(noun)
    )


def _whole_reply(message: AnalysedMessage, role: str) -> list[CandidateValue]:
    count, head = len(message.words), message.clauses[0]
    is_title = message.text.rstrip("?.").istitle() and all(message.terms) and not message.polite
    if role in ("place", "person", "name", "other") and is_title:
        return [of_words(message, "name", 0, count)]  # "Bath" opens no sentence
    is_for_me = head.force == "order" and "me" in message.words[head.at : head.at + 2]
    if role not in FREE_ROLES or (count > 1 and (is_for_me or head.is_asked)):
        return []
    text = message.text
    return [replace(of_words(message, "quoted", 0, count), text=text, value=text)]


def _given(plan: CallPlan, asked: Intent, found: Values) -> CallPlan:
    """The values go to every call of that tool which lacks them."""
    intents: list[Intent] = []
    for intent in plan.intents:
        open_slots = {gap.slot for gap in intent.gaps}
        own = [o for o in found.options if intent is asked or o.slot in open_slots]
        why = "it is the reply to the question"
        intent = (
            intent.given(*(Argument(o.slot, o.value, o.candidate.text, why) for o in own))
            if own
            else intent
        )
        if doubted := [OpenSlot(o.slot, o.doubt, o.candidate.text) for o in own if o.doubt]:
            kept = (a for a in intent.arguments if all(a.slot is not gap.slot for gap in doubted))
            intent = replace(intent, arguments=tuple(kept), gaps=(*doubted, *intent.gaps))
        intents += for_each_referent(intent)[: None if len(plan.intents) == 1 else 1]
    is_harmless = asked.profile.tool.read_only
    return replace(plan, intents=tuple(intents)).doubted("" if is_harmless else found.doubt)
