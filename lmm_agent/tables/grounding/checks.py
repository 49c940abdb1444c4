"""Refuses figures and comparisons that would look right and mean nothing."""

from __future__ import annotations

import operator
from datetime import date

import numpy as np

from lmm_agent.language import wordlists
from lmm_agent.language.units import convert, is_same_unit, measure_of, plural_of, unit_named
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.scope import IDLE, Grounding, Thing
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema


class UnsoundError(UnclearError):
    """The question was understood, and has no sound answer. No other reading is tried."""


def check_comparison(g: Grounding, facet: LinkableColumn, bound: f.Value | f.Compare) -> None:
    if isinstance(bound, f.Compare) and facet.is_text and facet.numbers:
        _check_written(facet)
        if facet.is_a("banded") and not facet.written.are_amounts:
            raise UnsoundError(
                f'"{facet.name}" holds ranges, such as "{facet.column.labels[0]}", which a number '
                "may cut through. Name the ranges that you mean."
            )
    for value in (part for part in f.walk(bound) if isinstance(part, f.Value)):
        if value.unit and not facet.unit and not facet.is_date and value.unit != "percent":
            g.notes += _assumed(facet, value)


def check_figure(g: Grounding, function: str, thing: Thing) -> None:
    facet = thing.facet
    if facet is None or thing.node is None or (function in ("min", "max") and facet.scale):
        return
    if facet.numbers is None or (facet.is_key and function == "sum"):
        raise UnclearError(f'"{facet.name}" holds no amounts, so it has no total or average.')
    if function == "sum" and thing.is_quotient:
        raise UnsoundError(f'"{thing.text}" is a ratio, so it has no total. Ask for its average.')
    schema = g.schema(thing.node)
    if facet.is_text:
        _check_written(facet)
        if not facet.written.are_amounts:
            raise UnsoundError(
                f'"{facet.name}" holds codes or ranges, such as "{facet.column.labels[0]}", so it '
                "has no total or average. Ask for a count by it."
            )
    if function != "sum" or isinstance(thing.value, q.Arithmetic):
        return
    if schema.is_running_total(facet):
        raise UnsoundError(f'"{facet.name}" is a running total already. Ask for the latest.')
    if facet is schema.signed and not (thing.sense and thing.sense.sign) and thing.text == "money":
        raise UnsoundError(f'"{facet.name}" has money in and money out. Say which is meant.')
    if facet.is_per_piece and schema.pieces:
        thing.value = q.Arithmetic(
            "product", thing.value or 0, q.Field(thing.node, schema.pieces.name)
        )


def check_query(g: Grounding, query: q.Query) -> None:
    """Populations and stocks add up over places, but not over time."""
    _check_counts_differ(g, query)
    _check_negations(query)
    for part in q.parts_of([query.outputs, query.order_by]):
        if not (
            isinstance(part, q.Aggregate)
            and part.function == "sum"
            and isinstance(part.of, q.Field)
        ):
            continue
        schema, facet = g.schema(part.of.node), g.facet(part.of)
        _check_one_side(g, query, facet)
        if _is_recounted(schema, facet) and (period := _open_period(schema, query)):
            counted = "everyone" if facet.is_a("standing") else "everything"
            raise UnsoundError(
                f'A total of "{facet.name}" would count {counted} once for each '
                f'"{period.name}". Say which one is meant.'
            )


def _is_recounted(schema: Schema, facet: LinkableColumn) -> bool:
    """Whether the rows say how many there are of the same things at several times."""
    if not schema.times or schema.times[0].is_constant:
        return False
    names = [other for other in schema.facets if other.is_unique]
    if facet.is_a("held") and facet.is_a("pieces"):
        return not any(other.is_text or other.is_key for other in names)
    return facet.is_a("standing") and not any(other.is_text for other in names)


def _open_period(schema: Schema, query: q.Query) -> LinkableColumn | None:
    """A column of times of which one group may have several: a year leaves its months open."""
    time, month = schema.times[0], schema.calendar.get("month")
    tests = (part for part in q.parts_of(query.where) if isinstance(part, q.Compare))
    bounds = [test for test in tests if test.operator != "eq"]
    bounded = q.fields_of(bounds)
    named = [*(x for x in q.fields_of(query.where) if x not in bounded), *query.group_by]
    parts = {x.part for x in named if x.column == time.name}
    if time.is_date:
        days = (time.column.view or time.column).distinct().astype("M8[D]")
        is_yearly = len(days) <= len(time.years)
        for test in bounds:
            if getattr(test.left, "column", "") == time.name and isinstance(test.right, date):
                days = days[getattr(operator, test.operator)(days, np.datetime64(test.right, "D"))]
        is_one = len(days) <= 1 or bool(parts if is_yearly else parts - {"year", "quarter"})
        return None if is_one else time
    if parts and month and not month.is_constant and all(x.column != month.name for x in named):
        return month
    return None if parts else time


def _check_negations(query: q.Query) -> None:
    """Whoever "has no friends in Paris" is not said to have no friends, and one in Paris."""
    conditions = query.where.parts if isinstance(query.where, q.And) else (query.where,)
    stated = q.fields_of([c for c in conditions if not isinstance(c, q.Not | q.Or)])
    for denied in (c.part for c in conditions if isinstance(c, q.Not)):
        if isinstance(denied, q.OneOf) and isinstance(denied.values, q.Query):
            start, absent = denied.field.node, denied.values.where
            if isinstance(absent, q.Filled) and not (absent.field.column or denied.values.having):
                reached = {hop.end for field in stated for hop in start.hops(field.node)}
                if absent.field.node in reached:
                    raise UnclearError('It is not clear how far "not" reaches.')


def _check_counts_differ(g: Grounding, query: q.Query) -> None:
    """Where each has one row, none has the most rows."""
    key = query.order_by[0].key if query.limit and query.order_by else None
    if not (isinstance(key, q.Aggregate) and key.function == "count" and len(g.placed) == 1):
        return
    for field in query.group_by:
        is_whole = field.column and not field.part and field.node.table.is_complete
        if is_whole and g.facet(field).is_unique:
            raise UnclearError(f'Each "{field.column}" has one row. Name the column to rank by.')


def _check_one_side(g: Grounding, query: q.Query, summed: LinkableColumn) -> None:
    """A team that is in "Home" or "Away" did not score all the home goals."""
    for choice in (part for part in q.parts_of(query.where) if isinstance(part, q.Or)):
        sides = {
            g.facet(x).words[0].term for x in q.fields_of(choice) if x.column and g.facet(x).words
        }
        if len(sides) > 1 and len(summed.words) > 1 and summed.words[0].term in sides:
            raise UnsoundError(f'"{summed.name}" goes with one side. Ask for one side at a time.')


def _check_written(facet: LinkableColumn) -> None:
    if len(written := facet.written.units) > 1:
        raise UnsoundError(
            f'"{facet.name}" mixes units ({", ".join(written)}), so its numbers cannot be '
            "compared or added. Put them in one unit."
        )
    if facet.is_clock:  # 17:42 may be minutes or hours
        raise UnsoundError(
            f'"{facet.name}" holds times, such as "{facet.column.labels[0]}", which can be ranked, '
            "but not added up or compared with a number."
        )


def _assumed(facet: LinkableColumn, value: f.Value) -> list[str]:
    """A column with no unit is taken to be in the question's, unless another would fit as well."""
    unit, known = value.unit, facet.sorted_numbers
    if unit in map(unit_named, facet.terms) or (facet.is_a("in_years") and unit == "year"):
        return []
    for name in wordlists.table("table_nouns")["usual_units"].get(measure_of(unit), "").split():
        converted = convert(value.value, unit, unit_named(name)) or 0
        is_other = unit_named(name) != unit
        if is_other and len(known) and converted > 0 and known[0] <= converted <= known[-1]:
            raise UnsoundError(
                f'The table does not give the unit of "{facet.name}", which runs from '
                f'{known[0]:g} to {known[-1]:g}. If it is in {name}, "{value.text}" is '
                f"{converted:.4g}. Give the number in the column's own unit, without naming it."
            )
    return [f'The table gives no unit for {facet.name}, so "{value.text}" was not converted.']


def in_unit(g: Grounding, term: q.Term, word: str) -> q.Term:
    """An output in the unit that was asked for: "the average length in minutes"."""
    fields = [field for field in q.fields_of(term) if field.column and g.facet(field).is_amount]
    if not fields or (isinstance(term, q.Aggregate) and "count" in term.function):
        return term
    facet, unit = g.facet(fields[0]), unit_named(word)
    if any(getattr(part, "operation", "") == "ratio" for part in q.parts_of(term)) and fields[1:]:
        return _as_speed(term, facet, g.facet(fields[1]), word)
    if is_same_unit(unit, facet.unit) or (facet.is_a("in_years") and unit == "year"):
        return term
    if not facet.unit:
        g.notes.append(
            f"The table gives no unit for {facet.name}, so the figure may not be in {word}."
        )
        return term
    size = convert(1, unit, facet.unit)
    if size is None or convert(0, unit, facet.unit):
        raise UnsoundError(f'"{facet.name}" is in {plural_of(facet.unit)}, not in {word}.')
    return q.Arithmetic("ratio", term, size)


def _is_senseless(g: Grounding, test: object) -> bool:
    """Ids are not measured against each other, and the 2011 of "Sales 2011" is no sale."""
    if not (isinstance(test, q.Compare) and isinstance(test.left, q.Field) and test.left.column):
        return False
    facet, number = g.facet(test.left), test.right
    if test.operator != "eq":
        return facet.is_key and "id" in facet.terms and isinstance(number, q.Query)
    if not isinstance(number, int | float):
        return False
    return any(word.word == f"{number:g}" for word in facet.words) and not facet.has(number)


def _as_speed(term: q.Term, above: LinkableColumn, below: LinkableColumn, word: str) -> q.Term:
    metres, seconds = convert(1, above.unit, "meter"), convert(1, below.unit, "second")
    size = convert(1, unit_named(word), "meter_per_second")
    if not (metres and seconds and size):
        raise UnsoundError(
            f'The table gives no units by which "{above.name}" divided by "{below.name}" could be '
            f"put in {word}. Ask without the unit."
        )
    return q.Arithmetic("ratio", term, size * seconds / metres)


def check_use(g: Grounding, form: f.Form, query: q.Query) -> None:
    """The query has every name, number and adverb of the form. An unused column is doubted."""
    functions = {getattr(part, "function", "") for part in q.parts_of(query, deep=True)}
    for part in f.walk(form):
        is_lost = isinstance(part, f.Entity | f.Value) and part not in g.spent
        if is_lost or (
            isinstance(part, f.Adverb) and part.kind == "mean" and "mean" not in functions
        ):
            raise UnclearError(f'It is not clear how "{english(part)}" bears on the question.')
    used = {thing.facet for thing in g.mentioned if thing.is_used}
    tested = {g.facet(field) for field in q.fields_of(query.where) if field.column}
    for thing in g.mentioned:
        if thing.facet is None or thing.facet in used:
            continue
        if thing.facet in tested or (thing.is_described and thing.facet.is_text):
            g.score -= IDLE  # it only stands for its rows, unless another reading has a use for it
            g.spare += IDLE
        else:
            g.strain(IDLE)
            g.doubts.append(("amount" if thing.is_measure else "column", thing.text))
    g.strain(IDLE * any(_is_senseless(g, test) for test in q.parts_of(query.where)))
    for group, word in g.groups:
        facet = group.facet
        if word in ("by", "per") and facet and group.is_measure and (facet.unit or facet.adds_up):
            raise UnsoundError(
                f'"{group.text}" is an amount, and columns are not divided. Ask for the ratio of '
                "two totals."
            )
