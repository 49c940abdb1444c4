"""Tries the readings of a question and the choices within each, the likeliest first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.noun_phrases import is_literal
from lmm_agent.semantics.parsing import Analysis
from lmm_agent.tables.analysis.grounding import plan_for
from lmm_agent.tables.grounding.checks import UnsoundError
from lmm_agent.tables.grounding.layout import Plan
from lmm_agent.tables.grounding.scope import Grounding
from lmm_agent.tables.linking.domain import TableDomain

MAX_ATTEMPTS = 40
RIVAL = 0.15
"""How far behind the best an attempt may be, and still be reported."""

_FALLBACK = 1.0  # no reading further behind stands in for one that cannot be grounded
_FAILED = 0.9


@dataclass(frozen=True, slots=True)
class Grounded:
    """A reading with its ``plan``, or else the ``error`` that says why it has none."""

    reading: Analysis
    form: f.Form
    score: float
    grounding: Grounding
    plan: Plan | None = None
    error: UnclearError | None = None


def search(
    readings: Sequence[tuple[Analysis, f.Form]], domain: TableDomain, *, is_whether: bool = False
) -> list[Grounded]:
    """The best attempt, and its near rivals. Scores only fall as choices are made: this is A*."""
    order = count()
    agenda: list[tuple[float, int, Analysis, f.Form, Mapping[int, int]]] = []
    for reading, form in readings:
        heappush(agenda, (-reading.score, next(order), reading, form, {}))
    attempts: list[Grounded] = []
    floor = readings[0][0].score - _FALLBACK - _FAILED
    while agenda and len(attempts) < MAX_ATTEMPTS and -agenda[0][0] >= floor:
        _, _, reading, form, forced = heappop(agenda)
        attempts.append(attempt := _attempt(reading, form, domain, forced, is_whether))
        floor = max(floor, attempt.score - RIVAL)
        for at, (before, scores) in enumerate(attempt.grounding.choices):
            for other in range(1, len(scores)) if at > max(forced, default=-1) else ():
                bound = reading.score + before + scores[other]
                if bound >= floor:
                    heappush(agenda, (-bound, next(order), reading, form, {**forced, at: other}))
    attempts.sort(key=lambda attempt: -round(attempt.score, 6))
    return [attempt for attempt in attempts if attempt.score >= attempts[0].score - RIVAL]


def _repeats_a_noun(form: f.Form) -> bool:
    """Teams with "players in goal as well as players in attack" have both."""
    described = (part.parts for part in f.walk(form) if isinstance(part, f.And))
    nouns = [
        h.text for h, first, *_ in described if isinstance(h, f.Noun) and not is_literal(first)
    ]
    return len(set(nouns)) < len(nouns)


def _attempt(
    reading: Analysis,
    form: f.Form,
    domain: TableDomain,
    forced: Mapping[int, int],
    is_whether: bool,
) -> Grounded:
    adverbs = {part.kind: part.text for part in f.walk(form) if isinstance(part, f.Adverb)}
    wants_both = "both" in adverbs or _repeats_a_noun(form)
    g = Grounding(domain.graph, domain.schemas, adverbs, forced, wants_both=wants_both)
    try:
        plan = plan_for(form, g, is_whether=is_whether)
    except UnclearError as error:
        cost = 0 if isinstance(error, UnsoundError) else _FAILED
        return Grounded(reading, form, reading.score + g.score - cost, g, error=error)
    return Grounded(reading, form, reading.score + g.score, g, plan)
