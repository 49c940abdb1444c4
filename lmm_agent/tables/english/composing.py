"""Makes a workflow of a sketch: the roles of a question become constraints and a program."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import term_of
from lmm_agent.tables.engine.workflow import (
    And,
    Beside,
    Field,
    Measure,
    Not,
    Order,
    Profile,
    Select,
    Workflow,
)
from lmm_agent.tables.english import asks, comparing, grouping, tallies
from lmm_agent.tables.english.filters import condition_of, filled
from lmm_agent.tables.english.meanings import COUNT, Mention, UnclearError
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.english.superlatives import apply_rankings, superlatives_as_figures
from lmm_agent.tables.english.words import gap_words, nouns, terms_of
from lmm_agent.tables.table import Table


def compose(sketch: Sketch, table: Table, schema: Schema) -> tuple[Workflow, Plan]:
    """The workflow that the sketch describes, or an ``UnclearError``."""
    plan = Plan(sketch.copy(), table, schema)
    for step in _PREPARATIONS:
        step(plan)
    found = plan.sketch
    is_open = not (found.asks[1:] or found.figures or found.rankings or found.orderings)
    if "profile" in plan.marks and is_open and not found.groupings:
        return Workflow(Profile() if plan.count() > 1 else Select(), plan.where), plan
    if compared := comparing.compare(plan):
        return compared, plan
    for step in _STEPS:
        step(plan)
    return Workflow(_select(plan), plan.where), plan


def _next_or_previous(plan: Plan) -> None:
    """ "The next game after X" says twice what "after X" does. Alone, "next" needs an anchor."""
    found = plan.sketch
    words = plan.marks & {"next", "previous"}
    for at, chosen in enumerate(found.filters):
        if isinstance(beside := condition_of(chosen), Beside):
            if any(other.pinned and other.facet is chosen.facet for other in found.filters):
                found.filters[at] = replace(chosen, options=((chosen.facet, beside.anchor),))
                plan.marks.add("gap")  # "how many points is Chile behind Cuba"
                continue
            if not words and (found.figures or found.rankings):  # "how many came after X"
                beside = Beside("after" if beside.where == "next" else "before", beside.anchor)
            others = And((beside, Not(beside.anchor)))
            found.filters[at] = replace(chosen, options=((chosen.facet, others),))
            words = set() if not found.rankings else words
    if words:
        raise UnclearError(f'"{min(words)}" to which row? Say "after" or "before" and name it.')


def _orderings(plan: Plan) -> None:
    found = plan.sketch
    keys = [key for ordering in found.orderings for key in ordering.keys]
    descending = any(ordering.descending for ordering in found.orderings)
    if found.orderings and not keys and not plan.order:
        alphabetical = any(ordering.alphabetical for ordering in found.orderings)
        shown = [*plan.asked_fields(), *plan.groups]
        amounts = [f for noun in found.columns if noun.is_amount for f in noun.fields]
        measures = [measure for figure in found.figures for measure in figure.measures]
        keys = [Order(key) for key in (shown if alphabetical else measures or amounts or shown)[:1]]
        if not keys:
            raise UnclearError("Say which column to sort by.")
    if found.orderings:
        plan.order = [replace(key, descending=descending) for key in (*plan.order, *keys)]


def _context(plan: Plan) -> None:
    """No noun may be lost: one that could have been a condition is shown, or refused."""
    found = plan.sketch
    for noun in (*found.nouns, *(figure.mention for figure in found.figures)):
        if not noun.facets and (found.figures or not found.columns):
            plan.check_noun(noun)
    used = {facet for figure in found.figures for facet in figure.mention.facets}
    used |= {facet for noun in found.columns for facet in noun.facets} | plan.used
    if not found.figures:
        plan.extra += [f for noun in found.shown if noun in found.context for f in noun.fields]
    for noun in found.context:
        if noun.limit and plan.limit is None:
            raise UnclearError(f'What is meant by {noun.limit} "{noun.text}" is not clear.')
        if noun.foreign and plan.schema.own and not found.filters:
            plan.check_noun(noun)
        if used.isdisjoint(noun.facets):
            _account_for(plan, noun)


def _account_for(plan: Plan, noun: Mention) -> None:
    is_figure = bool(plan.sketch.figures or plan.groups)
    if _is_had(plan, noun) and (present := filled(plan.schema, Mention(noun.facets[:1]))):
        plan.conditions.append(condition_of(present))
        return
    if is_figure and any(facet.is_a("held") for facet in noun.facets):
        return  # all are in stock
    if _is_event(noun) and not noun.facets[0].is_a("time") and not plan.is_of_one_row():
        raise UnclearError(f'Nothing in {plan.schema.name} says which rows "{noun.text}" means.')
    is_timed = any(chosen.facet.is_time for chosen in plan.sketch.filters)
    if (
        noun.part and plan.schema.own and not (is_timed or plan.order or plan.sketch.figures)
    ):  # "what it costs a year"
        raise UnclearError(
            f'Figures are not converted to the {noun.text}. Say "by {noun.text}" for groups.'
        )
    is_paid = any(f.is_money for figure in plan.sketch.figures for f in figure.mention.facets)
    is_verb = is_paid and term_of(noun.text) in gap_words("measuring")  # "how much tax did we pay"
    if noun.is_amount and not (noun.loose or is_verb):
        if is_figure:
            raise UnclearError(
                f'"{noun.text}" is a column, but the question does not say what to do with it. '
                "Give it a value or a range, or ask for its total or average."
            )
        plan.extra += noun.fields


def _is_had(plan: Plan, noun: Mention) -> bool:
    """Whether a bare column means the rows that have it: "are closed", "used a coupon"."""
    if not noun.facets or not nouns("columns", "time").isdisjoint(terms_of(noun.text)):
        return False
    facet = noun.facets[0]
    is_count = any(not figure.mention.is_amount for figure in plan.sketch.figures)
    if noun.is_amount:
        is_verb = noun.loose and is_verb_form(noun.text.lower(), past=True)
        return is_count and (is_verb or facet.is_a("held")) and facet.has_gaps
    return facet.is_milestone or (is_count and not noun.loose and not facet.is_time)


def _dated(plan: Plan) -> None:
    """Several figures for one thing, such as a country's population, are shown with their dates."""
    found, times = plan.sketch, plan.schema.times
    if len(found.asks) != 1 or not found.columns or not found.columns[0].is_amount or plan.extra:
        return
    is_of_one_thing = found.filters and all(f.pinned and not f.facet.is_time for f in found.filters)
    if is_of_one_thing and plan.schema.own and len(times) == 1 and not plan.order:
        plan.extra += [times[0].name] if plan.count() > 1 else []


def _is_event(noun: Mention) -> bool:
    """Whether a verb such as "left" was only linked for its likeness to a column's name."""
    return noun.loose and term_of(noun.text) in gap_words("changes")


def _select(plan: Plan) -> Select:
    found = plan.sketch
    outputs: list[Field | Measure] = [*plan.asked_fields()]
    measures = [measure for figure in found.figures for measure in figure.measures]
    sort_measures = [key.key for key in plan.order if isinstance(key.key, Measure)]
    if measures or sort_measures or plan.having:
        for noun in found.columns:
            if noun.is_amount and measures not in ([], [COUNT]):
                raise UnclearError(
                    f'Say whether the total or the average of "{noun.text}" is meant.'
                )
            plan.group_by(noun)
        outputs = [*plan.groups, *(measures or plan.ranked_measures)]
        if not outputs:
            raise UnclearError("Say which column the rows are to be grouped by.")
    elif outputs and ("amount" not in plan.marks or found.columns):
        outputs += plan.extra
    elif "amount" in plan.marks:
        raise UnclearError('The question does not say which column "how much" is about.')
    elif not (found.filters or plan.conditions or plan.order or found.nouns or plan.extra):
        raise UnclearError("The question names no column to show and no figure to compute.")
    for function in sorted(plan.marks & {"mean", "median"}):
        if not any(getattr(m, "function", "") == function for m in (*measures, *sort_measures)):
            raise UnclearError(f"The question does not say which column to take the {function} of.")
    limit = next((noun.limit for noun in found.nouns if noun.limit), None)
    return Select(
        tuple(dict.fromkeys(outputs)),
        distinct=not (measures or sort_measures or plan.having) and _is_distinct(plan),
        group_by=tuple(plan.groups) if measures or sort_measures or plan.having else (),
        having=tuple(plan.having),
        order_by=tuple(dict.fromkeys(plan.order)),
        limit=(limit or plan.limit) if plan.order and (plan.limit or limit) else None,
        offset=plan.offset,
        ties=plan.limit == 1 and not limit,
    )


def _is_distinct(plan: Plan) -> bool:
    found = plan.sketch
    if any(noun.distinct for noun in found.nouns) or "distinct" in plan.marks:
        return True
    if len(found.columns) != 1 or plan.extra or found.columns[0].is_amount or plan.by_row:
        return False
    is_of_rows = any(not noun.facets for noun in (*found.context, *found.nouns))
    is_ordered_apart = any(key.key not in found.columns[0].fields for key in plan.order)
    return "which" in plan.marks or not (is_of_rows or is_ordered_apart)


_PREPARATIONS = (
    comparing.head_to_head,
    comparing.in_the_same_year,
    asks.yes_or_no,
    _next_or_previous,
    asks.parted_names,
    asks.drop_constrained_nouns,
    tallies.goods,
    tallies.price,
    tallies.things_traded,
    tallies.latest_balance,
    tallies.flags_are_no_counts,
    tallies.numbered_things,
    tallies.spending,
    superlatives_as_figures,
    asks.implicit_asks,
)
_STEPS = (
    grouping.groups,
    comparing.share,
    comparing.shared_by_both,
    comparing.in_no_row,
    grouping.implicit_figures,
    grouping.soften,
    grouping.group_tests,
    apply_rankings,
    _orderings,
    _context,
    _dated,
)
