"""Description length: the nats it takes to write a formula down, and then the data given it.

A longer formula wins only if it saves more on the data than it costs, so noisy data gives the
short law and pure noise a constant.
"""

import math
from dataclasses import dataclass

import numpy as np

from lmm_agent.equations.formula import Array, Formula
from lmm_agent.equations.numbers import number_cost

OPERATOR_COST = 1.0
FUNCTION_COST = 2.5
CONSTANT_COST = 2.0
"""For the sign and size of a fitted constant. Its digits are charged by how well it is known."""
FITTED_EXPONENT_COST = 2.0
"""On top of that: laws have odd coefficients far more often than odd exponents."""
UNEVEN_NOISE_COST = 2.0
"""For saying that the noise grows with the value."""
EXACT = 1e-11
"""A relative error below this is the rounding of float64, and counts as none."""

NOISE_FLOORS = (math.inf, 0.3, 1e-3)
"""Noise is either even, or in proportion to the value down to this share of the typical value."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A fitted formula.

    `error` is the root of its mean squared error, `length` its description length, and `floor`
    the noise model (see `Scorer.spread`) under which it is shortest.
    """

    formula: Formula
    size: int
    error: float
    length: float
    exact: bool
    floor: float


class Scorer:
    """Prices formulas against one target, each under the noise model that suits it best."""

    def __init__(self, y: Array, columns: int) -> None:
        self._y = y
        self._column_cost = OPERATOR_COST + math.log(max(columns, 1))
        sizes = np.sort(np.abs(y[y != 0]))
        self.typical = float(sizes[len(sizes) // 2]) if len(sizes) else 1.0
        self._signal = min(1.0, float(np.var(y / self.typical))) or 1.0
        self._floors = np.array(NOISE_FLOORS[1:])[:, None]

    def spread(self, values: Array, floor: float) -> Array:
        """How large the noise is at each value, up to a factor. An infinite floor makes it even."""
        if math.isinf(floor):
            return np.full(len(values), self.typical)
        return np.abs(values) + floor * self.typical

    def score(self, formula: Formula, values: Array) -> Candidate:
        """Price a formula given its values. If one is not finite, it is infinitely long."""
        nodes, rows = formula.nodes(), len(values)
        fitted = sum(node.op == "constant" for node in nodes)
        misses = (values - self._y) / self.typical
        squares = float(misses @ misses)
        if not math.isfinite(squares) or fitted > max(rows - 2, 1):
            return Candidate(formula, len(nodes), math.inf, math.inf, False, math.inf)

        spreads = np.abs(values) / self.typical + self._floors
        uneven = ((misses / spreads) ** 2).sum(axis=1)
        exact = min(squares, uneven[0]) <= rows * EXACT**2
        totals = [squares, *(uneven * np.exp(np.log(spreads).sum(axis=1) * (2 / rows))).tolist()]
        # Each constant must be written to the precision of the noise, which gives back what one
        # row saves: hence the free rows rather than all of them.
        free = max(rows - fitted, 1)
        data, floor = min(
            (
                free / 2 * math.log((0 if exact else total / free) / self._signal + EXACT**2)
                + UNEVEN_NOISE_COST * math.isfinite(floor),
                floor,
            )
            for total, floor in zip(totals, NOISE_FLOORS, strict=True)
        )
        length = data + sum(map(self._cost, nodes)) + fitted * math.log(rows) / 2
        error = self.typical * math.sqrt(squares / rows)
        return Candidate(formula, len(nodes), error, length, exact, floor)

    def _cost(self, node: Formula) -> float:
        match node.op:
            case "column":
                return self._column_cost
            case "constant":
                return CONSTANT_COST
            case "number":
                return OPERATOR_COST + number_cost(node.value)
            case "pow":
                return OPERATOR_COST + FITTED_EXPONENT_COST * (node.args[1].op == "constant")
            case "add" | "mul":
                return OPERATOR_COST
        return FUNCTION_COST
