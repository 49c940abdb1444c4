"""What "who", "when", "where", "what" and "how old" ask for, once all else has been placed."""

from __future__ import annotations

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.placing import column, node_of, on_scale, place
from lmm_agent.tables.grounding.scope import Grounding, Thing
from lmm_agent.tables.linking.words import nouns

_WORDS = {"thing": "what", "person": "who", "time": "when", "place": "where", "amount": "how much"}
_PER_RANK, _ELSEWHERE, _UNSAID = 0.05, 0.25, 0.2


def resolve(g: Grounding, thing: Thing) -> Thing:
    """Make a question word the column or the rows that it asks for."""
    unknown, node = thing.unknown, node_of(g, thing)
    if unknown is None or unknown.kind == "everything":
        return thing
    found = _named(g, unknown) or (_chosen(g) if unknown.kind in ("person", "thing") else None)
    if found is None and unknown.scale:
        found = on_scale(g, thing, unknown.scale)
    elif found is None:
        exact = [c for c in g.scope.conditions if c in g.exact and not g.scope.rankings]
        given = {field.column for field in q.fields_of(exact) if field.node == node}
        is_open = unknown.kind == "thing"
        found = _any(g, node, given) if is_open else _of_kind(g, thing, unknown.kind, given)
    if found is None:
        word = unknown.scale.text if unknown.scale else _WORDS[unknown.kind]
        raise UnclearError(f'No column of {node.table.name} says "{word}". Name the one you mean.')
    thing.become(found)
    return thing


def answers(unknown: f.Wh, thing: Thing) -> bool:
    """Whether a column is of the kind that a question word asks for."""
    facet = thing.facet
    if facet is None or facet.flag:
        return False
    if unknown.scale:
        return bool(facet.direction_on(unknown.scale))
    is_named = facet.scale is None or thing.target is not None
    kinds = {
        "person": is_named or facet.names_people,
        "place": is_named or facet.is_a("rank"),  # "where did she finish"
        "time": facet.is_time or facet.is_a("time") or facet.is_a("planned"),
        "amount": thing.is_measure,
    }
    return kinds.get(unknown.kind, True)


def _named(g: Grounding, unknown: f.Wh) -> Thing | None:
    """A column that the question names and does not use: "who won bronze"."""
    idle = (thing for thing in g.mentioned if not (thing.is_used or thing.is_pinned))
    return next((thing for thing in idle if answers(unknown, thing)), None)


def _chosen(g: Grounding) -> Thing | None:
    """ "Which is taller, Ann or Bo?" asks for one of those."""
    choices = [c for c in g.scope.conditions if c in g.alternatives]
    if not choices or not g.scope.rankings:
        return None
    field = q.fields_of(choices[0])[0]
    return column(g, field.node, g.facet(field))


def _any(g: Grounding, node: q.JoinedTable, given: set[str]) -> Thing | None:
    """A bare "what" asks for a row by its name, or for the goods that it is about."""
    schema = g.schema(node)
    key = g.graph.goods_of(schema)
    if key and not schema.label and not g.verbs.isdisjoint(nouns("columns", "taking")):
        return column(g, node, schema.by_name[key.columns[0]])  # "what did Ann order?"
    g.strain(_UNSAID)
    if schema.label and given.isdisjoint(facet.name for facet in schema.label):
        return Thing(node)
    goods = [facet for facet in schema.facets if facet.is_goods and facet.name not in given]
    return column(g, node, goods[0]) if len(goods) == 1 and schema.own else None


def _of_kind(g: Grounding, thing: Thing, kind: str, given: set[str]) -> Thing | None:
    """The nearest person, time, place or amount that the question does not itself give."""
    own, options = g.schema(node_of(g, thing)), []
    for schema in dict.fromkeys([*map(g.schema, g.placed), *g.schemas]):
        for rank, facet in (
            schema.answering(kind) if g.graph.distance(own, schema) is not None else ()
        ):
            names = {each.name for each in ((facet,) if facet else schema.label)}
            if schema is not own or given.isdisjoint(names):
                options.append(
                    (-_PER_RANK * rank - _ELSEWHERE * (schema is not own), schema, facet)
                )
    if not options:
        return None
    node, facet = place(g, options, thing, kind)
    return column(g, node, facet) if facet else Thing(node)
