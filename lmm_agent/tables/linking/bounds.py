"""How a number, a date or a bound applies to a column."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from lmm_agent.language.amounts import YEARS
from lmm_agent.language.units import convert, dimension_of, is_same_unit
from lmm_agent.logic import forms as f
from lmm_agent.tables import query as q
from lmm_agent.tables.engine.workflow import Operator
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import nouns, terms_of

MIRRORED: dict[Any, Any] = {"gt": "lt", "ge": "le", "lt": "gt", "le": "ge", "eq": "eq", "ne": "ne"}
MATCHING = ("contains", "starts", "ends")

_SIGNS = {"eq": (0,), "ne": (-1, 1), "gt": (1,), "ge": (0, 1), "lt": (-1,), "le": (-1, 0)}
_ANYWHERE: Any = None
_PARTS = ("month", "quarter", "weekday")


def applies(sense: SchemaSense, bound: f.Value | f.Compare) -> bool:
    """Whether the bound can be about this column, or about the key of these rows."""
    if (facet := _facet(sense)) is None or (sense.facet is None and isinstance(bound, f.Compare)):
        return False
    if isinstance(bound, f.Value) and sense.part not in ("", "year"):  # "by month in 2023"
        if bound.kind == "number" and bound.value >= YEARS.start:
            return False
    elif isinstance(bound, f.Compare):
        if bound.operator in MATCHING:
            return facet.numbers is None or facet.is_text
        if bound.sense == "scale" and bound.scale and not facet.direction_on(bound.scale):
            return False
        if not isinstance(bound.standard, f.Value) and bound.operator != "between":
            is_timely = bound.sense != "time" or facet.is_time or facet.is_place
            return bound.operator == "eq" or (facet.scale is not None and is_timely)
    return within(q.Field(_ANYWHERE, facet.name, sense.part), facet, bound) is not None


def is_had(sense: SchemaSense, value: f.Value) -> bool:
    """Whether some cell is this value, as far as that is quick to tell."""
    facet = _facet(sense)
    if facet is None or value.kind not in ("number", "ordinal") or facet.is_date or value.unit:
        return facet is not None
    return facet.has(value.value)


def within(field: q.Field, facet: LinkableColumn, bound: f.Value | f.Compare) -> q.Condition | None:
    """A bound whose standard is a value as a condition on a column, or None if it cannot be."""
    if isinstance(bound, f.Value):
        return _test(field, facet, "eq", bound)
    standard: Any = bound.standard
    if bound.operator == "between":
        low, high = standard.parts
        tests = [_test(field, facet, "ge", low), _test(field, facet, "le", high)]
        is_wrapped = low.kind in (*_PARTS, "day") and _in_year(low.value) > _in_year(
            high.value
        )  # November to February
        return (
            (q.any_of if is_wrapped else q.all_of)([t for t in tests if t]) if all(tests) else None
        )
    return _test(field, facet, operator_on(facet, bound), standard)


def _in_year(value: Any) -> Any:
    return (value.month, value.day) if isinstance(value, date) else value


def operator_on(facet: LinkableColumn, bound: f.Compare) -> Any:
    """A better rank is a smaller one, and to be older is to be born earlier."""
    is_lower = bound.sense == "merit" and facet.is_a("rank")
    is_lower |= bound.sense == "scale" and bool(bound.scale and facet.direction_on(bound.scale) < 0)
    return MIRRORED[bound.operator] if is_lower else bound.operator


def scaled(field: q.Field, facet: LinkableColumn) -> q.Field:
    """What a column's cells are compared and added as."""
    return replace(field, part="number") if facet.is_text and facet.numbers else field


def _ends(value: f.Value) -> tuple[Any, Any]:
    return value.value, value.value if value.high is None else value.high


def _facet(sense: SchemaSense) -> LinkableColumn | None:
    return sense.facet or (sense.schema.number if sense.schema else None)


def _test(
    field: q.Field, facet: LinkableColumn, op: Operator, value: f.Value
) -> q.Condition | None:
    low, high = _ends(value)
    if value.kind == "text" or value.unit == "times":
        return None
    if facet.is_date:
        return _date_test(field, op, value)
    if facet.months:
        return _month_test(field, facet, op, value)
    if facet.weekdays and value.kind == "weekday":
        return _cells_within(field, facet.weekdays, op, low, high)
    if facet.numbers is None or (value.unit and facet.is_a("rank") and not facet.is_amount):
        return None
    if value.kind == "ordinal" and not _has_place(facet, value):
        return None
    if value.kind == "quarter" and facet.terms == {"month"}:
        return _in_span(field, op, 3 * low - 2, 3 * high)
    field = scaled(field, facet)
    if isinstance(low, date) and isinstance(high, date):
        is_years = facet.is_year and (low.month, low.day, high.month, high.day) == (1, 1, 12, 31)
        return _in_span(field, op, low.year, high.year) if is_years else None
    if value.kind not in ("number", "ordinal") and value.kind not in facet.terms:
        return None
    least, most = (_converted(facet, replace(value, value=end)) for end in (low, high))
    return None if least is None or most is None else _in_span(field, op, least, most)


def _has_place(facet: LinkableColumn, ordinal: f.Value) -> bool:
    """What was "founded first" has no year 1, and "the first invoice" need not have the id 1."""
    is_id = facet.head == "id" and ordinal.value == 1
    return not (facet.is_year or is_id or (facet.is_amount and not facet.has(ordinal.value)))


def _date_test(field: q.Field, op: Operator, value: f.Value) -> q.Condition | None:
    low, high = _ends(value)
    if value.kind == "days":
        return _in_span(replace(field, part=""), op, low, high)
    if value.kind == "day":
        parts = replace(field, part="month"), replace(field, part="day")
        if op != "eq" or low == high:
            return day_test(*parts, op, high if op in ("gt", "le") else low)
        ends = [day_test(*parts, "ge", low), day_test(*parts, "le", high)]
        return q.all_of(ends) if low.year == high.year else q.any_of(ends)
    if value.kind in _PARTS:
        return _in_span(replace(field, part=value.kind), op, low, high)  # type: ignore[arg-type]
    if value.unit or (field.part in ("", "year") and low not in YEARS):
        return None
    return q.Compare(replace(field, part=field.part or "year"), op, low)


def day_test(month: q.Field, day: q.Field, op: Operator, when: date) -> q.Condition:
    """A comparison with a day of any year."""
    that_month = q.And((q.Compare(month, "eq", when.month), q.Compare(day, op, when.day)))
    beyond: Operator = "gt" if op in ("gt", "ge") else "lt"
    return that_month if op == "eq" else q.Or((q.Compare(month, beyond, when.month), that_month))


def year_test(years: q.Field, op: Operator, year: int, within_year: q.Condition) -> q.Condition:
    """A comparison with a time in this year, given the comparison for the year's own rows."""
    that_year = q.And((q.Compare(years, "eq", year), within_year))
    beyond: Operator = "gt" if op in ("gt", "ge") else "lt"
    return that_year if op == "eq" else q.Or((q.Compare(years, beyond, year), that_year))


def is_month(value: f.Value) -> bool:
    """Whether it is a month of some year, or the first day of one that opens a range."""
    first, last = _ends(value)
    if value.kind != "days" or first.day != 1:
        return False
    is_whole = (last + timedelta(1)).day == 1 and (last - first).days < 31
    return is_whole or not any(map(str.isdigit, value.text))


def _month_test(
    field: q.Field, facet: LinkableColumn, op: Operator, value: f.Value
) -> q.Condition | None:
    """The cells such as "Jan" or "March 2024" that meet the comparison."""
    low, high = _ends(value)
    if value.kind in ("month", "quarter"):
        size = 3 if value.kind == "quarter" else 1
        places = {cell: month for cell, (_, month) in facet.months.items()}
        return _cells_within(field, places, op, (low - 1) * size + 1, high * size)
    if value.kind == "number" and low in YEARS:
        year = int(low)
        low, high = date(year, 1, 1), date(year, 12, 31)
    if not (
        isinstance(high, date) and value.kind != "day" and all(y for y, _ in facet.months.values())
    ):
        return None
    places = {cell: 12 * year + month for cell, (year, month) in facet.months.items()}
    first, last = (12 * day.year + day.month for day in (low, high))
    is_months = low.day == 1 == (high + timedelta(1)).day
    return _cells_within(field, places, op, first, last) if is_months else None


def _cells_within(
    field: q.Field, places: dict[str, int], op: Operator, first: Any, last: Any
) -> q.Condition | None:
    signs = {cell: (place > last) - (place < first) for cell, place in places.items()}
    cells = tuple(cell for cell, sign in signs.items() if sign in _SIGNS[op])
    return q.OneOf(field, cells) if cells else None


def _in_span(field: q.Field, op: Operator, low: Any, high: Any) -> q.Condition:
    if op == "eq" and low != high:
        return q.And((q.Compare(field, "ge", low), q.Compare(field, "le", high)))
    return q.Compare(field, op, high if op in ("gt", "le") else low)


def _converted(facet: LinkableColumn, quantity: f.Value) -> float | None:
    """The number in the column's unit, or None if that measures something else."""
    value: float = quantity.value
    if facet.magnitude > 1 and not nouns("cells", "multiples").isdisjoint(terms_of(quantity.text)):
        value = round(value / facet.magnitude, 9)  # "0.3 million"
    elif facet.magnitude > 1 and abs(value) >= facet.magnitude:
        is_in_full = quantity.unit or abs(value) > facet.sorted_numbers.max(initial=0)
        value = value / facet.magnitude if is_in_full else value
    if (share := _as_share(facet, quantity)) is not None:
        return share
    if quantity.unit == "percent" and facet.is_a("worth"):
        return None
    is_paid = facet.is_a("outlay") or "price" in facet.terms
    if is_paid and not facet.unit and dimension_of(quantity.unit) in ("time", "length", "mass"):
        return None
    if not (quantity.unit and facet.unit) or is_same_unit(quantity.unit, facet.unit):
        return value
    converted = convert(value, quantity.unit, facet.unit)
    return None if converted is None else round(converted, 9)


def _as_share(facet: LinkableColumn, quantity: f.Value) -> float | None:
    """ "Half" is 50 among percentages, and 20% is 0.2 among a spreadsheet's fractions."""
    value: float = quantity.value
    is_percent = "%" in facet.name + facet.column.unit
    if not (is_percent or quantity.unit) or not len(known := facet.sorted_numbers):
        return None
    if max(-known[0], known[-1]) > 1:
        is_word = 0 < value < 1 and not any(map(str.isdigit, quantity.text))
        return value * 100 if is_percent and is_word else None
    is_percent = quantity.unit == "percent" if quantity.unit else is_percent
    return value / 100 if is_percent and abs(value) > 1 and facet.column.unit != "%" else None
