"""The meanings of the rules for quantities and bounds, and how a bound applies to a column."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta
from typing import Any, cast

from lmm_agent.language.amounts import YEARS
from lmm_agent.language.units import (
    convert,
    is_same_unit,
    unit_named,
)
from lmm_agent.tables.engine.workflow import (
    And,
    Compare,
    Condition,
    DatePart,
    Field,
    OneOf,
    Operator,
    Or,
    Part,
)
from lmm_agent.tables.english.chart import rule
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.meanings import Bound, Quantity
from lmm_agent.tables.english.schema import Schema

OPPOSITE: dict[Operator, Operator] = {
    "gt": "le",
    "ge": "lt",
    "lt": "ge",
    "le": "gt",
    "eq": "ne",
    "ne": "eq",
}
MIRRORED: dict[Operator, Operator] = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge"}
_SIGNS = {"eq": (0,), "ne": (-1, 1), "gt": (1,), "ge": (0, 1), "lt": (-1,), "le": (-1, 0)}


def all_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def any_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def operator_of(comparative: str, facet: Facet | None = None) -> Operator:
    """The operator of a ``COMPARE`` word. A better rank is a smaller one."""
    operator, _, sense = comparative.partition(" ")
    is_mirrored = sense == "merit" and facet is not None and facet.is_a("rank")
    return MIRRORED[cast(Operator, operator)] if is_mirrored else cast(Operator, operator)


def within(facet: Facet, bound: Bound, part: Part | None = None) -> Condition | None:
    """The bound as a condition on this column, or None if it cannot be about it."""
    options = []
    for option in bound.options:
        tests = []
        for operator, quantity in option:
            is_mirrored = bound.hint == "merit" and facet.is_a("rank")
            test = _test(facet, MIRRORED[operator] if is_mirrored else operator, quantity, part)
            if test is None:
                return None
            tests.append(test)
        options.append(all_of(tests))
    return any_of(options)


def _test(facet: Facet, op: Operator, quantity: Quantity, part: Part | None) -> Condition | None:
    if facet.is_date:
        return _date_test(facet, op, quantity, part)
    if facet.months:
        return _month_test(facet, op, quantity)
    if facet.weekdays and quantity.kind == "weekday":
        return _cells_within(facet, facet.weekdays, op, quantity.low, quantity.high)
    if facet.numbers is None or (quantity.unit and facet.is_a("rank") and not facet.is_amount):
        return None
    low, high = quantity.low, quantity.high
    if isinstance(low, date) and isinstance(high, date):
        is_years = facet.is_year and (low.month, low.day, high.month, high.day) == (1, 1, 12, 31)
        return _in_span(facet.numbers, op, low.year, high.year) if is_years else None
    if quantity.kind not in ("number", "ordinal") and quantity.kind not in facet.terms:
        return None
    if low != high and not facet.unit:
        return _in_span(facet.numbers, op, low, high)
    least, most = (_converted(facet, replace(quantity, low=end)) for end in (low, high))
    return None if least is None or most is None else _in_span(facet.numbers, op, least, most)


def _date_test(
    facet: Facet, op: Operator, quantity: Quantity, part: Part | None
) -> Condition | None:
    low, high = quantity.low, quantity.high
    if quantity.kind == "days":
        return _in_span(facet.name, op, low, high)
    if isinstance(low, date) and isinstance(high, date) and low != high:  # "1-5 March"
        ends = (replace(quantity, high=low), replace(quantity, low=high))
        if op != "eq":
            return _date_test(facet, op, ends[op in ("gt", "le")], part)
        tests = _date_test(facet, "ge", ends[0], part), _date_test(facet, "le", ends[1], part)
        return (all_of if low.year == high.year else any_of)([test for test in tests if test])
    if isinstance(low, date):
        month, day = DatePart(facet.name, "month"), DatePart(facet.name, "day")
        that_month = And((Compare(month, "eq", low.month), Compare(day, op, low.day)))
        beyond: Operator = "gt" if op in ("gt", "ge") else "lt"
        return that_month if op == "eq" else Or((Compare(month, beyond, low.month), that_month))
    if quantity.kind in ("month", "quarter", "weekday"):
        return _in_span(DatePart(facet.name, quantity.kind), op, low, high)
    if quantity.unit or (part is None and low not in YEARS):
        return None
    return Compare(DatePart(facet.name, part or "year"), op, low)


def _month_test(facet: Facet, op: Operator, quantity: Quantity) -> Condition | None:
    """The cells such as "Jan" or "March 2024" that meet the comparison."""
    low, high = quantity.low, quantity.high
    if quantity.kind in ("month", "quarter"):
        size = 3 if quantity.kind == "quarter" else 1
        first, last = (cast(int, low) - 1) * size + 1, cast(int, high) * size
        places = {cell: month for cell, (_, month) in facet.months.items()}
    elif quantity.kind == "days" and isinstance(low, date) and isinstance(high, date):
        if (
            low.day > 1
            or (high + timedelta(1)).day > 1
            or not all(y for y, _ in facet.months.values())
        ):
            return None
        first, last = (12 * day.year + day.month for day in (low, high))
        places = {cell: 12 * year + month for cell, (year, month) in facet.months.items()}
    else:
        return None
    return _cells_within(facet, places, op, first, last)


def _cells_within(
    facet: Facet, places: dict[str, int], op: Operator, first: Any, last: Any
) -> Condition | None:
    signs = {cell: (place > last) - (place < first) for cell, place in places.items()}
    cells = tuple(cell for cell, sign in signs.items() if sign in _SIGNS[op])
    return OneOf(facet.name, cells) if cells else None


def _in_span(field: Field, op: Operator, low: float | date, high: float | date) -> Condition:
    if op == "eq" and low != high:
        return And((Compare(field, "ge", low), Compare(field, "le", high)))
    return Compare(field, op, high if op in ("gt", "le") else low)


def _converted(facet: Facet, quantity: Quantity) -> float | None:
    """The number in the column's unit, or None if that measures something else."""
    value = cast(float, quantity.low)
    if facet.magnitude > 1 and abs(value) >= facet.magnitude:
        is_in_full = quantity.unit or abs(value) > facet.sorted_numbers.max(initial=0)
        value = value / facet.magnitude if is_in_full else value
    if (share := _as_share(facet, quantity)) is not None:
        return share
    if quantity.unit == "percent" and facet.is_a("worth"):
        return None
    if not (quantity.unit and facet.unit) or is_same_unit(quantity.unit, facet.unit):
        return value
    converted = convert(value, quantity.unit, facet.unit)
    return None if converted is None else round(converted, 9)


def _as_share(facet: Facet, quantity: Quantity) -> float | None:
    """ "Half" is 50 among percentages, and 20% is 0.2 among a spreadsheet's fractions."""
    value, is_percent = cast(float, quantity.low), "%" in facet.name + facet.column.unit
    if not (is_percent or quantity.unit) or not len(known := facet.sorted_numbers):
        return None
    if max(-known[0], known[-1]) > 1:
        is_word = 0 < value < 1 and not any(map(str.isdigit, quantity.text))
        return value * 100 if is_percent and is_word else None
    is_percent = quantity.unit == "percent" if quantity.unit else is_percent
    return value / 100 if is_percent and abs(value) > 1 and facet.column.unit != "%" else None


@rule(-0.05)
def with_unit(_: Schema, number: Quantity, unit: str) -> Quantity:
    return replace(number, unit=unit_named(unit), text=f"{number.text} {unit}")


@rule()
def exactly(_: Schema, quantity: Quantity) -> Bound:
    return Bound(((("eq", quantity),),))


@rule(0.2)
def compared(_: Schema, comparative: str, quantity: Quantity) -> Bound | None:
    if quantity.kind in ("month", "quarter", "weekday") and "time" not in comparative:
        return None  # "more in March" is not "after March"
    if quantity.kind == "number":  # "the over 50s" start at 50, and not after that decade
        quantity = replace(quantity, high=quantity.low)
    return Bound((((operator_of(comparative), quantity),),), comparative.partition(" ")[2])


@rule(0.3)
def not_compared(_: Schema, comparative: str, quantity: Quantity) -> Bound:
    return Bound((((OPPOSITE[operator_of(comparative)], quantity),),))


@rule(0.3)
def open_ended(_: Schema, quantity: Quantity, operator: Operator) -> Bound:
    return Bound((((operator, quantity),),))


@rule(-0.3)
def at_least(_: Schema, quantity: Quantity) -> Bound:
    return Bound(((("ge", quantity),),))


@rule(0.7)
def between(_: Schema, low: Quantity, high: Quantity) -> Bound | None:
    if low.kind == "month" and isinstance(high.low, date):  # "January to March 2024"
        first = date(high.low.year, int(cast(int, low.low)), 1)
        low = Quantity("days", first, first, low.text)
    if low.kind != high.kind:
        return None
    low = replace(low, unit=low.unit or high.unit)
    if _wraps(low, high):
        return Bound(((("ge", low),), (("le", high),)))
    low, high = sorted((low, high), key=lambda quantity: quantity.low)
    return Bound(((("ge", low), ("le", high)),))


def _wraps(low: Quantity, high: Quantity) -> bool:
    """Whether a range runs over the end of the year or the week: "November to February"."""
    if isinstance(low.low, date) and isinstance(high.low, date):
        return low.kind == "day" and low.low.year < high.low.year
    return low.kind in ("month", "quarter", "weekday") and low.low > high.low  # type: ignore[operator]


@rule(-0.2)
def either_bound(_: Schema, one: Bound, other: Bound) -> Bound | None:
    if len(other.options) > 1 or one.is_exact != other.is_exact:
        return None
    return Bound(one.options + other.options, one.hint)


@rule(-0.15)
def both_bounds(_: Schema, one: Bound, other: Bound) -> Bound | None:
    if len(other.options) > 1 or one.is_exact != other.is_exact:
        return None
    if one.is_exact:  # "in 2007 and 2008" is either year
        return Bound(one.options + other.options)
    is_range = len(one.options) == 1 and one.options[0][0][0][0] != other.options[0][0][0][0]
    return Bound((one.options[0] + other.options[0],), one.hint) if is_range else None
