"""Formulas as immutable trees, the constructors that keep them in a normal form, and their text.

A tree holds column indices, never names. Division is a power of -1 and subtraction a factor of
-1, as in sympy, so sizes mean the same in both. No operator is protected: outside its domain a
formula is NaN, here and in print alike.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Function:
    """A function of one argument. Its slope is given the argument and the value."""

    apply: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array]


FUNCTIONS = {
    "exp": Function(np.exp, lambda _, value: value),
    "log": Function(np.log, lambda u, _: 1 / u),
    "sin": Function(np.sin, lambda u, _: np.cos(u)),
    "cos": Function(np.cos, lambda u, _: -np.sin(u)),
    "tanh": Function(np.tanh, lambda _, value: 1 - value * value),
    "asin": Function(np.arcsin, lambda u, _: 1 / np.sqrt(1 - u * u)),
    "atan": Function(np.arctan, lambda u, _: 1 / (1 + u * u)),
}


class Formula(NamedTuple):
    """A node and all below it. A tuple, because the search builds and hashes so many.

    `op` is "add", "mul", "pow", a key of `FUNCTIONS`, or a leaf: "column" (`value` is its index),
    "constant" (fitted to the data) or "number" (exact, and never refitted).
    """

    op: str
    args: tuple["Formula", ...] = ()
    value: float = 0.0

    @property
    def is_numeric(self) -> bool:
        return self.op in ("constant", "number")

    @property
    def is_whole(self) -> bool:
        return self.op == "number" and self.value.is_integer()

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.nodes())

    @property
    def constants(self) -> int:
        """The number of fitted constants."""
        return sum(node.op == "constant" for node in self.nodes())

    def nodes(self) -> list["Formula"]:
        """Every node, each before its arguments. A *position* is an index into this list."""
        found, pending = [], [self]
        while pending:
            found.append(node := pending.pop())
            pending += node.args[::-1]
        return found

    def map(self, change: Callable[["Formula"], "Formula"]) -> "Formula":
        """This node, normalised, with each of its arguments changed."""
        args = tuple([change(arg) for arg in self.args])
        return self if args == self.args else build(self.op, *args)

    def replace(self, changes: dict[int, "Formula"]) -> "Formula":
        """This formula, normalised, with other subtrees at the given positions."""
        position = -1

        def visit(node: Formula) -> Formula:
            nonlocal position
            position += 1
            if (new := changes.get(position)) is not None:
                position += node.size - 1
                return new
            return node.map(visit)

        return visit(self)

    def substitute(self, *columns: "Formula") -> "Formula":
        """This formula with the given ones in place of columns 0, 1, ..."""
        if self.op == "column":
            return columns[int(self.value)]
        return self.map(lambda arg: arg.substitute(*columns))

    def columns(self) -> tuple[int, ...]:
        """The indices of the columns that it reads, in order."""
        return tuple(sorted({int(node.value) for node in self.nodes() if node.op == "column"}))

    def skeleton(self) -> "Formula":
        """The same for all formulas that differ only in their fitted constants."""
        if self.args:
            return Formula(self.op, tuple([arg.skeleton() for arg in self.args]))
        return Formula("constant") if self.op == "constant" else self

    def evaluate(self, x: Array) -> Array:
        """The value for each row of `x`. A flat `x` is taken as the only column."""
        x = np.asarray(x, dtype=np.float64)
        with np.errstate(all="ignore"):
            return self.values(x.reshape(1, -1) if x.ndim == 1 else x.T) + np.zeros(len(x))

    def values(self, columns: Array | Sequence[Array]) -> Array:
        """The value on columns of any shapes that broadcast together."""
        if self.args:
            return operate(self.op, [arg.values(columns) for arg in self.args])
        values: Array = columns[int(self.value)] if self.op == "column" else np.array(self.value)
        return values

    def __str__(self) -> str:
        return to_text(self)


def operate(op: str, args: list[Array]) -> Array:
    """Apply an operator to the values of its arguments."""
    result = args[0]
    if op == "mul":
        for arg in args[1:]:
            result = result * arg
    elif op == "add":
        for arg in args[1:]:
            result = result + arg
    else:
        result = result ** args[1] if op == "pow" else FUNCTIONS[op].apply(result)
    return result


def column(index: int) -> Formula:
    return Formula("column", (), index)


def constant(value: float) -> Formula:
    return Formula("constant", (), float(value))


def number(value: float) -> Formula:
    return Formula("number", (), float(value))


ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)


def build(op: str, *args: Formula) -> Formula:
    """The normal form of any operator on its arguments."""
    if op == "add":
        return add(*args)
    if op == "mul":
        return mul(*args)
    return power(*args) if op == "pow" else call(op, *args)


def add(*terms: Formula) -> Formula:
    """A flat, sorted sum in which like terms are one."""
    like: dict[Formula, Formula] = {}
    for term in _flatten("add", terms):
        scale, rest = split_coefficient(term)
        like[rest] = _fold("add", like[rest], scale) if rest in like else scale
    scaled = [mul(scale, rest) for rest, scale in like.items() if scale != ZERO]
    return _gather("add", scaled, ZERO)


def mul(*factors: Formula) -> Formula:
    """A flat, sorted product with at most one coefficient, in which like bases are one."""
    scale = ONE
    like: dict[Formula, Formula] = {}
    for factor in _flatten("mul", factors):
        if factor.is_numeric:
            scale = factor if scale == ONE else _fold("mul", scale, factor)
        else:
            base, exponent = split_exponent(factor)
            like[base] = add(like[base], exponent) if base in like else exponent
    if scale == ZERO:
        return ZERO
    raised = [power(base, exponent) for base, exponent in like.items() if exponent != ZERO]
    if any(factor.op == "mul" for factor in raised):
        return mul(scale, *raised)
    return _gather("mul", raised if scale == ONE else [scale, *raised], ONE)


def power(base: Formula, exponent: Formula | float) -> Formula:
    """`base` to a power. A plain float is an exact exponent."""
    exponent = exponent if isinstance(exponent, Formula) else number(exponent)
    if exponent == ONE:
        return base
    if exponent == ZERO or base == ONE:
        return ONE
    if base.is_numeric and exponent.is_numeric:
        return _fold("pow", base, exponent)
    if exponent.is_whole:  # else signs could be lost
        if base.op == "mul":
            return mul(*(power(factor, exponent) for factor in base.args))
        if base.op == "pow":
            return power(base.args[0], mul(base.args[1], exponent))
    if base.op == "exp":
        return call("exp", mul(exponent, base.args[0]))
    return Formula("pow", (base, exponent))


def call(name: str, argument: Formula) -> Formula:
    """One of `FUNCTIONS`, applied."""
    if argument.is_numeric:
        return _fold(name, argument)
    if (name, argument.op) in (("log", "exp"), ("exp", "log"), ("sin", "asin")):
        return argument.args[0]
    return Formula(name, (argument,))


def split_coefficient(term: Formula) -> tuple[Formula, Formula]:
    """The numeric factor of a term, and the rest."""
    if term.is_numeric:
        return term, ONE
    if term.op == "mul" and term.args[0].is_numeric:
        return term.args[0], term.args[1] if len(term.args) == 2 else Formula("mul", term.args[1:])
    return ONE, term


def split_exponent(factor: Formula) -> tuple[Formula, Formula]:
    """The base of a factor, and its exponent."""
    return (factor.args[0], factor.args[1]) if factor.op == "pow" else (factor, ONE)


def operands(op: str, formula: Formula) -> tuple[Formula, ...]:
    """The terms ("add") or factors ("mul") of a formula, which may be its own only one."""
    return formula.args if formula.op == op else (formula,)


def _flatten(op: str, formulas: tuple[Formula, ...]) -> Iterator[Formula]:
    for formula in formulas:
        yield from operands(op, formula)


def _gather(op: str, args: list[Formula], empty: Formula) -> Formula:
    if len(args) < 2:
        return args[0] if args else empty
    return Formula(op, tuple(sorted(args, key=lambda arg: (not arg.is_numeric, arg))))


def _fold(op: str, *args: Formula) -> Formula:
    with np.errstate(all="ignore"):
        value = float(operate(op, [np.array(arg.value) for arg in args]))
    return number(value) if all(arg.op == "number" for arg in args) else constant(value)


def to_text(formula: Formula, names: Sequence[str] = (), *, digits: int = 6) -> str:
    """The formula in `names` (default: x0, x1, ...), with numbers to `digits` figures."""
    return _Printer(names, digits).text(formula)


@dataclass(frozen=True, slots=True)
class _Printer:
    names: Sequence[str]
    digits: int

    def text(self, node: Formula) -> str:
        if node.is_numeric:
            return f"{node.value:.{self.digits}g}"
        if node.op == "column":
            return self.names[int(node.value)] if self.names else f"x{int(node.value)}"
        if node.op == "add":
            first, *others = map(self.text, sorted(node.args, key=lambda term: term.is_numeric))
            return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in others)
        if node.op == "mul" or _divides(node):
            return self._quotient(operands("mul", node))
        if node.op != "pow":
            return f"{node.op}({self.text(node.args[0])})"
        base, exponent = node.args
        if exponent == number(0.5):
            return f"sqrt({self.text(base)})"
        return f"{self._atom(base)}**{self._atom(exponent)}"

    def _quotient(self, factors: tuple[Formula, ...]) -> str:
        above = [self._factor(f) for f in factors if not _divides(f)]
        below = [self._factor(power(f, -1)) for f in factors if _divides(f)]
        if above[1:] and above[0] == "-1":
            above[:2] = ["-" + above[1]]
        return "/".join(["*".join(above) or "1", *below])

    def _factor(self, node: Formula) -> str:
        return f"({self.text(node)})" if node.op in ("add", "mul") else self.text(node)

    def _atom(self, node: Formula) -> str:
        loose = node.op in ("add", "mul", "pow") or node.value < 0
        return f"({self.text(node)})" if loose else self.text(node)


def _divides(factor: Formula) -> bool:
    exponent = split_exponent(factor)[1]
    return exponent.is_numeric and exponent.value < 0
