"""Checks sympy's results in floating point: it can be wrong, and gives no sign of it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import sympy

SAMPLES = (0.37, 1.3, 7.9, -2.3)
"""What the other letters of a formula stand for, in turn, while it is checked."""

_GRID = np.unique(
    np.concatenate(
        [
            np.linspace(-20, 20, 4001) + 0.001234,
            *(s * np.geomspace(1e-6, 1e4, 500) for s in (1, -1)),
        ]
    )
)
_TOLERANCE = 1e-6
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh")},
    **{name: getattr(np, name) for name in ("tanh", "asin", "acos", "atan", "sign")},
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "Pow": np.power,
    "Abs": np.abs,
    "re": np.real,
    "im": np.imag,
    "sec": lambda u: 1 / np.cos(u),
    "csc": lambda u: 1 / np.sin(u),
    "cot": lambda u: 1 / np.tan(u),
    "floor": lambda u: np.floor(np.real(u)),
    "ceiling": lambda u: np.ceil(np.real(u)),
    "Mod": lambda a, b: np.mod(np.real(a), np.real(b)),
}


def function_of(expression: Any, variable: Any, kind: type = float) -> Callable[[Any], Any]:
    """The expression on floats, or on complex numbers. It is NaN where it has no such value."""
    if expression == variable:
        return lambda x: np.asarray(x, dtype=kind)
    if not expression.has(variable):
        number = complex(expression)
        value = np.complex128(number) if number.imag or kind is complex else np.float64(number.real)
        return lambda _: value
    apply = _FUNCTIONS[type(expression).__name__]
    parts = [function_of(arg, variable, kind) for arg in expression.args]
    return lambda x: apply(*[part(x) for part in parts])


def assignments(symbols: set[Any]) -> Iterator[dict[Any, Any]]:
    """A few sets of unrelated values for the symbols, or one empty set if there are none."""
    for sample in SAMPLES if symbols else SAMPLES[:1]:
        ordered = enumerate(sorted(symbols, key=str))
        yield {symbol: sympy.Float(sample * (1 + 0.29 * at), 40) for at, symbol in ordered}


def satisfies(sides: list[Any], solution: dict[Any, Any]) -> bool:
    """Whether each side is 0 at the solution, for some values of any other letters."""
    letters = set().union(*(each.free_symbols for each in (*sides, *solution.values())))
    for values in assignments(letters - solution.keys()):
        point = values | {name: root.xreplace(values) for name, root in solution.items()}
        if all(_vanishes(side, point) for side in sides):
            return True
    return False


def _vanishes(side: Any, point: dict[Any, Any]) -> bool:
    """A root as of `sqrt(x - pi)` is steep, so what must be small is small by a wide margin."""
    point = {name: value.evalf(60, chop=1e-200) for name, value in point.items()}
    terms = [term.xreplace(point).evalf(40) for term in sympy.Add.make_args(side)]
    if not all(term.is_number and term.is_finite for term in terms):
        return False
    size = sum(map(abs, terms)) if len(terms) > 1 else 1
    return bool(abs(sum(terms)) <= 1e-10 * size + 1e-25)


def is_complete(found: Any, side: Any, relation: str, unknown: Any) -> bool:
    """Whether a set holds each solution that a scan of the real line shows, and no false one."""
    if side.has(sympy.I):
        return True
    function = function_of(side, unknown)
    with np.errstate(all="ignore"):
        values = function(_GRID) + 0 * _GRID
        if relation == "=":
            members = (m for part in _parts(found) for m in _some_members(part))
            return bool(_holds(found, crossings(function, _GRID)).all()) and all(
                satisfies([side], {unknown: member}) for member in members
            )
        clear = np.abs(values) > _TOLERANCE
        holds = _RELATIONS[relation](values, 0)
        return bool((holds == _holds(found, _GRID, slack=0))[clear].all())


@np.errstate(all="ignore")
def crossings(function: Callable[[Any], Any], grid: Any) -> Any:
    """The points, found by bisection, where the sign changes and there is no pole or jump."""
    values = np.real(function(grid)) + 0 * grid
    at = np.flatnonzero((values[:-1] * values[1:] < 0) & (np.abs(np.diff(values)) > 1e-9))
    low, high = grid[at], grid[at + 1]
    for _ in range(50):
        middle = (low + high) / 2
        is_below = np.sign(function(middle)) == np.sign(values[at])
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    jumps = np.abs(function(low) - function(high))
    return low[jumps < _TOLERANCE * np.minimum(np.abs(values[at] - values[at + 1]), 1)]


def _parts(found: Any) -> tuple[Any, ...]:
    return tuple(found.args) if isinstance(found, sympy.Union) else (found,)


def _some_members(part: Any) -> list[Any]:
    is_periodic = isinstance(part, sympy.ImageSet) and part.base_sets == (sympy.S.Integers,)
    return [part.lamda(n) for n in (-1, 0, 1)] if is_periodic else []


def _holds(found: Any, points: Any, slack: float = _TOLERANCE) -> Any:
    """Whether each point is in the set. A kind of set that is not known here holds them all."""
    inside, margin = np.zeros(len(points), dtype=bool), slack * (1 + np.abs(points))
    for part in _parts(found):
        if isinstance(part, sympy.Interval):
            inside |= (float(part.start) - margin <= points) & (points <= float(part.end) + margin)
        elif isinstance(part, sympy.FiniteSet) or part is sympy.S.EmptySet:
            for member in part:
                inside |= np.abs(points - complex(member)) <= margin
        elif (members := [*map(complex, _some_members(part))]) and np.isclose(
            members[1] - members[0], step := members[2] - members[1]
        ):
            turns = (points - members[1]) / step
            inside |= np.abs((turns - np.round(turns.real)) * step) <= margin
        else:
            inside[:] = True
    return inside
