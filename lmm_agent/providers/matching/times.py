"""Writes a date or a time in the form that a parameter asks for."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta

from lmm_agent.language.dates import Moment
from lmm_agent.providers.matching.candidates import Candidate
from lmm_agent.providers.matching.slots import Slot

_STANDARD = {"date": "%Y-%m-%d", "time": "%H:%M:%S", "date-time": "%Y-%m-%dT%H:%M:%S"}
_DAY = r"(?:yyyy|mm|dd)(?:[-/.](?:yyyy|mm|dd)){1,2}"
_CLOCK = r"hh:mm(?::ss)?(?: am/pm)?z?"
_LAYOUT = re.compile(rf"\b(?:{_DAY}(?:[ t]{_CLOCK})?|{_CLOCK})", re.IGNORECASE)
_CODES = (
    ("hh:mm am/pm", "%I:%M %p"), ("hh:mm", "%H:%M"), (":ss", ":%S"), ("yyyy", "%Y"), ("mm", "%m"),
    ("dd", "%d"), ("t", "T"), ("z", "Z"),
)  # fmt: skip
_TWELVE_HOUR = re.compile(r"\b\d\d?[ap]m\b")
_NUMERIC_DAY = re.compile(r"\b(\d\d?)[-/.](\d\d?)[-/.]\d{2,4}\b")
_EARLIEST_PLAIN_HOUR = 6  # "6:30" is read by the 24-hour clock, but "3:30" seldom means night


class Unclear(Exception):  # noqa: N818
    """The request could mean more than one time, or leaves out a part that the slot needs."""


def moment_for(slot: Slot, candidate: Candidate, now: datetime) -> str | None:
    """The moment as the slot's text, or ``None`` if it is a day for a time or the reverse."""
    moment: Moment = candidate.value
    given = moment.first is not None, moment.clock is not None
    is_clock = given == (False, True) and not _layouts(slot)
    if is_clock and _TWELVE_HOUR.search(slot.description):
        clock = clock_of(candidate)
        minutes = f":{clock:%M}" if clock.minute else ""
        return f"{clock.hour % 12 or 12}{minutes}{'am' if clock.hour < 12 else 'pm'}"
    layouts = _layouts(slot) or [_natural_layout(slot, moment)]
    layout = next((layout for layout in layouts if _parts(layout) == given), layouts[0])
    wants_day, wants_clock = _parts(layout)
    if candidate.part and (wants_day, wants_clock) != given:
        return None
    if (moment.first and not wants_day) or (moment.clock is not None and not wants_clock):
        return None
    if wants_clock and moment.clock is None:
        raise Unclear(f'"{candidate.text}" has no time of day')
    day, clock = _day(moment, candidate.text, layout), clock_of(candidate)
    if day is None:
        day = now.date() + timedelta(days=clock.replace(tzinfo=None) < now.time())
    whole = datetime.combine(day, clock)
    return whole.strftime(layout + "%z" * bool(clock.tzinfo and layout in _STANDARD.values()))


def _parts(layout: str) -> tuple[bool, bool]:
    return "%Y" in layout or "%d" in layout, "%M" in layout


def _layouts(slot: Slot) -> list[str]:
    if standard := _STANDARD.get(str(slot.schema.get("format"))):
        return [standard]
    layouts = _LAYOUT.findall(slot.description.lower())
    for code, directive in _CODES:
        layouts = [layout.replace(code, directive) for layout in layouts]
    return layouts


def _natural_layout(slot: Slot, moment: Moment) -> str:
    """With no stated form, a slot takes as much as its name allows and the request gives."""
    is_day = not {"date", "day"}.isdisjoint(slot.words) and "time" not in slot.words
    if is_day or moment.clock is None:
        return "%H:%M" if slot.words[-1:] == ("time",) and "date" not in slot.words else "%Y-%m-%d"
    return "%Y-%m-%dT%H:%M" if moment.first else "%H:%M"


def _day(moment: Moment, text: str, layout: str) -> date | None:
    day = moment.first
    if day != moment.last and "%d" in layout:
        raise Unclear(f'"{text}" is more than one day')
    numeric = _NUMERIC_DAY.search(text)
    if not (day and moment.ambiguous and numeric) or numeric[1] == numeric[2]:
        return day
    one, two = int(numeric[1]), int(numeric[2])
    if max(one, two) > 12:
        return day
    if layout.startswith(("%m", "%d")):  # it was typed in the form that the parameter states
        return date(day.year, *((one, two) if layout.startswith("%m") else (two, one)))
    readings = (date(day.year, *pair) for pair in ((one, two), (two, one)))
    raise Unclear(f'"{numeric[0]}" may be {" or ".join(f"{d.day} {d:%B}" for d in readings)}')


def clock_of(candidate: Candidate) -> time:
    """The time of day of a moment, or ``Unclear`` if it may be in either half of the day."""
    moment: Moment = candidate.value
    text = candidate.text
    clock = moment.clock or time()
    is_plain = ":" in text and clock.hour >= _EARLIEST_PLAIN_HOUR
    is_open = moment.ambiguous and moment.clock is not None and clock.hour < 12
    if is_open and not is_plain and not re.search(r"\d ?a\.?m", text, re.IGNORECASE):
        raise Unclear(f'"{text}" may be before or after noon')
    return clock
