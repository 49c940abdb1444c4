"""How likely a quote that passed the checks is to hold the answer.

Each sign adds its weighted value to the logarithm of the odds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from lmm_agent.knowledge.answers.case import BestQuote

SURE = 0.65
"""A quote with less confidence is only offered as one of the closest passages."""

_BASE = -2.5
_TELLING_WORDS = 2.5  # this many of the rarest words do not meet by chance
_GOOD_SCORE = 10.0


def match_is_telling(case: BestQuote) -> float:
    """The quote has so many of the question's rare words that the rest may be said otherwise."""
    query = case.best.query
    covered = case.best.share(case.found) * query.weight
    return min(covered / (_TELLING_WORDS * query.heaviest), 1.0)


def ranks_well(case: BestQuote) -> float:
    """The ranking rules gave it many points."""
    return case.score / _GOOD_SCORE


def has_rivals(case: BestQuote) -> float:
    """Other sentences take much of the odds."""
    return -math.log(case.share)


def lacks_a_name(case: BestQuote) -> float:
    return float(any(concept.is_name for concept in case.lacking(case.best.setting.mentions)))


SIGNS: Sequence[tuple[Callable[[BestQuote], float], float]] = (
    (match_is_telling, 3.0),
    (ranks_well, 2.5),
    (has_rivals, -2.0),
    (lacks_a_name, -1.5),
)


def signs_of(case: BestQuote) -> dict[str, float]:
    """What each sign adds."""
    return {sign.__name__: weight * sign(case) for sign, weight in SIGNS}


def confidence_from(signs: dict[str, float]) -> float:
    """From 0 to 1."""
    return round(1 / (1 + math.exp(-_BASE - sum(signs.values()))), 3)
