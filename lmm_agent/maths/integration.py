"""Definite integrals. An exact value is given only if quadrature agrees with it."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import sympy
from scipy.integrate import quad

from lmm_agent.maths.budget import OverBudget
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.numerical import assignments, crossings, function_of
from lmm_agent.maths.symbolic import written

MOST_CORNERS = 40
_PRECISION = 1e-10
_AGREEMENT, _TAIL_AGREEMENT = 1e-7, 5e-3
_TAPER = 150.0
"""How far out a tail that oscillates for ever is faded away."""


def definite(formula: Any, variable: Any, low: Any, high: Any) -> Any:
    """The exact value, or else a ``Float``. Raises ``MathsError`` if neither can be trusted."""
    try:
        exact = _exact(formula, variable, low, high)
    except OverBudget:
        if (number := _numerically(formula, variable, low, high)) is None:
            raise
        return number
    is_closed = not exact.has(sympy.Integral)
    is_finite = not exact.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.AccumBounds)
    letters = (formula.free_symbols - {variable}) | low.free_symbols | high.free_symbols
    if is_closed and is_finite:
        cases = (
            [each.xreplace(values) for each in (exact, formula, low, high)]
            for values in assignments(letters)
        )
        verdicts = [_verdict(variable, *case) for case in cases]
        if True in verdicts and False not in verdicts:
            return exact
    is_bounded = low.is_finite and high.is_finite
    # Over an infinite range quadrature can miss a peak, so there it does not overrule algebra.
    number = _numerically(formula, variable, low, high) if is_bounded or not is_closed else None
    if number is not None:
        return number
    if not is_closed:
        raise MathsError(f"No closed form was found for the integral of {written(formula)}.")
    if not is_finite:
        raise MathsError(f"The integral of {written(formula)} does not converge there.")
    raise MathsError(
        f"The integral of {written(formula)} may not converge there: a numerical check does not "
        "confirm the value that algebra gives."
    )


def _numerically(formula: Any, variable: Any, low: Any, high: Any) -> Any:
    """A real ``Float``, or ``None``."""
    if formula.free_symbols - {variable} or not (low.is_number and high.is_number):
        return None
    number = _estimate(formula, variable, low, high)
    if number is None or abs(number.imag) > _PRECISION * abs(number.real):
        return None
    return sympy.Float(number.real, 10)


def _exact(formula: Any, variable: Any, low: Any, high: Any) -> Any:
    """Piece by piece between the corners of absolute values, which sympy can overlook."""
    inner = [each for each in formula.atoms(sympy.Abs) if each.has(variable)]
    corners = _corners([each.args[0] for each in inner], variable, low, high) if inner else None
    if corners is None:
        return sympy.integrate(formula, (variable, low, high))
    total = sympy.S.Zero
    for start, end in pairwise([low, *sorted(corners, reverse=bool(low > high)), high]):
        inside = {variable: _between(start, end)}
        piece = formula.replace(
            lambda e: isinstance(e, sympy.Abs),
            lambda e, inside=inside: e.args[0] * sympy.sign(e.args[0].xreplace(inside)),
        )
        total += sympy.integrate(piece, (variable, start, end))
    return total


def _corners(arguments: list[Any], variable: Any, low: Any, high: Any) -> set[Any] | None:
    if not (low.is_comparable and high.is_comparable):
        return None
    found: set[Any] = set()
    for argument in arguments:
        if argument.free_symbols != {variable} or argument.has(sympy.I):
            return None
        zeros = sympy.solveset(argument, variable, sympy.Interval.open(*sorted([low, high])))
        if not (zeros is sympy.S.EmptySet or isinstance(zeros, sympy.FiniteSet)):
            return None
        found |= set(zeros)
    return found if len(found) <= MOST_CORNERS else None


def _between(start: Any, end: Any) -> Any:
    finite = [each for each in (start, end) if each.is_finite]
    if len(finite) == 2:
        return (start + end) / 2
    return sum(each if each.is_finite else sympy.sign(each) for each in (start, end))


def _verdict(variable: Any, exact: Any, formula: Any, low: Any, high: Any) -> bool | None:
    """Whether quadrature agrees, or ``None`` if it cannot tell."""
    if not (exact.is_number and (value := exact.evalf(20)).is_finite):
        return None
    if formula.is_polynomial(variable):  # sympy is sound here, and floats could overflow
        return True
    claimed = complex(value)
    if (number := _estimate(formula, variable, low, high)) is not None:
        return abs(number - claimed) <= _AGREEMENT * abs(claimed) + 1e-12
    if low.is_finite and high.is_finite:
        return None
    ends = (end if end.is_finite else 2 * _TAPER * sympy.sign(end) for end in (low, high))
    faded = formula * sympy.exp(-((variable / _TAPER) ** 8))
    number = _estimate(faded, variable, *ends)
    return None if number is None else abs(number - claimed) <= _TAIL_AGREEMENT * abs(claimed)


def _estimate(formula: Any, variable: Any, low: Any, high: Any) -> complex | None:
    """By adaptive quadrature on two different meshes, if both converge and they agree."""
    if not (low.is_extended_real and high.is_extended_real):
        return None
    function = function_of(formula, variable, complex)
    start, end = sorted([float(low), float(high)])
    marks = [mark for mark in _landmarks(formula, variable) if start < mark < end]
    left, right = max(start, min([*marks, end, 0]) - 9), min(end, max([*marks, start, 0]) + 9)
    left, right = (start if math.isfinite(start) else left), (end if math.isfinite(end) else right)
    grid = np.linspace(left, right, 2_001)
    for part in formula.atoms(sympy.Abs):
        marks += crossings(function_of(part.args[0], variable), grid)[:MOST_CORNERS].tolist()
    sums = []
    for pieces in (3, 11):  # uneven, so that the two sides of a pole cannot cancel
        mesh = left + (right - left) * np.linspace(0, 1, pieces + 1)[1:-1] ** 1.13
        parts = [
            _quad(function, *ends)
            for ends in pairwise(sorted({start, left, *mesh, *marks, right, end}))
        ]
        sums.append(sum(parts))
        if not np.isfinite(sums[-1]):
            return None
    size = sum(map(abs, parts))
    if abs(sums[0] - sums[1]) > 10 * _PRECISION * size:
        return None
    total = sums[1] if abs(sums[1]) > _PRECISION * size else 0j
    return complex(total if low < high else -total)


def _landmarks(formula: Any, variable: Any) -> set[float]:
    """Where a peak or corner may hide: at and around the zero of each linear part."""
    lines = (part.as_poly(variable) for part in formula.atoms(sympy.Add) | {variable})
    zeros = [-line.TC() / line.LC() for line in lines if line and line.degree() == 1]
    steps = (0, *(sign * 30.0**power for sign in (1, -1) for power in range(-2, 3)))
    return {float(zero) + step for zero in zeros if zero.is_real for step in steps}


def _quad(function: Callable[[Any], Any], start: float, end: float) -> complex:
    """NaN if it does not converge."""
    with np.errstate(all="ignore"):
        real, imaginary = (
            quad(
                lambda x, part=part: float(part(_or_zero(function(x), x))),
                start,
                end,
                epsabs=1e-14,
                epsrel=_PRECISION,
                limit=300,
                full_output=1,
            )
            for part in (np.real, np.imag)
        )
    size = math.hypot(real[0], imaginary[0])
    warned = any(
        len(each) > 3 and ("diverge" in each[3] or each[1] > 1e-9 * size + 1e-12)
        for each in (real, imaginary)
    )
    return complex(math.nan) if warned else complex(real[0], imaginary[0])


def _or_zero(value: Any, x: float) -> Any:
    """Far out, `x/(exp(x) - 1)` overflows on its way to 0."""
    return 0j if np.isnan(value) and abs(x) > 300 else value
