"""Formulas as sympy expressions. They are built node by node, so no name is ever parsed."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lmm_agent.equations.formula import (
    FUNCTIONS,
    Formula,
    build,
    column,
    constant,
    number,
    split_coefficient,
)
from lmm_agent.equations.numbers import recognise
from lmm_agent.equations.rewriting import LARGEST_EXPONENT


@dataclass(frozen=True, slots=True)
class Equation:
    """An entry of the Pareto front.

    `size` counts nodes, `error` is the root of the mean squared error in the target's units, and
    `expression` is a sympy expression in the columns' names.
    """

    size: int
    error: float
    expression: Any


@dataclass(frozen=True, slots=True)
class Sample:
    """Some rows of a fit, to plot it by. `inputs` has the columns that the formula uses."""

    target: str
    inputs: Mapping[str, Sequence[float]]
    observed: Sequence[float]
    fitted: Sequence[float]


def to_sympy(formula: Formula, names: Sequence[str]) -> Any:
    """The formula with one symbol for each name, whatever characters the names hold."""
    import sympy

    if formula.op == "column":
        return sympy.Symbol(names[int(formula.value)])
    if formula.is_whole:
        return sympy.Integer(int(formula.value))
    if formula.op == "number" and (simple := recognise(formula.value)):
        exact = sympy.Rational(simple.numerator, simple.denominator)
        exact *= sympy.pi ** int(simple.pi_power)
        return (sympy.sqrt(exact) if simple.root else exact) * (1 if formula.value > 0 else -1)
    if formula.is_numeric:
        return sympy.Float(formula.value)
    operators = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow}
    operator = operators.get(formula.op) or getattr(sympy, formula.op)
    args = [to_sympy(arg, names) for arg in formula.args]
    if formula.op == "mul" and _scales_a_sum(formula):
        return sympy.Mul(*args, evaluate=False)
    # sympy would split exp(1000 - x) into a product whose factors overflow as floats, and
    # would multiply out exp(a*(x - 1958)) in order to.
    inside = [e.args[0] for arg in args for e in arg.atoms(sympy.exp)]
    inside += args if formula.op == "exp" else []
    return operator(*args, evaluate=all(map(_is_safe_exponent, inside)))


def _is_safe_exponent(exponent: Any) -> bool:
    scale, rest = exponent.as_coeff_Mul()
    is_shifted = scale.is_Float and rest.is_Add
    return not is_shifted and bool(abs(exponent.as_coeff_Add()[0]) < LARGEST_EXPONENT)


def _scales_a_sum(product: Formula) -> bool:
    """Whether multiplying out would show one fitted constant as several, as in `a*(x - 1958)`."""
    scale, rest = split_coefficient(product)
    if scale.op != "constant" or rest.op != "add":
        return False
    return sum(split_coefficient(term)[0].op != "constant" for term in rest.args) > 1


def as_printed(formula: Formula, columns: int) -> Formula:
    """The same function, with the constants that sympy will show: `a*x + b` for `a*(x + b/a)`."""
    names = [f"x{index}" for index in range(columns)]
    try:
        printed = from_sympy(to_sympy(formula, names), names)
    except ValueError:
        return formula
    before, after = ([n.value for n in f.nodes() if n.op == "constant"] for f in (formula, printed))
    return printed if len(before) == len(after) and all(map(math.isfinite, after)) else formula


def constant_names(count: int, taken: Sequence[str], first: int = 0) -> tuple[str, ...]:
    """c0, c1, ..., or c_0, c_1, ... if a column has such a name."""
    prefix = "c"
    while any(re.fullmatch(rf"{prefix}\d+", name) for name in taken):
        prefix += "_"
    return tuple(f"{prefix}{index}" for index in range(first, first + count))


def from_sympy(
    expression: Any, names: Sequence[str], *, floats: Callable[[float], Formula] = constant
) -> Formula:
    """The formula in an expression, whose floats by default become constants to fit.

    Raises `ValueError` if it holds a symbol, function or number that a formula cannot.
    """
    if expression.is_Symbol:
        return column(names.index(expression.name))
    if expression.is_number and expression.is_real:
        is_exact = not any(atom.is_Float for atom in expression.atoms())
        return (number if is_exact else floats)(float(expression))
    op = type(expression).__name__.lower()
    if op not in ("add", "mul", "pow", *FUNCTIONS):
        raise ValueError(f"A formula cannot hold {expression}.")
    return build(op, *(from_sympy(arg, names, floats=floats) for arg in expression.args))
