"""A query that runs as SQL, in words: the headings of its result, and how it was read."""

from __future__ import annotations

from lmm_agent.tables import query as q
from lmm_agent.tables.engine.wording import listing, say, spell

_LISTED_VALUES = 5


def describe(query: q.Query) -> str:
    """The query in English, with the keys that it follows."""
    nodes = dict.fromkeys(field.node for field in q.fields_of(query, deep=True))
    first = next(iter(nodes))
    keys = dict.fromkeys(hop.key for node in nodes for hop in first.hops(node))
    joins = [
        say("join.key", child=k.child.name, columns=listing([*k.columns]), parent=k.parent.name)
        for k in keys
    ]
    reading = _Words(is_qualified=bool(keys)).query(query)
    return say("join.reading", reading=reading, keys=listing(joins)) if joins else reading


def describe_condition(condition: q.Condition) -> str:
    """The condition in English, as it follows "where"."""
    is_joined = any(field.node.origin for field in q.fields_of(condition, deep=True))
    return _Words(is_qualified=is_joined).condition(condition)


def heading(term: q.Term) -> str:
    return _Words(is_qualified=False).term(term)


class _Words:
    def __init__(self, *, is_qualified: bool) -> None:
        self._is_qualified = is_qualified

    def query(self, query: q.Query) -> str:
        words = [listing([self.term(term) for term in query.outputs])]
        if query.where != q.And():
            words.append(say("join.where", condition=self.condition(query.where)))
        for name, fields in (("groups", query.group_by), ("per", query.per)):
            keys = [f for f in fields if f.column == q.ROW or q.Field(f.node) not in fields]
            words += [say(f"join.{name}", keys=listing([*map(self.term, keys)]))] * bool(keys)
        words += (say("join.having", condition=self.condition(c)) for c in query.having)
        for order in query.order_by[:1]:
            end = "greatest" if order.is_descending else "least"
            template = "join.sorted" if query.limit is None else "join.top"
            place = say("join.after", query.offset) if query.offset else ""
            key = self.term(order.key)
            words.append(say(template, query.limit or 0, end=end, key=key) + place)
        return " ".join(words)

    def term(self, term: q.Term) -> str:
        match term:
            case q.Field(node, q.ROW):
                return node.table.name
            case q.Field(node, column, part):
                name = f"{node.table.name}.{column}" if self._is_qualified else column
                return say(f"field.{part}", column=name) if part else name
            case q.Aggregate(_, q.Field(node, q.ROW)):
                return say("join.rows", table=node.table.name)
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
                return say("join.not", condition=self.condition(part))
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

    def _choices(self, values: tuple[q.Constant, ...] | q.Query) -> str:
        if isinstance(values, q.Query):
            return say("join.among", query=self.term(values))
        more = [say("word.more", len(values) - _LISTED_VALUES)] * (len(values) > _LISTED_VALUES)
        return " or ".join([*map(spell, values[:_LISTED_VALUES]), *more])
