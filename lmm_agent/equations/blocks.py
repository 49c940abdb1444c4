"""The building blocks of the search. All are generic mathematics; none is a law of anything."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lmm_agent.equations.constraints import UNCONSTRAINED, Constraints
from lmm_agent.equations.formula import MINUS_ONE, ONE, Array, add, call, column, mul, number, power
from lmm_agent.equations.library import Library, join, listed, monomials

U, V = column(0), column(1)
NEGATIVE = mul(MINUS_ONE, U)
SUM, DIFFERENCE, PRODUCT = add(U, V), add(U, mul(MINUS_ONE, V)), mul(U, V)
WAVES = (call("sin", U), call("cos", U))
TANGENT = mul(call("sin", U), power(call("cos", U), -1))
OTHER_FUNCTIONS = (
    TANGENT,
    call("exp", U),
    call("exp", NEGATIVE),
    *(call(name, mul(number(2), U)) for name in ("sin", "cos")),
)
MODEST = 30.0
"""A wave or exponential of a larger argument needs a fitted scale, which `stages.shapes` gives."""


class Blocks:
    """Libraries over some of the columns of a table, each built when it is first used."""

    def __init__(
        self, x: Array, columns: Sequence[int], constraints: Constraints = UNCONSTRAINED
    ) -> None:
        self.x, self.columns, self._constraints = x, tuple(columns), constraints
        self.one = listed([ONE], x)
        self.variables = listed([column(index) for index in columns], x, 2.0)

    def _allowed(self, library: Library) -> Library:
        if not self._constraints.limits_operators:
            return library
        formulas = map(library.formula, range(len(library)))
        return library.take(np.flatnonzero([*map(self._constraints.allows, formulas)]))

    @cached_property
    def monomials(self) -> Library:
        return self._allowed(monomials(self.x, self.columns, 2500))

    @cached_property
    def differences(self) -> Library:
        """One column less another."""
        return self.variables.pair(DIFFERENCE, self.variables, 200).distinct()

    @cached_property
    def squares(self) -> Library:
        """A difference squared."""
        return self.differences.map(power(U, 2))

    @cached_property
    def functions(self) -> Library:
        """A function of a small product or of a difference, or a difference squared."""
        arguments = join(self.monomials.cheapest(100), self.differences)
        modest = arguments.take(
            np.flatnonzero(np.median(np.abs(arguments.values), axis=1) < MODEST)
        )
        functions = join(
            arguments.cheapest(40).map(call("log", U), 3.0),
            *(self.variables.map(power(call("log", U), p), 3.0 + p) for p in (2, 3)),
            *(modest.cheapest(12).map(call("log", add(ONE, u)), 5.0) for u in (U, NEGATIVE)),
            *(modest.map(wave, 3.0) for wave in WAVES),
            *(modest.cheapest(40).map(function, 4.0) for function in OTHER_FUNCTIONS),
            *(modest.cheapest(40).map(power(wave, 2), 5.0) for wave in WAVES),
            self.squares,
        )
        return self._allowed(functions.distinct())

    @cached_property
    def terms(self) -> Library:
        """What a sum may be made of."""
        scaled = self.monomials.cheapest(200).pair(PRODUCT, self.functions.cheapest(300), 3500)
        return join(self.one, self.monomials, self.functions, scaled).distinct()

    @cached_property
    def factors(self) -> Library:
        """What a product of powers may be made of, besides the columns themselves."""
        small, inner = self.monomials.cheapest(60), self.monomials.cheapest(500)
        inner = join(inner, self.functions.cheapest(100))
        squares = join(self.variables.map(power(U, 2)), self.squares)
        two_squares = squares.pair(SUM, squares, 600).distinct()
        return join(
            *(inner.map(add(ONE, signed), 2.0) for signed in (U, NEGATIVE)),
            *(small.pair(template, small, 600, 1.0) for template in (SUM, DIFFERENCE)),
            self.functions,
            two_squares,
            two_squares.cheapest(60).pair(SUM, squares, 400),
        ).distinct()

    @cached_property
    def exponents(self) -> Library:
        """What may stand in an exponential."""
        scaled = join(self.one, self.monomials.cheapest(40)).pair(PRODUCT, self.squares, 400)
        return join(self.monomials, scaled, self.powers, self.functions.cheapest(60))

    @cached_property
    def powers(self) -> Library:
        """The logarithm of `u**v` and of `(1 + u)**v`, where both vary."""
        small = self.monomials.cheapest(16)
        bases = join(
            self.variables, small.map(add(ONE, U), 1.0), small.map(add(ONE, NEGATIVE), 2.0)
        )
        return bases.map(call("log", U), 2.0).distinct().pair(PRODUCT, small, 150)

    @cached_property
    def logarithms(self) -> Library:
        """The constant 1 and the columns, as the logarithms of their sizes: a plain power law."""
        usable = self.variables.take(np.flatnonzero((self.variables.values != 0).all(axis=1)))
        return join(self.one, logarithms(usable))


def logarithms(library: Library) -> Library:
    """The logarithm of the size of each expression, which stays the formula of its row."""
    return Library(np.log(np.abs(library.values)), library.costs, library.formula)
