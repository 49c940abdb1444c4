"""The kind of one column: what its distinct cells could be, and which reading holds."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language import wordlists
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.reading.cells import (
    FLOAT_DIGITS,
    Cells,
    Written,
    means_empty,
    number_column,
    text_of,
    time_column,
)
from lmm_agent.tables.reading.durations import are_in_one_unit, read_duration, seconds_in, unit_for
from lmm_agent.tables.reading.headers import names_dates
from lmm_agent.tables.reading.heading import counted, excerpt
from lmm_agent.tables.reading.identifiers import misread_identifier, names_identifiers
from lmm_agent.tables.reading.labels import label
from lmm_agent.tables.reading.numerals import Numeral, is_code, read_numeral
from lmm_agent.tables.reading.options import Options
from lmm_agent.tables.reading.patterns import Patterned
from lmm_agent.tables.reading.serial_dates import EPOCH, as_moment
from lmm_agent.tables.reading.timestamps import Timestamp, in_century_to, last_day, read_timestamp

_Reading = TypeVar("_Reading")

_PROBED_ROWS = 200
_WORTH_READING = 0.25  # of the probed cells; a column of names is then not parsed to its end
_ISO_LINES = re.compile(
    r"(?:(?:(?!0000)\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)?\n)*+"
)
_DOUBTFUL_YEARS = range(30, 69)  # spreadsheets put these in the 1900s, and POSIX in the 2000s
SERIAL_DATES = "has numbers that are read as dates, counted in days as a spreadsheet does."
_SAY_DECIMAL = 'Give decimal="." or decimal="," (on the command line, --decimal).'
_SAY_ORDER = "Give day_first=True or False (on the command line, --day-first or --month-first)."


class _AmbiguousError(Exception):
    """The cells can be read in more than one way. The message completes 'Column "x" ...'."""


@dataclass(frozen=True, slots=True)
class Habits:
    """The options, and the notations that the table's columns prove it to use."""

    options: Options
    marks: set[str]
    orders: set[bool]
    foreign: bool
    epoch: datetime


def survey_of(name: str, cells: Cells) -> ColumnReadings:
    """A witness cannot say which numbers of its class are in the range of serial dates."""
    survey = ColumnReadings(name, cells)
    if isinstance(cells, Patterned) and not cells.are_moments and survey.serials(EPOCH) is not None:
        return ColumnReadings(name, cells.exact())
    return survey


class ColumnReadings:
    """What the distinct cells of one column could be. Readings are keyed by the cell's code."""

    def __init__(self, name: str, cells: Cells) -> None:
        self._name, self._codes, self._distinct = name, cells.codes, cells.distinct
        self._cells = cells
        probed = cells.plain(slice(None, None, len(cells) // _PROBED_ROWS + 1))
        self._probe = {cell: n for cell, n in Counter(probed).items() if not means_empty(cell)}
        self.notes: list[str] = []
        self.blanked: set[str] = set()
        self._doubts: list[str] = []

    @cached_property
    def numerals(self) -> dict[int, Numeral]:
        return self._read(read_numeral)

    @cached_property
    def timestamps(self) -> dict[int, Timestamp]:
        is_settled = self._iso is not None or self.is_all(self.numerals)
        return {} if is_settled else self._read(read_timestamp)

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell leaves no doubt about."""
        sure = (n for n in self.numerals.values() if n.point is None or n.comma is None)
        return {"," if numeral.point is None else "." for numeral in sure}

    @property
    def orders(self) -> set[bool]:
        """Likewise, whether the day comes first."""
        sure = (t for t in self.timestamps.values() if not (t.day_first and t.month_first))
        return {stamp.month_first is None for stamp in sure}

    def is_all(self, readings: dict[int, Any]) -> bool:
        return bool(readings) and len(readings) == len(self._filled)

    def column(self, habits: Habits) -> Column:
        try:
            return replace(self._column(habits), doubt=" ".join(self._doubts))
        except _AmbiguousError as error:
            self.notes = [f'Column "{self._name}" {error}']
            return replace(self._text(), problem=self.notes[0])

    def _column(self, habits: Habits) -> Column:
        if self._iso is not None:
            return self._typed(self._cells.column(self._iso, time_column))
        if truths := self._truths():
            return self._typed(self._spread(Kind.BOOLEAN, truths))
        serials = self.serials(habits.epoch) or {}
        if self._is_most({**self.timestamps, **serials}):
            return self._dates(habits, serials)
        lengths = self._read(lambda cell: read_duration(cell, self._name))
        if self._is_most(lengths) and not are_in_one_unit(self._distinct[c] for c in lengths):
            return self._durations(lengths)
        if not self._is_most(self.numerals):
            return self._text()
        filled = [self._distinct[code] for code in self._filled]
        are_many = isinstance(self._cells, Patterned)
        if cell := misread_identifier(self._name, filled, are_many=are_many):
            self._note(f"stays text, since it has codes such as {excerpt([cell])}.")
            if not names_identifiers(self._name):
                return self._with_view(self._numbers(habits))
            return self._text()
        return self._numbers(habits)

    def _with_view(self, column: Column) -> Column:
        if column.kind is Kind.TEXT:
            return column
        return replace(self._text(), view=replace(column, name=self._name))

    def serials(self, epoch: datetime) -> dict[int, datetime] | None:
        """The numbers among dates that are dates themselves. None if there are no dates."""
        stamps = self.timestamps
        if not stamps and names_dates(self._name) and self.numerals:
            others = (code for code in self._filled if code not in self.numerals)
            stamps |= {c: t for c in others if (t := read_timestamp(self._distinct[c]))}
        if not stamps:
            return None
        rest = (code for code in self._filled if code not in stamps)
        return {c: moment for c in rest if (moment := as_moment(self._distinct[c], epoch))}

    @cached_property
    def _filled(self) -> list[int]:
        return [code for code, cell in enumerate(self._distinct) if not means_empty(cell)]

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        return np.bincount(self._codes, minlength=len(self._distinct))

    @cached_property
    def _iso(self) -> NDArray[np.datetime64] | None:
        """All cells at once if all are ISO 8601, for a log has as many moments as rows."""
        if not self._probe or not _ISO_LINES.fullmatch(f"{next(iter(self._probe))}\n"):
            return None
        try:
            if _ISO_LINES.fullmatch("\n".join(self._distinct) + "\n"):
                return np.array(self._distinct, "M8[us]")
        except (TypeError, ValueError):  # not all text, or the 30th of February
            pass
        return None

    def _read(self, read: Callable[[Written], _Reading | None]) -> dict[int, _Reading]:
        wanted, hits = _WORTH_READING * sum(self._probe.values()), 0
        for cell, rows in self._probe.items():
            if (hits := hits + rows * (read(cell) is not None)) >= wanted:
                break
        if hits < wanted:
            return {}
        readings = ((code, read(self._distinct[code])) for code in self._filled)
        return {code: reading for code, reading in readings if reading is not None}

    def _rows(self, codes: Iterable[int]) -> int:
        return int(self._counts[list(codes)].sum())

    def _is_most(self, readings: dict[int, Any]) -> bool:
        if not readings or self.is_all(readings):
            return bool(readings)
        return 2 * self._rows(readings) > self._rows(self._filled)

    def _truths(self) -> dict[int, bool]:
        words = wordlists.table("cells")["truth"]
        truths = self._read(lambda cell: words.get(cell.lower()) if isinstance(cell, str) else None)
        return truths if self.is_all(truths) else {}

    def _numbers(self, habits: Habits) -> Column:
        if all(numeral.side == "credit" for numeral in self.numerals.values()):
            # With no debit beside it, "5 Cr" may be five crore.
            for code, numeral in self.numerals.items():
                self.numerals[code] = numeral._replace(unit=numeral.unit or "Cr", plain=False)
        unit = self._unit()
        numerals = {code: n for code, n in self.numerals.items() if n.unit in ("", unit)}
        if not self._is_most(numerals):
            return self._text()
        has_comma = self._decimal_mark(habits, unit) == ","
        readings = ((code, n.comma if has_comma else n.point) for code, n in numerals.items())
        values = self._signed({code: value for code, value in readings if value is not None})
        if all(isinstance(value, int) for value in values.values()):
            column = self._spread(Kind.INTEGER, values)
        else:
            column = self._cells.column(self._by_code(values, np.float64(np.nan)), number_column)
        plain = [code for code in values if numerals[code].plain]
        return self._whole_or_view(replace(column, unit=unit), plain, "plain numbers")

    def _signed(self, values: dict[int, float]) -> dict[int, float]:
        """Credits count against debits, and entries of one side against those that name none."""
        by_side = {self.numerals[code].side: code for code in reversed(values) if values[code]}
        if len(by_side) > 2:
            raise _AmbiguousError(
                f"has credits and debits, and {self._examples([by_side['']])} is neither. Mark it."
            )
        if len(by_side) < 2:
            return values
        minus = "debit" if "debit" in by_side else "credit"
        self._assume(f"has {minus}s, such as {self._examples([by_side[minus]])}, read as negative.")
        return {c: -abs(v) if self.numerals[c].side == minus else v for c, v in values.items()}

    def _durations(self, lengths: dict[int, float]) -> Column:
        seconds = self._array(lengths, np.float64(np.nan))
        unit = unit_for(self._name, float(np.nanmax(np.abs(seconds))))
        column = number_column(seconds / seconds_in(unit))
        self._note(f"has durations, counted in {unit}.")
        return self._whole_or_view(replace(column, unit=unit), list(lengths), "durations")

    def _unit(self) -> str:
        """The commonest unit. Signs for different things must not be added up as one."""
        plain = {n.unit: code for code, n in self.numerals.items() if n.plain and n.unit}
        if "%" in plain:  # next to "12%", is 0.5 a half, or half a percent?
            for code, numeral in self.numerals.items():
                if not numeral.unit and 0 < abs(numeral.point or numeral.comma or 0) < 1:
                    plain.setdefault("", code)
        if len(plain) > 1:
            raise _AmbiguousError(
                f"mixes units, as in {self._examples(plain.values())}. Write it in one unit."
            )
        units: Counter[str] = Counter()
        for code, numeral in self.numerals.items():
            if numeral.unit:
                units[numeral.unit] += int(self._counts[code])
        if not units:
            return ""
        unit, rows = units.most_common(1)[0]
        # A letter after a few of the numbers, as in room "224B", is no unit.
        return unit if unit in plain or 2 * rows > self._rows(self.numerals) else ""

    def _decimal_mark(self, habits: Habits, unit: str) -> str:
        if habits.options.decimal:
            return habits.options.decimal
        differing = [code for code, n in self.numerals.items() if n.point != n.comma]
        if not differing:
            return "."
        if len(marks := self.marks) > 1:
            one_of_each = {self.numerals[c].point is None: c for c in self._sure(differing)}
            raise _AmbiguousError(
                f"mixes decimal marks, as in {self._examples(one_of_each.values())}. {_SAY_DECIMAL}"
            )
        if len(known := marks or habits.marks) == 1:
            return next(iter(known))
        example, numeral = self._examples(differing[:1]), self.numerals[differing[0]]
        if known or habits.foreign or (unit == "€" and "." in example):
            raise _AmbiguousError(
                f"is ambiguous: {example} may be {numeral.point} or {numeral.comma}. {_SAY_DECIMAL}"
            )
        self._note(
            f'is read with {example} as {numeral.point}. If that is wrong, give decimal=",".'
        )
        return "."

    def _sure(self, codes: list[int]) -> list[int]:
        return [code for code in codes if None in self.numerals[code][:2]]

    def _dates(self, habits: Habits, serials: dict[int, datetime]) -> Column:
        day_first, stamps = self._day_first(habits), self.timestamps
        readings = ((c, t.day_first if day_first else t.month_first) for c, t in stamps.items())
        moments = {code: moment for code, moment in readings if moment is not None}
        moments |= self._in_their_century(
            {c: m for c, m in moments.items() if stamps[c].short_year}
        )
        if serials:
            moments |= serials
            self._assume(SERIAL_DATES)
        by_code = self._by_code(moments, np.datetime64("NaT", "us"))
        if len({stamp.offset for stamp in stamps.values()} - {None}) > 1:
            offsets = {code: stamp.offset or timedelta() for code, stamp in stamps.items()}
            by_code -= self._by_code(offsets, np.timedelta64(0, "us"))
            self._assume("has times in several zones, which are converted to UTC.")
        return self._whole_or_view(self._cells.column(by_code, time_column), list(moments), "dates")

    def _in_their_century(self, moments: dict[int, datetime]) -> dict[int, datetime]:
        if not moments:
            return {}
        last = last_day(self._name)
        moved = {code: in_century_to(last, moment) for code, moment in moments.items()}
        first, final = min(moved.values()).year, max(moved.values()).year
        is_doubtful = moved != moments or any(
            m.year % 100 in _DOUBTFUL_YEARS for m in moved.values()
        )
        years = f"{first} to {final}" if first < final else str(first)
        (self._assume if is_doubtful else self._note)(f"has two-digit years, read as {years}.")
        return moved

    def _day_first(self, habits: Habits) -> bool:
        if habits.options.day_first is not None:
            return habits.options.day_first
        differing = {c: t for c, t in self.timestamps.items() if t.day_first != t.month_first}
        if not differing:
            return True
        if len(orders := self.orders) > 1:
            sure = {not t.day_first: c for c, t in differing.items() if None in t[:2]}
            raise _AmbiguousError(
                f"mixes day and month first, as in {self._examples(sure.values())}. {_SAY_ORDER}"
            )
        if orders:
            return orders.pop()
        example = self._examples(list(differing)[:1])
        # No country writes the month first with dots.
        known = {True} if all(stamp.dotted for stamp in differing.values()) else habits.orders
        if len(known) != 1:
            raise _AmbiguousError(
                f"is ambiguous: {example} may have the day or the month first. {_SAY_ORDER}"
            )
        day_first = next(iter(known))
        self._note(f"is read with the {'day' if day_first else 'month'} first, as in {example}.")
        return day_first

    def _whole_or_view(self, column: Column, plain: list[int], what: str) -> Column:
        if len(plain) == len(self._filled):
            return self._typed(column)
        odd = sorted(set(self._filled).difference(plain))
        if all(is_code(self._distinct[code]) for code in odd):
            self._note(f"stays text, since it has codes such as {self._examples(odd[:1])}.")
        elif column.kind.is_numeric and all(map(self._has_lost_digits, odd)):
            self._note(
                f"stays text, since {self._examples(odd[:1])} has too many digits for a float. "
                f"Calculations keep the first {FLOAT_DIGITS}."
            )
        else:
            left_out = self._rows(self._filled) - int(column.present.sum())
            self._note(
                f"stays text, since {self._rows(odd):,} of its {self._rows(self._filled):,} cells "
                f"cannot be read as {what}, such as {self._examples(odd)}."
                + (f" Calculations leave out {left_out:,}." if left_out else "")
            )
        return self._with_view(column)

    def _has_lost_digits(self, code: int) -> bool:
        digits = text_of(self._distinct[code]).lstrip("-").replace(".", "", 1)
        return code in self.numerals and digits.isdecimal() and len(digits) > FLOAT_DIGITS

    def _typed(self, column: Column) -> Column:
        if not column.present.all():
            empty = np.flatnonzero(np.bincount(self._codes[~column.present])).tolist()
            self.blanked = {self._distinct[code] for code in empty} - {""}
        return column

    def _text(self) -> Column:
        column, self.blanked, respelt = label(self._cells.exact())
        if respelt:
            spelling, best = next(iter(respelt.items()))
            self._note(
                f"spells {counted(len(set(respelt.values())), 'value')} in more than one way. "
                f"They are read as one, such as {excerpt([spelling])} as {excerpt([best])}."
            )
        return column

    def _spread(self, kind: Kind, values: dict[int, Any]) -> Column:
        zero = np.False_ if kind is Kind.BOOLEAN else np.int64(0)
        present = self._array(dict.fromkeys(values, True), np.False_)
        return Column("", kind, self._array(values, zero), present)

    def _array(self, values: dict[int, Any], otherwise: np.generic) -> NDArray[Any]:
        """A value for each row, from those of some distinct cells."""
        return self._cells.spread(self._by_code(values, otherwise))

    def _by_code(self, values: dict[int, Any], otherwise: np.generic) -> NDArray[Any]:
        array = np.full(len(self._distinct), otherwise)
        array[list(values)] = list(values.values())
        return array

    def _examples(self, codes: Iterable[int]) -> str:
        return " and ".join(excerpt([self._distinct[code]]) for code in list(codes)[:2])

    def _assume(self, text: str) -> None:
        """A note that every answer from the column repeats."""
        self._note(text)
        self._doubts.append(self.notes[-1])

    def _note(self, text: str) -> None:
        self.notes.append(f'Column "{self._name}" {text}')
