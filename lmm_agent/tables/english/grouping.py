"""Settles the groups of a question, their figures and the conditions on them."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.terms import term_of
from lmm_agent.tables.column import Kind
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Condition,
    DatePart,
    Having,
    Order,
    Select,
    Share,
)
from lmm_agent.tables.english import comparing
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of
from lmm_agent.tables.english.meanings import COUNT, Figure, Mention, UnclearError
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.english.words import nouns


def groups(plan: Plan) -> None:
    found = plan.sketch
    for grouping in found.groupings:
        for noun in grouping.mentions:
            if not noun.facets:
                _group_by_rows(plan, noun)
            elif grouping.by and noun.is_amount and not noun.facet.flag and not found.figures:
                plan.order.append(Order(noun.fields[0], descending=True))
                plan.extra.append(noun.fields[0])
            elif (_is_mean(found) or "mean" in plan.marks) and _has_a_row_each(noun):
                plan.used.update(noun.facets)  # each row is a month already
            elif not any(f.pinned and f.facet in noun.facets for f in found.filters):
                plan.group_by(noun)
    for chosen in found.filters:
        is_apart = chosen.versus or "compare" in plan.marks or (chosen.listed and _is_mean(found))
        if is_apart and comparing.sides_of(chosen):  # "the mean for men and women" is two means
            plan.group_by(Mention((chosen.facet,), chosen.text, comparing.part_of(chosen)))


def _has_a_row_each(noun: Mention) -> bool:
    return not noun.part and all(f.is_a("period") and f.is_unique for f in noun.facets)


def _is_mean(found: Sketch) -> bool:
    """Whether some figure is one that the figures of parts do not add up to."""
    functions = (getattr(m, "function", "") for figure in found.figures for m in figure.measures)
    return any(function not in ("count", "count_distinct", "sum") for function in functions)


def _group_by_rows(plan: Plan, noun: Mention) -> None:
    """ "For each singer" asks for no grouping, unless a figure has to be put beside each."""
    found = plan.sketch
    plan.check_noun(noun)
    if plan.schema.people and noun.is_people:
        plan.group_by(Mention((plan.schema.people,), noun.text))
    elif all(figure.soft for figure in found.figures):
        plan.by_row = True
    elif not (found.columns or plan.groups or _is_mean(found)) and plan.schema.label:
        plan.group_by(Mention(plan.schema.label[:1], noun.text))


def implicit_figures(plan: Plan) -> None:
    """ "Sales by region" is a total, "salary by grade" a mean and "staff by site" a count."""
    found = plan.sketch
    is_breakdown = "breakdown" in plan.marks
    said = next(
        (function for function in ("mean", "median", "sum") if function in plan.marks), None
    )
    if found.figures or found.rankings:
        if said == "mean":
            found.asks = [_averaged(ask) for ask in found.asks]
        return
    dated = {group.column for group in plan.groups if isinstance(group, DatePart)}
    found.asks = [
        noun for noun in found.nouns if not dated.intersection(noun.fields)
    ]  # "hires per year"
    flags = [
        chosen for chosen in found.filters if chosen.flag and not chosen.text.endswith(("ed", "s"))
    ]
    if plan.groups and flags and not found.asks:  # "churn by gender"
        found.filters.remove(flags[0])
        found.asks = [Figure((Share(condition_of(flags[0])),))]
        return
    amounts = [noun for noun in found.columns if noun.is_amount]
    is_grouped = plan.is_grouped
    if said is None and len(found.asks) == len(amounts) == 1 and _means_total(plan, amounts[0]):
        said = "sum"
    if amounts and (is_grouped or (said and not plan.by_row and plan.count() > 1)):
        for noun in amounts:
            functions = (said,) if said else _usual_figures(noun.facets[0])
            measures = (Aggregate(how, f.numbers) for f in noun.facets for how in functions)  # type: ignore[arg-type]
            found.asks[found.asks.index(noun)] = Figure(tuple(measures), noun)
    elif is_breakdown or (is_grouped and not found.columns and not found.tests):
        found.asks.append(Figure((COUNT,)))
    elif not found.tests:
        named = (noun for grouping in found.groupings for noun in grouping.mentions)
        found.asks[:0] = [
            noun for noun in named if noun.fields[:1] and noun.fields[0] in plan.groups
        ]
        plan.extra[:0], plan.groups = plan.groups, []


def _usual_figures(facet: Facet) -> tuple[str, ...]:
    """Of things that were counted, such as "Rejects", the total is as likely meant as the mean."""
    if facet.adds_up:
        return ("sum",)
    is_plural = facet.name.endswith("s") and facet.column.kind is Kind.INTEGER and not facet.unit
    return ("sum", "mean") if is_plural and not facet.is_gauge else ("mean",)


def _means_total(plan: Plan, amount: Mention) -> bool:
    """Whether an amount that stands alone is its total: "revenue in 2024", "how much"."""
    found, facet = plan.sketch, amount.facets[0]
    is_of_rows = any(not noun.facets for noun in found.context) or found.orderings
    is_flow = facet.is_a("flow") or (
        facet.adds_up and term_of(amount.text) in nouns("columns", "flow")
    )
    is_dated = any(chosen.facet.is_date or chosen.facet.months for chosen in found.filters)
    is_flow |= facet.adds_up and is_dated and bool(plan.schema.own)  # "fees in March"
    is_excluding = any(chosen.denied for chosen in found.filters) and not found.orderings
    if is_flow and (is_excluding or not is_of_rows) and "which" not in plan.marks:
        return True
    if "amount" in plan.marks and (facet.adds_up or (plan.schema.own and not facet.is_gauge)):
        return True
    if amount.text.lower() == "total" and (amount.loose or plan.schema.own) and not is_of_rows:
        return "which" not in plan.marks
    is_called_so = amount.text.lower().startswith("total ")  # "TotalCharges"
    return bool(is_called_so and plan.schema.own and found.filters)


def _averaged(ask: Mention | Figure) -> Mention | Figure:
    if isinstance(ask, Mention) or not isinstance(first := ask.measures[0], Aggregate):
        return ask
    if first.function.startswith("count"):
        raise UnclearError("An average of counts takes two steps. Ask for the counts.")
    return replace(ask, measures=(Aggregate("mean", first.field),), soft=False) if ask.soft else ask


def soften(plan: Plan) -> None:
    """ "How many goals" is a plain cell beside other cells, or where one row is meant."""
    found = plan.sketch
    if plan.groups or found.tests or not all(figure.soft for figure in found.figures):
        return
    if found.figures and (found.columns or found.rankings or plan.by_row or plan.count() == 1):
        found.asks = [ask.mention if isinstance(ask, Figure) else ask for ask in found.asks]


def group_tests(plan: Plan) -> None:
    found = plan.sketch
    for test in found.tests:
        subjects = [noun for noun in found.columns if not noun.is_amount]
        counted = [f.mention for f in found.figures if f.mention.facets and not f.mention.is_amount]
        about = subjects or counted or [noun for noun in found.context if noun.facets]
        is_repeated = bool(about) and not about[0].facets[0].is_unique
        if test.by_row and not plan.groups and not (subjects and is_repeated):
            plan.conditions.append(condition_of(test.by_row))
        elif plan.groups and found.figures:
            plan.having += test.having
        elif plan.groups or subjects:
            plan.having += test.having
            for noun in found.columns:
                plan.group_by(noun)
        else:
            plan.conditions.append(_in_groups(plan, about, test.having))


def _in_groups(plan: Plan, about: list[Mention], having: tuple[Having, ...]) -> Condition:
    keys = about[0].fields if about else tuple(facet.name for facet in plan.schema.label)
    if not keys:
        raise UnclearError("Say which column the rows are to be grouped by.")
    return plan.among(keys[0], Select(keys[:1], group_by=keys[:1], having=having))
