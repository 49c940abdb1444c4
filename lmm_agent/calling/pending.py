"""Asks for the arguments that a plan lacks, and reads a reply that gives or changes one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from lmm_agent.calling.candidates import Candidate, find_candidates, of_words, union
from lmm_agent.calling.english import (
    denying_openers,
    denying_words,
    listed_phrases,
    listed_terms,
    phrase_end,
    verb_classes,
)
from lmm_agent.calling.filling import best_filling
from lmm_agent.calling.mood import is_question
from lmm_agent.calling.options import Option, find_options
from lmm_agent.calling.plan import Argument, Gap, Intent, Plan
from lmm_agent.calling.wording import Wording, members, read_wording, span
from lmm_agent.language.annotator import moments_in
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.terms import split_words, word_terms

_FREE_ROLES = ("message", "subject", "title", "reason")


def question(plan: Plan) -> str:
    """What to ask for the first call that cannot be made yet."""
    intent = _waiting(plan)
    said = dict.fromkeys(gap.doubt for gap in intent.gaps if gap.doubt)
    doubts = "".join(f"{doubt[0].upper()}{doubt[1:]}. " for doubt in said)
    needs = " and ".join(map(_describe, intent.gaps))
    what = "What should it be?" if len(intent.gaps) == 1 else "What should they be?"
    return f"{doubts}{intent.profile.tool.name} needs {needs}. {what}"


def is_withdrawal(text: str) -> bool:
    """Whether a reply is no more than "no", "cancel" or "never mind"."""
    words, phrases = (
        read_wording(text, ()).words,
        listed_phrases("mood", "withdrawals", "thanks", "softeners"),
    )
    at = 0
    while (end := phrase_end(words, at, phrases)) > at:
        at = end
    return 0 < at == len(words)


def complete(plan: Plan, text: str, now: datetime) -> Plan | None:
    """The plan with the reply's values, or ``None`` if the text is not wholly such a reply."""
    intent = _waiting(plan)
    if (rest := _after(text, "corrections")) and (changes := _changes(intent, rest, now)):
        if len(plan.intents) > 1:
            return None
        rivals = _reply(intent, rest, now)
        lead = sum(o.cue for o in changes) - sum(o.cue for o in rivals)
        if not rivals or lead > 0:
            return Plan((_changed(intent, changes),), plan.confidence, plan.ignored)
        if not lead:  # "no, 3" may be the answer, or may change another number
            return None
    text = rest if rest and intent.gaps[0].slot.role not in _FREE_ROLES else text
    said = next((gap.said for gap in intent.gaps if gap.slot.role == "moment"), "")
    found = _amended(intent, said, text, now) if said else _reply(intent, text, now)
    if not found:
        return None
    intents = (_filled(i, found) if i.profile is intent.profile else i for i in plan.intents)
    return replace(plan, intents=tuple(intents))


def repeat(intent: Intent, text: str, now: datetime) -> Plan | None:
    """The call with one value changed, if the text is as in "and Lima?".

    Ordinary words are no such value, since "and the opening hours?" starts another subject.
    """
    text = without_courtesy(text)
    if not (rest := _after(text, "repeats") or _after(text, "corrections")):
        return None
    replies = (_reply(replace(intent, gaps=(Gap(a.slot),)), rest, now) for a in intent.arguments)
    options = [o for found in replies for o in found if o.candidate.kind not in ("phrase", "text")]
    options.sort(key=lambda option: -option.score)
    if not options or any(rival.score == options[0].score for rival in options[1:]):
        return None
    return Plan((_changed(intent, options[:1]),), 1.0)


def is_new_request(plan: Plan, text: str) -> bool:
    """Whether the text asks for the plan. A bare "savings" may fit a tool, but it is a reply."""
    said = word_terms(" ".join(a.said for intent in plan.intents for a in intent.arguments))
    is_reply = set(word_terms(text)) <= set(said) or (
        _after(text, "corrections") and not plan.intents[0].profile.acts
    )
    return plan.is_complete and not is_reply


def _after(text: str, name: str) -> str:
    """What follows the listed phrases that open the text, or "" if none does."""
    tokens, at = split_words(text), 0
    words = tuple(token.word for token in tokens)
    while (end := phrase_end(words, at, listed_phrases("joints", name))) > at:
        at = end
    return text[tokens[at - 1].end :].lstrip(" ,") if 0 < at < len(words) else ""


def _changes(intent: Intent, text: str, now: datetime) -> list[Option]:
    """The text as new values, if one of them is for an argument that was already given."""
    given = tuple(Gap(a.slot) for a in intent.arguments if a.slot.role not in _FREE_ROLES)
    tries = (_reply(replace(intent, gaps=gaps), text, now) for gaps in (given, given + intent.gaps))
    slots = {gap.slot for gap in given}
    return next((found for found in tries if any(o.slot in slots for o in found)), [])


def _changed(intent: Intent, found: Sequence[Option]) -> Intent:
    slots = {option.slot for option in found}
    kept = tuple(argument for argument in intent.arguments if argument.slot not in slots)
    gaps = tuple(Gap(a.slot) for a in intent.arguments if a.slot in slots)
    return _filled(replace(intent, arguments=kept, gaps=gaps + intent.gaps), found)


def _waiting(plan: Plan) -> Intent:
    return next(intent for intent in plan.intents if intent.gaps)


def _amended(intent: Intent, said: str, text: str, now: datetime) -> list[Option]:
    """A reply may give only the part of a time that was unclear: "3pm", "pm" or "4 May"."""
    day, _, clock = said.partition(" at ")
    for whole in (f"{said} {text}", f"{day} at {text}", f"{text} at {clock}"):
        found = _reply(intent, whole, now)
        if found and not any(option.doubt for option in found):
            return found
    found = _reply(intent, text, now)
    had_day = any(moment.first for moment in moments_in(said, now))
    times = (option.candidate for option in found if option.candidate.kind == "moment")
    return [] if had_day and any(time.value.first is None for time in times) else found


def _describe(gap: Gap) -> str:
    slot = gap.slot
    hint = (
        slot.description.rstrip(".")
        if slot.is_open
        else f"one of {', '.join(map(str, slot.choices.values()))}"
    )
    name = slot.name if slot.terms or len(slot.name) == 1 else f'"{slot.name}"'  # needs "to"
    return f"{name} ({hint})" if hint else name


def _reply(intent: Intent, text: str, now: datetime) -> list[Option]:
    profile, slots = intent.profile, [gap.slot for gap in intent.gaps]
    wording = read_wording(text.strip(), profile.vocabulary, profile.lexicon)
    if not wording.words or is_question(wording, wording.heads[0]):
        return []
    candidates = find_candidates(wording, now)
    needed = [replace(slot, required=True) for slot in slots]
    if len(slots) == 1 and slots[0].type == "boolean":
        needed = [replace(needed[0], words=("on",))]  # so that a bare "yes" or "off" is read
    if len(slots) == 1 and not wording.quoted:
        candidates += _whole_reply(wording, slots[0].role)
    _, options = find_options(wording, profile, candidates, now, slots=needed)
    chosen = best_filling(options)
    rest = list(members(((1 << len(wording.words)) - 1) & ~union(o.candidate for o in chosen)))
    for at in rest:
        is_label = not wording.senses[at].keys().isdisjoint(profile.vocabulary)
        is_label = is_label or wording.terms[at] in listed_terms("names", "light_verbs")
        is_meaningful = wording.content >> at & 1 and not is_label
        is_command = at == wording.heads[0].at and verb_classes(wording.terms[at]) and not is_label
        if is_meaningful or is_command or wording.words[at] in denying_words():
            return []
    return [option._replace(slot=slots[needed.index(option.slot)]) for option in chosen]


def _whole_reply(wording: Wording, role: str) -> list[Candidate]:
    count, head = len(wording.words), wording.heads[0]
    is_order = head.is_asked or bool(head.at < count and verb_classes(wording.terms[head.at]))
    is_denial = not denying_openers().isdisjoint(wording.words[:2])
    if (
        role == "place"
        and wording.text.rstrip("?.").istitle()
        and wording.content == span(0, count)
    ):
        return [of_words(wording, "name", 0, count)]  # "Bath" opens no sentence
    if role not in _FREE_ROLES or is_denial or (is_order and count > 1):
        return []
    text = wording.text
    return [replace(of_words(wording, "quoted", 0, count), text=text, value=text)]


def _filled(intent: Intent, found: Sequence[Option]) -> Intent:
    open_slots = {gap.slot for gap in intent.gaps}
    given = {option.slot: option for option in found if option.slot in open_slots}
    arguments = [
        Argument(o.slot, o.value, o.candidate.text, "it is the reply to the question")
        for o in given.values()
        if not o.doubt
    ]
    gaps = [gap for gap in intent.gaps if gap.slot not in given]
    gaps += [Gap(o.slot, o.doubt, o.candidate.text) for o in given.values() if o.doubt]
    return replace(intent, arguments=(*intent.arguments, *arguments), gaps=tuple(gaps))
