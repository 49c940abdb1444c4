"""The meanings of the rules that choose rows."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, cast

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.units import (
    as_money,
    dimension_of,
    measure_of,
)
from lmm_agent.tables.engine.workflow import (
    And,
    Compare,
    Condition,
    Empty,
    Matches,
    Not,
    OneOf,
    Operator,
    Or,
)
from lmm_agent.tables.english.bounds import any_of, operator_of, within
from lmm_agent.tables.english.chart import Weighed, rule
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.meanings import Bound, Filter, Mention, Quantity, Text
from lmm_agent.tables.english.schema import Schema

_MAX_ALTERNATIVES = 30
_AGES = range(120)
_NONE = ("no", "none")


def condition_of(chosen: Filter) -> Condition:
    """The filter's condition. A value that is in several columns may be in any of them."""
    return any_of([condition for _, condition in chosen.options])


def on_column(facet: Facet, condition: Condition) -> Filter:
    return Filter(((facet, condition),))


# Values


@rule()
def one_value(_: Schema, value: Text) -> tuple[Text, ...]:
    return (value,)


@rule(0.1)
def more_values(_: Schema, values: tuple[Text, ...], last: Text) -> tuple[Text, ...] | None:
    fits = len(values) < _MAX_ALTERNATIVES and _holders((*values, last))
    return (*values, last) if fits and last.text != values[-1].text else None


@rule(0.3)
def listed_values(schema: Schema, values: tuple[Text, ...], last: Text) -> tuple[Text, ...] | None:
    return more_values(schema, values, replace(last, listed=True))


def _holders(values: tuple[Text, ...]) -> tuple[tuple[Facet, Condition], ...]:
    """Each column that has all of the values, with the condition that it is one of them."""
    cells = [dict(value.cells) for value in values]
    return tuple(
        (facet, any_of([OneOf(facet.name, by_facet[facet]) for by_facet in cells]))
        for facet in cells[0]
        if all(facet in by_facet for by_facet in cells)
    )


@rule()
def some_column_is(_: Schema, values: tuple[Text, ...]) -> Filter | None:
    if all(value.faint for value in values):
        return None
    return replace(_valued(_holders(values), values), named=False)


def _valued(options: tuple[tuple[Facet, Condition], ...], values: tuple[Text, ...]) -> Filter:
    return Filter(options, values[0].text, pinned=len(values) == 1, listed=values[-1].listed)


@rule(0.15)
def column_is(_: Schema, column: Mention, values: tuple[Text, ...]) -> Filter | None:
    options = tuple(option for option in _holders(values) if option[0] in column.facets)
    return _valued(options, values) if options else None


@rule(0.1)
def is_column(schema: Schema, values: tuple[Text, ...], column: Mention) -> Weighed | None:
    chosen = column_is(schema, column, values)
    is_doubtful = values[0].faint and not (chosen and chosen.facet.is_a("person"))
    return Weighed(chosen, -0.3 if is_doubtful else 0) if chosen else None


@rule(0.2)
def column_is_not(schema: Schema, column: Mention, values: tuple[Text, ...]) -> Filter | None:
    chosen = column_is(schema, column, values)
    return chosen and negated(schema, chosen)


# Bounds


@rule(0.15)
def column_within(schema: Schema, column: Mention, bound: Bound) -> Weighed | None:
    if column.partial and column.facets[0].is_key and not bound.is_exact and schema.own:
        return None  # "members under 18" is not about "Member No"
    tests = ((facet, within(facet, bound, column.part)) for facet in column.facets)
    options = tuple((facet, test) for facet, test in tests if test is not None)
    if not options:
        return None
    present = tuple(option for option in options if _has(option[0], bound))
    options = present if present and bound.is_exact else options
    is_one = bound.is_exact and len(bound.options) == 1 and not options[0][0].is_date
    chosen = Filter(options, column.text, pinned=is_one)
    return Weighed(
        chosen,
        min(_plausibility(facet, bound, has_times=bool(schema.times)) for facet, _ in options),
    )


@rule(0.1)
def within_column(schema: Schema, bound: Bound, column: Mention) -> Weighed | None:
    first = bound.quantities[0]
    if column.partial and column.facets[0].is_key:
        return None  # "two stores" and "the first store" are not store 2 and store 1
    found = column_within(schema, column, bound)
    is_counted = not (column.is_amount or column.facets[0].is_place)  # "3 teams" are not team 3
    is_tally = is_counted and column.text.endswith("s") and first.kind == "number"
    return found and Weighed(found.meaning, found.bonus - 0.4 * (is_tally and not is_year(first)))


@rule(0.2)
def around(schema: Schema, column: Mention, bound: Bound, more: Mention) -> Weighed | None:
    shared = tuple(facet for facet in column.facets if facet in more.facets)
    return column_within(schema, replace(column, facets=shared), bound) if shared else None


def _has(facet: Facet, bound: Bound) -> bool:
    return any(isinstance(q.low, int | float) and facet.has(q.low) for q in bound.quantities)


def _is_time(bound: Bound) -> bool:
    return all(q.kind not in ("number", "ordinal") or is_year(q) for q in bound.quantities)


def is_year(quantity: Quantity) -> bool:
    return quantity.may_be_year and not quantity.unit


def _plausibility(facet: Facet, bound: Bound, *, has_times: bool) -> float:
    """A penalty for a bound that is unlikely to be about this column: "sales in 2023"."""
    if facet.is_date:
        return 0
    if bound.is_exact:
        is_missing = not _has(facet, bound) and not facet.is_time
        if is_missing:
            return -1.5 if _is_time(bound) else -0.45
        if facet.is_amount and has_times and _is_time(bound):  # a long table has every number
            return -0.9 if facet.is_a("flow") else -0.5
        return -0.05 * facet.is_text
    if facet.is_time:
        return 0 if _is_time(bound) else -1.5
    is_out_of_time = _is_time(bound) and (bound.hint == "time" or len(bound.quantities) > 1)
    known, first = facet.sorted_numbers, cast(float, bound.quantities[0].low)
    is_inside = len(known) > 0 and known[0] <= first <= known[-1]
    return -1.5 if is_out_of_time and (facet.is_amount or not is_inside) else 0


@rule(-0.25)
def some_column_within(schema: Schema, bound: Bound) -> Weighed | None:
    """The column is told by the quantity: a date, a unit, or a number that only it has."""
    facets, penalty = _implied(schema, bound)
    if schema.own and bound.is_exact and sum(facet.is_amount for facet in facets) > 1:
        return None  # that two measures both have a 5 is chance, and only one is meant
    tests = ((facet, within(facet, bound)) for facet in facets)
    options = tuple((facet, test) for facet, test in tests if test is not None)
    text = bound.quantities[0].text
    return Weighed(Filter(options, text, named=False), penalty) if options else None


def _implied(schema: Schema, bound: Bound) -> tuple[list[Facet], float]:
    first = bound.quantities[0]
    numeric = [facet for facet in schema.facets if facet.numbers is not None]
    if first.unit:
        kinds = measure_of(first.unit), measure_of(as_money(first.unit))
        same_kind = [facet for facet in numeric if measure_of(facet.unit) in kinds]
        kind = "currency" if dimension_of(first.unit) == "currency" else kinds[0]
        return same_kind or list(schema.measured_in(kind)), 0.1
    if first.kind not in ("number", "ordinal"):
        if first.kind == "weekday" and (days := [f for f in schema.facets if f.weekdays]):
            return days, 0.2
        named = [f for f in schema.facets if f.months or (f in numeric and first.kind in f.terms)]
        return [*schema.times, *named], 0.2
    if _is_time(bound) and schema.times and (bound.is_exact or bound.hint or bound.options[0][1:]):
        return list(schema.times), 0.15
    if bound.is_exact:
        holders = [facet for facet in numeric if _has(facet, bound)]
        if schema.own and len(first.text) < 3:  # a long table has every small number as an id
            holders = [facet for facet in holders if not (facet.is_key or facet.is_serial)]
        if first.kind == "ordinal":
            return [facet for facet in holders if facet.is_a("rank")], 0
        return [facet for facet in holders if not facet.is_amount] or holders, -0.35
    if ages := [facet for facet in schema.called(["age"]) if _spans(facet, first)]:
        return ages, -0.3
    if first.low in _AGES and schema.called(["birth"]):  # "under 18" is an age that no column has
        return [], 0
    return [facet for facet in numeric if facet.is_amount and _spans(facet, first)], -0.5


def _spans(facet: Facet, quantity: Quantity) -> bool:
    known, number = facet.sorted_numbers, cast(float, quantity.low)
    number = number / facet.magnitude if number >= facet.magnitude else number
    return len(known) > 0 and bool(known[0] <= number <= known[-1])


@rule(0.35)
def split_comparison(
    schema: Schema, comparative: str, column: Mention, quantity: Quantity
) -> Weighed | None:
    bound = Bound((((operator_of(comparative), quantity),),), comparative.partition(" ")[2])
    return column_within(schema, column, bound)


@rule(0.1)
def placed_comparison(
    schema: Schema, comparative: str, column: Mention, quantity: Quantity
) -> Weighed | None:
    is_counted = column.is_amount and column.text.endswith("s")  # "more wins, 3 losses"
    return None if is_counted else split_comparison(schema, comparative, column, quantity)


@rule(0.4)
def open_after_column(
    schema: Schema, quantity: Quantity, column: Mention, operator: Operator
) -> Weighed | None:
    return column_within(schema, column, Bound((((operator, quantity),),)))


# Flags, empty cells and pieces of text


@rule(0.05)
def flag(_: Schema, column: Mention) -> Filter | None:
    flags = [facet for facet in column.facets if facet.flag]
    if len(flags) != 1 or not (values := flags[0].flag):
        return None
    return Filter(((flags[0], OneOf(flags[0].name, values[0])),), column.text, flag=True)


@rule()
def opposite_flag(schema: Schema, column: Mention) -> Filter | None:
    chosen = flag(schema, column)
    return negated(schema, chosen) if chosen else not_yet(schema, column)


@rule(0.1)
def not_yet(schema: Schema, column: Mention) -> Filter | None:
    facet, text = column.facets[0], column.text.lower()
    is_verb = is_verb_form(text, past=True) or facet.name.lower() == f"{text}s"  # "never late"
    if (
        column.facets[1:]
        or column.part
        or not (facet.is_milestone or (is_verb and facet.is_amount))
    ):
        return None
    absent = lacking(schema, column)
    return absent.meaning if absent and not absent.bonus else None


@rule(0.1)
def emptiness(_: Schema, column: Mention, state: str) -> Filter:
    tests = ((facet, Empty(facet.name)) for facet in column.facets)
    options = tuple((facet, test if state == "empty" else Not(test)) for facet, test in tests)
    return Filter(options, column.text)


@rule(0.1)
def emptiness_before(schema: Schema, state: str, column: Mention) -> Filter:
    return emptiness(schema, column, state)


@rule(0.1)
def filled(schema: Schema, column: Mention) -> Filter | None:
    if column.loose or not (absent := lacking(schema, column)) or absent.bonus:
        return None
    return on_column(absent.meaning.facet, Not(condition_of(absent.meaning)))


@rule()
def lacking(_: Schema, column: Mention) -> Weighed | None:
    facet = column.facets[0]
    if len(column.facets) > 1 or facet.flag or column.part:
        return None
    absent: list[Condition] = [Empty(facet.name)]
    absent += [Compare(facet.name, "eq", 0)] if facet.is_amount and not facet.is_text else []
    nones = tuple(cell for cell in facet.column.labels[:_MAX_ALTERNATIVES] if cell.lower() in _NONE)
    absent += [OneOf(facet.name, nones)] if nones else []
    chosen = replace(on_column(facet, any_of(absent)), mixed=True)
    return Weighed(chosen, 0 if nones or facet.has_gaps else -0.9)


@rule(0.1)
def matching(schema: Schema, *parts: Mention | str) -> Filter | None:
    *column, how, text = parts
    facets = (
        cast(Mention, column[0]).facets if column else dict.fromkeys(schema.label + schema.facets)
    )
    way = cast(Literal["contains", "starts", "ends"], how)
    options = tuple((f, Matches(f.name, way, str(text))) for f in facets if f.is_text)
    return Filter(options, str(text)) if options else None


@rule()
def containing(schema: Schema, *parts: Mention | str) -> Filter | None:
    return matching(schema, *parts[:-1], "contains", parts[-1])


@rule(0.3)
def piece_in(schema: Schema, text: str, column: Mention) -> Filter | None:
    return matching(schema, column, "contains", text)


# And, or, not


@rule(0.2)
def negated(_: Schema, chosen: Filter) -> Filter:
    facet, condition = chosen.facet, condition_of(chosen)
    if (
        chosen.flag
        and facet.flag
        and facet.flag[1]
        and condition == OneOf(facet.name, facet.flag[0])
    ):
        return replace(chosen, options=((facet, OneOf(facet.name, facet.flag[1])),), flag=False)
    contrary: Condition = Not(condition)
    is_ticked = facet.flag is not None and not facet.flag[1]  # an empty cell is its only "no"
    has_unknowns = len(chosen.options) == 1 and facet.has_empties and not is_ticked
    if has_unknowns and isinstance(condition, OneOf | Compare):
        contrary = And((contrary, Not(Empty(facet.name))))  # an unknown sex is not "not male"
    return Filter(((facet, contrary),), chosen.text, named=chosen.named, denied=condition)


@rule(0.5)
def neither(schema: Schema, one: Filter, other: Filter) -> Filter:
    return negated(schema, either(schema, one, other).meaning)


@rule()
def either(_: Schema, one: Filter, other: Filter) -> Weighed:
    shared = [(f, a, b) for f, a in one.options for g, b in other.options if f is g]
    options = tuple((facet, _or(a, b)) for facet, a, b in shared)
    mixed = ((one.facet, _or(condition_of(one), condition_of(other))),)
    joined = Filter(options or mixed, one.text, named=one.named or other.named, mixed=not shared)
    return Weighed(joined, 0 if shared else -0.2)


def _or(one: Condition, other: Condition) -> Or:
    return Or((*one.parts, other) if isinstance(one, Or) else (one, other))


@rule(0.1)
def versus(schema: Schema, one: Filter, other: Filter) -> Filter | None:
    joined = either(schema, one, other)
    return None if joined.bonus else replace(joined.meaning, versus=True)
