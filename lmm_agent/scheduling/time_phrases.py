"""A phrase such as "every weekday at 9" or "in 5 minutes", read as a job's times."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import moments_in
from lmm_agent.language.moments import DAY, NOON, Moment
from lmm_agent.language.set_phrases import forms
from lmm_agent.language.terms import term_of
from lmm_agent.scheduling.keywords import length_in_words

SHORTEST_REPEAT = timedelta(minutes=1)

_DAY_STARTS = 7  # "at 9" is in the morning, but "at 3" may as well be in the afternoon
_BARE_HOUR = re.compile(r"\bat (\w+)$", re.IGNORECASE)
_DAY_NAME = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)|-|\bto\b|\bthrough\b")
_WHAT_TIME = "At what time?"


@dataclass(frozen=True, slots=True)
class Times:
    """What ``Scheduler.add`` is to get, unless there is a ``question`` to ask or a ``problem``."""

    at: datetime | time | timedelta | None = None
    every: str | None = None
    cron: str | None = None
    question: str = ""
    problem: str = ""
    repeats: bool = False

    @property
    def is_clear(self) -> bool:
        return not (self.question or self.problem)


def read_times(phrase: str, now: datetime) -> Times | None:
    """The times, if the whole phrase names some. ``now`` is on the clock of the job's zone."""
    phrase = " ".join(phrase.replace(",", ", ").split()).strip(" ,").replace(" ,", ",")
    searches = (form.search(phrase) for form in forms("scheduling", "forms", "recurrence"))
    if (often := next(filter(None, searches), None)) is None:
        moment = _moment(phrase, now)
        return _once(moment, now) if moment else None
    rest = f"{phrase[: often.start()]} {phrase[often.end() :]}".strip(" ,")
    moment = _moment(rest, now) if rest else None
    if rest and (moment is None or moment.first is not None):
        return None
    said = {name: text.lower() for name, text in often.groupdict().items() if text}
    times = _repeating(said, moment)
    return times and replace(times, repeats=True)


def _moment(text: str, now: datetime) -> Moment | None:
    """The one date or time that the text is, but for an "at" or "on"."""
    bare = _BARE_HOUR.search(text)
    text += " o'clock" if bare and term_of(bare[1]).isdecimal() else ""
    if len(moments := moments_in(text, now.replace(tzinfo=None), "future")) != 1:
        return None
    (moment,) = moments
    around = f"{text[: moment.start]} {text[moment.end :]}".lower().replace(",", " ").split()
    allowed = {*wordlists.table("scheduling")["leads"].split(), "for", moment.part}
    is_24_hour = re.search(r"\b0\d:", text) is not None
    moment = replace(moment, half_assumed=False) if is_24_hour else moment
    return moment if allowed.issuperset(around) and (moment.clock or moment.is_day) else None


def _once(moment: Moment, now: datetime) -> Times:
    wall = now.replace(tzinfo=None)
    if moment.problem:
        return Times(problem=f"{moment.problem}.")
    if moment.order_assumed:
        return Times(problem="That date can be read in two ways. Name the month.")
    if moment.instant:
        times, is_past = Times(moment.instant - wall), moment.instant < wall
    elif moment.clock is None:
        times, is_past = Times(question=_WHAT_TIME), (moment.first or wall.date()) < wall.date()
    elif moment.first is None and moment.clock.tzinfo:
        return Times(moment.clock)
    elif moment.first is None:  # the next time that the clock shows it
        step = timedelta(hours=NOON) if moment.half_assumed else DAY
        start = datetime.combine(wall.date(), moment.clock)
        return Times(start + ((wall - start) // step + 1) * step)
    elif isinstance(clock := _clock(moment, moment.part), str):
        times, is_past = Times(question=clock), moment.first < wall.date()
    else:
        at = datetime.combine(moment.first, clock)
        times, is_past = Times(at), at < (now if at.tzinfo else wall)
    return Times(problem="That time has passed.") if is_past else times


def _clock(moment: Moment | None, part: str) -> time | str:
    """The time of day, or the question that would settle it."""
    if moment is None or (clock := moment.clock) is None:
        return _WHAT_TIME
    if not moment.half_assumed or (clock.hour == NOON and part != "night"):
        return clock
    if part in ("afternoon", "evening") or (part == "night" and _DAY_STARTS <= clock.hour < NOON):
        return clock.replace(hour=clock.hour % NOON + NOON)
    if part == "morning" or _DAY_STARTS <= clock.hour < NOON:
        return clock
    hour = f"{clock.hour}:{clock.minute:02}".removesuffix(":00")
    return f"At {hour} am or {hour} pm?"


def _repeating(said: dict[str, str], moment: Moment | None) -> Times | None:
    clock = _clock(moment, said.get("part", ""))
    if every := said.get("length", "").replace("other ", "2 "):
        every = every if every[0].isdigit() or " " not in every else every.replace("half ", "0.5 ")
        every = f"{every}s" if every.startswith("2 ") and not every.endswith("s") else every
        if (length := length_in_words(every)) is None:
            return None
        if length.value < SHORTEST_REPEAT:
            return Times(problem="A job can repeat at most once a minute.")
        if moment is None:
            return Times(question=_WHAT_TIME) if length.value == DAY else Times(every=every)
        return Times(question=clock) if isinstance(clock, str) else Times(clock, every)
    if isinstance(clock, str):
        return Times(question=clock)
    if clock.tzinfo:
        return Times(problem="A repeating job keeps the agent's time zone. Leave the zone out.")
    date = said.get("date", "*")
    date = {"first": "1", "last": "L"}.get(date) or date.rstrip("stndrh")
    return Times(cron=f"{clock.minute} {clock.hour} {date} * {_weekdays(said.get('days', ''))}")


def _weekdays(days: str) -> str:
    """The last field of a cron line."""
    if not (names := _DAY_NAME.findall(days)):
        return "SAT,SUN" if days.startswith("weekend") else "MON-FRI" if days else "*"
    listed = ",".join(name.upper() if len(name) == len("mon") else "-" for name in names)
    return listed.replace(",-,", "-")
