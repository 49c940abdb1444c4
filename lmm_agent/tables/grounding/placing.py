"""Chooses the table that a word is about, and the keys by which it joins the question."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from lmm_agent.language import wordlists
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.checks import UnsoundError
from lmm_agent.tables.grounding.scope import Grounding, Thing
from lmm_agent.tables.linking.bounds import scaled
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import nouns, terms_of

T = TypeVar("T")

# What a key costs: to its parent, to its children, and to other children of a parent just reached.
_UP, _DOWN, _ACROSS = 0.09, 0.12, 0.1
_FAR = 0.03  # for each key between a word and the one that it is said of, though already joined
_NOT_OWN = 0.2  # "the name of the team" is in the table of teams
_SPECIAL = 0.02  # a key with a name of its own, such as "approved_by", is not the plain way
FEW_YEARS = 10
"""Over this many years or fewer, March of one is not March of another."""
HINTED = 0.35
"""What it is worth that a verb or a preposition names a key or a column."""


class UnjoinedError(UnclearError):
    """A word is only in tables that no key joins to the rest of the question."""


def place(
    g: Grounding, options: Iterable[tuple[float, Schema, T]], near: Thing | None, text: str
) -> tuple[q.JoinedTable, T]:
    """The best of some scored options, each in a table, with the cost of joining that."""
    options = list(options)
    start = anchor(g, near)
    ways = {
        schema: _ways(g, schema, start, bool(near and near.is_owner))
        for schema in dict.fromkeys(o[1] for o in options)
    }
    found = [(score + cost, (n, item)) for score, s, item in options for cost, n in ways[s]]
    if not found:
        names = " or ".join(schema.name for schema in list(ways)[:3])
        here = start.table.name if start else ""
        raise UnjoinedError(f'"{text}" is in {names}, and no key joins that to {here}.')
    excess = max(0.0, *(score for score, _ in found))  # scores only fall, so that a search can stop
    node, item = g.choose([(score - excess, option) for score, option in found])
    settle(g, node)
    return node, item


def anchor(g: Grounding, near: Thing | None) -> q.JoinedTable | None:
    """The node from which the next word is sought."""
    return (near.place if near else None) or (g.placed[0] if g.placed else None)


def settle(g: Grounding, node: q.JoinedTable) -> None:
    if node not in g.placed:
        if node.origin:
            settle(g, node.origin)
        g.placed.append(node)


def node_of(g: Grounding, thing: Thing) -> q.JoinedTable:
    """A thing's node. One that nothing has placed is in any table, which makes a choice."""
    if thing.node is None:
        thing.node = (
            anchor(g, None) or place(g, ((0.0, s, 0) for s in g.schemas), None, thing.text)[0]
        )
    return thing.node


def is_hinted(g: Grounding, schema: Schema, facet: LinkableColumn) -> bool:
    """Whether the relation at hand names this column: "from" does an origin."""
    if (relation := g.relation) is None:
        return False
    if any(sense.facet is facet for sense in relation.referent or ()):
        return True
    directions = wordlists.table("table_words")["directions"]
    said = {relation.preposition, *terms_of(relation.verb)}
    return any(facet.terms & {*terms_of(directions[word])} for word in said & directions.keys())


def _ways(
    g: Grounding, schema: Schema, start: q.JoinedTable | None, is_owned: bool
) -> list[tuple[float, q.JoinedTable]]:
    table = g.graph.tables[schema]
    if start is None:
        return [
            (-_FAR * table.is_view, q.JoinedTable(table))
        ]  # a view often repeats a table's columns
    ends = [node for node in g.placed if node.table is table]
    for origin in dict.fromkeys((start, *g.placed)):
        if origin == start or not ends:
            for path in g.graph.paths(origin.table, table)[: None if origin == start else 2]:
                node = origin
                for key, to_parent in path:
                    node = node.step(key, to_parent=to_parent)
                ends.append(node)
    return [
        (_cost(g, start, node) - _NOT_OWN * (is_owned and node != start), node)
        for node in dict.fromkeys(ends)
    ]


def _cost(g: Grounding, start: q.JoinedTable, end: q.JoinedTable) -> float:
    cost, was_up, is_named = 0.0, False, False
    for hop in start.hops(end):
        child = g.graph.schemas[hop.key.child]
        facet = child.by_name[hop.key.columns[0]]
        is_named |= is_hinted(g, child, facet)
        if hop.end not in g.placed:
            cost += _UP if hop.to_parent else _DOWN + _ACROSS * was_up
            cost += _SPECIAL * bool(_own_terms(g, hop, facet))
            cost += _UP * any(node.table is hop.end.table for node in g.placed)
        cost, was_up = cost + _FAR, hop.to_parent
    return HINTED * is_named - cost


def _own_terms(g: Grounding, hop: q.JoinStep, facet: LinkableColumn) -> frozenset[str]:
    parent = g.graph.schemas[hop.key.parent]
    plain = parent.own | parent.by_name[hop.key.parent_columns[0]].terms
    return facet.terms - plain - nouns("columns", "minor")


def thing_of(g: Grounding, node: q.JoinedTable, sense: SchemaSense, text: str) -> Thing:
    """The rows or the column that a sense stands for, at a node."""
    if sense.facet is None:
        return Thing(node, text=text, sense=sense)
    value: q.Term = q.Field(node, sense.facet.name, sense.part)
    if sense.factor:
        holder = node.step(sense.factor_key, to_parent=True) if sense.factor_key else node
        settle(g, holder)
        factor = scaled(q.Field(holder, sense.factor.name), sense.factor)
        value = q.Arithmetic("ratio" if sense.is_divided else "product", value, factor)
    if sense.sign:
        g.add(q.Compare(value, "lt" if sense.sign < 0 else "gt", 0))
    key = g.graph.key_of(g.schema(node), sense.facet)
    target = node.step(key, to_parent=True) if key else None
    return Thing(node, value, sense.facet, text, sense, target)


def column(g: Grounding, node: q.JoinedTable, facet: LinkableColumn, text: str = "") -> Thing:
    return thing_of(g, node, SchemaSense(g.schema(node), facet), text or facet.name)


def find_column(
    g: Grounding, near: Thing | None, text: str, senses: Sequence[SchemaSense]
) -> Thing | None:
    """The nearest of these columns, or None if there are none."""
    options = [(sense.score, sense.schema, sense) for sense in senses if sense.schema]
    start = anchor(g, near)
    if start is not None:
        options = [o for o in options if g.graph.distance(g.schema(start), o[1]) is not None]
    return thing_of(g, *place(g, options, near, text), text) if options else None


def on_scale(
    g: Grounding, near: Thing | None, scale: f.Scale, is_more: bool = True
) -> Thing | None:
    """The column that an adjective measures: an age or a date of birth, for "old"."""
    senses = [
        SchemaSense(schema, schema.distance, -0.02 * rank, factor=facet, is_divided=True)
        if "speed" in scale.more and facet.direction_on(scale) < 0 and schema.distance
        else SchemaSense(schema, facet, -0.02 * rank)
        for schema in within_reach(g, near)
        for rank, facet in schema.on_scale(scale, is_more)
    ]
    return find_column(g, near, scale.text, senses)


def within_reach(g: Grounding, near: Thing | None) -> list[Schema]:
    """The tables in which a column that the question only implies is sought."""
    if (start := anchor(g, near)) is None:
        return list(g.schemas)
    own = g.schema(start)
    others = (s for s in g.schemas if (g.graph.distance(own, s) or 9) <= 2)
    return list(dict.fromkeys([own, *map(g.schema, g.placed), *others]))


def measure_of(thing: Thing) -> q.Term:
    """A thing's value as it is compared or added up."""
    thing.is_used = True
    if isinstance(thing.value, q.Field) and thing.facet:
        return scaled(thing.value, thing.facet)
    if thing.value is None:
        raise UnclearError(f'"{thing.text}" is no column with numbers or dates.')
    return thing.value


def identity(g: Grounding, thing: Thing) -> list[q.Field]:
    """What tells one of these things from another. A day that is no whole date needs its month."""
    thing.is_used, node = True, node_of(g, thing)
    if not isinstance(thing.value, q.Field):
        return [q.Field(node)]
    calendar = g.schema(node).calendar
    if "month" in thing.text:
        return [thing.value]
    if thing.facet is calendar.get("day") and "month" in calendar:
        return [q.Field(node, calendar["month"].name), thing.value]
    if thing.value.part == "day":
        return [replace(thing.value, part="year_month"), thing.value]
    return [thing.value]


def key_of(g: Grounding, thing: Thing) -> q.Field:
    """The one field by which these things are picked out for another part of a query."""
    *months, key = identity(g, thing)
    given = {field.column for field in q.fields_of([*g.exact])}
    if key.part == "month" and key.column not in given and 1 < len(g.facet(key).years) <= FEW_YEARS:
        key = thing.value = replace(key, part="year_month")
    if (year := g.schema(key.node).year_of(thing.facet)) and year.name not in given:
        raise UnsoundError(f'Ask for the figure by year and "{thing.text}", or name one year.')
    if months and not any(_is_one_month(g, condition) for condition in g.exact):
        raise UnsoundError(f'Ask for the figure by "{thing.text}", or name one month.')
    return key


def _is_one_month(g: Grounding, condition: q.Condition) -> bool:
    tests = [part for part in q.parts_of(condition) if isinstance(part, q.Compare)]
    if all(isinstance(test.right, date) for test in tests):
        return len({f"{test.right:%Y-%m}" for test in tests}) == 1
    field, *others = q.fields_of(condition)
    return not others and (field.part or g.facet(field).head) == "month"


def shown(g: Grounding, thing: Thing) -> list[q.Term]:
    """What stands for a thing in a result. A row or a key is shown by its name."""
    thing.is_used, node = True, node_of(g, thing)
    if thing.value is None:
        schema = g.schema(node)
        return [q.Field(node, facet.name) for facet in schema.label or schema.facets]
    if not isinstance(thing.value, q.Field):
        return [thing.value]
    target, facet = thing.target, thing.facet
    if target is None or facet is None or {*terms_of(thing.text)} & nouns("columns", "key"):
        return [*identity(g, thing)]
    keys = node.hops(target)[0].key.parent_columns
    names = [q.Field(target, c.name) for c in g.schema(target).label if c.name not in keys]
    return [thing.value, *names] if facet.is_text or not names else [*names]
