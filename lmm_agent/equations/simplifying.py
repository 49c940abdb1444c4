"""Making a fitted formula shorter: constants become simple numbers, and idle parts go."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import Tape, unit_rows
from lmm_agent.equations.formula import (
    Array,
    Formula,
    constant,
    mul,
    number,
    power,
    split_coefficient,
)
from lmm_agent.equations.numbers import simple_numbers
from lmm_agent.equations.pursuit import orthonormal, outside
from lmm_agent.equations.rewriting import rewritings, without_spare_constants
from lmm_agent.equations.scoring import EXACT, Candidate

TRIES = 3
"""Snaps that may fail in a row before the constants are taken to be as simple as they get."""
FURTHEST = 6.0
"""The most standard errors that a constant may move to become 0, 1 or a whole or half exponent."""
NEAREST = 2.0
"""The same for any other simple number, which shortens the formula less."""
COINCIDENCE = 0.02
"""The greatest chance, roughly, that a coefficient lies so near so simple a number by luck."""
ROUND_BASES = (2, 10)
EXPONENT_REACHES = {1: FURTHEST, 2: FURTHEST, 3: NEAREST, 4: NEAREST}
"""The denominators that an exponent may have, and how far it may move to have each."""


def snap(contest: Contest, candidate: Candidate, *, coefficients: bool = False) -> Candidate:
    """Replace constants by simple numbers, one at a time, while the description gets shorter.

    Exponents may become small fractions and the rest 0 or ±1. With `coefficients`, those too may
    become any simple number.
    """
    while True:
        for formula in chain(
            _snaps(contest, candidate.formula, coefficients), _rebasings(candidate.formula)
        ):
            if (trial := contest.fit(formula, 6)).length < candidate.length:
                candidate = trial
                break
        else:
            return candidate


def shorten(contest: Contest, candidate: Candidate) -> Candidate:
    """The shortest description that pruning, algebra and snapping lead to from here."""
    while not contest.overdrawn:
        formula = candidate.formula
        options = dict.fromkeys([*prunings(contest, formula, 4), *rewritings(formula)])
        fitted = (contest.fit(option, 10) for option in options)
        near = sorted(
            (c for c in fitted if c.length < candidate.length + 40), key=lambda c: c.length
        )
        best = min((snap(contest, c) for c in near[:6]), key=lambda c: c.length, default=candidate)
        if best.length > candidate.length - 0.01:
            break
        candidate = best
    return candidate


def prunings(contest: Contest, formula: Formula, count: int) -> Iterator[Formula]:
    """The formula with a subtree replaced by its mean, for the `count` it should miss least."""
    tape = Tape(formula, contest.x)
    values = tape.run(tape.constants)
    slopes = tape.sensitivities(values, contest.weights, everywhere=True)
    inner = [at for at, node in enumerate(tape.nodes) if at and np.ndim(values[at])]
    if inner:
        means = {at: values[at].mean() for at in inner}
        changes = np.array([slopes[at] * (values[at] - means[at]) for at in inner])
        harm = (outside(changes, orthonormal(slopes[tape.slots])) ** 2).sum(axis=1)
        ranked = (inner[index] for index in np.argsort(harm, kind="stable"))
        pruned = (
            without_spare_constants(formula.replace({at: constant(means[at])})) for at in ranked
        )
        seen: set[Formula] = set()
        for option in pruned:
            if len(seen) == count:
                return
            if (skeleton := option.skeleton()) not in seen:
                seen.add(skeleton)
                yield option


def _rebasings(formula: Formula) -> Iterator[Formula]:
    """The formula with `2**u` for `exp(0.69*u)`, and likewise for other round bases."""
    for at, node in enumerate(formula.nodes()):
        if node.op == "exp":
            rate, rest = split_coefficient(node.args[0])
            for base in ROUND_BASES:
                if math.isclose(abs(rate.value), math.log(base), rel_tol=0.05):
                    exponent = mul(number(math.copysign(1, rate.value)), rest)
                    yield formula.replace({at: power(number(base), exponent)})


def _snaps(contest: Contest, formula: Formula, coefficients: bool) -> Iterator[Formula]:
    """The likeliest single snaps, each with the other constants moved to make up for it."""
    tape = Tape(formula, contest.x)
    if not tape.slots or not formula.args:
        return
    values = tape.run(tape.constants)
    misses = (contest.y - values[0]) * contest.weights
    jacobian, scales = unit_rows(tape.sensitivities(values, contest.weights))
    contest.spent += 4
    axes, strengths, _ = np.linalg.svd(jacobian, full_matrices=False)
    spread = axes / np.maximum(strengths, 1e-15)
    covariance = spread @ spread.T
    noise = max(math.sqrt(misses @ misses / max(len(misses) - len(scales), 1)), EXACT)
    errors = noise * np.sqrt(covariance.diagonal()) / scales
    exponents = {
        at + 1 + node.args[0].size for at, node in enumerate(tape.nodes) if node.op == "pow"
    }
    options = sorted(
        (doubt, index, target)
        for index, (at, value, error) in enumerate(
            zip(tape.slots, tape.constants, errors, strict=True)
        )
        if math.isfinite(value) and error > 0
        for doubt, target in _targets(float(value), float(error), at in exponents, coefficients)
    )
    for _, index, target in options[:TRIES]:
        shift = (target - tape.constants[index]) * scales[index] / covariance[index, index]
        moved: Array = tape.constants + shift * covariance[index] / scales
        starts = (moved, tape.constants.copy())
        for start in starts:
            start[index] = target
        best = min(starts, key=lambda start: _loss(contest, tape.run(start)[0]))
        changes = dict(zip(tape.slots, map(constant, best), strict=True))
        yield formula.replace(changes | {tape.slots[index]: number(target)})


def _loss(contest: Contest, values: Array) -> float:
    misses = (contest.y - values) * contest.weights
    return loss if (loss := float(misses @ misses)) < math.inf else math.inf


def _targets(
    value: float, error: float, is_exponent: bool, coefficients: bool
) -> Iterator[tuple[float, float]]:
    """Numbers that a constant might really be, each after a measure of doubt."""
    plain = {0.0: (-4.0, FURTHEST), math.copysign(1, value): (0.0, FURTHEST)}
    for denominator, reach in EXPONENT_REACHES.items() if is_exponent else ():
        fraction = round(value * denominator) / denominator
        plain.setdefault(fraction, (2 * math.log(denominator) + 0.5, reach))
    for target, (cost, reach) in plain.items():
        if (distance := abs(value - target) / error) < reach:
            yield distance**2 / 2 + cost, target
    if coefficients and value:
        numbers, costs = simple_numbers()
        distances = np.abs(numbers - abs(value)) / error
        likely = (distances < NEAREST) & (np.exp(costs) * error / abs(value) < COINCIDENCE)
        if likely.any():
            pick = int(np.where(likely, costs, np.inf).argmin())
            yield distances[pick] ** 2 / 2 + costs[pick], math.copysign(numbers[pick], value)
