"""Inferring keys. A name proposes one, and the cells must bear it out.

Small whole numbers lie among any table's ids by chance, so cells alone propose a key only if they
are texts, or numbers that are too scattered for chance.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import regex
from numpy.typing import NDArray

from lmm_agent.language import wordlists
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import term_of
from lmm_agent.tables.catalogue import Catalogue, ForeignKey, TableSchema
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.keys.evidence import distinct, is_unique, share_found
from lmm_agent.tables.texts import Texts

NAMED_SHARE = 0.5
"""The least share of a column's values that its parent has, if its name points there."""
UNNAMED_SHARE = 0.9
FEWEST_TEXTS = 3
FEWEST_NUMBERS = 5
SCATTERED = 0.2
"""Ids are scattered if they are less than this share of the numbers in their range."""

_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\d+")

Words = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _End:
    """A column at one end of a possible key."""

    table: TableSchema
    column: Column

    @cached_property
    def words(self) -> Words:
        return _words(self.column.name)

    @cached_property
    def subject(self) -> Words:
        return subject_of(self.column.name)

    @cached_property
    def entity(self) -> Words:
        return entity_of(self.table)

    @cached_property
    def is_id(self) -> bool:
        return self.subject != self.words

    @cached_property
    def names_own_rows(self) -> bool:
        """Whether it is like "id", "customer_id" or "cust_no" in customers."""
        own = "".join(self.subject)
        names = ("".join(self.entity), *self.entity[-1:])
        is_short = self.is_id and any(name.startswith(own) for name in names)
        return is_short or own in names

    @cached_property
    def is_primary(self) -> bool:
        return self.table.primary_key == (self.column.name,)

    @cached_property
    def is_unique(self) -> bool:
        return is_unique(self.table, [self.column.name])

    @cached_property
    def cells(self) -> NDArray[Any]:
        return distinct(self.column)

    @cached_property
    def texts(self) -> frozenset[str] | Texts:
        return self.column.label_set()


def with_inferred_keys(catalogue: Catalogue) -> Catalogue:
    """The catalogue of one source, with a primary key and foreign keys wherever one shows."""
    tables = {
        table: table if table.primary_key else replace(table, primary_key=_primary_key(table))
        for table in catalogue.tables
    }
    keys = [replace(k, child=tables[k.child], parent=tables[k.parent]) for k in catalogue.keys]
    taken = {(key.child, name) for key in keys for name in key.columns}
    ends = [end for table in tables.values() for end in _ends(table)]
    parents = [end for end in ends if not end.table.is_view and _may_be_parent(end)]
    # A key of a key would be a second path to the same rows.
    parents = [end for end in parents if (end.table, end.column.name) not in taken]
    for child in ends:
        if (child.table, child.column.name) in taken or not (parent := _parent(child, parents)):
            continue
        own, theirs = (child.column.name,), (parent.column.name,)
        keys.append(ForeignKey(child.table, own, parent.table, theirs, "inferred"))
    return Catalogue(tuple(tables.values()), tuple(keys))


def subject_of(column: str) -> Words:
    """What it is the id of: "ship_country_code" gives "ship country", and "id" nothing."""
    words = _words(column)
    if not _vocabulary("ids").isdisjoint(words[-1:]):
        return words[:-1]
    return words if _vocabulary("leading_ids").isdisjoint(words[:1]) else words[1:]


def entity_of(table: TableSchema) -> Words:
    """What a row of the table is."""
    name = table.name if table.is_held else table.path[-1]
    return tuple(w for w in _words(name) if w not in _vocabulary("table_marks") and w.isalpha())


def is_named_after(column: Column, entity: Words) -> bool:
    """Whether its name says that each cell is one such thing, as "billed_customer_id" does."""
    words, subject = _words(column.name), subject_of(column.name)
    is_number = column.kind is Kind.INTEGER and subject == words
    subject = subject[:-1] if words[-1:] == ("name",) else subject
    if is_number:  # "orders" counts them, and "max_order" is no id
        return subject == entity and not _is_plural(column.name)
    return subject[-len(entity) :] == entity


def _ends(table: TableSchema) -> Iterator[_End]:
    for column in table.sample.columns:
        if column.kind in (Kind.INTEGER, Kind.TEXT, Kind.DATE) and column.problem is None:
            yield _End(table, column)


def _primary_key(table: TableSchema) -> tuple[str, ...]:
    """The table's own id or else its first column, if that is filled and tells the rows apart."""
    ends = list(_ends(table))
    first = [end for end in ends[:1] if end.column is table.sample.columns[0]]
    candidates = [
        *(end for end in ends if end.is_id and end.names_own_rows),
        *(end for end in first if end.is_id or end.names_own_rows or end.column.kind is Kind.TEXT),
    ]
    for end in candidates if len(table.sample) and not table.is_view else ():
        if end.column.present.all() and end.is_unique:
            return (end.column.name,)
    return ()


def _may_be_parent(end: _End) -> bool:
    is_name = end.column.kind is Kind.TEXT and end.words[-1:] == ("name",)
    return end.is_primary or end.names_own_rows or is_name


def _names_the_table(child: _End, parent: _End) -> bool:
    """orders.customer_id, orders.customer or flights.origin_airport, for customers and airports."""
    if not parent.entity or (child.table is parent.table and child.names_own_rows):
        return False
    joined = (term_of("".join(_WORD.findall(parent.table.name)).casefold()),)
    return is_named_after(child.column, parent.entity) or is_named_after(child.column, joined)


def _names_the_key(child: _End, parent: _End) -> bool:
    """flights.tailnum for planes.tailnum, but not one table's "id" or "name" for another's."""
    if not parent.is_primary or not parent.subject or parent.words == ("name",):
        return False
    if child.words[-len(parent.words) :] != parent.words:
        return False
    if child.words != parent.words or not child.is_primary:
        return child.table is not parent.table or child.is_id
    # Of two tables with one key, the parent is the one that it is named after.
    return parent.names_own_rows and not child.names_own_rows


def _names_a_role(child: _End, parent: _End) -> bool:
    """employees.manager_id for employees, tickets.assignee for users."""
    if not parent.is_primary or child.is_primary or not child.subject:
        return False
    roles = {child.subject[-1], "".join(child.subject)}
    if child.table is parent.table and roles & _vocabulary("own_kind"):
        return True
    is_staff = not _vocabulary("staff").isdisjoint(parent.entity[-1:])
    return is_staff and bool(roles & _vocabulary("staff_roles"))


def _has_telling_cells(child: _End, parent: _End) -> bool:
    """flights.dest for airports.faa."""
    if not parent.is_primary or child.is_primary or not len(parent.column):
        return False
    if child.column.kind is Kind.TEXT:
        is_telling = child.column.view is None and len(child.column.labels) >= FEWEST_TEXTS
        # Only a match among the samples is worth a question to the database.
        return is_telling and not parent.texts.isdisjoint(child.column.labels[:FEWEST_TEXTS])
    if child.column.kind is not Kind.INTEGER or not parent.table.is_complete:
        return False
    span = int(parent.cells[-1]) - int(parent.cells[0]) + 1
    return (
        child.is_id and len(parent.cells) < SCATTERED * span and len(child.cells) >= FEWEST_NUMBERS
    )


_RULES: tuple[tuple[Callable[[_End, _End], bool], float], ...] = (
    (_names_the_table, NAMED_SHARE),
    (_names_the_key, NAMED_SHARE),
    (_names_a_role, UNNAMED_SHARE),
    (_has_telling_cells, UNNAMED_SHARE),
)
"""Strongest first, each with the share of the child's values that the parent must have."""


def _parent(child: _End, parents: Sequence[_End]) -> _End | None:
    """The one parent that the strongest rule finds. If it finds two alike, there is no telling."""
    alike = [p for p in parents if p.column.kind is child.column.kind and p is not child]
    for proposes, least in _RULES:
        proposed = [parent for parent in alike if proposes(child, parent)]
        ranks = {
            parent: (parent.words == child.words, share, len(parent.entity), parent.is_primary)
            for parent in proposed
            if (share := share_found(child.cells, parent.table, parent.column.name)) >= least
            and parent.is_unique
        }
        if ranks:
            best = [parent for parent, rank in ranks.items() if rank == max(ranks.values())]
            return best[0] if len(best) == 1 else None
        if proposed and child.column.kind is not Kind.TEXT:
            return None
    return None


@lru_cache(maxsize=4096)
def _words(name: str) -> Words:
    words = [word.casefold() for word in _WORD.findall(name)]
    last = words[-1] if words else ""
    if last.endswith("id") and len(last) > len("uuid") and not is_ordinary(term_of(last)):
        words[-1:] = last.removesuffix("id"), "id"
    return tuple(term_of(word) or word for word in words)


def _is_plural(name: str) -> bool:
    return name.casefold().endswith("s") and not name.casefold().endswith(("ss", "us"))


@cache
def _vocabulary(name: str) -> frozenset[str]:
    listed = wordlists.phrases(wordlists.table("keys")[name])
    return frozenset("".join(_words(phrase)) for phrase in listed)
