"""The policy that orders candidates: a list of named rules, each worth from 0 to its weight.

A point multiplies a candidate's odds against the others by e.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from lmm_agent.knowledge.answers import fitting, matching
from lmm_agent.knowledge.answers.candidates import CandidateQuote, PassageContext
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side

SHORTLIST = 20
"""Only this many candidates, the best by all the other rules, meet the token rules."""

_T = TypeVar("_T")
Rules = Sequence[tuple[Callable[[_T], float], float]]

PASSAGE_RULES: Rules[PassageContext] = (
    (matching.passage_ranks_high, 2.5),
    (matching.lacks_names, -2.5),
    (matching.file_is_named, 2.0),
    (matching.subject_is_asked, 1.5),
    (matching.subject_is_named, 1.5),
    (matching.goes_on, 2.0),
    (fitting.has_code_nearby, 1.5),
    (fitting.is_not_reference, -2.5),
)
WORD_RULES: Rules[CandidateQuote] = (
    (matching.covers_question, 2.5),
    (matching.holds_many_words, 2.5),
    (matching.holds_little_else, 2.0),
    (matching.opens_its_subject, 2.0),
    (fitting.defines_its_subject, 3.0),
    (fitting.gives_the_default, 2.0),
    (fitting.comes_early, 0.5),
)
PENALTIES: Rules[CandidateQuote] = (
    (matching.lacks_nouns, -2.0),
    (fitting.says_little, -1.5),
)
TOKEN_RULES: Rules[CandidateQuote] = (
    (matching.same_wording, 3.5),
    (matching.opens_with_topic, 1.0),
    (matching.words_are_near, 0.5),
    (matching.is_about_a_sibling, -1.5),
    (fitting.has_expected_type, 1.5),
    (fitting.has_expected_unit, 1.5),
    (fitting.figure_is_near, 2.0),
    (fitting.gives_a_verdict, 1.5),
    (fitting.shows_a_list, 3.0),
    (fitting.names_the_means, 1.0),
    (fitting.instructs, 1.5),
)
_NAMES = [rule.__name__ for rule, _ in (*PASSAGE_RULES, *WORD_RULES, *PENALTIES, *TOKEN_RULES)]


class Ranked(NamedTuple):
    """A candidate, its score, the points of each rule in order, and its share of all the odds."""

    candidate: CandidateQuote
    score: float
    points: list[float]
    share: float = 0.0

    def by_rule(self) -> dict[str, float]:
        """The points, under the names of their rules."""
        return dict(zip(_NAMES, self.points, strict=True))


def rank(candidates: Sequence[CandidateQuote]) -> list[Ranked]:
    """The best candidates, best first. Equal scores keep the order given."""
    read = []
    for candidate, points in _shortlist([c for c in candidates if any(c.in_context)]):
        taken = _handed_on(candidate)
        points += _points(TOKEN_RULES, taken)
        read.append((taken, _score(points), points))
    read.sort(key=lambda entry: entry[1], reverse=True)
    odds = [math.exp(score - read[0][1]) for _, score, _ in read]
    total = sum(odds)
    return [Ranked(*entry, own / total) for entry, own in zip(read, odds, strict=True)]


def _shortlist(candidates: Sequence[CandidateQuote]) -> list[tuple[CandidateQuote, list[float]]]:
    """With their points. Penalties are reckoned only for those that could still get in."""
    shared = {s: _points(PASSAGE_RULES, s) for s in dict.fromkeys(c.setting for c in candidates)}
    points = [shared[c.setting] + _points(WORD_RULES, c) for c in candidates]
    queue = [(-_score(own), at, False) for at, own in enumerate(points)]
    heapq.heapify(queue)
    best: list[tuple[CandidateQuote, list[float]]] = []
    while queue and len(best) < SHORTLIST:
        _, at, is_final = heapq.heappop(queue)
        if is_final:
            best.append((candidates[at], points[at]))
        else:
            points[at] += _points(PENALTIES, candidates[at])
            heapq.heappush(queue, (-_score(points[at]), at, True))
    return best


def _handed_on(candidate: CandidateQuote) -> CandidateQuote:
    """Asked about claims over £500, "Anything larger ..." takes the place of "up to £500"."""
    following = candidate.query.has_figure and candidate.following
    return following if following and gives_the_other_side(following) else candidate


def _points(rules: Rules[_T], judged: _T) -> list[float]:
    return [weight * rule(judged) for rule, weight in rules]


def _score(points: Sequence[float]) -> float:
    return round(sum(points), 6)
