"""Ordinary differential equations. A solution is put back in before it is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from lmm_agent.maths.evaluation import expression_of
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.numerical import satisfies
from lmm_agent.maths.printing import say
from lmm_agent.maths.symbolic import checked, exported, written

_UNSOLVED = "No method here solves that differential equation."


def _solve(request: Node) -> Solution:
    """The value is the solution's formula, or a list if there are several."""
    conditions = [each for each in request.args if _is_condition(each)]
    equations = [each for each in request.args if not _is_condition(each)]
    marks = [node.value for node in request.walk() if node.op in ("DERIVATIVE", "INITIAL")]
    if len(equations) != 1 or len({name for name, *_ in marks}) != 1:
        raise MathsError("Give one differential equation in one function, and then its conditions.")
    name, (equation,) = marks[0][0], equations
    variable = sympy.Symbol(_independent(request, name))
    function = sympy.Function(name)(variable)
    side = expression_of(_plain(Node("subtract", equation.args[::2]), variable.name))
    orders = {symbol: symbol.name.count("'") for symbol in side.free_symbols}
    side = side.xreplace(
        {s: function.diff(variable, n) for s, n in orders.items() if s.name.rstrip("'") == name}
    )
    starts = {
        function.diff(variable, left.args[0].value[1]).subs(
            variable, expression_of(left.args[1])
        ): expression_of(right)
        for left, _, right in (condition.args for condition in conditions)
    }
    if len(starts) < len(conditions):
        raise MathsError("Two of the conditions are about the same value. Give it once.")
    found = sympy.dsolve(side, function, ics=starts or None)
    solutions = found if isinstance(found, list) else [found]
    if not solutions or not all(_holds(side, function, each, starts) for each in solutions):
        raise MathsError(_UNSOLVED)
    formulas = [checked(each.rhs) for each in solutions]
    text = say("alternatives").join(say("equal", name, written(each)) for each in formulas)
    free = set().union(*(each.free_symbols for each in formulas)) - side.free_symbols
    if constants := sorted(s.name for s in free if s.name[1:].isdigit()):
        text = say("general", text, " and ".join(constants))
    return Solution(exported(formulas[0]) if len(formulas) == 1 else formulas, text)


def _holds(side: Any, function: Any, solution: Any, starts: dict[Any, Any]) -> bool:
    """Not an implicit solution, nor a truncated series, nor one that fails when put back in."""
    formula = solution.rhs
    if solution.lhs != function or formula.has(function, sympy.Order, sympy.Integral):
        return False
    curve = sympy.Lambda(function.args, formula)
    sides = [side, *(left - right for left, right in starts.items())]
    return satisfies([each.subs(function.func, curve).doit() for each in sides], {})


def _is_condition(equation: Node) -> bool:
    """As in ``y(0) = 1`` or ``y'(0) = 2``."""
    left = equation.args[0]
    return left.op == "value_at" and not left.args[1].variables()


def _independent(request: Node, name: str) -> str:
    """The variable that ``dy/dt`` or ``y(t)`` names. Else x, unless t is there or x is taken."""
    named = {node.value[2] for node in request.walk() if node.op == "DERIVATIVE"} - {""}
    named.update(*(node.args[1].variables() for node in request.walk() if node.op == "value_at"))
    if len(named) > 1 or name in named:
        raise MathsError("The function must depend on one variable.")
    letters = request.variables()
    is_time = name == "x" or (name != "t" and "t" in letters and "x" not in letters)
    return named.pop() if named else "t" if is_time else "x"


def _plain(node: Node, variable: str) -> Node:
    """The formula with each derivative as a variable whose name ends in its primes."""
    if node.op == "value_at":
        if node.args[1].value != variable:
            raise MathsError(_UNSOLVED)
        node = node.args[0]
    if node.op in ("DERIVATIVE", "INITIAL"):
        return Node("VARIABLE", value=node.value[0] + "'" * node.value[1])
    return Node(node.op, tuple(_plain(arg, variable) for arg in node.args), node.value)


RULES: dict[str, Callable[[Node], Solution]] = {"differential": _solve}
