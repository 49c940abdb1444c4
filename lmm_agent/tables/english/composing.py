"""Makes a workflow of a sketch: the roles of a question become constraints and a program."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.terms import term_of
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    And,
    Beside,
    Condition,
    DatePart,
    Field,
    Having,
    Measure,
    Not,
    Order,
    Profile,
    Select,
    Share,
    Workflow,
)
from lmm_agent.tables.english import comparing
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of
from lmm_agent.tables.english.meanings import COUNT, Figure, Mention, UnclearError
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.english.superlatives import apply_rankings, superlatives_as_figures
from lmm_agent.tables.english.words import gap_words
from lmm_agent.tables.table import Table


def compose(sketch: Sketch, table: Table, schema: Schema) -> tuple[Workflow, Plan]:
    """The workflow that the sketch describes, or an ``UnclearError``."""
    plan = Plan(sketch.copy(), table, schema)
    for step in _PREPARATIONS:
        step(plan)
    if "profile" in plan.marks and not (
        plan.sketch.asks[1:]
        or plan.sketch.figures
        or plan.sketch.rankings
        or plan.sketch.groupings
        or plan.sketch.orderings
    ):
        return Workflow(Profile() if plan.count() > 1 else Select(), plan.where), plan
    if compared := comparing.compare(plan):
        return compared, plan
    for step in _STEPS:
        step(plan)
    return Workflow(_select(plan), plan.where), plan


def _yes_or_no(plan: Plan) -> None:
    found = plan.sketch
    if plan.marks & {"whether", "there"} and not found.figures and not found.rankings:
        if not found.filters:
            raise UnclearError("Ask for a column or a figure. This is a yes-or-no question.")
        _ask_whether(plan)


def _ask_whether(plan: Plan) -> None:
    """Answers "is Ann in Sales?" with her department, and "did A or B win?" with the one who did."""
    found = plan.sketch
    choice = next((f for f in found.filters if comparing.sides_of(f)), None)
    if found.columns and not choice and not any(chosen.flag for chosen in found.filters):
        return
    if choice is None and len(found.filters) < 2:
        found.asks = [Figure((COUNT,))]
        return
    asked = choice or next((f for f in found.filters if f.flag), found.filters[-1])
    if not choice:
        found.filters.remove(asked)
    if not choice and plan.count() != 1:
        found.filters.append(asked)
        found.asks = [Figure((COUNT,))]
    else:
        found.asks = [Mention((asked.facet,), asked.text)]


def _drop_constrained_nouns(plan: Plan) -> None:
    """A column whose value the question gives is not what it asks for, if anything else can be."""
    found = plan.sketch
    pinned = {facet for chosen in found.filters if chosen.pinned for facet, _ in chosen.options}
    filtered = {facet for chosen in found.filters for facet, _ in chosen.options}

    def is_given(noun: Mention, among: set[Facet]) -> bool:
        return bool(noun.facets) and not noun.part and among.issuperset(noun.facets)

    found.context = [noun for noun in found.context if not is_given(noun, filtered)]
    for at, ask in enumerate(found.asks):  # "how many irregular types" counts rows, not one type
        if not isinstance(ask, Figure) or not (ask.soft or _is_tally(ask)):
            continue
        is_verb = ask.mention.loose and not filtered.isdisjoint(ask.mention.facets)  # "how many earn over 50"
        if is_verb or (_is_tally(ask) and not ask.mention.part and not pinned.isdisjoint(ask.mention.facets)):
            found.asks[at] = Figure((COUNT,))
    free = [a for a in found.asks if not (isinstance(a, Mention) and is_given(a, pinned))]
    has_other = any(isinstance(a, Figure) or a.facets for a in (*free, *found.context))
    if (len(found.columns) < 2 or found.figures) and (has_other or plan.marks & _BY_KIND.keys()):
        found.asks = free


def _is_tally(figure: Figure) -> bool:
    return getattr(figure.measures[0], "function", "") == "count_distinct"


def _implicit_asks(plan: Plan) -> None:
    """Finds what is asked for when no column stands in the usual place."""
    found = plan.sketch
    for ask in found.figures:
        if ask.measures == (COUNT,) and (amount := _counted_amount(ask, found)):
            found.context.remove(amount)
            total = Aggregate("sum", amount.facet.numbers)
            found.asks[found.asks.index(ask)] = Figure((total,), amount, soft=True)
    if found.figures or found.columns:
        return
    offered = [noun for noun in found.context if noun.facets]
    wanted = next((kind for kind in _BY_KIND if kind in plan.marks), None)
    if wanted and (column := _BY_KIND[wanted](plan, offered)):
        found.asks = [column]
    elif offered and not any(noun.own or noun.limit for noun in found.nouns):
        column = next((noun for noun in offered if not noun.loose), offered[0])
        found.asks = [column]
    else:
        return
    found.context = [noun for noun in found.context if noun != column]


def _counted_amount(figure: Figure, found: Sketch) -> Mention | None:
    """ "How many people attended" asks for the attendance, not for a number of rows."""
    amounts = [noun for noun in found.context if noun.is_amount and len(noun.facets) == 1]
    if figure.mention.own or (figure.mention.text and not figure.mention.foreign):
        return None
    return next(iter(amounts), None)


def _who(plan: Plan, offered: list[Mention]) -> Mention | None:
    if named := [noun for noun in offered if noun.facets[0].scale is None]:
        return named[0]
    free = [f for f in plan.free_facets() if f.scale is None and f.flag is None]
    label = [facet for facet in plan.schema.label if facet in free]
    people = [facet for facet in free if facet.is_a("person")]
    chosen = label if label and (label[0] in people or not people) else people[:2]
    return Mention(tuple(chosen), "who") if chosen else None


def _when(plan: Plan, offered: list[Mention]) -> Mention | None:
    if named := [noun for noun in offered if noun.facets[0].is_time]:
        return named[0]
    free = plan.free_facets()
    times = [facet for facet in plan.schema.times if facet in free]
    times = times or [facet for facet in free if facet.is_a("time")][:1]
    if not times and offered:
        return None
    if not times:
        raise UnclearError(f"{plan.schema.name} has no column of dates to say when.")
    return Mention(tuple(times), "when")


def _where(plan: Plan, offered: list[Mention]) -> Mention | None:
    if named := [
        noun for noun in offered if noun.facets[0].is_a("place") or noun.facets[0].is_a("rank")
    ]:
        return named[0]
    places = [f for f in plan.free_facets() if f.is_a("place") and f.scale is None]
    if not places and all(noun.facets[0].is_time for noun in offered):
        raise UnclearError(f"{plan.schema.name} has no column of places to say where.")
    return Mention(tuple(places[:2]), "where") if places else None


def _next_or_previous(plan: Plan) -> None:
    """ "The next game after X" says twice what "after X" does. Alone, "next" needs an anchor."""
    found = plan.sketch
    words = plan.marks & {"next", "previous"}
    for at, chosen in enumerate(found.filters):
        if isinstance(beside := condition_of(chosen), Beside):
            if not words and (found.figures or found.rankings):  # "how many came after X"
                beside = Beside("after" if beside.where == "next" else "before", beside.anchor)
            others = And((beside, Not(beside.anchor)))
            found.filters[at] = replace(chosen, options=((chosen.facet, others),))
            words = set() if not found.rankings else words
    if words:
        raise UnclearError(f'"{min(words)}" to which row? Say "after" or "before" and name it.')


def _groups(plan: Plan) -> None:
    found = plan.sketch
    for grouping in found.groupings:
        for noun in grouping.mentions:
            if not noun.facets:
                _group_by_rows(plan, noun)
            elif grouping.by and noun.is_amount and not noun.facet.flag and not found.figures:
                plan.order.append(Order(noun.fields[0], descending=True))
                plan.extra.append(noun.fields[0])
            elif not any(f.pinned and f.facet in noun.facets for f in found.filters):
                plan.group_by(noun)
    wants_sides = "compare" in plan.marks
    for chosen in found.filters:
        if chosen.versus or (comparing.sides_of(chosen) and (wants_sides or _is_mean(found))):
            if chosen.versus or wants_sides or chosen.listed:
                plan.group_by(Mention((chosen.facet,), chosen.text, comparing.part_of(chosen)))


def _is_mean(found: Sketch) -> bool:
    """Whether some figure is one that the figures of parts do not add up to."""
    functions = (getattr(m, "function", "") for figure in found.figures for m in figure.measures)
    return any(function not in ("count", "count_distinct", "sum") for function in functions)


def _group_by_rows(plan: Plan, noun: Mention) -> None:
    """ "For each singer" asks for no grouping, unless a figure has to be put beside each."""
    found = plan.sketch
    plan.check_noun(noun)
    if all(figure.soft for figure in found.figures):
        plan.by_row = True
    elif not (found.columns or plan.groups or _is_mean(found)) and plan.schema.label:
        plan.group_by(Mention(plan.schema.label[:1], noun.text))


def _implicit_figures(plan: Plan) -> None:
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
    if len(found.asks) == len(amounts) == 1 and amounts[0].facets[0].is_a("flow"):
        is_of_rows = any(not noun.facets for noun in found.context) or found.orderings
        said = said or (None if is_of_rows or "which" in plan.marks else "sum")
    if amounts and (is_grouped or (said and not plan.by_row and plan.count() > 1)):
        for noun in amounts:
            usual = "sum" if noun.facets[0].is_a("additive") else "mean"
            measures = (Aggregate(said or usual, f.numbers) for f in noun.facets)  # type: ignore[arg-type]
            found.asks[found.asks.index(noun)] = Figure(tuple(measures), noun)
    elif is_breakdown or (is_grouped and not found.columns and not found.tests):
        found.asks.append(Figure((COUNT,)))
    elif not found.tests:
        named = (noun for grouping in found.groupings for noun in grouping.mentions)
        found.asks[:0] = [
            noun for noun in named if noun.fields[:1] and noun.fields[0] in plan.groups
        ]
        plan.extra[:0], plan.groups = plan.groups, []


def _averaged(ask: Mention | Figure) -> Mention | Figure:
    if isinstance(ask, Mention) or not isinstance(first := ask.measures[0], Aggregate):
        return ask
    if first.function.startswith("count"):
        raise UnclearError("An average of counts takes two steps. Ask for the counts.")
    return replace(ask, measures=(Aggregate("mean", first.field),), soft=False) if ask.soft else ask


def _soften(plan: Plan) -> None:
    """ "How many goals" is a plain cell beside other cells, or where one row is meant."""
    found = plan.sketch
    if plan.groups or found.tests or not all(figure.soft for figure in found.figures):
        return
    if found.figures and (found.columns or found.rankings or plan.by_row or plan.count() == 1):
        found.asks = [ask.mention if isinstance(ask, Figure) else ask for ask in found.asks]


def _group_tests(plan: Plan) -> None:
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
        if found.figures and _is_event(noun) and used.isdisjoint(noun.facets):
            raise UnclearError(
                f'Nothing in {plan.schema.name} says which rows "{noun.text}" means.'
            )
        if not noun.is_amount or used.intersection(noun.facets):
            continue
        if not found.figures and not plan.groups:
            plan.extra += () if noun.loose else noun.fields
        elif not noun.loose:
            raise UnclearError(
                f'"{noun.text}" is a column, but the question does not say what to do with it. '
                "Give it a value or a range, or ask for its total or average."
            )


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
    elif outputs:
        outputs += plan.extra
    elif not (found.filters or plan.conditions or plan.order or found.nouns or plan.extra):
        raise UnclearError("The question names no column to show and no figure to compute.")
    for function in plan.marks.intersection(("mean", "median")):
        if not any(getattr(m, "function", "") == function for m in (*measures, *sort_measures)):
            raise UnclearError(f"The question does not say which column to take the {function} of.")
    limit = next((noun.limit for noun in found.nouns if noun.limit), None)
    return Select(
        tuple(dict.fromkeys(outputs)),
        distinct=not (measures or sort_measures or plan.having) and _is_distinct(plan),
        group_by=tuple(plan.groups) if measures or sort_measures or plan.having else (),
        having=tuple(plan.having),
        order_by=tuple(plan.order),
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


_BY_KIND = {"when": _when, "where": _where, "who": _who}
_PREPARATIONS = (
    comparing.head_to_head,
    comparing.in_the_same_year,
    _yes_or_no,
    _next_or_previous,
    _drop_constrained_nouns,
    superlatives_as_figures,
    _implicit_asks,
)
_STEPS = (
    _groups,
    comparing.share,
    comparing.shared_by_both,
    _implicit_figures,
    _soften,
    _group_tests,
    apply_rankings,
    _orderings,
    _context,
)
