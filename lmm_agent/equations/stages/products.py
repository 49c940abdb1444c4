"""Products of powers and exponentials, which are sparse sums once logarithms are taken."""

from collections.abc import Iterator

import numpy as np

from lmm_agent.equations.blocks import Blocks, logarithms
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import (
    MINUS_ONE,
    Array,
    Formula,
    add,
    call,
    constant,
    mul,
    power,
    split_exponent,
)
from lmm_agent.equations.library import Library, join
from lmm_agent.equations.pursuit import Effort, least_squares


class LogSpace:
    """The target as the logarithm of its size, with `powers` of every column allowed for free."""

    def __init__(self, contest: Contest, blocks: Blocks, *, powers: bool = True) -> None:
        self._contest = contest
        sizes = np.abs(contest.y)
        self.target = np.log(np.where(sizes > 0, sizes, 1.0))
        self.weights = sizes * contest.weights
        # With few rows, a free power of each column would leave nothing to tell factors apart.
        affordable = 2 * len(blocks.logarithms) < len(sizes)
        self.base = blocks.logarithms if powers and affordable else blocks.one

    def power_law(self) -> Formula:
        return self._product(
            least_squares(self.base.values * self.weights, self.target * self.weights)
        )

    def products(self, factors: Library, exponents: Library, effort: Effort) -> Iterator[Formula]:
        """Power laws times powers of a few `factors` and the exponential of a few `exponents`."""
        library = join(logarithms(factors), exponents)
        for found in self._contest.pursue(
            library, self.target, self.weights, effort, self.base.values
        ):
            picks = list(zip(found.rows, found.coefficients, strict=True))
            raised = [self._raise(library.formula(r), c) for r, c in picks if r < len(factors)]
            inner = [mul(constant(c), library.formula(r)) for r, c in picks if r >= len(factors)]
            yield self._product(found.base, *raised, call("exp", add(*inner)))

    def _product(self, base: Array, *others: Formula) -> Formula:
        powers = (self._raise(self.base.formula(row), base[row]) for row in range(1, len(base)))
        shape = mul(*powers, *others)
        values = shape.evaluate(self._contest.x) * self._contest.weights
        scale = least_squares(values[None], self._contest.y * self._contest.weights)[0]
        return mul(constant(scale), shape)

    def _raise(self, factor: Formula, exponent: float) -> Formula:
        """Only a whole power of a factor that changes sign is real."""
        factor, own = split_exponent(factor)  # a square would hide the sign
        exponent *= own.value
        values = factor.evaluate(self._contest.x)
        if values.min() >= 0:
            return power(factor, constant(exponent))
        if values.max() <= 0:
            terms = factor.args if factor.op == "add" else (factor,)
            return power(add(*(mul(MINUS_ONE, term) for term in terms)), constant(exponent))
        return power(factor, np.round(exponent))


def power_laws(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """A constant times a power of each column."""
    yield LogSpace(contest, blocks).power_law()


def products(contest: Contest, blocks: Blocks) -> Iterator[Formula]:
    """A power law times a few small factors and exponentials."""
    factors = join(blocks.variables, blocks.factors)
    yield from LogSpace(contest, blocks).products(
        factors, blocks.exponents, Effort(depth=4, width=8, keep=2, openings=60)
    )
