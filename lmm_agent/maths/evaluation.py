"""Evaluates a formula: in fractions for as long as they will do, and from there on in sympy."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from lmm_agent.maths.limits import MAX_DIGITS, MathsError, too_large
from lmm_agent.maths.node import Node

Value = Any
"""A ``Fraction``, or a sympy expression that is not a rational number."""

_LARGEST = 10**MAX_DIGITS
_TRIGONOMETRY = ("sin", "cos", "tan", "sec", "csc", "cot", "asin", "acos", "atan")
_IRRATIONAL = frozenset(
    {"CONSTANT", "degrees", "sqrt", "cbrt", "root", "exp", "ln", "log2", "log10", "logarithm"}
    | {*_TRIGONOMETRY, "sinh", "cosh", "tanh"}
)


def evaluate(formula: Node, bindings: Mapping[str, Value] | None = None) -> Value:
    """The exact value. Raises ``MathsError`` if there is none, or it is past a limit."""
    if isinstance(formula.value, Fraction):
        return formula.value
    if bindings and formula.op == "VARIABLE" and formula.value in bindings:
        return bindings[formula.value]
    operands = [evaluate(arg, bindings) for arg in formula.args]
    try:
        value = _apply(formula, operands)
    except ZeroDivisionError:
        raise MathsError("That divides by zero, so it has no value.") from None
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) >= _LARGEST:
        raise too_large()
    return value


def needs_sympy(request: Node) -> bool:
    """Whether a value may be irrational. If not, importing sympy would take most of the time."""
    return any(
        node.op in _IRRATIONAL or (node.op == "power" and not _is_whole(node.args[1]))
        for node in request.walk()
    )


def rational(formula: Node) -> Fraction:
    """The value as a fraction, to many digits if it is irrational."""
    return as_fraction(evaluate(formula))


def as_fraction(value: Value) -> Fraction:
    """A real value as a fraction, to many digits if it is irrational."""
    if isinstance(value, Fraction):
        return value
    from lmm_agent.maths.symbolic import approximate

    return approximate(value)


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


def with_conventions(request: Node) -> tuple[Node, tuple[str, ...]]:
    """The request with "log" given a base, and the notes that its result needs."""
    ops = {node.op for node in request.walk()}
    # A calculator's log is to base 10, and a mathematician's is natural.
    is_natural = request.variables() or any(node.value == "e" for node in request.walk())
    base = "ln" if is_natural or "exp" in ops else "log10"
    notes = [base] if "log" in ops else []
    if not request.variables() and "degrees" not in ops and not ops.isdisjoint(_TRIGONOMETRY):
        notes.append("radians")

    def renamed(node: Node) -> Node:
        op = base if node.op == "log" else node.op
        return Node(op, tuple(map(renamed, node.args)), node.value, node.written)

    return renamed(request), tuple(notes)


def _is_whole(node: Node) -> bool:
    return isinstance(node.value, Fraction) and node.value.denominator == 1


def _apply(formula: Node, operands: list[Value]) -> Value:
    if all(isinstance(operand, Fraction) for operand in operands):
        rule = FIELD.get(formula.op) or _ON_FRACTIONS.get(formula.op)
        if rule and (value := rule(*operands)) is not None:
            return Fraction(value)
    from lmm_agent.maths.symbolic import apply

    return apply(formula, operands)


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

_ON_FRACTIONS: dict[str, Callable[..., Fraction | int | None]] = {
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
