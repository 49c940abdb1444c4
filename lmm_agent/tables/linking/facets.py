"""What a column's name and cells say about its use: a label, an amount, a time or a flag."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language import wordlists
from lmm_agent.language.amounts import YEARS
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import term_of
from lmm_agent.language.units import dimension_of, unit_named, unit_words
from lmm_agent.language.wordlists import phrases
from lmm_agent.lexicon import CORE
from lmm_agent.logic.forms import Scale
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.fields import CLOCK
from lmm_agent.tables.engine.workflow import Field, NumberIn, Value
from lmm_agent.tables.linking.naming import Naming
from lmm_agent.tables.linking.words import Word, is_for_people, keys_of, nouns, split, split_name
from lmm_agent.tables.linking.written import Written, survey

_SAMPLE = 200
_MOSTLY = 0.6
_LEADING_NUMBER_WITHIN = 2
_FEWEST_IN_SERIES = 8
_LEAST_CODE = 20  # smaller numbers that repeat are likelier counts, as of beds or doors
_LONG_PIECE = 5
_MOST_SPELLINGS = 30  # of yes and no
_UNDECIDED = 2  # "maybe" and "not sure", beside "yes" and "no"


@dataclass(frozen=True, eq=False)
class LinkableColumn:
    """A column as questions see it. Each property is worked out when it is first needed."""

    column: Column
    naming: Naming
    table_noun: str = ""

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def words(self) -> tuple[Word, ...]:
        (key,) = keys_of([self.name])
        name = wordlists.table("table_nouns")["spelt_out"].get(key, self.name)
        for suffix in nouns("columns", "suffix") if self.column.kind is Kind.INTEGER else ():
            short = key.removesuffix(suffix)
            if short not in ("", key, self.table_noun) and self.table_noun.startswith(short):
                name = f"{self.table_noun} {suffix}"  # "eid" among employees
        return tuple(part for word in split_name(name) for part in unglued(word, self.naming))

    @property
    def head(self) -> str:
        """The term of the name's last word, which says what the column is."""
        return self.words[-1].term if self.words else ""

    @cached_property
    def terms(self) -> frozenset[str]:
        """The terms of the name, with those that its abbreviations stand for."""
        spelt_out = (t for word in self.words for t in self.naming.abbreviations.get(word.word, ()))
        return frozenset((*(word.term for word in self.words), *spelt_out))

    def is_a(self, kind: str) -> bool:
        """Whether the name has a word of this list in ``vocab/table_nouns.toml``."""
        if kind in ("additive", "flow", "pieces") and (self.is_a("level") or self.is_per_piece):
            return False
        if kind == "rank" and self.head == "point":  # "Ranking points"
            return False
        if kind == "takings" and self.is_a("dimension"):  # "Bill length"
            return False
        if kind == "takings" and len(self.words) == 1 and self.head in nouns("columns", "outlay"):
            word = self.words[0].word  # "Paid" changed hands, where "Pay" is a rate
            if word != self.head and is_verb_form(word, past=True):
                return True
        if kind in ("additive", "flow") and self.other_names:
            return True
        return not self.terms.isdisjoint(nouns("columns", kind))

    @property
    def adds_up(self) -> bool:
        """Whether the figure for several rows is their total, if the question names none."""
        is_listed = self.is_a("takings") or self.is_a("tallied") or self.has_currency
        return self.is_a("additive") or (is_listed and not self.is_gauge)

    @property
    def is_gauge(self) -> bool:
        """Whether the number describes one thing, as a weight or a price does."""
        is_past = any(is_verb_form(word.word, past=True) for word in self.words)  # "Fee paid"
        is_listed = self.is_a("gauge") and not (is_past and self.is_a("takings"))
        return not self.is_a("additive") and (is_listed or self.is_a("level"))

    @cached_property
    def currency(self) -> str:
        """The currency whose sign is in the cells or the name, or ""."""
        signs = (unit_named(char) for char in self.column.unit + self.name if not char.isalnum())
        return next((unit for unit in signs if dimension_of(unit) == "currency"), "")

    @property
    def has_currency(self) -> bool:
        return bool(self.currency)

    @property
    def is_money(self) -> bool:
        is_named = self.is_a("money") or self.is_a("takings") or self.is_a("sums")
        return (is_named or self.has_currency) and self.is_amount

    @cached_property
    def other_names(self) -> tuple[str, ...]:
        """What questions call a column of a ledger: "spending" for "Paid out"."""
        name = " ".join(word.word for word in split_name(self.name.partition("(")[0]))
        names = self.naming.ledgers.get(name, ())
        return names if names and self.numbers is not None else ()

    @property
    def is_per_piece(self) -> bool:
        """Whether this is the price of one: "Unit cost"."""
        return self.is_a("money") and self.is_a("single")

    @property
    def counts_pieces(self) -> bool:
        return self.is_a("pieces") and not self.is_a("money") and self.is_amount

    @property
    def is_goods(self) -> bool:
        """Whether the column says what a row's pieces are, and not whose they are."""
        return self.is_a("goods") and self.terms & nouns("columns", "person") <= {"name"}

    @cached_property
    def qualifiers(self) -> frozenset[int]:
        """The places of the name's words that make it another quantity, as in "GDP per capita"."""
        words = self.words[: len(self.words) - len(split_name(self.name.partition("(")[2]))]
        if not self.column.kind.is_numeric:
            return frozenset()
        terms = [word.term for word in words]
        if "per" in terms[1:-1] and nouns("columns", "money").isdisjoint(terms):
            return frozenset(range(terms.index("per") + 1, len(terms)))
        derived = nouns("columns", "derived")
        return frozenset(at for at, term in enumerate(terms) if term in derived)

    @cached_property
    def written(self) -> Written:
        return survey(self.column.labels[:_SAMPLE], unit_words())

    @property
    def is_text(self) -> bool:
        return self.column.kind is Kind.TEXT

    @cached_property
    def is_date(self) -> bool:
        return (self.column.view or self.column).kind.is_temporal

    @cached_property
    def has_clock(self) -> bool:
        """Whether the dates have a time of day, other than midnight."""
        dates = self.column.view or self.column
        moments = dates.values[dates.present] if dates.kind is Kind.DATETIME else None
        return moments is not None and bool(np.any(moments != moments.astype("M8[D]")))

    @property
    def is_clock(self) -> bool:
        """Whether the cells are times of day or durations, such as 17:42."""
        return bool(self.column.labels) and CLOCK.fullmatch(self.column.labels[0]) is not None

    @cached_property
    def months(self) -> dict[str, tuple[int, int]]:
        """The year, or 0, and the month of each cell, if all are like "Jan" or "March 2024"."""
        names = wordlists.table("grammar_words")["calendar"]["parts"]["month"]
        numbers = {name: at for at, listed in enumerate(names, 1) for name in phrases(listed)}
        found = {}
        for cell in () if self.is_date else self.column.labels:
            name, *rest = [word.word for word in split(cell)] or [""]
            year = "".join(rest) or "0"
            if (
                name not in numbers
                or rest[1:]
                or (rest and not (year.isdecimal() and len(year) == 4))
            ):
                return {}
            found[cell] = int(year), numbers[name]
        return found

    @cached_property
    def weekdays(self) -> dict[str, int]:
        """The day of each cell, from 1 for Monday, if all are like "Sat" or "Thursday"."""
        names = wordlists.table("grammar_words")["calendar"]["parts"]["weekday"]
        found = {}
        for cell in self.column.labels:
            short = cell.lower().rstrip(".")
            days = [day for day, name in enumerate(names, 1) if name.startswith(short)]
            if len(days) != 1 or len(short) < 2:
                return {}
            found[cell] = days[0]
        return found

    @cached_property
    def numbers(self) -> Field | None:
        """Where the column's numbers are: in its cells, or at the start of their text."""
        if self.column.kind.is_numeric:
            return self.name
        sample = self.column.labels[:_SAMPLE]
        if self.is_date or not sample or "phone" in self.terms:
            return None
        numbered = sum(any(map(str.isdigit, c[:_LEADING_NUMBER_WITHIN])) for c in sample)
        return NumberIn(self.name) if numbered >= _MOSTLY * len(sample) else None

    @property
    def scale(self) -> Field | None:
        """What rows are compared by, if the column holds numbers or dates."""
        return self.name if self.is_date else self.numbers

    @cached_property
    def sorted_numbers(self) -> NDArray[Any]:
        """The distinct numbers, in order. Of a text column, those in its first cells."""
        if self.column.kind.is_numeric:
            return self.column.distinct()
        cells = map(split, self.column.labels[:_SAMPLE]) if self.numbers else ()
        firsts = (next((w.word for w in words if w.is_digits), "") for words in cells)
        return np.unique([float(first.replace(",", "")) for first in firsts if first])

    def has(self, number: float) -> bool:
        known = self.sorted_numbers
        if not len(known) or not known[0] <= number <= known[-1]:
            return False
        return bool(known[np.searchsorted(known, known.dtype.type(number))] == number)

    def _is_outside(self, low: int, high: int) -> bool:
        """Whether the first numbers already leave a range, which saves sorting them all."""
        if not self.column.kind.is_numeric:
            return False
        first = self.column.values[:_SAMPLE][self.column.present[:_SAMPLE]]
        return bool(np.any((first < low) | (first > high)))

    def has_day(self, day: date) -> bool:
        dates = self.column.view or self.column
        return self.is_date and np.datetime64(day) in dates.values[dates.present].astype("M8[D]")

    @cached_property
    def is_year(self) -> bool:
        if self._is_outside(YEARS.start, YEARS.stop):
            return False
        known = self.sorted_numbers
        if self.column.kind is Kind.NUMBER and np.any(known % 1):
            return False
        in_range = len(known) > 0 and YEARS.start <= known[0] and known[-1] < YEARS.stop
        is_modern = in_range and known[0] >= 1700 and known[-1] <= 2050
        return bool((in_range and self.is_a("time")) or (is_modern and not self.is_key))

    @property
    def is_time(self) -> bool:
        return self.is_date or self.is_year

    @cached_property
    def is_amount(self) -> bool:
        """Whether the numbers measure something, unlike years, ranks and identifiers."""
        if self.numbers is None or self.is_year or self.is_key or self.is_serial or self.is_code:
            return False
        if self.is_text and not self.written.are_amounts:
            return False
        if self.flag and not self.name.endswith("s"):  # "Survived" is a flag, "Goals" an amount
            return False
        places = nouns("columns", "rank") | nouns("columns", "label")
        is_plural = self.words[-1].word != self.head if self.words else False  # "Game", "Games"
        return self.head not in places or (is_plural and self.words[-1].word.endswith("s"))

    @property
    def is_serial(self) -> bool:
        """Whether the column only numbers the rows: 1, 2, 3 under "Respondent"."""
        if self.column.kind is not Kind.INTEGER or self.name.endswith("s") or self.is_a("additive"):
            return False
        values = self.column.values
        is_span = (
            len(values) >= _FEWEST_IN_SERIES and int(values[-1]) == int(values[0]) + len(values) - 1
        )
        return bool(is_span and np.all(np.diff(values) == 1))

    @property
    def is_code(self) -> bool:
        """Whether a few numbers stand for people or things, again and again: 101 for a "Room"."""
        if self.column.kind is not Kind.INTEGER or len(self.words) != 1 or self.name.endswith("s"):
            return False
        classes = CORE.noun_classes(self.words[0].word)
        is_concrete = classes.get("person", 0) + classes.get("artifact", 0) > _MOSTLY
        if not is_concrete or self.adds_up or self.is_a("money"):
            return False
        known = self.sorted_numbers
        return bool(0 < 2 * len(known) <= len(self.column) and known[0] >= _LEAST_CODE)

    @property
    def measures_events(self) -> bool:
        """Whether each row is one of the events that name the column: 3.6 under "Eruptions"."""
        if self.column.kind is not Kind.NUMBER or len(self.words) != 1 or self.adds_up:
            return False
        is_event = CORE.noun_classes(self.words[0].word).get("event", 0) > _MOSTLY
        return is_event and bool(np.any(self.sorted_numbers % 1))

    @cached_property
    def names_people(self) -> bool:
        """Whether the name says that the cells stand for people: "Incumbent", "Race leader"."""
        last = (word.word for word in self.words[-1:])
        is_named = self.is_a("person") or any(map(is_for_people, last))
        return is_named and not (self.is_time or (self.is_amount and self.name.endswith("s")))

    @property
    def is_place(self) -> bool:
        """Whether the numbers put rows in an order, as ranks, rounds and episodes do."""
        return self.is_a("rank") or self.is_a("label")

    @cached_property
    def is_key(self) -> bool:
        is_numbered = len(self.words) == 1 and self.is_a("numbered") and self.name[-1] != "s"
        is_numbered = is_numbered and self.column.kind is Kind.INTEGER and self.is_unique
        return is_numbered or self.head in nouns("columns", "key")

    @cached_property
    def is_unique(self) -> bool:
        """Whether no two rows share a value."""
        return self._different >= int(np.count_nonzero(self.column.present))

    @property
    def is_constant(self) -> bool:
        return self._different < 2

    @cached_property
    def _different(self) -> int:
        return len(self.column.distinct())

    def determines(self, other: LinkableColumn) -> bool:
        """Whether rows that share a value here share one in the other column too."""
        _, ours = np.unique(self.column.values, return_inverse=True)
        kinds, theirs = np.unique(other.column.values, return_inverse=True)
        return len(np.unique(ours * len(kinds) + theirs)) == int(ours.max(initial=-1)) + 1

    @cached_property
    def years(self) -> frozenset[int]:
        """The years that the dates are in."""
        dates = self.column.view or self.column
        since_1970 = np.unique(dates.values[dates.present].astype("M8[Y]")).astype(int)
        return frozenset((since_1970 + 1970).tolist())

    def has_year(self, year: int) -> bool:
        return year in self.years if self.is_date else self.has(year)

    def rank_on(self, names: Sequence[str]) -> int | None:
        """The place of the first of these names that the column has. "@time" is any date."""
        for at, name in enumerate(names if self.scale is not None else ()):
            # A timestamp makes no row slow or long, and a unit price is no number of units.
            is_other = (self.is_date and name == "time") or (self.is_per_piece and name == "units")
            if self.is_time if name == "@time" else term_of(name) in self.terms and not is_other:
                return at
        return None

    def direction_on(self, scale: Scale) -> int:
        """1 if more of this is more on the scale, -1 if it is less, and else 0."""
        if self.rank_on(scale.more) is not None or ("@money" in scale.more and self.is_money):
            return 1
        return -1 if self.rank_on(scale.less) is not None else 0

    @cached_property
    def flag(self) -> tuple[tuple[Value, ...], tuple[Value, ...]] | None:
        """The values for yes and those for no, if the column has hardly any others."""
        if self.column.kind is Kind.BOOLEAN:
            return (True,), (False,)
        if not self.is_text:
            is_pair = not self._is_outside(0, 1) and len(self.sorted_numbers) == 2
            return ((1,), (0,)) if is_pair and self.has(0) and self.has(1) else None
        if len(self.column.labels) > _MOST_SPELLINGS:
            return None
        flags = wordlists.table("table_nouns")["flags"]
        labels = tuple(self.column.labels)
        if labels and self.has_empties and all(c.lower() in flags["ticks"].split() for c in labels):
            return labels, ()
        yes, no = (tuple(c for c in labels if c.lower() in flags[k].split()) for k in ("yes", "no"))
        others = len(labels) - len(yes) - len(no)
        is_spelt_out = any(len(cell) > 1 for cell in yes) and no and others <= _UNDECIDED
        return (yes, no) if yes and (is_spelt_out or not others) else None

    @property
    def is_milestone(self) -> bool:
        """Whether an empty cell says that something has not happened: "Closed", "Assigned to"."""
        is_done = (self.is_date and self.is_a("done")) or any(
            is_verb_form(word.word, past=True) for word in self.words
        )
        return (
            is_done
            and self.has_empties
            and not (self.is_a("planned") or self.is_amount or self.flag)
        )

    @cached_property
    def has_empties(self) -> bool:
        return not self.column.present.all()

    @property
    def has_gaps(self) -> bool:
        """Whether some rows lack what the column holds: their cell is empty, or an amount is 0."""
        return self.has_empties or (self.is_amount and self.has(0))

    @cached_property
    def magnitude(self) -> int:
        """What the name says the numbers are counted in: a million for "Viewers (millions)"."""
        scales = (
            wordlists.table("numbers")["scales"] | wordlists.table("table_nouns")["short_scales"]
        )
        scales |= wordlists.table("table_nouns")["money_scales"] if self.has_currency else {}
        return max((scales.get(word.word.removesuffix("s"), 1) for word in self.words), default=1)

    @cached_property
    def unit(self) -> str:
        """The unit that the cells have, or the name: "gram" for "body_mass_g". "" if neither."""
        named = [word.word for word in self.words[:0:-1]]
        named = [
            w.word for w in split_name(self.name.partition("(")[0])[:0:-1] if "(" in self.name
        ] + named
        if self.is_a("gauge") and "min" in named:  # "temp_min" is the least
            named.remove("min")
        if "per" in named:  # "hours per week" is not in weeks
            named = [word.word for word in self.words[: len(named) - named.index("per")]]
        named += [word.word for word in self.words[:1] if word.word.endswith("s")]  # "Hours"
        found = [*map(unit_named, self.written.units), *map(unit_words().get, named), self.currency]
        return next(filter(None, found), "")


def unglued(word: Word, naming: Naming) -> list[Word]:
    """Cuts "startdate" and "userid" in two."""
    if not word.word.isalpha() or is_ordinary(word.term) or word.word in naming.abbreviations:
        return [word]
    for cut in range(1, len(word.word) - 1):
        left, right = word.respelt(word.word[:cut]), word.respelt(word.word[cut:])
        is_word = is_ordinary(left.term) or left.word == "per" or left.word in naming.abbreviations
        is_pair = len(right.word) >= 3 and is_ordinary(right.term)
        is_pair |= cut > 3 and right.word in naming.abbreviations  # "bodywt"
        if cut >= 3 and is_word and (is_pair or right.term in nouns("columns", "suffix")):
            return [left, right]
        rest = unglued(right, naming) if cut >= _LONG_PIECE and is_word else ()
        if len(rest) > 1:  # "originalairdate"
            return [left, *rest]
    return [word]
