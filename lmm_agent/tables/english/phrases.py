"""The meanings of the rules for nouns, figures, superlatives, orders and groups."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Function,
    Having,
    Measure,
    Order,
    Part,
    Position,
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
    Grouping,
    GroupTest,
    Mark,
    Mention,
    Ordering,
    Quantity,
    Ranking,
    Scale,
)
from lmm_agent.tables.english.schema import Schema

_MAX_LIMIT = 1000

# Nouns


@rule(-0.2)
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
    limit = _limit(number)
    is_plural = noun.text.lower().endswith(("s", "people")) and not noun.is_amount
    return replace(noun, limit=limit) if limit and is_plural else None


def _limit(number: Quantity) -> int | None:
    return number.low if isinstance(number.low, int) and 0 < number.low <= _MAX_LIMIT else None


# Figures


@rule(0.2)
def aggregate(schema: Schema, function: Function, noun: Mention) -> Weighed | None:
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
    if not noun.facets:
        return Weighed(Figure((COUNT,), noun), 0.3 if noun.own else 0)
    if is_set := flag(schema, noun):
        return Weighed(Figure((COUNT,), Mention(text=noun.text), (is_set,)), -0.3)
    if noun.is_amount:
        sums = tuple(Aggregate("sum", facet.numbers) for facet in noun.facets)
        return Weighed(Figure(sums, noun, soft=True), 0)
    best = min(range(len(noun.facets)), key=lambda at: not noun.facets[at].is_a("key"))
    return Weighed(Figure((Aggregate("count_distinct", noun.fields[best]),), noun), 0)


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
    if bound.is_exact and not _limit(bound.quantities[0]):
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


# Superlatives


@rule(-0.3)
def bare_extreme(_: Schema, extreme: str) -> Ranking:
    direction, _space, sense = extreme.partition(" ")
    return Ranking(direction == "max", sense=sense)


@rule(0.1)
def counted_extreme(schema: Schema, extreme: str, number: Quantity) -> Ranking | None:
    return first_few(schema, number, bare_extreme(schema, extreme))


@rule(0.1)
def first_few(_: Schema, number: Quantity, ranking: Ranking) -> Ranking | None:
    limit = _limit(number)
    is_free = ranking.limit is None and ranking.sense != "choice"
    return replace(ranking, limit=limit) if limit and is_free else None


@rule(0.2)
def top_few(schema: Schema, extreme: str, number: Quantity, ranking: Ranking) -> Ranking | None:
    return first_few(schema, number, ranking) if extreme == "max merit" else None


@rule(0.2)
def nth(_: Schema, ordinal: Quantity, ranking: Ranking) -> Ranking | None:
    place = _limit(ordinal)
    return replace(ranking, offset=place - 1) if place and ranking.sense != "choice" else None


@rule(0.15)
def extreme_of(schema: Schema, extreme: str, *parts: Quantity | Mention) -> Weighed | None:
    noun, ranking = cast(Mention, parts[-1]), bare_extreme(schema, extreme)
    if len(parts) > 1 and not (
        ranking := counted_extreme(schema, extreme, cast(Quantity, parts[0]))  # type: ignore[assignment]
    ):
        return None
    if ranking.sense != "amount" and (is_set := flag(schema, noun)) and not noun.is_amount:
        return Weighed(replace(ranking, key=Share(condition_of(is_set)), named=noun), 0)
    scaled = tuple(f for f in noun.facets if f.is_amount or (f.scale and not noun.partial))
    is_tally = ranking.sense == "amount" and not noun.is_amount and noun.text.endswith("s")
    is_tally |= ranking.sense == "amount" and all(facet.is_key for facet in noun.facets)
    if scaled and not noun.part and not is_tally:
        return Weighed(_on_column(ranking, replace(noun, facets=scaled)), 0)
    if ranking.sense == "amount":
        figure, bonus = count(schema, noun)
        ranking = replace(ranking, key=figure.measures[0], named=noun, filters=figure.filters)
        return Weighed(ranking, min(bonus, 0.1) - 0.1)
    return Weighed(replace(ranking, subject=noun), -0.5 if ranking.limit else -0.85)


def _on_column(ranking: Ranking, column: Mention) -> Ranking:
    facet = column.facets[0]
    is_reversed = ranking.sense == "merit" and (facet.is_a("rank") or "time" in facet.terms)
    is_reversed |= facet.is_text and facet.is_a("rank") and not ranking.sense  # "1st" is highest
    descending = ranking.descending != is_reversed
    return replace(ranking, descending=descending, key=facet.scale, named=column)


@rule(0.05, compound=True)
def extreme_filtered(schema: Schema, extreme: str, rows: Filter, noun: Mention) -> Weighed | None:
    found = extreme_of(schema, extreme, noun)
    if found is None or found.meaning.key is None or (rows.named and not rows.flag):
        return None
    return Weighed(replace(found.meaning, filters=(rows, *found.meaning.filters)), found.bonus)


@rule(0.2)
def extreme_figure(schema: Schema, extreme: str, *parts: Quantity | Figure) -> Ranking | None:
    figure, ranking = cast(Figure, parts[-1]), bare_extreme(schema, extreme)
    counted = first_few(schema, cast(Quantity, parts[0]), ranking) if parts[1:] else ranking
    return counted and ranked_by(schema, counted, figure)


@rule(0.3)
def ranked_by(_: Schema, ranking: Ranking, key: Mention | Figure) -> Ranking | None:
    if ranking.named is not None or (ranking.key is not None and ranking.key != Position()):
        return None
    if isinstance(key, Mention):
        return _on_column(ranking, key) if key.facets[0].scale is not None else None
    if key.soft:
        return replace(_on_column(ranking, key.mention), sense="amount", filters=key.filters)
    if len(key.measures) > 1:
        return None
    return replace(ranking, key=key.measures[0], named=key.mention, filters=key.filters)


@rule(0.5)
def nouns_ranked_by(
    schema: Schema, ranking: Ranking, noun: Mention, key: Mention | Figure
) -> Ranking | None:
    if ranking.subject is not None or noun.is_amount:
        return None
    return ranked_by(schema, replace(ranking, subject=noun), key)


@rule(-0.2)
def extreme_after(schema: Schema, column: Mention, extreme: str) -> Weighed | None:
    return extreme_of(schema, extreme, column) if column.facets[0].scale is not None else None


@rule()
def scale_extreme(_: Schema, scale: Scale, column: Mention | None = None) -> Weighed | None:
    if column is None:
        key = scale.mention.facets[0].scale
        return Weighed(Ranking(scale.more, key, scale.mention, sense="scale"), -0.35)
    facets = tuple(facet for facet in column.facets if facet in scale.mention.facets)
    if scale.mention.facets[0].is_time:
        facets = tuple(facet for facet in column.facets if facet.is_time)
    if not facets or column.part:
        return None
    sense = "scale" if column.partial else ""  # "the newest hire" is a row, not a date
    return Weighed(
        Ranking(scale.more, facets[0].scale, replace(column, facets=facets), sense=sense), 0.2
    )


@rule(-0.1)
def scale_extreme_after(schema: Schema, column: Mention, scale: Scale) -> Weighed | None:
    return scale_extreme(schema, scale, column)


@rule(0.1)
def frequent(_: Schema, direction: str) -> Ranking:
    return Ranking(direction == "max", COUNT, sense="frequency")


@rule(-0.1)
def end(schema: Schema, which: str, number: Quantity | None = None) -> Ranking | None:
    ranking = Ranking(which == "last", Position())
    return ranking if number is None else first_few(schema, number, ranking)


@rule(-0.5)
def greater_of(schema: Schema, comparative: str, noun: Mention | None = None) -> Ranking | None:
    operator, _space, sense = comparative.partition(" ")
    if operator not in ("gt", "lt") or sense == "time":
        return None
    extreme = f"{'max' if operator == 'gt' else 'min'} {sense or 'amount'}"
    found = extreme_of(schema, extreme, noun) if noun else Weighed(bare_extreme(schema, extreme), 0)
    return found and replace(found.meaning, sense="choice")


@rule(-0.4)
def scale_greater_of(_: Schema, scale: Scale) -> Ranking:
    return Ranking(scale.more, scale.mention.facets[0].scale, scale.mention, sense="choice")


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
    return column and Grouping((column,), by=True)


@rule(0.05)
def and_by(_: Schema, grouping: Grouping, column: Mention) -> Grouping | None:
    is_key = not column.is_amount and grouping.mentions[0].facets
    return replace(grouping, mentions=(*grouping.mentions, column)) if is_key else None


@rule(0.4)
def how_much_more(_: Schema, comparative: str | Scale) -> Mark:
    return Mark("gap", comparative.mention if isinstance(comparative, Scale) else None)


@rule(-0.1)
def mark(_: Schema, kind: str) -> Weighed:
    return Weighed(Mark(kind), {"sum": -0.2, "mean": -0.4, "everything": -0.2}.get(kind, 0))
