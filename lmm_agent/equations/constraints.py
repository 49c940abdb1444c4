"""What a formula must obey besides the data: a choice of operators, and the columns' units."""

import math
from dataclasses import dataclass

from lmm_agent.equations.dimensions import Dimensions
from lmm_agent.equations.formula import FUNCTIONS, Formula
from lmm_agent.equations.operators import OPERATORS, operators_in

DIMENSIONED_COST = 2.0
"""The nats for a constant that has a unit: a law that needs none explains more."""


@dataclass(frozen=True, slots=True)
class Constraints:
    operators: frozenset[str] = OPERATORS
    dimensions: Dimensions | None = None

    @property
    def limits_operators(self) -> bool:
        return len(self.operators) < len(OPERATORS)

    def allows(self, formula: Formula) -> bool:
        """Whether it holds only the chosen operators."""
        return not self.limits_operators or operators_in(formula) <= self.operators

    def adapted(self, formula: Formula) -> Formula:
        """The formula with the constants that its units call for."""
        return self.dimensions.balanced(formula)[0] if self.dimensions else formula

    def cost(self, formula: Formula) -> float:
        """Nats on top of its description; infinite if no fit or snap could make it acceptable."""
        if self.limits_operators and (operators_in(formula) - self.operators) & FUNCTIONS.keys():
            return math.inf
        if self.dimensions is None:
            return 0.0
        balanced, units = self.dimensions.balanced(formula)
        if balanced.skeleton() != formula.skeleton():
            return math.inf
        return DIMENSIONED_COST * sum(not self.dimensions.is_bare(unit) for unit in units)


UNCONSTRAINED = Constraints()
