"""The state of one attempt to ground a form, and the two functions that every rule extends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import singledispatch
from math import inf
from typing import Literal, TypeVar

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.graph import Graph
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import nouns

T = TypeVar("T")

Role = Literal["asked", "owner", "object", "operand", "group"]
"""Where a noun phrase stands: it is asked for, follows "of", a verb or "each", or is counted."""

Doubt = Role | Literal["verb", "bare verb", "light", "bare light", "relation", "amount", "column"]
"""Why a word has no meaning of its own in a query.

It is an unknown noun in some role; an unknown or a light verb, with an object or bare; a relation
that is lost; or the name of a column that nothing uses.
"""

IDLE = 0.6
"""What it costs that a column is named and not used."""

WINDOW = 0.8
"""How far behind the best a choice may be, and still be tried."""


@dataclass(slots=True, eq=False)
class Thing:
    """What a noun phrase stands for: the rows of a node, a ``value`` of each, or a figure.

    A column that is a key has the node that it names as its ``target``. A question word has no node
    until its modifiers give it one. A thing ``is_used`` once a condition or an output has it, and
    ``is_pinned`` if the question gives its value. It ``is_described`` if its own modifiers pick
    out rows, as in "the team that won".
    """

    node: q.JoinedTable | None = None
    value: q.Term | None = None
    facet: LinkableColumn | None = None
    text: str = ""
    sense: SchemaSense | None = None
    target: q.JoinedTable | None = None
    unknown: f.Wh | None = None
    owner: Thing | None = None
    attribute: Thing | None = None
    named_by: LinkableColumn | None = None
    amount: LinkableColumn | None = None
    is_person: bool = False
    is_owner: bool = False
    is_tallied: bool = False
    is_used: bool = False
    is_pinned: bool = False
    is_distinct: bool = False
    is_described: bool = False

    @property
    def place(self) -> q.JoinedTable | None:
        """The node that has its attributes."""
        return self.target or self.node

    @property
    def is_rows(self) -> bool:
        return self.value is None

    @property
    def is_figure(self) -> bool:
        parts = () if isinstance(self.value, q.Field | None) else q.parts_of(self.value)
        return any(isinstance(part, q.Aggregate | q.Share | q.Query) for part in parts)

    @property
    def is_measure(self) -> bool:
        """Whether it is an amount or a figure, and so no subject of anything."""
        is_computed = self.is_figure or isinstance(self.value, q.Arithmetic)
        return is_computed or bool(self.facet and self.facet.is_amount and not self.target)

    @property
    def is_quotient(self) -> bool:
        """Whether it is like a speed, which has the ``facet`` of a distance and no total."""
        return self.sense is not None and self.sense.is_divided

    @property
    def is_flow(self) -> bool:
        """Whether its name alone means its total, as "revenue" does."""
        if self.is_quotient:
            return False
        is_made = self.sense is not None and bool(self.sense.factor or self.sense.sign)
        return is_made or bool(self.facet and self.facet.is_a("flow"))

    @property
    def is_said_as_flow(self) -> bool:
        """The same, or its column adds up and the question calls it so: "spend", of an "amount"."""
        is_said = term_of(self.text) in nouns("columns", "flow")
        return self.is_flow or bool(is_said and self.facet and self.facet.adds_up)

    @property
    def is_of_each_row(self) -> bool:
        """Whether it is like "the prices of the products", which are not to be added up."""
        return self.owner is not None and self.owner.is_rows and self.owner.sense is not None

    def become(self, other: Thing) -> None:
        """Settle what a question word stands for."""
        self.is_person = self.unknown == f.Wh("person")
        self.node, self.value, self.facet = other.node, other.value, other.facet
        self.sense, self.target, self.unknown, other.is_used = other.sense, other.target, None, True


@dataclass(slots=True, eq=False)
class Ranking:
    """Only the first of the ``subject`` are wanted. ``over`` is a key's function, in groups."""

    subject: Thing
    key: q.Term | None
    is_descending: bool
    form: f.Superlative
    over: str = ""


@dataclass(slots=True, eq=False)
class GroupTest:
    """A bound on a figure of each ``subject``, over the rows that meet ``where``."""

    subject: Thing
    tests: list[q.Compare]
    where: list[q.Condition]


@dataclass(slots=True, eq=False)
class Scope:
    """What has been said of one set of rows. ``exact`` conditions each give a column's value."""

    conditions: list[q.Condition] = field(default_factory=list)
    tests: list[GroupTest] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)

    def absorb(self, other: Scope) -> None:
        self.conditions += other.conditions
        self.tests += other.tests
        self.rankings += other.rankings


@dataclass(slots=True, eq=False)
class Grounding:
    """One attempt. ``forced`` picks other options than the best at some of its ``choices``.

    ``doubts`` are words that were given no meaning of their own, and ``notes`` tell the asker what
    was assumed. ``exact`` has the conditions that give a column's value, and ``contrasts`` the
    lists of such that name several values of one column. ``spent`` are the names and numbers that
    have been put to use, and ``verbs`` the terms of the verbs so far.
    Of the ``score`` that was lost, ``strained`` is for signs of a misreading,
    and ``spare`` for columns that only stand for their rows.
    """

    graph: Graph
    schemas: Sequence[Schema]
    adverbs: Mapping[str, str]
    forced: Mapping[int, int]
    score: float = 0.0
    strained: float = 0.0
    spare: float = 0.0
    choices: list[tuple[float, list[float]]] = field(default_factory=list)
    placed: list[q.JoinedTable] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    subject: Thing | None = None
    relation: f.Relation | None = None
    mentioned: list[Thing] = field(default_factory=list)
    groups: list[tuple[Thing, str]] = field(default_factory=list)
    orders: list[f.Order] = field(default_factory=list)
    exact: set[q.Condition] = field(default_factory=set)
    alternatives: set[q.Condition] = field(default_factory=set)
    contrasts: list[list[q.Condition]] = field(default_factory=list)
    doubts: list[tuple[Doubt, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    spent: set[f.Form] = field(default_factory=set)
    verbs: set[str] = field(default_factory=set)
    wants_both: bool = False
    wants_distinct: bool = False
    is_contrasting: bool = False

    def choose(self, options: Sequence[tuple[float, T]]) -> T:
        """The best of some scored options, unless this attempt is to try another."""
        ranked = sorted(options, key=lambda option: -round(option[0], 6))
        ranked = [option for option in ranked if option[0] >= ranked[0][0] - WINDOW]
        score, chosen = ranked[min(self.forced.get(len(self.choices), 0), len(ranked) - 1)]
        self.choices.append((self.score, [score for score, _ in ranked]))
        self.score += score
        return chosen

    def take(self, count: int) -> None:
        """The first few options of the last choice were taken together, so none is a rival."""
        scores = self.choices[-1][1]
        scores[1:count] = [-inf] * len(scores[1:count])

    def strain(self, cost: float) -> None:
        """Count against this attempt something that no well-read question would need."""
        self.score, self.strained = self.score - cost, self.strained + cost

    def schema(self, node: q.JoinedTable) -> Schema:
        return self.graph.schemas[node.table]

    def facet(self, field: q.Field) -> LinkableColumn:
        return self.schema(field.node).by_name[field.column]

    def add(self, condition: q.Condition, *, is_exact: bool = False) -> None:
        self.scope.conditions.append(condition)
        if is_exact:
            self.exact.add(condition)

    @contextmanager
    def nested(self) -> Iterator[Scope]:
        outer, self.scope = self.scope, Scope()
        try:
            yield self.scope
        finally:
            self.scope = outer

    @contextmanager
    def under(self, subject: Thing | None, relation: f.Relation | None) -> Iterator[None]:
        """While the object of a relation is grounded."""
        outer, self.subject, self.relation = (self.subject, self.relation), subject, relation
        try:
            yield
        finally:
            self.subject, self.relation = outer


@singledispatch
def denote(form: f.Form, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    """The things that a noun phrase stands for, placed as ``near`` another as they can be."""
    raise UnclearError(f'It is not clear which rows or column "{english(form)}" means.')


@singledispatch
def restrict(modifier: f.Form, g: Grounding, thing: Thing) -> None:
    """Add to the scope what a modifier says of a thing."""
    raise UnclearError(f'It is not clear what "{english(modifier)}" is said of.')
