"""Questions that set some rows against others: differences, ratios, shares and "both"."""

from __future__ import annotations

from lmm_agent.tables.engine.workflow import (
    Aggregate,
    And,
    Combine,
    Compare,
    Condition,
    DatePart,
    Field,
    Measure,
    OneOf,
    Or,
    Part,
    Select,
    Share,
    Workflow,
)
from lmm_agent.tables.english.bounds import all_of
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of
from lmm_agent.tables.english.meanings import COUNT, Figure, Filter, UnclearError
from lmm_agent.tables.english.plan import Plan


def sides_of(chosen: Filter) -> tuple[Condition, ...]:
    """The alternatives of "A or B", if both are about one column."""
    condition = chosen.options[0][1]
    return condition.parts if isinstance(condition, Or) and not chosen.mixed else ()


def part_of(chosen: Filter) -> Part | None:
    """The part of a date that the alternatives differ in, if they do."""
    side = sides_of(chosen)[0]
    if isinstance(side, Compare) and isinstance(side.field, DatePart):
        return side.field.part
    return "year_month" if chosen.facet.is_date and isinstance(side, And) else None


def compare(plan: Plan) -> Workflow | None:
    """The workflow for a difference, a ratio or a range, if the question asks for one."""
    found = plan.sketch
    if not plan.marks & {"gap", "ratio", "spread"}:
        return None
    if found.groupings or found.tests or found.rankings:
        raise UnclearError("A difference or ratio is worked out between two figures, not groups.")
    measures = [measure for figure in found.figures for measure in figure.measures]
    scaled = [n.facet for n in (*found.columns, *found.context) if n.facets and n.facets[0].scale]
    scaled.sort(key=lambda facet: not facet.is_amount)
    sides = _two_sides(plan)
    if "spread" in plan.marks and len(scaled) == 1 and not sides:
        ends = (Aggregate("min", scaled[0].scale), Aggregate("max", scaled[0].scale))
        return Workflow(Select(ends), plan.where)
    if sides:
        measure = measures[0] if measures else _implied_measure(plan, scaled, sides)
        left, right = (Workflow(Select((measure,)), side) for side in sides)
    elif len(both := measures or [Aggregate("sum", facet.scale) for facet in scaled]) == 2:
        left, right = (Workflow(Select((measure,))) for measure in both)
    else:
        raise UnclearError("A difference or ratio needs two things to compare. Name both.")
    return Workflow(Combine("ratio" if "ratio" in plan.marks else "gap", left, right), plan.where)


def _two_sides(plan: Plan) -> tuple[Condition, ...]:
    """Takes the two things that are compared out of the filters."""
    filters = plan.sketch.filters
    for at, chosen in enumerate(filters):
        if len(sides := sides_of(chosen)) == 2:
            del filters[at]
            return sides
        for other in filters[at + 1 :]:
            if shared := [(a, b) for f, a in chosen.options for g, b in other.options if f is g]:
                filters.remove(chosen)
                filters.remove(other)
                return shared[0]
    return ()


def _implied_measure(
    plan: Plan, scaled: list[Facet], sides: tuple[Condition, ...]
) -> Field | Measure:
    if not scaled:
        if all(plan.count(side) <= 1 for side in sides):
            raise UnclearError("Say which column to compare.")
        return COUNT
    facet = scaled[0]
    assert facet.scale is not None
    if all(plan.count(side) == 1 for side in sides):
        return facet.scale
    if not facet.is_amount:
        raise UnclearError(f'Several rows match, so there is no single "{facet.name}" to compare.')
    return Aggregate("sum" if facet.is_a("additive") else "mean", facet.scale)


def share(plan: Plan) -> None:
    """ "What share of women churned": filters before the verb are the whole, the rest the part."""
    found = plan.sketch
    if "share" not in plan.marks:
        return
    amounts = [n for n in (*found.columns, *(f.mention for f in found.figures)) if n.is_amount]
    of = amounts[0].facet.numbers if amounts else None
    found.asks = [noun for noun in found.columns if noun not in amounts]
    split = len(found.filters) - 1 if found.subjects is None else found.subjects
    part = found.filters[max(split, 0) :]
    if part:
        del found.filters[max(split, 0) :]
    elif not (plan.groups or found.columns):
        raise UnclearError("A share of which rows? The question gives no condition for them.")
    meeting = all_of([condition_of(chosen) for chosen in part]) if part else None
    found.asks.append(Figure((Share(meeting, of),), *amounts[:1]))


def shared_by_both(plan: Plan) -> None:
    """ "Which sites have both A and B", which no single row can be, is about values of a column."""
    found = plan.sketch
    sides = _exclusive_sides(plan) if len(found.columns) == 1 and not found.figures else ()
    if sides:
        key = found.columns[0].fields[0]
        select = Select((key,), distinct=True)
        plan.conditions += [OneOf(key, Workflow(select, And((plan.where, s)))) for s in sides]
        plan.marks.add("distinct")


def _exclusive_sides(plan: Plan) -> tuple[Condition, ...]:
    filters = plan.sketch.filters
    for chosen in filters:
        if (
            "both" in plan.marks
            and chosen.listed
            and chosen.facet not in plan.sketch.columns[0].facets
        ):
            filters.remove(chosen)
            return sides_of(chosen)
    conditions = [condition_of(chosen) for chosen in filters]
    parts = (
        conditions[0].parts
        if len(conditions) == 1 and isinstance(conditions[0], And)
        else conditions
    )
    ranges = [part for part in parts if isinstance(part, Compare) and part.operator != "eq"]
    if len(parts) == len(ranges) == 2 and ranges[0].field == ranges[1].field and not plan.count():
        filters.clear()
        return tuple(ranges)
    return ()
