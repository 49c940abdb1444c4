"""Derivatives, integrals, limits, series and sums."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from lmm_agent.maths.evaluation import expression_of
from lmm_agent.maths.integration import definite
from lmm_agent.maths.limits import MAX_DEGREE, MAX_SERIES_ORDER, MathsError
from lmm_agent.maths.local_checks import is_antiderivative, is_not_limit, is_series
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import say
from lmm_agent.maths.symbolic import checked, exported, shown, written

SERIES_ORDER = 5
"""The highest power in a series, unless the request names one."""


def _differentiate(request: Node) -> Solution:
    formula, variable = _formula_and_variable(request)
    ordinal, point = request.part("ORDINAL"), request.part("point")
    order = int(ordinal.value) if ordinal else 1
    if order > MAX_DEGREE:
        raise MathsError(f"The highest order of a derivative is {MAX_DEGREE:,}.")
    # Over the complex numbers, |x| has no derivative.
    real = sympy.Dummy(real=True)
    result = sympy.diff(formula.xreplace({variable: real}), real, order).xreplace({real: variable})
    where = ""
    if point:
        name, value = point.args[0].value, expression_of(point.args[1])
        corners = [each.args[0] for each in formula.atoms(sympy.Abs)]
        if any(corner.subs(sympy.Symbol(name), value) == 0 for corner in corners):
            raise MathsError("The formula may have a corner there, and so no derivative.")
        checked(formula.subs(sympy.Symbol(name), value))
        result = checked(result.subs(sympy.Symbol(name), value))
        _require_real(result, formula, value)
        where = say("at_point", name, written(value))
    if result.has(sympy.Derivative):
        raise MathsError(f"No formula was found for the derivative of {written(formula)}.")
    fields = {"formula": written(formula), "variable": variable, "result": shown(result)}
    template = "derivative" if order == 1 else "higher_derivative"
    return Solution(exported(result), say(template, order=order, point=where, **fields))


def _integrate(request: Node) -> Solution:
    formula, variable = _formula_and_variable(request)
    fields = {"formula": written(formula), "variable": variable}
    if not (bounds := request.part("bounds")):
        result = checked(_antiderivative(formula, variable))
        return Solution(exported(result), say("antiderivative", result=shown(result), **fields))
    low, high = map(expression_of, bounds.args)
    result = checked(definite(formula, variable, low, high))
    if result.is_real is False and not any(each.has(sympy.I) for each in (formula, low, high)):
        raise MathsError(f"{written(formula)} is not real over the whole of that range.")
    fields |= {"low": written(low), "high": written(high)}
    if result.is_Float:
        text = say("integral", result=say("roughly", f"{float(result):.9g}"), **fields)
        return Solution(float(result), text, ("quadrature",))
    return Solution(exported(result), say("integral", result=shown(result), **fields))


def _antiderivative(formula: Any, variable: Any) -> Any:
    """With the other letters taken as real, 1/(x^2 + a^2) gets an arctangent and no `i`."""
    real = {letter: sympy.Dummy(real=True) for letter in formula.free_symbols - {variable}}
    for letters in (real, {}) if real else ({},):
        found = sympy.integrate(formula.xreplace(letters), variable)
        found = found.xreplace({dummy: letter for letter, dummy in letters.items()})
        if not found.has(sympy.Integral) and is_antiderivative(found, formula, variable):
            return found
    raise MathsError(f"No closed form was found for the integral of {written(formula)}.")


def _limit(request: Node) -> Solution:
    formula = expression_of(_formula(request))
    name, target, *side = next(arg for arg in request.args if arg.op == "approach").args
    variable, point = sympy.Symbol(name.value), expression_of(target)
    sides = [side[0].value] if side else ["+"] if point.is_infinite else ["-", "+"]
    results = [sympy.limit(formula, variable, point, each) for each in sides]
    # sympy's bounds are loose: it gives them for sin(x)^2 + cos(x)^2 too.
    if any(each.has(sympy.AccumBounds) for each in results):
        raise MathsError(f"No limit was found: part of {written(formula)} keeps oscillating.")
    if any(
        found.has(sympy.Limit, sympy.zoo, sympy.nan)
        or is_not_limit(found, formula, variable, point, each)
        for found, each in zip(results, sides, strict=True)
    ):
        raise MathsError(f"No method here finds that limit of {written(formula)}.")
    if results[0] != results[-1] and sympy.simplify(results[0] - results[-1]) != 0:
        left, right = map(written, results)
        raise MathsError(
            f"There is no limit: it is {left} from the left and {right} from the right."
        )
    result = checked(results[-1])
    _require_real(result, formula, point)
    where = written(point) + (say(f"side{side[0].value}") if side else "")
    fields = {"formula": written(formula), "variable": variable, "point": where}
    return Solution(exported(result), say("limit", result=shown(result), **fields))


def _series(request: Node) -> Solution:
    """The value is the polynomial, without its remainder."""
    point, centre, degree = (request.part(op) for op in ("point", "centre", "degree"))
    formula, variable = _formula_and_variable(request, point.args[0].value if point else "")
    around = expression_of(place.args[-1]) if (place := point or centre) else sympy.S.Zero
    order = degree.args[-1].value if degree else SERIES_ORDER
    if order % 1 or order > MAX_SERIES_ORDER:
        raise MathsError(f"The order of a series is a whole number up to {MAX_SERIES_ORDER}.")
    if not around.is_finite:
        raise MathsError("A series is taken around a finite point.")
    step = sympy.Dummy()
    near = formula.xreplace({variable: around + step})
    right = sympy.series(near, step, 0, int(order) + 1).removeO()
    by_power = sympy.collect(sympy.expand(right), step, evaluate=False)
    terms = [(scale, power.as_coeff_exponent(step)[1]) for power, scale in by_power.items()]
    has_powers_only = all(n.is_integer and not scale.has(step) for scale, n in terms)
    if not (has_powers_only and is_series(right, near, step, int(order))):
        raise MathsError(f"{written(formula)} has no power series around {written(around)}.")
    for scale, _ in terms:
        _require_real(scale, formula, around)
    base = variable - around
    pieces = [
        sympy.Mul(scale, base**n, evaluate=scale == 1 or not (base**n).is_Add)
        for scale, n in sorted(terms, key=lambda term: term[1]) or [(sympy.S.Zero, 0)]
    ]
    text = " + ".join(map(written, pieces)).replace("+ -", "- ")
    result = checked(sympy.Add(*(scale * base**n for scale, n in terms)))
    fields = {"formula": written(formula), "variable": variable, "point": written(around)}
    return Solution(exported(result), say("series", order=order, result=text, **fields))


def _summation(request: Node) -> Solution:
    formula, variable = _formula_and_variable(request)
    low, high = map(expression_of, next(arg for arg in request.args if arg.op == "bounds").args)
    if any(end.is_number and end.is_finite and not end.is_integer for end in (low, high)):
        raise MathsError("A sum runs between whole numbers.")
    if (low - high).is_extended_positive:
        raise MathsError("A sum runs from the smaller number to the larger.")
    below = sympy.denom(sympy.together(formula)).as_poly(variable)
    poles = below.ground_roots() if below and (low - high).is_number else ()
    if any(pole.is_integer and low <= pole <= high for pole in poles):
        raise MathsError("A term of that sum divides by zero, so it has no value.")
    total = sympy.Sum(formula, (variable, low, high))
    result = total.doit()
    is_open = total.is_number and not (high - low).is_finite and result.has(sympy.Sum)
    if result.is_infinite or (is_open and not total.is_convergent()):
        raise MathsError(f"The sum of {written(formula)} does not converge.")
    if result.has(sympy.Sum):
        raise MathsError(f"No closed form was found for the sum of {written(formula)}.")
    result = checked(sympy.factor(result) if result.free_symbols else result)
    fields = {"formula": written(formula), "variable": variable, "result": shown(result)}
    return Solution(exported(result), say("sum", low=written(low), high=written(high), **fields))


def _require_real(result: Any, formula: Any, point: Any) -> None:
    """sympy would take a complex cube root of -8, where arithmetic here takes the real one."""
    is_complex = result.is_number and result.is_extended_real is False
    if is_complex and not (formula.has(sympy.I) or point.has(sympy.I)):
        raise MathsError(
            f"Only a complex value was found for {written(formula)} at {written(point)}."
        )


def _formula(request: Node) -> Node:
    return next(arg.args[0] for arg in request.args if arg.op == "formula")


def _formula_and_variable(request: Node, name: str = "") -> tuple[Any, Any]:
    formula, named = _formula(request), request.part("DIFFERENTIAL")
    name, names = named.value if named else name, formula.variables()
    if not name and len(names) > 1 and "x" not in names:
        raise MathsError(f'The formula has several variables. Add "with respect to {names[0]}".')
    return expression_of(formula), sympy.Symbol(name or (names[0] if len(names) == 1 else "x"))


RULES: dict[str, Callable[[Node], Solution]] = {
    "differentiate": _differentiate,
    "integrate": _integrate,
    "limit": _limit,
    "series": _series,
    "summation": _summation,
}
"""By operation, what answers a request."""
