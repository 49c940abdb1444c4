"""Turns what was said in a scope into conditions, now that all of it is known."""

from __future__ import annotations

import operator
from collections import defaultdict
from dataclasses import replace
from typing import Any

from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.modifiers import OPPOSITE
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.placing import column, identity, key_of, node_of
from lmm_agent.tables.grounding.scope import Grounding, GroupTest, Ranking, Scope, Thing

_MOST_RANKINGS = 4  # each holds all those before it, so the query doubles with every one


def close(g: Grounding, scope: Scope, focus: Thing) -> list[q.Condition]:
    """The scope's conditions, with each of its group tests and rankings as one more."""
    if len(scope.rankings) > _MOST_RANKINGS:
        raise UnclearError(f"It ranks in over {_MOST_RANKINGS} ways at once. Ask one at a time.")
    plain = _reconciled(g, [*dict.fromkeys(scope.conditions)], focus)
    conditions = [*plain, *(_tested(g, test, plain) for test in scope.tests)]
    for ranking in reversed(scope.rankings):
        conditions.append(_ranked(g, ranking, conditions))
    return conditions


def among(g: Grounding, thing: Thing, conditions: list[q.Condition]) -> q.Condition:
    """That some row which belongs to the thing meets the conditions."""
    key = key_of(g, thing)
    return q.OneOf(key, q.Query((key,), q.all_of(conditions)))


def varies(g: Grounding, thing: Thing, about: object) -> bool:
    """Whether one such thing may have several rows of what a term or a condition is about."""
    node, fields, target = node_of(g, thing), q.fields_of(about), thing.target
    if thing.facet is None or (thing.facet.is_unique and not getattr(thing.value, "part", "")):
        return not all(node.determines(field.node) for field in fields)
    return not all(x == thing.value or (target and target.determines(x.node)) for x in fields)


def either(conditions: list[q.Condition]) -> q.Condition:
    """Their disjunction, as one list of values if they are all of one column."""
    lists = [c for c in conditions if isinstance(c, q.OneOf) and not c.is_negated]
    values = [c.values for c in lists if isinstance(c.values, tuple)]
    if len(values) < len(conditions) or len({c.field for c in lists}) > 1:
        return q.any_of(conditions)
    return q.OneOf(lists[0].field, tuple(dict.fromkeys(v for each in values for v in each)))


def _reconciled(g: Grounding, conditions: list[q.Condition], focus: Thing) -> list[q.Condition]:
    """No row is in Paris and in Rome. So each holds of some row of one thing, or either does."""
    by_fields: dict[frozenset[q.Field], list[q.Condition]] = defaultdict(list)
    for condition in conditions:
        by_fields[frozenset(q.fields_of(condition))].append(condition)
    conflicts = [rivals for rivals in by_fields.values() if len(rivals) > 1 and _exclude(g, rivals)]
    rest = [c for c in conditions if not any(c in rivals for rivals in conflicts)]
    reconciled = list(rest)
    for rivals in conflicts:
        is_list = g.exact.issuperset(rivals) and not g.wants_both  # "teams from Paris and Rome"
        things = (t for t in (focus.owner, focus, focus.attribute) if t and not t.is_measure)
        holders = (t for t in things if varies(g, t, rivals) and (t.is_rows or not is_list))
        if thing := next(holders, None):
            shared = [c for c in rest if varies(g, thing, c)]
            reconciled += (_of_some_row(g, thing, rival, shared) for rival in rivals)
        elif any(getattr(rival, "is_negated", False) for rival in rivals):
            reconciled += rivals
        else:
            g.contrasts.append(rivals)
            reconciled.append(either(rivals))
    return reconciled


def _of_some_row(
    g: Grounding, thing: Thing, test: q.Condition, shared: list[q.Condition]
) -> q.Condition:
    if isinstance(test, q.OneOf) and test.is_negated:  # "from Paris but not from Rome" has none
        return q.Not(among(g, thing, [replace(test, is_negated=False), *shared]))
    return among(g, thing, [test, *shared])


def _exclude(g: Grounding, conditions: list[q.Condition]) -> bool:
    """Whether no one row is meant to meet these, which are all about the same columns."""
    lists = [c for c in conditions if isinstance(c, q.OneOf) and isinstance(c.values, tuple)]
    if {test.is_negated for test in lists} == {True, False}:
        return len(conditions) == 2 and not g.exact.isdisjoint(conditions)
    if g.exact.issuperset(conditions):
        shared = set.intersection(*({*c.values} for c in lists)) if lists else None  # type: ignore[misc]
        return not shared and not isinstance(conditions[0], q.Or)
    tests = [c for c in conditions if isinstance(c, q.Compare) and isinstance(c.right, int | float)]
    lows: list[Any] = [(c.right, c.operator == "gt") for c in tests if c.operator in ("gt", "ge")]
    highs: list[Any] = [
        (c.right, -(c.operator == "lt")) for c in tests if c.operator in ("lt", "le")
    ]
    return bool(lows and highs) and max(lows) > min(highs)


def _subject_of(g: Grounding, thing: Thing, figure: q.Term) -> Thing:
    """What a figure is worked out for. Rows have no figure of their own, but their names have."""
    while thing.is_measure and thing.owner:
        thing = thing.owner
    node, owner = node_of(g, thing), thing.owner
    is_below = not all(node.determines(field.node) for field in q.fields_of(figure))
    if not (thing.is_rows or thing.is_measure or thing.is_pinned):
        return owner if is_below and owner and owner.is_rows and owner.node == node else thing
    if is_below:
        return thing if thing.is_rows else Thing(node)
    if thing.attribute or (thing.facet and not thing.is_pinned):
        return thing.attribute or thing
    label = g.schema(node).label
    named = (t for t in g.mentioned if t.facet and not (t.is_measure or t.is_pinned))
    if found := next(named, column(g, node, label[0]) if len(label) == 1 else None):
        return found
    if thing.facet and not thing.is_measure:  # "which shop sold more, Ayr or Rye?"
        return thing
    raise UnclearError("It is not clear what the figure is wanted for. Name a column.")


def _tested(g: Grounding, test: GroupTest, plain: list[q.Condition]) -> q.Condition:
    first, *others = test.tests
    subject = _subject_of(g, test.subject, first.left)
    key, keys = key_of(g, subject), tuple(identity(g, subject))
    where = q.all_of([*test.where, *(c for c in plain if varies(g, subject, c))])
    groups = q.Query((key,), where, group_by=keys, having=tuple(test.tests))
    is_count = "count" in getattr(first.left, "function", "") and isinstance(
        first.right, int | float
    )
    may_have_none = subject.is_rows or subject.target or where != q.And()
    if (
        is_count
        and may_have_none
        and not others
        and getattr(operator, first.operator)(0, first.right)
    ):
        failing: Any = OPPOSITE[first.operator]  # what has none has fewer than 2, but is no group
        return q.Not(q.OneOf(key, replace(groups, having=(replace(first, operator=failing),))))
    return q.OneOf(key, groups)


def ranked_key(g: Grounding, ranking: Ranking) -> tuple[q.Term, Thing | None]:
    """What a ranking goes by and, if that is a figure, the thing of which each has one."""
    key: Any = ranking.key
    subject, node = ranking.subject, node_of(g, ranking.subject)
    if key is None:
        raise UnclearError("It is not clear what is to be ranked. Name a column.")
    if subject.is_rows and subject.is_person and (people := g.schema(node).people):
        subject = column(g, node, people)
    if not q.is_figure(key):
        function: Any = next((name for name in ("sum", "mean") if name in g.adverbs), ranking.over)
        if not function or subject.is_measure or not varies(g, subject, key):
            return key, None
        key = q.Aggregate(function, key)
    return key, _subject_of(g, subject, key)


def _ranked(g: Grounding, ranking: Ranking, conditions: list[q.Condition]) -> q.Condition:
    key: Any
    key, group = ranked_key(g, ranking)
    where, form, subject = q.all_of(conditions), ranking.form, group or ranking.subject
    is_own = group is None and (subject.is_measure or not varies(g, subject, key))
    if is_own and (form.count, form.offset) == (1, 0) and q.fields_of(key)[0].column:
        best = q.Aggregate("max" if ranking.is_descending else "min", key)
        return q.Compare(key, "eq", q.Query((best,), where))
    keys, order = tuple(identity(g, subject)), (q.Order(key, ranking.is_descending),)
    own = key_of(g, subject)
    top = q.Query((own,), where, order_by=order, limit=form.count, offset=form.offset)
    return q.OneOf(own, replace(top, group_by=keys) if group else top)
