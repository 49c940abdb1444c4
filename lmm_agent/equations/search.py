"""The engine: arrays in, formulas out. It needs numpy alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import Formula
from lmm_agent.equations.scoring import Candidate
from lmm_agent.equations.stages.curves import curves

QUICK = 5
"""A budget for one column and a millisecond: a constant, a line, a bend, a parabola, a wave."""
THOROUGH = 40_000
"""The default budget."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The formula with the shortest description, and the best of each size, smallest first."""

    best: Formula
    front: tuple[Candidate, ...]
    evaluations: int


def search(x: ArrayLike, y: ArrayLike, *, budget: int = THOROUGH, seed: int = 0) -> SearchResult:
    """Find `y` as a formula in the columns of `x`, which may be flat if there is one.

    The numbers must be finite, and there must be at least one row.
    """
    target = np.asarray(y, dtype=np.float64)
    table = np.asarray(x, dtype=np.float64).reshape(len(target), -1)
    with np.errstate(all="ignore"):
        contest = Contest(table, target, budget)
        if len(target) > 2:
            for formula in curves(contest):
                contest.enter(contest.judge(formula))
    return SearchResult(contest.best.formula, contest.front(), int(contest.spent))
