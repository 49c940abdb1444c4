"""The operations that keep a fraction a fraction."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lmm_agent.maths.limits import MAX_DIGITS, MathsError, too_large

Value = Any
"""A ``Fraction``, or a sympy expression that is not a rational number."""


def plain(number: Fraction) -> int | float | Fraction:
    """An ``int`` if the number is whole, and otherwise a ``float`` if one can hold it."""
    if number.denominator == 1:
        return int(number)
    return float(number) if fits_float(number) else number


def fits_float(number: Fraction) -> bool:
    """Whether a ``float`` would neither overflow nor round to zero."""
    return not number or sys.float_info.min < abs(number) < sys.float_info.max


def check_power(base: Fraction, exponent: Fraction) -> None:
    """Raise ``MathsError`` instead of starting on a power that has too many digits."""
    digits = math.log10(max(abs(base.numerator), base.denominator))
    if digits and abs(exponent) > MAX_DIGITS / digits:
        raise too_large()


def _power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if exponent.denominator != 1:
        return None
    try:
        check_power(base, exponent)
    except MathsError:
        # Compound interest has a modest value, though its fraction is too long to keep.
        if base.denominator != 1:
            return None
        raise
    return base ** int(exponent)


def _whole(name: str, *numbers: Fraction, least: float = -math.inf) -> list[int]:
    if any(number.denominator != 1 or number < least for number in numbers):
        raise MathsError(f"{name} needs whole numbers{' from 0 up' if least == 0 else ''}.")
    return [int(number) for number in numbers]


def _factorial(number: Fraction) -> int:
    (whole,) = _whole("A factorial", number, least=0)
    if whole > MAX_DIGITS:
        raise too_large()
    return math.factorial(whole)


def _choose(total: Fraction, taken: Fraction) -> int:
    n, k = _whole("Counting choices", total, taken, least=0)
    if 0 < k < n:
        check_power(Fraction(n // min(k, n - k)), Fraction(min(k, n - k)))
    return math.comb(n, k)


def _median(*numbers: Fraction) -> Fraction:
    ordered = sorted(numbers)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


FIELD: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "part_of": operator.mul,
    "with_unit": operator.mul,
    "divide": operator.truediv,
    "modulo": operator.mod,
    "negate": operator.neg,
    "abs": abs,
    "distance": lambda a, b: abs(a - b),
    "percent": lambda a: a / 100,
    "increase": lambda a, rate: a * (1 + rate),
    "decrease": lambda a, rate: a * (1 - rate),
    "square": lambda a: a * a,
    "cube": lambda a: a * a * a,
    "double": lambda a: 2 * a,
    "triple": lambda a: 3 * a,
    "reciprocal": lambda a: 1 / a,
    "sum": lambda *terms: sum(terms),
    "product": lambda *factors: math.prod(factors),
    "mean": lambda *terms: sum(terms) / len(terms),
}
"""The operations that are written alike for fractions and for sympy's expressions."""

ON_FRACTIONS: dict[str, Callable[..., Fraction | int | None]] = {
    "power": _power,
    "factorial": _factorial,
    "choose": _choose,
    "floor": math.floor,
    "ceiling": math.ceil,
    "median": _median,
    "min": min,
    "max": max,
    "gcd": lambda *numbers: math.gcd(*_whole("A greatest common divisor", *numbers)),
    "lcm": lambda *numbers: math.lcm(*_whole("A least common multiple", *numbers)),
}
