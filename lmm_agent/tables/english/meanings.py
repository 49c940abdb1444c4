"""What the spans and phrases of a question mean, on the way to a workflow."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from lmm_agent.core.errors import LmmError
from lmm_agent.language import wordlists
from lmm_agent.language.wordlists import phrases
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Condition,
    DatePart,
    Field,
    Having,
    Measure,
    Operator,
    Order,
    Part,
    Position,
)
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.words import nouns, terms_of

COUNT = Aggregate("count")


class UnclearError(LmmError):
    """The question cannot be turned into a workflow. The message says why, for the asker."""


@dataclass(frozen=True, slots=True)
class Mention:
    """A noun. It names one column, several equally well, or with no ``facets`` the rows.

    A ``loose`` column was named only by a synonym, and a ``partial`` one without its last
    word, as "order" is for "Order date". A noun for the rows is their ``own`` if it is
    in the table's name, and is ``foreign`` if nothing suggests that the rows are such things.
    """

    facets: tuple[Facet, ...] = ()
    text: str = ""
    part: Part | None = None
    loose: bool = False
    partial: bool = False
    own: bool = False
    foreign: bool = False
    distinct: bool = False
    limit: int | None = None

    @property
    def facet(self) -> Facet:
        """The one column that is meant."""
        if len(self.facets) > 1:
            raise ambiguous(self.text, self.facets)
        return self.facets[0]

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(DatePart(f.name, self.part) if self.part else f.name for f in self.facets)

    @property
    def is_outlay(self) -> bool:
        """Whether the words are for money that was spent."""
        is_listed = not nouns("columns", "outlay").isdisjoint(terms_of(self.text))
        return is_listed and not self.is_intake

    @property
    def is_intake(self) -> bool:
        """Whether the words are for money that was received."""
        listed = phrases(wordlists.table("table_nouns")["signed"]["intake"])
        return terms_of(self.text) in map(terms_of, listed)

    @property
    def is_people(self) -> bool:
        """Whether this is a noun for people that is not in the table's name."""
        return not (self.own or nouns("rows", "people").isdisjoint(terms_of(self.text)))

    @property
    def is_amount(self) -> bool:
        return bool(self.facets) and not self.part and all(f.is_amount for f in self.facets)


@dataclass(frozen=True, slots=True)
class Text:
    """A value, with the cells that it stands for in each column that has it.

    A ``faint`` one, such as "a" or "no", counts only beside the name of its column.
    """

    text: str
    cells: tuple[tuple[Facet, tuple[str, ...]], ...]
    faint: bool = False
    listed: bool = False


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number, a month or day of any year, or the days from ``low`` to ``high``."""

    kind: Literal["number", "ordinal", "month", "quarter", "weekday", "day", "days"]
    low: float | date
    high: float | date
    text: str
    unit: str = ""
    may_be_year: bool = False


@dataclass(frozen=True, slots=True)
class Bound:
    """Comparisons that still lack their column: any of the ``options``, each in all its parts."""

    options: tuple[tuple[tuple[Operator, Quantity], ...], ...]
    hint: str = ""

    @property
    def quantities(self) -> list[Quantity]:
        return [quantity for option in self.options for _, quantity in option]

    @property
    def is_exact(self) -> bool:
        return all(operator == "eq" for option in self.options for operator, _ in option)


@dataclass(frozen=True, slots=True)
class Scale:
    """The columns that "older" or "cheapest" is about, and whether it means more of them."""

    mention: Mention
    more: bool


@dataclass(frozen=True, slots=True)
class Filter:
    """A condition on rows, as the ``options`` of which column it may be about.

    It is ``pinned`` if it gives the column's value, ``named`` if the question names the column,
    and a ``flag`` if that name is all there is. ``versus`` sets its alternatives side by side,
    ``listed`` joins them by "and", and ``mixed`` ones are about different columns. A comparison
    with other rows has as its ``rival`` the compared column and the filter for those rows. A
    negation keeps the condition that it ``denied``.
    """

    options: tuple[tuple[Facet, Condition], ...]
    text: str = ""
    pinned: bool = False
    named: bool = True
    flag: bool = False
    versus: bool = False
    listed: bool = False
    mixed: bool = False
    denied: Condition | None = None
    rival: tuple[Mention, Filter] | None = None

    @property
    def facet(self) -> Facet:
        return self.options[0][0]


@dataclass(frozen=True, slots=True)
class Figure:
    """Measures to compute. "How many goals" is ``soft``: a total, or just a cell of one row."""

    measures: tuple[Measure, ...]
    mention: Mention = Mention()
    filters: tuple[Filter, ...] = ()
    soft: bool = False

    def of(self, column: Mention) -> Figure:
        """The same totals or averages, of another column."""
        old = (measure for measure in self.measures if isinstance(measure, Aggregate))
        measures = dict.fromkeys(replace(m, field=column.facets[0].scale) for m in old)
        return Figure(tuple(measures), column, soft=self.soft)


@dataclass(frozen=True, slots=True)
class GroupTest:
    """A condition on groups. ``by_row`` is what it means if there prove to be no groups."""

    having: tuple[Having, ...]
    by_row: Filter | None = None


@dataclass(frozen=True, slots=True)
class Ranking:
    """A superlative: the first rows or groups by ``key``, which may be left to the context.

    ``named`` is the column that the question gives as the key, and ``subject`` what is ranked.
    ``sense`` is "amount" for "most", "merit" for "best", "choice" for "which is more", or "row"
    if rows are never to be added up first.
    It is ``asked`` if it stands where the thing asked for does.
    """

    descending: bool
    key: Field | Measure | Position | None = None
    named: Mention | None = None
    subject: Mention | None = None
    sense: str = ""
    limit: int | None = None
    offset: int = 0
    asked: bool = False
    filters: tuple[Filter, ...] = ()


@dataclass(frozen=True, slots=True)
class Ordering:
    """Sort keys. Without any, the question gives at most a direction."""

    keys: tuple[Order, ...] = ()
    descending: bool | None = None
    alphabetical: bool = False


@dataclass(frozen=True, slots=True)
class Grouping:
    """ "For each" of these, or "by" them, which may also mean their order."""

    mentions: tuple[Mention, ...]
    by: bool = False


@dataclass(frozen=True, slots=True)
class Mark:
    """A word that shapes the whole question. The kinds are in ``vocab/table_words.toml``."""

    kind: str
    about: Mention | None = None


def ambiguous(text: str, facets: tuple[Facet, ...]) -> UnclearError:
    names = " or ".join(f'"{facet.name}"' for facet in facets[:6])
    return UnclearError(f'"{text}" could be about {names}. Name the column that you mean.')
