"""Converts amounts between units. pint works in fractions here, so 100 °C is 212 °F exactly."""

from __future__ import annotations

from fractions import Fraction

import pint

from lmm_agent.language import wordlists
from lmm_agent.language.unit_registry import in_pint, registry
from lmm_agent.language.units import dimension_of
from lmm_agent.maths.evaluation import rational
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import equation, notation
from lmm_agent.maths.rationals import plain


def convert(amounts: Node, target: Node) -> Solution:
    """The total of ``amounts`` in the ``target`` unit."""
    units = [node.value for node in (*amounts.walk(), *target.walk()) if node.op == "UNIT"]
    if len(units) > 2 and any(dimension_of(unit) == "temperature" for unit in units):
        raise MathsError("Temperatures convert one at a time: a sum of them has two meanings.")
    total, text, sign = Fraction(0), "", 1
    for amount in amounts.args:
        is_taken = amount.op == "taken"
        *count, unit = amount.args[0].args if is_taken else amount.args
        number = rational(count[0]) if count else Fraction(1)
        if amount.op == "further":  # the inches of "-5 ft 10 in" are negative too
            number, joiner = sign * number, " "
        else:
            number, joiner = (-number, " - ") if is_taken else (number, " + ")
            sign = -1 if number < 0 else 1
        total += _converted(number, unit, target)
        text += f"{joiner if text else ''}{notation(count[0]) if count else 1} {_name(unit)}"
    return Solution(plain(total), equation(text, total, unit=f" {_name(target)}"), notes_on(units))


def _converted(number: Fraction, source: Node, target: Node) -> Fraction:
    # To pint an angle and a byte are both bare numbers, and would convert into each other.
    kinds = [
        [dimension_of(n.value) for n in unit.walk() if not n.args] for unit in (source, target)
    ]
    (factor, unit), (target_factor, target_unit) = _in_pint(source), _in_pint(target)
    try:
        if all(kinds[0].count(kind) == kinds[1].count(kind) for kind in ("angle", "data")):
            amount = registry().Quantity(number * factor, unit).to(target_unit)
            return Fraction(amount.magnitude) / target_factor
    except pint.PintError:
        pass
    first, second = (" per ".join(kind) for kind in kinds)
    raise MathsError(
        f'"{_name(source)}" measures {first} and "{_name(target)}" measures {second}, '
        "so one does not convert into the other."
    )


def _in_pint(unit: Node) -> tuple[Fraction, str]:
    if unit.args:
        (over_factor, over), (under_factor, under) = map(_in_pint, unit.args)
        return over_factor / under_factor, f"({over}) / ({under})"
    return in_pint(unit.value)


def _name(unit: Node) -> str:
    return "/".join(map(_name, unit.args)) or unit.written


def notes_on(units: list[str]) -> tuple[str, ...]:
    """The conventions that a result in these units rests on."""
    notes = []
    for note, members in wordlists.grammar("maths")["noted_units"].items():
        inside = [unit in members.split() for unit in units]
        if any(inside) and not (note == "year" and all(inside)):
            notes.append(note)
    return tuple(notes)
