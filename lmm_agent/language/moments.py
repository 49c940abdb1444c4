"""A date or a time as it was said, and how a time of day falls on a day."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from lmm_agent.language import wordlists

Precision = Literal["year", "month", "day", "minute"]
Preference = Literal["past", "future", "nearest"]

DAY = timedelta(days=1)
NOON = 12
_SMALL_HOURS = 4  # "tonight at 3" is after midnight, "tonight at 5" before it, and 4 may be either


@dataclass(frozen=True, slots=True)
class Moment:
    """``text[start:end]`` names the days from ``first`` to ``last``, a ``clock`` time, or both.

    A time alone has no days. The ``_assumed`` fields mark what was left out and filled in: the
    ``order`` of day and month in 03/04/2024, the ``half`` of the day in "3 o'clock", the ``week``
    of "Friday", and so on. ``is_relative`` marks what counts from the present, and ``instant`` is
    the exact time if it counts in hours. ``weekday`` (Monday is 0) and ``part`` (of the day) are
    as said. A moment may open a range, or close the one that runs ``since`` another.
    """

    start: int
    end: int
    precision: Precision
    first: date | None = None
    last: date | None = None
    clock: time | None = None
    order_assumed: bool = False
    half_assumed: bool = False
    week_assumed: bool = False
    month_assumed: bool = False
    year_assumed: bool = False
    century_assumed: bool = False
    is_relative: bool = False
    instant: datetime | None = None
    weekday: int | None = None
    part: str = ""
    opens_range: bool = False
    since: Moment | None = None
    doubt: str = ""

    @property
    def value(self) -> datetime | date | time:
        """As much as was said: a date and time, a time, or a date (a period's first)."""
        if self.first is None:
            return self.clock or time()
        return self.first if self.clock is None else datetime.combine(self.first, self.clock)

    @property
    def ambiguous(self) -> bool:
        """Whether the order of day and month, or the half of the day, is a guess."""
        return self.order_assumed or self.half_assumed

    @property
    def is_day(self) -> bool:
        """Whether it falls on one known day."""
        return self.first is not None and self.first == self.last

    @property
    def problem(self) -> str:
        """Why it cannot be used as said, such as a weekday that its date does not fall on."""
        day = self.first
        if day is None or self.weekday in (None, day.weekday()) or self.order_assumed:
            return self.doubt
        real, said = (calendar_name("weekdays", n or 0) for n in (day.weekday(), self.weekday))
        return f"{written_day(day)} is a {real}, not a {said}"

    def on(self, day: date) -> Moment:
        """The same, on another day."""
        return replace(self, first=day, last=day)


def calendar_name(kind: str, index: int) -> str:
    """One of the "weekdays" or "months", counted from 0. In English, whatever the locale."""
    names: str = wordlists.table("calendar")[kind][index]
    return names.split()[0].title()


def written_day(day: date) -> str:
    """As in "17 March 2026"."""
    return f"{day.day} {calendar_name('months', day.month - 1)} {day.year}"


def at_time(day: Moment, hour: Moment, now: datetime) -> Moment:
    """The time ``hour`` on ``day``. A night's small hours, and midnight, are at the day's end."""
    clock, is_open, part = hour.clock or time(), hour.half_assumed, day.part or hour.part
    is_night = "night" in (day.part, hour.part) and day.part != "morning"
    if is_night and clock.hour == NOON:
        clock = clock.replace(hour=0)
    elif is_open and part:
        is_early = part == "morning" or (is_night and clock.hour <= _SMALL_HOURS)
        is_open = is_night and clock.hour == _SMALL_HOURS
        clock = clock.replace(hour=clock.hour + NOON * (not is_early))
    moment = replace(day, precision="minute", clock=clock, half_assumed=is_open, part=part)
    if not (is_night and day.first and clock.hour < NOON):
        return moment
    # Said after midnight, "tonight" is the night that has begun.
    is_under_way = day.is_relative and day.first == now.date() and now.hour < _SMALL_HOURS
    return moment if is_under_way and clock.replace(tzinfo=None) > now.time() else next_day(moment)


def next_day(moment: Moment) -> Moment:
    """A day later, where what was said is still about the day before."""
    weekday = None if moment.weekday is None else (moment.weekday + 1) % 7
    later = moment.on(moment.first + DAY) if moment.first else moment
    return replace(later, weekday=None if moment.problem else weekday, doubt=moment.problem)
