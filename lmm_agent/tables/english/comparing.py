"""Questions that set some rows against others: differences, ratios, shares and "both"."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.tables.engine.run import run
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    And,
    Combine,
    Compare,
    Condition,
    DatePart,
    Field,
    Measure,
    Not,
    OneOf,
    Or,
    Part,
    Select,
    Share,
    Workflow,
)
from lmm_agent.tables.english.bounds import all_of
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of, versus
from lmm_agent.tables.english.meanings import COUNT, Figure, Filter, Mention, UnclearError
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.sketch import Sketch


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


def head_to_head(plan: Plan) -> None:
    """ "Do males weigh more than females?" is answered with the figure for each."""
    found = plan.sketch
    compared = next((chosen for chosen in found.filters if chosen.rival), None)
    if compared is None or compared.rival is None or not plan.marks & {"whether", "gap"}:
        return
    column, other = compared.rival
    one = next((f for f in found.filters if f.pinned and f.facet is other.facet), None)
    if one is not None and (both := versus(plan.schema, one, other)):
        found.filters = [*(f for f in found.filters if f not in (one, compared)), both]
        found.asks = [column]
        plan.marks.discard("whether")


def compare(plan: Plan) -> Workflow | None:
    """The workflow for a difference, a ratio or a range, if the question asks for one."""
    found = plan.sketch
    if not plan.marks & {"gap", "change", "ratio", "spread"}:
        return None
    if found.groupings or found.tests or found.rankings:
        raise UnclearError("A difference or ratio is worked out between two figures, not groups.")
    measures = [m for figure in found.figures if not figure.soft for m in figure.measures]
    nouns = (*(f.mention for f in found.figures if f.soft), *found.columns, *found.context)
    scaled = [noun.facet for noun in nouns if noun.facets and noun.facets[0].scale]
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
    if "change" in plan.marks:
        return Workflow(
            Combine("change" if "share" in plan.marks else "difference", right, left), plan.where
        )
    if "share" in plan.marks:
        raise UnclearError("A difference in percent needs a base. Ask for the ratio or the change.")
    return Workflow(Combine("ratio" if "ratio" in plan.marks else "gap", left, right), plan.where)


def _two_sides(plan: Plan) -> tuple[Condition, ...]:
    """Takes the two things that are compared out of the filters."""
    filters = plan.sketch.filters
    for at, chosen in enumerate(filters):
        if len(sides := sides_of(chosen) or _ends(chosen)) == 2:
            del filters[at]
            return sides
        for other in filters[at + 1 :]:
            if shared := [(a, b) for f, a in chosen.options for g, b in other.options if f is g]:
                filters.remove(chosen)
                filters.remove(other)
                return shared[0]
    return ()


def _ends(chosen: Filter) -> tuple[Condition, ...]:
    """The two years of "between 1952 and 2007"."""
    span = condition_of(chosen)
    parts = span.parts if isinstance(span, And) and chosen.facet.is_time else ()
    years = [part for part in parts if isinstance(part, Compare) and isinstance(part.other, int)]
    return tuple(replace(year, operator="eq") for year in years if year.operator in ("ge", "le"))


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
    is_total = (
        "sum" in plan.marks
        or facet.adds_up
        or any(f.soft and f.mention.text.endswith("s") for f in plan.sketch.figures)
    )
    return Aggregate("sum" if is_total and "mean" not in plan.marks else "mean", facet.scale)


def share(plan: Plan) -> None:
    """ "What share of women churned": filters before the verb are the whole, the rest the part."""
    found = plan.sketch
    if "share" not in plan.marks:
        return
    amounts = [n for n in (*found.columns, *(f.mention for f in found.figures)) if n.is_amount]
    of = amounts[0].facet.numbers if amounts else None
    keys = [noun for noun in found.columns if noun.facets[0].is_key and noun.facets[0].is_unique]
    found.asks = [noun for noun in found.columns if noun not in (*amounts, *keys)]
    part = _the_part(found)
    found.filters = [chosen for chosen in found.filters if chosen not in part]
    if not part and not (plan.groups or found.columns):
        raise UnclearError("A share of which rows? The question gives no condition for them.")
    meeting = all_of([condition_of(chosen) for chosen in part]) if part else None
    found.asks.append(Figure((Share(meeting, of),), amounts[0] if amounts else Mention()))


def _the_part(found: Sketch) -> list[Filter]:
    if found.subjects is not None and found.filters[found.subjects :]:
        return found.filters[found.subjects :]
    if found.filters and is_verb_form(found.filters[-1].text.lower(), past=True):
        return found.filters[-1:]
    if not found.filters or found.filters[-1].facet.scale is None or found.filters[0].flag:
        return found.filters[:1]  # "of women in Sales"
    return found.filters[:1] if found.filters[-1].facet.is_time else found.filters[-1:]


def in_the_same_year(plan: Plan) -> None:
    """ "Richer than Spain in 2007" compares with Spain as it was in 2007."""
    filters = plan.sketch.filters
    times = [
        condition_of(chosen) for chosen in filters if chosen.facet.is_time and not chosen.rival
    ]
    for at, chosen in enumerate(filters):
        test = chosen.options[0][1]
        if not (times and chosen.rival and isinstance(test, Compare)):
            continue
        if isinstance(test.other, Workflow) and len(run(plan.table, test.other).rows) > 1:
            other = replace(test.other, where=all_of([test.other.where, *times]))
            filters[at] = replace(chosen, options=((chosen.facet, replace(test, other=other)),))


def in_no_row(plan: Plan) -> None:
    """ "Which customers never bought a laptop" is not "which bought something else"."""
    found = plan.sketch
    counted = [f.mention for f in found.figures if f.mention.facets and not f.mention.is_amount]
    subjects = counted or (
        found.columns if plan.marks & {"which", "never"} and not found.figures else []
    )
    if len(subjects) != 1 or found.rankings or subjects[0].is_amount or subjects[0].part:
        return
    facet = subjects[0].facets[0]
    for at, chosen in enumerate(found.filters):
        if chosen.denied is not None and chosen.facet is not facet and not facet.is_unique:
            some = OneOf(facet.name, Workflow(Select((facet.name,), distinct=True), chosen.denied))
            found.filters[at] = replace(chosen, options=((chosen.facet, Not(some)),))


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
