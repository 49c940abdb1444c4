"""Sparse sums of small terms: as they are, inside a function, and as a quotient of two."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lmm_agent.equations.blocks import PRODUCT, TANGENT, Blocks, U
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import Tape
from lmm_agent.equations.formula import ONE, Array, Formula, add, call, constant, mul, number, power
from lmm_agent.equations.library import Library, join
from lmm_agent.equations.pursuit import Combination, Effort

TRANSFORMS = (
    (power(U, -1), power(U, -1)),
    (power(U, 2), power(U, 0.5)),
    (power(U, -2), power(U, -0.5)),
    (call("log", U), call("exp", U)),
    (call("exp", U), call("log", U)),
    (call("sin", U), call("asin", U)),
    (TANGENT, call("atan", U)),
    (power(U, 0.5), power(U, 2)),
)
"""What is done to the target before a sum is sought, and what undoes it."""


def sums(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """A sum of a few terms."""
    return _sums(
        contest, blocks, contest.y, contest.weights, Effort(depth=7, width=12, openings=30)
    )


def modulated_sums(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """A short sum in which a long product may be scaled by a function of one column."""
    plain = blocks.monomials.cheapest(1200)
    library = join(blocks.one, plain, plain.pair(PRODUCT, blocks.functions.cheapest(16), 12_000))
    for found in contest.pursue(library, contest.y, contest.weights, Effort(depth=3, width=8))[-2:]:
        yield weighted_sum(library, found)


def transformed_sums(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """A reciprocal, root, exponential or other function of a sum."""
    sign = number(np.sign(np.median(contest.y)) or 1)
    for transform, inverse in TRANSFORMS:
        if (changed := _transform(contest, sign, transform, inverse)) is not None:
            for total in _sums(contest, blocks, *changed, Effort(depth=5, width=8)):
                yield mul(sign, inverse.substitute(total))


def _sums(
    contest: Contest, blocks: Blocks, target: Array, weights: Array, effort: Effort
) -> Iterator[Formula]:
    """The smallest terms go first and alone, as near misses among the rest can crowd them out."""
    few = join(blocks.one, blocks.monomials.cheapest(10 * len(blocks.columns) ** 2), blocks.squares)
    for found in contest.pursue(few, target, weights, replace(effort, width=32))[-3:]:
        yield weighted_sum(few, found)
    for found in contest.pursue(blocks.terms, target, weights, effort, blocks.one.values)[-3:]:
        yield add(constant(found.base[0]), weighted_sum(blocks.terms, found))


def quotients(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """`y = P/(1 + Q)`, sought as the sum `y = P - y*Q`, and likewise for the square of `y`."""
    for count in (8 * len(blocks.columns), 500):
        below = blocks.monomials.cheapest(count)
        above = join(blocks.one, below)
        for exponent in (1, 2) if contest.y.min() > 0 else (1,):
            y = contest.y**exponent
            library = join(above, Library(-y * below.values, below.costs, below.formula))
            weights = contest.weights / contest.y ** (exponent - 1)
            for found in contest.pursue(library, y, weights, Effort(depth=5, width=24)):
                terms = dict(zip(found.rows, _terms(library, found), strict=True))
                top = add(*(term for row, term in terms.items() if row < len(above)))
                bottom = add(ONE, *(term for row, term in terms.items() if row >= len(above)))
                yield power(mul(top, power(bottom, -1)), 1 / exponent)


def simple_quotients(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """`y = P/(1 + c*u)` for each small `u`. A freer denominator can cheat by being nearly 0."""
    above, below = join(blocks.one, blocks.monomials.cheapest(600)), blocks.monomials.cheapest(40)
    y, found = contest.y, []
    for row, u in enumerate(below.values):
        for top in contest.pursue(
            above, y, contest.weights, Effort(depth=4, width=4), -y * u[None]
        )[-1:]:
            bottom = add(ONE, mul(constant(top.base[0]), below.formula(row)))
            found.append(contest.judge(mul(weighted_sum(above, top), power(bottom, -1))))
    for candidate in sorted(found, key=lambda candidate: candidate.length)[:4]:
        yield candidate.formula


def weighted_sum(library: Library, found: Combination) -> Formula:
    return add(*_terms(library, found))


def _terms(library: Library, found: Combination) -> list[Formula]:
    pairs = zip(found.rows, found.coefficients, strict=True)
    return [mul(constant(scale), library.formula(row)) for row, scale in pairs]


def _transform(
    contest: Contest, sign: Formula, transform: Formula, inverse: Formula
) -> tuple[Array, Array] | None:
    """The new target, with weights that make its errors count as the old one's did."""
    y = contest.y * sign.value
    target = transform.evaluate(y)
    tape = Tape(inverse, target[:, None])
    values = tape.run(tape.constants)
    if not np.allclose(values[0], y, rtol=1e-6, atol=0):
        return None
    slopes = tape.sensitivities(values, contest.weights, everywhere=True)
    return target, np.abs(slopes[tape.nodes.index(U)])
