"""Formulas as sympy expressions. They are built node by node, so no name is ever parsed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lmm_agent.equations.formula import FUNCTIONS, Formula, build, column, constant, number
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
    # sympy would split exp(1000 - x) into a product whose factors overflow as floats.
    inside = [e.args[0] for arg in args for e in arg.atoms(sympy.exp)]
    inside += args if formula.op == "exp" else []
    return operator(
        *args, evaluate=all(abs(u.as_coeff_Add()[0]) < LARGEST_EXPONENT for u in inside)
    )


def from_sympy(expression: Any, names: Sequence[str]) -> Formula:
    """The formula in an expression, whose floats become constants to fit.

    Raises `ValueError` if it holds a symbol, function or number that a formula cannot.
    """
    if expression.is_Symbol:
        return column(names.index(expression.name))
    if expression.is_number and expression.is_real:
        return (number if expression.is_Rational else constant)(float(expression))
    op = type(expression).__name__.lower()
    if op not in ("add", "mul", "pow", *FUNCTIONS):
        raise ValueError(f"A formula cannot hold {expression}.")
    return build(op, *(from_sympy(arg, names) for arg in expression.args))
