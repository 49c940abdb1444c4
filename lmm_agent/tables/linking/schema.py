"""All that questions need to know about one table, worked out once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from lmm_agent.language import wordlists
from lmm_agent.language.amounts import YEARS
from lmm_agent.language.terms import term_of
from lmm_agent.lexicon import Entry, Layer, Lexicon
from lmm_agent.logic.forms import Scale
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.linking.cells import CellIndex
from lmm_agent.tables.linking.facets import LinkableColumn, unglued
from lmm_agent.tables.linking.headers import TABLE_SOURCE, Headers
from lmm_agent.tables.linking.naming import naming_of
from lmm_agent.tables.linking.words import (
    is_for_people,
    is_function_word,
    nouns,
    split_name,
    terms_of,
)
from lmm_agent.tables.table import Table

Values = Mapping[str, tuple[str, ...]]
"""Texts of some columns, beyond those in the rows at hand."""

_MOSTLY = 0.8
_ROWS_EACH = 1.5
_LAST_RESORT = 10  # "who" is sooner a person in the next table than a thing in this one

_LEXICONS_KEPT = 4

_schemas: WeakKeyDictionary[Table, dict[Lexicon, Schema]] = WeakKeyDictionary()


def schema_of(table: Table, lexicon: Lexicon, values: Values | None = None) -> Schema:
    """The table's schema in the words of a lexicon. It lives as long as the table does."""
    known = _schemas.get(table, {})
    if (schema := known.get(lexicon)) is None:
        schema = Schema(table, lexicon, values or {})
        _schemas[table] = dict([*known.items(), (lexicon, schema)][-_LEXICONS_KEPT:])
    return schema


def _layer_of(table: Table) -> Layer:
    """The table's ``synonyms``, as entries."""
    pairs = ((word, name) for name, words in table.synonyms.items() for word in words)
    return Layer(Entry(w, "header", name, TABLE_SOURCE) for w, name in pairs if w.strip())


def _with(column: Column, values: Values) -> Column:
    more = values.get(column.name)
    return replace(column, labels=tuple(dict.fromkeys((*column.labels, *more)))) if more else column


class Schema:
    """A table's facets, the index of its names and cells, and the nouns for its rows."""

    def __init__(self, table: Table, lexicon: Lexicon, values: Values) -> None:
        self.naming, self.lexicon = naming_of(lexicon), lexicon.with_layer(_layer_of(table))
        self.name = table.name
        self.whole = term_of("".join(word.word for word in split_name(table.name)))
        parts = (part for word in split_name(table.name) for part in unglued(word, self.naming))
        named = (word for word in parts if word.word.isalpha() and not is_function_word(word))
        nameless = wordlists.table("table_nouns")["rows"]["nameless"].split()
        words = [word for word in named if word.word not in nameless]
        own, self.noun = [word.term for word in words], words[-1].word if words else ""
        self.own, self.head = frozenset(own), own[-1] if own else ""
        self.facets = tuple(
            LinkableColumn(_with(c, values), self.naming, self.noun) for c in table.columns
        )
        self.by_name = {facet.name: facet for facet in self.facets}
        whole = (*self.lexicon.entries("header"), *self.naming.own_synonyms)
        self.headers = Headers(self.facets, self.own, self.naming, whole)
        self.cells = CellIndex(self.facets, self.naming)

    def knows(self, term: str) -> bool:
        """Whether the term is in the table's name, its header or a cell."""
        return term in self.own or term in self.headers.terms or self.cells.knows(term)

    @cached_property
    def row_nouns(self) -> frozenset[str]:
        """Nouns that fit these rows, besides the table's ``own``: "staff", if there is a salary."""
        own = (f for f in self.facets if f is self.facets[0] or not f.is_key)  # no "customer_id"
        evidence = self.own.union(*(facet.terms for facet in own))
        fitting: set[str] = set()
        for family in wordlists.table("table_nouns")["families"]:
            members = terms_of(family["nouns"])
            if self.own.intersection(members) or evidence.intersection(terms_of(family["signs"])):
                fitting.update(members)
        fitting.update(nouns("rows", "people") if self.people else ())
        first = self.facets[0]
        if first.is_key and first.is_unique:  # where each row has an "Order ID", they are orders
            fitting.update(first.terms - nouns("columns", "key"))
        return frozenset(fitting)

    @cached_property
    def other_names(self) -> frozenset[str]:
        """Other words for the table's name: "song" for "track"."""
        related = self.naming.columns.get(self.head, ())
        return frozenset(phrase[0] for phrase in related if len(phrase) == 1)

    @cached_property
    def label(self) -> tuple[LinkableColumn, ...]:
        """The columns by which people would tell one row from another, if there are such."""
        texts = [f for f in self.facets if f.is_text and f.scale is None and f.flag is None]
        names = [facet for facet in texts if facet.is_a("name")]
        parts = [facet for facet in names if facet.is_a("name_part")]
        plain = nouns("columns", "name") | self.own
        whole = [f for f in texts if f.terms <= plain and (f in names or self.head in f.terms)]
        whole.sort(key=lambda facet: "name" not in facet.terms)
        is_personal = len(parts) > 1 or any(facet.terms >= {"first", "name"} for facet in parts)
        if is_personal and not any("name" in facet.terms for facet in whole):
            return tuple(parts)
        unique = [facet for facet in texts[:2] if facet.is_unique and not facet.is_a("key")]
        unique = [
            f for f in unique if sum(other.head == f.head for other in texts) == 1
        ]  # no "Home team"
        details = [
            f
            for f in texts
            if f.is_a("details") and f.terms - nouns("columns", "details") <= self.own
        ]
        return tuple((whole or names or (details if self.own else []) or unique)[:1])

    @cached_property
    def times(self) -> tuple[LinkableColumn, ...]:
        """The columns of dates or years. One called just "date" or "year" comes first."""
        times = [facet for facet in self.facets if facet.is_time]
        plain = [f for f in times if f.terms <= nouns("columns", "time") | self.own]
        first = [f for f in times if not (f.is_a("planned") or f.is_a("done"))] if self.own else []
        return tuple(plain or first or times)

    @cached_property
    def balance(self) -> LinkableColumn | None:
        """A balance that moves from row to row by the amount in another column."""
        return next((f for f in self.facets if f.is_a("running") and self._accrues(f)), None)

    def is_running_total(self, facet: LinkableColumn) -> bool:
        """Whether each row's number already holds those of the rows before it."""
        is_suspect = facet.is_a("running") or facet.is_a("accrued")
        return facet.is_a("cumulative") or (is_suspect and self._accrues(facet))

    def _accrues(self, facet: LinkableColumn) -> bool:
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
    def money(self) -> LinkableColumn | None:
        """The one column that says how much each row is for."""
        money = [
            f for f in self.facets if f.is_money and not f.is_per_piece and f is not self.balance
        ]
        money = [facet for facet in money if facet.terms <= nouns("columns", "sums")] or money
        return money[0] if len(money) == 1 else None

    @cached_property
    def people(self) -> LinkableColumn | None:
        """The column that says whose each row is, where people have several, as on a timesheet."""
        kinds = nouns("columns", "whose")
        whose = [f for f in self.facets if f.is_text and f.terms and f.terms <= kinds | {"id"}]
        if len(whose) != 1 or not self.own or whose[0].terms == {"id"}:
            return None
        return (
            whose[0] if _ROWS_EACH * len(whose[0].column.labels) <= len(whose[0].column) else None
        )

    @cached_property
    def subject(self) -> LinkableColumn | None:
        """The column that says what a row is about, where one thing has many: a stock, by day."""
        texts = [facet for facet in self.facets if facet.is_text and facet.scale is None]
        is_series = len(texts) == 1 and self.times and self.own and not texts[0].is_unique
        return self.people or (texts[0] if is_series else None)

    @cached_property
    def pieces(self) -> LinkableColumn | None:
        """The column that says how many of a thing each row is for."""
        return next((facet for facet in self.facets if facet.counts_pieces), None)

    @cached_property
    def price_and_quantity(self) -> tuple[LinkableColumn, LinkableColumn] | None:
        """The columns whose product is what a row is worth, if no column says that."""
        has_total = any(facet.is_amount and facet.is_a("sums") for facet in self.facets)
        return (self.price, self.pieces) if self.price and self.pieces and not has_total else None

    @cached_property
    def price(self) -> LinkableColumn | None:
        """The one column that says what a piece costs."""
        prices = [f for f in self.facets if f.is_amount and (f.is_per_piece or "price" in f.terms)]
        return prices[0] if len(prices) == 1 else None

    @cached_property
    def all_prizes(self) -> LinkableColumn | None:
        """The total, where the other amounts are kinds of prize."""
        kinds = [facet for facet in self.facets if facet.is_a("prize") and facet.is_amount]
        totals = (facet for facet in self.facets if facet.terms == {"total"} and kinds[1:])
        return next(totals, None)

    @cached_property
    def is_of_sales(self) -> bool:
        return not self.own.isdisjoint(nouns("rows", "sales"))

    @cached_property
    def signed(self) -> LinkableColumn | None:
        """The one column of money, if most of it is below zero, as on a bank statement."""
        money = self.money
        is_numeric = money is not None and money.column.kind.is_numeric and len(money.column) > 0
        return money if money and is_numeric and (money.column.values < 0).mean() > 0.5 else None

    @cached_property
    def number(self) -> LinkableColumn | None:
        """The column by which a number names a row: "order 1042"."""
        numbered = (f for f in self.facets if f.numbers and not (f.is_amount or f.is_time))
        return next((f for f in numbered if f.terms - nouns("columns", "key") <= self.own), None)

    @property
    def is_named(self) -> bool:
        """Whether the label is called a name, and is not just the first that could be one."""
        return any(f.is_a("name") or f.is_a("details") or self.head in f.terms for f in self.label)

    @cached_property
    def key(self) -> LinkableColumn | None:
        """The column that is a row's own id."""
        first = self.facets[0]
        return first if first.is_key and first.is_unique else None

    @cached_property
    def states(self) -> tuple[LinkableColumn, ...]:
        return tuple(facet for facet in self.facets if facet.flag or facet.is_milestone)

    @cached_property
    def calendar(self) -> dict[str, LinkableColumn]:
        """The parts of a date that is split over columns."""
        whole = (f for f in self.facets if f.column.kind is Kind.INTEGER and len(f.words) == 1)
        return {f.head: f for f in whole if f.head in ("year", "quarter", "month", "day", "hour")}

    def year_of(self, facet: LinkableColumn | None) -> LinkableColumn | None:
        """The column of years, if this one holds their quarters, months or days, and they vary."""
        year = self.calendar.get("year")
        is_part = any(facet is self.calendar.get(p, "") for p in ("quarter", "month", "day"))
        return year if year and is_part and not year.is_constant else None

    @cached_property
    def yearly(self) -> dict[str, LinkableColumn]:
        """The columns of a figure for each year, if the table is not named for its rows."""
        years = (f for f in self.facets if f.name.isdecimal() and int(f.name) in YEARS)
        found = {facet.name: facet for facet in years if facet.column.kind.is_numeric}
        plain = nouns("columns", "name") | self.own
        return found if len(found) > 1 and any(f.terms - plain for f in self.label) else {}

    @cached_property
    def relatives(self) -> tuple[LinkableColumn, ...]:
        """The columns whose cells are the names of other rows, as a manager's is."""
        if len(self.label) != 1 or not self.label[0].is_unique:
            return ()
        names = set(self.label[0].column.labels)
        others = (f for f in self.facets if f.column.labels and f is not self.label[0])
        return tuple(f for f in others if f.is_a("person") and names.issuperset(f.column.labels))

    def measured_in(self, kind: str) -> list[LinkableColumn]:
        """The columns that a unit of this kind implies, where no header gives the unit."""
        names = wordlists.table("table_nouns")["measured"].get(kind, "").split()
        return [
            facet for rank, facet in self.on_scale(Scale("", names), True) if rank < len(names)
        ][:1]

    def on_scale(self, scale: Scale, is_more: bool) -> list[tuple[int, LinkableColumn]]:
        """The columns that an adjective may measure, each with its rank, the likeliest first."""
        names = (*scale.more, *scale.less)
        found = []
        for facet in self.facets:
            if (rank := facet.rank_on(names)) is not None and not facet.is_key:
                is_plain = facet in self.times if names[rank] == "@time" else len(facet.terms) == 1
                is_end = facet.is_a(
                    "maxima" if is_more else "minima"
                )  # the hottest has the top maximum
                found.append((2 * rank + (not (is_plain or is_end)), facet))
            elif "@money" in names and self.own and facet is self.money and facet.adds_up:
                found.append((2 * len(names), facet))
        return sorted(found, key=lambda pair: pair[0])

    @cached_property
    def distance(self) -> LinkableColumn | None:
        """The column of distances, if they differ. The least time is then not the fastest."""
        far = (f for f in self.facets if f.is_a("distance") and f.is_amount and not f.is_text)
        return next((facet for facet in far if not facet.is_constant), None)

    def answering(self, kind: str) -> list[tuple[int, LinkableColumn | None]]:
        """What "who", "when", "where" or "how much" may ask for, with ranks. None is the rows."""
        if kind == "time":
            return [
                ((f not in self.times) + (not f.is_date), f)
                for f in self.facets
                if f.is_time or f.is_a("time")
            ]
        if kind == "amount":
            prices = [facet for facet in self.facets if facet.is_money]
            amounts = prices or [facet for facet in self.facets if facet.is_amount]
            return [(facet is not self.money, facet) for facet in amounts]
        texts = (f for f in self.facets if f.is_text and f.scale is None and not f.flag)
        named = [f for f in texts if f.is_a(kind) or (kind == "person" and f.names_people)]
        found: list[tuple[int, LinkableColumn | None]] = [
            (n + 1, f) for n, f in enumerate(named) if f not in self.label
        ]
        # Rows that say whose they are, as orders do, are not themselves people.
        is_own = self.is_of(kind) and not (kind == "person" and self.people)
        is_fitting = any(facet in named for facet in self.label) or is_own
        is_anyone = kind == "person" and not any(facet.is_a("place") for facet in self.label)
        if self.label and (is_fitting or is_anyone):
            is_first = is_own or (is_fitting and not self.own)
            found.append((0 if is_first else 1 if is_fitting else _LAST_RESORT, None))
        return found

    def is_of(self, kind: str) -> bool:
        """Whether the rows are people, or places."""
        is_person = kind == "person" and (
            len(self.label) > 1 or term_of("people") in self.row_nouns or is_for_people(self.noun)
        )
        return is_person or self.head in nouns("columns", kind)

    def has_year(self, number: object) -> bool:
        """Whether the number is a year that some row is dated in."""
        return number in YEARS and any(f.has_year(number) for f in self.times)  # type: ignore[arg-type]

    def has_written(self, term: str) -> bool:
        """Whether the table itself has the term, and not only a synonym of it."""
        return (
            term in self.own or self.cells.knows(term) or any(term in f.terms for f in self.facets)
        )
