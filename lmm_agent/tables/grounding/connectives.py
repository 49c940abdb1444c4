"""What "and", "or" and "not" say of a thing."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.modifiers import OPPOSITE
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.closing import among, close, either, varies
from lmm_agent.tables.grounding.placing import column, node_of
from lmm_agent.tables.grounding.question_words import resolve
from lmm_agent.tables.grounding.scope import Grounding, Thing, restrict


@restrict.register
def _all(form: f.And | f.Several, g: Grounding, thing: Thing) -> None:
    for part in form.parts:
        restrict(part, g, thing)


@restrict.register
def _noted(form: f.Order | f.Adverb, g: Grounding, thing: Thing) -> None:
    """These bear on the whole question, so ``asking`` sees to them."""
    if isinstance(form, f.Order):
        g.orders.append(form)


@restrict.register
def _any(form: f.Or, g: Grounding, thing: Thing) -> None:
    was_pinned, choices = thing.is_pinned, []
    for part in form.parts:
        thing.is_pinned = was_pinned
        choices.append(_said(part, g, thing))
    is_exact = g.exact.issuperset(choices)
    g.add(either(choices), is_exact=is_exact)
    if is_exact:
        g.alternatives.add(either(choices))


def _said(form: f.Form, g: Grounding, thing: Thing) -> q.Condition:
    with g.nested() as scope:
        restrict(form, g, thing)
        conditions = close(g, scope, thing)
    if not conditions:
        raise UnclearError(f'The table does not say which rows are "{english(form)}".')
    return q.all_of(conditions)


@restrict.register
def _not(form: f.Not, g: Grounding, thing: Thing) -> None:
    """Who "never bought a laptop" has no such row. A row that is "not red" has another cell."""
    was_pinned = thing.is_pinned
    denied = _said(form.part, g, thing)
    is_own, thing.is_pinned = thing.is_pinned and not was_pinned, was_pinned
    is_deed = isinstance(form.part, f.Join) and form.part.relation.verb not in ("", "be")
    if not g.graph.is_joined and (is_deed or thing.unknown == f.Wh("person")):
        is_deed = _as_doer(g, thing)
    subject = thing.owner if thing.owner and (thing.is_measure or thing.owner.is_rows) else thing
    is_entity = subject.is_rows or (is_deed and not (subject.is_measure or was_pinned))
    is_unjoined = isinstance(denied, q.Filled) and not denied.field.column  # "with no author"
    if is_entity and not is_own and (is_unjoined or varies(g, subject, denied)):
        if subject.target and subject.facet and subject.facet.is_key:  # ids that no row here has
            (hop,) = node_of(g, subject).hops(subject.target)
            key = g.schema(hop.end).by_name[hop.key.parent_columns[0]]
            subject.become(column(g, hop.end, key))
        g.add(q.Not(among(g, subject, [denied])))
    else:
        g.add(_opposite(denied))


def _as_doer(g: Grounding, thing: Thing) -> bool:
    """In a table with several rows for each person or stock, a deed is theirs and not a row's."""
    if thing.unknown == f.Wh("person"):
        resolve(g, thing)
    node = node_of(g, thing)
    schema = g.schema(node)
    if thing.is_rows and schema.subject and (thing.sense is None or not schema.people):
        thing.become(column(g, node, schema.subject))
    return True


def _opposite(condition: q.Condition) -> q.Condition:
    """Of a test on a cell, the other filled cells."""
    is_listed = isinstance(condition, q.OneOf) and isinstance(condition.values, tuple)
    if isinstance(condition, q.OneOf | q.Filled) and condition.field.column:
        if is_listed or isinstance(condition, q.Filled):
            return replace(condition, is_negated=not condition.is_negated)
    elif isinstance(condition, q.Compare) and (condition.operator, condition.right) != ("ne", 0):
        operator: Any = OPPOSITE[condition.operator]
        return replace(condition, operator=operator)
    return q.Not(condition)
