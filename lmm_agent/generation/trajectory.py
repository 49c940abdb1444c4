"""Tone and rhythm: two curves through the words of a seed, carried on past its end."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from statistics import fmean

import numpy as np

from lmm_agent.equations.formula import Formula, to_text
from lmm_agent.equations.search import QUICK, search
from lmm_agent.language.terms import split_words

TONES = (float(ord("a")), float(ord("z")))
LENGTHS = (3.0, 10.0)
FURTHEST_FROM_MEAN = 6.0
"""A curve that strays further has left its data behind, and the mean stands in for it."""

LENGTH_WEIGHT = 1.2
"""What a letter of difference in length costs, beside a step of tone."""

_BATCH = 64
_HUGE = 1e6  # a larger constant only magnifies rounding error, and would not survive printing


@dataclass(frozen=True, slots=True)
class Trajectory:
    """``formula`` was fitted at positions 0 to ``start - 1``, to values whose mean is ``mean``."""

    formula: Formula
    start: int
    mean: float
    bounds: tuple[float, float]

    @classmethod
    def fit(cls, values: Sequence[float], bounds: tuple[float, float]) -> Trajectory:
        """The closest of the engine's short formulas. With no values, the middle of the bounds.

        The shortest description would be a constant for most text. The aim here is to echo the
        rise and fall of the seed, not to find a law in it.
        """
        values = values or [fmean(bounds)]
        front = search(range(len(values)), values, budget=QUICK).front
        sound = (c for c in front if all(abs(n.value) < _HUGE for n in c.formula.nodes()))
        closest = min(sound, key=lambda candidate: round(candidate.error, 9))
        return cls(closest.formula, len(values), fmean(values), bounds)

    def __iter__(self) -> Iterator[float]:
        """The target at each position after the seed, without end and within the bounds."""
        low, high = self.bounds
        for first in count(self.start, _BATCH):
            positions = np.arange(first, first + _BATCH, dtype=np.float64)
            for value in self.formula.evaluate(positions).tolist():
                is_near = math.isclose(value, self.mean, abs_tol=FURTHEST_FROM_MEAN)
                yield min(max(value if is_near else self.mean, low), high)

    def __str__(self) -> str:
        return to_text(self.formula, ["x"], digits=4)


def tone_and_rhythm(seed: Sequence[str]) -> tuple[Trajectory, Trajectory]:
    """The two curves through these words. The same words always give the same curves."""
    tones, lengths = [tone_of(word) for word in seed], [len(word) for word in seed]
    return Trajectory.fit(tones, TONES), Trajectory.fit(lengths, LENGTHS)


def tone_of(word: str) -> float:
    """The mean of the word's bytes in UTF-8."""
    data = word.encode()
    return sum(data) / len(data)


def plain_words(text: str) -> list[str]:
    """The words in lower case. Figures have no tone or rhythm, and are left out."""
    return [token.word for token in split_words(text) if token.word.isalpha()]


def distance(word: str, target: tuple[float, float]) -> float:
    """How far a word is from a tone and a length."""
    tone, length = target
    return abs(tone_of(word) - tone) + LENGTH_WEIGHT * abs(len(word) - length)
