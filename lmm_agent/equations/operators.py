"""The operators that a user lets a formula hold."""

from collections.abc import Iterable

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.formula import FUNCTIONS, Formula

ALWAYS = frozenset({"+", "-", "*"})
"""A fitted coefficient needs these. Whole powers are products."""
OPERATORS = ALWAYS | {"/", "sqrt", "pow", *FUNCTIONS}


def read_operators(names: Iterable[str] | None) -> frozenset[str]:
    """The operators that the names allow: all of them for ``None``."""
    if names is None:
        return OPERATORS
    chosen = frozenset(names.replace(",", " ").split() if isinstance(names, str) else names)
    if unknown := sorted(map(str, chosen - OPERATORS)):
        raise UsageError(
            f'operators holds "{unknown[0]}"; choose among {" ".join(sorted(OPERATORS))}.'
        )
    return ALWAYS | chosen | ({"sqrt"} if "pow" in chosen else set())


def operators_in(formula: Formula) -> set[str]:
    """Those that it takes to write the formula, besides `ALWAYS`."""
    found = set()
    for node in formula.nodes():
        if node.op in FUNCTIONS:
            found.add(node.op)
        elif node.op == "pow":
            exponent = node.args[1]
            if exponent.op != "number" or not (2 * exponent.value).is_integer():
                found.add("pow")
                continue
            if not exponent.is_whole:
                found.add("sqrt")
            if exponent.value < 0:
                found.add("/")
    return found
