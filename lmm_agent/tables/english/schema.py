"""All that questions need to know about one table, worked out once."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from lmm_agent.language import wordlists
from lmm_agent.lexicon import Entry, Layer, Lexicon
from lmm_agent.tables.english.cells import Cells
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.headers import TABLE_SOURCE, Headers
from lmm_agent.tables.english.naming import naming_of
from lmm_agent.tables.english.words import is_function_word, nouns, split_name, terms_of
from lmm_agent.tables.table import Table

_MOSTLY = 0.8
_ROWS_EACH = 1.5

_LEXICONS_KEPT = 4

_schemas: WeakKeyDictionary[Table, dict[Lexicon, Schema]] = WeakKeyDictionary()


def schema_of(table: Table, lexicon: Lexicon) -> Schema:
    """The table's schema in the words of a lexicon. It lives as long as the table does."""
    known = _schemas.get(table, {})
    if (schema := known.get(lexicon)) is None:
        schema = Schema(table, lexicon)
        _schemas[table] = dict([*known.items(), (lexicon, schema)][-_LEXICONS_KEPT:])
    return schema


def _layer_of(table: Table) -> Layer:
    """The table's ``synonyms``, as entries."""
    pairs = ((word, name) for name, words in table.synonyms.items() for word in words)
    return Layer(Entry(w, "header", name, TABLE_SOURCE) for w, name in pairs if w.strip())


class Schema:
    """A table's facets, the index of its names and cells, and the nouns for its rows."""

    def __init__(self, table: Table, lexicon: Lexicon) -> None:
        self.naming, self.lexicon = naming_of(lexicon), lexicon.with_layer(_layer_of(table))
        self.name = table.name
        self.facets = tuple(Facet(column, self.naming) for column in table.columns)
        named = (w for w in split_name(table.name) if w.word.isalpha() and not is_function_word(w))
        nameless = wordlists.table("table_nouns")["rows"]["nameless"].split()
        own = [word.term for word in named if word.word not in nameless]
        self.own, self.head = frozenset(own), own[-1] if own else ""
        whole = (*self.lexicon.entries("header"), *self.naming.own_synonyms)
        self.headers = Headers(self.facets, self.own, self.naming, whole)
        self.cells = Cells(self.facets, self.naming)

    def knows(self, term: str) -> bool:
        """Whether the term is in the table's name, its header or a cell."""
        return term in self.own or term in self.headers.terms or self.cells.knows(term)

    @cached_property
    def row_nouns(self) -> frozenset[str]:
        """Nouns that fit these rows, besides the table's ``own``: "staff", if there is a salary."""
        evidence = self.own.union(*(facet.terms for facet in self.facets))
        related = (phrase for term in self.own for phrase in self.naming.columns.get(term, ()))
        fitting = {phrase[0] for phrase in related if len(phrase) == 1}
        for family in wordlists.table("table_nouns")["families"]:
            members = terms_of(family["nouns"])
            if self.own.intersection(members) or evidence.intersection(terms_of(family["signs"])):
                fitting.update(members)
        fitting.update(nouns("rows", "people") if self.people else ())
        return frozenset(fitting) | nouns("rows", "generic")

    @cached_property
    def label(self) -> tuple[Facet, ...]:
        """The columns by which people would tell one row from another, if there are such."""
        texts = [f for f in self.facets if f.is_text and f.scale is None and f.flag is None]
        names = [facet for facet in texts if facet.is_a("name")]
        parts = [facet for facet in names if facet.is_a("name_part")]
        plain = nouns("columns", "name") | self.own
        whole = [f for f in texts if f.terms <= plain and (f in names or self.head in f.terms)]
        whole.sort(key=lambda facet: "name" not in facet.terms)
        if len(parts) > 1 and not whole:
            return tuple(parts)
        unique = [facet for facet in texts[:2] if facet.is_unique and not facet.is_a("key")]
        return tuple((whole or names or unique)[:1])

    @cached_property
    def times(self) -> tuple[Facet, ...]:
        """The columns of dates or years. One called just "date" or "year" comes first."""
        times = [facet for facet in self.facets if facet.is_time]
        plain = [f for f in times if f.terms <= nouns("columns", "time") | self.own]
        first = [f for f in times if not (f.is_a("planned") or f.is_a("done"))] if self.own else []
        return tuple(plain or first or times)

    @cached_property
    def balance(self) -> Facet | None:
        """A balance that moves from row to row by the amount in another column."""
        return next((f for f in self.facets if f.is_a("running") and self._accrues(f)), None)

    def is_running_total(self, facet: Facet) -> bool:
        """Whether each row's number already holds those of the rows before it."""
        is_suspect = facet.is_a("running") or facet.is_a("accrued")
        return facet.is_a("cumulative") or (is_suspect and self._accrues(facet))

    def _accrues(self, facet: Facet) -> bool:
        numeric = [other for other in self.facets if other.column.kind.is_numeric]
        if facet not in numeric or len(numeric) < 2 or len(facet.column) < 3:
            return False
        steps = np.abs(np.diff(facet.column.values))
        amounts = [np.abs(other.column.values) for other in numeric if other is not facet]
        return any(
            np.any([np.isclose(steps, a[rows]) for a in amounts], axis=0).mean() > _MOSTLY
            for rows in (slice(1, None), slice(-1))
        )

    @cached_property
    def money(self) -> Facet | None:
        """The one column that says how much each row is for."""
        money = [
            f for f in self.facets if f.is_money and not f.is_per_piece and f is not self.balance
        ]
        money = [facet for facet in money if facet.terms <= nouns("columns", "sums")] or money
        return money[0] if len(money) == 1 else None

    @cached_property
    def people(self) -> Facet | None:
        """The column that says whose each row is, where people have several, as on a timesheet."""
        kinds = nouns("columns", "whose")
        whose = [f for f in self.facets if f.is_text and f.terms and f.terms <= kinds | {"id"}]
        if len(whose) != 1 or not self.own or whose[0].terms == {"id"}:
            return None
        return (
            whose[0] if _ROWS_EACH * len(whose[0].column.labels) <= len(whose[0].column) else None
        )

    def measured_in(self, kind: str) -> tuple[Facet, ...]:
        """The columns that a unit of this kind implies, where no header gives the unit."""
        return self.called(wordlists.table("table_nouns")["measured"].get(kind, "").split())

    def called(self, names: Iterable[str]) -> tuple[Facet, ...]:
        """The columns with numbers or dates that have the first of these names that any has."""
        for name in names:
            if name == "@time":
                return self.times
            if name == "@money":
                return (self.money,) if self.own and self.money and self.money.adds_up else ()
            meant = {*terms_of(name)}
            found = [f for f in self.facets if f.scale is not None and f.terms & meant]
            # As a name, "time" is time taken. A timestamp makes no row slow or long.
            if found := [f for f in found if not (f.is_date and name == "time")]:
                return tuple([facet for facet in found if facet.terms == meant] or found)
        return ()
