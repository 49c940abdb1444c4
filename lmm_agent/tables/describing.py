"""A query that runs as SQL, in words: the headings of its result, and how it was read."""

from __future__ import annotations

from collections.abc import Sequence

from lmm_agent.tables import query as q
from lmm_agent.tables.engine.wording import listing, say, spell

_LISTED_VALUES = 5


def describe(query: q.Query) -> str:
    """The query in English, with the keys that it follows."""
    nodes = _nodes(query)
    keys = dict.fromkeys(hop.key for node in nodes for hop in nodes[0].hops(node))
    joins = [
        say("join.key", child=k.child.name, columns=listing([*k.columns]), parent=k.parent.name)
        for k in keys
    ]
    reading = _Words(nodes if keys else ()).query(query)
    return say("join.reading", reading=reading, keys=listing(joins)) if joins else reading


def describe_condition(condition: q.Condition) -> str:
    """The condition in English, as it follows "where"."""
    nodes = _nodes(condition)
    return _Words(nodes if any(node.origin for node in nodes) else ()).condition(condition)


def heading(term: q.Term) -> str:
    return _Words().term(term)


def _nodes(whole: object) -> list[q.JoinedTable]:
    return list(dict.fromkeys(field.node for field in q.fields_of(whole, deep=True)))


class _Words:
    """With the ``joined`` nodes, each column is named with its table."""

    def __init__(self, joined: Sequence[q.JoinedTable] = ()) -> None:
        self._joined = joined

    def query(self, query: q.Query) -> str:
        text = say("program.select", outputs=listing([*map(self.term, query.outputs)]))
        if query.where != q.And():
            text = say("program.where", program=text, condition=self.condition(query.where))
        for name, fields in (("program.group_by", query.group_by), ("join.per", query.per)):
            if keys := [f for f in fields if f.column == q.ROW or q.Field(f.node) not in fields]:
                text = say(name, program=text, fields=listing([*map(self.term, keys)]))
        if query.having:
            tests = listing([*map(self.condition, query.having)])
            text = say("program.having", program=text, conditions=tests)
        for order in query.order_by[:1]:
            key = self.term(order.key)
            if query.limit is None:
                way = say(
                    f"program.{'descending' if order.is_descending else 'ascending'}", key=key
                )
                text = say("program.order_by", program=text, keys=way)
            else:
                end = "program.highest" if order.is_descending else "program.lowest"
                places = "" if query.limit == 1 else f"{query.limit} "
                text = say(end, program=text, places=places, key=key)
        return say("program.offset", query.offset, program=text) if query.offset else text

    def _table(self, node: q.JoinedTable) -> str:
        """A table that is reached in two ways goes by its key: "origin", "manager.manager"."""
        is_alone = all(other == node or other.table is not node.table for other in self._joined)
        if is_alone or node.origin is None or node.key is None:
            return node.table.name
        columns = "+".join(node.key.columns)
        if not node.is_parent:
            return say("join.referring", table=node.table.name, columns=columns)
        return f"{self._table(node.origin)}.{columns}"

    def term(self, term: q.Term) -> str:
        match term:
            case q.Field(node, q.ROW):
                return say("join.row", table=self._table(node))
            case q.Field(node, column, part):
                name = f"{self._table(node)}.{column}" if self._joined else column
                return say(f"field.{part}", column=name) if part else name
            case q.Aggregate(_, q.Field(node, q.ROW)):
                return say("join.rows", table=self._table(node))
            case q.Aggregate(function, of):
                return say(f"measure.{function}", field=self.term(of))
            case q.Share(of, meeting):
                whole = self.term(of)
                if meeting is None:
                    return say("measure.share", whole=whole)
                return say("measure.share_meeting", whole=whole, condition=self.condition(meeting))
            case q.Arithmetic(operation, left, right):
                return say(f"join.{operation}", left=self.term(left), right=self.term(right))
            case q.Query():
                return f"({self.query(term)})"
        return spell(term)

    def condition(self, condition: q.Condition) -> str:
        match condition:
            case q.And(parts):
                return listing([*map(self.condition, parts)])
            case q.Or(parts):
                return f"({' or '.join(map(self.condition, parts))})"
            case q.Not(part):
                return self._denial(part)
            case q.OneOf(field, q.Query() as inner, False) if _only_picks(field, inner):
                return self._some(field, inner)
            case q.Compare(left, operator, right):
                return say(f"operator.{operator}", field=self.term(left), value=self.term(right))
            case q.Matches(field, how, text):
                return say(f"join.{how}", field=self.term(field), text=text)
            case q.Filled(field, is_negated):
                name = "exists" if field.column == q.ROW else "empty" if is_negated else "filled"
                return say(f"join.{name}", field=self.term(field))
            case q.OneOf(field, values, is_negated):
                name = "operator.ne" if is_negated else "operator.eq"
                return say(name, field=self.term(field), value=self._choices(values))
        return say("join.beside", place=condition.where, condition=self.condition(condition.anchor))

    def _tests(self, query: q.Query) -> str:
        """What an inner query asks of the rows that it picks."""
        parts = query.where.parts if isinstance(query.where, q.And) else (query.where,)
        tests = [part for part in parts if not _is_existence(part)] or parts
        return listing([*map(self.condition, (*tests, *query.having))])

    def _some(self, field: q.Field, query: q.Query) -> str:
        if field.column != q.ROW:
            return say("join.some", field=self.term(field), condition=self._tests(query))
        return f"({self._tests(query)})" if query.where != q.And() else self._tests(query)

    def _denial(self, part: q.Condition) -> str:
        match part:
            case q.OneOf(field, q.Query() as inner, False) if _only_picks(field, inner):
                if _is_existence(inner.where) and not inner.having:
                    return self._denial(inner.where)
                if field.column != q.ROW:
                    return say("join.none", field=self.term(field), condition=self._tests(inner))
                name = "join.not" if inner.having else "join.unmatched"
                return say(name, condition=self._tests(inner))
            case q.Filled(row, False) if _is_existence(part):
                return say("join.absent", field=self.term(row))
        return say("join.not", condition=self.condition(part))

    def _choices(self, values: tuple[q.Constant, ...] | q.Query) -> str:
        if isinstance(values, q.Query):
            return say("join.among", query=self.term(values))
        more = [say("word.more", len(values) - _LISTED_VALUES)] * (len(values) > _LISTED_VALUES)
        return " or ".join([*map(spell, values[:_LISTED_VALUES]), *more])


def _is_existence(condition: q.Condition) -> bool:
    return isinstance(condition, q.Filled) and condition.field.column == q.ROW


def _only_picks(field: q.Field, query: q.Query) -> bool:
    """Whether the query gives that same field, of the rows or groups that pass some tests."""
    is_tested = query.where != q.And() or bool(query.having)
    is_plain = query.limit is None and not query.per and query.group_by in ((), (field,))
    return is_tested and is_plain and query.outputs == (field,)
