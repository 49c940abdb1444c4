"""Reads lengths of time: "90 minutes", "an hour and a half", "2 years and 3 months"."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import TypeVar

from lmm_agent.language import wordlists
from lmm_agent.language.numbers import find_numbers
from lmm_agent.language.units import unit_named

_Day = TypeVar("_Day", bound=date)

_DAY = timedelta(days=1)
_DAYS_IN_MONTH = 30
_MOST_SECONDS = 10_000 * 366 * 86_400  # more than the calendar holds
_BETWEEN_PARTS = re.compile(r",? (?:and )?")
_AND_A_HALF = re.compile(r" and a half\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Duration:
    """``text[start:end]`` means ``months`` calendar months and then the ``exact`` time.

    ``is_timed`` is true if it goes by the clock: "24 hours" and "half a day", but not "1 day".
    """

    start: int
    end: int
    months: int
    exact: timedelta
    is_timed: bool

    @property
    def value(self) -> timedelta:
        """The whole length, with a year as 365 days and a month as 30."""
        years, months = divmod(self.months, 12)
        return timedelta(days=365 * years + _DAYS_IN_MONTH * months) + self.exact

    def after(self, moment: _Day) -> _Day:
        """That much later on the calendar. Raises ``OverflowError`` past the year 9999."""
        return add_months(moment, self.months) + self.exact

    def before(self, moment: _Day) -> _Day:
        """That much earlier on the calendar. Raises ``OverflowError`` before the year 1."""
        return add_months(moment, -self.months) - self.exact


def add_months(day: _Day, months: int) -> _Day:
    """The same day of another month, or its last day if that month is too short."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    if not date.min.year <= year <= date.max.year:
        raise OverflowError("date value out of range")
    length = 31 if month == 11 else (date(year, month + 2, 1) - timedelta(days=1)).day
    return day.replace(year=year, month=month + 1, day=min(day.day, length))


def find_durations(text: str) -> list[Duration]:
    """The lengths of time in ``text``, in order. Those inside a date ("3 days ago") count too."""
    lengths = wordlists.table("calendar")
    found: list[Duration] = []
    done, last_size = 0, 0.0
    for start, end, count, unit in _amounts(text):
        months, seconds = lengths["months_in"].get(unit, 0), lengths["seconds_in"].get(unit, 0)
        size = seconds or months * _DAYS_IN_MONTH * 86_400
        if start < done or not size or not 0 <= count * size <= _MOST_SECONDS:
            continue
        if half := _AND_A_HALF.match(text, end):
            count, end = count + 0.5, half.end()
        whole_months, rest = divmod(count * months, 1)
        exact = timedelta(days=round(rest * _DAYS_IN_MONTH), seconds=count * seconds)
        if found and size < last_size and _BETWEEN_PARTS.fullmatch(text, done, start):
            first = found.pop()
            start, whole_months = first.start, whole_months + first.months
            exact += first.exact
        is_timed = size < _DAY.total_seconds() or bool(exact % _DAY)
        found.append(Duration(start, end, int(whole_months), exact, is_timed))
        done, last_size = end, size
    return found


def _amounts(text: str) -> list[tuple[int, int, float, str]]:
    amounts = [(n.start, n.unit_end, n.value, n.unit) for n in find_numbers(text) if n.unit]
    counts = wordlists.table("calendar")["counts"]
    amounts += (
        (*match.span(), counts[match[1].lower()], unit_named(match[2]))
        for match in _counted_unit().finditer(text)
        if match[2].lower() != "second"  # "a second opinion" takes no time
    )
    return sorted(amounts)


@cache
def _counted_unit() -> re.Pattern[str]:
    counts = sorted(wordlists.table("calendar")["counts"], key=len, reverse=True)
    return re.compile(rf"\b({'|'.join(counts)}) (?=([a-z]+)\b)\2", re.IGNORECASE | re.ASCII)
