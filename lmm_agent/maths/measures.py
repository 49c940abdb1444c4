"""Arithmetic on amounts with units, and on physical constants. Sizes and values are pint's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.unit_registry import in_pint, registry
from lmm_agent.maths.conversion import notes_on
from lmm_agent.maths.evaluation import rational
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import equation, notation
from lmm_agent.maths.rationals import plain

Powers = dict[str, Fraction]
"""The exponent of each unit."""

_POWERS = {"square": "2", "cube": "3", "sqrt": "1/2", "cbrt": "1/3", "reciprocal": "-1"}
_OF_LIKES = ("add", "subtract", "distance", "modulo", "sum", "mean", "median", "min", "max")
_OF_THE_FIRST = ("negate", "abs", "double", "triple", "increase", "decrease")
_NAMED = ("newton", "joule", "watt", "pascal", "volt", "ohm", "coulomb", "farad", "tesla")
_HIGHEST_POWER = 100


@dataclass(frozen=True, slots=True)
class Measure:
    number: Fraction
    units: Powers

    def to(self, units: Powers) -> Fraction:
        """The number of those units."""
        (size, roots), (other_size, other_roots) = _in_roots(self.units), _in_roots(units)
        if roots != other_roots:
            raise MathsError(
                f"{_name(self.units) or 'A bare number'} and {_name(units) or 'a bare number'} "
                "measure different things."
            )
        return self.number * size / other_size


def measure(formula: Node, target: Node | None = None) -> Solution:
    """The value is the number of the ``target`` unit, or of the unit that the text names."""
    found = _measure(formula)
    if target:
        units = _amount(Fraction(1), target.value).units
        number, name = found.to(units) / _amount(Fraction(1), target.value).number, target.written
    else:
        units = _simplest(found.units, in_si=any(n.op == "PHYSICAL" for n in formula.walk()))
        number, name = found.to(units), _name(units)
    spelt = [n.value[1] for n in formula.walk() if n.op == "QUANTITY"] + (
        [target.value] if target else []
    )
    notes = notes_on([unit for each in spelt for unit, _ in each])
    return Solution(
        plain(number), equation(notation(formula), number, unit=f" {name}".rstrip()), notes
    )


def _measure(node: Node) -> Measure:
    if node.op == "QUANTITY":
        return _amount(*node.value)
    if node.op == "PHYSICAL":
        unit = wordlists.table("maths")["constant_units"][node.value]
        value = registry().Quantity(Fraction(1), node.value).to(unit)
        return Measure(Fraction(value.magnitude), _product(value.unit_items()))
    if not any(each.op in ("QUANTITY", "PHYSICAL") for each in node.walk()):
        return Measure(rational(node), {})
    first, *others = parts = [_measure(arg) for arg in node.args]
    if node.op in ("multiply", "with_unit", "part_of", "product", "divide"):
        sign = -1 if node.op == "divide" else 1
        factors = ((unit, sign * n) for other in others for unit, n in other.units.items())
        return _applied(node, [p.number for p in parts], _product([*first.units.items(), *factors]))
    if node.op in _OF_LIKES:
        return _applied(node, [part.to(first.units) for part in parts], first.units)
    numbers = [first.number, *(other.to({}) for other in others)]
    if node.op in _OF_THE_FIRST:
        return _applied(node, numbers, first.units)
    if node.op == "power" or node.op in _POWERS:
        units = _simplest(first.units, in_si=False)
        exponent = numbers[1] if others else Fraction(_POWERS[node.op])
        raised = _product((unit, n * exponent) for unit, n in units.items())
        return _applied(node, [first.to(units), *numbers[1:]], raised)
    return _applied(node, [first.to({}), *numbers[1:]], {})


def _applied(node: Node, numbers: list[Fraction], units: Powers) -> Measure:
    if any(abs(n) > _HIGHEST_POWER or n.denominator > _HIGHEST_POWER for n in units.values()):
        raise MathsError(f"A unit's exponent is a simple fraction, up to {_HIGHEST_POWER}.")
    return Measure(rational(Node(node.op, tuple(Node("NUMBER", value=n) for n in numbers))), units)


def _amount(number: Fraction, spelt: Iterable[tuple[str, int]]) -> Measure:
    powers = []
    for unit, power in spelt:
        if unit in ("degree_Celsius", "degree_Fahrenheit"):
            raise MathsError("°C and °F do not start from zero. Give the temperature in kelvin.")
        factor, name = in_pint(unit)
        number *= factor**power
        parts = registry().Quantity(1, name.replace("_per_", " / ")).unit_items()
        powers += [(part, n * power) for part, n in parts]
    return Measure(number, _product(powers))


def _product(powers: Iterable[tuple[str, Fraction]]) -> Powers:
    total: Powers = defaultdict(Fraction)
    for unit, power in powers:
        total[unit] += Fraction(power)
    return {unit: power for unit, power in total.items() if power}


@cache
def _root(unit: str) -> tuple[Fraction, Powers]:
    """Root units tell bytes from bare numbers, where pint's dimensions do not."""
    root = registry().Quantity(Fraction(1), unit).to_root_units()
    return Fraction(root.magnitude), _product(root.unit_items())


def _in_roots(units: Powers) -> tuple[Fraction, Powers]:
    size = Fraction(1)
    for unit, power in units.items():
        size *= Fraction(_root(unit)[0] ** power)
    return size, _product(
        (r, n * power) for u, power in units.items() for r, n in _root(u)[1].items()
    )


def _simplest(units: Powers, *, in_si: bool) -> Powers:
    """The units as given, with those of one kind made one, unless SI has a shorter way."""
    firsts: dict[str, str] = {}
    merged = _product(
        (firsts.setdefault(str(sorted(_root(unit)[1].items())), unit), power)
        for unit, power in units.items()
    )
    size, roots = _in_roots(merged)
    base = {"kilogram" if unit == "gram" else unit: power for unit, power in roots.items()}
    named = ({name: Fraction(1)} for name in _NAMED if _root(name)[1] == roots)
    standard = next(named, base)
    is_shorter = len(standard) < len(merged)
    is_same = _in_roots(standard)[0] == size
    return (
        standard if is_shorter and (in_si or is_same or [*base.values()] in ([], [1])) else merged
    )


def _name(units: Mapping[str, Fraction]) -> str:
    def factor(unit: str, power: Fraction) -> str:
        symbol = wordlists.table("maths")["unit_symbols"].get(unit) or registry().get_symbol(unit)
        exponent = f"^{power}" if power.denominator == 1 else f"^({power})"
        return str(symbol) + exponent * (power != 1)

    above = " ".join(factor(unit, power) for unit, power in units.items() if power > 0)
    below = [factor(unit, -power) for unit, power in units.items() if power < 0]
    return "/".join([above or "1", *below]) if units else ""
