"""Reads lengths of time: "90 minutes", "an hour and a half", "2 years and 3 months"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import TypeVar, cast

from lmm_agent.language import wordlists
from lmm_agent.language.clock_changes import in_zone_of
from lmm_agent.language.numbers import Number, find_numbers
from lmm_agent.language.units import months_in, seconds_in, unit_named

_Day = TypeVar("_Day", bound=date)

_DAY = timedelta(days=1)
_DAYS_IN_MONTH = 30
_MOST_SECONDS = 10_000 * 366 * 86_400  # more than the calendar holds
_BETWEEN_PARTS = re.compile(r",? (?:and )?")
_RUN_TOGETHER = re.compile(  # "1h30", "1h 30m", "2m30s"
    r"""(?=\d)(?<![\w.])(?:(?P<hour>\d{1,3})h(?:[ ]?(?=\d\d?m)|(?=\d\d\b)))?
    (?P<minute>[0-5]?\d)(?(hour)(?:m(?:ins?)?)?|m(?=[ ]?\d\d?s\b))
    (?:[ ]?(?P<second>[0-5]?\d)s)?\b""",
    re.VERBOSE,
)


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
        """That much later. Raises ``OverflowError`` past the year 9999.

        From a moment with a zone, a timed length is time that elapses, whatever the clocks do.
        """
        return self._from(moment, 1)

    def before(self, moment: _Day) -> _Day:
        """That much earlier. Raises ``OverflowError`` before the year 1."""
        return self._from(moment, -1)

    def _from(self, moment: _Day, sign: int) -> _Day:
        moment = add_months(moment, sign * self.months)
        if self.is_timed and isinstance(moment, datetime) and moment.tzinfo:
            return cast(_Day, in_zone_of(moment, moment.astimezone(UTC) + sign * self.exact))
        return moment + sign * self.exact


def add_months(day: _Day, months: int) -> _Day:
    """The same day of another month, or its last day if that month is too short."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    if not date.min.year <= year <= date.max.year:
        raise OverflowError("date value out of range")
    length = 31 if month == 11 else (date(year, month + 2, 1) - timedelta(days=1)).day
    return day.replace(year=year, month=month + 1, day=min(day.day, length))


def find_durations(text: str, numbers: Sequence[Number] | None = None) -> list[Duration]:
    """The lengths of time in ``text``, in order. Those inside a date ("3 days ago") count too.

    ``numbers`` are ``find_numbers(text)``, if the caller has them.
    """
    found: list[Duration] = []
    done, last_size = 0, 0.0
    amounts = _amounts(text, find_numbers(text) if numbers is None else numbers)
    for start, end, count, unit in sorted(amounts, key=lambda amount: (amount[0], -amount[1])):
        months, seconds = months_in(unit), float(seconds_in(unit))
        size = seconds or months * _DAYS_IN_MONTH * 86_400
        if start < done or not size or not 0 <= count * size <= _MOST_SECONDS:
            continue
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


def _amounts(text: str, numbers: Sequence[Number]) -> Iterator[tuple[int, int, float, str]]:
    yield from ((n.start, n.unit_end, n.value, n.unit) for n in numbers if n.unit)
    counts = wordlists.table("calendar")["counts"]
    for match in _counted_unit().finditer(text):
        if match[2].lower() != "second":  # "a second opinion" takes no time
            yield *match.span(), counts[match[1].lower()], unit_named(match[2])
    for match in _RUN_TOGETHER.finditer(text):
        parts = match.groupdict("0").items()
        yield *match.span(), float(sum(int(n) * seconds_in(unit) for unit, n in parts)), "second"


@cache
def _counted_unit() -> re.Pattern[str]:
    counts = sorted(wordlists.table("calendar")["counts"], key=len, reverse=True)
    return re.compile(rf"\b({'|'.join(counts)}) (?=([a-z]+)\b)\2", re.IGNORECASE | re.ASCII)
