"""A formula as a line of Python, without sympy."""

from collections.abc import Sequence
from dataclasses import dataclass

from lmm_agent.equations.formula import Formula, number, operands, power, split_exponent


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
