"""From a request to a plan: one clause or several, with whatever must be looked up first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lmm_agent.calling.anaphora import Antecedents, find_mentions, find_reference, names_a_thing
from lmm_agent.calling.call_plan import (
    Argument,
    CallPlan,
    Intent,
    ListChoice,
    OpenSlot,
    ResultOf,
    add_intents,
)
from lmm_agent.calling.candidates import union
from lmm_agent.calling.certainty import doubt_about
from lmm_agent.calling.hypotheses import Hypothesis, describing_words
from lmm_agent.calling.intent_ranking import IntentChoice, rank_intents
from lmm_agent.calling.message_analysis import AnalysedMessage, analyse_message
from lmm_agent.calling.scoring import Coverage
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.vocabulary import listed_terms, verb_classes
from lmm_agent.core.answer import Step
from lmm_agent.semantics.messages import members, span
from lmm_agent.semantics.steps import Stretch, find_stretches

MOST_CLAUSES = 8
"""The most commands in one request."""


@dataclass(frozen=True, slots=True)
class Interpretation:
    """Plans, the likeliest first, or the ``reason`` why a tool that was spoken of is not called."""

    plans: tuple[CallPlan, ...] = ()
    reason: str = ""
    steps: tuple[Step, ...] = ()
    is_objected: bool = False


def interpret(
    message: AnalysedMessage, catalogue: ToolIndex, now: datetime, context: Antecedents
) -> Interpretation:
    """What the tools of a catalogue would do about a request."""
    whole = rank_intents(message, catalogue, now, find_mentions(message, context))
    if whole.steps and len(message.clauses) > 1:
        stretches = _with_requests(message, find_stretches(message, catalogue))
        if 1 < len(stretches) <= MOST_CLAUSES and (
            split := _in_steps(stretches, whole, catalogue, now, context)
        ):
            return split
    if not whole.hypothesis:
        return Interpretation((), whole.reason, whole.steps, whole.is_objected)
    plans = [plan_of(hypothesis) for hypothesis in (whole.hypothesis, *whole.rivals)]
    doubt = "another tool fits as well" if whole.rivals else ""
    return Interpretation(tuple(plan.doubted(doubt) for plan in plans), "", whole.steps)


def plan_of(hypothesis: Hypothesis) -> CallPlan:
    """The calls of one hypothesis."""
    intents: list[Intent] = []
    add_intents(intents, hypothesis, frozenset())
    plan = _plan(intents, [hypothesis])
    if not plan.is_complete and (words := describing_words(hypothesis)):
        said = " ".join(hypothesis.coverage.view.message.words[at] for at in members(words))
        return replace(plan, selection=ListChoice(said, may_miss=True))
    return plan


def _with_requests(message: AnalysedMessage, stretches: list[Stretch]) -> list[Stretch]:
    """A story or a condition that opens the message goes with the first request."""
    first, *later = stretches
    if not later or first.head.is_request or first.head.force == "question":
        return stretches
    end = message.tokens[later[0].head.start].start + len(later[0].text)
    return [later[0]._replace(text=message.text[:end], waits=False), *later[1:]]


def _in_steps(
    stretches: Sequence[Stretch],
    whole: IntentChoice,
    catalogue: ToolIndex,
    now: datetime,
    context: Antecedents,
) -> Interpretation | None:
    """The request as several commands, if each stretch is one."""
    if any(
        s.head.continues and not s.head.is_request and s.head.force != "question" for s in stretches
    ):
        return None
    intents: list[Intent] = []
    hypotheses: list[Hypothesis] = []
    steps: list[Step] = []
    previous: range = range(0)
    doubt = ""
    for stretch in stretches:
        message = analyse_message(stretch.text, catalogue, catalogue.lexicon)
        if len(previous) == 1:
            ranking = _after(intents[previous[0]], previous[0], message, catalogue, now)
        else:
            ranking = rank_intents(
                message, catalogue, now, [] if intents else find_mentions(message, context)
            )
        if not ranking.hypothesis or ranking.rivals:
            return _unfinished(stretch, message, whole, hypotheses, ranking)
        if not _is_a_step(ranking.hypothesis, stretch, whole):
            return None
        if hypotheses and _ends_in_message(hypotheses[-1]) and not stretch.waits:
            reason = (
                f'"{stretch.text}" may be more of the text, or a command. Put the text in quotes.'
            )
            return Interpretation((), reason, whole.steps, is_objected=True)
        start = len(intents)
        previous = add_intents(
            intents, ranking.hypothesis, frozenset(range(start) if stretch.waits else ())
        )
        intents[start:] = [_resolved(intent, intents) for intent in intents[start:]]
        if hypotheses and (stretch.head.corrects or hypotheses[-1].act_check.doubt):
            doubt = "one request may take the place of another"
        hypotheses.append(ranking.hypothesis)
        steps += ranking.steps
    plan = _plan(intents, hypotheses)
    is_one_tool = all(hypothesis.profile is hypotheses[0].profile for hypothesis in hypotheses)
    if (
        whole.hypothesis
        and not _has_links(intents)
        and _is_better(whole.hypothesis, plan, is_one_tool)
    ):
        return None
    if sum(hypothesis.act_check.condition is not None for hypothesis in hypotheses) > 1:
        return Interpretation(
            (), "Nothing was run. Give one condition at a time.", whole.steps, is_objected=True
        )
    return Interpretation((plan.doubted(doubt if plan.acts else ""),), "", tuple(steps))


def _after(
    before: Intent, index: int, message: AnalysedMessage, catalogue: ToolIndex, now: datetime
) -> IntentChoice:
    """A step that may use the result of the call ``before`` it, which is at that place."""
    topics = before.profile.topics.keys() - before.profile.verbs
    reference = find_reference(message, ResultOf(index), topics)
    ranking = rank_intents(message, catalogue, now, reference)
    if reference or not _lacks_operand(ranking):
        return ranking
    message = _with_object(message, catalogue)
    return rank_intents(message, catalogue, now, find_reference(message, ResultOf(index), ()))


def _is_a_step(hypothesis: Hypothesis, stretch: Stretch, whole: IntentChoice) -> bool:
    """Not so in "how do I copy it and delete it?", nor a clause that is only like some example."""
    if hypothesis.profile.acts:
        return stretch.head.is_request
    is_item = stretch.head.continues and hypothesis.example  # "the difference between a and b"
    return not ((hypothesis.guess or is_item) and whole.hypothesis)


def _lacks_operand(ranking: IntentChoice) -> bool:
    """Whether it is like "then divide by 4", which goes on from the result before."""
    if (
        not (hypothesis := ranking.hypothesis)
        or hypothesis.profile.acts
        or len(hypothesis.missing) != 1
    ):
        return False
    profile = hypothesis.profile
    is_sum = not listed_terms("names", "operations").isdisjoint(profile.verbs)
    return is_sum and len(profile.slots) == 2 and all(slot.is_numeric for slot in profile.slots)


def _with_object(message: AnalysedMessage, catalogue: ToolIndex) -> AnalysedMessage:
    end = message.tokens[message.clauses[0].at].end
    return analyse_message(
        f"{message.text[:end]} it{message.text[end:]}", catalogue, catalogue.lexicon
    )


def _has_links(intents: Sequence[Intent]) -> bool:
    return any(isinstance(a.value, ResultOf) for intent in intents for a in intent.arguments)


def _is_better(whole: Hypothesis, plan: CallPlan, is_one_tool: bool) -> bool:
    """Read as a whole, later clauses may lend values to one call, or borrow them from the first."""
    if whole.missing:
        return False
    if not plan.is_complete:
        return is_one_tool or not whole.coverage.ignored
    if not is_one_tool:
        return False
    # Clauses that each stand alone keep their own arguments, unless they only narrow one search.
    stand_alone = any(slot.required for slot in whole.profile.slots)
    is_same_count = len(whole.rows) == len(plan.intents)
    return not (
        stand_alone and (whole.coverage.ignored_values or (whole.profile.acts and is_same_count))
    )


def _unfinished(
    clause: Stretch,
    message: AnalysedMessage,
    whole: IntentChoice,
    hypotheses: Sequence[Hypothesis],
    ranking: IntentChoice,
) -> Interpretation | None:
    """With one command that no tool takes, none is run, unless one call covers them all."""
    if not hypotheses or (whole.hypothesis and not _drops_command(whole.hypothesis, clause)):
        return None
    reason = ranking.reason or f"No tool fits {message.quote(message.content) or clause.text}."
    return Interpretation(
        (), f"Nothing was run. {reason}", (*whole.steps, *ranking.steps), is_objected=True
    )


def _drops_command(whole: Hypothesis, clause: Stretch) -> bool:
    message = whole.coverage.view.message
    head = clause.head
    deeds = verb_classes(message.terms[head.at])
    is_action = bool(deeds) and not any(deed.startswith("looking") for deed in deeds)
    is_command = is_action or (message.is_verb(head.at) and whole.profile.acts)
    return is_command and bool(whole.coverage.ignored >> head.at & 1)


def _ends_in_message(hypothesis: Hypothesis) -> bool:
    """Whether a clause ends in unquoted text, which the next clause may only be more of."""
    last = len(hypothesis.coverage.view.message.words)
    texts = (o for o in hypothesis.coverage.chosen if o.candidate.kind == "text")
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
            gaps.append(OpenSlot(argument.slot, f'"{argument.said}" may be {either}'))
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


def _plan(intents: Sequence[Intent], hypotheses: Sequence[Hypothesis]) -> CallPlan:
    confidence = min(1.0, *(hypothesis.score for hypothesis in hypotheses))
    ignored = ", ".join(filter(None, map(_owned_up, hypotheses)))
    doubt = next(filter(None, map(doubt_about, hypotheses)), "")
    conditions = (
        hypothesis.coverage.view.message.written(clause.at, clause.end)
        for hypothesis in hypotheses
        if (clause := hypothesis.act_check.condition)
    )
    return CallPlan(tuple(intents), confidence, ignored, doubt, next(conditions, ""))


def _owned_up(hypothesis: Hypothesis) -> str:
    coverage = hypothesis.coverage
    dropped = coverage.ignored
    if not hypothesis.profile.acts:
        dropped = union(coverage.ignored_values) | _last_conjunct(coverage)
    return coverage.view.message.quote(dropped) if dropped else ""


def _last_conjunct(coverage: Coverage) -> int:
    """What follows an "and", if a look-up has a use for none of it: "... and who planted it?"."""
    message = coverage.view.message
    joints = (at for at, word in enumerate(message.words) if word == "and")
    rests = (span(at + 1, message.sentence(at)[1]) for at in joints)
    unused = (r for r in rests if r & coverage.ignored_words and not r & coverage.explained)
    return next(unused, 0) if coverage.ignored_words else 0
