"""Turns the ``at``, ``every``, ``cron`` and ``timezone`` that a caller wrote into a timing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from datetime import timezone as fixed_zone

from cronsim import CronSim, CronSimError

from lmm_agent.core.errors import UsageError
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate, moments_in
from lmm_agent.language.durations import Duration
from lmm_agent.language.nearest import nearest
from lmm_agent.scheduling.cron import plain_line
from lmm_agent.scheduling.timing import Calendar, Cron, Interval, Once, Timing, instant, zone_named

SHORTEST_INTERVAL = timedelta(milliseconds=1)

_DAY = timedelta(days=1)
_JUST_NOW = timedelta(seconds=1)  # at=datetime.now() is a little in the past when it is read


@dataclass(frozen=True, slots=True)
class When:
    """A timing and its ``first`` occurrence.

    ``wording`` is what stays the same when a script is run again. It leaves out a start that
    ``floats``: one that was counted from the present.
    """

    timing: Timing
    first: datetime
    wording: str
    floats: bool = False


def read_when(at: object, every: object, cron: object, zone: str, now: datetime) -> When:
    """Raises ``UsageError`` for what names no time, or more than one."""
    if at is None and every is None and cron is None:
        raise UsageError("A job needs a time. Give at=, every= or cron=.")
    if cron is not None and (at is not None or every is not None):
        raise UsageError("cron says all about when a job fires. Leave out at= and every=.")
    try:
        if cron is not None:
            return _by_cron(cron, zone, now)
        if every is not None:
            return _repeating(at, _length(every), zone, now)
        start, floats = _start(at, zone_named(zone), now)
        first = _in_utc(start, zone_named(zone))
        return When(Once(zone, first.isoformat()), first, "" if floats else str(first), floats)
    except OverflowError:
        raise UsageError("The job's time lies beyond the calendar. Give a nearer one.") from None


def zone_name(zone: object) -> str:
    """The name under which a zone, or the name of one, is stored."""
    name = zone if isinstance(zone, str) else getattr(zone, "key", None)
    if isinstance(zone, fixed_zone):
        name = "UTC" if zone == UTC else datetime.now(zone).strftime("%z")
    if isinstance(name, str) and name:
        with suppress(LookupError, ValueError, OSError):
            zone_named(name)
            return name
    raise UsageError(f"There is no time zone {zone!r}. {_zone_remedy(str(zone))}")


def _zone_remedy(name: str) -> str:
    from zoneinfo import available_timezones

    known = {spelt: zone for zone in available_timezones() for spelt in (zone, zone.split("/")[-1])}
    if near := nearest(name, known, 1, least=0.8):
        return f'Did you mean "{known[near[0]]}"?'
    return 'Give a name such as "Europe/Helsinki", or a ZoneInfo.'


def _by_cron(cron: object, zone: str, now: datetime) -> When:
    if not isinstance(cron, str):
        raise UsageError(f'cron must be a str such as "30 9 * * MON-FRI", not {cron!r}.')
    line = plain_line(cron)
    try:
        CronSim(line, now)
    except CronSimError as error:
        raise UsageError(
            f"Cannot read the cron line {cron!r}: {str(error).lower()}. Its five fields are "
            "minute, hour, day of month, month and day of week."
        ) from None
    timing = Cron(zone, line)
    if (first := timing.after(now)) is None:
        raise UsageError(f"The cron line {cron!r} names a day that never comes.")
    return When(timing, first, f"{line} {zone}")


def _repeating(at: object, length: Duration, zone: str, now: datetime) -> When:
    place = zone_named(zone)
    start, floats = (now, False) if at is None else _start(at, place, now)
    first = _in_utc(start, place)
    timing: Timing
    if length.is_timed:
        timing = Interval(zone, first.isoformat(), length.exact.total_seconds())
    else:
        wall = start.astimezone(place).replace(tzinfo=None) if start.tzinfo else start
        timing = Calendar(zone, wall.isoformat(), length.months, length.exact.days)
    following = timing.after(max(first, now))
    if following and (at is None or first < now - _JUST_NOW):
        first = following
    wording = f"{length.months} {length.exact} {length.is_timed} {'' if floats else at} {zone}"
    return When(timing, first, wording, floats)


def _length(every: object) -> Duration:
    length = None
    if isinstance(every, str):
        length = length_in_words(every)
    elif isinstance(every, timedelta | int | float) and not isinstance(every, bool):
        with suppress(ValueError):  # not a number
            exact = every if isinstance(every, timedelta) else timedelta(seconds=every)
            length = Duration(0, 0, 0, exact, is_timed=bool(exact % _DAY))
    if length is None or length.value < SHORTEST_INTERVAL or (length.months and length.is_timed):
        raise UsageError(
            f"Cannot repeat a job every {every!r}. Give seconds above 0, a timedelta or a length "
            'such as "15 minutes". For days of the week, use cron=.'
        )
    return length


def length_in_words(every: str) -> Duration | None:
    """The length of "15 minutes", "day" or "hourly"."""
    text = " ".join(every.lower().split()).removeprefix("every ")
    text = wordlists.table("scheduling")["lengths"].get(text, text)
    spans = annotate(text, kinds={SpanKind.DURATION})
    return next((span.value for span in spans if (span.start, span.end) == (0, len(text))), None)


def _start(at: object, zone: tzinfo, now: datetime) -> tuple[datetime, bool]:
    """The time, which is naive if it is the zone's, and whether it was counted from now."""
    if isinstance(at, str):
        at = _time_in_words(" ".join(at.split()), zone, now)
    if isinstance(at, timedelta):
        return now + at, True
    if isinstance(at, datetime):
        return at, bool(at.microsecond)  # nobody writes one down: it was read from a clock
    if isinstance(at, time):
        today = datetime.combine(now.astimezone(at.tzinfo or zone).date(), at)
        return today if _in_utc(today, zone) >= now else today + _DAY, False
    raise UsageError(f"at must be a datetime, a time, a timedelta or a str, not {at!r}.")


def _time_in_words(text: str, zone: tzinfo, now: datetime) -> datetime | time | timedelta:
    if text.lower() in wordlists.table("scheduling")["present"]:
        return timedelta(0)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    wall = now.astimezone(zone).replace(tzinfo=None)
    moments = moments_in(text, wall, "future")
    rest = text[: moments[0].start] + text[moments[0].end :] if moments else text
    leads = wordlists.table("scheduling")["leads"].split()
    if not moments or not set(rest.lower().split()) <= set(leads):
        raise UsageError(
            f'Cannot read {text!r} as a time. Write it as "2030-01-31 09:00", "tomorrow at 9am" '
            'or "in 2 hours".'
        )
    moment = moments[0]
    if moment.problem:
        raise UsageError(f"Cannot schedule a job at {text!r}: {moment.problem}.")
    is_24_hour = ":" in text and not moment.part  # "9:00", as in a crontab or a timetable
    if moment.order_assumed or (moment.half_assumed and not is_24_hour):
        raise UsageError(f'{text!r} can be read in two ways. Add "am" or "pm", or name the month.')
    if not isinstance(said := moment.value, datetime | time):
        raise UsageError(f'{text!r} has no time of day. Add one, such as "at 9am".')
    if moment.instant:
        return moment.instant - wall  # elapsed time, whatever the clocks do meanwhile
    return said


def _in_utc(moment: datetime, zone: tzinfo) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else instant(moment, zone)
