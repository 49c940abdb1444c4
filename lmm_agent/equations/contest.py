"""The state of one search: its rows, its budget, and the best formula of each size so far."""

import math

from lmm_agent.equations.formula import Array, Formula, constant
from lmm_agent.equations.scoring import Candidate, Scorer


class Contest:
    """Formulas are entered here, and the shortest description wins."""

    def __init__(self, x: Array, y: Array, budget: float) -> None:
        self.x, self.y = x, y
        self.budget, self.spent = budget, 0.0
        self.scorer = Scorer(y, x.shape[1])
        self._by_size: dict[int, Candidate] = {}
        self.best = self.judge(constant(y.mean()))
        self.enter(self.best)

    def judge(self, formula: Formula) -> Candidate:
        self.spent += 1
        return self.scorer.score(formula, formula.evaluate(self.x))

    def enter(self, candidate: Candidate) -> None:
        held = self._by_size.get(candidate.size)
        if candidate.length < (held.length if held else math.inf):
            self._by_size[candidate.size] = candidate
        if candidate.length < self.best.length:
            self.best = candidate

    def front(self) -> tuple[Candidate, ...]:
        front: list[Candidate] = []
        for _, candidate in sorted(self._by_size.items()):
            if not front or candidate.error < front[-1].error or candidate is self.best:
                front.append(candidate)
        return tuple(front)
