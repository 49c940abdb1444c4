"""A question as a query over a catalogue: what a form becomes once its words are grounded.

The tables of a question form a tree of ``JoinedTable``s, linked by keys. A query has a row for each
combination of the nodes that it shows, groups or sorts by. A condition on any other node asks only
that some such row exists, so it never repeats a row. ``planning`` and ``sql`` run a query.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from datetime import date
from functools import cache
from typing import Literal, TypeAlias

from lmm_agent.tables.catalogue import ForeignKey, TableSchema
from lmm_agent.tables.engine.workflow import Function, Operator, Part, Place

Constant: TypeAlias = str | int | float | bool | date

ROW = ""
"""In the place of a column's name: the row itself. It sorts by its place in the table."""


@dataclass(frozen=True, slots=True)
class JoinedTable:
    """A table, as reached by a ``key`` from its ``origin``. It may be that key's parent."""

    table: TableSchema
    origin: JoinedTable | None = None
    key: ForeignKey | None = None
    is_parent: bool = False

    def step(self, key: ForeignKey, *, to_parent: bool) -> JoinedTable:
        """The node one key away, which is the origin if that is the way back."""
        if self.origin is not None and key == self.key and to_parent != self.is_parent:
            return self.origin
        return JoinedTable(key.parent if to_parent else key.child, self, key, to_parent)

    def hops(self, other: JoinedTable) -> list[JoinStep]:
        """The way to another node of the same tree."""
        up, down = _lineage(self), _lineage(other)
        while up and down and up[-1] == down[-1]:
            del up[-1], down[-1]
        back = [JoinStep(n, n.origin, n.key, not n.is_parent) for n in up if n.origin and n.key]
        return back + [
            JoinStep(n.origin, n, n.key, n.is_parent) for n in down[::-1] if n.origin and n.key
        ]

    def determines(self, other: JoinedTable) -> bool:
        """Whether each of its rows has at most one row of the other."""
        return all(hop.to_parent for hop in self.hops(other))


@dataclass(frozen=True, slots=True)
class JoinStep:
    start: JoinedTable
    end: JoinedTable
    key: ForeignKey
    to_parent: bool


@dataclass(frozen=True, slots=True)
class Field:
    """A column, a ``part`` of its dates, or with "number" the first number in its texts."""

    node: JoinedTable
    column: str = ROW
    part: Part | Literal["", "number"] = ""


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """Of two cells or two figures. The operations are those of a workflow's ``Combine``."""

    operation: Literal["difference", "gap", "ratio", "percent", "change", "product"]
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A figure for each group, in which no row counts twice. Of a ``Query``, one over its rows."""

    function: Function
    of: Field | Arithmetic | Query


@dataclass(frozen=True, slots=True)
class Share:
    """The percentage of a count or sum that ``meeting`` has, or else that the group has."""

    of: Aggregate
    meeting: Condition | None = None


@dataclass(frozen=True, slots=True)
class Compare:
    left: Term
    operator: Operator
    right: Term


@dataclass(frozen=True, slots=True)
class OneOf:
    """The cell is among ``values`` or, if ``is_negated``, is filled and is not."""

    field: Field
    values: tuple[Constant, ...] | Query
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class Matches:
    field: Field
    how: Literal["contains", "starts", "ends"]
    text: str


@dataclass(frozen=True, slots=True)
class Filled:
    """The cell is filled or, if ``is_negated``, empty. Of ``ROW``, that there is such a row."""

    field: Field
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class Beside:
    """As in a workflow. Only a table that is held has an order of rows."""

    where: Place
    anchor: Condition


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Not:
    """Every row that does not meet ``part``, those with an empty cell included."""

    part: Condition


@dataclass(frozen=True, slots=True)
class Order:
    key: Term
    is_descending: bool = False


@dataclass(frozen=True, slots=True)
class Query:
    """SQL's SELECT, with the rules of a workflow's ``Select`` for empty cells.

    With a ``limit`` of 1, all that tie are kept. Inside a comparison, a query gives one value: with
    ``per``, that for the rows which share those fields with the row that is compared.
    """

    outputs: tuple[Term, ...]
    where: Condition = And()
    _: KW_ONLY
    group_by: tuple[Field, ...] = ()
    having: tuple[Compare, ...] = ()
    order_by: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0
    is_distinct: bool = False
    per: tuple[Field, ...] = ()


Term: TypeAlias = Field | Arithmetic | Aggregate | Share | Query | Constant
Condition: TypeAlias = Compare | OneOf | Matches | Filled | Beside | And | Or | Not


def all_of(parts: list[Condition]) -> Condition:
    flat = (p for part in parts for p in (part.parts if isinstance(part, And) else (part,)))
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else And(distinct)


def any_of(parts: list[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else Or(tuple(parts))


def parts_of(whole: object, *, deep: bool = False) -> Iterator[object]:
    """A term or condition, and every one within it. Only if ``deep``, those of inner queries."""
    stack = [whole]
    while stack:
        part = stack.pop()
        kind: type = type(part)
        if kind is tuple or kind is list:
            stack += part[::-1]  # type: ignore[index]
        elif (names := _within(kind)) is not None:
            yield part
            if deep or kind is not Query:
                stack += [getattr(part, name) for name in names]


@cache
def _within(kind: type) -> tuple[str, ...] | None:
    """The attributes that may hold parts, the last first. None for what is no part itself."""
    if not is_dataclass(kind):
        return None
    return () if kind is Field else tuple(field.name for field in fields(kind))[::-1]


def fields_of(whole: object, *, deep: bool = False) -> list[Field]:
    return [part for part in parts_of(whole, deep=deep) if isinstance(part, Field)]


def is_of_own_rows(query: Query) -> bool:
    """Whether it reads a table that has only the caller's rows."""
    return any(found.node.table.is_own for found in fields_of(query, deep=True))


def is_figure(term: Term) -> bool:
    """Whether the term has one value for a group of rows."""
    return any(isinstance(part, Aggregate | Share) for part in parts_of(term))


def _lineage(node: JoinedTable) -> list[JoinedTable]:
    return [node, *_lineage(node.origin)] if node.origin else [node]
