"""Solves equations, systems and inequalities. A result lists every solution, or is refused."""

from __future__ import annotations

from typing import Any

import sympy

from lmm_agent.maths.evaluation import evaluate
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Result
from lmm_agent.maths.symbolic import as_expression, checked, exported, stated, written
from lmm_agent.maths.wording import say

_UNSOLVED = "No method here finds all the solutions of that."


def solve(request: Node) -> Result:
    """One solution is the value, and any other number of them a list. A system's are dicts."""
    equations, named = request.args[0], request.part("unknowns")
    letters = equations.variables()
    asked = [node.value for node in named.args] if named else []
    if missing := [name for name in asked if name not in letters]:
        raise MathsError(f"There is no {missing[0]} to solve for, only {', '.join(letters)}.")
    sides = [_difference(equation) for equation in equations.args]
    relations = [equation.args[1].value for equation in equations.args]
    if len(letters) == 1:
        return _solve_for_one(sides, relations, sympy.Symbol(letters[0]))
    if set(relations) != {"="}:
        raise MathsError("An inequality can be solved only if it has one variable.")

    unknowns = [sympy.Symbol(name) for name in _unknowns(letters, asked, len(sides))]
    # sympy.solve gives only some of the solutions of a periodic equation.
    periodic = sympy.functions.elementary.trigonometric.TrigonometricFunction
    if any(each.has(*unknowns) for side in sides for each in side.atoms(periodic)):
        raise MathsError(_UNSOLVED)
    solutions = sympy.solve(sides, unknowns, dict=True)
    if not solutions and not (any(sides) and all(side.is_polynomial() for side in sides)):
        raise MathsError(_UNSOLVED)
    shown = [sympy.Symbol(name) for name in asked] or unknowns
    if all(unknown in solution for solution in solutions for unknown in shown):
        solutions = [{unknown: solution[unknown] for unknown in shown} for solution in solutions]
    return _listed(solutions, named=len(shown) > 1)


def _difference(equation: Node) -> Any:
    return as_expression(evaluate(Node("subtract", equation.args[::2])))


def _unknowns(letters: list[str], asked: list[str], equations: int) -> list[str]:
    if len(asked) >= equations:
        return asked
    if len(letters) <= equations:
        return letters
    usual = [name for name in letters if name in "xyz" or name in asked]
    if len(usual) == equations or equations > 1:
        return usual if len(usual) >= equations else letters
    raise MathsError(f'That has several variables. Say which to find, as in "for {letters[0]}".')


def _solve_for_one(sides: list[Any], relations: list[str], unknown: Any) -> Result:
    found = sympy.S.Reals
    for side, relation in zip(sides, relations, strict=True):
        problem = side if relation == "=" else sympy.Rel(side, 0, relation)
        # sympy solves a periodic inequality over one period only.
        if relation != "=" and sympy.periodicity(side, unknown):
            raise MathsError(_UNSOLVED)
        found &= sympy.solveset(problem, unknown, sympy.S.Reals)
    if found.has(sympy.ConditionSet, sympy.Intersection):
        raise MathsError(_UNSOLVED)
    if found is sympy.S.EmptySet:
        return _without_real_solution(sides, relations, unknown)
    if isinstance(found, sympy.FiniteSet):
        roots = [root if root.has(sympy.CRootOf) else sympy.simplify(root) for root in found]
        return _listed([{unknown: root} for root in sorted(roots, key=sympy.N)], named=False)
    return Result(found, _described(found, unknown))


def _without_real_solution(sides: list[Any], relations: list[str], unknown: Any) -> Result:
    if relations != ["="] or not sides[0].is_polynomial():
        return Result([], say("no_real_solution"))
    roots = sympy.solveset(sides[0], unknown)
    listed = _listed([{unknown: root} for root in roots], named=False)
    return Result(listed.value, say("complex_solutions", listed.text)) if roots else listed


def _listed(solutions: list[dict[Any, Any]], *, named: bool) -> Result:
    texts, values = [], []
    for solution in solutions:
        roots = {str(name): checked(solution[name]) for name in sorted(solution, key=str)}
        texts.append(", ".join(stated(name, root) for name, root in roots.items()))
        numbers = {name: exported(root) for name, root in roots.items()}
        values.append(numbers if named else next(iter(numbers.values())))
    text = say("alternatives").join(texts) or say("no_solution")
    return Result(values[0] if len(values) == 1 else values, text)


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
