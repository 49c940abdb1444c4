"""A cell read as a date or a moment, both day first and month first."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.tables.reading.cells import Written
from lmm_agent.tables.reading.headers import mentions

_CENTURY_PIVOT = 50  # a two-digit year from here up is of the 1900s, as in RFC 5280
_FARTHEST_AHEAD = date(2079, 12, 31)

_LONGEST = 60
_CLOCK = re.compile(
    r"(?:T|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?P<zone>Z|UTC|GMT|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?))?$",
    re.IGNORECASE,
)
_WEEKDAY = r"(?:(?P<weekday>[^\W\d]{3,9})\.?,? )??"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[^\W\d]{3,9})\.?"
_SPELT_OUT = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?|[^\W\d]{3,9})(?P=mark)(?P<day>\d\d?)",
        rf"{_WEEKDAY}{_DAY}(?: of |[-/ ])?{_MONTH} ?,?[-/ ]?(?P<year>\d{{4}}|\d\d)",
        rf"{_WEEKDAY}{_MONTH}[-/ ]{_DAY}(?: ?, ?|[-/ ])(?P<year>\d{{4}})",
    )
)
# With a two-digit year, "1.2.10" is more likely a version and "10-2-11" a team's record.
_IN_FIGURES = re.compile(
    r"(?=.*(?:\d{4}$|/)|.{8}$)"
    r"(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)"
)


class Timestamp(NamedTuple):
    """The time on the clock by each order, or None by one that gives no real date."""

    day_first: datetime | None
    month_first: datetime | None
    offset: timedelta | None = None
    short_year: bool = False
    dotted: bool = False


def read_timestamp(cell: Written) -> Timestamp | None:
    """The day or moment that a cell states, if it does."""
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        return Timestamp(moment, moment)
    if not isinstance(cell, str) or len(cell) > _LONGEST:
        return None
    clock = clock_in(cell)
    try:
        at = _time(clock) if clock else time()
    except ValueError:
        return None
    day, offset = (cell[: clock.start()], _offset(clock)) if clock else (cell, None)
    if match := _IN_FIGURES.fullmatch(day):
        a, b, year = match.group("a", "b", "year")
        orders = _moment(year, b, a, at), _moment(year, a, b, at)
        stamp = Timestamp(*orders, offset, len(year) == 2, match["mark"] == ".")
        return stamp if any(orders) else None
    for form in _SPELT_OUT:
        match = form.fullmatch(day)
        if match and _is_weekday(match.groupdict().get("weekday")):
            spelt = _moment(match["year"], match["month"], match["day"], at)
            return Timestamp(spelt, spelt, offset, len(match["year"]) == 2) if spelt else None
    return None


def clock_in(text: str) -> re.Match[str] | None:
    """The time of day that follows a date, with a group for each of its parts."""
    return _CLOCK.search(text) if ":" in text else None


def last_day(name: str) -> date:
    """The latest day that a two-digit year can mean in a column of this name."""
    if mentions(name, "past"):
        return date.today()
    return _FARTHEST_AHEAD if mentions(name, "future") else date(1999 + _CENTURY_PIVOT, 12, 31)


def in_century_to(last: date, moment: datetime) -> datetime:
    """The moment, moved by whole centuries into the hundred years that end on ``last``."""
    year = last.year - (last.year - moment.year) % 100
    is_later = (year, moment.month, moment.day) > (last.year, last.month, last.day)
    return moment.replace(year=year - 100 * is_later)


def _moment(year: str, month: str, day: str, at: time) -> datetime | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_PIVOT else 2000
    number = int(month) if month.isdecimal() else _names("months").get(month.lower(), 0)
    try:
        return datetime.combine(date(century + int(year), number, int(day)), at)
    except ValueError:
        return None


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    microsecond = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond)


def _offset(clock: re.Match[str]) -> timedelta | None:
    if not clock["zone"]:
        return None
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    return -offset if clock["sign"] == "-" else offset


def _is_weekday(word: str | None) -> bool:
    return word is None or word.lower() in _names("weekdays")


@cache
def _names(group: str) -> dict[str, int]:
    """Each spelling of a month or a weekday, with its number."""
    spellings = enumerate(wordlists.table("calendar")[group], start=1)
    return {name: number for number, names in spellings for name in names.split()}
