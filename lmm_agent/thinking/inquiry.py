"""Answers one question from documents: gather passages, pick a sentence, doubt it, quote it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from lmm_agent.core.answer import Answer, Evidence, Step, plain_data
from lmm_agent.knowledge.answers.candidates import Candidate, candidates_in
from lmm_agent.knowledge.answers.case import Case, listing
from lmm_agent.knowledge.answers.doubts import reason_to_refuse
from lmm_agent.knowledge.answers.presenting import present
from lmm_agent.knowledge.answers.quoting import CLOSE_SECOND, Quote, quote_around
from lmm_agent.knowledge.answers.ranking import Ranked, rank
from lmm_agent.knowledge.answers.support import ENOUGH_SUPPORT, support
from lmm_agent.knowledge.query import Query, interpret
from lmm_agent.knowledge.snapshot import Hit, Snapshot
from lmm_agent.thinking.loop import Exploration, Signal, ThinkLoop
from lmm_agent.thinking.results import Stop

PASSAGES_READ = 10
"""How many passages of the first search are read, besides those that the loop steers to."""

_LEAST_SHARE = 0.5  # of the score of a hit that covers the question; the rest go unread
_CLEAR_LEAD = 6.0  # in points of the ranking rules


def answer_from_documents(
    question: str, snapshot: Snapshot, think_loop: ThinkLoop, *, without: Sequence[Evidence] = ()
) -> Answer:
    """The sentence that answers ``question``, or a refusal that says what was not found.

    No sentence of the quotes in ``without`` is picked, nor one that fits far worse than they do.
    """
    query = interpret(question, snapshot)
    topic = [concept for concept in query.concepts if not concept.is_light]
    trace = [_reading(query)]
    if not query.concepts:
        return Answer.refusal("The question names nothing to look for.", trace=tuple(trace))
    explored = think_loop.explore(query, snapshot, limit=PASSAGES_READ)
    trace += (_thought(signal) for signal in explored.signals)
    ranked = rank(candidates_in(query, _to_read(explored)))
    if without:
        rivals = (entry for entry in ranked if entry.score >= ranked[0].score - CLOSE_SECOND)
        ranked = [entry for entry in rivals if not _is_among(entry.candidate, without)]
    if not ranked:
        reason = f"The documents do not mention {listing(topic or query.concepts)}."
        return Answer.refusal(reason, trace=tuple(trace))

    best = ranked[0]
    quote = quote_around(best, ranked[1:])
    case = Case(best.candidate, quote, _lead(ranked))
    points = support(case)
    confidence = round(min(sum(points.values()), 1.0), 3)
    trace.append(Step("rank", f"best sentence: {quote.evidence().location}", _fired(best.points)))
    trace.append(Step("support", f"{confidence} of {ENOUGH_SUPPORT} needed", _fired(points)))
    if reason := reason_to_refuse(case, confidence):
        closest = dict.fromkeys(entry.candidate.setting.passage for entry in ranked)
        related = tuple(passage.evidence(0, 1_500) for passage in closest)[:5]
        return Answer.refusal(reason, related=related, trace=tuple(trace))
    text, value, evidence = present(case, snapshot)
    return Answer(
        answered=True,
        text=text,
        value=value,
        kind="document",
        confidence=confidence,
        evidence=evidence,
        trace=tuple(trace),
    )


def _to_read(explored: Exploration) -> list[Hit]:
    """A passage that only steering found ranks with the last of the first search."""
    ranked, gathered = explored.ranked, explored.gathered
    is_covered = explored.stop is Stop.THRESHOLD and len(gathered) == 1
    hits = [hit for hit in ranked if hit.score >= _LEAST_SHARE * is_covered * ranked[0].score]
    known = [hit.passage for hit in hits]
    return hits + [Hit(p, ranked[-1].score) for p in gathered if p not in known]


def _is_among(candidate: Candidate, quotes: Sequence[Evidence]) -> bool:
    own = Quote([candidate]).evidence()
    return any(q.source == own.source and q.start < own.end and own.start < q.end for q in quotes)


def _lead(ranked: Sequence[Ranked]) -> float:
    setting = ranked[0].candidate.setting
    rivals = (entry.score for entry in ranked if entry.candidate.setting is not setting)
    return min((ranked[0].score - next(rivals, 0.0)) / _CLEAR_LEAD, 1.0)


def _reading(query: Query) -> Step:
    weights = {c.corrected or c.written: round(c.weight, 2) for c in query.concepts}
    return Step("question", f"expects: {query.question.expected}", {"weights": weights})


def _thought(signal: Signal) -> Step:
    return Step(
        "think", f"{signal.source} leaves an error of {signal.error:.2f}", plain_data(signal)
    )


def _fired(points: Mapping[str, float]) -> dict[str, float]:
    return {rule: round(value, 3) for rule, value in points.items() if value}
