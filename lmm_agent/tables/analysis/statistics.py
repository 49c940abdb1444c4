"""Estimates with 95% intervals. scipy is imported only when one is wanted."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lmm_agent.equations.estimation import student
from lmm_agent.tables.analysis.rows import Array
from lmm_agent.tables.engine.errors import QueryError

LEVEL = 0.95

_BY_CHANCE = 0.01
_ROUNDING = 1e-9


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low > 0 or self.high < 0


def estimate(value: float, error: float, freedom: float) -> Estimate:
    margin = student(LEVEL, freedom) * error
    return Estimate(float(value), float(value - margin), float(value + margin))


def mean_of(values: Array) -> Estimate:
    return estimate(values.mean(), values.std(ddof=1) / np.sqrt(len(values)), len(values) - 1)


def correlation(x: Array, y: Array, *, of_ranks: bool) -> Estimate:
    """With Fisher's interval, widened for ranks as by Bonett and Wright (2000)."""
    from scipy import stats

    if of_ranks:
        x, y = stats.rankdata(x), stats.rankdata(y)
    r = float(stats.pearsonr(x, y).statistic)
    if abs(r) > 1 - _ROUNDING:
        return Estimate(r, r, r)
    margin = stats.norm.ppf((1 + LEVEL) / 2) * np.sqrt((1 + of_ranks * r**2 / 2) / (len(x) - 3))
    return Estimate(r, *(float(np.tanh(np.arctanh(r) + end)) for end in (-margin, margin)))


def coefficients(y: Array, inputs: Array, held: Array) -> list[Estimate]:
    """Of the ``inputs`` in a least-squares fit, with errors (HC3) that allow unequal scatter."""
    basis = _basis(held)
    x = inputs - inputs.mean(axis=0)
    sizes = np.linalg.norm(x, axis=0)
    x, y = x - basis @ (basis.T @ x), y - basis @ (basis.T @ y)
    if not sizes.all() or np.linalg.matrix_rank(x / sizes, tol=1e-7) < x.shape[1]:
        raise QueryError(
            "That column does not vary once the rest is fixed, so nothing can be told."
        )
    solver = np.linalg.pinv(x)
    leverage = (basis**2).sum(axis=1) + (x * solver.T).sum(axis=1)
    freedom = len(y) - basis.shape[1] - x.shape[1]
    is_alone = leverage > 1 - _ROUNDING  # a row that is fitted exactly says nothing of the scatter
    if freedom < 2 or np.any(np.abs(solver[:, is_alone] * sizes[:, None]) > 1e-6):
        raise QueryError("There are too few rows, or too few in some group, for an interval.")
    values = solver @ y
    inflated = (y - x @ values)[~is_alone] / (1 - leverage[~is_alone])
    errors = np.linalg.norm(solver[:, ~is_alone] * inflated, axis=1)
    return [estimate(value, error, freedom) for value, error in zip(values, errors, strict=True)]


def explained(y: Array, inputs: Array) -> tuple[float, float]:
    """The adjusted R² of a least-squares fit, and the chance of so good a fit to noise."""
    from scipy import stats

    basis, y = _basis(inputs), y - y.mean()
    used, freedom = basis.shape[1] - 1, len(y) - basis.shape[1]
    if freedom < 2 or not used or not y.any():
        return 0.0, 1.0
    missed = max(float(np.sum((y - basis @ (basis.T @ y)) ** 2) / (y @ y)), _ROUNDING**2)
    chance = stats.f.sf((1 - missed) / used / (missed / freedom), used, freedom)
    return max(0.0, 1 - missed * (len(y) - 1) / freedom), float(chance)


def added(y: Array, blocks: list[Array]) -> list[float]:
    """The adjusted R² that each block of inputs adds to all the others."""
    columns = np.column_stack([*blocks, y])
    columns -= columns.mean(axis=0)
    sizes = np.linalg.norm(columns, axis=0)
    # The triangle has the same sums of products as all the rows, so each fit is a small one.
    triangle = np.asarray(np.linalg.qr(columns / np.where(sizes > 0, sizes, 1), mode="r"))
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])

    def missed(without: int) -> float:
        x, wanted = triangle[:, :-1][:, owners != without], triangle[:, -1]
        values, _, rank, _ = np.linalg.lstsq(x, wanted, rcond=1e-7)
        return float(np.sum((wanted - x @ values) ** 2) * (len(y) - 1) / (len(y) - 1 - rank))

    whole = missed(-1)
    return [max(0.0, missed(at) - whole) for at in range(len(blocks))]


def slope(times: Array, values: Array) -> Estimate:
    """Of a straight line. Runs above or below it count as fewer periods (Santer et al., 2000)."""
    x = times - times.mean()
    value = float(x @ values / (x @ x))
    missed = values - values.mean() - value * x
    if np.linalg.norm(missed) <= _ROUNDING * np.linalg.norm(values):
        value *= bool(np.ptp(values))
        return Estimate(value, value, value)
    lagged = max(0.0, float(missed[1:] @ missed[:-1] / (missed @ missed)))
    freedom = max(len(x) * (1 - lagged) / (1 + lagged) - 2, 1.0)
    return estimate(value, np.sqrt(missed @ missed / freedom / (x @ x)), freedom)


def steady_steps(values: Array) -> int:
    """How many steps go up or, below 0, down, if a sign test finds them too many for chance."""
    from scipy import special

    steps = np.diff(values)
    ups, downs = int((steps > 0).sum()), int((steps < 0).sum())
    if 2 * special.bdtr(min(ups, downs), ups + downs, 0.5) > _BY_CHANCE:
        return 0
    return ups if ups > downs else -downs


def _basis(columns: Array) -> Array:
    """Orthonormal columns that span a constant and these, however redundant they are."""
    centred = columns - columns.mean(axis=0)
    sizes = np.linalg.norm(centred, axis=0)
    constant = np.full((len(columns), 1), 1 / np.sqrt(len(columns)))
    spanning = np.hstack([constant, centred[:, sizes > 0] / sizes[sizes > 0]])
    left, strengths, _ = np.linalg.svd(spanning, full_matrices=False)
    return left[:, strengths > 1e-7]
