"""Series: a value taken at regular steps of one column, whose errors may follow one another."""

import math

import numpy as np
from numpy.typing import NDArray

from lmm_agent.equations.formula import Array

FEWEST_ROWS = 8
JITTER, REGULAR_SHARE = 0.15, 0.8
"""Steps are regular if this share of them are this near the usual one: months differ, and
records have gaps."""
SIGNIFICANT = 2.0
"""The standard errors by which a correlation must exceed 0 to be believed."""
MOST_PERSISTENCE = 0.99


def series_order(x: Array) -> NDArray[np.intp] | None:
    """The rows in order of time, if one column alone varies, and does so in regular steps."""
    varying = np.flatnonzero(np.ptp(x, axis=0))
    if len(varying) != 1 or len(x) < FEWEST_ROWS:
        return None
    order = np.argsort(x[:, varying[0]], kind="stable")
    steps = np.diff(x[order, varying[0]])
    usual = np.median(steps)
    return order if np.mean(np.abs(steps - usual) < JITTER * usual) >= REGULAR_SHARE else None


def persistence(misses: Array, constants: int) -> float:
    """The correlation of each residual with the next, or 0 if it could be chance."""
    if not 0 < (size := np.hypot.reduce(misses)) < math.inf:
        return 0.0
    unit, rows = misses / size, len(misses)
    found = float(unit[1:] @ unit[:-1])
    if found < SIGNIFICANT / math.sqrt(rows):
        return 0.0
    # Each fitted constant takes up some of the slow drift, so the residuals show too little.
    return min(found + (constants * (1 + found) + 2 * found) / rows, MOST_PERSISTENCE)
