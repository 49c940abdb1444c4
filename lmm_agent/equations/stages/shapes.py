"""Constants inside functions: decays, waves, peaks, steps and saturation curves.

This is variable projection. The inner constants of a shape run over a grid scaled to the data,
pursuit solves the outer, linear ones at every point of the grid at once, and Levenberg-Marquardt
then frees them all.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from lmm_agent.equations.blocks import PRODUCT, Blocks, U
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import unit_rows
from lmm_agent.equations.formula import (
    MINUS_ONE,
    ONE,
    Array,
    Formula,
    add,
    call,
    column,
    constant,
    mul,
    power,
)
from lmm_agent.equations.library import Library, join, listed
from lmm_agent.equations.pursuit import Effort, orthonormal, outside
from lmm_agent.equations.stages.products import LogSpace
from lmm_agent.equations.stages.sums import weighted_sum

Grid = tuple[Array, Array]
A, B = column(1), column(2)
SCALED, SHIFTED = mul(A, U), mul(A, add(U, B))
SHAPE_COST = 8.0
ARGUMENTS = 3
"""How many products and differences of columns are tried as the argument of every shape."""


def _grid(first: Array, second: Array | tuple[float, ...] = (0.0,)) -> Grid:
    return np.repeat(first, len(second)), np.tile(second, len(first))


def _rates(u: Array) -> Grid:
    rates = np.geomspace(0.03, 30, 19) / np.median(np.abs(u))
    return _grid(np.concatenate([rates, -rates, np.array([-0.97, -0.8]) / np.abs(u).max()]))


def _rates_and_powers(u: Array) -> Grid:
    return _grid(
        1 / np.quantile(np.abs(u), (0.1, 0.3, 0.5, 0.7, 0.9)), (-4, -3, -2, -1.5, 1.5, 2, 3, 4)
    )


def _powers(_: Array) -> Grid:
    return _grid(np.array([-12, -9, -6, -4.5, -2.5, -1.5, -0.7, -0.3, 0.3, 0.7, 1.5, 2.5, 4.5, 6]))


def _frequencies(u: Array) -> Array:
    return 2 * math.pi * np.arange(0.2, min(len(u) / 4, 24), 0.2) / float(np.ptp(u))


def _waves(u: Array) -> Grid:
    return _grid(_frequencies(u), np.arange(4) * math.pi / 4 + 0.1)


def _places(u: Array) -> Grid:
    return _grid(np.geomspace(2, 40, 7) / np.ptp(u), -np.linspace(u.min(), u.max(), 17))


def _squared_places(u: Array) -> Grid:
    sharpness, centres = _places(u)
    return sharpness**2, centres


def _steps(u: Array) -> Grid:
    sharpness, centres = _places(u)
    return np.concatenate([sharpness, -sharpness]), np.tile(centres, 2)


@dataclass(frozen=True, slots=True)
class Shape:
    """A formula in an argument `U` and constants `A` and `B`, and the values to try for those."""

    template: Formula
    grid: Callable[[Array], Grid]

    def over(self, argument: Formula, u: Array) -> Library:
        a, b = self.grid(u)
        return Library(
            self.template.values([u, a[:, None], b[:, None]]),
            np.full(len(a), SHAPE_COST + self.template.size + argument.size),
            lambda row: self.template.substitute(argument, constant(a[row]), constant(b[row])),
        )


_DECAY = Shape(call("exp", SCALED), _rates)
_STEP = Shape(power(add(ONE, call("exp", SHIFTED)), -1), _steps)
_SATURATION = Shape(power(add(ONE, power(SCALED, B)), -1), _rates_and_powers)
_BELL = Shape(power(add(ONE, mul(A, power(add(U, B), 2))), -1), _squared_places)
_WAVE = Shape(call("sin", add(SCALED, B)), _waves)
_ENVELOPE = Shape(_DECAY.template, lambda u: _grid(np.array([-8, -3, -1, 2]) / np.ptp(u)))
_SHARED = (
    _STEP,
    _SATURATION,
    _BELL,
    _WAVE,
    Shape(call("tanh", SCALED), _rates),
    Shape(call("atan", SCALED), _rates),
    Shape(call("log", add(ONE, SCALED)), _rates),
)
TERMS = (
    *_SHARED,
    _DECAY,
    Shape(power(U, A), _powers),
    Shape(power(add(ONE, SCALED), -1), _rates),
    Shape(power(add(ONE, SCALED), 0.5), _rates),
    Shape(call("exp", mul(MINUS_ONE, A, power(add(U, B), 2))), _squared_places),
    Shape(call("exp", mul(MINUS_ONE, power(SCALED, B))), _rates_and_powers),
)
"""Shapes that are scaled and added."""
FACTORS = (
    *_SHARED,
    Shape(add(ONE, SCALED), _rates),
    Shape(add(ONE, mul(A, power(U, 2))), lambda u: _rates(u * u)),
    Shape(add(MINUS_ONE, call("exp", SCALED)), _rates),
    Shape(add(ONE, call("exp", SCALED)), _rates),
    Shape(add(call("exp", SCALED), call("exp", mul(MINUS_ONE, SCALED))), _rates),
    Shape(call("log", SCALED), _rates),
    *(Shape(call(wave, SCALED), lambda u: _grid(_frequencies(u))) for wave in ("sin", "cos")),
    Shape(add(ONE, mul(A, call("cos", U))), lambda u: _rates(np.cos(u))),
)
"""Shapes that are raised to a power and multiplied."""
EXPONENTS = (_DECAY, Shape(power(U, A), _powers), Shape(power(add(ONE, SCALED), -1), _rates))
"""Shapes that stand in an exponential."""
RESPONSES = (
    Shape(power(add(ONE, SCALED), -1), _rates),
    Shape(mul(U, power(add(ONE, SCALED), -1)), _rates),
    _SATURATION,
    _DECAY,
    Shape(power(U, A), _powers),
    Shape(call("tanh", SCALED), _rates),
)
"""How a rate of change may follow one state."""


def shaped_products(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """A power law times one shape, then times several."""
    space = LogSpace(contest, blocks)
    arguments = _arguments(contest, blocks, space.target, space.weights, space.base.values)
    nothing = blocks.one.cheapest(0)
    factors = [_bank(shape, arguments) for shape in FACTORS]
    exponents = [_bank(shape, arguments) for shape in EXPONENTS]
    for bank in factors:
        yield from space.products(bank, nothing, Effort(depth=1, width=1))
    for bank, each in product(exponents, (space, LogSpace(contest, blocks, powers=False))):
        yield from each.products(nothing, bank, Effort(depth=1, width=1))
    small = join(blocks.monomials.cheapest(100), arguments)
    yield from space.products(
        join(*factors, blocks.factors.cheapest(500)), small, Effort(depth=3, width=6, keep=2)
    )


def shaped_sums(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """One or two of a shape plus a constant, then any mixture of shapes and small terms."""
    y, weights = contest.y, contest.weights
    linear = join(blocks.one, blocks.variables)
    arguments = _arguments(contest, blocks, y, weights, linear.values)
    banks = [_bank(shape, arguments) for shape in TERMS]
    for bank in banks:
        for found in contest.pursue(bank, y, weights, Effort(depth=2, width=8), blocks.one.values):
            yield add(constant(found.base[0]), weighted_sum(bank, found))
    for row, u in enumerate(arguments.values):
        waves, envelopes = (shape.over(arguments.formula(row), u) for shape in (_WAVE, _ENVELOPE))
        fading = waves.pair(PRODUCT, envelopes, len(waves) * len(envelopes))
        for found in contest.pursue(
            fading, y, weights, Effort(depth=1, width=1), blocks.one.values
        ):
            yield add(constant(found.base[0]), weighted_sum(fading, found))
    plain = join(*banks)
    mixture = join(blocks.terms.cheapest(200), plain)
    for found in contest.pursue(mixture, y, weights, Effort(depth=4, width=8, keep=2)):
        yield weighted_sum(mixture, found)
    for row in range(min(len(blocks.columns), 4)):
        scaled = plain.pair(PRODUCT, blocks.variables.take(np.array([row])), 3000)
        mixture = join(blocks.terms.cheapest(50), scaled, plain.cheapest(1000))
        for found in contest.pursue(mixture, y, weights, Effort(depth=4, width=4)):
            yield weighted_sum(mixture, found)


def _bank(shape: Shape, arguments: Library) -> Library:
    return join(*(shape.over(arguments.formula(i), u) for i, u in enumerate(arguments.values)))


def _arguments(
    contest: Contest, blocks: Blocks, target: Array, weights: Array, base: Array
) -> Library:
    """The expressions of which some smooth function explains most of what `base` leaves.

    The function is a cosine series in the ranks of the values, so it has no preferred shape and
    all monotone functions of one expression tie. The cheapest of them and its reciprocal stand
    for the rest.
    """
    if len(blocks.columns) == 1:
        return blocks.variables
    scaled = blocks.differences.pair(PRODUCT, blocks.monomials.cheapest(30), 200)
    pool = join(blocks.monomials.cheapest(1200), blocks.differences, scaled, blocks.powers)
    ranks = pool.values.argsort(axis=1).argsort(axis=1)
    rows = len(target)
    probe = np.cos(np.arange(rows) ** 2.0)
    prints = np.abs((ranks - (rows - 1) / 2) @ probe).round(6)
    kept = np.sort(np.unique(prints, return_index=True)[1])
    pool, ranks = pool.take(kept), ranks[kept]

    span = orthonormal(base * weights)
    misses = np.tile(outside((target * weights)[None], span), (len(pool), 1))
    series: list[Array] = []
    for order in range(1, min(7, rows // 4)):
        wave = outside(
            np.cos(order * math.pi * (np.arange(rows) + 0.5) / rows)[ranks] * weights, span
        )
        for earlier in series:
            wave -= earlier * np.einsum("ij,ij->i", earlier, wave)[:, None]
        series.append(wave := unit_rows(wave)[0])
        misses -= wave * np.einsum("ij,ij->i", wave, misses)[:, None]
    contest.charge(len(pool) * len(series))
    lengths = rows / 2 * np.log(np.einsum("ij,ij->i", misses, misses)) + pool.costs
    best = [pool.formula(int(row)) for row in np.argsort(lengths, kind="stable")[:ARGUMENTS]]
    plain = [column(index) for index in blocks.columns[:ARGUMENTS]]
    return listed(list(dict.fromkeys([*best, power(best[0], -1), *plain])), contest.x)
