"""Puts a line of a crontab into the form that cronsim reads."""

from __future__ import annotations

import re
from typing import NamedTuple

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_RANGE = re.compile(r"([A-Z]{3}|[0-9]{1,2})-([A-Z]{3}|[0-9]{1,2})(?:/([1-9][0-9]?))?")


class _Cycle(NamedTuple):
    """A field that comes round after ``length`` values. ``names`` count from the first."""

    values: range
    length: int
    names: str = ""

    def number(self, written: str) -> int | None:
        if written in (names := self.names.split()):
            return self.values[names.index(written)]
        return int(written) if written.isdigit() and int(written) in self.values else None


# By place from the end of the line, which may or may not begin with seconds.
_CYCLES = {
    -4: _Cycle(range(24), 24),
    -2: _Cycle(range(1, 13), 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
    -1: _Cycle(range(8), 7, "SUN MON TUE WED THU FRI SAT"),
}


def plain_line(cron: str) -> str:
    """The line in capitals, with a list for each range that wraps round, such as FRI-MON.

    Whatever is wrong with it is left for cronsim to find.
    """
    fields = _NICKNAMES.get(cron.strip().lower(), cron).upper().split()
    for place, cycle in _CYCLES.items():
        if len(fields) >= -place:
            fields[place] = ",".join(_unwrapped(term, cycle) for term in fields[place].split(","))
    return " ".join(fields)


def _unwrapped(term: str, cycle: _Cycle) -> str:
    if (found := _RANGE.fullmatch(term)) is None:
        return term
    first, last = cycle.number(found[1]), cycle.number(found[2])
    if first is None or last is None or first <= last:
        return term
    steps = range(first, last + cycle.length + 1, int(found[3] or 1))
    return ",".join(str(cycle.values[(n - cycle.values.start) % cycle.length]) for n in steps)
