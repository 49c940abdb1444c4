"""Superscripts and subscripts on one line of text, so that 10 cubed never reads as 103."""

from __future__ import annotations

import re

_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans("0123456789+-−–()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎")
_FIGURES = re.compile(r"[-+−–()0-9]+(?:, ?[0-9]+)*,?")
_LETTER_OR_DIGIT = re.compile(r"[^\W_⁰¹²³⁴-⁹₀-₉ºª]")
_SIMPLE = re.compile(r"[-−]?(?:[^\W_]+|\d+[.,]\d+)|\([^()]*\)")
_ENDINGS = frozenset({"st", "nd", "rd", "th", "er", "re", "ère", "ème", "me", "nde"})


def raised(text: str) -> str:
    """``text`` as a superscript: "³", "^n" or "^(n+1)". The "st" of "1st" and signs stay."""
    words = text.strip()
    if words == "TM":
        return text.replace(words, "™")
    if words.lower() in _ENDINGS or words.startswith("["):
        return text
    return _scripted(text, _RAISED, "^")


def lowered(text: str) -> str:
    """``text`` as a subscript: "₂" or "_(n+1)". Letters stay, since people type "Vmax"."""
    return text if text.strip().isalpha() else _scripted(text, _LOWERED, "_")


def _scripted(text: str, figures: dict[int, int], sign: str) -> str:
    words = text.strip()
    if _FIGURES.fullmatch(words):
        return text.translate(figures)
    if not _LETTER_OR_DIGIT.search(words) or len(words.split()) > 3:  # Small print, not a power.
        return text
    return text.replace(words, sign + (words if _SIMPLE.fullmatch(words) else f"({words})"))
