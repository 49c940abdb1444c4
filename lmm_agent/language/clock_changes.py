"""Times on the clocks of the place where it is now, which may skip an hour or show one twice."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timezone

from lmm_agent.language.moments import written_day


def in_zone_of(now: datetime, other: datetime) -> datetime:
    """``other`` on the clocks of the place where it is ``now``. A naive time is read on them.

    The default clock gives this machine's present offset, which stands for the machine's zone.
    """
    if isinstance(now.tzinfo, timezone):
        with suppress(OSError, ValueError):  # the system knows no offset for a distant year
            local = now.astimezone()
            if (local.utcoffset(), local.tzname()) == (now.utcoffset(), now.tzname()):
                return other.astimezone()
    return other.astimezone(now.tzinfo) if other.tzinfo else other.replace(tzinfo=now.tzinfo)


def showings(wall: datetime, now: datetime) -> list[datetime]:
    """The instants at which the clocks show a naive time: one, but none or two at a change."""
    if now.tzinfo is None:
        return [wall]
    try:
        instants = {in_zone_of(now, wall.replace(fold=fold)).astimezone(UTC) for fold in (0, 1)}
        shown = [in_zone_of(now, instant) for instant in sorted(instants)]
    except OverflowError:  # the calendar's first or last day
        return [wall.replace(tzinfo=now.tzinfo)]
    return [instant for instant in shown if instant.replace(tzinfo=None) == wall]


def clock_problem(wall: datetime, now: datetime) -> str:
    """Why a naive time is not one instant, or "" if it is."""
    if len(count := showings(wall, now)) == 1:
        return ""
    if not count:
        return f"there is no {wall:%H:%M} on {written_day(wall)}, when the clocks go forward"
    return f"{wall:%H:%M} comes twice on {written_day(wall)}, when the clocks go back"
