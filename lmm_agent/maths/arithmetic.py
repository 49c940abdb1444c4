"""Requests whose result is a number: sums, rounding and percentages."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from lmm_agent.maths.evaluation import as_fraction, evaluate, rational
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import equation, notation, roughly, say
from lmm_agent.maths.rationals import Value, fits_float, plain

_MOST_PLACES = 30


def calculate(formula: Node) -> Solution:
    """The value of a formula without variables."""
    return _result(notation(formula), evaluate(formula))


def _result(left: str, value: Value) -> Solution:
    if isinstance(value, Fraction):
        return Solution(plain(value), equation(left, value))
    from lmm_agent.maths.symbolic import stated

    if value.is_real is False and value.is_finite:
        return Solution(complex(value), stated(left, value.expand()))
    number = as_fraction(value)
    return Solution(float(number) if fits_float(number) else value, stated(left, value))


def _given(formula: Node, equations: Node) -> Solution:
    pairs = [(each.args[0].value, each.args[2]) for each in equations.args]
    result = _result(notation(formula), evaluate(formula, {n: evaluate(v) for n, v in pairs}))
    where = ", ".join(say("equal", name, notation(value)) for name, value in pairs)
    return Solution(result.value, say("where", result.text, where))


def _round(formula: Node, places: Node | None = None) -> Solution:
    count = places.value if places else 0
    if count % 1 or count > _MOST_PLACES:
        raise MathsError(f"The number of decimal places runs from 0 to {_MOST_PLACES}.")
    number, scale = rational(formula), Fraction(10) ** int(count)
    # Halves go away from zero, as at school; Python's round takes them to the even digit.
    units = math.floor(abs(number) * scale + Fraction(1, 2))
    sign = -1 if number < 0 and units else 1
    digits = f"{units // scale}.{int(units % scale):0{count}}" if count > 0 else str(units / scale)
    text = say("about", notation(formula), "-" * (sign < 0) + digits)
    return Solution(plain(sign * units / scale), text)


def _compare(left: Node, relation: Node, right: Node) -> Solution:
    difference = rational(Node("subtract", (left, right)))
    sign = "=" if difference == 0 else "<" if difference < 0 else ">"
    holds = sign in relation.value
    return Solution(holds, say("yes" if holds else "no", notation(left), sign, notation(right)))


def _as_fraction(formula: Node) -> Solution:
    if not isinstance(value := evaluate(formula), Fraction):
        raise MathsError(f"{notation(formula)} is not known to be a fraction.")
    return Solution(plain(value), say("equal", notation(formula), value))


def _as_percent(formula: Node) -> Solution:
    percent = 100 * rational(formula)
    return Solution(plain(percent), equation(notation(formula), percent, unit="%"))


def _share(part: Node, whole: Node) -> Solution:
    percent = 100 * rational(Node("divide", (part, whole)))
    text = say("share", part=notation(part), whole=notation(whole), percent=roughly(percent))
    return Solution(plain(percent), text)


def _change(template: str, sign: int) -> Callable[[Node, Node], Solution]:
    def rule(old: Node, new: Node) -> Solution:
        ratio = Node("divide", (Node("subtract", (new, old)), Node("abs", (old,))))
        percent = sign * 100 * rational(ratio)
        text = say(template, old=notation(old), new=notation(new), percent=roughly(percent))
        return Solution(plain(percent), text)

    return rule


RULES: dict[str, Callable[..., Solution]] = {
    "given": _given,
    "round": _round,
    "compare": _compare,
    "as_fraction": _as_fraction,
    "as_decimal": calculate,
    "as_percent": _as_percent,
    "share": _share,
    "change": _change("change", 1),
    "fall": _change("fall", -1),
}
"""By operation, what answers a request from its operands."""
