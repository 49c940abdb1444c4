"""Rewrites, differentiates and integrates formulas, and splits numbers into primes."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from lmm_agent.maths.evaluation import evaluate
from lmm_agent.maths.limits import MAX_DEGREE, MAX_FACTORED_DIGITS, MathsError
from lmm_agent.maths.node import Node, Result
from lmm_agent.maths.solving import solve
from lmm_agent.maths.symbolic import as_expression, checked, exported, stated, written
from lmm_agent.maths.wording import notation, say


def _simplify(request: Node) -> Result:
    return _rewritten(request.args[0], sympy.simplify)


def _expand(request: Node) -> Result:
    return _rewritten(request.args[0], lambda formula: sympy.expand(formula, trig=True))


def _factor(request: Node) -> Result:
    (formula,) = request.args
    if formula.variables():
        return _rewritten(formula, sympy.factor)
    number = _whole_number(formula, least=2)
    powers = sorted(sympy.factorint(number).items())
    product = " × ".join(f"{prime}^{n}" if n > 1 else str(prime) for prime, n in powers)
    primes = [int(prime) for prime, n in powers for _ in range(n)]
    return Result(primes, say("equal", number, product))


def _is_prime(request: Node) -> Result:
    number = _whole_number(request.args[0], least=0)
    is_prime = bool(sympy.isprime(number))
    return Result(is_prime, say("prime" if is_prime else "not_prime", number))


def _differentiate(request: Node) -> Result:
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
        name, value = point.args[0].value, _expression(point.args[1])
        corners = [each.args[0] for each in formula.atoms(sympy.Abs)]
        if any(corner.subs(sympy.Symbol(name), value) == 0 for corner in corners):
            raise MathsError("The formula may have a corner there, and so no derivative.")
        checked(formula.subs(sympy.Symbol(name), value))
        result = checked(result.subs(sympy.Symbol(name), value))
        where = say("at_point", name, written(value))
    if result.has(sympy.Derivative):
        raise MathsError(f"No formula was found for the derivative of {written(formula)}.")
    fields = {"formula": written(formula), "variable": variable, "result": _shown(result)}
    template = "derivative" if order == 1 else "higher_derivative"
    return Result(exported(result), say(template, order=order, point=where, **fields))


def _integrate(request: Node) -> Result:
    formula, variable = _formula_and_variable(request)
    bounds = request.part("bounds")
    ends = [_expression(end) for end in bounds.args] if bounds else []
    result = sympy.integrate(formula, (variable, *ends))
    if result.has(sympy.Integral):
        raise MathsError(f"No closed form was found for the integral of {written(formula)}.")
    if ends and result.is_number and not result.is_finite:
        raise MathsError(f"The integral of {written(formula)} does not converge there.")
    fields = {"formula": written(formula), "variable": variable, "result": _shown(checked(result))}
    if not ends:
        return Result(exported(result), say("antiderivative", **fields))
    low, high = map(written, ends)
    return Result(exported(result), say("integral", low=low, high=high, **fields))


def _rewritten(formula: Node, rewrite: Callable[[Any], Any]) -> Result:
    result = checked(rewrite(_expression(formula)))
    if result.is_Rational:  # 6/8 simplifies to 3/4, not to 0.75
        return Result(exported(result), say("equal", notation(formula), result))
    return Result(result, stated(notation(formula), result))


def _expression(formula: Node) -> Any:
    return as_expression(evaluate(formula))


def _shown(result: Any) -> str:
    is_plain = result.is_Integer or not (result.is_number and result.is_real)
    return written(result) if is_plain else stated(written(result), result)


def _whole_number(formula: Node, *, least: int) -> int:
    number = evaluate(formula)
    is_whole = isinstance(number, Fraction) and number.denominator == 1
    if not (is_whole and least <= number < 10**MAX_FACTORED_DIGITS):
        raise MathsError(
            f"That needs a whole number from {least} up, of {MAX_FACTORED_DIGITS} digits at most."
        )
    return int(number)


def _formula_and_variable(request: Node) -> tuple[Any, Any]:
    formula = next(arg.args[0] for arg in request.args if arg.op == "formula")
    named, names = request.part("DIFFERENTIAL"), formula.variables()
    if not named and len(names) > 1 and "x" not in names:
        raise MathsError(f'The formula has several variables. Add "with respect to {names[0]}".')
    name = named.value if named else names[0] if len(names) == 1 else "x"
    return _expression(formula), sympy.Symbol(name)


RULES: dict[str, Callable[[Node], Result]] = {
    "solve": solve,
    "simplify": _simplify,
    "expand": _expand,
    "factor": _factor,
    "is_prime": _is_prime,
    "differentiate": _differentiate,
    "integrate": _integrate,
}
"""By operation, what answers a request."""
