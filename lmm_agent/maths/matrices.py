"""Matrices and vectors. A vector is a column, and a value is a list, or a list of rows."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from lmm_agent.maths.evaluation import expression_of
from lmm_agent.maths.limits import MAX_DEGREE, MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import notation, say
from lmm_agent.maths.rationals import FIELD, check_power
from lmm_agent.maths.symbolic import (
    apply,
    as_expression,
    as_value,
    checked,
    exported,
    stated,
    written,
)

_SQUARE = (
    "determinant",
    "inverse",
    "trace",
    "eigenvalues",
    "eigenvectors",
    "power",
    "square",
    "cube",
)


def _answer(request: Node) -> Solution:
    (formula,) = request.args
    left = notation(formula)
    if formula.op == "eigenvectors":
        found = _operands(formula)[0].eigenvects()
        pairs = [(value, v.applyfunc(sympy.simplify)) for value, _, space in found for v in space]
        texts = (say("eigenvector", _text(vector), written(value)) for value, vector in pairs)
        return Solution([_listed(vector) for _, vector in pairs], f"{left}: {'; '.join(texts)}")
    value = _value(formula)
    if not _is_matrix(value):
        return Solution(exported(checked(value)), stated(left, value))
    value = value.applyfunc(checked)
    return Solution(_listed(value), say("equal", left, _text(value)))


def _value(node: Node) -> Any:
    if not any(each.op == "row" for each in node.walk()):
        return expression_of(node)
    if node.op == "row":
        return _literal([_value(arg) for arg in node.args])
    if node.op == "power" and node.args[1].value == "T":
        node = Node("transpose", node.args[:1])
    operands = _operands(node)
    if node.op not in _FUNCTIONS and not any(map(_is_matrix, operands)):
        return as_expression(apply(node, operands))
    if node.op not in _FUNCTIONS and node.op not in _ARITHMETIC:
        raise MathsError(f'"{node.op}" does not apply to a matrix here.')
    return (_FUNCTIONS | _ARITHMETIC)[node.op](*operands)


def _operands(node: Node) -> list[Any]:
    operands = [_value(arg) for arg in node.args]
    if node.op in _FUNCTIONS and not all(map(_is_matrix, operands)):
        raise MathsError(f'"{node.op}" needs a matrix, such as [[1, 2], [3, 4]].')
    if node.op in _SQUARE and _is_matrix(operands[0]) and not operands[0].is_square:
        raise MathsError(f'"{node.op}" needs a square matrix, and that is {_size(operands[0])}.')
    return operands


def _literal(items: list[Any]) -> Any:
    if not any(map(_is_matrix, items)):
        return sympy.Matrix(items)
    if len({*map(_size, items)}) > 1 or items[0].cols > 1:
        raise MathsError("The rows of a matrix must be of the same length.")
    return sympy.Matrix.hstack(*items).T


def _add(left: Any, right: Any) -> Any:
    if _size(left) != _size(right):
        raise MathsError(f"The sizes must be the same, not {_size(left)} and {_size(right)}.")
    return left + right


def _multiply(left: Any, right: Any) -> Any:
    if _is_matrix(left) and _is_matrix(right) and left.cols != right.rows:
        hint = ' Ask for their "dot product" or "cross product".' * (left.cols == right.cols == 1)
        raise MathsError(f"The sizes {_size(left)} and {_size(right)} do not multiply.{hint}")
    return (left * right).expand()


def _divide(left: Any, right: Any) -> Any:
    if _is_matrix(right):
        raise MathsError("There is no dividing by a matrix. Multiply by its inverse.")
    return left / right


def _power(matrix: Any, exponent: Any) -> Any:
    if _is_matrix(exponent) or not exponent.is_Integer or abs(exponent) > MAX_DEGREE:
        raise MathsError(f"A matrix may be raised to a whole number, up to {MAX_DEGREE:,}.")
    for number in matrix.atoms(sympy.Rational):
        check_power(as_value(number), as_value(exponent))
    return ((_inverse(matrix) if exponent < 0 else matrix) ** abs(exponent)).expand()


def _inverse(matrix: Any) -> Any:
    if sympy.simplify(matrix.det()) == 0:
        raise MathsError("That matrix has no inverse: its determinant is 0.")
    return matrix.inv().applyfunc(sympy.simplify)


def _eigenvalues(matrix: Any) -> Any:
    """With repeats, the smallest first. Radicals of a cubic would not show which are real."""
    polynomial = matrix.charpoly()
    roots = sympy.roots(polynomial, cubics=False, quartics=False, multiple=True)
    if len(roots) < matrix.rows:
        roots = (
            polynomial.nroots(10) if not matrix.free_symbols else matrix.eigenvals(multiple=True)
        )
    key = sympy.default_sort_key if matrix.free_symbols else lambda root: root.n().as_real_imag()
    return sympy.Matrix(sorted(roots, key=key))


def _of_vectors(product: Callable[[Any, Any], Any], length: int = 0) -> Callable[..., Any]:
    def rule(*vectors: Any) -> Any:
        if len(vectors) != 2 or {v.shape for v in vectors} != {(length or len(vectors[0]), 1)}:
            raise MathsError(
                f"That needs two vectors of {f'length {length}' if length else 'one length'}."
            )
        return product(*vectors)

    return rule


def _is_matrix(value: Any) -> bool:
    return isinstance(value, sympy.MatrixBase)


def _size(value: Any) -> str:
    return f"{value.rows} × {value.cols}" if _is_matrix(value) else "a number"


def _listed(matrix: Any, each: Callable[[Any], Any] = exported) -> list[Any]:
    rows = [[each(entry) for entry in row] for row in matrix.tolist()]
    return [row[0] for row in rows] if matrix.cols == 1 else rows


def _text(matrix: Any) -> str:
    return str(_listed(matrix, written)).replace("'", "")


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "determinant": lambda matrix: sympy.simplify(matrix.det()),
    "inverse": _inverse,
    "transpose": lambda matrix: matrix.T,
    "trace": lambda matrix: matrix.trace(),
    "rank": lambda matrix: sympy.Integer(matrix.rank(simplify=True)),
    "rref": lambda matrix: matrix.rref(simplify=True)[0],
    "norm": lambda matrix: matrix.norm(),
    "eigenvalues": _eigenvalues,
    "dot": _of_vectors(lambda a, b: a.dot(b)),
    "cross": _of_vectors(lambda a, b: a.cross(b), 3),
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": _add,
    "subtract": lambda left, right: _add(left, -right),
    "multiply": _multiply,
    "divide": _divide,
    "power": _power,
    "sum": lambda *terms: reduce(_add, terms),
    "product": lambda *factors: reduce(_multiply, factors),
    **{op: FIELD[op] for op in ("negate", "double", "triple", "square", "cube")},
}
RULES: dict[str, Callable[[Node], Solution]] = {"matrix": _answer}
