"""Description length: the nats it takes to write a formula down, and then the data given it.

A longer formula wins only if it saves more on the data than it costs, so noisy data gives the
short law and pure noise a constant.
"""

import math
from dataclasses import dataclass

import numpy as np

from lmm_agent.equations.formula import FUNCTIONS, Array, Formula
from lmm_agent.equations.numbers import number_cost

NODE_COST = 1.0
FUNCTION_COSTS = {"log": 1.5, "exp": 2.5, "sin": 3, "cos": 3, "tanh": 3.5, "asin": 4, "atan": 4}
CONSTANT_COST = 2.0
"""For the sign and size of a fitted constant. Its digits are charged by how well it is known."""
FITTED_EXPONENT_COST = 2.0
"""On top of that: laws have odd coefficients far more often than odd exponents."""
NESTING_COST = 2.0
"""For a function or root of something that already holds one."""
UNIT_COST = 2.0
"""For a result or a sum, such as `x + 1`, that holds in only one choice of units."""
PLAIN, DOUBT_ROWS, MOST_DOUBT = 8.5, 50, 2.0
"""Few rows cannot show that their errors are independent and normal, and one stray point can pay
for a bend. So cost beyond that of a plain curve is raised by the share `DOUBT_ROWS / rows`."""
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


def typical_size(y: Array) -> float:
    sizes = np.sort(np.abs(y[y != 0]))
    return float(sizes[len(sizes) // 2]) if len(sizes) else 1.0


def spread(values: Array, floor: float, typical: float) -> Array:
    """How large the noise is at each value, up to a factor. An infinite floor makes it even."""
    return np.full(len(values), typical) if math.isinf(floor) else np.abs(values) + floor * typical


class Scorer:
    """Prices formulas against one target, each under the noise model that suits it best."""

    def __init__(self, y: Array, columns: int, precision: Array | None = None) -> None:
        """`precision` is the reciprocal of each row's noise, up to a factor, if that is known."""
        self._y = y
        self._precision = (
            None if precision is None else precision / np.exp(np.log(precision).mean())
        )
        self.floors = NOISE_FLOORS if precision is None else NOISE_FLOORS[:1]
        self._column_cost = math.log(max(columns, 1))
        self._doubt = min(MOST_DOUBT, DOUBT_ROWS / len(y))
        self.typical = typical_size(y)
        self._signal = min(1.0, float(np.var(y / self.typical))) or 1.0
        self._floors = np.array(NOISE_FLOORS[1:])[:, None]

    def spread(self, values: Array, floor: float) -> Array:
        """How large the noise is at each row, up to a factor."""
        sizes = spread(values, floor, self.typical)
        return sizes if self._precision is None else sizes / self._precision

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
        exact = min(squares, float(uneven[0])) <= rows * EXACT**2
        totals = [squares, *(uneven * np.exp(np.log(spreads).sum(axis=1) * (2 / rows))).tolist()]
        if self._precision is not None:
            totals = [float(((misses * self._precision) ** 2).sum())]
        # Each constant must be written to the precision of the noise, which gives back what one
        # row saves: hence the free rows rather than all of them.
        free = max(rows - fitted, 1)
        data, floor = min(
            (
                free / 2 * math.log((0 if exact else total / free) / self._signal + EXACT**2)
                + UNEVEN_NOISE_COST * math.isfinite(floor),
                floor,
            )
            for total, floor in zip(totals, self.floors, strict=True)
        )
        length = data + self.structure(nodes) + fitted * math.log(rows) / 2
        error = self.typical * math.sqrt(squares / rows)
        return Candidate(formula, len(nodes), error, length, exact, floor)

    def structure(self, nodes: list[Formula], *, doubted: bool = True) -> float:
        """The nats in the formula itself."""
        cost = sum(map(_node_cost, nodes)) + UNIT_COST * (not rescales(nodes[0]))
        naming = self._column_cost * sum(node.op == "column" for node in nodes)
        return cost + doubted * self._doubt * max(cost - PLAIN, 0) + naming


def _node_cost(node: Formula) -> float:
    if node.op == "constant":
        return CONSTANT_COST
    if node.op == "number":
        return NODE_COST + number_cost(node.value)
    cost = FUNCTION_COSTS.get(node.op, NODE_COST)
    if node.op == "pow" and node.args[1].op == "constant":
        cost += FITTED_EXPONENT_COST
    elif node.op == "pow" and not node.args[1].is_numeric:
        cost += FUNCTION_COSTS["exp"]
    if _bends(node) and any(map(_bends, node.args[0].nodes())):
        cost += NESTING_COST
    if node.op == "add" and sum(not rescales(term) for term in node.args) > 1:
        cost += UNIT_COST
    return cost


def rescales(node: Formula) -> bool:
    """Whether fitted constants alone can make a node any number of times larger."""
    if node.op == "mul":
        return any(map(rescales, node.args))
    if node.op == "add":
        return all(map(rescales, node.args))
    return rescales(node.args[0]) if node.op == "pow" else node.op == "constant"


def _bends(node: Formula) -> bool:
    """Whether a node is more than arithmetic: a function, or a power that is not whole."""
    return node.op in FUNCTIONS or (node.op == "pow" and not node.args[1].is_whole)
