"""Numbers, quantities, dates and bounds as intervals that can be compared."""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import date
from fractions import Fraction

from lmm_agent.language.units import convert, dimension_of, size_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import QuantityRange
from lmm_agent.logic.forms import Form

_BELOW, _ABOVE = (-math.inf, 0), (math.inf, 0)
_YEARS = range(1000, 2200)


def amount_of(form: Form, *, is_date: bool = False) -> QuantityRange | None:
    """The interval that a value or a bound stands for. With ``is_date``, 1950 is a year."""
    if isinstance(form, f.Value):
        return _value(form, is_date)
    if isinstance(form, f.And):
        parts = [amount_of(part, is_date=is_date) for part in form.parts]
        known = [part for part in parts if part]
        if len(known) < len(parts) or len({part.measure for part in known}) > 1:
            return None
        return QuantityRange(
            max(p.low for p in known), min(p.high for p in known), known[0].measure
        )
    if not isinstance(form, f.Compare):
        return None
    is_date = is_date or form.sense == "time"
    if isinstance(form.standard, f.Several):
        low, high = (amount_of(end, is_date=is_date) for end in form.standard.parts[:2])
        is_range = form.operator == "between" and low and high and low.measure == high.measure
        return QuantityRange(low.low, high.high, low.measure) if is_range and low and high else None
    if not isinstance(form.standard, f.Value) or not (edge := _value(form.standard, is_date)):
        return None
    ends = {
        "lt": (_BELOW, (edge.low[0], -1)),
        "le": (_BELOW, edge.high),
        "gt": ((edge.high[0], 1), _ABOVE),
        "ge": (edge.low, _ABOVE),
    }
    return QuantityRange(*ends[form.operator], edge.measure) if form.operator in ends else None


def is_year(form: Form | None) -> bool:
    return isinstance(form, f.Value) and form.text.isdecimal() and form.value in _YEARS


def _value(value: f.Value, is_date: bool) -> QuantityRange | None:
    if is_date and is_year(value):
        return _days(date(value.value, 1, 1), date(value.value, 12, 31), "date")
    if value.kind == "days" and isinstance(value.high, date):
        return _days(value.value, value.high, "date")
    if value.kind == "day" and isinstance(value.high, date):
        return _days(value.value.replace(year=2000), value.high.replace(year=2000), "day")
    if value.kind == "clock":
        return QuantityRange((value.value, 0), (value.value, 0), "clock")
    if value.kind != "number":
        return None
    if value.high is not None:
        low, high = (
            _value(replace(value, value=end, high=None), False) for end in (value.value, value.high)
        )
        return low and high and QuantityRange(low.low, high.high, low.measure)
    number, measure = Fraction(str(value.value)), value.unit
    if (dimension := dimension_of(value.unit)) == "temperature":
        number, measure = (
            Fraction(str(round(convert(value.value, value.unit, "kelvin") or 0, 9))),
            dimension,
        )
    elif size := size_of(value.unit):
        number, measure = number * size, dimension
    return QuantityRange((number, 0), (number, 0), measure)


def _days(first: date, last: date, measure: str) -> QuantityRange:
    return QuantityRange((first.toordinal(), 0), (last.toordinal(), 0), measure)
