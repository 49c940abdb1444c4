"""Evaluates a formula: in fractions for as long as they will do, and from there on in sympy."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from lmm_agent.maths.limits import MAX_DIGITS, MathsError, too_large
from lmm_agent.maths.node import Node
from lmm_agent.maths.rationals import FIELD, ON_FRACTIONS, Value

_LARGEST = 10**MAX_DIGITS
_TRIGONOMETRY = ("sin", "cos", "tan", "sec", "csc", "cot", "asin", "acos", "atan")
_IRRATIONAL = frozenset(
    {"CONSTANT", "degrees", "sqrt", "cbrt", "root", "exp", "ln", "log2", "log10", "logarithm"}
    | {*_TRIGONOMETRY, "sinh", "cosh", "tanh"}
)


def evaluate(formula: Node, bindings: Mapping[str, Value] | None = None) -> Value:
    """The exact value. Raises ``MathsError`` if there is none, or it is past a limit."""
    if isinstance(formula.value, Fraction):
        return formula.value
    if bindings and formula.op == "VARIABLE" and formula.value in bindings:
        return bindings[formula.value]
    operands = [evaluate(arg, bindings) for arg in formula.args]
    try:
        value = _apply(formula, operands)
    except ZeroDivisionError:
        raise MathsError("That divides by zero, so it has no value.") from None
    if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator) >= _LARGEST:
        raise too_large()
    return value


def expression_of(formula: Node) -> Any:
    """A formula as sympy's."""
    from lmm_agent.maths.symbolic import as_expression

    return as_expression(evaluate(formula))


def needs_sympy(request: Node) -> bool:
    """Whether a value may be irrational. If not, importing sympy would take most of the time."""
    return any(
        node.op in _IRRATIONAL or (node.op == "power" and not _is_whole(node.args[1]))
        for node in request.walk()
    )


def rational(formula: Node) -> Fraction:
    """The value as a fraction, to many digits if it is irrational."""
    return as_fraction(evaluate(formula))


def as_fraction(value: Value) -> Fraction:
    """A real value as a fraction, to many digits if it is irrational."""
    if isinstance(value, Fraction):
        return value
    from lmm_agent.maths.symbolic import approximate

    return approximate(value)


def with_conventions(request: Node) -> tuple[Node, tuple[str, ...]]:
    """The request with "log" given a base, and the notes that its result needs."""
    ops = {node.op for node in request.walk()}
    # A calculator's log is to base 10, and a mathematician's is natural.
    is_natural = request.variables() or any(node.value == "e" for node in request.walk())
    base = "ln" if is_natural or "exp" in ops else "log10"
    notes = [base] if "log" in ops else []
    if not request.variables() and "degrees" not in ops and not ops.isdisjoint(_TRIGONOMETRY):
        notes.append("radians")

    def renamed(node: Node) -> Node:
        op = base if node.op == "log" else node.op
        return Node(op, tuple(map(renamed, node.args)), node.value, node.written)

    return renamed(request), tuple(notes)


def _is_whole(node: Node) -> bool:
    return isinstance(node.value, Fraction) and node.value.denominator == 1


def _apply(formula: Node, operands: list[Value]) -> Value:
    if all(isinstance(operand, Fraction) for operand in operands):
        rule = FIELD.get(formula.op) or ON_FRACTIONS.get(formula.op)
        if rule and (value := rule(*operands)) is not None:
            return Fraction(value)
    from lmm_agent.maths.symbolic import apply

    return apply(formula, operands)
