"""The meanings of the rules for counts, aggregates and rates, and for conditions on them."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from lmm_agent.language.terms import term_of
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Function,
    Having,
    Measure,
    Share,
)
from lmm_agent.tables.english.bounds import operator_of
from lmm_agent.tables.english.chart import Weighed, rule
from lmm_agent.tables.english.filters import column_within, condition_of, flag
from lmm_agent.tables.english.meanings import (
    COUNT,
    Bound,
    Figure,
    Filter,
    GroupTest,
    Mention,
    Quantity,
)
from lmm_agent.tables.english.phrases import limit_of
from lmm_agent.tables.english.schema import Schema


@rule(0.2)
def aggregate(schema: Schema, function: Function, noun: Mention) -> Weighed | None:
    if noun.own and function in ("mean", "median") and (money := schema.called(["@money"])):
        noun = Mention(money, noun.text, loose=True)  # "the average donation"
    facets = [f for f in noun.facets if (f.scale if function in ("min", "max") else f.numbers)]
    facets = [
        facet
        for facet in facets
        if not facet.is_key or noun.text.lower() == facet.name.lower() or facet.is_a("rank")
    ]
    if facets and not noun.part:
        fields = (facet.scale for facet in facets)
        measures = tuple(Aggregate(function, field) for field in fields)
        return Weighed(Figure(measures, replace(noun, facets=tuple(facets))), 0)
    if function == "mean" and (is_set := flag(schema, noun)):
        return Weighed(rate(schema, is_set), 0)
    return Weighed(count(schema, noun).meaning, -0.5) if function == "sum" else None


@rule(-0.05, compound=True)
def aggregate_filtered(
    schema: Schema, function: Function, rows: Filter, noun: Mention
) -> Weighed | None:
    found = aggregate(schema, function, noun)
    if found is None or found.bonus or rows.named:
        return None
    return Weighed(replace(found.meaning, filters=(rows,)), 0)


@rule(-0.3)
def aggregate_after(schema: Schema, column: Mention, function: Function) -> Weighed | None:
    return aggregate(schema, function, column) if column.is_amount else None


@rule(-0.1)
def aggregate_of_figure(_: Schema, function: Function, figure: Figure) -> Figure | None:
    """ "The average total" of a column is its average, and "the total count" is the count."""
    first = figure.measures[0]
    if function == "sum" and isinstance(first, Aggregate) and first.function.startswith("count"):
        return figure
    if isinstance(first, Aggregate) and first.function == "sum" and len(figure.measures) == 1:
        return replace(figure, measures=(Aggregate(function, first.field),), soft=False)
    return None


@rule(0.1)
def counted_figure(_: Schema, figure: Figure) -> Figure | None:
    return None if figure.soft or not figure.mention.text else figure


@rule(0.3)
def also(_: Schema, function: str, figure: Figure) -> Figure | None:
    first = figure.measures[0]
    if not isinstance(first, Aggregate) or first.function.startswith("count"):
        return None
    added = Aggregate(cast(Function, function.split()[0]), first.field)
    return replace(figure, measures=(added, *figure.measures), soft=False)


@rule(-0.25)
def extreme_measure(schema: Schema, extreme: str, noun: Mention) -> Weighed | None:
    return aggregate(schema, cast(Function, extreme.split()[0]), noun)


@rule(0.1)
def count(schema: Schema, noun: Mention) -> Weighed:
    is_named = schema.people and term_of(noun.text) in schema.people.terms  # "volunteers"
    if not noun.facets and (noun.is_people or is_named) and schema.people:
        return Weighed(Figure((Aggregate("count_distinct", schema.people.name),), noun), 0)
    if not noun.facets:
        return Weighed(Figure((COUNT,), noun), 0.3 if noun.own else 0)
    if not noun.is_amount and (is_set := flag(schema, noun)):
        return Weighed(Figure((COUNT,), Mention(text=noun.text), (is_set,)), -0.3)
    if noun.is_amount:
        sums = tuple(Aggregate("sum", facet.numbers) for facet in noun.facets)
        return Weighed(Figure(sums, noun, soft=True), 0)
    best = min(range(len(noun.facets)), key=lambda at: not noun.facets[at].is_a("key"))
    is_event = noun.facets[best].is_date and noun.text.endswith("ed")  # "were closed in May"
    return Weighed(Figure((Aggregate("count_distinct", noun.fields[best]),), noun), -is_event)


@rule(0.05, compound=True)
def count_filtered(schema: Schema, rows: Filter, noun: Mention) -> Weighed | None:
    if rows.named and not rows.flag:
        return None
    figure, bonus = count(schema, noun)
    return Weighed(replace(figure, filters=(rows, *figure.filters)), bonus - 0.1)


@rule(0.1)
def count_distinct(schema: Schema, noun: Mention) -> Figure:
    if not noun.facets:
        own = [facet for facet in schema.label if not facet.is_unique and len(schema.label) == 1]
        return Figure((Aggregate("count_distinct", own[0].name) if own else COUNT,), noun)
    return Figure(tuple(Aggregate("count_distinct", field) for field in noun.fields[:1]), noun)


@rule(-0.15, compound=True)
def count_after(schema: Schema, noun: Mention) -> Weighed | None:
    return None if noun.facets else count(schema, noun)


@rule(-0.35)
def count_rows(_: Schema) -> Figure:
    return Figure((COUNT,))


@rule(0.1)
def rate(_: Schema, rows: Filter) -> Figure | None:
    is_kind = rows.flag or (rows.pinned and not rows.named and rows.facet.is_text)
    return Figure((Share(condition_of(rows)),)) if is_kind else None


def _tests(measure: Measure, bound: Bound) -> tuple[Having, ...]:
    if len(bound.options) > 1 or any(q.kind != "number" or q.unit for q in bound.quantities):
        return ()
    return tuple(Having(measure, op, quantity.low) for op, quantity in bound.options[0])


@rule(0.05)
def rows_within(_: Schema, bound: Bound, rows: Mention | None = None) -> Weighed | None:
    tests = _tests(COUNT, bound)
    if not tests or (rows is not None and rows.foreign) or bound.hint == "time":
        return None
    if bound.is_exact and not limit_of(bound.quantities[0]):
        return None
    return Weighed(GroupTest(tests), -0.55 if bound.is_exact else 0)


@rule(0.3)
def repeated(_: Schema, *parts: str | Quantity) -> GroupTest | None:
    *comparative, times = parts
    operator = operator_of(str(comparative[0])) if comparative else "eq"
    return GroupTest((Having(COUNT, operator, cast(Quantity, times).low),))


@rule(-0.05)
def distinct_within(schema: Schema, bound: Bound, column: Mention) -> GroupTest | None:
    if column.is_amount or bound.is_exact or bound.hint:
        return None
    tests = _tests(count(schema, column).meaning.measures[0], bound)
    is_plural = column.text.lower().endswith("s") or bound.quantities[0].low == 1
    return GroupTest(tests) if tests and is_plural else None


@rule(-0.1)
def figure_within(schema: Schema, figure: Figure, bound: Bound) -> Weighed | None:
    tests = _tests(figure.measures[0], bound)
    if not tests or len(figure.measures) > 1 or figure.filters or figure.soft:
        return None
    by_row = column_within(schema, figure.mention, bound) if figure.mention.is_amount else None
    if bound.is_exact and by_row is None:
        return None
    penalty = (by_row.bonus if by_row else 0) - 0.3 * bound.is_exact
    return Weighed(GroupTest(tests, by_row and by_row.meaning), penalty)
