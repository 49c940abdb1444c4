"""Finds what puts a table's rows in periods, and how long a period the question wants."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.study import Study, Timeline
from lmm_agent.tables.column import Kind
from lmm_agent.tables.grounding.checks import UnsoundError
from lmm_agent.tables.grounding.scope import Grounding, Thing
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema

GRAINS = ("year", "quarter", "month", "week", "day")

_YEARS_FOR_TREND, _MONTHS_FOR_TREND = 4, 4

Keys = dict[str, tuple[q.Field, ...]]


def is_period(g: Grounding, thing: Thing) -> bool:
    facet = thing.facet
    if facet is None or not isinstance(thing.value, q.Field):
        return False
    is_numbered = facet.column.kind is Kind.INTEGER and facet.name.lower() in GRAINS
    return bool(facet.is_time or facet.months or is_numbered)


def timeline_of(
    g: Grounding, node: q.JoinedTable, periods: Sequence[Thing], study: Study
) -> Timeline:
    """By the ``periods`` that the question names, or else by the nearest column of times."""
    named = [thing.value for thing in periods if isinstance(thing.value, q.Field)]
    for thing in periods:
        thing.is_used = True
    tested = [x for x in q.fields_of(g.scope.conditions) if x.column and g.facet(x).is_time]
    field = replace([*named, *tested][0], part="") if named or tested else _nearest(g, node)
    facet = g.facet(field)
    keys = period_keys(g.schema(field.node), facet, field)
    said = {_grain(g.facet(x), x) for x in named} - {""}
    cued = study.cues & {*GRAINS}
    if len(said) > 1 or (study.method == "moving" and said and cued and said != cued):
        raise UnsoundError("That names periods of two lengths. Ask for one.")
    grain = next(iter(said or cued), "") or _suitable(facet, keys, study.method)
    if grain not in keys:
        raise UnsoundError(f'"{facet.name}" cannot be followed by {grain.replace("_", " ")}.')
    is_stated = bool(said) or (bool(cued) and study.method == "moving")
    return Timeline(tuple(keys.items()), grain, is_stated, field if facet.is_date else None)


def is_stock(facet: LinkableColumn) -> bool:
    """What there is at one moment adds up over places, and not over time."""
    return facet.is_a("held") or facet.is_a("standing")


def has_shorter_periods(g: Grounding, line: Timeline) -> bool:
    """Whether the rows are dated more finely than the timeline's grain."""
    finest = _stamped(g.facet(line.dates)) if line.dates else line.keys[-1][0]
    return finest != line.grain


def _nearest(g: Grounding, node: q.JoinedTable) -> q.Field:
    schema = g.schema(node)
    keys = filter(None, (g.graph.key_of(schema, facet) for facet in schema.facets))
    parents = [node.step(key, to_parent=True) for key in keys]
    own = [
        *schema.times,
        *(c for c in schema.facets if c.months),
        *(c for c in schema.facets if c.column.kind is Kind.INTEGER and c.name.lower() in GRAINS),
    ]
    found = [q.Field(node, facet.name) for facet in own[:1]] or [
        q.Field(parent, c.name) for parent in parents for c in g.schema(parent).times[:1]
    ]
    if len(found) != 1:
        raise UnsoundError(f"{schema.name} has no one column of dates to follow. Name the period.")
    return found[0]


def period_keys(schema: Schema, facet: LinkableColumn, field: q.Field) -> Keys:
    """The fields that put a row in a period of each length, by a column of times."""
    calendar = schema.calendar
    if facet.is_date:
        year, month = replace(field, part="year"), replace(field, part="month")
        day = (year, month, replace(field, part="day"))
        quarter = (year, replace(field, part="quarter"))
        return {"year": (year,), "quarter": quarter, "month": (year, month), "day": day}
    months = next((c for c in schema.facets if c.months), calendar.get("month"))
    years = facet if facet.is_year else next((c for c in schema.times if c.is_year), None)
    if years and (facet is years or facet is months or facet is calendar.get("day")):
        split = zip(("year", "month", "day"), (years, months, calendar.get("day")), strict=True)
        keys: Keys = {}
        fields: tuple[q.Field, ...] = ()
        for grain, part in split:
            if part is None:
                break
            keys[grain] = fields = (*fields, q.Field(field.node, part.name))
        return keys
    if years and not years.is_constant:
        raise UnsoundError(f'"{facet.name}" repeats each year. Ask by year.')
    return {_grain(facet, field): (field,)}


def _grain(facet: LinkableColumn, field: q.Field) -> str:
    if facet.is_date:
        is_daily = not field.part and _stamped(facet) == "day"
        return "day" if is_daily else field.part.removeprefix("year_")
    return "year" if facet.is_year else "month" if facet.months else facet.name.lower()


def _days(facet: LinkableColumn) -> np.ndarray:
    dates = facet.column.view or facet.column
    return np.unique(dates.values[dates.present].astype("M8[D]"))


def _stamped(facet: LinkableColumn) -> str:
    """The period that each date stands for: a month, if no month has two."""
    days = _days(facet)
    for grain, unit in (("year", "M8[Y]"), ("month", "M8[M]")):
        if len(np.unique(days.astype(unit))) == len(days):
            return grain
    return "day"


def _suitable(facet: LinkableColumn, keys: Keys, method: str) -> str:
    """Whole years hide the seasons from a trend. A running total takes the shortest period."""
    if not facet.is_date:
        has_years = len(facet.sorted_numbers) >= (_YEARS_FOR_TREND if method == "trend" else 2)
        is_fine = method in ("running", "moving") or not has_years
        return list(keys)[min(is_fine, len(keys) - 1)]
    stamped, days = _stamped(facet), _days(facet)
    if method in ("running", "moving") or stamped == "year":
        return stamped
    if len(facet.years) >= (_YEARS_FOR_TREND if method == "trend" else 2):
        return "year"
    return "month" if len(np.unique(days.astype("M8[M]"))) >= _MONTHS_FOR_TREND else stamped
