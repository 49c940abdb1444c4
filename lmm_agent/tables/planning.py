"""Makes a workflow of a query on one table, where the bitmaps can run it."""

from __future__ import annotations

from typing import Any

from lmm_agent.tables import query as q
from lmm_agent.tables.engine import workflow as wf


class _NeedsSqlError(Exception):
    pass


def to_workflow(query: q.Query) -> wf.Workflow | None:
    """The same query for the bitmaps, or None if it takes a join or anything else they lack."""
    nodes = {field.node for field in q.fields_of(query, deep=True)}
    if len(nodes) != 1 or not nodes.pop().table.is_held:
        return None
    try:
        return _workflow(query)
    except _NeedsSqlError:
        return None


def _workflow(query: q.Query) -> wf.Workflow:
    where, first = _condition(query.where), query.outputs[0]
    if query.per:
        raise _NeedsSqlError
    if isinstance(first, q.Arithmetic) and len(query.outputs) == 1 and not query.group_by:
        if first.operation == "product" or not (_is_whole(first.left) and _is_whole(first.right)):
            raise _NeedsSqlError
        sides = (s if isinstance(s, q.Query) else q.Query((s,)) for s in (first.left, first.right))
        return wf.Workflow(wf.Combine(first.operation, *map(_workflow, sides)), where)
    select = wf.Select(
        tuple(map(_output, query.outputs)),
        distinct=query.is_distinct,
        group_by=tuple(map(_field, query.group_by)),
        having=tuple(wf.Having(_output(c.left), c.operator, _other(c.right)) for c in query.having),
        order_by=tuple(wf.Order(_key(o.key), o.is_descending) for o in query.order_by),
        limit=query.limit,
        offset=query.offset,
        ties=query.limit == 1,
    )
    return wf.Workflow(select, where)


def _is_whole(side: q.Term) -> bool:
    return isinstance(side, q.Query | q.Aggregate)


def _field(field: q.Term) -> wf.Field:
    if not isinstance(field, q.Field) or field.column == q.ROW:
        raise _NeedsSqlError
    if field.part == "number":
        return wf.NumberIn(field.column)
    return wf.DatePart(field.column, field.part) if field.part else field.column


def _is_row(term: q.Term) -> bool:
    return isinstance(term, q.Field) and term.column == q.ROW


def _output(term: q.Term) -> Any:
    if isinstance(term, q.Aggregate):
        return (
            wf.Aggregate("count")
            if _is_row(term.of)
            else wf.Aggregate(term.function, _field(term.of))
        )
    if isinstance(term, q.Share):
        if term.of.function != "sum" and not (term.of.function == "count" and _is_row(term.of.of)):
            raise _NeedsSqlError
        return wf.Share(_condition(term.meeting) if term.meeting else None, _output(term.of).field)
    return _field(term)


def _key(term: q.Term) -> Any:
    return wf.Position() if _is_row(term) else _output(term)


def _other(term: q.Term) -> Any:
    if isinstance(term, q.Arithmetic | q.Aggregate | q.Share):
        raise _NeedsSqlError
    if isinstance(term, q.Field):
        return wf.Cell(_field(term))
    return _workflow(term) if isinstance(term, q.Query) else term


def _condition(condition: q.Condition) -> wf.Condition:
    match condition:
        case q.And(parts) | q.Or(parts):
            kind = wf.And if isinstance(condition, q.And) else wf.Or
            return kind(tuple(map(_condition, parts)))
        case q.Not(part):
            return wf.Not(_condition(part))
        case q.Compare(left, operator, right):
            return wf.Compare(_field(left), operator, _other(right))
        case q.Matches(field, how, text):
            return wf.Matches(field.column, how, text)
        case q.Beside(where, anchor):
            return wf.Beside(where, _condition(anchor))
    return _test(condition)


def _test(test: q.OneOf | q.Filled) -> wf.Condition:
    field, empty = _field(test.field), wf.Empty(test.field.column)
    if isinstance(test, q.Filled):
        return empty if test.is_negated else wf.Not(empty)
    if isinstance(test.values, q.Query):
        among = wf.OneOf(field, _workflow(test.values))
        return wf.And((wf.Not(among), wf.Not(empty))) if test.is_negated else among
    if not test.is_negated:
        return wf.OneOf(field, test.values)
    others = tuple(wf.Compare(field, "ne", value) for value in test.values)
    return others[0] if len(others) == 1 else wf.And(others)
