"""Differences between dates, and dates that are a length of time from another."""

from __future__ import annotations

from datetime import UTC, datetime, time, timedelta
from fractions import Fraction

from lmm_agent.language.clock_changes import clock_problem, in_zone_of
from lmm_agent.language.date_forms import meanings
from lmm_agent.language.durations import add_months
from lmm_agent.language.moments import Moment, calendar_name
from lmm_agent.language.units import months_in, seconds_in
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.node import Node, Solution
from lmm_agent.maths.printing import roughly, say
from lmm_agent.maths.rationals import plain

OPERATIONS = frozenset({"count", "length", "which_date", "which_day"})

_DAY = timedelta(days=1)
_SECOND = timedelta(seconds=1)


def reckon(request: Node, now: datetime) -> Solution:
    """The answer to one of ``OPERATIONS``."""
    now = now.replace(microsecond=0)
    try:
        if request.op == "count":
            period = next(arg for arg in request.args if arg.op != "UNIT")
            return _count(period, request.part("UNIT"), now)
        if request.op == "length":
            return _length(*request.args)
        return _which(request, now)
    except OverflowError:
        raise MathsError("That date is outside the years 1 to 9999.") from None


def _count(period: Node, unit: Node | None, now: datetime) -> Solution:
    moments = [_moment(node) for node in period.args]
    has_days = any(moment.first for moment in moments)
    has_clock = any(moment.clock is not None for moment in moments)
    name = unit.value if unit else "day" if has_days else "hour"
    ends = [_instant(moment, now, moments) for moment in moments]
    is_from_now = period.op in ("until", "since")
    if is_from_now:
        has_clock = has_clock or 0 < seconds_in(name) < seconds_in("day")
        present = now if has_clock else datetime.combine(now, time())
        ends.insert(period.op == "since", present)
    zoned = {end.replace(tzinfo=None): end for end in ends if end.tzinfo}
    ends = [end.replace(tzinfo=None) for end in ends]
    first, last = ends
    # "From 20 December to 5 January" and "from 10pm to 6am" run forwards.
    if last < first and period.op == "since":
        first = _recurrence(first, period.args[0], -1)
    elif last < first and period.op != "difference":
        last = _recurrence(last, period.args[-1], 1)
    if period.op == "period":
        first, last = sorted([first, last])
    count = by_clock = _between(first, last, name)
    if has_clock and (has_days or is_from_now) and 0 < seconds_in(name) < seconds_in("day"):
        start, end = (_in_utc(zoned.get(wall, wall), now) for wall in (first, last))
        count = _between(start, end, name)
    first_text, last_text = (_written(end, has_days, has_clock) for end in (first, last))
    text = say("count", first=first_text, last=last_text, count=_counted(count, name))
    return Solution(plain(count), text, ("clock_change",) * (count != by_clock))


def _length(unit: Node, period: Node) -> Solution:
    first, last = (datetime.combine(day, time()) for day in (period.value.first, period.value.last))
    count = _between(first, last + _DAY, unit.value)
    text = say("length", period=period.written, count=_counted(count, unit.value))
    return Solution(plain(count), text)


def _which(request: Node, now: datetime) -> Solution:
    (day,) = request.args
    start, *lengths = (node for node in day.walk() if not node.args)
    moment = _moment(start)
    has_days = moment.first is not None or any(each.value.value >= _DAY for each in lengths)
    has_clock = moment.clock is not None or any(each.value.is_timed for each in lengths)
    result, text = _shifted(day, now, has_days, has_clock)
    result = result.replace(tzinfo=None)
    if request.op == "which_day" and not lengths and start.op == "DATE":
        return Solution(calendar_name("weekdays", result.weekday()), text)
    value = (result if has_clock else result.date()) if has_days else result.time()
    return Solution(value, text)


def _shifted(day: Node, now: datetime, has_days: bool, has_clock: bool) -> tuple[datetime, str]:
    if not day.args:
        result = _instant(day.value, now, [])
        return result, _written(result, has_days, has_clock)
    start, _ = _shifted(day.args[0], now, has_days, has_clock)
    length = day.args[1]
    if length.value.is_timed and has_days and now.tzinfo:
        start = in_zone_of(now, _in_utc(start, now))
    result = length.value.after(start) if day.op == "later" else length.value.before(start)
    start_text, result_text = (_written(each, has_days, has_clock) for each in (start, result))
    return result, say(day.op, length=length.written, start=start_text, result=result_text)


def _moment(node: Node) -> Moment:
    moment: Moment = node.value
    # A bare 9:30 is read on the 24-hour clock, as the result shows.
    if moment.ambiguous and moment.first and (moment.clock is None or "/" in node.written):
        raise MathsError(
            f'"{node.written}" could have the day or the month first. '
            "Name the month, or write the year first, as in 2024-03-04."
        )
    if moment.problem:
        raise MathsError(f"{moment.problem}.")
    if moment.clock is not None and moment.clock.tzinfo:
        raise MathsError(f'"{node.written}" has a time zone. Give the times without one.')
    return moment


def _instant(moment: Moment, now: datetime, beside: list[Moment]) -> datetime:
    """What a moment leaves out is taken from the one beside it, or else from ``now``."""
    if moment.instant:
        return moment.instant
    day = moment.first or next((other.first for other in beside if other.first), now.date())
    years = [other.first.year for other in beside if other.first and not other.year_assumed]
    if moment.year_assumed and years:
        day = add_months(day, 12 * (years[0] - day.year))
    return datetime.combine(day, moment.clock or time())


def _in_utc(instant: datetime, now: datetime) -> datetime:
    """Where time neither leaps nor repeats. Without a zone, the clocks are taken not to change."""
    if now.tzinfo is None:
        return instant
    if instant.tzinfo is None and (problem := clock_problem(instant, now)):
        raise MathsError(f"{problem[0].upper()}{problem[1:]}.")
    return in_zone_of(now, instant).astimezone(UTC)


def _recurrence(instant: datetime, said: Node, step: int) -> datetime:
    """The next or the previous time that fits what was said, if another does."""
    if said.value.first is None:
        return instant + step * _DAY
    if said.written.lower() in meanings("weekday"):
        return instant + 7 * step * _DAY
    return add_months(instant, 12 * step) if said.value.year_assumed else instant


def _between(first: datetime, last: datetime, unit: str) -> Fraction:
    if seconds := seconds_in(unit):
        return (last - first) // _SECOND / seconds
    if not (size := months_in(unit)):
        raise MathsError(f"The time between dates cannot be counted in {unit}s.")
    # Whole months or years on the calendar, and then the part of the next that has gone by.
    whole = (12 * (last.year - first.year) + last.month - first.month) // size
    whole -= add_months(first, whole * size) > last
    passed, coming = add_months(first, whole * size), add_months(first, (whole + 1) * size)
    return int(whole) + Fraction((last - passed) // _SECOND, (coming - passed) // _SECOND)


def _counted(count: Fraction, unit: str) -> str:
    return f"{roughly(count)} {unit}{'' if count == 1 else 's'}"


def _written(instant: datetime, has_day: bool, has_clock: bool) -> str:
    weekday, month = (
        calendar_name("weekdays", instant.weekday()),
        calendar_name("months", instant.month - 1),
    )
    day = say("day", weekday=weekday, day=instant.day, month=month, year=instant.year)
    clock = instant.time().isoformat("seconds" if instant.second else "minutes")
    return (say("day_and_time", day, clock) if has_clock else day) if has_day else clock
