"""How well a formula's constants are known, and so how far its predictions can be trusted.

The covariance is that of weighted least squares, linearised at the fit, with the noise estimated
from the residuals. It takes the formula as given.
"""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.fitting import Tape, unit_rows
from lmm_agent.equations.formula import Array, Formula, column
from lmm_agent.equations.series import persistence, series_order

SINGULAR = 1e-11
"""A combination of constants that moves the fit less than this, relatively, is not determined."""


@dataclass(frozen=True, slots=True)
class Constant:
    """A fitted constant and its standard `error`, which is infinite if the data leave it open.

    `name` is its symbol in `form_`. `unit` is a pint unit if the data were quantities.
    """

    name: str
    value: float
    error: float
    unit: Any = None
    degrees_of_freedom: float = field(default=math.inf, repr=False)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The confidence interval, by Student's t."""
        reach = student(level, self.degrees_of_freedom) * self.error
        return self.value - reach, self.value + reach

    def __str__(self) -> str:
        """To two digits of the error: ``k = 9.812 ± 0.034``."""
        unit = f" {self.unit:~P}".rstrip() if self.unit is not None else ""
        if not self.error > 1e-10 * abs(self.value):
            return f"{self.name} = {self.value:.10g}{unit}"
        known = abs(self.value) > self.error
        digits = 2 + (_magnitude(self.value) - _magnitude(self.error) if known else 0)
        return f"{self.name} = {_figures(self.value, digits)} ± {_figures(self.error, 2)}{unit}"


def _magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number)))


def _figures(number: float, digits: int) -> str:
    return f"{number:#.{digits}g}".removesuffix(".")


def student(level: float, degrees_of_freedom: float) -> float:
    """The standard errors on each side of an interval that holds the truth `level` of the time."""
    from scipy.special import stdtrit

    if not (isinstance(level, Real) and 0 < level < 1):
        raise UsageError(f"level is {level!r}; give a share between 0 and 1, such as 0.95.")
    return float(stdtrit(degrees_of_freedom, (1 + level) / 2))


@dataclass(frozen=True, slots=True)
class Form:
    """A formula whose constants are further columns, after the table's: one can stand twice."""

    template: Formula
    values: Array

    @classmethod
    def of(cls, formula: Formula, columns: int) -> "Form":
        slots = {at: node.value for at, node in enumerate(formula.nodes()) if node.op == "constant"}
        template = formula.replace({at: column(columns + n) for n, at in enumerate(slots)})
        return cls(template, np.array(list(slots.values())))

    def evaluate(self, x: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.template.values([*x.T, *self.values]) + np.zeros(len(x))

    def jacobian(self, x: Array) -> Array:
        """How the value at each row moves with each constant, which has a row of the result."""
        found = np.zeros((len(self.values), len(x)))
        with np.errstate(all="ignore"):
            tape = Tape(self.template, np.hstack([x, np.tile(self.values, (len(x), 1))]))
            slopes = tape.sensitivities(tape.run(tape.constants), np.ones(len(x)), everywhere=True)
        for node, slope in zip(tape.nodes, slopes, strict=True):
            if node.op == "column" and node.value >= x.shape[1]:
                found[int(node.value) - x.shape[1]] += slope
        return found


@dataclass(frozen=True, slots=True)
class Uncertainty:
    """`root @ root.T` is the covariance of the constants, but for those that are `open`.

    `noise` is the standard deviation of a residual of weight 1, and `persistence` the correlation
    of neighbouring residuals that the covariance allows for.
    """

    root: Array
    open: Array
    noise: float
    degrees_of_freedom: float
    persistence: float

    @property
    def errors(self) -> Array:
        return np.where(self.open, np.inf, np.hypot.reduce(self.root, axis=1, initial=0))

    @property
    def covariance(self) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.root @ self.root.T + np.diag(np.where(self.open, np.inf, 0)))

    def of_values(self, jacobian: Array) -> Array:
        """The standard error of the formula's value at each row."""
        return np.asarray(np.hypot.reduce(self.root.T @ jacobian, axis=0, initial=0))


def uncertainty(jacobian: Array, misses: Array, x: Array | None = None) -> Uncertainty:
    """From a weighted Jacobian and residuals. If `x` is a series, neighbours may err together."""
    unit, scales = unit_rows(jacobian)
    axes, strengths, directions = np.linalg.svd(unit, full_matrices=False)
    firm = strengths > SINGULAR
    is_open = (np.abs(axes[:, ~firm]) > math.sqrt(SINGULAR)).any(axis=1)
    root, directions = axes[:, firm] / strengths[firm] / scales[:, None], directions[firm]
    free = degrees = float(max(len(misses) - len(directions), 1))
    order = None if x is None else series_order(x)
    if shared := 0.0 if order is None else persistence(misses[order], len(directions)):
        overlaps = _overlaps(directions[:, order], shared)
        root = root @ np.linalg.cholesky(overlaps)
        free = max(len(misses) - float(overlaps.trace()), 1.0)
        degrees = max(degrees * (1 - shared) / (1 + shared), 2.0)
    noise = float(np.hypot.reduce(misses)) / math.sqrt(free)
    return Uncertainty(root * noise, is_open, noise, degrees, shared)


def _overlaps(directions: Array, shared: float) -> Array:
    """`D @ R @ D.T`, where rows that are `n` apart have the correlation `shared**n` in `R`."""
    from scipy.signal import lfilter

    half: Array = lfilter([1.0], [1.0, -shared], directions, axis=1) @ directions.T
    return half + half.T - np.eye(len(directions))
