"""Algebra that leaves the value of a formula as it is and may make it shorter."""

import math
from collections import Counter
from collections.abc import Iterator

from lmm_agent.equations.formula import (
    MINUS_ONE,
    ONE,
    Formula,
    add,
    call,
    constant,
    mul,
    number,
    operands,
    power,
    split_coefficient,
    split_exponent,
)

LARGEST_EXPONENT = 300
"""The exponential of a constant past this is too near the limits of a float to stand alone."""


def without_spare_constants(formula: Formula) -> Formula:
    """The formula with constants merged where two do the work of one, as in `a*(b*x + c)`."""
    node = formula.map(without_spare_constants)
    if node.op == "mul":
        return node.map(_release_scale)
    return node


def _release_scale(factor: Formula) -> Formula:
    """The same factor as a constant times something with one constant fewer, if that can be."""
    base, exponent = split_exponent(factor)
    if base.op == "exp":
        shift, *inside = operands("add", base.args[0])
        if shift.op == "constant" and abs(shift.value) < LARGEST_EXPONENT:
            return mul(call("exp", shift), call("exp", add(*inside)))
    terms = [split_coefficient(term) for term in operands("add", base)]
    if base.is_numeric or not exponent.is_numeric:
        return factor
    if not all(scale.op == "constant" and scale.value for scale, _ in terms):
        return factor
    *others, (lead, rest) = terms
    size = abs(lead.value)
    scaled = [mul(constant(scale.value / size), term) for scale, term in others]
    unit = add(*scaled, mul(number(math.copysign(1, lead.value)), rest))
    return mul(power(constant(size), exponent), power(unit, exponent))


def rewritings(formula: Formula) -> Iterator[Formula]:
    """Each formula that one step of factoring or multiplying out leads to."""
    for at, node in enumerate(formula.nodes()):
        for rule in _RULES.get(node.op, ()):
            for new in rule(node):
                yield formula.replace({at: new})


def multiplied_out(formula: Formula) -> Formula:
    """As a textbook writes a rate: `a*x - b*x*y` for `b*x*(a/b - y)`, and no fraction in another.

    A step that would show one fitted constant as several is not taken.
    """
    node = formula.map(multiplied_out)
    options: list[Formula] = []
    if node.op == "pow" and node.args[1] == MINUS_ONE:
        options += _cleared_denominators(node)
    for at, factor in enumerate(node.args if node.op == "mul" else ()):
        others = node.args[:at] + node.args[at + 1 :]
        if factor.op == "add":
            options.append(add(*(mul(*others, term) for term in factor.args)))
    options = [without_spare_constants(option) for option in options]
    return next((new for new in options if new.constants <= node.constants), node)


def _common_factors(total: Formula) -> Iterator[Formula]:
    """`a*x + b*x + c` as `x*(a + b) + c`."""
    factors = Counter(f for term in total.args for f in operands("mul", term) if not f.is_numeric)
    for factor, count in factors.items():
        if count > 1:
            inside = [mul(t, power(factor, -1)) for t in total.args if factor in operands("mul", t)]
            others = [t for t in total.args if factor not in operands("mul", t)]
            yield add(mul(factor, add(*inside)), *others)


def _common_scale(total: Formula) -> Iterator[Formula]:
    """`a*x + b*y` as `a*(x + b/a*y)`, which shows when `b/a` is simple."""
    if (released := _release_scale(total)) != total:
        yield released


def _completed_squares(total: Formula) -> Iterator[Formula]:
    """`a*x**2 + b*x` as `a*(x + b/2a)**2 - b**2/4a`."""
    scales = {rest: scale for scale, rest in map(split_coefficient, total.args)}
    for rest, b in scales.items():
        square = power(rest, 2)
        if rest != ONE and (a := scales.get(square)) and a.value:
            shift = b.value / a.value / 2
            others = [mul(scale, t) for t, scale in scales.items() if t not in (rest, square)]
            completed = mul(a, power(add(rest, constant(shift)), 2))
            yield add(completed, constant(-a.value * shift * shift), *others)


def _absorbed_factors(product: Formula) -> Iterator[Formula]:
    """One factor multiplied into a sum, or into a power of a sum."""
    for at, factor in enumerate(product.args):
        base, exponent = split_exponent(factor)
        if base.op != "add" or exponent.op != "number":
            continue
        for index, other in enumerate(product.args):
            if index != at:
                share = _root(other, exponent.value)
                rest = (f for i, f in enumerate(product.args) if i not in (at, index))
                yield mul(*rest, power(add(*(mul(share, term) for term in base.args)), exponent))


def _cleared_denominators(raised: Formula) -> Iterator[Formula]:
    """`(1 + a/x)**p` as `(x + a)**p / x**p`."""
    base, exponent = raised.args
    if base.op == "add" and exponent.is_numeric:
        for factor in dict.fromkeys(f for term in base.args for f in operands("mul", term)):
            inner, degree = split_exponent(factor)
            if degree.op == "number" and degree.value < 0:
                cleared = add(*(mul(term, power(factor, -1)) for term in base.args))
                yield mul(power(cleared, exponent), power(inner, mul(degree, exponent)))


def _root(factor: Formula, degree: float) -> Formula:
    base, exponent = split_exponent(factor)
    return power(base, mul(exponent, number(1 / degree)))


def _plain_phases(wave: Formula) -> Iterator[Formula]:
    """A wave with the nearest whole number of quarter turns taken out of its phase."""
    phase, *others = operands("add", wave.args[0])
    if phase.op == "constant" and (quarters := round(phase.value / (math.pi / 2))):
        angle = add(constant(phase.value - quarters * math.pi / 2), *others)
        turn = (quarters + (wave.op == "cos")) % 4
        yield mul(number(1 if turn < 2 else -1), call("cos" if turn % 2 else "sin", angle))


def _plain_powers(exponential: Formula) -> Iterator[Formula]:
    """`exp(v*log(u) + w)` as `u**v * exp(w)`."""
    terms = operands("add", exponential.args[0])
    for term in terms:
        for factor in operands("mul", term):
            if factor.op == "log":
                raised = power(factor.args[0], mul(term, power(factor, -1)))
                yield mul(raised, call("exp", add(*(other for other in terms if other != term))))


_RULES = {
    "exp": (_plain_powers,),
    "add": (_common_factors, _common_scale, _completed_squares),
    "mul": (_absorbed_factors,),
    "pow": (_cleared_denominators,),
    "sin": (_plain_phases,),
    "cos": (_plain_phases,),
}
