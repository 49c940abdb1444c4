"""The state of one search: its rows, its budget, and the best formulas so far."""

import math
from dataclasses import replace

import numpy as np

from lmm_agent.equations.constraints import UNCONSTRAINED, Constraints
from lmm_agent.equations.fitting import Tape, fit
from lmm_agent.equations.formula import Array, Formula, constant
from lmm_agent.equations.library import Library
from lmm_agent.equations.pursuit import Combination, Effort, pursue
from lmm_agent.equations.rewriting import without_spare_constants
from lmm_agent.equations.scoring import Candidate, Scorer

BULK = 50
"""Library rows that are screened together for the price of one evaluation."""
OVERDRAFT = 1.25
"""Tidying the winner may take the spending to this multiple of the budget."""


class Contest:
    """Formulas are entered here, and the shortest description wins.

    `weights` are those of the rows in every fit. They follow the noise model of the leader.
    """

    def __init__(
        self,
        x: Array,
        y: Array,
        budget: float,
        seed: int,
        precision: Array | None = None,
        constraints: Constraints = UNCONSTRAINED,
    ) -> None:
        self.constraints = constraints
        self.x, self.y, self.seed = np.asfortranarray(x), y, seed
        self.budget, self.spent = budget, 0.0
        self.scorer = Scorer(y, x.shape[1], precision)
        self.weights = 1 / self.scorer.spread(y, math.inf)
        self.population: dict[Formula, Candidate] = {}
        mean = np.average(y, weights=None if precision is None else precision**2)
        self.best = self._mean = self.judge(constant(mean if np.ptp(y) else y[0]))
        self.enter(self.best)

    @property
    def finished(self) -> bool:
        return self.best.exact or self.spent >= self.budget

    @property
    def overdrawn(self) -> bool:
        return self.spent >= OVERDRAFT * self.budget

    def charge(self, library_rows: float) -> None:
        self.spent += library_rows / BULK

    def judge(self, formula: Formula) -> Candidate:
        """Price a formula as it stands."""
        self.spent += 1
        candidate = self.scorer.score(formula, formula.evaluate(self.x))
        if extra := self.constraints.cost(formula, self.x):
            return replace(candidate, length=candidate.length + extra)
        return candidate

    def fit(self, formula: Formula, steps: int, weights: Array | None = None) -> Candidate:
        """Price a formula after fitting its constants."""
        if formula.is_numeric:
            return self._mean
        tape = Tape(without_spare_constants(formula), self.x)
        constants = fit(tape, self.y, self.weights if weights is None else weights, steps)
        self.spent += tape.runs
        return self.judge(tape.rebuilt(constants))

    def pursue(
        self,
        library: Library,
        target: Array,
        weights: Array,
        effort: Effort,
        base: Array | None = None,
    ) -> list[Combination]:
        """`pursuit.pursue`, paid for from the budget."""
        self.charge(len(library) * effort.depth)
        return pursue(library, target, weights, effort, base)

    def enter(self, candidate: Candidate) -> None:
        """Keep a candidate, unless the same formula is held with better constants."""
        if not self.constraints.allows(candidate.formula):
            return
        skeleton = candidate.formula.skeleton()
        held = self.population.get(skeleton)
        if candidate.length < (held.length if held else math.inf):
            self.population[skeleton] = candidate
        if candidate.length <= self.best.length:
            self.best = candidate

    def disqualify_best(self) -> None:
        del self.population[self.best.formula.skeleton()]
        self.best = min(self.population.values(), key=lambda candidate: candidate.length)

    def front(self) -> tuple[Candidate, ...]:
        """The best formula and those that no other beats on both size and error, smallest first."""
        best, front = self.best, [self.best]
        lowest = math.inf
        for c in sorted(self.population.values(), key=lambda c: (c.size, c.error)):
            apart = (
                c.error > best.error
                if c.size < best.size
                else c.size > best.size and not best.exact
            )
            lowest = lowest if c.size < best.size else min(lowest, best.error)
            if apart and c.error < lowest:
                front.append(c)
                lowest = c.error
        return tuple(sorted(front, key=lambda c: c.size))
