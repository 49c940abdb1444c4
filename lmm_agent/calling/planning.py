"""From a request to a plan: one clause or several, with whatever must be looked up first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lmm_agent.calling.candidates import union
from lmm_agent.calling.catalogue import Catalogue
from lmm_agent.calling.certainty import doubt_about
from lmm_agent.calling.choosing import Choice, choose
from lmm_agent.calling.english import listed_terms, verb_classes
from lmm_agent.calling.plan import Argument, Gap, Intent, Plan, ResultOf, Selection, add_intents
from lmm_agent.calling.reading import Reading, describing_words
from lmm_agent.calling.references import Context, find_mentions, find_reference, names_a_thing
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.wording import Wording, read_wording
from lmm_agent.core.answer import Step
from lmm_agent.semantics.messages import members
from lmm_agent.semantics.steps import Stretch, find_stretches

MOST_CLAUSES = 8
"""The most commands in one request."""


@dataclass(frozen=True, slots=True)
class Proposal:
    """Plans, the likeliest first, or the ``reason`` why a tool that was spoken of is not called."""

    plans: tuple[Plan, ...] = ()
    reason: str = ""
    steps: tuple[Step, ...] = ()
    is_objected: bool = False


def propose(wording: Wording, catalogue: Catalogue, now: datetime, context: Context) -> Proposal:
    """What the tools of a catalogue would do about a request."""
    whole = choose(wording, catalogue, now, find_mentions(wording, context))
    if whole.steps and len(wording.clauses) > 1:
        stretches = _with_requests(wording, find_stretches(wording, catalogue))
        if 1 < len(stretches) <= MOST_CLAUSES and (
            split := _in_steps(stretches, whole, catalogue, now, context)
        ):
            return split
    if not whole.reading:
        return Proposal((), whole.reason, whole.steps, whole.is_objected)
    plans = [plan_of(reading) for reading in (whole.reading, *whole.rivals)]
    doubt = "another tool fits as well" if whole.rivals else ""
    return Proposal(tuple(plan.doubted(doubt) for plan in plans), "", whole.steps)


def plan_of(reading: Reading) -> Plan:
    """The calls of one reading."""
    intents: list[Intent] = []
    add_intents(intents, reading, frozenset())
    plan = _plan(intents, [reading])
    if not plan.is_complete and (words := describing_words(reading)):
        said = " ".join(reading.account.scene.wording.words[at] for at in members(words))
        return replace(plan, selection=Selection(said, may_miss=True))
    return plan


def _with_requests(wording: Wording, stretches: list[Stretch]) -> list[Stretch]:
    """A story or a condition that opens the message goes with the first request."""
    first, *later = stretches
    if not later or first.head.is_request or first.head.force == "question":
        return stretches
    end = wording.tokens[later[0].head.start].start + len(later[0].text)
    return [later[0]._replace(text=wording.text[:end], waits=False), *later[1:]]


def _in_steps(
    stretches: Sequence[Stretch],
    whole: Choice,
    catalogue: Catalogue,
    now: datetime,
    context: Context,
) -> Proposal | None:
    """The request as several commands, if each stretch is one."""
    if any(
        s.head.continues and not s.head.is_request and s.head.force != "question" for s in stretches
    ):
        return None
    intents: list[Intent] = []
    readings: list[Reading] = []
    steps: list[Step] = []
    previous: range = range(0)
    doubt = ""
    for stretch in stretches:
        wording = read_wording(stretch.text, catalogue, catalogue.lexicon)
        if len(previous) == 1:
            choice = _after(intents[previous[0]], previous[0], wording, catalogue, now)
        else:
            choice = choose(
                wording, catalogue, now, [] if intents else find_mentions(wording, context)
            )
        if not choice.reading or choice.rivals:
            return _unfinished(stretch, wording, whole, readings, choice)
        if not _is_a_step(choice.reading, stretch, whole):
            return None
        if readings and _ends_in_message(readings[-1]) and not stretch.waits:
            reason = (
                f'"{stretch.text}" may be more of the text, or a command. Put the text in quotes.'
            )
            return Proposal((), reason, whole.steps, is_objected=True)
        start = len(intents)
        previous = add_intents(
            intents, choice.reading, frozenset(range(start) if stretch.waits else ())
        )
        intents[start:] = [_resolved(intent, intents) for intent in intents[start:]]
        if readings and (stretch.head.corrects or readings[-1].licence.doubt):
            doubt = "one request may take the place of another"
        readings.append(choice.reading)
        steps += choice.steps
    plan = _plan(intents, readings)
    is_one_tool = all(reading.profile is readings[0].profile for reading in readings)
    if whole.reading and not _has_links(intents) and _is_better(whole.reading, plan, is_one_tool):
        return None
    if sum(reading.licence.condition is not None for reading in readings) > 1:
        return Proposal(
            (), "Nothing was run. Give one condition at a time.", whole.steps, is_objected=True
        )
    return Proposal((plan.doubted(doubt if plan.acts else ""),), "", tuple(steps))


def _after(
    before: Intent, index: int, wording: Wording, catalogue: Catalogue, now: datetime
) -> Choice:
    """A step that may use the result of the call ``before`` it, which is at that place."""
    topics = before.profile.topics.keys() - before.profile.verbs
    reference = find_reference(wording, ResultOf(index), topics)
    choice = choose(wording, catalogue, now, reference)
    if reference or not _lacks_operand(choice):
        return choice
    wording = _with_object(wording, catalogue)
    return choose(wording, catalogue, now, find_reference(wording, ResultOf(index), ()))


def _is_a_step(reading: Reading, stretch: Stretch, whole: Choice) -> bool:
    """Not so in "how do I copy it and delete it?", nor a clause that is only like some example."""
    if reading.profile.acts:
        return stretch.head.is_request
    is_item = stretch.head.continues and reading.example  # "the difference between a and b"
    return not ((reading.guess or is_item) and whole.reading)


def _lacks_operand(choice: Choice) -> bool:
    """Whether it is like "then divide by 4", which goes on from the result before."""
    if not (reading := choice.reading) or reading.profile.acts or len(reading.missing) != 1:
        return False
    profile = reading.profile
    is_sum = not listed_terms("names", "operations").isdisjoint(profile.verbs)
    return is_sum and len(profile.slots) == 2 and all(slot.is_numeric for slot in profile.slots)


def _with_object(wording: Wording, catalogue: Catalogue) -> Wording:
    end = wording.tokens[wording.clauses[0].at].end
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
    clause: Stretch, wording: Wording, whole: Choice, readings: Sequence[Reading], choice: Choice
) -> Proposal | None:
    """With one command that no tool takes, none is run, unless one call covers them all."""
    if not readings or (whole.reading and not _drops_command(whole.reading, clause)):
        return None
    reason = choice.reason or f"No tool fits {wording.quote(wording.content) or clause.text}."
    return Proposal(
        (), f"Nothing was run. {reason}", (*whole.steps, *choice.steps), is_objected=True
    )


def _drops_command(whole: Reading, clause: Stretch) -> bool:
    wording = whole.account.scene.wording
    head = clause.head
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
        things = _same_thing(argument.slot, argument.said, earlier[argument.value.index])
        if len(things) > 1:
            either = " or ".join(repr(thing.value) for thing in things)
            gaps.append(Gap(argument.slot, f'"{argument.said}" may be {either}'))
        elif things:
            why = "it is what the step before worked on"
            arguments.append(Argument(argument.slot, things[0].value, argument.said, why))
        else:
            arguments.append(argument)
    return replace(intent, arguments=tuple(arguments), gaps=tuple(gaps))


def _same_thing(slot: Slot, said: str, before: Intent) -> Sequence[Argument]:
    """The arguments of the call before that "it" may repeat: in "open a.txt, then delete it"."""
    if said.lower().startswith("the "):
        return []
    namesakes = [a for a in before.arguments if a.slot.name == slot.name and names_a_thing(slot)]
    # Two ids are of one thing only if their names agree, but any path is a file.
    alike = [
        a for a in before.arguments if a.slot.role == slot.role and slot.role in ("path", "url")
    ]
    return namesakes or alike


def _plan(intents: Sequence[Intent], readings: Sequence[Reading]) -> Plan:
    confidence = min(1.0, *(reading.score for reading in readings))
    ignored = ", ".join(filter(None, map(_owned_up, readings)))
    doubt = next(filter(None, map(doubt_about, readings)), "")
    conditions = (
        reading.account.scene.wording.written(clause.at, clause.end)
        for reading in readings
        if (clause := reading.licence.condition)
    )
    return Plan(tuple(intents), confidence, ignored, doubt, next(conditions, ""))


def _owned_up(reading: Reading) -> str:
    account = reading.account
    dropped = account.ignored if reading.profile.acts else union(account.ignored_values)
    return account.scene.wording.quote(dropped) if dropped else ""
