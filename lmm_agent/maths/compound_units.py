"""Reads products of units, such as "kg m/s^2" or "joules per kelvin"."""

from __future__ import annotations

import re

from lmm_agent.language import wordlists
from lmm_agent.language.units import dimension_of, unit_at

Units = tuple[tuple[str, int], ...]
"""Canonical names, each with its exponent."""

_WORD = re.compile(r"[^\W\d_²³⁴]+")
_EXPONENT = re.compile(r"(?:\^|\*\*)(-?\d\d?)(?![\d.]\d|\d)|[²³⁴]| squared\b| cubed\b")
_NAMED_EXPONENTS = {"²": 2, "³": 3, "⁴": 4, " squared": 2, " cubed": 3}
_JOINT = re.compile(r"(\s*/\s*|\s+per\s+)|[*·⋅ -]")
# "m/s^2" is not the square of the unit "m/s".
_BREAKS = re.compile(r"/|\bper\b|[²³⁴]")
_NOT_MEASURES = ("currency", "ratio", "angle")
_LONGEST = 60  # characters


def units_at(text: str, start: int) -> tuple[Units, int]:
    """The longest product of units that begins at ``start``, and its end."""
    text = text[start : start + _LONGEST]
    plain = _BREAKS.sub(lambda found: "|" * len(found[0]), text)
    units: list[tuple[str, int]] = []
    at, end, sign = 0, 0, 1
    while (found := _unit(plain, at))[0]:
        name, end = found
        power = 1
        if raised := _EXPONENT.match(text, end):
            power, end = int(raised[1] or _NAMED_EXPONENTS[raised[0]]), raised.end()
        units.append((name, sign * power))
        if not (joint := _JOINT.match(text, end)):
            break
        at, sign = joint.end(), -1 if joint[1] else 1 if joint[0] == "*" else sign
    return tuple(units), start + end


def _unit(text: str, start: int) -> tuple[str, int]:
    name, end = unit_at(text, start)
    word = _WORD.match(text, start)
    if word and word.end() >= end:
        for unit, spellings in wordlists.table("maths")["physical_units"].items():
            if {word[0], word[0].lower().removesuffix("s")} & (set(spellings.split(" | "))):
                return unit, word.end()
    return ("", start) if dimension_of(name) in _NOT_MEASURES else (name, end)
