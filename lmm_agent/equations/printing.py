"""A formula as a line of Python, without sympy."""

from collections.abc import Sequence

from lmm_agent.equations.formula import Formula, operands, power, split_exponent


def to_text(formula: Formula, names: Sequence[str] = (), *, digits: int = 6) -> str:
    """The formula in `names` (default: x0, x1, ...), with numbers to `digits` figures."""

    def text(node: Formula) -> str:
        if node.is_numeric:
            return f"{node.value:.{digits}g}"
        if node.op == "column":
            return names[int(node.value)] if names else f"x{int(node.value)}"
        if node.op == "add":
            first, *others = map(text, sorted(node.args, key=lambda term: term.is_numeric))
            return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in others)
        if node.op == "mul" or _divides(node):
            return quotient(operands("mul", node))
        if node.op == "pow":
            base, exponent = node.args
            if exponent.op == "number" and exponent.value == 0.5:
                return f"sqrt({text(base)})"
            return f"{atom(base)}**{atom(exponent)}"
        return f"{node.op}({text(node.args[0])})"

    def quotient(factors: tuple[Formula, ...]) -> str:
        above = [factor(f) for f in factors if not _divides(f)]
        below = [factor(power(f, -1)) for f in factors if _divides(f)]
        if above[1:] and above[0] == "-1":
            above[:2] = ["-" + above[1]]
        return "/".join(["*".join(above) or "1", *below])

    def factor(node: Formula) -> str:
        return f"({text(node)})" if node.op in ("add", "mul") else text(node)

    def atom(node: Formula) -> str:
        loose = node.op in ("add", "mul", "pow") or node.value < 0
        return f"({text(node)})" if loose else text(node)

    return text(formula)


def _divides(factor: Formula) -> bool:
    exponent = split_exponent(factor)[1]
    return exponent.is_numeric and exponent.value < 0
