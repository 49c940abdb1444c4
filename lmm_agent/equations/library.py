"""Small expressions in bulk: a matrix of their values, and a formula only for those picked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lmm_agent.equations.fitting import unit_rows
from lmm_agent.equations.formula import Array, Formula, column, mul, power

EXPONENT_COSTS = {
    0: 0.0, 1: 2.0, -1: 2.6, 2: 3.2, -2: 3.8, 3: 5.0, -3: 5.6, 0.5: 5.2, -0.5: 5.8, 4: 6.2, -4: 6.8,
}  # fmt: skip
"""Roughly the nats in a column raised to each power. They set the order of enumeration."""


@dataclass(frozen=True, slots=True)
class Library:
    """One expression to a row of `values`. `formula(row)` builds it."""

    values: Array
    costs: Array
    formula: Callable[[int], Formula]

    def __len__(self) -> int:
        return len(self.costs)

    def take(self, rows: NDArray[np.intp]) -> "Library":
        return Library(self.values[rows], self.costs[rows], lambda i: self.formula(int(rows[i])))

    def cheapest(self, count: int) -> "Library":
        return self.take(np.argsort(self.costs, kind="stable")[:count])

    def map(self, template: Formula, cost: float = 0.0) -> "Library":
        """Each expression put into a formula in column 0."""
        values = template.values([self.values])
        return Library(values, self.costs + cost, lambda i: template.substitute(self.formula(i)))

    def pair(self, template: Formula, other: "Library", count: int, cost: float = 0.0) -> "Library":
        """The `count` cheapest ways to fill columns 0 and 1 of a formula from the two libraries."""
        costs = (self.costs[:, None] + other.costs).ravel()
        picks = np.argsort(costs, kind="stable")[:count]
        left, right = np.divmod(picks, max(len(other), 1))
        return Library(
            template.values([self.values[left], other.values[right]]),
            costs[picks] + cost,
            lambda i: template.substitute(self.formula(int(left[i])), other.formula(int(right[i]))),
        )

    def distinct(self) -> "Library":
        """The finite expressions, cheapest first. Of those equal up to a factor, one is kept."""
        unit, _ = unit_rows(self.values)
        prints = np.round(np.abs(unit @ np.cos(np.arange(unit.shape[1]) ** 2.0)), 11)
        order = np.argsort(self.costs, kind="stable")
        order = order[prints[order] > 0]
        return self.take(order[np.sort(np.unique(prints[order], return_index=True)[1])])


def join(*libraries: Library) -> Library:
    starts = np.cumsum([0, *map(len, libraries)])

    def formula(row: int) -> Formula:
        part = int(np.searchsorted(starts, row, side="right")) - 1
        return libraries[part].formula(row - int(starts[part]))

    values = np.concatenate([library.values for library in libraries])
    return Library(values, np.concatenate([library.costs for library in libraries]), formula)


def listed(formulas: Sequence[Formula], x: Array, cost: float = 0.0) -> Library:
    """A library of the given formulas, all at one cost."""
    values = np.array([formula.evaluate(x) for formula in formulas]).reshape(-1, len(x))
    return Library(values, np.full(len(formulas), cost), formulas.__getitem__)


def monomials(x: Array, columns: Sequence[int], count: int) -> Library:
    """The finite ones among the `count` cheapest products of powers of the columns."""
    choices, costs = _exponent_choices(len(columns), count + 1)
    choices, costs, exponents = choices[1:], costs[1:], list(EXPONENT_COSTS)
    values = np.ones((len(costs), len(x)))
    for index, chosen in zip(columns, choices.T, strict=True):
        values *= np.array([x[:, index] ** exponent for exponent in exponents])[chosen]

    def formula(row: int) -> Formula:
        pairs = zip(columns, choices[row], strict=True)
        return mul(*(power(column(index), exponents[chosen]) for index, chosen in pairs if chosen))

    return Library(values, costs, formula).take(np.flatnonzero(np.isfinite(values).all(axis=1)))


@lru_cache(maxsize=64)
def _exponent_choices(columns: int, count: int) -> tuple[NDArray[np.intp], Array]:
    """Costs add up, so the cheapest products extend the cheapest products of one column fewer."""
    steps = np.array(list(EXPONENT_COSTS.values()))
    choices, costs = np.zeros((1, 0), dtype=np.intp), np.zeros(1)
    for _ in range(columns):
        extended = (steps[:, None] + costs).ravel().round(6)
        kept = np.argsort(extended, kind="stable")[:count]
        step, parent = np.divmod(kept, len(costs))
        choices, costs = np.column_stack([choices[parent], step]), extended[kept]
    return choices, costs
