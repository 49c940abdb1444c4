"""Writes a date or a time in the form that a parameter asks for."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, datetime, time

from lmm_agent.calling.candidates import CandidateValue, is_about_the_past, read_moments
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_view import ToolView
from lmm_agent.calling.vocabulary import listed_terms
from lmm_agent.language.clock_changes import clock_problem, showings
from lmm_agent.language.durations import add_months
from lmm_agent.language.moments import DAY, NOON, Moment, Preference, calendar_name

_STANDARD = {"date": "%Y-%m-%d", "time": "%H:%M:%S", "date-time": "%Y-%m-%dT%H:%M:%S"}
_DAY = r"(?:yyyy|mm|dd)(?:[-/.](?:yyyy|mm|dd)){1,2}"
_CLOCK = r"hh:mm(?::ss)?(?: am/pm)?z?"
_LAYOUT = re.compile(rf"\b(?:{_DAY}(?:[ t]{_CLOCK})?|{_CLOCK})", re.IGNORECASE)
_LETTERS = {"year": "yyyy", "month": "mm", "day": "dd"}
_SPELT = re.compile(r"(?:year|month|day)(?=[-/]\w)|(?<=\w[-/])(?:year|month|day)")
_CODES = (
    ("hh:mm am/pm", "%I:%M %p"), ("hh:mm", "%H:%M"), (":ss", ":%S"), ("yyyy", "%Y"), ("mm", "%m"),
    ("dd", "%d"), ("t", "T"), ("z", "Z"),
)  # fmt: skip
_TWELVE_HOUR = re.compile(r"\b\d\d?[ap]m\b")
_EARLIEST_PLAIN_HOUR = 6  # "6:30" is read by the 24-hour clock, but "3:30" seldom means night


class Unclear(Exception):  # noqa: N818
    """The request could mean more than one time, or leaves out a part that the slot needs."""


def moment_for(view: ToolView, slot: Slot, candidate: CandidateValue) -> str | None:
    """The moment as the slot's text, or ``None`` if it is a day for a time or the reverse."""
    moment, now = _as_wanted(view, slot, candidate.value), view.now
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
    if moment.year_assumed and _is_birth(slot) and "%Y" in layout:
        raise Unclear(f'"{candidate.text}" has no year')
    day, clock = _day(moment, candidate.text, layout), clock_of(candidate)
    if moment.problem:
        raise Unclear(moment.problem)
    whole = datetime.combine(day or _next_day_with(moment, now), clock)
    takes_zone = layout in _STANDARD.values()
    if wants_day and wants_clock and not whole.tzinfo:
        whole = _one_instant(whole, moment.instant if takes_zone else None, now)
    return whole.strftime(layout + "%z" * bool(whole.tzinfo and takes_zone))


def month_for(slot: Slot, candidate: CandidateValue) -> str:
    """The name of a month that is given alone, for a ``month`` that states no other form."""
    if slot.words != ("month",) or (first := candidate.value.first) is None:
        return ""
    name = calendar_name("months", first.month - 1)
    has_form = _layouts(slot) or any(map(str.isdigit, slot.description))
    return name if candidate.text.title() in (name, f"In {name}") and not has_form else ""


def _as_wanted(view: ToolView, slot: Slot, moment: Moment) -> Moment:
    """With the year, month or week that was left out taken from the side of today that suits."""
    day, today = moment.first, view.now.date()
    if day and moment.century_assumed and _is_birth(slot):
        return replace(moment.on(add_months(day, -1200 * (day > today))), doubt="")
    is_open = moment.year_assumed or moment.month_assumed or moment.week_assumed
    if not (day and is_open and (prefer := _preference(view, slot))):
        return moment
    others = read_moments(view.message.text, view.now, prefer)[0]
    other = next((m for m in others if m.start == moment.start and m.first), moment)
    start = (other.since or other).first or day
    if prefer == "nearest" and start.year != today.year:
        return moment  # in March, "25 December" is the coming one
    return replace(moment, first=other.first, last=other.last, doubt=other.doubt)


def _preference(view: ToolView, slot: Slot) -> Preference | None:
    """Records are of the past, and plans of the future. None leaves the request's own reading."""
    profile = view.profile
    own = profile.named | slot.terms
    is_ahead = not listed_terms("time", "ahead").isdisjoint(own | profile.summary)
    if is_ahead or is_about_the_past(view.message):
        return None
    if profile.acts:
        return "past" if listed_terms("time", "recording").intersection(profile.verbs) else None
    return "nearest" if listed_terms("time", "records").isdisjoint(own) else "past"


def _is_birth(slot: Slot) -> bool:
    return not listed_terms("time", "birth").isdisjoint(slot.terms)


def _next_day_with(moment: Moment, now: datetime) -> date:
    """The day on which a time next comes: after now or, for the end of a range, after its start."""
    day, after = now.date(), now.time()
    if moment.since and moment.since.clock is not None:
        day, after = _next_day_with(moment.since, now), moment.since.clock
    return day + DAY * ((moment.clock or time()).replace(tzinfo=None) < after.replace(tzinfo=None))


def _one_instant(wall: datetime, known: datetime | None, now: datetime) -> datetime:
    """The time as it is, unless the clocks skip it or show it twice and need an offset to tell."""
    if not (problem := clock_problem(wall, now)):
        return wall
    if known and known.tzinfo:
        return known
    if both := " or ".join(each.isoformat(timespec="minutes") for each in showings(wall, now)):
        problem += f": it may be {both}"
    raise Unclear(problem)


def _parts(layout: str) -> tuple[bool, bool]:
    return "%Y" in layout or "%d" in layout, "%M" in layout


def _layouts(slot: Slot) -> list[str]:
    if standard := _STANDARD.get(str(slot.schema.get("format"))):
        return [standard]
    layouts = _LAYOUT.findall(_SPELT.sub(lambda part: _LETTERS[part[0]], slot.description.lower()))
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
        if not (moment.opens_range or moment.since):
            raise Unclear(f'"{text}" is more than one day')
        return moment.last if moment.since else day  # "from January to March"
    if not (day and moment.order_assumed):
        return day
    swapped = date(day.year, day.day, day.month)
    if layout.startswith(("%m", "%d")):  # it was typed in the form that the parameter states
        return day if layout.startswith("%m") else swapped
    hypotheses = (f"{d.day} {calendar_name('months', d.month - 1)}" for d in (day, swapped))
    raise Unclear(f'"{text}" may be {" or ".join(hypotheses)}')


def clock_of(candidate: CandidateValue) -> time:
    """The time of day of a moment, or ``Unclear`` if it may be in either half of the day."""
    moment: Moment = candidate.value
    clock = moment.clock or time()
    is_plain = ":" in candidate.text and clock.hour >= _EARLIEST_PLAIN_HOUR
    if moment.half_assumed and moment.clock is not None and clock.hour < NOON and not is_plain:
        raise Unclear(f'"{candidate.text}" may be before or after noon')
    return clock
