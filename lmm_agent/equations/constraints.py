"""What a formula must obey besides the data: chosen operators, units, and arbitrary zeros."""

import math
from dataclasses import dataclass

import numpy as np

from lmm_agent.equations.dimensions import Dimensions
from lmm_agent.equations.fitting import Tape, unit_rows
from lmm_agent.equations.formula import FUNCTIONS, Array, Formula, column
from lmm_agent.equations.operators import OPERATORS, operators_in
from lmm_agent.equations.pursuit import orthonormal, outside
from lmm_agent.equations.scoring import rescales

DIMENSIONED_COST = 2.0
"""The nats for a constant that has a unit: a law that needs none explains more."""
PROBED_ROWS = 40


@dataclass(frozen=True, slots=True)
class Constraints:
    """`calendars` are the columns whose zero means nothing."""

    operators: frozenset[str] = OPERATORS
    dimensions: Dimensions | None = None
    calendars: tuple[int, ...] = ()

    @property
    def limits_operators(self) -> bool:
        return len(self.operators) < len(OPERATORS)

    def allows(self, formula: Formula) -> bool:
        """Whether it holds only the chosen operators."""
        return not self.limits_operators or operators_in(formula) <= self.operators

    def adapted(self, formula: Formula) -> Formula:
        """The formula with the constants that its units call for."""
        return self.dimensions.balanced(formula)[0] if self.dimensions else formula

    def cost(self, formula: Formula, x: Array) -> float:
        """Nats on top of its description; infinite if no fit or snap could make it acceptable."""
        if self.limits_operators and (operators_in(formula) - self.operators) & FUNCTIONS.keys():
            return math.inf
        if self.calendars and not (rescales(formula) and translates(formula, x, self.calendars)):
            return math.inf
        if self.dimensions is None:
            return 0.0
        balanced, units = self.dimensions.balanced(formula)
        if balanced.skeleton() != formula.skeleton():
            return math.inf
        return DIMENSIONED_COST * sum(not self.dimensions.is_bare(unit) for unit in units)


def translates(formula: Formula, x: Array, columns: tuple[int, ...]) -> bool:
    """Whether its constants could make up for anything added to each of these columns.

    They can in `a*exp(b*x)` and `a*(x + b)**2`, but not in `a*x**2` or `a*sin(b*x)`.
    """
    x = x[:: max(len(x) // PROBED_ROWS, 1)]
    with np.errstate(all="ignore"):
        tape = Tape(formula, x)
        slopes = tape.sensitivities(tape.run(tape.constants), np.ones(len(x)), everywhere=True)
        places = np.array([[node == column(index) for node in tape.nodes] for index in columns])
        shifts = unit_rows(places @ slopes)[0]
        return bool(np.abs(outside(shifts, orthonormal(slopes[tape.slots]))).max() < 1e-8)


UNCONSTRAINED = Constraints()
