"""Settles what a question asks for: which cells or figures, of which groups, ranked how."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding import connectives, contrasts, phrases, quantities, relations
from lmm_agent.tables.grounding.checks import UnsoundError, check_query, check_use
from lmm_agent.tables.grounding.closing import close, ranked_key, varies
from lmm_agent.tables.grounding.figures import as_group, count_of, named_figure, total_of
from lmm_agent.tables.grounding.layout import Draft, Plan, lay_out, sort
from lmm_agent.tables.grounding.placing import column, identity, node_of, shown
from lmm_agent.tables.grounding.question_words import resolve
from lmm_agent.tables.grounding.scope import IDLE, Grounding, Ranking, Thing, denote

RULES = (connectives, contrasts, phrases, quantities, relations)
"""Importing them registers the rules for ``denote`` and ``restrict``."""

_REPEATED = 0.3
_GIVEN = 0.9  # all that is asked for is what the question itself gives


def ask(form: f.Form, g: Grounding, *, is_whether: bool = False) -> Plan:
    """The plan for what a question asks. A yes/no question asks for the cell that would tell."""
    asked = denote(form, g, None, "asked")
    if "scatter" in g.adverbs:  # "price against weight" has the weight across
        asked.reverse()
    if "profile" in g.adverbs:
        where = q.all_of(close(g, g.scope, asked[0]))
        return Plan(q.Query((q.Field(node_of(g, asked[0])),), where), is_profile=True)
    if is_whether and (sides := _side_by_side(g, asked)):
        asked = sides
    elif is_whether and not _choices(g):
        asked = _telling(form, g, asked)
    elif is_whether and not (g.scope.rankings or any(thing.is_measure for thing in asked)):
        field = q.fields_of(_choices(g)[-1])[0]  # "is Ann in IT or Sales?"
        is_either = _choices(g)[-1] in g.alternatives
        asked = [column(g, field.node, g.facet(field))] if is_either else asked
    is_listing = asked[0].unknown == f.Wh("thing") and bool(g.groups)
    draft = Draft(asked if is_listing else [resolve(g, thing) for thing in asked])
    for step in (
        *(_doubt_given, _imply_amounts, _imply_count),
        *(_imply_ranking, _rank_within_year, _take_ranking, sort),
    ):
        step(g, draft)
    _doubt_repeated(g, draft)
    conditions = close(g, g.scope, draft.focus)
    _group(g, draft)
    plan = lay_out(g, draft, conditions)
    check_query(g, plan.query)
    check_use(g, form, plan.query)
    return plan


def _choices(g: Grounding) -> list[q.Condition]:
    """The conditions that leave a choice of values."""
    exact = [c for c in g.scope.conditions if c in g.exact]
    fields = [field for condition in exact for field in {*q.fields_of(condition)}]
    return [
        c
        for c in exact
        if c in g.alternatives
        or len(getattr(c, "values", ())) > 1
        or fields.count(q.fields_of(c)[0]) > 1
    ]


def _side_by_side(g: Grounding, asked: list[Thing]) -> list[Thing]:
    """ "Is the price higher for red than for blue?" shows the figure of each."""
    choices, rankings = _choices(g), g.scope.rankings
    if len(choices) != 2 or [ranking.form.sense for ranking in rankings] != ["comparative"]:
        return []
    field, *others = {*q.fields_of(choices)}
    amount = next((thing for thing in (*asked, *g.mentioned) if thing.is_measure), None)
    if others or amount is None:
        return []
    rankings.clear()
    side = replace(column(g, field.node, g.facet(field)), value=field)
    function = next((name for name in ("mean", "sum") if name in g.adverbs), "")
    return [side, amount if amount.is_figure else total_of(g, amount, function)]


def _telling(form: f.Form, g: Grounding, asked: list[Thing]) -> list[Thing]:
    """ "Is Ann a nurse?" shows her job, and "is Ann remote?" that cell."""
    conditions = g.scope.conditions
    if asked[0].unknown is None:
        if not any(isinstance(p, f.Compare | f.Aggregate | f.Quantified) for p in f.walk(form)):
            return asked
    elif conditions and len(conditions) + len(g.scope.rankings) > 1:
        field, *others = {*q.fields_of(conditions[-1])}
        if field.column and not others:
            g.exact.discard(conditions.pop())
            return [column(g, field.node, g.facet(field))]
    elif conditions and any(getattr(p, "quantity", "") == "some" for p in f.walk(form)):
        field, *others = {*q.fields_of(conditions[0])}  # "do we have any flour?"
        schema = g.schema(field.node)
        held = [facet for facet in schema.facets if facet.is_amount and facet.is_a("pieces")]
        if len(held) == 1 and field.column and not others and g.facet(field) in schema.label:
            return [column(g, field.node, held[0])]
    raise UnclearError(
        'Ask for the rows or the figure that would tell, as in "which" or "how many".'
    )


def _doubt_given(g: Grounding, draft: Draft) -> None:
    """A cell that the question gives is no answer, but it may say which rows are meant."""
    open_fields = q.fields_of(_choices(g))
    given = [t for t in draft.asked if _is_given(g, t) and t.value not in open_fields]
    if len(given) < len(draft.asked):
        return g.strain(IDLE * bool(given))
    node, owner = node_of(g, given[0]), given[0].owner
    if owner and owner.facet and not owner.is_pinned:  # "which team's coach is Ann"
        draft.asked = [owner]
        return None
    if not g.schema(node).own:
        raise UnclearError(f'It is not clear what is asked about "{given[0].text}". Name a column.')
    draft.asked = [Thing(node, unknown=f.Wh("everything"))]
    return g.strain(_GIVEN)


def _doubt_repeated(g: Grounding, draft: Draft) -> None:
    """Two different words that are asked for side by side do not mean one column."""
    cells = {
        (thing.value, thing.text)
        for thing in draft.asked
        if thing.facet and thing.text != thing.facet.name
    }
    g.strain(_REPEATED * (len(cells) > len({value for value, _ in cells})))


def _is_given(g: Grounding, thing: Thing) -> bool:
    if not thing.is_rows or thing.sense or thing.named_by is None:
        return thing.is_pinned
    schema = g.schema(node_of(g, thing))
    return not schema.label or (thing.named_by in schema.label and not g.scope.rankings)


def _imply_amounts(g: Grounding, draft: Draft) -> None:
    """ "Fees by vet" and "revenue in 2024" are totals."""
    function = next((name for name in ("mean", "sum") if name in g.adverbs), "")
    if g.groups or function:  # in a table of sales, "sales by region" are its amounts
        draft.asked = [column(g, node_of(g, t), t.amount) if t.amount else t for t in draft.asked]
    is_ranked = any(ranking.key is not None or not g.groups for ranking in g.scope.rankings)
    if draft.has_figure or is_ranked:
        return
    is_alone = all(thing.is_measure for thing in draft.asked) and not g.orders
    for at, thing in enumerate(draft.asked):
        if thing.is_measure and thing.value is not None:
            groups = (group for group, _ in g.groups if group is not thing)
            is_grouped = any(varies(g, group, thing.value) for group in groups)
            if function or is_grouped or (is_alone and _means_total(g, thing)):
                draft.asked[at] = total_of(g, thing, function)


def _means_total(g: Grounding, thing: Thing) -> bool:
    facet, schema = thing.facet, g.schema(node_of(g, thing))
    if thing.is_quotient:
        return False
    if thing.is_used or thing.is_distinct or _is_one_row(g):
        return False
    if thing.is_of_each_row and thing.owner:  # "the total cost of the jobs", of a "Total cost"
        is_one = thing.text.startswith("total ") and not thing.text.endswith("s")
        return is_one and thing.owner.text.endswith("s") and not (g.groups or g.scope.rankings)
    if named_figure(thing) and schema.own:  # "the max speed", of a "max_speed"
        return True
    is_each = facet and facet.is_a("standing") and (schema.times or thing.text.endswith("s"))
    is_added = facet is None or (facet.adds_up and not is_each)
    return thing.is_flow or bool(is_added and g.scope.conditions and schema.own)


def _is_one_row(g: Grounding) -> bool:
    """Whether a condition gives the value of a column in which no two rows are alike."""
    tests = [c for c in g.scope.conditions if c in g.exact and isinstance(c, q.OneOf | q.Compare)]
    fields = q.fields_of([test for test in tests if test not in _choices(g)])
    return len(g.placed) == 1 and any(g.facet(x).is_unique and not x.part for x in fields)


def _imply_count(g: Grounding, draft: Draft) -> None:
    """ "Staff by site" and "the breakdown of colours" are counts."""
    if any(thing.is_measure for thing in draft.asked):
        return
    if "breakdown" in g.adverbs and not g.groups:
        g.groups += ((thing, "by") for thing in draft.asked if thing.facet)
    groups = [thing for thing, _ in g.groups]
    counted = [thing for thing in draft.asked if thing not in groups]
    is_countable = all(t.is_rows or t.target or (t.facet and t.facet.is_key) for t in counted)
    if is_countable and any(word in ("by", "per", "every") for _, word in g.groups):
        thing = counted[0] if counted else Thing(groups[0].node)
        draft.asked = [Thing(node_of(g, thing), count_of(g, thing), text=thing.text)]


def _imply_ranking(g: Grounding, draft: Draft) -> None:
    """ "The name and the highest salary" are of one row, and a running balance is the last."""
    if g.groups or g.scope.rankings:
        return
    first, figures = draft.focus, [thing for thing in draft.asked if thing.is_figure]
    schema, figure = g.schema(node_of(g, first)), figures[0].value if len(figures) == 1 else None
    key: q.Term
    if (
        isinstance(figure, q.Aggregate)
        and figure.function in ("min", "max")
        and not first.is_figure
    ):
        key = figures[0].value = figure.of
        is_greatest = figure.function == "max"
    elif first.facet and first.facet is schema.balance and not g.orders:
        dates = schema.times[0].column.values if schema.times else (0, 0)
        key, is_greatest = q.Field(node_of(g, first)), bool(dates[0] <= dates[-1])
    else:
        return
    g.scope.rankings.append(
        Ranking(Thing(first.node), key, is_greatest, f.Superlative(is_greatest))
    )


def _rank_within_year(g: Grounding, draft: Draft) -> None:
    """Where a date is split over columns, the latest row is in the last month of the last year."""
    if len(g.scope.rankings) != 1 or not isinstance(key := g.scope.rankings[0].key, q.Field):
        return
    ranking, calendar = g.scope.rankings[0], g.schema(key.node).calendar
    form, year = ranking.form, calendar.get("year")
    if year is None or key.column != year.name or ranking.subject.facet is year:
        return
    parts = ("month", "day") if "month" in calendar else ("quarter",)
    for facet in filter(None, map(calendar.get, parts)):
        if g.groups or (form.count, form.offset) != (1, 0):
            raise UnsoundError("The date is split over columns. Name a year, and sort by the rest.")
        g.scope.rankings.insert(0, replace(ranking, key=q.Field(key.node, facet.name)))


def _take_ranking(g: Grounding, draft: Draft) -> None:
    """The ranking of what is asked for sorts and cuts the result. Any other is a condition."""
    if not g.scope.rankings:
        return None
    ranking = g.scope.rankings[0]
    if ranking.key is None:  # "only the top 3"
        ranking.key = next((thing.value for thing in draft.asked if thing.is_measure), None)
        ranking.subject = g.groups[0][0] if g.groups else ranking.subject
    key, group = ranked_key(g, ranking)
    if group is None and g.groups and not draft.has_figure:
        return _top_of_each(g, draft, ranking, key)
    if group is None:
        is_shown = all(thing.value == key or not thing.is_figure for thing in draft.asked)
    else:
        is_shown = all(thing.is_figure or _describes(g, group, thing) for thing in draft.asked)
        is_shown &= any(not thing.is_figure or thing.value == key for thing in draft.asked)
    others = (thing for thing, word in g.groups if word not in ("by", "per"))
    if is_shown and group and any(not _describes(g, thing, group) for thing in others):
        raise UnsoundError("A ranking by a figure is not made within each group. Ask about one.")
    if is_shown:
        g.scope.rankings.remove(ranking)
        draft.ranking, draft.order = ranking, [q.Order(key, ranking.is_descending)]
        draft.groups += [group] if group else []
        is_place = isinstance(key, q.Field) and not key.column
        draft.extra += _year_of(g, draft.focus) if group is None else []
        draft.extra += [key] * (ranking.form.count > 1 and len(draft.asked) == 1 and not is_place)
    return None


def _year_of(g: Grounding, thing: Thing) -> list[q.Field]:
    """One row's month or quarter is shown with its year, unless the question gives that."""
    field, schema = thing.value, g.schema(node_of(g, thing))
    if not (isinstance(field, q.Field) and thing.facet and schema.own and schema.times):
        return []
    time = thing.facet if field.part else schema.times[0]
    is_given = any(x.column == time.name for x in q.fields_of([*g.exact]))
    is_within = (field.part or thing.facet.name.lower()) in ("month", "quarter")
    if is_given or not is_within or (len(time.years) < 2 if time.is_date else time.is_constant):
        return []
    return [q.Field(field.node, time.name, "year" if time.is_date else "")]


def _top_of_each(g: Grounding, draft: Draft, ranking: Ranking, key: Any) -> None:
    """ "The heaviest in each species"."""
    if (ranking.form.count, ranking.form.offset) != (1, 0):
        raise UnclearError("Only the first of each group can be given. Ask about one group.")
    g.scope.rankings.remove(ranking)
    per = tuple(field for thing, _ in g.groups for field in identity(g, thing))
    best = q.Aggregate("max" if ranking.is_descending else "min", key)
    where = q.all_of(close(g, g.scope, draft.focus))
    g.add(q.Compare(key, "eq", q.Query((best,), where, per=per)))
    draft.extra.append(key)


def _describes(g: Grounding, group: Thing, thing: Thing) -> bool:
    """Whether a group has one of these, as an id has one name."""
    if not varies(g, group, shown(g, thing)):
        return True
    is_beside = group.node == thing.node and group.facet and thing.facet
    return bool(is_beside and group.facet and thing.facet and group.facet.determines(thing.facet))


def _group(g: Grounding, draft: Draft) -> None:
    """Show the groups that the question names, and group by all that is shown beside a figure."""
    named = [as_group(g, thing) for thing, _ in g.groups] or _contrasted(g, draft)
    cells = [thing for thing in draft.asked if not thing.is_figure]
    if cells and draft.has_figure and len(g.placed) == 1:  # one row has no figure of its own
        named = [group for group in named if not (group.is_rows and _are_distinct(g, group))]
    if g.orders and draft.has_figure and not (named or cells):
        raise UnclearError("A single figure has no order. Say what it is wanted for each of.")
    is_grouped = draft.has_figure or any(q.is_figure(order.key) for order in draft.order)
    fresh = [group for group in named if not any(_stands_for(cell, group) for cell in cells)]
    draft.asked = [*fresh, *draft.asked]
    if not is_grouped:
        return
    for group in (group for group in named if group.is_rows):  # "the name and count of each owner"
        g.strain(IDLE * sum(varies(g, group, q.Field(node_of(g, cell))) for cell in cells))
    draft.groups += [*named, *cells]
    terms = q.parts_of([[thing.value for thing in draft.asked], draft.order])
    added = [q.fields_of(t) for t in terms if isinstance(t, q.Aggregate) and t.function == "sum"]
    nodes = [node_of(g, group) for group in draft.groups]
    if not all(any(x.node.determines(node) for x in fields) for fields in added for node in nodes):
        g.strain(IDLE)  # an invoice's total is not that of each of its genres


def _are_distinct(g: Grounding, rows: Thing) -> bool:
    return any(facet.is_unique for facet in g.schema(node_of(g, rows)).label)


def _contrasted(g: Grounding, draft: Draft) -> list[Thing]:
    """ "The mean mass of males and females" is one for each. A count takes them together."""
    functions = {getattr(thing.value, "function", "") for thing in draft.asked}
    if not g.contrasts or (
        "breakdown" not in g.adverbs and functions.isdisjoint(("mean", "median"))
    ):
        return []
    field, *others = {*q.fields_of(g.contrasts[0])}
    return [] if others else [replace(column(g, field.node, g.facet(field)), value=field)]


def _stands_for(cell: Thing, group: Thing) -> bool:
    if group.is_rows or group.target:
        return (
            cell.node == (group.target or group.node) or cell.target == group.node or cell is group
        )
    return cell.value == group.value or cell.owner is group
