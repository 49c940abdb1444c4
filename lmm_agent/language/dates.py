"""Reads the dates and times in English text: each form, then days with times, then ranges."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time

from lmm_agent.language.date_forms import after, before, between
from lmm_agent.language.date_ranges import short_ends, with_ranges
from lmm_agent.language.date_rules import read_forms
from lmm_agent.language.durations import Duration, find_durations
from lmm_agent.language.moments import NOON, Moment, Preference, at_time

__all__ = ["Duration", "Moment", "find_dates", "find_durations"]


def find_dates(
    text: str,
    *,
    now: datetime | date,
    day_first: bool | None = None,
    prefer: Preference | None = None,
    durations: Sequence[Duration] | None = None,
) -> list[Moment]:
    """The dates and times in ``text``, in order. A day that does not exist is left out.

    ``day_first`` settles 03/04/2024. ``prefer`` settles "5 March" and "Friday", which otherwise
    mean this year's and the coming one. "Next Friday" is the first after today, and weeks start
    on Monday. A time has a zone only if the text gives one. The ends of a range are two moments,
    each completed from the other. ``durations`` are ``find_durations(text)``, if the caller has
    them.
    """
    now = now if isinstance(now, datetime) else datetime.combine(now, time())
    lengths = find_durations(text) if durations is None else durations
    found = [*_relative(text, now, lengths), *read_forms(text, now.date(), day_first, prefer)]
    if not found:
        return []
    found = [_with_part(text, m) for m in _longest(found) if m.first or m.clock is not None]
    found = _longest([*short_ends(text, found), *found])
    found = _longest([*found, *_bare_hours(text, found)])
    found = _merged(found, lambda left, right: _with_weekday(text, left, right))
    found = _merged(found, lambda left, right: _with_time(text, left, right, now))
    return with_ranges(text, found, now)


def _relative(text: str, now: datetime, lengths: Sequence[Duration]) -> Iterator[Moment]:
    """Dates that are a duration away: "in two days", "3 days ago", "the last 30 days"."""
    for length in lengths:
        start, end = length.start, length.end
        with suppress(OverflowError):
            if words := after("past", text, end):
                yield _instant(start, words.end(), length.before(now), length)
            elif words := after("future", text, end):
                yield _instant(start, words.end(), length.after(now), length)
            elif words := before("future", text, start):
                yield _instant(words.start(), end, length.after(now), length)
            elif words := before("window", text, start):
                other = length.before(now) if words["past"] else length.after(now)
                first, last = sorted([now.date(), other.date()])
                yield Moment(words.start(), end, "day", first, last, is_relative=True)


def _instant(start: int, end: int, then: datetime, length: Duration) -> Moment:
    day = Moment(start, end, "day", then.date(), then.date(), is_relative=True)
    if length.is_timed:
        return replace(day, precision="minute", clock=then.time(), instant=then)
    return day


def _longest(moments: list[Moment]) -> list[Moment]:
    """Those that no longer one overlaps, in order. Of equals, the first given is kept."""
    kept: list[Moment] = []
    taken: set[int] = set()
    for moment in sorted(moments, key=lambda m: (m.start - m.end, m.start)):
        if taken.isdisjoint(span := range(moment.start, moment.end)):
            taken.update(span)
            kept.append(moment)
    return sorted(kept, key=lambda m: m.start)


def _with_part(text: str, moment: Moment) -> Moment:
    """ "Friday night" is the day, and says how to read a time. The word is left for other uses."""
    part = after("part", text, moment.end) if moment.is_day and moment.clock is None else None
    return replace(moment, part=part["part"].lower()) if part else moment


def _bare_hours(text: str, moments: list[Moment]) -> Iterator[Moment]:
    """A number is an hour beside a day: "tomorrow at 9", "at 11 tonight"."""
    for day in (moment for moment in moments if moment.is_day and moment.clock is None):
        hour = after("hour", text, day.end) or before("hour", text, day.start)
        if hour is None and day.part:
            hour = after("hour_of_part", text, day.end) or before("hour_of_part", text, day.start)
        if hour and not any(m.start < hour.end(1) and hour.start(1) < m.end for m in moments):
            clock = time(int(hour[1]))
            yield Moment(*hour.span(1), "minute", clock=clock, half_assumed=clock.hour < NOON)


def _merged(
    moments: list[Moment], merge: Callable[[Moment, Moment], Moment | None]
) -> list[Moment]:
    merged: list[Moment] = []
    for moment in moments:
        both = None
        with suppress(OverflowError):
            both = merge(merged[-1], moment) if merged else None
        merged[len(merged) - bool(both) :] = [both or moment]
    return merged


def _with_weekday(text: str, left: Moment, right: Moment) -> Moment | None:
    """One day that is named twice: "Monday, 2026-03-16", "16 March (Monday)"."""
    name, day = (left, right) if left.week_assumed else (right, left)
    if not (name.week_assumed and day.is_day and day.weekday is None):
        return None
    if not between("apposition", text, left.end, right.start) or after("list", text, right.end):
        return None
    end = right.end + (text[right.start - 1] + text[right.end : right.end + 1] == "()")
    return replace(day, start=left.start, end=end, weekday=name.weekday, part=day.part or name.part)


def _with_time(text: str, left: Moment, right: Moment, now: datetime) -> Moment | None:
    """A day and the time beside it."""
    day, hour = (left, right) if left.first else (right, left)
    if not day.is_day or day.clock is not None or hour.first or hour.clock is None:
        return None
    words = between("day_and_time" if left.first else "time_and_day", text, left.end, right.start)
    if not words:
        return None
    if hour.clock == time() and before("range", text, hour.start):
        hour = replace(hour, part="")  # "Friday from midnight" is the start of Friday
    part = after("part", text, day.end) if day is right else None
    return replace(at_time(day, hour, now), start=left.start, end=part.end() if part else right.end)
