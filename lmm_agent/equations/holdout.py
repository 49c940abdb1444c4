"""A second opinion on the winner, from rows that its constants were not fitted to.

Description length assumes many rows with independent errors. On a small sample it must distrust
every long formula, and on a series whose errors drift it would pay for each bump of the drift.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import Tape
from lmm_agent.equations.formula import Array, Formula
from lmm_agent.equations.pursuit import orthonormal
from lmm_agent.equations.scoring import DOUBT_ROWS, Candidate, rescales
from lmm_agent.equations.series import persistence

RIVALS = 40
"""The shortest descriptions that are tested, besides the front."""
BLOCKS = 8
"""The stretches of a series that are held out in turn."""
FAIRLY = 3.0
"""The most that a formula's squared error on them may be, as a multiple of the least."""
LEEWAY = 5.0
"""Drift makes a winner too long, so a rival may cost only these few nats more."""
DRIFT_DOUBT = 2.0
"""Real drift is more than an echo of the last error, so a formula's cost counts this many times."""
ROWS_PER_CONSTANT = 4
CLEARLY = 4.0
"""On a small sample, a longer formula must divide the held-out squared error by this. It was the
best of thousands on these same rows, so a little gain proves nothing."""


def reconsidered(contest: Contest, *, is_series: bool) -> Candidate:
    """The formula to give: the contest's best, unless held-out rows speak for another."""
    best, rows = contest.best, len(contest.y)
    if best.exact:
        return best
    shortest = sorted(contest.population.values(), key=lambda c: c.length)[:RIVALS]
    rivals = list(dict.fromkeys([best, *contest.front(), *shortest]))
    if is_series and drifts(contest, best):
        return _for_drift(contest)
    return _for_few_rows(contest, rivals) if rows < DOUBT_ROWS else best


def drifts(contest: Contest, candidate: Candidate) -> bool:
    """Whether its errors on a series follow one another, so that it is no more than a summary."""
    misses = (contest.y - candidate.formula.evaluate(contest.x)) * _weights(contest, candidate)
    return persistence(misses[_in_order(contest)], candidate.formula.constants) > 0


def one_out(contest: Contest, candidate: Candidate) -> float:
    """The mean squared error on a row that was left out of the fit."""
    misses, span = _linearised(contest, candidate)
    leverages = np.minimum((span**2).sum(axis=0), 1 - 1e-12)
    return float(np.nan_to_num(np.mean((misses / (1 - leverages)) ** 2), nan=np.inf))


def _in_order(contest: Contest) -> NDArray[np.intp]:
    return np.argsort(contest.x[:, np.ptp(contest.x, axis=0).argmax()], kind="stable")


def _for_few_rows(contest: Contest, rivals: list[Candidate]) -> Candidate:
    """Each row is left out in turn, and that error takes the place of the doubt."""
    rows = len(contest.y)
    errors = {c: one_out(contest, c) for c in rivals}
    better = [
        c
        for c in rivals
        if errors[c] * CLEARLY < errors[contest.best]
        and c.formula.constants * ROWS_PER_CONSTANT <= rows
    ]
    return min(
        [contest.best, *better],
        key=lambda c: (rows - c.formula.constants) / 2 * np.log(errors[c]) + _cost(contest, c),
    )


def _for_drift(contest: Contest) -> Candidate:
    """The shortest of those that do fairly well on stretches of the record left out in turn."""
    folds = np.array_split(_in_order(contest), BLOCKS)
    dearest = _cost(contest, contest.best) + LEEWAY
    rivals = (
        c
        for c in contest.population.values()
        if rescales(c.formula) and _cost(contest, c) < dearest
    )
    errors = {
        c: held_out(contest, c, folds) for c in rivals if not _has_slow_wave(c.formula, contest.x)
    }
    bound = FAIRLY * min((each.mean() for each in errors.values()), default=0)
    good = (c for c, each in errors.items() if each.mean() <= bound)
    return min(good, key=lambda c: _length_with_drift(contest, c), default=contest.best)


def _length_with_drift(contest: Contest, candidate: Candidate) -> float:
    """Its description, if each error is given by how it differs from a share of the last."""
    misses = _linearised(contest, candidate)[0][_in_order(contest)]
    fresh = misses[1:] - persistence(misses, candidate.formula.constants) * misses[:-1]
    return float(len(fresh) / 2 * np.log(fresh @ fresh)) + DRIFT_DOUBT * _cost(contest, candidate)


def held_out(contest: Contest, candidate: Candidate, folds: list[NDArray[np.intp]]) -> Array:
    """The mean squared error on each fold, after one Gauss-Newton refit without its rows."""
    misses, span = _linearised(contest, candidate)
    errors = []
    for fold in folds:
        part = span[:, fold]
        rest = (1 + 1e-12) * np.eye(len(span)) - part @ part.T
        step = np.linalg.solve(rest, span @ misses - part @ misses[fold])
        errors.append(np.mean((misses[fold] - step @ part) ** 2))
    return np.nan_to_num(np.array(errors), nan=np.inf)


def _linearised(contest: Contest, candidate: Candidate) -> tuple[Array, Array]:
    """Its weighted residuals, and orthonormal rows for the ways that its constants can move it."""
    tape, weights = Tape(candidate.formula, contest.x), _weights(contest, candidate)
    values = tape.run(tape.constants)
    return (contest.y - values[0]) * weights, orthonormal(tape.sensitivities(values, weights))


def _weights(contest: Contest, candidate: Candidate) -> Array:
    """Under its own model of the noise, and scaled so that errors under any two compare."""
    sizes = contest.scorer.spread(candidate.formula.evaluate(contest.x), candidate.floor)
    return np.asarray(np.exp(np.log(sizes).mean()) / sizes / contest.scorer.typical)


def _cost(contest: Contest, candidate: Candidate) -> float:
    formula = candidate.formula
    digits = formula.constants * math.log(len(contest.y)) / 2
    plain = contest.scorer.structure(formula.nodes(), doubted=False)
    return plain + digits + contest.constraints.cost(formula, contest.x)


def _has_slow_wave(formula: Formula, x: Array) -> bool:
    """Drift is itself slow, so a wave that the record does not show to repeat is no evidence."""
    angles = (node.args[0] for node in formula.nodes() if node.op in ("sin", "cos"))
    return any(np.ptp(angle.evaluate(x)) < 2 * math.tau for angle in angles)
