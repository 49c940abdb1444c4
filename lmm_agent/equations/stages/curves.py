"""The first stage: lines, simple bends and waves in one column, all solved in one batch."""

import math
from collections.abc import Iterator

import numpy as np

from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import Array, Formula, add, call, column, constant, mul, power

BENDS = (2.0, 3.0, 0.5, -1.0)
MAX_CYCLES = 24
STEPS_PER_CYCLE = 6
FLAT = 1e-6


def curves(contest: Contest) -> Iterator[Formula]:
    """For each column: the best line, bend, parabola and wave, with their constants solved."""
    y = contest.y
    for index, x in enumerate(contest.x.T):
        variable = column(index)
        shapes = [variable, call("log", variable), *(power(variable, p) for p in BENDS)]
        values = np.array([x, np.log(x), *(x**p for p in BENDS)])
        means = values.mean(axis=1)
        centred = values - means[:, None]
        overlaps = centred @ y
        slopes = overlaps / (centred * centred).sum(axis=1)
        gains = np.where(np.isfinite(slopes), slopes * overlaps, -1.0)
        for pick in sorted({0, int(gains.argmax())}):
            offset = y.mean() - slopes[pick] * means[pick]
            yield add(constant(offset), mul(constant(slopes[pick]), shapes[pick]))

        _, offset, a, b = _best_pair(values[:1], values[2:3], y)
        yield add(constant(offset), mul(constant(a), variable), mul(constant(b), shapes[2]))
        yield _wave(variable, x, y)


def _wave(variable: Formula, x: Array, y: Array) -> Formula:
    cycles = np.arange(STEPS_PER_CYCLE // 2, STEPS_PER_CYCLE * min(len(x) / 2, MAX_CYCLES))
    rates = 2 * math.pi * cycles / STEPS_PER_CYCLE / np.ptp(x)
    angles = rates[:, None] * x
    sines, cosines = np.sin(angles), np.cos(angles)
    # At a rate that is in step with evenly spaced rows, one of the two is only rounding error.
    for values in (sines, cosines):
        values[values.std(axis=1) < FLAT] = 0.0
    pick, offset, a, b = _best_pair(sines, cosines, y)
    angle = add(mul(constant(rates[pick]), variable), constant(math.atan2(b, a)))
    return add(constant(offset), mul(constant(math.hypot(a, b)), call("sin", angle)))


def _best_pair(first: Array, second: Array, y: Array) -> tuple[int, float, float, float]:
    """The row, offset, a and b for which `offset + a*first[row] + b*second[row]` fits best."""
    first_mean, second_mean = first.mean(axis=1), second.mean(axis=1)
    u, v = first - first_mean[:, None], second - second_mean[:, None]
    uu, uv, vv, uy, vy = (u * u).sum(axis=1), (u * v).sum(axis=1), (v * v).sum(axis=1), u @ y, v @ y
    uu, vv = np.where(uu == 0, 1.0, uu), np.where(vv == 0, 1.0, vv)  # a flat row then gets 0
    determinant = uu * vv - uv * uv
    a, b = (uy * vv - vy * uv) / determinant, (vy * uu - uy * uv) / determinant
    row = int(np.where(determinant > 1e-9 * uu * vv, a * uy + b * vy, -1.0).argmax())
    return row, y.mean() - a[row] * first_mean[row] - b[row] * second_mean[row], a[row], b[row]
