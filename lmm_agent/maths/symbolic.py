"""The operations that need sympy, and the way back from its expressions to numbers and text."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from lmm_agent.maths.limits import (
    MAX_COEFFICIENT_DIGITS,
    MAX_DEGREE,
    MAX_DIGITS,
    MAX_FACTORED_DIGITS,
    MAX_TERMS,
    MathsError,
    too_large,
)
from lmm_agent.maths.node import Node
from lmm_agent.maths.printing import SHOWN_DIGITS, equation, rounded, say
from lmm_agent.maths.rationals import FIELD, Value, plain

_PRECISION = 50  # digits
_HIGHEST_EXACT_ROOT = 100  # 1.05^0.1234567 would be a root of order ten million
_FINEST_EXPONENT = 10**6  # sympy may treat x^(1/n) as a polynomial of degree n
_LARGEST = sympy.Float(10) ** MAX_DIGITS
_LARGEST_OPERAND = 10**MAX_COEFFICIENT_DIGITS
_LONGEST_EXACT_FORM = 60  # characters
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "i": sympy.I, "infinity": sympy.oo}
_SPELLINGS = {"**": "^", "log": "ln", "oo": "infinity", "Abs": "abs"}
_RESPELT = re.compile(r"\*\*|\b(?:log|oo|Abs)\b")


class _Printer(sympy.StrPrinter):  # type: ignore[misc]
    """sympy writes its constants as E and I, which here are variables."""

    def _print_Exp1(self, _: Any) -> str:  # noqa: N802
        return "e"

    def _print_ImaginaryUnit(self, _: Any) -> str:  # noqa: N802
        return "i"


def apply(formula: Node, operands: list[Value]) -> Value:
    """The value of one operation or leaf."""
    if formula.op == "VARIABLE":
        return sympy.Symbol(formula.value)
    if formula.op == "CONSTANT":
        return _CONSTANTS[formula.value]
    if formula.op == "factorial" and as_expression(operands[0]).free_symbols:
        return sympy.factorial(operands[0])
    if not (rule := FIELD.get(formula.op) or _FUNCTIONS.get(formula.op)):
        raise MathsError(f'"{formula.op}" works only on whole numbers and fractions.')
    if formula.op in ("divide", "modulo") and _is_zero(as_expression(operands[1])):
        raise ZeroDivisionError
    result = checked(rule(*map(as_expression, operands)))
    coefficients = result.atoms(sympy.Rational) if result.free_symbols else ()
    if any(max(abs(number.p), number.q) > _LARGEST_OPERAND for number in coefficients):
        raise MathsError(f"A coefficient has more than {MAX_COEFFICIENT_DIGITS} digits, the limit.")
    _terms(result)
    return as_value(result)


def as_expression(value: Value) -> Any:
    """A value as sympy's."""
    is_fraction = isinstance(value, Fraction)
    return sympy.Rational(value.numerator, value.denominator) if is_fraction else value


def as_value(expression: Any) -> Value:
    """A ``Fraction`` if the expression is one."""
    return Fraction(expression.p, expression.q) if expression.is_Rational else expression


def checked(expression: Any) -> Any:
    """The expression, if it has a value and is within the limits."""
    if expression.has(sympy.nan, sympy.zoo, sympy.AccumBounds):
        raise MathsError("That is undefined: it has no value.")
    if expression.is_number and expression.is_finite:
        size = max(map(abs, expression.evalf().as_real_imag()))
        if size.is_Float and size and not _LARGEST**-1 < size < _LARGEST:
            raise too_large()
    for power in expression.atoms(sympy.Pow, sympy.exp):
        numbers = power.exp.atoms(sympy.Rational) if power.free_symbols else ()
        if any(abs(number) > MAX_DEGREE or number.q > _FINEST_EXPONENT for number in numbers):
            raise MathsError(
                f"An exponent in a formula may be up to {MAX_DEGREE:,}, with six decimal places."
            )
    return expression


def approximate(expression: Any) -> Fraction:
    """A real number to many digits."""
    number = expression.evalf(_PRECISION)
    if not (number.is_Float or number.is_Rational):
        raise MathsError(f"{written(expression)} is not a finite real number.")
    # What cancels to nothing has no correct digit, and is no tiny number.
    return Fraction(as_value(sympy.Rational(number))) if number.is_comparable else Fraction(0)


def written(expression: Any) -> str:
    """An expression in the notation that requests use."""
    return _RESPELT.sub(lambda found: _SPELLINGS[found[0]], _Printer().doprint(expression))


def shown(result: Any) -> str:
    """A result as ``written``, with its decimal digits if it is a real number that is not whole."""
    is_plain = result.is_Integer or not (result.is_number and result.is_real)
    return written(result) if is_plain else stated(written(result), result)


def stated(left: str, expression: Any) -> str:
    """``left = expression``, with the decimal digits of an irrational number after it."""
    if expression.is_Rational:
        return equation(left, as_value(expression))
    if expression.is_number and expression.has(sympy.Float) and not expression.is_real:
        return say("about", left, written(expression.evalf(SHOWN_DIGITS)))
    if not (expression.is_number and expression.is_real):
        return say("equal", left, written(expression))
    exact = written(expression)
    is_news = exact.replace(" ", "") != left.replace(" ", "") and len(exact) < _LONGEST_EXACT_FORM
    if is_news and not expression.has(sympy.Float, sympy.CRootOf):
        left = say("equal", left, exact)
    return say("about", left, rounded(approximate(expression)))


def exported(expression: Any) -> Any:
    """A plain number if the expression is rational, so that it equals the one a caller writes."""
    return plain(as_value(expression)) if expression.is_Rational else expression


def _terms(expression: Any) -> int:
    """At most how many terms the expression has when multiplied out. Raises past the limit."""
    counts = [_terms(arg) for arg in expression.args]
    count = sum(counts) if expression.is_Add else math.prod(counts) if expression.is_Mul else 1
    if expression.is_Pow and counts[0] > 1:
        degree = expression.exp.as_coeff_Add()[0]
        degree = min(int(abs(degree)), MAX_TERMS) if degree.is_Rational else 1
        count = math.comb(degree + counts[0] - 1, degree)
    if count > MAX_TERMS:
        raise MathsError(f"Multiplied out, that has more than {MAX_TERMS} terms, the limit.")
    return count


def _is_zero(expression: Any) -> bool:
    """Also if it only cancels to zero, as sin(1)^2 + cos(1)^2 - 1 does."""
    is_finite_number = expression.is_number and expression.is_finite
    return bool(is_finite_number and approximate(abs(expression)) == 0)


def _power(base: Any, exponent: Any) -> Any:
    if exponent.is_number and exponent.is_finite and abs(exponent).evalf() > _LARGEST_OPERAND:
        raise too_large()
    if base.is_number and exponent.is_Rational:
        if base.is_negative and exponent.q % 2 and exponent.q > 1:  # the real root
            return (-1) ** (exponent.p % 2) * _power(-base, exponent)
        # sympy factors a number to simplify its root.
        is_long = base.is_Rational and max(abs(base.p), base.q) > _LARGEST_OPERAND
        if is_long or (base.is_Rational and not 1 < exponent.q <= _HIGHEST_EXACT_ROOT):
            # Every digit of the exponent costs one of the result.
            return base.evalf(_PRECISION + MAX_COEFFICIENT_DIGITS) ** exponent
    return base**exponent


def _logarithm(number: Any, base: Any) -> Any:
    if base in (0, 1):
        raise MathsError(f"There is no logarithm to base {base}.")
    value = sympy.log(number, base)
    # simplify finds that the log of 4 to base 8 is 2/3, but it does so by factoring both.
    most = 10**MAX_FACTORED_DIGITS
    can_factor = all(n.is_Rational and max(abs(n.p), n.q) < most for n in (number, base))
    return sympy.simplify(value) if can_factor else value


_SAME_NAME = "floor ceiling sin cos tan sec csc cot asin acos atan sinh cosh tanh"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in _SAME_NAME.split()},
    "power": _power,
    "root": lambda a, order: _power(a, 1 / order),
    "exp": lambda a: _power(sympy.E, a),
    "sqrt": lambda a: _power(a, sympy.Rational(1, 2)),
    "cbrt": lambda a: _power(a, sympy.Rational(1, 3)),
    "degrees": lambda a: a * sympy.pi / 180,
    "ln": sympy.log,
    "log2": lambda a: _logarithm(a, sympy.Integer(2)),
    "log10": lambda a: _logarithm(a, sympy.Integer(10)),
    "logarithm": _logarithm,
}
