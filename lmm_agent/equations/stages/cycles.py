"""A trend plus cycles, whose periods are the peaks of the Lomb-Scargle spectrum of what is left."""

import math
from collections.abc import Iterator

import numpy as np

from lmm_agent.equations.blocks import Blocks
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import ONE, Array, Formula, add, call, column, constant, mul, power
from lmm_agent.equations.pursuit import least_squares

MOST_COLUMNS, MOST_WAVES = 2, 4
FEWEST_CYCLES, MOST_CYCLES = 1.5, 2_000
"""Over the whole record. A slower wave cannot be told from a trend."""
STEPS_PER_CYCLE = 5
FALSE_ALARM = 0.01
"""A peak is kept if noise would reach it, at any rate, less often than this."""
_BATCH = 250


def cycles(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """Each plain trend, and the best formula so far, with one wave after another added."""
    if len(blocks.columns) > MOST_COLUMNS:
        return
    leader = contest.best.formula
    for index in blocks.columns:
        u, variable = contest.x[:, index], column(index)
        trends = _trends(contest, variable, u)
        yield from trends
        waves = _waves(contest, variable, u, trends[2])
        for count in range(1, len(waves) + 1):
            yield from (add(trend, *waves[:count]) for trend in trends)
        waves = _waves(contest, variable, u, leader)
        yield from (add(leader, *waves[:count]) for count in range(1, len(waves) + 1))


def _trends(contest: Contest, variable: Formula, u: Array) -> list[Formula]:
    """A level, a line, a parabola, an exponential that bends the same way, and a logistic."""
    bases = [[power(variable, n) for n in range(degree + 1)] for degree in range(3)]
    bend, slope, _ = np.polyfit((u - u.mean()) / np.ptp(u), contest.y, 2)
    rate = float(np.clip(2 * bend / slope, -5, 5) if slope else 1.0) / np.ptp(u)
    bases.append([*bases[0], call("exp", mul(constant(rate), variable))])
    steepness = math.copysign(4, slope) / np.ptp(u)
    rise = call("exp", mul(constant(-steepness), add(variable, constant(-u.mean()))))
    bases.append([power(add(ONE, rise), -1)])
    trends = []
    for terms in bases:
        values = np.array([term.evaluate(contest.x) for term in terms]) * contest.weights
        scales = least_squares(values, contest.y * contest.weights)
        trends.append(add(*(mul(constant(c), term) for c, term in zip(scales, terms, strict=True))))
    return trends


def _waves(contest: Contest, variable: Formula, u: Array, trend: Formula) -> list[Formula]:
    """The significant waves about a trend, strongest first. Each is taken out before the next."""
    waves: list[Formula] = []
    rates = _rates(u)
    while len(waves) < MOST_WAVES and len(rates):
        trend = contest.fit(trend, 6).formula
        misses = contest.y - trend.evaluate(contest.x)
        if not 0 < misses @ misses < math.inf:
            break
        contest.charge(len(rates))
        shares = _spectrum(u, misses, rates)
        rate, unexplained = rates[shares.argmax()], max(1 - shares.max(), 0.0)
        if len(rates) * unexplained ** max((len(u) - trend.size) / 2, 0) > FALSE_ALARM:
            break
        a, b = least_squares(np.array([np.sin(rate * u), np.cos(rate * u)]), misses)
        angle = add(mul(constant(rate), variable), constant(math.atan2(b, a)))
        waves.append(mul(constant(math.hypot(a, b)), call("sin", angle)))
        trend = add(trend, waves[-1])
    return waves


def strongest_rate(u: Array, values: Array) -> float:
    """The angular frequency at the peak of the spectrum, or 0 if there are too few rows."""
    rates = _rates(u)
    return float(rates[_spectrum(u, values, rates).argmax()]) if len(rates) else 0.0


def _rates(u: Array) -> Array:
    """Up to the Nyquist rate of the closest rows, past which a wave has a slower double.

    Nor more cycles than rows: among so many rates, one would fit a few scattered rows by chance.
    """
    span, closest = float(np.ptp(u)), float(np.quantile(np.diff(np.unique(u)), 0.1))
    most = min(span / closest / 2, len(u), MOST_CYCLES)
    return np.asarray(2 * math.pi / span * np.arange(FEWEST_CYCLES, most, 1 / STEPS_PER_CYCLE))


def _spectrum(u: Array, values: Array, rates: Array) -> Array:
    """The share of the values' square that a wave explains at each of evenly spaced rates."""
    u, unit = u - u.min(), values / (np.hypot.reduce(values) or 1.0)
    # The waves of every batch are those of the first, turned: so few sines are needed.
    first = np.exp(1j * np.outer(rates[:_BATCH] - rates[0], u))
    turns = np.exp(1j * np.outer(rates[::_BATCH], u))
    overlap = ((turns * unit) @ first.T).ravel()[: len(rates)]
    skew = (turns**2 @ first.T**2).ravel()[: len(rates)] / len(u)
    explained = np.abs(overlap) ** 2 - (overlap**2 * skew.conj()).real
    return np.asarray(2 / len(u) * explained / np.maximum(1 - np.abs(skew) ** 2, 0.05))
