"""The units of ``vocab/units.toml`` in pint. Slow to import: ``units`` serves everyday needs."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from typing import Any

import pint

from lmm_agent.language import wordlists


@cache
def registry() -> Any:
    """A registry that works in fractions, so that 100 °C is 212 °F exactly."""
    return pint.UnitRegistry(non_int_type=Fraction)


def in_pint(unit: str) -> tuple[Fraction, str]:
    """A canonical unit as a factor and the unit of pint that it multiplies."""
    factor, name = wordlists.table("units")["in_pint"].get(unit, (1, unit))
    for prefix, power in (("square_", 2), ("cubic_", 3)):
        if name.startswith(prefix):
            name = f"{name.removeprefix(prefix)} ** {power}"
    return Fraction(factor), name


def unit_sizes() -> dict[str, dict[str, str]]:
    """What ``vocab/unit_sizes.toml`` holds: by dimension, each unit's size and any offset."""
    vocabulary = wordlists.table("units")
    standards = vocabulary["dimensions"]
    names = {_roots(standard): name for name, standard in standards.items()}
    sizes: dict[str, dict[str, str]] = {name: {} for name in standards}
    for unit in vocabulary["spellings"]:
        dimension, (factor, name) = names[_roots(unit)], in_pint(unit)
        standard = in_pint(standards[dimension])[1]
        zero, one = (
            Fraction(registry().Quantity(count, name).to(standard).magnitude)
            for count in (Fraction(0), factor)
        )
        sizes[dimension][unit] = f"{one - zero} {zero}" if zero else str(one)
    return sizes


def _roots(unit: str) -> Any:
    """Root units tell an angle from a byte, where pint's dimensions call both bare numbers."""
    return registry().get_root_units(in_pint(unit)[1])[1]
