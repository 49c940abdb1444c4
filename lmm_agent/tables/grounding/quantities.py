"""What numbers, dates and bounds say of a thing, and which column they are about."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.language import units
from lmm_agent.language.amounts import YEARS
from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.checks import UnsoundError, check_comparison
from lmm_agent.tables.grounding.comparisons import (
    Bound,
    astray,
    bound_figure,
    compare,
    for_subject,
    values_of,
)
from lmm_agent.tables.grounding.placing import (
    find_column,
    node_of,
    on_scale,
    within_reach,
)
from lmm_agent.tables.grounding.scope import Grounding, Thing, restrict
from lmm_agent.tables.linking import bounds
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import gap_words

_UNNAMED, _LESSER = 0.3, 0.1  # a column that only its cells speak for; one that is not the usual
_TELLING = 100  # a smaller number is in some column by chance
_AGES = range(13, 100)


@restrict.register
def _bound(bound: f.Value | f.Compare, g: Grounding, thing: Thing) -> None:
    if isinstance(bound, f.Compare) and bound.operator in bounds.MATCHING:
        _matching(bound, g, thing)
    elif thing.is_quotient and any(value.unit for value in values_of(bound)):
        raise UnsoundError(f'"{thing.text}" is in its columns\' own units. Give a plain number.')
    elif thing.is_figure or (isinstance(thing.value, q.Arithmetic) and not _is_time(bound)):
        total = for_subject(g, thing, thing.facet) if thing.facet and thing.is_flow else None
        bound_figure(bound, g, total or thing)
    elif isinstance(bound, f.Compare) and not isinstance(bound.standard, f.Value | f.Several):
        compare(bound, g, thing)
    elif not (values := values_of(bound)):
        compare(bound, g, thing)  # type: ignore[arg-type]
    elif values[0].unit == "times":
        _repeated(bound, g, thing)
    elif (split := _on_split_date(bound, g, thing)) is not None:
        g.add(split, is_exact=isinstance(bound, f.Value))
    else:
        _on_column(bound, g, thing)
    g.spent.update(values_of(bound))


def _matching(bound: f.Compare, g: Grounding, thing: Thing) -> None:
    node = thing.target or node_of(g, thing)
    facets = [thing.facet] if thing.facet and not thing.target else g.schema(node).label
    if not facets:
        raise astray(g, thing, bound)
    how: Any = bound.operator
    text, thing.is_used = english(bound.standard), True
    g.add(q.any_of([q.Matches(q.Field(node, facet.name), how, text) for facet in facets]))


def _repeated(bound: Bound, g: Grounding, thing: Thing) -> None:
    """ "At least twice" counts rows, but "weighs twice as much" does not."""
    if thing.is_measure or (g.relation and term_of(g.relation.verb) in gap_words("measuring")):
        raise astray(g, thing, bound)
    count = q.Aggregate("count", q.Field(node_of(g, thing)))
    with g.under(thing if thing.sense else g.subject or thing, None):
        bound_figure(bound, g, Thing(thing.node, count))


def _on_split_date(bound: Bound, g: Grounding, thing: Thing) -> q.Condition | None:
    """A day or a month, where the parts of a date each have a column."""
    value = values_of(bound)[0]
    operator: Any = bound.operator if isinstance(bound, f.Compare) else "eq"
    if (dated := _on_year_and_month(bound, g, thing)) is not None:
        return dated
    is_day = value.kind in ("day", "days") and value.value == value.high and operator != "between"
    if not is_day or not any("day" in schema.calendar for schema in within_reach(g, thing)):
        return None
    parts = _calendar(g, thing)
    if not {"month", "day"} <= parts.keys():
        return None
    test = bounds.day_test(parts["month"], parts["day"], operator, value.value)
    if value.kind == "day":
        return test
    if "year" not in parts:
        return None
    return bounds.year_test(parts["year"], operator, value.value.year, test)


def _on_year_and_month(bound: Bound, g: Grounding, thing: Thing) -> q.Condition | None:
    """ "Since June 2014" takes in the spring of later years."""
    values = values_of(bound)
    if not isinstance(bound, f.Compare) or not all(map(bounds.is_month, values)):
        return None
    if not any({"year", "month"} <= s.calendar.keys() for s in within_reach(g, thing)):
        return None
    parts = _calendar(g, thing)
    if not {"year", "month"} <= parts.keys():
        return None
    operators: Any = ("ge", "le") if bound.operator == "between" else (bound.operator,)
    return q.all_of(
        [
            bounds.year_test(parts["year"], op, day.year, q.Compare(parts["month"], op, day.month))
            for op, day in zip(operators, (value.value for value in values), strict=True)
        ]
    )


def _calendar(g: Grounding, thing: Thing) -> dict[str, q.Field]:
    """The column for each part of a date, in the thing's table."""
    node = node_of(g, thing)
    return {part: q.Field(node, facet.name) for part, facet in g.schema(node).calendar.items()}


def _on_column(bound: Bound, g: Grounding, thing: Thing) -> None:
    about = thing if _takes(g, thing, bound) else _implied(g, thing, bound)
    facet, field = about.facet, about.value
    if about.sense and about.sense.sign < 0 and isinstance(bound, f.Compare):  # "spent over 25"
        (value, *others), operator = values_of(bound), bounds.MIRRORED.get(bound.operator)
        if others:
            raise astray(g, thing, bound)
        bound = replace(bound, operator=operator, standard=replace(value, value=-value.value))  # type: ignore[arg-type]
    if not (facet and isinstance(field, q.Field) and (test := bounds.within(field, facet, bound))):
        raise astray(g, thing, bound)
    check_comparison(g, facet, bound)
    if isinstance(bound, f.Compare) and (figure := for_subject(g, about, facet)):
        bound_figure(bound, g, figure)
        return
    g.add(test, is_exact=isinstance(bound, f.Value))
    about.is_used, thing.node = True, thing.node or about.node
    is_within = field.part == "day" and values_of(bound)[0].kind != "number"  # "the days in May"
    about.is_pinned |= isinstance(bound, f.Value) and not is_within


def _takes(g: Grounding, thing: Thing, bound: Bound) -> bool:
    """Whether a bound is about the column that it follows. "Sales in 2023" has a date."""
    facet, is_range = thing.facet, isinstance(bound, f.Compare)
    if not (facet and thing.sense and bounds.applies(thing.sense, bound)):
        return False
    if thing.is_pinned and (thing.named_by or is_range):
        return False
    relation = g.relation if thing is g.subject else None
    is_apart = relation is not None and relation.verb != "be" and relation.preposition != "of"
    if is_range and facet.is_key and (is_apart or thing.sense.how == "part"):  # "members under 18"
        return False
    if facet.is_time or not _is_dated(bound) or not any(s.times for s in within_reach(g, thing)):
        return not is_apart or facet.is_time or is_range
    if facet.is_amount and not _is_time(bound):  # "a price over 2000", whatever years there are
        return True
    if is_apart or getattr(bound, "sense", "") == "time":
        return False
    numbers = [value.value for value in values_of(bound) if value.kind == "number"]
    is_had = bool(numbers) and all(map(facet.has, numbers))
    if numbers and g.schema(node_of(g, thing)).has_year(numbers[0]):
        return is_had and g.relation is not None
    return is_had or is_range


def _is_time(bound: Bound) -> bool:
    """ "Revenue in 2023" is a time, and "revenue over 2000" is not."""
    is_when = isinstance(bound, f.Value) or bound.sense == "time" or bound.operator == "between"
    return is_when and bool(values_of(bound)) and _is_dated(bound)


def _is_dated(bound: Bound) -> bool:
    return all(
        value.kind not in ("number", "ordinal") or (value.value in YEARS and value.text.isdigit())
        for value in values_of(bound)
    )


def _implied(g: Grounding, thing: Thing, bound: Bound) -> Thing:
    """The column that a bound implies: by its adjective, its unit, or the cells that have it."""
    if isinstance(bound, f.Compare) and bound.scale:
        if found := on_scale(g, thing, bound.scale):
            return found
        if bound.sense == "scale":
            raise astray(g, thing, bound)
    senses = [
        SchemaSense(schema, facet, score)
        for schema in within_reach(g, thing)
        for facet in schema.facets
        if (score := _implication(g, thing, schema, facet, bound)) is not None
        if bounds.applies(SchemaSense(schema, facet), bound)
    ]
    if (found := find_column(g, thing, english(bound), senses)) is None:
        raise astray(g, thing, bound)
    return found


def _implication(
    g: Grounding, thing: Thing, schema: Schema, facet: LinkableColumn, bound: Bound
) -> float | None:
    value = values_of(bound)[0]
    is_timed = facet.is_time or facet.months or facet.weekdays or value.kind in facet.terms
    is_timed = is_timed or (value.kind == "quarter" and facet is schema.calendar.get("month"))
    if _is_dated(bound) and is_timed:
        return _as_time(schema, facet, bound, value)
    if value.unit:
        return _by_unit(schema, facet, value.unit)
    is_own = thing.node is not None and g.schema(thing.node) is schema
    if isinstance(bound, f.Value):
        is_named = is_own and thing.is_rows and thing.sense is not None  # "order 1042"
        is_apart = g.relation is not None and g.subject is thing and _is_dated(bound)
        return None if is_apart else _by_cell(schema, facet, bound, is_named=is_named)
    is_exact = value.kind == "number" and value.value % 1  # "under 2.03" fits few columns
    if is_exact and facet.is_amount and not schema.own:
        known = facet.sorted_numbers
        return -_UNNAMED if len(known) and known[0] <= value.value <= known[-1] else None
    if schema.is_of("person"):  # "members under 18"
        is_age = facet.is_a("in_years") and value.value in _AGES and thing.facet is None
        return -_UNNAMED if is_age else None
    return -_UNNAMED if is_own and schema.own and facet is schema.money else None  # "orders over 9"


def _as_time(schema: Schema, facet: LinkableColumn, bound: Bound, value: f.Value) -> float:
    """The table's own date comes first, and then one that has the day or the year."""
    is_missed = False
    if isinstance(bound, f.Value) and value.kind == "days" and value.value == value.high:
        is_missed = not facet.has_day(value.value)
    elif isinstance(bound, f.Value) and value.kind == "number":
        is_missed = facet.is_time and not facet.has_year(value.value)
    has_own_column = facet.is_date and value.kind in schema.calendar
    return -_LESSER * ((facet not in schema.times) + (is_missed or has_own_column) / 2)


def _by_unit(schema: Schema, facet: LinkableColumn, unit: str) -> float | None:
    dimension = units.dimension_of(unit)
    if facet.unit and (
        units.as_money(unit) == facet.unit or units.dimension_of(facet.unit) == dimension
    ):
        return 0.0
    kind = dimension if dimension == "currency" else units.measure_of(unit)
    return -_LESSER if facet in schema.measured_in(kind) else None


def _by_cell(
    schema: Schema, facet: LinkableColumn, value: f.Value, *, is_named: bool
) -> float | None:
    if value.kind not in ("number", "ordinal") or not facet.has(value.value):
        return None
    if is_named and facet is schema.number:
        return 0.0
    if value.kind == "ordinal" and facet.is_key and not facet.is_place:
        return None  # what comes "first" need not have the id 1
    is_telling = value.kind == "ordinal" or (value.value >= _TELLING and value.value not in YEARS)
    if schema.own and not (is_telling or (facet is schema.number and value.value >= _TELLING)):
        return None
    is_usual = facet.is_place if value.kind == "ordinal" else facet is schema.number
    return -_UNNAMED + _LESSER * is_usual
