"""Ranks the messages of an index for a query. The constants below are the whole policy.

Words give a message its score, in part through the turns around it, since a reply seldom repeats
what it replies to. Its speaker, its day and each of ``RULES`` then multiply that score.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language import wordlists
from lmm_agent.language.moments import Moment
from lmm_agent.language.terms import terms
from lmm_agent.memory.index import MessageIndex
from lmm_agent.memory.query import RecallQuery, RecallTerm

Scores = NDArray[np.float32]

K1, B = 1.2, 0.6
"""BM25's saturation and length normalisation."""

SITTING_GAP = 3600
"""The seconds of silence that end a sitting. Turns are neighbours only within one."""

NEIGHBOURS = {-3: 0.4, -2: 0.65, -1: 0.6, 1: 0.55, 2: 0.5, 3: 0.3}
"""What a word counts for when it is in the turn this many places away."""

REPLY = 0.9
"""The same for the turn before, when that one asks something."""

SITTING = 0.4
"""What a word adds by being anywhere in the same sitting."""

FIRST_SPEAKER, OTHER_SPEAKER = 1.7, 1.4
"""Factors for a turn by the first person that the query names, and by any other it names."""

IN_PERIOD, TOLD_WITHIN_DAYS = 3.0, 7
"""The factor for a turn on a day that the query names, and the days over which it then fades."""

TELLS_WHEN = 1.6
"""The factor for a turn with a word of time, if the query asks when."""

SUBSTANCE = 0.1
"""The power of its length by which a turn is multiplied."""

UNWORDED = 0.3
"""The score of a message that has only its speaker or its day in common with the query."""


@dataclass(frozen=True, slots=True)
class _Field:
    """A query, and what the rules need to know of every message."""

    query: RecallQuery
    index: MessageIndex
    lengths: Scores
    asks: NDArray[np.bool_]
    opens: NDArray[np.bool_]


def rank(query: RecallQuery, index: MessageIndex, limit: int) -> list[tuple[int, float]]:
    """The numbers and scores of the best messages. Of equals, the later saved comes first."""
    if not len(index) or not limit:
        return []
    seconds = index.column("second")
    opens = np.concatenate([[True], np.abs(np.diff(seconds)) > SITTING_GAP])
    lengths = index.column("length").astype(np.float32)
    field = _Field(query, index, lengths, index.column("asks") > 0, opens)
    who_and_when = _speaker(field) * _period(field)
    scores = (_words(field) + np.float32(UNWORDED) * (who_and_when > 1)) * who_and_when
    for rule in RULES:
        scores *= rule(field)
    least = np.partition(scores, -limit)[-limit] if limit < len(scores) else 0
    places = np.flatnonzero((scores >= least) & (scores > 0))[::-1]
    best = places[np.argsort(-scores[places], kind="stable")[:limit]]
    return list(zip(index.column("number")[best].tolist(), scores[best].tolist(), strict=True))


def score_apart(
    query: RecallQuery, index: MessageIndex, texts: Sequence[frozenset[str]]
) -> list[float]:
    """The scores of texts outside the index, given as their terms, on the scale of ``rank``."""
    scores = [0.0] * len(texts)
    for concept in query.concepts if texts else ():
        shares = [max(s * (term in text) for term, s in concept.forms.items()) for text in texts]
        frequency = min(len(index.places(concept.term)), len(index)) + shares.count(1)
        worth = concept.weight * _idf(frequency, len(index) + len(texts))
        scores = [score + share * worth for score, share in zip(scores, shares, strict=True)]
    return [s * (1 + len(text)) ** SUBSTANCE for s, text in zip(scores, texts, strict=True)]


def _words(field: _Field) -> Scores:
    size = len(field.index)
    sittings = np.cumsum(field.opens, dtype=np.int32) - 1
    usual = max(float(field.lengths.mean()), 1)
    damping = field.lengths * np.float32(K1 * B / usual) + np.float32(K1 * (1 - B))
    reaches = list(_reaches(field, sittings))
    scores, topics = np.zeros(size, np.float32), np.zeros(sittings[-1] + 1, np.float32)
    for concept in field.query.concepts:
        own = _strength(concept, field.index, damping)
        near = own.copy()
        for here, there, share in reaches:
            np.maximum(near[here], own[there] * share, out=near[here])
        scores += near
        present = np.zeros(len(topics), np.bool_)
        present[sittings[own > 0]] = True
        topics += present * np.float32(concept.weight * _idf(int(present.sum()), len(topics)))
    scores += SITTING * topics[sittings] * (scores > 0)
    return scores


def _strength(concept: RecallTerm, index: MessageIndex, damping: Scores) -> Scores:
    """BM25 for the best of a concept's forms. A rare synonym is worth no more than the word."""
    strength = np.zeros(len(index), np.float32)
    ceiling = math.inf
    for term, share in sorted(concept.forms.items(), key=lambda form: -form[1]):
        uses = index.places(term)
        firsts = np.flatnonzero(np.diff(uses, prepend=-1))
        places, counts = uses[firsts], np.diff(firsts, append=len(uses))
        idf = min(_idf(len(places), len(index)), ceiling)
        ceiling = idf if share == 1 else ceiling
        worth = concept.weight * share * idf * counts * (K1 + 1) / (counts + damping[places])
        strength[places] = np.maximum(strength[places], worth)
    return strength


def _reaches(field: _Field, sittings: NDArray[np.int32]) -> Iterator[tuple[slice, slice, Scores]]:
    """For each distance: the turns, their neighbours at it, and how much of those they get."""
    for offset, share in NEIGHBOURS.items():
        later, earlier = slice(abs(offset), None), slice(None, -abs(offset))
        here, there = (later, earlier) if offset < 0 else (earlier, later)
        shares = (sittings[here] == sittings[there]) * np.float32(share)
        if offset == -1:
            shares *= _boost(field.asks[there], REPLY / share)
        yield here, there, shares


def _idf(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def _boost(holds: NDArray[np.bool_], factor: float) -> Scores:
    return 1 + holds * np.float32(factor - 1)


def _speaker(field: _Field) -> Scores:
    """People tell their own news. The first one named is most often the one asked about."""
    factors = np.ones(len(field.index.speakers), np.float32)
    for at, name in enumerate(field.query.speakers):
        factors[field.index.speakers[name]] = OTHER_SPEAKER if at else FIRST_SPEAKER
    return factors[field.index.column("speaker")]


def _period(field: _Field) -> Scores:
    """A thing is told on its day or, less and less likely, in the days after."""
    if not field.query.periods:
        return np.ones(1, np.float32)
    days = field.index.column("day")
    earliest, latest = int(days.min()), int(days.max())
    years = range(date.fromordinal(earliest).year, date.fromordinal(latest).year + 1)
    fading = np.linspace(IN_PERIOD, 1, TOLD_WITHIN_DAYS + 2, dtype=np.float32)
    factors = np.ones(latest - earliest + 1, np.float32)
    for period in field.query.periods:
        for first, last in _spans(period, years):
            start, stop = max(first, earliest), min(last + TOLD_WITHIN_DAYS, latest) + 1
            span = np.arange(start, stop)
            np.maximum.at(factors, span - earliest, fading[np.maximum(span - last, 0)])
    return factors[days - earliest]


def _spans(period: Moment, years: range) -> Iterator[tuple[int, int]]:
    """The first and last day of a period: in every year, if it was named without one."""
    assert period.first is not None
    assert period.last is not None
    for year in years if period.year_assumed else [period.first.year]:
        with suppress(ValueError):  # 29 February
            first = period.first.replace(year=year).toordinal()
            yield first, first + (period.last - period.first).days


def _tells_when(field: _Field) -> Scores:
    """A question about a time wants a turn that gives one."""
    tells = np.zeros(len(field.index), np.bool_)
    for term in _time_terms() if field.query.asks_when else ():
        tells[field.index.places(term)] = True
    return _boost(tells, TELLS_WHEN)


def _substance(field: _Field) -> Scores:
    """A longer turn holds more than a greeting or a word of thanks does."""
    return (1 + field.lengths) ** np.float32(SUBSTANCE)


RULES: tuple[Callable[[_Field], Scores], ...] = (_tells_when, _substance)


@cache
def _time_terms() -> frozenset[str]:
    return frozenset(terms(wordlists.table("memory")["times"]))
