"""The words that deny or exclude, from ``vocab/negations.toml``."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Literal

from lmm_agent.language import wordlists

Negation = Literal[
    "verbal",
    "nominal",
    "privative",
    "exceptive",
    "contrastive",
    "refraining",
    "ceasing",
    "failing",
    "omitting",
]

_LONGEST = 4  # words


@cache
def negations(*kinds: Negation) -> frozenset[str]:
    """The words and phrases of these kinds. With none given, the plain ones: "not", "no", "nor"."""
    listed = wordlists.table("negations")
    return frozenset(
        p for k in kinds or ("verbal", "nominal") for p in wordlists.phrases(listed[k])
    )


def negation_end(words: Sequence[str], at: int, *kinds: Negation) -> int:
    """Where the longest such negation that starts at ``words[at]`` ends, or ``at`` if none does."""
    listed = negations(*kinds)
    ends = range(min(at + _LONGEST, len(words)), at, -1)
    return next((end for end in ends if " ".join(words[at:end]) in listed), at)
