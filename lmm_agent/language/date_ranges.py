"""Reads two dates or times as a range: what one end leaves out, the other gives.

The end comes after the start, except in a move ("move it from 4pm to 2pm"), which only shares.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time

from lmm_agent.language.date_forms import after, before, between, meanings
from lmm_agent.language.date_rules import count_in
from lmm_agent.language.durations import add_months
from lmm_agent.language.moments import DAY, NOON, Moment, next_day

_MINUTES_IN_DAY = 24 * 60
_USUAL_MOVE = 3 * 60  # minutes: "from 3pm to 2" stays in the afternoon, but "to 10" may not


def short_ends(text: str, moments: list[Moment]) -> Iterator[Moment]:
    """The ends that are bare numbers: "from 2 to 4pm", "3-5 March", "March 3 to 5"."""
    for at, moment in enumerate(moments):
        follows = {other.end + 1 for other in moments[at - 1 : at] if other.first}
        with suppress(ValueError, OverflowError):
            if moment.first is None:
                yield from _short_hours(text, moment, follows)
            elif moment.is_day and not moment.is_relative and moment.clock is None:
                yield from _short_days(text, moment, moment.first)
            if moment.is_day and moment.part and (both := after("hours", text, moment.end)):
                yield from (_hour(*both.span(end), both[end]) for end in ("one", "two"))


def with_ranges(text: str, moments: list[Moment], now: datetime) -> list[Moment]:
    """The moments, with each pair that makes a range completed and marked."""
    moments = list(moments)
    for at in range(1, len(moments)):
        start, end = moments[at - 1], moments[at]
        if start.since is None and _are_linked(text, start, end):
            with suppress(ValueError, OverflowError):
                moments[at - 1 : at + 1] = _range(text, start, end, now)
    return moments


def _short_hours(text: str, moment: Moment, after_days: set[int]) -> Iterator[Moment]:
    # Without "from", "move meeting 3 to 4pm" names a meeting.
    if (one := before("short_hour", text, moment.start)) and (
        _is_range(text, one.start(), one["link"]) or one.start() in after_days
    ):
        yield _hour(*one.span("hour"), one["hour"])
    if (two := after("short_hour", text, moment.end)) and (
        _is_range(text, moment.start, two["link"]) or moment.start in after_days
    ):
        yield _hour(*two.span("hour"), two["hour"])


def _short_days(text: str, moment: Moment, day: date) -> Iterator[Moment]:
    opens_with_month = text[moment.start : moment.end].split()[0].lower() in meanings("month")
    one = None if opens_with_month else before("short_day", text, moment.start)
    if one and (_is_range(text, one.start(), one["link"]) or not one["number"].isdigit()):
        number = count_in(one["number"])
        is_earlier = number > day.day and not _is_move(text, one.start())
        first = add_months(day.replace(day=1), -is_earlier).replace(day=number)
        weekday = meanings("weekday").get((one["weekday"] or "").lower())
        yield replace(moment.on(first), start=one.start(), end=one.end("number"), weekday=weekday)
    if (two := after("short_day", text, moment.end)) and not before("point", text, moment.start):
        is_said = opens_with_month or not two["number"].isdigit()
        if is_said and (two["link"].strip() != "and" or _is_range(text, moment.start, " and ")):
            number = count_in(two["number"])
            is_later = number < day.day and not _is_move(text, moment.start)
            month = date(int(two["year"] or day.year), day.month, 1)
            yield replace(
                moment.on(add_months(month, is_later).replace(day=number)),
                start=two.end("link"),
                end=two.end(),
                weekday=meanings("weekday").get((two["weekday"] or "").lower()),
                year_assumed=moment.year_assumed and not two["year"],
            )


def _hour(start: int, end: int, written: str) -> Moment:
    clock = time(count_in(written))
    return Moment(start, end, "minute", clock=clock, half_assumed=clock.hour < NOON)


def _is_range(text: str, start: int, link: str) -> bool:
    """Whether the link, with the word before the first end, can only make a range."""
    lead = before("range", text, start)
    if link.strip().lower() == "and":
        return bool(lead and lead["between"])
    return bool(lead) or link.lower() not in (" to ", " - ")


def _are_linked(text: str, start: Moment, end: Moment) -> bool:
    if link := between("range", text, start.end, end.start):
        is_list = link.group().split()[-1].lower() == "and"
        opens_within = between("day_between", text, start.start, start.end) is not None
        return not is_list or opens_within or _is_range(text, start.start, "and")
    return between("closing", text, start.end, end.start) is not None


def _is_move(text: str, start: int) -> bool:
    is_moved = between("move", text, 0, start) is not None
    return is_moved and not before("goal", text, start)


def _range(text: str, start: Moment, end: Moment, now: datetime) -> tuple[Moment, Moment]:
    is_move = _is_move(text, start.start)
    if start.clock is not None and end.clock is not None:
        start, end = _with_halves(text, start, end, is_move)
    if start.first and end.first:
        start, end = _with_year(start, end, is_move)
        if not is_move:
            start, end = _under_way(*_in_order(text, start, end), now.date())
    elif start.clock is not None and end.clock is not None:
        start, end = _with_day(text, start, end, is_move, now)
    else:
        return start, end
    if is_move:
        return start, end
    start = replace(start, opens_range=True)
    return start, replace(end, since=start)


def _with_halves(text: str, start: Moment, end: Moment, is_move: bool) -> tuple[Moment, Moment]:
    """Each time without "am" or "pm" goes in the half that keeps the range short."""
    if any(between("24_hours", text, moment.start, moment.end) for moment in (start, end)):
        return replace(start, half_assumed=False), replace(end, half_assumed=False)
    if _lacks_half(text, end):
        return start, _near(end, start, 0 if is_move else 1)
    if _lacks_half(text, start):
        return _near(start, end, 0 if is_move else -1), end
    return start, end


def _lacks_half(text: str, moment: Moment) -> bool:
    is_twelve = _minutes(moment) // 60 == NOON and between("twelve", text, moment.start, moment.end)
    return moment.half_assumed or bool(is_twelve)


def _near(moment: Moment, other: Moment, direction: int) -> Moment:
    """In the half of the day that is soonest after (1), before (-1) or around (0) the other."""

    def distance(option: Moment) -> int:
        apart = _minutes(option) - _minutes(other)
        return (direction * apart - 1) % _MINUTES_IN_DAY if direction else abs(apart)

    if moment.first and other.first and moment.first != other.first:
        return moment  # "Monday at 3pm to Friday at 11" tells nothing about the 11
    clock = moment.clock or time()
    hours = clock.hour % NOON, clock.hour % NOON + NOON
    nearest = min((replace(moment, clock=clock.replace(hour=h)) for h in hours), key=distance)
    if not direction and distance(nearest) > _USUAL_MOVE:
        return moment
    return replace(nearest, half_assumed=other.half_assumed and moment.half_assumed)


def _minutes(moment: Moment) -> int:
    return 60 * moment.clock.hour + moment.clock.minute if moment.clock else 0


def _with_day(
    text: str, start: Moment, end: Moment, is_move: bool, now: datetime
) -> tuple[Moment, Moment]:
    """Two times with at most one day between them. The range may run past midnight."""
    passes_midnight = not is_move and _minutes(end) <= _minutes(start)
    if start.first:
        end = _borrowing(end, start, start.first + DAY * passes_midnight)
    elif end.first and passes_midnight and end.part != "night":
        if end.is_relative and end.weekday is None and end.first == now.date() + DAY:
            doubt = f'"{text[start.start : end.end]}" may start today or tomorrow'
            end = replace(end, doubt=doubt)
        start, end = _borrowing(start, end, end.first or now.date()), next_day(end)
    elif end.first:
        start = _borrowing(start, end, end.first - DAY * passes_midnight)
    in_one_half = (_minutes(start) < NOON * 60) == (_minutes(end) < NOON * 60)
    if passes_midnight and in_one_half and start.clock != end.clock:
        end = replace(end, doubt=_backwards(text, start, end))
    return start, end


def _borrowing(hour: Moment, lender: Moment, day: date) -> Moment:
    return replace(
        lender.on(day),
        start=hour.start,
        end=hour.end,
        clock=hour.clock,
        half_assumed=hour.half_assumed,
        instant=None,
        weekday=None,
        doubt=lender.problem,
    )


def _with_year(start: Moment, end: Moment, is_move: bool) -> tuple[Moment, Moment]:
    """A year that is given once is that of both ends, unless the range runs over New Year."""
    if start.year_assumed and not (end.year_assumed or end.is_relative):
        start = replace(_in_year(start, _day(end).year), year_assumed=False)
        if _day(start).month > _day(end).month and not is_move:
            start = _in_year(start, _day(end).year - 1)
    elif end.year_assumed and not (start.is_relative or (is_move and start.year_assumed)):
        end = replace(_in_year(end, _day(start).year), year_assumed=start.year_assumed)
        if _day(start).month > _day(end).month and not is_move:
            end = _in_year(end, _day(start).year + 1)
    return start, end


def _in_order(text: str, start: Moment, end: Moment) -> tuple[Moment, Moment]:
    """Whichever end left out its week, month or year gives way, so that time runs forwards."""
    if start.week_assumed and between("of_week", text, end.start, end.end):
        start = start.on(_day(end) - (_day(end) - _day(start)).days % 7 * DAY)
    if end.week_assumed and not _is_after(end, start):
        end = end.on(_day(start) + (_day(end) - _day(start)).days % 7 * DAY)
        end = end if _is_after(end, start) else end.on(_day(end) + 7 * DAY)
    elif _day(start) <= (end.last or date.max):
        pass
    elif end.month_assumed:
        end = end.on(add_months(_day(end), 1))
    elif end.year_assumed and start.is_relative:
        end = _in_year(end, _day(end).year + 1)
    elif start.week_assumed:
        start = start.on(_day(end) - (_day(end) - _day(start)).days % 7 * DAY)
    elif start.year_assumed and end.is_relative:
        start = _in_year(start, _day(start).year - 1)
    is_same_day = _day(start) == _day(end) and None in (start.clock, end.clock)
    if not (_is_after(end, start) or is_same_day or start.order_assumed or end.order_assumed):
        end = replace(end, doubt=_backwards(text, start, end))
    return start, end


def _under_way(start: Moment, end: Moment, today: date) -> tuple[Moment, Moment]:
    """A range with no year that has begun and not ended is this one, and not another year's."""
    for step in (-1, 1) if start.year_assumed and end.year_assumed else ():
        with suppress(ValueError):  # 29 February
            first, last = (_in_year(moment, _day(moment).year + step) for moment in (start, end))
            if _day(first) <= today <= (last.last or date.min) and not first.problem:
                return first, last
    return start, end


def _is_after(end: Moment, start: Moment) -> bool:
    return (end.last or date.max, _minutes(end)) > (_day(start), _minutes(start))


def _backwards(text: str, start: Moment, end: Moment) -> str:
    return f'"{text[start.start : end.end]}" ends before it starts'


def _in_year(moment: Moment, year: int) -> Moment:
    first = _day(moment).replace(year=year)
    return replace(moment, first=first, last=first if moment.is_day else add_months(first, 1) - DAY)


def _day(moment: Moment) -> date:
    return moment.first or date.min
