"""sympy expressions as LaTeX, in which a user's names stay text."""

from __future__ import annotations

import re
from typing import Any

from lmm_agent.display.markup import MAX_TEXT_CHARS, Html, element, escape, printable, shorten

DIGITS = 6

_SYMBOLIC_NAME = re.compile(r"[A-Za-z][0-9]*")
# Escapes within \text{} differ between MathJax 2, MathJax 3 and LaTeX. In maths mode they agree.
_SPECIALS = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\backslash ",
    "^": r"{}^{\wedge}",
    "~": r"{\sim}",
}
_PIECE = re.compile(f"[^{re.escape(''.join(_SPECIALS))}]+|.")


def is_expression(value: object) -> bool:
    """Whether sympy made the value. Asking does not import sympy."""
    return any(kind.__module__ == "sympy.core.basic" for kind in type(value).__mro__)


def formula(expression: Any, *, target: str = "") -> Html:
    """Inline maths for the notebook to typeset, as ``target = expression`` if there is a target."""
    import sympy

    names = {symbol: _name(symbol.name) for symbol in expression.atoms(sympy.Symbol)}
    wordy = not all(_SYMBOLIC_NAME.fullmatch(symbol.name) for symbol in names)
    short = {number: sympy.Float(number, DIGITS) for number in expression.atoms(sympy.Float)}
    with sympy.evaluate(False):  # or exp(1000.0 - x) would be split into factors that overflow
        rounded = expression.xreplace(short)
    code = sympy.latex(rounded, symbol_names=names, mul_symbol="dot" if wordy else None)
    if len(code) > MAX_TEXT_CHARS:
        return escape(shorten(str(rounded), MAX_TEXT_CHARS))
    left = f"{_name(target)} = " if target else ""
    source = rf"\(\displaystyle {left}{code}\)"
    return element("span", Html(source.replace("&", "&amp;").replace("<", "&lt;")))


def _name(name: str) -> str:
    if _SYMBOLIC_NAME.fullmatch(name):
        return f"{name[0]}_{{{name[1:]}}}" if name[1:] else name
    pieces = _PIECE.findall(printable(" ".join(name.split())))
    return "{" + "".join(_SPECIALS.get(piece, rf"\text{{{piece}}}") for piece in pieces) + "}"
