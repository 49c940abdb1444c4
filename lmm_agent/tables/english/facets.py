"""What a column's name and cells say about its use: a label, an amount, a time or a flag."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language import lexicon
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.workflow import Field, NumberIn, Value
from lmm_agent.tables.english.words import Word, keys_of, nouns, split, split_name

YEARS = range(1000, 2200)
_SAMPLE = 200
_MOSTLY = 0.6
_LEADING_NUMBER_WITHIN = 2


@dataclass(frozen=True, eq=False)
class Facet:
    """A column as questions see it. Each property is worked out when it is first needed."""

    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def words(self) -> tuple[Word, ...]:
        (key,) = keys_of([self.name])
        name = lexicon.table("table_nouns")["spelt_out"].get(key, self.name)
        return tuple(part for word in split_name(name) for part in _unglued(word))

    @property
    def head(self) -> str:
        """The term of the name's last word, which says what the column is."""
        return self.words[-1].term if self.words else ""

    @cached_property
    def terms(self) -> frozenset[str]:
        """The terms of the name, with those that its abbreviations stand for."""
        spelt_out = (t for word in self.words for t in abbreviations().get(word.word, ()))
        return frozenset((*(word.term for word in self.words), *spelt_out))

    def is_a(self, kind: str) -> bool:
        """Whether the name has a word of this list in ``vocab/table_nouns.toml``."""
        if kind in ("additive", "flow", "pieces") and self.is_a("level"):
            return False
        return not self.terms.isdisjoint(nouns("columns", kind))

    @property
    def is_text(self) -> bool:
        return self.column.kind is Kind.TEXT

    @cached_property
    def is_date(self) -> bool:
        return (self.column.view or self.column).kind.is_temporal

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
            return np.unique(self.column.values[self.column.present])
        cells = map(split, self.column.labels[:_SAMPLE]) if self.numbers else ()
        firsts = (next((w.word for w in words if w.is_digits), "") for words in cells)
        return np.unique([float(first.replace(",", "")) for first in firsts if first])

    def has(self, number: float) -> bool:
        known = self.sorted_numbers
        if not len(known) or not known[0] <= number <= known[-1]:
            return False
        return bool(known[np.searchsorted(known, known.dtype.type(number))] == number)

    def has_day(self, day: date) -> bool:
        dates = self.column.view or self.column
        return self.is_date and np.datetime64(day) in dates.values[dates.present].astype("M8[D]")

    @cached_property
    def is_year(self) -> bool:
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
        if self.numbers is None or self.is_year or self.is_key:
            return False
        if self.flag and not self.name.endswith("s"):  # "Survived" is a flag, "Goals" an amount
            return False
        places = nouns("columns", "rank") | nouns("columns", "label")
        return self.head not in places or self.words[-1].word.endswith("s")  # "Game", "Games"

    @property
    def is_place(self) -> bool:
        """Whether the numbers put rows in an order, as ranks, rounds and episodes do."""
        return self.is_a("rank") or self.is_a("label")

    @cached_property
    def is_key(self) -> bool:
        return self.head in nouns("columns", "key")

    @cached_property
    def is_unique(self) -> bool:
        """Whether no two rows share a value."""
        distinct = len(self.column.labels) if self.is_text else len(self.sorted_numbers)
        return distinct >= int(np.count_nonzero(self.column.present))

    @cached_property
    def flag(self) -> tuple[tuple[Value, ...], tuple[Value, ...]] | None:
        """The values for yes and those for no, if the column has no others."""
        if self.column.kind is Kind.BOOLEAN:
            return (True,), (False,)
        if not self.is_text:
            is_binary = len(self.sorted_numbers) == 2 and self.has(0) and self.has(1)
            return ((1,), (0,)) if is_binary else None
        flags = lexicon.table("table_nouns")["flags"]
        labels = self.column.labels[:_SAMPLE]
        yes, no = (tuple(c for c in labels if c.lower() in flags[k].split()) for k in ("yes", "no"))
        return (yes, no) if yes and len(yes) + len(no) == len(labels) else None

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
        scales = lexicon.table("numbers")["scales"]
        return max((scales.get(word.word.removesuffix("s"), 1) for word in self.words), default=1)

    @cached_property
    def unit(self) -> tuple[str, float] | None:
        """The kind and size of the unit that the name ends with, as in "body_mass_g"."""
        return next(filter(None, (units().get(word.word) for word in self.words[:0:-1])), None)


@cache
def abbreviations() -> dict[str, tuple[str, ...]]:
    """From a short form to the terms that it may stand for."""
    meanings: dict[str, tuple[str, ...]] = {}
    for line in lexicon.lines("column_abbreviations"):
        short, full = split(line)
        meanings[short.word] = (*meanings.get(short.word, ()), full.term)
    return meanings


@cache
def units() -> dict[str, tuple[str, float]]:
    """From the name of a unit to its kind and size."""
    return {
        name: (kind, float(size))
        for kind, sizes in lexicon.table("table_nouns")["units"].items()
        for size, names in sizes.items()
        for name in names.split()
    }


def _unglued(word: Word) -> list[Word]:
    """Cuts "airdate" and "custid" in two."""
    if not word.word.isalpha() or is_ordinary(word.term) or word.word in abbreviations():
        return [word]
    for cut in range(1, len(word.word) - 1):
        left, right = word.respelt(word.word[:cut]), word.respelt(word.word[cut:])
        is_pair = min(cut, len(right.word)) >= 3 and (is_ordinary(left.term) or left.word == "per")
        if (is_pair and is_ordinary(right.term)) or right.term in nouns("columns", "suffix"):
            return [left, right]
    return [word]
