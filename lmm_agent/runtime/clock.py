"""The time as a task sees it, so that "yesterday" is the same day in every try."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple


class Past(NamedTuple):
    """``readings`` are the times of a task's earlier requests.

    If the run was resumed, ``started`` has the time at which it began, by each persona's clock.
    """

    started: Mapping[str, datetime]
    readings: Mapping[str, datetime]


class Clock:
    """One try's clock. A request that is made again gets the time that it had before.

    For any other it is the agent's own, except in a resumed run, where it goes on from the last
    time that is known. ``unsaved`` are the readings that the journal does not have yet.
    """

    def __init__(self, past: Past) -> None:
        self._past = past
        self._first: dict[str, datetime] = {}
        self.unsaved: dict[str, datetime] = {}

    def read(self, key: str, persona: str, live: datetime) -> datetime:
        if (now := self._past.readings.get(key)) is None:
            now = self.unsaved[key] = self._resumed(persona, live) if self._past.started else live
        return now

    def _resumed(self, persona: str, live: datetime) -> datetime:
        started, readings = self._past
        start = started.get(persona) or max(started.values()).astimezone(live.tzinfo)
        stopped = max([start, *readings.values()]).astimezone(start.tzinfo)
        return stopped + (live - self._first.setdefault(persona, live))
