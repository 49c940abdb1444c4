"""What a match of each form in ``grammars/dates.toml`` means."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from lmm_agent.language.date_forms import (
    after,
    before,
    calendar_words,
    follows_preposition,
    matches,
    meanings,
)
from lmm_agent.language.durations import add_months
from lmm_agent.language.moments import DAY, NOON, Moment, Precision, Preference
from lmm_agent.language.numbers import find_numbers

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_LONGEST_UNIT = 16  # characters
_LAST_SMALL_HOUR = 4
# A year of two digits is ahead if it is this near, and in the past if it is this far off.
_SURELY_AHEAD, _SURELY_PAST = 20, 50


def read_forms(
    text: str, today: date, day_first: bool | None, prefer: Preference | None
) -> Iterator[Moment]:
    """A moment for each match, overlapping or not.

    A day that the calendar lacks gives an empty one, to hide its parts: "30 February 2024" is no
    month.
    """
    for rule, match in matches(text):
        try:
            moment = _RULES[rule](_Form(match, today, day_first, prefer))
        except (ValueError, OverflowError):
            moment = Moment(*match.span(), "day")
        if moment:
            yield moment


def count_in(written: str) -> int:
    """The whole number in "5", "5th" or "twenty first", or 0."""
    if written.isdigit():
        return int(written)
    numbers = find_numbers(written.replace(" ", "-"))
    return int(numbers[0].value) if numbers else 0


@dataclass(frozen=True, slots=True)
class _Form:
    """A match of one form, and what it is read against."""

    match: re.Match[str]
    today: date
    day_first: bool | None
    prefer: Preference | None

    def __getitem__(self, slot: str) -> str:
        written = self.match[slot] if slot in self.match.re.groupindex else None
        return " ".join(written.lower().split()) if written else ""

    def meaning(self, slot: str) -> int:
        return meanings(slot).get(self[slot], 0)

    def days(self, first: date, last: date | None = None, precision: Precision = "day") -> Moment:
        weekday = self.meaning("weekday") if self["weekday"] else None
        return Moment(*self.match.span(), precision, first, last or first, weekday=weekday)

    def months(self, first: date, count: int) -> Moment:
        last = add_months(first, count) - DAY
        return self.days(first, last, "year" if count == 12 else "month")

    def in_some_year(self, in_year: Callable[[int], Moment]) -> Moment:
        if self["year"]:
            return in_year(int(self["year"]))
        if not self["short_year"]:
            moment = self.preferred(lambda step: in_year(self.today.year + step))
            return replace(moment, year_assumed=True)
        ahead = (int(self["short_year"]) - self.today.year) % 100
        year = self.today.year + ahead - 100 * (ahead > _SURELY_AHEAD)
        text, start = self.match.string, self.match.start()
        is_past = self.prefer == "past" or ahead >= _SURELY_PAST or before("since", text, start)
        if before("birth", text, start):
            year -= 100 * ((in_year(year).first or self.today) > self.today)
        elif ahead > _SURELY_AHEAD and not is_past:
            doubt = f'"{self.match.group()}" may be in {year} or in {year + 100}'
            return replace(in_year(year), century_assumed=True, doubt=doubt)
        return replace(in_year(year), century_assumed=True)

    def preferred(self, stepped: Callable[[int], Moment]) -> Moment:
        """Of the present year's or month's, the last and the next, the one that is meant."""
        prefer = "past" if self.meaning("step") < 0 else self.prefer
        options = []
        for step in (0, -1, 1) if prefer else (0,):
            with suppress(ValueError):  # February is short
                options.append(stepped(step))
        if prefer == "future":
            options = [m for m in options if m.last and m.last >= self.today]
        elif prefer == "past":
            options = [m for m in options if m.first and m.first <= self.today]
        if not options:
            raise ValueError("no such day")
        return min(options, key=self._distance)

    def _distance(self, moment: Moment) -> timedelta:
        first, last = moment.first or self.today, moment.last or self.today
        return max(first - self.today, self.today - last)

    def follows_preposition(self) -> bool:
        return follows_preposition(self.match.string, self.match.start())

    def is_meant(self, slot: str) -> bool:
        """Whether a word such as "march" or "sun" is a date here: "in March", "Sat to Sun"."""
        if self[slot] not in calendar_words("doubtful") or self.follows_preposition():
            return True
        text, (start, end) = self.match.string, self.match.span()
        others = before("other_start", text, start), after("other_end", text, end)
        return any(
            found and found[found.lastindex or 0].lower() in meanings(slot) for found in others
        )


def _calendar_day(form: _Form) -> Moment | None:
    month = form.meaning("month") or int(form["month_number"])
    day = count_in(form["day"])
    # "The first may fail"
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
    # Those who write dates with dots put the day first.
    day_first = form.day_first if form.day_first is not None else form["mark"] == "." or None
    either = one <= 12 and two <= 12
    day, month = (one, two) if (day_first if either else one > 12) else (two, one)
    moment = form.in_some_year(lambda year: form.days(date(year, month, day)))
    return replace(moment, order_assumed=either and one != two and day_first is None)


def _day_of_month(form: _Form) -> Moment | None:
    if not (form["weekday"] or form.follows_preposition()):
        return None
    day, month = count_in(form["nth"]), form.today.replace(day=1)
    moment = form.preferred(lambda step: form.days(add_months(month, step).replace(day=day)))
    return replace(moment, month_assumed=True, is_relative=True)


def _whole_month(form: _Form) -> Moment | None:
    month = form.meaning("month") or int(form["month_number"])
    if form["step"]:
        step, ahead = form.meaning("step"), month - form.today.month
        first = date(form.today.year + (step if step * ahead <= 0 else 0), month, 1)
        return replace(form.months(first, 1), is_relative=True)
    if not (form["year"] or form.is_meant("month")):
        return None
    return form.in_some_year(lambda year: form.months(date(year, month, 1), 1))


def _whole_year(form: _Form) -> Moment | None:
    if form["quarter"]:
        return form.months(date(int(form["year"]), 3 * int(form["quarter"]) - 2, 1), 3)
    rest = form.match.string[form.match.start() : form.match.end() + _LONGEST_UNIT]
    if not form.follows_preposition() or any(number.unit for number in find_numbers(rest)[:1]):
        return None
    return form.months(date(int(form["year"]), 1, 1), 12)


def _named_day(form: _Form) -> Moment:
    part = next((part for part in calendar_words("parts") if form["named_day"].endswith(part)), "")
    moment = form.days(form.today + form.meaning("named_day") * DAY)
    return replace(moment, is_relative=True, part=part)


def _weekday(form: _Form) -> Moment | None:
    if not (form["step"] or form.is_meant("weekday")):
        return None
    ahead, step = form.meaning("weekday") - form.today.weekday(), form.meaning("step")
    if form["period"]:
        ahead += 7 * step
    elif step:
        ahead = step * (step * ahead % 7 or 7)
    else:
        ahead = -(-ahead % 7) if form.prefer == "past" else ahead % 7
    is_open = step >= 0 and not form["period"]
    return replace(form.days(form.today + ahead * DAY), is_relative=True, week_assumed=is_open)


def _period(form: _Form) -> Moment:
    step, today = form.meaning("step"), form.today
    if months := _MONTHS_IN.get(form["period"]):
        current = date(today.year, today.month - (today.month - 1) % months, 1)
        moment = form.months(add_months(current, step * months), months)
    else:
        sunday = today + (7 * step + 6 - today.weekday()) * DAY
        moment = form.days(sunday - (1 if form["period"] == "weekend" else 6) * DAY, sunday)
    return replace(moment, is_relative=True)


def _clock(form: _Form) -> Moment:
    hour = count_in(form["hour"]) if form["hour"] else form.meaning("named_hour")
    part = "night" if form["named_hour"] == "midnight" else form["part"]
    is_early = part == "morning" or (part == "night" and hour % NOON <= _LAST_SMALL_HOUR)
    is_late = form["half"].startswith("p") if form["half"] else not is_early
    is_settled = bool(form["half"] or part)
    if is_settled and hour <= NOON:
        hour = hour % NOON + NOON * is_late
    said = time(hour, int(form["minute"] or 0), int(form["second"] or 0))
    shifted = datetime.combine(form.today, said) + timedelta(minutes=form.meaning("from_hour"))
    is_open = not (is_settled or form["named_hour"] or form["hour"].startswith("0"))
    is_open = is_open and shifted.hour < NOON
    return Moment(
        *form.match.span(), "minute", clock=shifted.time(), half_assumed=is_open, part=part
    )


_RULES: dict[str, Callable[[_Form], Moment | None]] = {
    "calendar_day": _calendar_day,
    "numeric_day": _numeric_day,
    "day_of_month": _day_of_month,
    "whole_month": _whole_month,
    "whole_year": _whole_year,
    "named_day": _named_day,
    "weekday": _weekday,
    "period": _period,
    "clock": _clock,
}
