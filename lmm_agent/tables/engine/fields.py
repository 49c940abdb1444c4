"""Facets that are read out of a column: parts of dates, and numbers in text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language.wordlists import grammar
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.workflow import Part

# A comma that is not between thousands may be a decimal comma, and a colon makes a time. Such a
# number is skipped, and counted as left out, rather than cut short.
CLOCK = re.compile(r"[0-9]{1,3}(?::[0-5][0-9]){1,2}(?:\.[0-9]+)?")
_NUMBER = re.compile(
    r"[^\d]*?(?P<minus>(?<!\w)[-−])?[$£€¥]?"
    r"(?P<digits>(?>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|(?<!\w)\.\d+))(?![.,:]?\d)"
)


def _since_1970(moments: NDArray[Any], unit: str) -> NDArray[np.int64]:
    return moments.astype(f"M8[{unit}]").astype(np.int64)


_PARTS: dict[Part, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "year": lambda m: _since_1970(m, "Y") + 1970,
    "quarter": lambda m: _since_1970(m, "M") % 12 // 3 + 1,
    "month": lambda m: _since_1970(m, "M") % 12 + 1,
    "year_month": lambda m: _PARTS["year"](m) * 100 + _PARTS["month"](m),
    "day": lambda m: _since_1970(m, "D") - _since_1970(m.astype("M8[M]"), "D") + 1,
    "weekday": lambda m: (_since_1970(m, "D") + 3) % 7 + 1,  # 1970 began on a Thursday
    "hour": lambda m: _since_1970(m, "h") % 24,
}


def date_part(dates: Facet, part: Part) -> Facet:
    """One part of each date, as a number."""
    column = dates.column
    numbers = Column(dates.name, Kind.INTEGER, _PARTS[part](column.values), column.present)
    return Facet(numbers, part=part, lossy=dates.lossy)


def numbers_in(texts: Column) -> Facet:
    """The first number in each text. A time such as 17:42 counts in its last unit: 1062."""
    numbers = np.array([*map(_first_number, texts.labels), np.nan]).take(texts.values)
    present = np.isfinite(numbers)
    numbers[~present] = 0
    if np.all((numbers == np.trunc(numbers)) & (np.abs(numbers) < 2**53)):
        return Facet(Column(texts.name, Kind.INTEGER, numbers.astype("<i8"), present), lossy=True)
    return Facet(Column(texts.name, Kind.NUMBER, numbers, present), lossy=True)


def _first_number(text: str) -> float:
    if CLOCK.fullmatch(text):
        return sum(float(part) * 60**at for at, part in enumerate(reversed(text.split(":"))))
    found = _NUMBER.match(text)
    if not found:
        return np.nan
    return float(found["digits"].replace(",", "")) * (-1 if found["minus"] else 1)


def calendar_names(part: Part | None) -> list[str]:
    """The names of the months or of the weekdays, in order. Other parts have none."""
    names: str = grammar("table_answers")["calendar"].get(part, "")
    return names.split()


def part_name(part: Part, number: int) -> str:
    """How people write a part of a date: "March", "2024-03", "2024"."""
    if part == "year_month":
        return f"{number // 100:04}-{number % 100:02}"
    names = calendar_names(part)
    return names[number - 1] if 0 < number <= len(names) else str(number)


def shown(facet: Facet) -> Column:
    """A facet as it stands in a result, with months and weekdays by name."""
    part = facet.part
    if part is None or not (part == "year_month" or calendar_names(part)):
        return facet.column
    cells = facet.column.plain()
    names = (part_name(part, cell) if isinstance(cell, int) else None for cell in cells)
    return Column.of(facet.name, Kind.TEXT, names)
