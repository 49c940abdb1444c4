"""A figure for each period, with the periods numbered so that neighbours differ by 1."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.rows import StudyQueries, numbers, say
from lmm_agent.tables.analysis.study import Study, Timeline
from lmm_agent.tables.column import Cell
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.linking.words import split

PER_YEAR = {"year": 1, "quarter": 4, "month": 12}

_WHOLE = 0.8  # of what the usual period covers


@dataclass(frozen=True, slots=True)
class Point:
    """The figure of one period, from ``count`` rows or values.

    They ``cover`` so many days or, where dates are split over columns, shorter periods. ``extent``
    says that in words.
    """

    label: Cell
    value: float
    count: int
    cover: int = 0
    extent: str = ""


Series = dict[int, Point]
Panel = dict[tuple[Cell, ...], Series]
"""A series for each group."""


def timeline(study: Study) -> Timeline:
    if study.timeline is None:
        raise QueryError("That analysis needs a column of dates.")
    return study.timeline


def panel(
    study: Study, rows: StudyQueries, grain: str, groups: Sequence[q.Term], *, is_narrowed: bool
) -> Panel:
    """Over the periods that the question names if it ``is_narrowed``, and else over all."""
    keys, counted = dict(timeline(study).keys)[grain], q.fields_of(study.subject)[0]
    part, ends = _coverage(timeline(study), grain)
    by: Any = (*keys, *groups)
    query = q.Query(
        (*by, study.subject, q.Aggregate("count", counted), *ends),
        q.all_of([study.query.where, *(study.during if is_narrowed else ())]),
        group_by=tuple(dict.fromkeys(by)),
    )
    rows.name(
        replace(query, outputs=(study.subject,), where=q.all_of([query.where, *study.during]))
    )
    columns = rows.fetch(query)
    numbers(columns[len(by)])
    found: Panel = defaultdict(dict)
    for row in zip(*(column.plain() for column in columns), strict=True):
        period, group, figures = row[: len(keys)], row[len(keys) : len(by)], row[len(by) :]
        if None not in period and figures[0] is not None:
            place, label = _numbered(grain, period)
            if place in found[group]:
                raise QueryError(f"The period {label} is written in two ways. Write it in one.")
            value, count, *extent = figures
            found[group][place] = Point(label, value, count, *_covered(part, extent))
    if not found:
        raise QueryError("No row has both a date and a value.")
    ordered = sorted(found, key=lambda group: [(cell is None, cell) for cell in group])
    return {group: dict(sorted(found[group].items())) for group in ordered}


def _coverage(line: Timeline, grain: str) -> tuple[str, list[q.Term]]:
    """The figures that tell how much of a period has rows, and the parts that they count."""
    if line.dates:
        return "", [q.Aggregate("min", line.dates), q.Aggregate("max", line.dates)]
    for (longer, _), (part, keys) in pairwise(line.keys):
        if longer == grain:
            return part, [q.Aggregate("count_distinct", keys[-1])]
    return "", []


def _covered(part: str, figures: Sequence[Any]) -> tuple[int, str]:
    if part:
        return figures[0], say("parts", count=figures[0], part=part)
    if not figures:
        return 0, ""
    first, last = figures
    return (last - first).days, say("days", first=str(first)[:10], last=str(last)[:10])


def whole_periods(study: Study, rows: StudyQueries) -> tuple[str, list[int]]:
    """The longest kind of period of which the question names whole ones, and those periods."""
    line = timeline(study)
    grains = [grain for grain, _ in line.keys]
    if not study.during:
        return line.grain, []
    start = grains.index(line.grain) if line.is_stated or study.cues & {*grains} else 0
    for grain in grains[start : start + 1 if line.is_stated else None]:
        named, every = (panel(study, rows, grain, (), is_narrowed=n)[()] for n in (True, False))
        rows.reading = ""
        if all(every[place].count == point.count for place, point in named.items()):
            return grain, list(named)
    raise QueryError(f"Those dates cut through a {grain}. Name whole periods.")


def partial_ends(series: Series, figure: q.Term) -> list[int]:
    """The first and last period, if their totals cover much less time than the others'."""
    spans = {at: point.cover for at, point in series.items() if point.extent}
    if not spans or getattr(figure, "function", "") not in ("sum", "count", "count_distinct"):
        return []
    usual = sorted(spans.values())[len(spans) // 2]
    return [at for at in dict.fromkeys((min(spans), max(spans))) if spans[at] < _WHOLE * usual]


def partial_note(point: Point, key: str = "partial") -> str:
    return say(key, period=point.label, extent=point.extent)


def _numbered(grain: str, cells: tuple[Any, ...]) -> tuple[int, Cell]:
    if len(cells) == 1 and not isinstance(cells[0], str):
        return int(cells[0]), int(cells[0])
    if len(cells) == 1:  # "Mar" or "March 2024"
        year = next((int(word.word) for word in split(cells[0]) if word.is_digits), 0)
        return year if grain == "year" else 12 * year + _part(grain, cells[0]) - 1, cells[0]
    year, part = int(cells[0]), _part("quarter" if grain == "quarter" else "month", cells[1])
    if grain != "day":
        label = f"{year}-Q{part}" if grain == "quarter" else f"{year}-{part:02}"
        return year * PER_YEAR[grain] + part - 1, label
    try:
        day = date(year, part, int(cells[2]))
    except ValueError:
        raise QueryError(f"{year}-{part}-{cells[2]} is no date.") from None
    return day.toordinal(), day.isoformat()


def _part(grain: str, cell: Any) -> int:
    if not isinstance(cell, str):
        return int(cell)
    names = wordlists.table("grammar_words")["calendar"]["parts"][grain]
    said = {cell.lower(), split(cell)[0].word}
    return next(at for at, listed in enumerate(names, 1) if said & {*wordlists.phrases(listed)})
