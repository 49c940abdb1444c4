"""Reads the dates and times in English text. The forms are in ``grammars/dates.toml``."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from lmm_agent.language import wordlists
from lmm_agent.language.date_forms import join, matches, meanings
from lmm_agent.language.durations import Duration, add_months, find_durations
from lmm_agent.language.numbers import find_numbers

__all__ = ["Duration", "Moment", "find_dates", "find_durations"]

Precision = Literal["year", "month", "day", "minute"]

_DAY = timedelta(days=1)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_WORD_BEFORE = re.compile(r"(\w+)[ -]$")
_LOOK_BACK = 16  # characters, enough for any word that a date depends on
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969


@dataclass(frozen=True, slots=True)
class Moment:
    """``text[start:end]`` names the days from ``first`` to ``last``, a ``clock`` time, or both.

    A time alone has no days. ``ambiguous`` marks a guess: month first in 03/04/2024, or the half
    of the day in "3 o'clock". ``year_assumed`` marks a day or month that was given without one.
    """

    start: int
    end: int
    precision: Precision
    first: date | None = None
    last: date | None = None
    clock: time | None = None
    ambiguous: bool = False
    year_assumed: bool = False

    @property
    def value(self) -> datetime | date | time:
        """As much as was said: a date and time, a time, or a date (a period's first)."""
        if self.first is None:
            return self.clock or time()
        return self.first if self.clock is None else datetime.combine(self.first, self.clock)


def find_dates(
    text: str,
    *,
    now: datetime | date,
    day_first: bool | None = None,
    prefer: Literal["past", "future"] | None = None,
) -> list[Moment]:
    """The dates and times in ``text``, in order. A day that does not exist is left out.

    ``day_first`` settles 03/04/2024. ``prefer`` settles "5 March" and "Friday", which otherwise
    mean this year's and the coming one. "Next Friday" is the first after today, and weeks start
    on Monday. A time has a zone only if the text gives one.
    """
    now = now if isinstance(now, datetime) else datetime.combine(now, time())
    found = list(_relative(text, now))
    for rule, match in matches(text):
        # A day that the calendar lacks still hides its parts: "30 February 2024" is no month.
        moment = Moment(*match.span(), "day")
        with suppress(ValueError, OverflowError):
            if not (read := _RULES[rule](_Form(match, now.date(), day_first, prefer))):
                continue
            moment = read
        found.append(moment)
    return _with_times(text, [m for m in _longest(found) if m.first or m.clock is not None])


@dataclass(frozen=True, slots=True)
class _Form:
    """A match of one form, and what it is read against."""

    match: re.Match[str]
    today: date
    day_first: bool | None
    prefer: str | None

    def __getitem__(self, slot: str) -> str:
        written = self.match[slot] if slot in self.match.re.groupindex else None
        return " ".join((written or "").lower().split())

    def meaning(self, slot: str) -> int:
        return meanings(slot).get(self[slot], 0)

    def days(self, first: date, last: date | None = None, precision: Precision = "day") -> Moment:
        return Moment(*self.match.span(), precision, first, last or first)

    def months(self, first: date, count: int) -> Moment:
        last = add_months(first, count) - _DAY
        return self.days(first, last, "year" if count == 12 else "month")

    def in_some_year(self, in_year: Callable[[int], Moment]) -> Moment:
        if self["year"]:
            return in_year(int(self["year"]))
        moment = in_year(self.today.year)
        if self.prefer == "future" and moment.last and moment.last < self.today:
            moment = in_year(self.today.year + 1)
        elif self.prefer == "past" and moment.first and moment.first > self.today:
            moment = in_year(self.today.year - 1)
        return replace(moment, year_assumed=True)

    def follows_preposition(self) -> bool:
        start = self.match.start()
        before = _WORD_BEFORE.search(self.match.string, max(start - _LOOK_BACK, 0), start)
        return before is not None and before[1].lower() in _words("prepositions")


def _calendar_day(form: _Form) -> Moment | None:
    month = form.meaning("month") or int(form["month_number"])
    day = _count(form["day"])
    # "The first may fail", "these 5 may fail"
    is_verb = form["month"] == "may" and form.match["month"].islower() and not form["year"]
    if not 0 < day <= 31 or (is_verb and not form["day"][0].isdigit() and not form["weekday"]):
        return None
    moment = form.in_some_year(lambda year: form.days(date(year, month, day)))
    if not form["hour"]:
        return moment
    clock = f"{form['hour']:0>2}:{form['minute']}:{form['second'] or '00'}{form['zone'].upper()}"
    return replace(moment, clock=time.fromisoformat(clock), precision="minute")


def _numeric_day(form: _Form) -> Moment:
    one, two = int(form["one"]), int(form["two"])
    year = int(form["year"] or form["short_year"])
    if year < 100:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    # Those who write dates with dots put the day first.
    day_first = form.day_first if form.day_first is not None else form["mark"] == "." or None
    either = one <= 12 and two <= 12
    day, month = (one, two) if (day_first if either else one > 12) else (two, one)
    moment = form.days(date(year, month, day))
    return replace(moment, ambiguous=either and one != two and day_first is None)


def _whole_month(form: _Form) -> Moment | None:
    month = form.meaning("month") or int(form["month_number"])
    if form["step"]:
        step, ahead = form.meaning("step"), month - form.today.month
        return form.months(date(form.today.year + (step if step * ahead <= 0 else 0), month, 1), 1)
    if not form["year"] and form["month"] in _words("doubtful") and not form.follows_preposition():
        return None
    return form.in_some_year(lambda year: form.months(date(year, month, 1), 1))


def _whole_year(form: _Form) -> Moment | None:
    if form["quarter"]:
        return form.months(date(int(form["year"]), 3 * int(form["quarter"]) - 2, 1), 3)
    rest = form.match.string[form.match.start() : form.match.end() + _LOOK_BACK]
    if not form.follows_preposition() or any(number.unit for number in find_numbers(rest)[:1]):
        return None
    return form.months(date(int(form["year"]), 1, 1), 12)


def _named_day(form: _Form) -> Moment:
    return form.days(form.today + form.meaning("named_day") * _DAY)


def _weekday(form: _Form) -> Moment | None:
    if form["weekday"] in _words("doubtful") and not (form["step"] or form.follows_preposition()):
        return None
    ahead, step = form.meaning("weekday") - form.today.weekday(), form.meaning("step")
    if form["period"]:
        ahead += 7 * step
    elif step:
        ahead = step * (step * ahead % 7 or 7)
    else:
        ahead = -(-ahead % 7) if form.prefer == "past" else ahead % 7
    return form.days(form.today + ahead * _DAY)


def _period(form: _Form) -> Moment:
    step, today = form.meaning("step"), form.today
    if months := _MONTHS_IN.get(form["period"]):
        current = date(today.year, today.month - (today.month - 1) % months, 1)
        return form.months(add_months(current, step * months), months)
    sunday = today + (7 * step + 6 - today.weekday()) * _DAY
    return form.days(sunday - (1 if form["period"] == "weekend" else 6) * _DAY, sunday)


def _clock(form: _Form) -> Moment:
    hour = _count(form["hour"]) if form["hour"] else form.meaning("named_hour")
    is_late = form["half"].startswith("p") or form["part"] in _words("late")
    if form["part"] == "night" and (hour == 12 or hour < 5):
        is_late = False
    is_settled = bool(form["half"] or form["part"])
    if is_settled and hour <= 12:
        hour = hour % 12 + 12 * is_late
    said = time(hour, int(form["minute"] or 0), int(form["second"] or 0))
    shifted = datetime.combine(form.today, said) + timedelta(minutes=form.meaning("from_hour"))
    is_open = not (is_settled or form["named_hour"] or form["hour"].startswith("0")) and hour < 12
    return Moment(*form.match.span(), "minute", clock=shifted.time(), ambiguous=is_open)


_RULES: dict[str, Callable[[_Form], Moment | None]] = {
    "calendar_day": _calendar_day,
    "numeric_day": _numeric_day,
    "whole_month": _whole_month,
    "whole_year": _whole_year,
    "named_day": _named_day,
    "weekday": _weekday,
    "period": _period,
    "clock": _clock,
}


def _relative(text: str, now: datetime) -> Iterator[Moment]:
    """Dates that are a duration away: "in two days", "3 days ago", "the last 30 days"."""
    for length in find_durations(text) if join("relative").search(text) else ():
        start, end = length.start, length.end
        lead = max(start - _LOOK_BACK, 0)
        with suppress(OverflowError):
            if words := join("after_past").match(text, end):
                yield _instant(start, words.end(), length.before(now), length)
            elif words := join("after_future").match(text, end):
                yield _instant(start, words.end(), length.after(now), length)
            elif words := join("before_future").search(text, lead, start):
                yield _instant(words.start(), end, length.after(now), length)
            elif words := join("before_window").search(text, lead, start):
                other = length.before(now) if words["past"] else length.after(now)
                first, last = sorted([now.date(), other.date()])
                yield Moment(words.start(), end, "day", first, last)


def _instant(start: int, end: int, then: datetime, length: Duration) -> Moment:
    if length.is_timed:
        return Moment(start, end, "minute", then.date(), then.date(), then.time())
    return Moment(start, end, "day", then.date(), then.date())


def _longest(moments: list[Moment]) -> list[Moment]:
    kept: list[Moment] = []
    taken: set[int] = set()
    for moment in sorted(moments, key=lambda m: (m.start - m.end, m.start)):
        if taken.isdisjoint(span := range(moment.start, moment.end)):
            taken.update(span)
            kept.append(moment)
    return sorted(kept, key=lambda m: m.start)


def _with_times(text: str, moments: list[Moment]) -> list[Moment]:
    """Make one moment of a day and the time beside it."""
    joined: list[Moment] = []
    for moment in moments:
        if joined and (both := _joined(text, joined[-1], moment)):
            joined[-1] = both
        else:
            joined.append(moment)
    for at, moment in enumerate(joined):
        hour = join("bare_hour").match(text, moment.end)
        if hour and not any(later.start < hour.end() for later in joined[at + 1 : at + 2]):
            clock = time(int(hour[1]))
            bare = Moment(*hour.span(1), "minute", clock=clock, ambiguous=clock.hour < 12)
            joined[at] = _joined(text, moment, bare) or moment
    return joined


def _joined(text: str, left: Moment, right: Moment) -> Moment | None:
    day, hour = (left, right) if left.first else (right, left)
    between = join("date_then_time" if left.first else "time_then_date")
    is_one_day = day.first is not None and day.first == day.last and day.clock is None
    if not is_one_day or hour.first or hour.clock is None:
        return None
    if not between.fullmatch(text, left.end, right.start):
        return None
    said = text[left.start : right.end].lower().split()
    clock, is_open = hour.clock, hour.ambiguous and "morning" not in said
    if is_open and any(word in said for word in _words("late")):
        clock, is_open = clock.replace(hour=clock.hour + 12), False
    return replace(
        day,
        start=left.start,
        end=right.end,
        precision="minute",
        clock=clock,
        ambiguous=day.ambiguous or is_open,
    )


def _count(written: str) -> int:
    if written.isdigit():
        return int(written)
    numbers = find_numbers(written.replace(" ", "-"))
    return int(numbers[0].value) if numbers else 0


def _words(name: str) -> list[str]:
    words: str = wordlists.table("calendar")[name]
    return words.split()
