"""Checks an antiderivative, a series or a limit against the formula's values near a point.

The steps are far too small for floats, so the work is done to many digits.
"""

from __future__ import annotations

from typing import Any

import sympy

from lmm_agent.maths.numerical import assignments

_POINTS = (0.21, 0.83, 1.7, 6.1, -0.47, -3.3)
_LARGEST_ARGUMENT = 10**200
"""The sine of a number takes as many digits of pi as the number has."""


def is_antiderivative(found: Any, formula: Any, variable: Any) -> bool:
    """Whether its slope is the formula at the sample points: the real ones, if there are any."""
    digits, step = 60, sympy.Float("1e-15", 60)
    at_real: list[bool] = []
    at_complex: list[bool] = []
    for values in assignments(formula.free_symbols - {variable}):
        for place in _POINTS:
            wanted = _value(formula, values | {variable: place}, digits)
            before, after = (
                _value(found, values | {variable: place + each}, digits) for each in (-step, step)
            )
            if wanted.is_finite and before.is_finite and after.is_finite:
                error = abs((after - before) / (2 * step) - wanted)
                agrees = bool(error <= 1e-12 * abs(wanted) + 1e-35 * abs(after))
                (at_real if wanted.is_real else at_complex).append(agrees)
    verdicts = at_real or at_complex
    return bool(verdicts) and all(verdicts)


def is_series(found: Any, formula: Any, variable: Any, order: int) -> bool:
    """Whether the remainder vanishes faster than the last power, from both sides of 0."""
    digits = 30 * (order + 20)
    values = next(assignments(formula.free_symbols - {variable}))
    for side in (1, -1):
        steps = [side * sympy.Float(size, digits) for size in ("1e-20", "1e-30")]
        far, near = (
            abs(_value(formula - found, values | {variable: step}, digits) / step**order)
            for step in steps
        )
        if not (far.is_finite and near.is_finite and near <= far * 1e-5 + 1e-100):
            return False
    return True


def is_not_limit(found: Any, formula: Any, variable: Any, point: Any, side: str) -> bool:
    """Whether the formula plainly fails to close in on the value. False if that cannot be told."""
    digits = 700
    values = next(assignments((formula.free_symbols | point.free_symbols) - {variable}))
    target, limit = (_value(each, values, digits) for each in (point, found))
    sizes = [sympy.Float(size, digits) for size in ("1e-20", "1e-50", "1e-100")]
    places = [
        sympy.sign(target) / size if target.is_infinite else target + int(f"{side}1") * size
        for size in sizes
    ]
    seen = [_value(formula, values | {variable: place}, digits) for place in places]
    if not all(each.is_real for each in seen) or not limit.is_extended_real:
        return False
    if limit.is_infinite:
        return bool((seen[-1] - seen[0]) * sympy.sign(limit) < 1e-9)
    gaps = [abs(each - limit) for each in seen]
    return bool(gaps[-1] > 0.99 * max(gaps[:-1]) + 1e-100)


def _value(expression: Any, values: dict[Any, Any], digits: int) -> Any:
    """The expression at the values of its letters, or NaN if that is too large to work out."""
    point = {name: sympy.Float(value, digits) for name, value in values.items()}

    def evaluate(part: Any) -> Any:
        if isinstance(part, sympy.Piecewise):
            chosen = (piece for piece, holds in part.args if holds.xreplace(point))
            return evaluate(next(chosen, sympy.nan))
        if part.is_Symbol or not part.free_symbols:
            return point.get(part, part)
        if not all(isinstance(arg, sympy.Expr) for arg in part.args):
            return part.xreplace(point).evalf(digits)
        args = [evaluate(arg) for arg in part.args]
        is_cheap = part.is_Add or part.is_Mul or part.func in (sympy.log, sympy.Abs)
        costly = [] if is_cheap else args[1:] if part.is_Pow else args
        if not all(arg.is_finite and abs(arg) < _LARGEST_ARGUMENT for arg in costly):
            return sympy.nan
        return part.func(*args).evalf(digits)

    value = evaluate(expression).evalf(digits)
    return value if value.is_number else sympy.nan
