"""Solves equations, systems and inequalities. A result lists every solution, or is refused."""

from __future__ import annotations

from typing import Any

import sympy

from lmm_agent.maths.evaluation import expression_of
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.numerical import is_complete, satisfies
from lmm_agent.maths.printing import say
from lmm_agent.maths.symbolic import checked, exported, stated, written

_UNSOLVED = "No method here finds all the solutions of that."


def solve(request: Node) -> Solution:
    """One solution is the value, and any other number of them a list. A system's are dicts."""
    equations, named = request.args[0], request.part("unknowns")
    letters = equations.variables()
    asked = [node.value for node in named.args] if named else []
    if missing := [name for name in asked if name not in letters]:
        raise MathsError(f"There is no {missing[0]} to solve for, only {', '.join(letters)}.")
    sides = [_difference(equation) for equation in equations.args]
    relations = [equation.args[1].value for equation in equations.args]
    # sympy cancels x^2/x to x on sight, and would then find that 0 solves it.
    divisors = [
        expression_of(node.args[1])
        for node in equations.walk()
        if node.op == "divide" and node.args[1].variables()
    ]
    if len(letters) == 1:
        return _solve_for_one(sides, relations, divisors, sympy.Symbol(letters[0]))
    if set(relations) != {"="}:
        raise MathsError("An inequality can be solved only if it has one variable.")

    unknowns = [sympy.Symbol(name) for name in _unknowns(letters, asked, len(sides))]
    solutions = _all_solutions(sides, unknowns)
    solutions = [each for each in solutions if all(d.subs(each) != 0 for d in divisors)]
    shown = [sympy.Symbol(name) for name in asked] or unknowns
    if all(unknown in solution for solution in solutions for unknown in shown):
        solutions = [{unknown: solution[unknown] for unknown in shown} for solution in solutions]
    return _listed(solutions, named=len(shown) > 1)


def _all_solutions(sides: list[Any], unknowns: list[Any]) -> list[dict[Any, Any]]:
    """``sympy.solve`` leaves out, without a word, the solutions that it cannot write down."""
    periodic = sympy.functions.elementary.trigonometric.TrigonometricFunction
    if any(each.has(*unknowns) for side in sides for each in side.atoms(periodic)):
        raise MathsError(_UNSOLVED)
    numerators = [sympy.numer(sympy.together(side)) for side in sides]
    if all(numerator.is_polynomial(*unknowns) for numerator in numerators):
        basis = sympy.groebner(numerators, *unknowns)
        if basis == [1]:
            return []
        if basis.is_zero_dimensional:  # this one raises if it misses any
            sympy.solve_poly_system(basis.exprs, *unknowns, strict=True)
    solutions: list[dict[Any, Any]] = sympy.solve(sides, unknowns, dict=True)
    roots = [root for solution in solutions for root in solution.values()]
    if not roots or any(root.has(sympy.LambertW) for root in roots):
        raise MathsError(_UNSOLVED)
    if not all(satisfies(sides, solution) for solution in solutions):
        raise MathsError(_UNSOLVED)
    return solutions


def _difference(equation: Node) -> Any:
    return expression_of(Node("subtract", equation.args[::2]))


def _unknowns(letters: list[str], asked: list[str], equations: int) -> list[str]:
    if len(asked) >= equations:
        return asked
    if len(letters) <= equations:
        return letters
    usual = [name for name in letters if name in "xyz" or name in asked]
    if len(usual) == equations or equations > 1:
        return usual if len(usual) >= equations else letters
    raise MathsError(f'That has several variables. Say which to find, as in "for {letters[0]}".')


def _solve_for_one(
    sides: list[Any], relations: list[str], divisors: list[Any], unknown: Any
) -> Solution:
    found = sympy.S.Reals
    for side, relation in zip(sides, relations, strict=True):
        found &= _real_solutions(side, relation, unknown)
    for divisor in divisors:
        poles = _real_solutions(divisor, "=", unknown)
        if not found.is_disjoint(poles):
            found -= poles
    if found.has(sympy.ConditionSet, sympy.Intersection, sympy.Complement):
        raise MathsError(_UNSOLVED)
    if found is sympy.S.EmptySet:
        is_polynomial = relations == ["="] and not divisors and sides[0].is_polynomial()
        return (
            _complex_roots(sides[0], unknown)
            if is_polynomial
            else Solution([], say("no_real_solution"))
        )
    if isinstance(found, sympy.FiniteSet):
        roots = [sympy.expand_log(sympy.simplify(root)) for root in found]
        return _listed([{unknown: root} for root in sorted(roots, key=sympy.N)], named=False)
    return Solution(found, _described(found, unknown))


def _real_solutions(side: Any, relation: str, unknown: Any) -> Any:
    if relation != "=":
        # sympy solves a periodic inequality over one period only.
        if sympy.periodicity(side, unknown):
            raise MathsError(_UNSOLVED)
        found = sympy.solveset(sympy.Rel(side, 0, relation), unknown, sympy.S.Reals)
        return _confirmed(found, side, relation, unknown)
    polynomial = side.as_poly(unknown)
    if polynomial and (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
        # The formula for a cubic gives real roots in a form that does not show them to be real.
        return _confirmed(sympy.FiniteSet(*polynomial.real_roots()), side, relation, unknown)
    return _confirmed(sympy.solveset(side, unknown, sympy.S.Reals), side, relation, unknown)


def _confirmed(found: Any, side: Any, relation: str, unknown: Any) -> Any:
    """The set without roots that fail when put back in, unless a scan shows it to be wrong."""
    if isinstance(found, sympy.FiniteSet) and relation == "=":
        found = sympy.FiniteSet(*(root for root in found if satisfies([side], {unknown: root})))
    if not is_complete(found, side, relation, unknown):
        raise MathsError(_UNSOLVED)
    return found


def _complex_roots(side: Any, unknown: Any) -> Solution:
    polynomial = side.as_poly(unknown).sqf_part()
    exact = sympy.roots(polynomial, cubics=False, quartics=False)
    has_all = len(exact) == polynomial.degree()
    roots = sorted(exact, key=sympy.default_sort_key) if has_all else polynomial.nroots()
    listed = _listed([{unknown: root} for root in roots], named=False)
    return Solution(listed.value, say("complex_solutions", listed.text)) if roots else listed


def _listed(solutions: list[dict[Any, Any]], *, named: bool) -> Solution:
    texts, values = [], []
    for solution in solutions:
        roots = {str(name): checked(solution[name]) for name in sorted(solution, key=str)}
        texts.append(", ".join(stated(name, root) for name, root in roots.items()))
        numbers = {name: exported(root) for name, root in roots.items()}
        values.append(numbers if named else next(iter(numbers.values())))
    text = say("alternatives").join(texts) or say("no_solution")
    return Solution(values[0] if len(values) == 1 else values, text)


def _described(found: Any, unknown: Any) -> str:
    """An infinite set of solutions in words."""
    if found == sympy.S.Reals:
        return say("always", unknown)
    parts = found.args if isinstance(found, sympy.Union) else [found]
    if all(isinstance(part, sympy.ImageSet) for part in parts):
        members = [written(part.lamda(sympy.Symbol("n"))) for part in parts]
        texts = [say("equal", unknown, member) for member in members]
        return say("periodic", say("alternatives").join(texts))
    if all(isinstance(part, sympy.Interval) for part in parts):
        return say("alternatives").join(_interval(part, unknown) for part in parts)
    return say("member", unknown, written(found))


def _interval(interval: Any, unknown: Any) -> str:
    low, high = written(interval.start), written(interval.end)
    if interval.end.is_infinite:
        return f"{unknown} {'>' if interval.left_open else '≥'} {low}"
    upper = f"{unknown} {'<' if interval.right_open else '≤'} {high}"
    if interval.start.is_infinite:
        return upper
    return f"{low} {'<' if interval.left_open else '≤'} {upper}"
