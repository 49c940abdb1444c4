"""Lays a question's things out as a query: its columns, its groups and their order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.checks import in_unit
from lmm_agent.tables.grounding.figures import count_of
from lmm_agent.tables.grounding.placing import (
    FEW_YEARS,
    identity,
    measure_of,
    node_of,
    on_scale,
    shown,
)
from lmm_agent.tables.grounding.scope import Grounding, Ranking, Thing, denote

_UNUSUAL = 0.05
_FURTHER: dict[str, Any] = {"next": "after", "previous": "before"}


@dataclass(frozen=True, slots=True)
class Plan:
    """A query. If it gives several rows, they are told apart by also showing ``context``."""

    query: q.Query
    context: tuple[q.Field, ...] = ()
    is_profile: bool = False


@dataclass(slots=True)
class Draft:
    """What is ``asked`` for, and ``extra`` terms to show. A ``ranking`` cuts the result."""

    asked: list[Thing]
    groups: list[Thing] = field(default_factory=list)
    order: list[q.Order] = field(default_factory=list)
    extra: list[q.Term] = field(default_factory=list)
    ranking: Ranking | None = None

    @property
    def has_figure(self) -> bool:
        return any(thing.is_figure for thing in self.asked)

    @property
    def focus(self) -> Thing:
        """The thing that the question is about."""
        return next((thing for thing in self.asked if not thing.is_figure), self.asked[0])


def sort(g: Grounding, draft: Draft) -> None:
    """Add the order that the question asks for. "By age" and "in descending order" are one."""
    orders: list[f.Order] = []
    for order in g.orders:
        if orders and None in (order.by, orders[-1].by):
            last = orders.pop()
            way = last if order.is_descending is None else order
            order = replace(way, by=order.by or last.by, sense=order.sense or last.sense)
        orders.append(order)
    for order in orders:
        for key in _sort_keys(g, draft, order):
            is_reversed = order.scale and key.facet and key.facet.direction_on(order.scale) < 0
            terms = [measure_of(key)] if key.is_measure and not order.sense else shown(g, key)
            is_descending = bool(order.is_descending) != bool(is_reversed)
            draft.order += (q.Order(term, is_descending) for term in terms)


def _sort_keys(g: Grounding, draft: Draft, order: f.Order) -> list[Thing]:
    near = Thing(draft.focus.node)
    if order.by is not None:
        keys = denote(order.by, g, near, "object")
        return [
            Thing(k.node, count_of(g, k)) if k.is_rows and k.node != near.node else k for k in keys
        ]
    if g.groups and g.groups[-1][1] == "by" and not (draft.has_figure or draft.ranking):
        return [g.groups.pop()[0]]  # "sort the results by age"
    if order.scale and (key := on_scale(g, near, order.scale)):
        return [key]
    is_text = order.sense == "text"
    fitting = (
        t for t in draft.asked if (t.is_measure or bool(t.facet and t.facet.is_time)) != is_text
    )
    return [next(fitting, draft.asked[0])]


def lay_out(g: Grounding, draft: Draft, conditions: list[q.Condition]) -> Plan:
    if draft.has_figure or draft.ranking:  # "how many after Spain" is not only the next
        conditions = [
            replace(c, where=_FURTHER[c.where]) if isinstance(c, q.Beside) else c
            for c in conditions
        ]
        g.strain(_UNUSUAL * any(isinstance(c, q.Beside) for c in conditions))
    keys = _group_keys(g, draft)
    periods: dict[q.Term, tuple[q.Field, ...]] = {key: _periods(g, key) for key in keys}
    keys = [period for key in keys for period in periods[key]]
    outputs = [p for thing in draft.asked for t in _shown(g, thing) for p in periods.get(t, (t,))]
    if "share" in g.adverbs:
        outputs = _as_shares(outputs, conditions, is_grouped=bool(keys))
    if unit := g.adverbs.get("unit"):
        outputs = [in_unit(g, term, unit) for term in outputs]
    if factor := g.adverbs.get("factor"):
        outputs = _scaled_by(g, outputs, float(factor))
    order, form = (
        draft.order or _largest_first(g, keys, outputs),
        draft.ranking and draft.ranking.form,
    )
    query = q.Query(
        tuple(dict.fromkeys([*outputs, *draft.extra])),
        _without_trivia(conditions, [outputs, keys, order]),
        group_by=tuple(dict.fromkeys(keys)),
        order_by=tuple(dict.fromkeys(order)),
        limit=form.count if form else None,
        offset=form.offset if form else 0,
        is_distinct=not (keys or draft.has_figure) and _is_distinct(g, draft, conditions),
    )
    return Plan(query, _context(g, draft, query))


def _scaled_by(g: Grounding, outputs: list[q.Term], factor: float) -> list[q.Term]:
    """ "10% of the price"."""
    amounts = [t for t in outputs if not isinstance(t, q.Field) or g.facet(t).is_amount]
    if len(amounts) != 1 or any(g.facet(x).is_text for x in q.fields_of(amounts) if x.column):
        raise UnclearError("A part or a multiple is of one column of numbers, or of one figure.")
    return [q.Arithmetic("product", t, factor) if t in amounts else t for t in outputs]


def _shown(g: Grounding, thing: Thing) -> list[q.Term]:
    if thing.unknown is None:
        return shown(g, thing)
    node = node_of(g, thing)
    return [q.Field(node, facet.name) for facet in g.schema(node).facets]


def _group_keys(g: Grounding, draft: Draft) -> list[q.Field]:
    """Two rows of one name are two groups, unless the figure is over those very rows."""
    figures = [*(t.value for t in draft.asked if t.is_figure), *(o.key for o in draft.order)]
    nodes = {field.node for field in q.fields_of(figures)}
    terms: list[q.Term] = []
    for thing in draft.groups:
        terms += [] if thing.is_rows and nodes <= {thing.node} else identity(g, thing)
        terms += _shown(g, thing)
    terms += (order.key for order in draft.order if draft.groups and not q.is_figure(order.key))
    keys = [term for term in terms if isinstance(term, q.Field)]
    if len(keys) < len(terms):
        raise UnclearError("Ask for the figure and for those cells in separate questions.")
    return keys


def _periods(g: Grounding, key: q.Field) -> tuple[q.Field, ...]:
    """Over a few years, March of one is not March of another. Over many, it is the season."""
    year = replace(key, part="year")
    if key.part not in ("month", "quarter") or year in q.fields_of([*g.exact]):
        return (key,)
    if not 1 < len(g.facet(key).years) <= FEW_YEARS:
        return (key,)
    return (replace(key, part="year_month"),) if key.part == "month" else (year, key)


def _as_shares(
    outputs: list[q.Term], conditions: list[q.Condition], *, is_grouped: bool
) -> list[q.Term]:
    """ "As a percentage": of all the groups, or else of the rows without the last condition."""
    if any(isinstance(term, q.Share | q.Arithmetic) for term in outputs):
        return outputs
    figures = [t for t in outputs if isinstance(t, q.Aggregate) and t.function in ("count", "sum")]
    if not figures or not (is_grouped or conditions):
        raise UnclearError("Only a count or a total of some rows can be given as a percentage.")
    part = None if is_grouped else conditions.pop()
    return [q.Share(t, part) if isinstance(t, q.Aggregate) and t in figures else t for t in outputs]


def _largest_first(g: Grounding, keys: list[q.Field], outputs: list[q.Term]) -> list[q.Order]:
    """Groups come largest first, but periods in their own order."""
    facets = [g.facet(key) for key in keys if key.column]
    is_timed = any(facet.is_time or facet.months or facet.is_a("period") for facet in facets)
    figures = [q.Order(term, True) for term in outputs if keys and q.is_figure(term)]
    return [*figures[: not is_timed], *(q.Order(key) for key in keys if key.column)]


def _without_trivia(conditions: Sequence[q.Condition], shown: list[Any]) -> q.Condition:
    """That a row exists need not be said of one that is shown, or of which more is said."""
    bare = {c: c.field.node for c in conditions if isinstance(c, q.Filled) and not c.field.column}
    tested = [c for c in conditions if c not in bare and not isinstance(c, q.Not | q.Or)]
    used = [field.node for field in q.fields_of([shown, tested])]
    on_way = {*used, *(hop.end for node in used for hop in used[0].hops(node))}
    return q.all_of([c for c in conditions if c not in bare or bare[c] not in on_way])


def _is_distinct(g: Grounding, draft: Draft, conditions: list[q.Condition]) -> bool:
    """ "Which colours" names each once, where "the colours of the cars" has one for each car."""
    values = [thing.value for thing in draft.asked]
    tests = (part for part in q.parts_of(conditions) if isinstance(part, q.OneOf))
    is_of_groups = any(isinstance(test.values, q.Query) and test.field in values for test in tests)
    if is_of_groups or any(thing.is_distinct for thing in draft.asked):
        return True
    first, *others = draft.asked
    if others or first.unknown or draft.order[draft.ranking is not None :]:
        return False
    if first.is_rows:
        label = g.schema(node_of(g, first)).label
        return len(label) == 1 and not label[0].is_unique and first.sense is None
    return not first.is_measure and first.owner is None


def _context(g: Grounding, draft: Draft, query: q.Query) -> tuple[q.Field, ...]:
    """ "The population of Chad" comes with its years, where it has several."""
    first = draft.asked[0]
    if (
        draft.has_figure
        or draft.order
        or first.is_of_each_row
        or not all(t.is_measure for t in draft.asked)
    ):
        return ()
    node = node_of(g, first)
    facets = (g.facet(field) for field in q.fields_of(query.where) if field.column)
    is_named = g.schema(node).own and any(c.is_text and not c.is_unique for c in facets)
    times = (q.Field(node, facet.name) for facet in g.schema(node).times[:1] if is_named)
    return tuple(time for time in times if time not in query.outputs)
