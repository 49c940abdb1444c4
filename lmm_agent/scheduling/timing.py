"""When a job falls due. Every instant here is in UTC, where time never repeats or leaps."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import count
from zoneinfo import ZoneInfo

from cronsim import CronSim

from lmm_agent.language.durations import add_months

MOST_COUNTED = 1_000
"""The most missed occurrences of a calendar that are counted at one time."""

_MINUTE = timedelta(minutes=1)
_LONGEST_MONTH = 31


@dataclass(frozen=True, slots=True)
class Once:
    """One instant."""

    zone: str
    start: str

    def after(self, moment: datetime) -> datetime | None:
        start = datetime.fromisoformat(self.start)
        return start if start > moment else None


@dataclass(frozen=True, slots=True)
class Interval:
    """The instant ``start``, and then equal lengths of elapsed time."""

    zone: str
    start: str
    seconds: float

    def after(self, moment: datetime) -> datetime | None:
        start, step = datetime.fromisoformat(self.start), timedelta(seconds=self.seconds)
        return start + max((moment - start) // step + 1, 0) * step


@dataclass(frozen=True, slots=True)
class Calendar:
    """The wall-clock time ``start``, and the same time of day after each step of the calendar."""

    zone: str
    start: str
    months: int
    days: int

    def after(self, moment: datetime) -> datetime | None:
        start, zone = datetime.fromisoformat(self.start), zone_named(self.zone)
        elapsed = (moment.replace(tzinfo=None) - start).days - 1  # a day covers any offset
        # Each is counted from the start, so that the 31st comes back after February.
        steps = count(max(elapsed // (self.months * _LONGEST_MONTH + self.days) - 1, 0))
        walls = (add_months(start, n * self.months) + timedelta(n * self.days) for n in steps)
        return next(due for wall in walls if (due := instant(wall, zone)) > moment)


@dataclass(frozen=True, slots=True)
class Cron:
    """The times that a line of a crontab names."""

    zone: str
    line: str

    def after(self, moment: datetime) -> datetime | None:
        # In an hour that comes twice, the next time on the wall may be one that has passed.
        walls = CronSim(self.line, moment.astimezone(zone_named(self.zone)))
        return next((due for wall in walls if (due := wall.astimezone(UTC)) > moment), None)


Timing = Once | Interval | Calendar | Cron
"""``after(moment)`` is the first occurrence strictly later, or ``None`` if there is no more."""

_KINDS = {kind.__name__.lower(): kind for kind in (Once, Interval, Calendar, Cron)}


def to_json(timing: Timing) -> str:
    return json.dumps({"kind": type(timing).__name__.lower(), **asdict(timing)})


def from_json(record: str) -> Timing:
    data = json.loads(record)
    timing: Timing = _KINDS[data.pop("kind")](**data)
    return timing


def missed_since(timing: Timing, due: datetime, now: datetime) -> int:
    """How many occurrences came after ``due``, up to and including ``now``."""
    if isinstance(timing, Interval):
        return (now - due) // timedelta(seconds=timing.seconds)
    for missed in range(MOST_COUNTED):
        if (later := timing.after(due)) is None or later > now:
            return missed
        due = later
    return MOST_COUNTED


def instant(wall: datetime, zone: tzinfo) -> datetime:
    """When the clocks first show a naive time or, if they skip it, the end of the gap."""
    while (moment := wall.replace(tzinfo=zone).astimezone(UTC)).astimezone(zone).replace(
        tzinfo=None
    ) != wall:
        wall = wall.replace(second=0, microsecond=0) + _MINUTE
    return moment


def zone_named(name: str) -> tzinfo:
    """The zone of an IANA name or an offset such as "+0530". The empty name is this machine's."""
    if not name:
        from tzlocal import get_localzone

        return get_localzone()
    if name[0] in "+-":
        return datetime.strptime(name, "%z").tzinfo or UTC
    return UTC if name == "UTC" else ZoneInfo(name)
