"""From a request to a plan: one clause or several, with whatever must be looked up first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lmm_agent.calling.candidates import union
from lmm_agent.calling.catalogue import Catalogue
from lmm_agent.calling.choosing import Choice, choose
from lmm_agent.calling.clauses import Clause, find_clauses, find_reference, same_thing
from lmm_agent.calling.english import listed_terms, verb_classes
from lmm_agent.calling.plan import Argument, Gap, Intent, Plan, ResultOf, add_intents
from lmm_agent.calling.reading import Reading
from lmm_agent.calling.wording import Wording, read_wording
from lmm_agent.core.answer import Step
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.terms import split_words

MOST_CLAUSES = 8
"""The most commands in one request."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """A plan, or perhaps the ``reason`` why a tool that was spoken of is not called."""

    plan: Plan | None
    reason: str
    steps: tuple[Step, ...]


def propose(text: str, catalogue: Catalogue, now: datetime) -> Proposal:
    """What the tools of a catalogue would do about a request."""
    text = without_greeting(_unquoted(text.strip()))
    proposal = _propose(bare := without_closing(text), catalogue, now)
    if bare == text or (proposal.plan and not _may_take_more(proposal.plan, bare)):
        return proposal
    # A last "thanks" may be the value that is missing, or the end of a message.
    whole, last_word = _propose(text, catalogue, now), split_words(text)[-1].text
    values = (a.said or "" for a in whole.plan.intents[-1].arguments) if whole.plan else ()
    return whole if any(v.rstrip(".!?").endswith(last_word) for v in values) else proposal


def _may_take_more(plan: Plan, text: str) -> bool:
    messages = (a.said for a in plan.intents[-1].arguments if a.slot.role == "message" and a.said)
    ends_in_message = any(text.rstrip(".!?").endswith(said.rstrip(".!?")) for said in messages)
    return ends_in_message or not plan.is_complete


def _propose(text: str, catalogue: Catalogue, now: datetime) -> Proposal:
    wording = read_wording(text, catalogue, catalogue.lexicon)
    if not wording.words:
        return Proposal(None, "", ())
    whole = choose(wording, catalogue, now)
    if whole.steps and len(wording.heads) > 1:
        clauses = find_clauses(wording, catalogue)
        if 1 < len(clauses) <= MOST_CLAUSES and (
            split := _in_steps(clauses, whole, catalogue, now)
        ):
            return split
    if not whole.reading:
        return Proposal(None, whole.reason, whole.steps)
    intents: list[Intent] = []
    add_intents(intents, whole.reading, frozenset())
    return Proposal(_plan(intents, [whole.reading]), "", whole.steps)


def _unquoted(text: str) -> str:
    is_wrapped = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1]
    return text[1:-1] if is_wrapped else text


def _in_steps(
    clauses: Sequence[Clause], whole: Choice, catalogue: Catalogue, now: datetime
) -> Proposal | None:
    """The request as several commands, if each clause is one."""
    if whole.reading is None and whole.is_objected:
        return None  # "don't copy it and delete it": the denial may cover every clause
    intents: list[Intent] = []
    readings: list[Reading] = []
    steps: list[Step] = []
    previous: range = range(0)
    for clause in clauses:
        wording = read_wording(clause.text, catalogue, catalogue.lexicon)
        reference = []
        if len(previous) == 1:
            before = intents[previous[0]].profile
            reference = find_reference(wording, previous[0], before.topics.keys() - before.verbs)
        choice = choose(wording, catalogue, now, reference)
        if len(previous) == 1 and not reference and _lacks_operand(choice):
            reference = find_reference(wording := _with_object(wording, catalogue), previous[0], ())
            choice = choose(wording, catalogue, now, reference)
        if not choice.reading:
            return _unfinished(clause, wording, whole, readings, choice)
        if readings and _ends_in_message(readings[-1]) and not clause.waits:
            reason = (
                f'"{clause.text}" may be more of the text, or a command. Put the text in quotes.'
            )
            return Proposal(None, reason, whole.steps)
        start = len(intents)
        previous = add_intents(
            intents, choice.reading, frozenset(range(start) if clause.waits else ())
        )
        intents[start:] = [_resolved(intent, intents) for intent in intents[start:]]
        readings.append(choice.reading)
        steps += choice.steps
    plan = _plan(intents, readings)
    is_one_tool = all(reading.profile is readings[0].profile for reading in readings)
    if whole.reading and not _has_links(intents) and _is_better(whole.reading, plan, is_one_tool):
        return None
    return Proposal(plan, "", tuple(steps))


def _lacks_operand(choice: Choice) -> bool:
    """Whether it is like "then divide by 4", which goes on from the result before."""
    if not (reading := choice.reading) or reading.profile.acts or len(reading.missing) != 1:
        return False
    profile = reading.profile
    is_sum = not listed_terms("names", "operations").isdisjoint(profile.verbs)
    return is_sum and len(profile.slots) == 2 and all(slot.is_numeric for slot in profile.slots)


def _with_object(wording: Wording, catalogue: Catalogue) -> Wording:
    end = wording.tokens[wording.heads[0].at].end
    return read_wording(
        f"{wording.text[:end]} it{wording.text[end:]}", catalogue, catalogue.lexicon
    )


def _has_links(intents: Sequence[Intent]) -> bool:
    return any(isinstance(a.value, ResultOf) for intent in intents for a in intent.arguments)


def _is_better(whole: Reading, plan: Plan, is_one_tool: bool) -> bool:
    """Read as a whole, later clauses may lend values to one call, or borrow them from the first."""
    if whole.missing:
        return False
    if not plan.is_complete:
        return is_one_tool or not whole.account.ignored
    if not is_one_tool:
        return False
    # Clauses that each stand alone keep their own arguments, unless they only narrow one search.
    stand_alone = any(slot.required for slot in whole.profile.slots)
    is_same_count = len(whole.rows) == len(plan.intents)
    return not (
        stand_alone and (whole.account.ignored_values or (whole.profile.acts and is_same_count))
    )


def _unfinished(
    clause: Clause, wording: Wording, whole: Choice, readings: Sequence[Reading], choice: Choice
) -> Proposal | None:
    """With one command that no tool takes, none is run, unless one call covers them all."""
    if not readings or (whole.reading and not _drops_command(whole.reading, clause)):
        return None
    reason = choice.reason or f"No tool fits {wording.quote(wording.content) or clause.text}."
    return Proposal(None, f"Nothing was run. {reason}", (*whole.steps, *choice.steps))


def _drops_command(whole: Reading, clause: Clause) -> bool:
    wording = whole.account.scene.wording
    head = next(head for head in wording.heads if head.start == clause.first)
    deeds = verb_classes(wording.terms[head.at])
    is_action = bool(deeds) and not any(deed.startswith("looking") for deed in deeds)
    is_command = is_action or (wording.is_verb(head.at) and whole.profile.acts)
    return is_command and bool(whole.account.ignored >> head.at & 1)


def _ends_in_message(reading: Reading) -> bool:
    """Whether a clause ends in unquoted text, which the next clause may only be more of."""
    last = len(reading.account.scene.wording.words)
    texts = (o for o in reading.account.chosen if o.candidate.kind == "text")
    return any(o.slot.role == "message" and o.candidate.last == last for o in texts)


def _resolved(intent: Intent, earlier: Sequence[Intent]) -> Intent:
    """Make "it" the thing that the call before worked on, if any, and else that call's result."""
    arguments, gaps = [], list(intent.gaps)
    for argument in intent.arguments:
        if not (isinstance(argument.value, ResultOf) and argument.said):
            arguments.append(argument)
            continue
        things = same_thing(argument.slot, argument.said, earlier[argument.value.index])
        if len(things) > 1:
            either = " or ".join(repr(thing.value) for thing in things)
            gaps.append(Gap(argument.slot, f'"{argument.said}" may be {either}'))
        elif things:
            why = "it is what the step before worked on"
            arguments.append(Argument(argument.slot, things[0].value, argument.said, why))
        else:
            arguments.append(argument)
    return replace(intent, arguments=tuple(arguments), gaps=tuple(gaps))


def _plan(intents: Sequence[Intent], readings: Sequence[Reading]) -> Plan:
    confidence = min(1.0, *(reading.score for reading in readings))
    return Plan(tuple(intents), confidence, ", ".join(filter(None, map(_owned_up, readings))))


def _owned_up(reading: Reading) -> str:
    account = reading.account
    dropped = account.ignored if reading.profile.acts else union(account.ignored_values)
    return account.scene.wording.quote(dropped) if dropped else ""
