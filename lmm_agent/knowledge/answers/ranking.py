"""The policy that orders candidates: a list of named rules, each worth from 0 to its weight.

A point multiplies a candidate's odds against the others by e.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lmm_agent.knowledge.answers import fitting, matching
from lmm_agent.knowledge.answers.candidates import Candidate
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side

SHORTLIST = 20
"""Only this many candidates, the best by the word rules, are read token by token."""

Rule = Callable[[Candidate], float]

WORD_RULES: Sequence[tuple[Rule, float]] = (
    (matching.passage_ranks_high, 2.5),
    (matching.covers_question, 2.5),
    (matching.holds_many_words, 2.5),
    (matching.holds_little_else, 2.0),
    (matching.lacks_nouns, -2.0),
    (matching.lacks_names, -2.5),
    (matching.file_is_named, 2.0),
    (matching.subject_is_asked, 1.5),
    (matching.subject_is_named, 1.5),
    (matching.opens_its_subject, 2.0),
    (matching.goes_on, 2.0),
    (fitting.defines_its_subject, 3.0),
    (fitting.gives_the_default, 2.0),
    (fitting.has_code_nearby, 1.5),
    (fitting.comes_early, 0.5),
    (fitting.says_little, -1.5),
    (fitting.is_not_reference, -2.5),
)
TOKEN_RULES: Sequence[tuple[Rule, float]] = (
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


class Ranked(NamedTuple):
    """A candidate, its score, what each rule gave towards that, and its share of all the odds."""

    candidate: Candidate
    score: float
    points: dict[str, float]
    share: float = 0.0


def rank(candidates: Sequence[Candidate]) -> list[Ranked]:
    """The best candidates, best first. Equal scores keep the order given."""
    unscored = [Ranked(c, 0.0, {}) for c in candidates if any(c.in_context)]
    shortlist = _apply(WORD_RULES, unscored)
    ranked = _apply(TOKEN_RULES, [_handed_on(entry) for entry in shortlist])
    odds = [math.exp(entry.score - ranked[0].score) for entry in ranked]
    total = sum(odds)
    return [entry._replace(share=own / total) for entry, own in zip(ranked, odds, strict=True)]


def _handed_on(entry: Ranked) -> Ranked:
    """Asked about claims over £500, "Anything larger ..." takes the place of "up to £500"."""
    following = entry.candidate.following
    if following and gives_the_other_side(following):
        return entry._replace(candidate=following)
    return entry


def _apply(rules: Sequence[tuple[Rule, float]], entries: Sequence[Ranked]) -> list[Ranked]:
    """The best ``SHORTLIST`` of the entries, with the points of these rules added."""
    candidates = [entry.candidate for entry in entries]
    by_rule = [[weight * value for value in map(rule, candidates)] for rule, weight in rules]
    points, names = list(zip(*by_rule, strict=True)), [rule.__name__ for rule, _ in rules]
    scores = [
        round(sum((*entry.points.values(), *own)), 6)
        for entry, own in zip(entries, points, strict=True)
    ]
    best = sorted(range(len(entries)), key=scores.__getitem__, reverse=True)[:SHORTLIST]
    named = (entries[at].points | dict(zip(names, points[at], strict=True)) for at in best)
    return [Ranked(candidates[at], scores[at], own) for at, own in zip(best, named, strict=True)]
