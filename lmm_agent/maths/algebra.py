"""Solves and rewrites formulas, and splits numbers into primes."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy

from lmm_agent.maths.evaluation import evaluate, expression_of
from lmm_agent.maths.limits import MAX_FACTORED_DIGITS, MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import notation, say
from lmm_agent.maths.solving import solve
from lmm_agent.maths.symbolic import checked, exported, stated


def _simplify(request: Node) -> Solution:
    return _rewritten(request.args[0], sympy.simplify)


def _expand(request: Node) -> Solution:
    return _rewritten(request.args[0], lambda formula: sympy.expand(formula, trig=True))


def _factor(request: Node) -> Solution:
    (formula,) = request.args
    if formula.variables():
        return _rewritten(formula, sympy.factor)
    number = _whole_number(formula, least=2)
    powers = sorted(sympy.factorint(number).items())
    product = " × ".join(f"{prime}^{n}" if n > 1 else str(prime) for prime, n in powers)
    primes = [int(prime) for prime, n in powers for _ in range(n)]
    return Solution(primes, say("equal", number, product))


def _is_prime(request: Node) -> Solution:
    number = _whole_number(request.args[0], least=0)
    is_prime = bool(sympy.isprime(number))
    return Solution(is_prime, say("prime" if is_prime else "not_prime", number))


def _rewritten(formula: Node, rewrite: Callable[[Any], Any]) -> Solution:
    result = checked(rewrite(expression_of(formula)))
    if result.is_Rational:  # 6/8 simplifies to 3/4, not to 0.75
        return Solution(exported(result), say("equal", notation(formula), result))
    return Solution(result, stated(notation(formula), result))


def _whole_number(formula: Node, *, least: int) -> int:
    number = evaluate(formula)
    is_whole = isinstance(number, Fraction) and number.denominator == 1
    if not (is_whole and least <= number < 10**MAX_FACTORED_DIGITS):
        raise MathsError(
            f"That needs a whole number from {least} up, of {MAX_FACTORED_DIGITS} digits at most."
        )
    return int(number)


RULES: dict[str, Callable[[Node], Solution]] = {
    "solve": solve,
    "simplify": _simplify,
    "expand": _expand,
    "factor": _factor,
    "is_prime": _is_prime,
}
"""By operation, what answers a request."""
