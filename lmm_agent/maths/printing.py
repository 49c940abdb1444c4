"""Writes formulas and numbers for people, from the templates in ``grammars/maths.toml``."""

from __future__ import annotations

from decimal import Context
from fractions import Fraction

from lmm_agent.language import wordlists
from lmm_agent.maths.node import Node

SHOWN_DIGITS = 10
_MOST_EXACT_PLACES = 15
_LARGEST_SHOWN_DENOMINATOR = 1_000
_AMOUNT, _ATOM = 3, 6


def say(template: str, *args: object, **fields: object) -> str:
    """One of the ``results`` templates, filled in."""
    text: str = wordlists.grammar("maths")["results"][template]
    return text.format(*args, **fields)


def notation(node: Node) -> str:
    """A formula as it was read, with the brackets that its meaning needs."""
    text = _bound(node)[0]
    return text.replace(" × ", "*").replace(" / ", "/") if node.variables() else text


def decimal(number: Fraction) -> tuple[str, bool]:
    """A number in decimal digits, and whether they are exact."""
    whole, places = divmod(abs(number) * 10**_MOST_EXACT_PLACES, 10**_MOST_EXACT_PLACES)
    if places.denominator == 1:
        digits = f"{whole}.{int(places):0{_MOST_EXACT_PLACES}}".rstrip("0").removesuffix(".")
        return "-" * (number < 0) + digits, True
    return (shown := rounded(number)), Fraction(shown) == number


def rounded(number: Fraction) -> str:
    """A number to ten significant digits."""
    context = Context(prec=SHOWN_DIGITS)
    digits = context.divide(number.numerator, number.denominator).normalize(context)
    return f"{digits:f}" if -7 < digits.adjusted() < SHOWN_DIGITS else f"{digits:e}"


def roughly(number: Fraction) -> str:
    """A number in running text: "2.5" or "about 0.3333333333"."""
    digits, is_exact = decimal(number)
    return digits if is_exact else say("roughly", digits)


def equation(left: str, number: Fraction, *, unit: str = "") -> str:
    """``left = number``, with a simple fraction too where the decimal digits do not end."""
    digits, is_exact = decimal(number)
    is_simple = not unit and number.denominator <= _LARGEST_SHOWN_DENOMINATOR
    if not is_exact and is_simple and left.replace(" ", "") != str(number):
        left = say("equal", left, number)
    return say("equal" if is_exact else "about", left, digits + unit)


def _bound(node: Node) -> tuple[str, int]:
    """The notation, and how tightly it binds."""
    if node.op == "QUANTITY":
        return node.written, _AMOUNT
    if node.op == "PHYSICAL":
        return node.value.replace("_", " "), _AMOUNT
    if node.op == "row":
        return f"[{', '.join(map(notation, node.args))}]", _ATOM
    if not node.args:
        if not isinstance(node.value, Fraction):
            return str(node.value), _ATOM
        digits, is_exact = decimal(node.value)
        return (digits, _ATOM) if is_exact else (f"({node.value})", _ATOM)
    operands = list(map(_bound, node.args))
    if not (entry := wordlists.grammar("maths")["notation"].get(node.op)):
        return f"{node.op}({', '.join(text for text, _ in operands)})", _ATOM
    template, binding, needed = entry
    pairs = zip(operands, needed, strict=True)
    texts = [text if has >= needs else f"({text})" for (text, has), needs in pairs]
    return template.format(*texts), binding
