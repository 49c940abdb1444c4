"""Dimensional analysis: whether a formula can be true of quantities, and its constants' units.

A unit is a vector of exponents, one for each column's unit and a last one for the target's. So a
constant's unit comes out in the units that the user chose.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lmm_agent.equations.formula import Array, Formula, build, constant, mul

TOLERANCE = 1e-9


class Dimensions:
    """The pint units of the columns, then of the target. ``None`` is a bare number."""

    def __init__(self, units: Sequence[Any]) -> None:
        some = next(unit for unit in units if unit is not None)
        self._one = 1.0 * (some / some)
        # A difference turns °C, which cannot be multiplied, into a unit that can.
        amounts = [type(self._one)(1.0, unit) for unit in units]
        self._units = [(amount - amount).units for amount in amounts]
        bases = sorted({base for unit in self._units for base in unit.dimensionality})
        sizes = [math.log((1.0 * unit).to_root_units().magnitude) for unit in self._units]
        # With their sizes as one more dimension, metres cannot be added to kilometres.
        exponents = [[unit.dimensionality.get(base, 0) for unit in self._units] for base in bases]
        self._matrix = np.array([*exponents, sizes], dtype=np.float64)
        self._axes, self._bare = np.eye(len(units)), np.zeros(len(units))

    def balanced(self, formula: Formula) -> tuple[Formula, list[Array]]:
        """The formula with a constant put in wherever units clash, and each constant's unit."""
        units: list[Array] = []
        return self._assign(formula, self._axes[-1], units), units

    def of_parameters(self, template: Formula, columns: int, values: Array) -> Array | None:
        """The unit of each constant of a `Form`, or ``None`` if no units would do.

        One constant may stand in several places, so this solves all the conditions at once.
        """
        width, count = len(self._bare), len(values)
        axes, conditions = np.eye(width + count), list[Array]()

        def unit(node: Formula) -> Array:
            if node.op == "column":
                at = int(node.value)
                return np.asarray(axes[at if at < columns else width + at - columns])
            units = [unit(arg) for arg in node.args]
            if node.op == "mul":
                return np.asarray(sum(units))
            if node.op == "add":
                # A number beside a lone column, as in `year - 1958`, is in that column's unit.
                if (
                    len(units) == 2
                    and node.args[0].op == "number"
                    and node.args[1].op == "column"
                    and node.args[1].value < columns
                ):
                    return units[1]
                conditions.extend(other - units[0] for other in units[1:])
                return units[0]
            if node.op == "pow" and min(node.args[1].columns(), default=columns) >= columns:
                conditions.append(units[1])
                return units[0] * node.args[1].values([*np.zeros(columns), *values])
            if node.op != "log" or any(each[width:].any() for each in units):
                conditions.extend(units)
            return np.zeros(width + count)

        conditions.append(unit(template) - axes[width - 1])
        known, unknown = np.hsplit(np.array(conditions), [width])
        solution = np.asarray(np.linalg.lstsq(unknown, -known)[0], dtype=np.float64)
        return solution if all(map(self.is_bare, known + unknown @ solution)) else None

    def is_bare(self, unit: Array) -> bool:
        return bool(np.abs(self._matrix @ unit).max() < TOLERANCE)

    def in_pint(self, unit: Array) -> Any:
        if self.is_bare(unit):
            return self._one.units
        powers = (
            base ** (int(power) if power.is_integer() else power)
            for base, power in zip(self._units, unit.round(9).tolist(), strict=True)
            if power
        )
        return math.prod(powers, start=self._one.units)

    def _own(self, node: Formula) -> Array | None:
        """The unit of a node, or ``None`` if its constants can give it any."""
        if node.op == "constant":
            return None
        if node.op == "column":
            return np.asarray(self._axes[int(node.value)])
        if node.op == "add":
            return next((unit for unit in map(self._own, node.args) if unit is not None), None)
        if node.op == "mul":
            units = [unit for unit in map(self._own, node.args) if unit is not None]
            return sum(units, self._bare) if len(units) == len(node.args) else None
        if node.op == "pow" and node.args[1].is_numeric:
            base = self._own(node.args[0])
            return None if base is None else base * node.args[1].value
        return self._bare

    def _assign(self, node: Formula, wanted: Array, units: list[Array]) -> Formula:
        own = self._own(node)
        if node.op == "add":
            return build("add", *(self._assign(term, wanted, units) for term in node.args))
        if own is not None and not self.is_bare(own - wanted):
            units.append(wanted - own)
            return mul(constant(1), self._assign(node, own, units))
        if node.op == "constant":
            units.append(wanted)
        if not node.args:
            return node
        shares = zip(node.args, self._shares(node, wanted), strict=True)
        return build(node.op, *[self._assign(arg, share, units) for arg, share in shares])

    def _shares(self, node: Formula, wanted: Array) -> list[Array]:
        """The unit that each argument must have."""
        owns = [self._own(arg) for arg in node.args]
        shares = [self._bare if own is None else own for own in owns]
        if node.op == "mul":
            if free := [at for at, own in enumerate(owns) if own is None]:
                shares[free[0]] = wanted - sum(shares)
            return shares
        if node.op == "pow" and node.args[1].is_numeric and node.args[1].value:
            return [wanted / node.args[1].value, self._bare]
        # Another unit only adds a constant to a logarithm: it is that of the number as given.
        return shares if node.op == "log" else [self._bare] * len(shares)
