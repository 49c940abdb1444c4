"""Reduces the grammar's many phrasings to few operations, and rejects parses that mean nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from lmm_agent.language import wordlists
from lmm_agent.language.units import dimension_of, plural_of
from lmm_agent.maths.letters import with_letters_settled
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node

SYMBOLIC = {
    **dict.fromkeys(("solve", "simplify", "expand", "factor", "is_prime"), "algebra"),
    **dict.fromkeys(("differentiate", "integrate", "limit", "series", "summation"), "calculus"),
    "differential": "differential",
    "matrix": "matrices",
}
"""The operations that may hold variables, and the module whose ``RULES`` answer each."""

# Phrasings that give the operands of another in the opposite order.
_REVERSED = {
    "add_to": "add",
    "divide_into": "divide",
    "subtract_from": "subtract",
    "whole_and_share": "share",
    "rate_and_part": "whole",
    "convert_into": "convert",
    "duration_after": "later",
    "duration_before": "earlier",
    "given_first": "given",
    "log_base": "logarithm",
    "difference": "difference",
}
_NUMERALS = ("NUMBER", "ORDINAL", "EXPONENT", "NEAREST", "PART")
# Alone, these state a thing and ask for nothing.
_STATEMENTS = ("NUMBER", "CONSTANT", "VARIABLE", "percent", "degrees", "negate", "row", "QUANTITY")


class _SenselessError(Exception):
    """The parse is grammatical, but is no calculation: "5 of 10"."""


def meaning_of(parse: Node) -> Node | None:
    """The request that a parse stands for, if any. Raises ``MathsError`` if it is ambiguous."""
    currencies = {node.value[1] for node in parse.walk() if node.op == "NUMBER"}
    try:
        _require(len(currencies - {""}) <= 1)
        request = _reduce(with_letters_settled(parse))
        _require(any(node.op not in _STATEMENTS for node in request.walk()))
        request = _by_kind(request)
        _require(request.op in (*SYMBOLIC, "given") or not request.variables())
    except _SenselessError:
        return None
    return request


def _by_kind(request: Node) -> Node:
    """A formula that holds a matrix or an amount is a request of that kind."""
    vocabulary, ops = wordlists.table("maths"), {node.op for node in request.walk()}
    _require(request.op == "differential" or ops.isdisjoint(("DERIVATIVE", "INITIAL")))
    _require("row" in ops or ops.isdisjoint(vocabulary["of_matrices"].split()))
    has_units = not ops.isdisjoint(("QUANTITY", "PHYSICAL"))
    if request.op == "measure":
        _require(has_units and "row" not in ops)
    elif has_units or "row" in ops:
        operations = (
            wordlists.grammar("maths")["notation"]
            | vocabulary["FUNCTION"]
            | vocabulary["AGGREGATE"]
        )
        _require(request.op in (*operations, "PHYSICAL", "root", "logarithm"))
        _require(not (has_units and "row" in ops))
        return Node("measure" if has_units else "matrix", (request,))
    return request


def _power(base: Node, exponent: Node) -> Node:
    """In "10^8 m/s" the unit belongs to the power."""
    amount = exponent.args[0] if exponent.op == "negate" else exponent
    if amount.op != "QUANTITY":
        return Node("power", (base, exponent))
    (number, units), name = amount.value, amount.written.lstrip("0123456789. ")
    bare = Node("NUMBER", value=number)
    power = Node("power", (base, bare if amount is exponent else Node("negate", (bare,))))
    return Node("with_unit", (power, Node("QUANTITY", (), (Fraction(1), units), name)))


def _differential(*lists: Node) -> Node | None:
    """The equations as a differential one and its conditions, if they hold a derivative."""
    equations = [equation for each in lists if each.op == "equations" for equation in each.args]
    marks = [
        node for each in equations for node in each.walk() if node.op in ("DERIVATIVE", "INITIAL")
    ]
    if not any(mark.value[1] for mark in marks):
        return None
    _require(all(equation.args[1].value == "=" for equation in equations))
    return Node("differential", tuple(equations))


def _value_at(function: Node, place: Node) -> Node:
    """ "y(0)" and "y(t)" are values of y, but "y(1 - y)" is a product."""
    _require(not place.variables() or (not place.args and place.value != function.value[0]))
    return Node("value_at", (function, place))


def _solve_from(equations: Node, conditions: Node) -> Node:
    return _solve(Node("equations", equations.args + conditions.args))


def _of_a_variable(op: str) -> Callable[..., Node]:
    """ "A series of 5" asks for nothing."""

    def rule(*parts: Node) -> Node:
        _require(next(part for part in parts if part.op == "formula").variables())
        return Node(op, parts)

    return rule


def _rows(*rows: Node) -> Node:
    """ "[1, 2; 3, 4]" is [[1, 2], [3, 4]]. Brackets around one number only group it."""
    _require(len(rows) > 1 or len(rows[0].args) > 1)
    return Node("row", tuple(r if r.args[1:] else r.args[0] for r in rows)) if rows[1:] else rows[0]


def _reduce(node: Node) -> Node:
    if node.op in _NUMERALS:
        op = "ORDINAL" if node.op == "ORDINAL" else "NUMBER"
        return replace(node, op=op, value=node.value[0])
    args = tuple(map(_reduce, node.args))
    if node.op == "slash" and _is_unclear_division(node):
        raise MathsError("It is not clear how much of that the function takes. Add brackets.")
    if node.op in _REVERSED:
        node, args = Node(_REVERSED[node.op]), args[::-1]
    return _RULES[node.op](*args) if node.op in _RULES else replace(node, args=args)


def _is_unclear_division(node: Node) -> bool:
    """People mean (sqrt 3)/2 by "sqrt 3/2", but sin(pi/2) by "sin pi/2"."""
    left, right = node.args
    return left.op == "apply_bare" and left.args[0].value != "exp" and right.op == "NUMBER"


def _require(holds: object) -> None:
    if not holds:
        raise _SenselessError


def _add_or_scale(op: str, by_percent: str) -> Callable[[Node, Node], Node]:
    """As on a calculator, 200 + 10% is 220."""

    def rule(left: Node, right: Node) -> Node:
        is_rate = all(node.op in ("percent", "add", "subtract") for node in (left, *left.args[1:]))
        return Node(by_percent if right.op == "percent" and not is_rate else op, (left, right))

    return rule


def _part_of(part: Node, whole: Node) -> Node:
    last = part.args[-1] if part.op in ("part_of", "multiply") else part
    _require(last.op in ("percent", "divide") or (last.op == "NUMBER" and last.value % 1))
    return Node("part_of", (part, whole))


def _apply(function: Node, *operands: Node) -> Node:
    return Node(function.value, operands)


def _apply_raised(function: Node, exponent: Node, operand: Node) -> Node:
    return Node("power", (_apply(function, operand), exponent))


def _log_to_base(function: Node, operand: Node, base: Node) -> Node:
    _require(function.value == "log")
    return Node("logarithm", (operand, base))


def _whole(part: Node, rate: Node) -> Node:
    _require(rate.op == "percent")
    return Node("divide", (part, rate))


def _convert(amounts: Node, unit: Node | None = None) -> Node:
    is_kelvin = any(node.value == "kelvin" for node in amounts.walk())  # not "5k + 3k"
    _require(unit or (len(amounts.args) > 1 and not is_kelvin))
    _require(all(node.op != "degrees" for node in amounts.walk()))  # the sign is the unit's
    return Node("convert", (amounts, unit or amounts.args[0].args[-1]))


def _whole_amount(amount: Node) -> Node:
    """ "An hour and a quarter" is 1.25 hours."""
    count, unit = amount.value
    number = Node("NUMBER", value=count, written=f"{float(count):.10g}")
    return Node("amount", (number, Node("UNIT", value=unit, written=plural_of(unit))))


def _years(unit: Node, *years: Node) -> Node:
    _require(unit.value == "year")
    return Node("distance", years)


def _solve(*parts: Node) -> Node:
    if differential := _differential(*parts):
        return differential
    problem = next(part for part in parts if part.op != "unknowns")
    if problem.op != "equations":
        if not problem.variables():
            return problem  # "solve 2 + 2"
        _require(problem.args)
        zero = Node("NUMBER", value=Fraction(0), written="0")
        problem = Node("equations", (Node("equation", (problem, Node("RELATION", (), "="), zero)),))
    _require(problem.variables())
    return Node("solve", (problem, *(part for part in parts if part.op == "unknowns")))


def _bare_equations(equations: Node) -> Node:
    """Without "solve", only equations that fix their unknowns ask for anything."""
    if differential := _differential(equations):
        return differential
    _require(len(equations.variables()) == len(equations.args))
    _require(all(equation.args[1].value == "=" for equation in equations.args))
    _require(not all(map(_is_assignment, equations.args)))
    return Node("solve", (equations,))


def _given(formula: Node, equations: Node) -> Node:
    names = equations.variables()
    _require(formula.variables() and set(formula.variables()) <= set(names))
    if all(map(_is_assignment, equations.args)) and len(names) == len(equations.args):
        return Node("given", (formula, equations))
    _require(formula.op == "VARIABLE")
    return Node("solve", (equations, Node("unknowns", (formula,))))


def _point(equation: Node) -> Node:
    _require(_is_assignment(equation))
    return Node("point", equation.args[::2])


def _is_assignment(equation: Node) -> bool:
    left, relation, right = equation.args
    return left.op == "VARIABLE" and relation.value == "=" and not right.variables()


def _is_prime(number: Node) -> Node:
    _require(not number.variables())
    return Node("is_prime", (number,))


def _rewriting(op: str) -> Callable[[Node], Node]:
    def rule(formula: Node) -> Node:
        _require(formula.op not in ("VARIABLE", "CONSTANT"))  # "factor X"
        return Node(op, (formula,))

    return rule


def _length(unit: Node, period: Node) -> Node:
    """ "How many miles in March" is about somebody's records."""
    _require(dimension_of(unit.value) == "time")
    return Node("length", (unit, period))


_RULES: dict[str, Callable[..., Node]] = {
    "length": _length,
    "power": _power,
    "rows": _rows,
    "value_at": _value_at,
    "solve_from": _solve_from,
    "summation": _of_a_variable("summation"),
    "series": _of_a_variable("series"),
    "index": lambda variable: Node("DIFFERENTIAL", value=variable.value),
    "whole_amount": _whole_amount,
    "group": lambda inner: inner,
    "slash": lambda *operands: Node("divide", operands),
    "total": lambda *operands: Node("sum", operands),
    "add": _add_or_scale("add", "increase"),
    "subtract": _add_or_scale("subtract", "decrease"),
    "part_of": _part_of,
    "apply": _apply,
    "apply_bare": _apply,
    "aggregate": _apply,
    "apply_raised": _apply_raised,
    "log_to_base": _log_to_base,
    "root": lambda order, operand: Node("root", (operand, order)),
    "whole": _whole,
    "convert": _convert,
    "years": _years,
    "respecting": lambda variable: Node("DIFFERENTIAL", value=variable.value),
    "solve": _solve,
    "bare_equations": _bare_equations,
    "given": _given,
    "point": _point,
    "is_prime": _is_prime,
    "simplify": _rewriting("simplify"),
    "expand": _rewriting("expand"),
    "factor": _rewriting("factor"),
}
