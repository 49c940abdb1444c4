"""A cell read as a length of time, and the unit in which a column of them is counted."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import timedelta
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.tables.reading.cells import Written
from lmm_agent.tables.reading.headers import mentions, words_of

_LONGEST = 60
_CLOCK = re.compile(
    r"(?P<minus>-)?(?:(?P<days>\d+) days?,? )?"
    r"(?P<first>\d{1,6}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d(?:\.\d+)?))?"
)
_PART = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+)\.?,? ?")
_ISO = re.compile(r"p(\d+d)?t((?:[\d.]+[hms])+)")


def read_duration(cell: Written, name: str) -> float | None:
    """In seconds. The column's ``name`` tells 7:30 from a time of day, and hours from minutes."""
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if not isinstance(cell, str) or len(cell) > _LONGEST:
        return None
    if ":" in cell:
        return (clock := _CLOCK.fullmatch(cell)) and _on_a_clock(clock, name)
    iso = _ISO.fullmatch(cell.lower())
    text = "".join(iso.groups("")) if iso else cell.lower()
    if not text[:1].isdecimal() or _PART.sub("", text):
        return None
    parts = _PART.findall(text)
    if any(word not in _units() for _, word in parts):
        return None
    is_plain = iso or len(parts) > 1 or len(parts[0][1]) > 1 or parts[0][1] == "h"
    if not is_plain and not mentions(name, "durations"):  # "5m" may be metres, and "1990s" years
        return None
    return sum(float(number) * seconds_in(_units()[word]) for number, word in parts)


def are_in_one_unit(cells: Iterable[Written]) -> bool:
    """Whether all are like "1 day" and "5 days". Those are plain amounts, and keep their words."""
    found = (_PART.fullmatch(cell.lower()) if isinstance(cell, str) else None for cell in cells)
    units = {part and _units().get(part[2]) for part in found}
    return len(units) == 1 and None not in units


def unit_for(name: str, longest: float) -> str:
    """The unit that the name gives, or else the largest up to hours that the longest one fills."""
    return _named_unit(name) or next((u for u in ("hr", "min") if longest >= seconds_in(u)), "sec")


def seconds_in(unit: str) -> int:
    return int(wordlists.table("cells")["durations"][unit]["seconds"])


def _on_a_clock(clock: re.Match[str], name: str) -> float | None:
    first, second = int(clock["first"]), int(clock["second"])
    if clock["third"] and (clock["days"] or mentions(name, "durations")):
        seconds = 3600 * first + 60 * second + float(clock["third"])
    elif not clock["third"] and (unit := _named_unit(name)) in ("hr", "min"):
        seconds = (60 * first + second) * seconds_in(unit) / 60
    else:
        return None
    seconds += int(clock["days"] or 0) * seconds_in("days")
    return -seconds if clock["minus"] else seconds


@cache
def _named_unit(name: str) -> str:
    """Not a word in the singular, for "hour" and "day" name a point in time."""
    words = (w for w in words_of(name) if w in _units() and len(w) > 1)
    return next((_units()[w] for w in words if w.endswith("s") or w == _units()[w]), "")


@cache
def _units() -> dict[str, str]:
    units = wordlists.table("cells")["durations"]
    return {word: unit for unit, entry in units.items() for word in entry["words"].split()}
