"""The meanings of the rules for nouns, orders and groups."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.tables.engine.workflow import (
    Order,
    Part,
)
from lmm_agent.tables.english.chart import Weighed, rule
from lmm_agent.tables.english.meanings import (
    Figure,
    Grouping,
    Mark,
    Mention,
    Ordering,
    Quantity,
    Scale,
)
from lmm_agent.tables.english.schema import Schema

_MAX_LIMIT = 1000

# Nouns


@rule(-0.2, compound=True)
def owned(_: Schema, rows: Mention, column: Mention) -> Mention | None:
    return column if rows.own and not column.loose else None


@rule(-0.25)
def same_column(_: Schema, one: Mention, other: Mention) -> Mention | None:
    shared = tuple(facet for facet in one.facets if facet in other.facets)
    return replace(one, facets=shared, loose=one.loose and other.loose) if shared else None


@rule(-0.15)
def period(schema: Schema, part: Part) -> Mention | None:
    dates = tuple(facet for facet in schema.times if facet.is_date)
    return Mention(dates, part, part) if dates else None


@rule()
def period_of(_: Schema, column: Mention, part: Part) -> Mention | None:
    dates = tuple(facet for facet in column.facets if facet.is_date)
    return Mention(dates, part, part) if dates and not column.part else None


@rule()
def period_before(schema: Schema, part: Part, column: Mention) -> Mention | None:
    return period_of(schema, column, part)


@rule()
def distinct(_: Schema, noun: Mention) -> Mention:
    return replace(noun, distinct=True)


@rule()
def dimension(_: Schema, scale: Scale) -> Mention | None:
    return None if scale.mention.loose else scale.mention


@rule(-0.45, compound=True)
def several(_: Schema, number: Quantity, noun: Mention) -> Mention | None:
    limit = limit_of(number)
    is_plural = noun.text.lower().endswith(("s", "people")) and not noun.is_amount
    return replace(noun, limit=limit) if limit and is_plural else None


def limit_of(number: Quantity) -> int | None:
    return number.low if isinstance(number.low, int) and 0 < number.low <= _MAX_LIMIT else None


# Orders and groups


@rule(0.1)
def sorted_by(_: Schema, *parts: str | Mention | Figure) -> Weighed | None:
    directions = {part for part in parts if isinstance(part, str)}
    descending = any(d.startswith("descending") for d in directions) if directions else None
    ordering = Ordering((), descending, any(d.endswith("text") for d in directions))
    key = next((part for part in parts if not isinstance(part, str)), None)
    if key is None:
        return Weighed(ordering, 0 if directions else -0.7)
    if isinstance(key, Figure) and not key.soft:
        return Weighed(replace(ordering, keys=(Order(key.measures[0]),)), 0)
    column = key.mention if isinstance(key, Figure) else key
    return Weighed(replace(ordering, keys=(Order(column.fields[0]),)), 0.1)


@rule()
def sorted_on_scale(_: Schema, scale: Scale) -> Ordering:
    return Ordering((Order(scale.mention.fields[0]),), scale.more)


@rule(0.05)
def then_by(_: Schema, ordering: Ordering, column: Mention) -> Ordering | None:
    keys = (*ordering.keys, Order(column.fields[0]))
    return replace(ordering, keys=keys) if ordering.keys else None


@rule(0.1)
def each(_: Schema, noun: Mention) -> Grouping:
    return Grouping((noun,))


@rule(0.4)
def by(_: Schema, noun: Mention) -> Grouping | None:
    return None if not noun.facets else Grouping((noun,), by=True)


@rule()
def periodic(schema: Schema, part: Part) -> Grouping | None:
    named = [facet for facet in schema.facets if facet.terms == {part}]
    column = Mention(tuple(named), part) if named else period(schema, part)
    return Grouping((column,), by=True) if column else None


@rule(0.05)
def and_by(_: Schema, grouping: Grouping, column: Mention) -> Grouping | None:
    is_key = not column.is_amount and grouping.mentions[0].facets
    return replace(grouping, mentions=(*grouping.mentions, column)) if is_key else None


@rule(0.4)
def how_much_more(_: Schema, comparative: str | Scale) -> Mark:
    return Mark("gap", comparative.mention if isinstance(comparative, Scale) else None)


@rule(-0.1)
def mark(schema: Schema, kind: str) -> Weighed:
    if kind == "sum" and schema.called(["@money"]):  # a bare "total" has a column to be of
        return Weighed(Mark(kind), -0.15)
    return Weighed(Mark(kind), {"sum": -0.2, "mean": -0.4, "everything": -0.2}.get(kind, 0))
