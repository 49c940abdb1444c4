"""Reads a request about the schedule: to add a job or a reminder, to list them or to cancel one."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import moments_in
from lmm_agent.language.set_phrases import match_form
from lmm_agent.scheduling.time_phrases import Times, read_times

_LONGEST_TIMING = 12  # words


@dataclass(frozen=True, slots=True)
class Add:
    """``task`` is to be done, or said if it ``is_reminder``, at the ``times`` that ``when`` names.

    It ``is_marked`` if it says "schedule", or if the times come first.
    """

    task: str
    when: str
    times: Times
    is_reminder: bool = False
    is_marked: bool = False

    @property
    def may_time_the_deed(self) -> bool:
        """Not so if the times end a phrase or a clause of the task: "that is open until 11 PM"."""
        return self.is_marked or not _is_open(self.task.split(), verb=0)


@dataclass(frozen=True, slots=True)
class Manage:
    """To list jobs or, if there is a ``which``, to cancel some. "all" is every one.

    It ``is_marked`` if it can hardly mean anything else, as "list the jobs" can.
    """

    only_reminders: bool
    is_marked: bool
    which: str | None = None


def read_request(text: str, now: datetime) -> Add | Manage | None:
    """What the text may ask of the schedule. Its courtesies are off already."""
    text = " ".join(text.split()).rstrip(".!? ")
    if found := form("list", text) or form("cancel", text):
        said = {name: value for name, value in found.groupdict().items() if value}
        which = "all" if "all" in said else said.get("number") or said.get("topic", "")
        is_marked = not said.keys().isdisjoint({"reminders", "scheduled", "state"})
        return Manage("reminders" in said, is_marked, None if form("list", text) else which)
    if found := form("reminder", text):
        return _reminder(found["rest"] or "", now)
    if found := form("schedule", text):
        text = found["rest"]
    if (split := _split(text, now)) is None or not split[0]:
        return None
    task, when, times = split
    if reminder := form("reminder", task):
        return _reminder(f"{when} {reminder['rest'] or ''}".strip(), now)
    return Add(task, when, times, is_marked=bool(found) or not text.startswith(task))


def with_reply(add: Add, reply: str, now: datetime) -> Add | None:
    """The job with the time that was asked for, if the reply gives one."""
    reply = re.sub(r"^at\s+", "", reply.strip(".! "), flags=re.IGNORECASE)
    day = re.sub(r"\bat \S+$", "", add.when).strip()
    for when in (f"{add.when} {reply}", f"{day} at {reply}", reply):
        if times := read_times(when, now):
            return Add(add.task, " ".join(when.split()), times, add.is_reminder)
    return None


def form(name: str, text: str) -> re.Match[str] | None:
    return match_form("scheduling", "forms", name, text)


def _reminder(text: str, now: datetime) -> Add | None:
    split = _split(text, now)
    is_in_subject = split is not None and _ends_subject(text, split[0])
    if is_in_subject:
        split = _split(text, now, may_end=False)
    if split is None:
        if text and not (is_in_subject or form("errand", text)):
            return None
        split = text, "", Times(question="When should I remind you?")
    rest, when, times = split
    if text.startswith(rest) and any(m.end == len(rest) for m in moments_in(rest, now, "future")):
        when, times = "", Times(question="On which day, and at what time?")  # "... next week at 9"
    if rest and not (found := form("subject", rest)):
        problem = f'I cannot tell what "{rest}" is about, or when. Put "to" before the subject.'
        return Add(rest, when, Times(problem=problem), is_reminder=True)
    return Add(found["subject"] if rest and found else "", when, times, is_reminder=True)


def _ends_subject(text: str, subject: str) -> bool:
    """Whether the times after a reminder's subject are part of it: "to book a table for 8pm"."""
    if not subject or not (after := text.rpartition(subject)[2].split()):
        return False
    words = subject.split()
    verb = 1 if words[0].lower() == "to" else None
    return after[0] != "," and (_is_open(words, verb=verb) or _is_open(after[:1]))


def _is_open(words: list[str], *, verb: int | None = None) -> bool:
    """Whether times that follow these words would belong to a clause or a phrase among them.

    Just after the word at ``verb``, "that" opens no clause: "water that fern".
    """
    words, lists = [word.lower() for word in words], wordlists.table("scheduling")
    is_inner = not set(lists["inner"].split()).isdisjoint(words[0 if verb is None else verb + 2 :])
    return is_inner or not set(lists["unfinished"].split()).isdisjoint(words[-1:])


def _split(text: str, now: datetime, *, may_end: bool = True) -> tuple[str, str, Times] | None:
    """The text less the times at its start, its end or both, then those times as said and read."""
    words = text.split()

    def timing(front: int, back: int) -> tuple[str, str, Times] | None:
        when = " ".join([*words[:front], *words[len(words) - back :]]).strip(",:")
        times = read_times(when, now)
        rest = " ".join(words[front : len(words) - back]).strip(", ")
        return (rest, when, times) if times else None

    sizes = range(min(len(words), _LONGEST_TIMING), 0, -1)
    front = next((size for size in sizes if timing(size, 0)), 0)
    backs = (timing(front, size) for size in sizes if may_end and front + size <= len(words))
    return next(filter(None, backs), None) or (timing(front, 0) if front else None)
