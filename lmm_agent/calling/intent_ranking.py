"""Picks the one tool that a clause means, or says why none will do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lmm_agent.calling.candidates import CandidateValue, find_candidates
from lmm_agent.calling.example_matching import (
    is_meant_by_nothing,
    is_named_by,
    is_verbatim,
    resembled,
)
from lmm_agent.calling.hypotheses import Hypothesis, hypothesise
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.responses import say, summary
from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.speech_acts import ASKED_ABOUT
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.core.answer import Step
from lmm_agent.core.confidence import SURE

LEAST_IF_READ_ONLY = 0.65
"""Above the standing bid of the documents, so that a faint likeness never calls a tool."""

PER_GAP, OWN_VERB, TIE, SPOKEN_OF = 0.06, 0.05, 0.015, 0.72


@dataclass(frozen=True, slots=True)
class IntentChoice:
    """The winner, if any. ``reason`` is set if a tool was meant and yet must not run.

    The ``rivals`` are other actions that fit as well.
    """

    hypothesis: Hypothesis | None = None
    reason: str = ""
    steps: tuple[Step, ...] = ()
    is_objected: bool = False
    rivals: Sequence[Hypothesis] = ()


def rank_intents(
    message: AnalysedMessage,
    catalogue: ToolIndex,
    now: datetime,
    extra: Sequence[CandidateValue] = (),
) -> IntentChoice:
    """The tool that the clause names or, if it names none, the one whose examples it is like."""
    is_mentioned = catalogue.mentions(message)
    if not (is_mentioned or catalogue.examples):
        return IntentChoice()
    candidates = [*find_candidates(message, now), *extra]
    ranking = _by_name(message, candidates, catalogue, now) if is_mentioned else IntentChoice()
    if catalogue.examples:
        ranking = _by_examples(ranking, message, candidates, catalogue, now)
        ranking = _with_denial(ranking, message, catalogue)
    if ranking.hypothesis and (example := ranking.hypothesis.example):
        data = {"tool": ranking.hypothesis.profile.tool.name, "text": example}
        step = Step("lesson", f'it is like the example "{example}"', data)
        return replace(ranking, steps=(*ranking.steps, step))
    return ranking


def _with_denial(
    ranking: IntentChoice, message: AnalysedMessage, catalogue: ToolIndex
) -> IntentChoice:
    """Likeness is blind to "not", so a denial that no example shows leaves a look-up in doubt."""
    if (found := ranking.hypothesis) is None or found.guess or found.profile.acts or found.rows[0]:
        return ranking
    taught = catalogue.examples.of(found.profile.tool.name)
    if not (taught and taught.is_ample and taught.is_denied_by(message)):
        return ranking
    return replace(ranking, hypothesis=replace(found, guess="it denies what the examples do not"))


def _by_examples(
    ranking: IntentChoice,
    message: AnalysedMessage,
    candidates: Sequence[CandidateValue],
    catalogue: ToolIndex,
    now: datetime,
) -> IntentChoice:
    """A tool that is named keeps the request, unless its very words were taught to mean another."""
    examples, found = catalogue.examples, ranking.hypothesis
    is_named = found is not None and is_named_by(found, examples)
    if found and is_named and not examples.may_overrule(found.profile, message):
        return ranking
    if (likeness := examples.likeness(message)) is None:
        return ranking
    like, _ = likeness
    if is_meant_by_nothing(like, found if is_named else None):
        step = Step("lesson", f'it is like "{like.example.text}", which means no tool')
        return IntentChoice(None, "", (*ranking.steps, step), is_objected=True)
    is_agreed = found is not None and found.profile.tool.name == like.example.tool
    if is_named and not is_agreed and not is_verbatim(like):
        return ranking
    if (hypothesis := resembled(message, candidates, likeness, catalogue, now)) is None:
        is_kept = found is None or is_named or (is_agreed and like.strength >= 1)
        return ranking if is_kept else IntentChoice(steps=ranking.steps)
    if found and is_agreed and not is_verbatim(like):
        is_same = [*map(_values, hypothesis.rows)] == [*map(_values, found.rows)]
        if (is_same or not examples.speak_for(found.profile)) and (is_named or found.profile.acts):
            return ranking
        hypothesis = (
            replace(hypothesis, guess="") if is_named and not found.profile.acts else hypothesis
        )
    return IntentChoice(hypothesis, "", (*ranking.steps, _step(hypothesis)))


def _values(row: Sequence[Option]) -> dict[Slot, object]:
    return {option.slot: option.value for option in row}


def _by_name(
    message: AnalysedMessage,
    candidates: Sequence[CandidateValue],
    catalogue: ToolIndex,
    now: datetime,
) -> IntentChoice:
    """Read the clause as each likely tool, and take the best hypothesis if it is good enough."""
    hypotheses = [
        hypothesise(
            message,
            candidates,
            profile,
            catalogue.guide(profile, message, now),
            catalogue.suppliers,
            now,
        )
        for profile in catalogue.shortlist(message, candidates)
    ]
    if len(hypotheses) > 1:
        hypotheses.sort(key=lambda hypothesis: -_rank(hypothesis))
    steps = tuple(map(_step, hypotheses))
    strong = [r for r in hypotheses if r.score >= _least(r) and not r.objection]
    if len(hypotheses) == len(strong) == 1:
        return IntentChoice(strong[0], "", steps)
    meant = max(hypotheses, key=lambda hypothesis: hypothesis.merit, default=None)
    # "Don't cancel order 7" must not fall to a lesser tool that can use "order 7".
    deeds = [
        r
        for r in hypotheses
        if r.profile.acts and (r.objection or r.coverage.relevance.verb == "agrees")
    ]
    strong = [r for r in strong if not any(_overrules(deed, r) for deed in deeds)]
    if not strong:
        reason = _reason(meant) if meant and meant.merit >= SPOKEN_OF else ""
        return IntentChoice(None, reason, steps, bool(reason and meant and meant.objection))
    best = strong[0]
    rivals = [r for r in strong[1:] if _rank(best) - _rank(r) < TIE and r.profile.acts]
    return IntentChoice(best, "", steps, rivals=rivals[:2] if best.profile.acts else ())


def _overrules(deed: Hypothesis, other: Hypothesis) -> bool:
    """Whether the request is about an action whose verb the other hypothesis passes over."""
    trigger, coverage = deed.coverage.relevance.trigger, other.coverage
    if deed is other or deed.merit < SPOKEN_OF or not coverage.ignored_words:
        return False
    if coverage.ignored_words >> trigger & 1:
        return coverage.view.message.terms[trigger] in deed.profile.verbs
    # To list_orders, the verb of "order some paper" looks like a noun.
    is_command = deed.score >= _least(deed) and not deed.objection
    return is_command and coverage.relevance.verb == "absent"


def _rank(hypothesis: Hypothesis) -> float:
    coverage = hypothesis.coverage
    is_its_verb = (
        coverage.view.message.terms[coverage.relevance.trigger] in hypothesis.profile.verbs[:1]
    )
    bonus = OWN_VERB * (is_its_verb and hypothesis.profile.acts)
    return hypothesis.score + bonus - PER_GAP * min(len(hypothesis.missing), 2)


def _least(hypothesis: Hypothesis) -> float:
    return LEAST_IF_READ_ONLY if hypothesis.profile.tool.read_only else SURE


def _reason(hypothesis: Hypothesis) -> str:
    deed, coverage = summary(hypothesis.profile), hypothesis.coverage
    if hypothesis.objection == ASKED_ABOUT:  # "what is the refund policy?" wanted no call
        return say("not_answered", deed=deed, reason=ASKED_ABOUT)
    if hypothesis.objection:
        return say("not_done", deed=deed, reason=hypothesis.objection)
    if coverage.ignored and coverage.relevance.verb != "differs":
        ignored = coverage.view.message.quote(coverage.ignored)
        return say("not_done", deed=deed, reason=f"I have no use for {ignored}")
    return ""


def _step(hypothesis: Hypothesis) -> Step:
    name, confidence = hypothesis.profile.tool.name, min(max(hypothesis.score, 0.0), 1.0)
    line = f"{name} bids {confidence:.2f}"
    if hypothesis.score < _least(hypothesis):
        line += f", short of the {_least(hypothesis):.2f} it needs"
    remarks = [*hypothesis.against, hypothesis.objection]
    if ignored := hypothesis.coverage.ignored:
        remarks.append(f"unused: {hypothesis.coverage.view.message.quote(ignored)}")
    line += f": {'; '.join(filter(None, remarks))}" if any(remarks) else ""
    return Step("bid", line, {"tool": name, "confidence": confidence})
