"""Growth, running totals, moving averages and the trend of a figure over time."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import gcd, isclose
from typing import Any

import numpy as np

from lmm_agent.tables import query as q
from lmm_agent.tables.analysis import statistics
from lmm_agent.tables.analysis.periods import (
    PER_YEAR,
    Point,
    Series,
    panel,
    partial_ends,
    partial_note,
    timeline,
    whole_periods,
)
from lmm_agent.tables.analysis.rows import (
    StudyQueries,
    StudyResult,
    figure,
    interval,
    listed,
    say,
    table_of,
)
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.describing import heading
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.table import Table

_FEWEST_FOR_TREND = 4


def growth(study: Study, rows: StudyQueries) -> StudyResult:
    """From each period to the next or, for a span such as "from 2010 to 2014", from end to end."""
    grain, named = whole_periods(study, rows)
    steps = [cue for cue in (*PER_YEAR, "week", "day") if cue in study.cues]
    has_start = any(isinstance(c, q.Compare) and c.operator == "ge" for c in study.during)
    is_span = len(named) > 1 and has_start and not (steps or timeline(study).is_stated)
    is_ranked = bool(study.cues & {"most", "least"})
    if is_ranked and study.groups and not (is_span or len(named) == 1 or timeline(study).is_stated):
        raise QueryError(f"Groups are ranked by their change in one {grain}, or between two.")
    step = next(iter(steps), grain)
    found: list[tuple[Any, ...]] = []
    every = panel(study, rows, grain, study.groups, is_narrowed=False)
    if is_span:
        whole = _whole(study, rows, panel(study, rows, grain, (), is_narrowed=False)[()], named)
        if len(whole) < 2:
            raise QueryError(f"A change needs two whole {grain}s.")
        first, last = min(whole), max(whole)
        found += (
            (*group, series[first].value, *_change(series[first], series[last]))
            for group, series in every.items()
            if first in series and last in series
        )
        names = [f"{heading(study.subject)} in {whole[at].label}" for at in (first, last)]
    else:
        places = sorted({at for series in every.values() for at in series})
        gap = gcd(*np.diff(places).tolist()) or 1  # a census has a figure for every tenth year
        lag, names = _lag(grain, step) if steps else gap, [grain, heading(study.subject)]
        step = step if steps or gap == 1 else say("gap", count=gap, period=grain)
        for group, series in every.items():
            if is_ranked and len(named) != 1:
                series = _whole(study, rows, series)
            places = [at for at in series if at - lag in series and (not named or at in named)]
            found += (
                (*group, series[at].label, *_change(series[at - lag], series[at])) for at in places
            )
            used = {*places, *(at - lag for at in places)}
            partial = partial_ends(series, study.subject)
            rows.notes += (partial_note(series[at]) for at in partial if at in used)
    if not found:
        raise QueryError(f"There is no {step} before to compare with.")
    key = -2 if "absolute" in study.cues else -1
    method = say("methods.span" if is_span else "methods.growth", period=step)
    if is_ranked:
        found = _leaders(found, key, study.cues)
        method = say("ranked", method=method, measure="its size" if key == -2 else "percentage")
    table = _table(study, [*names, "change", "growth %"], found)
    value = found[0][0 if is_ranked else key] if len(found) == 1 else None
    return StudyResult(listed(table), table, method, value)


def _lag(grain: str, step: str) -> int:
    lag = 1 if step == grain else PER_YEAR.get(grain, 0) // PER_YEAR.get(step, 1)
    if not lag or (step != grain and step not in PER_YEAR):
        raise QueryError(f"A {grain} cannot be compared with that of the {step} before.")
    return lag


def _change(before: Point, after: Point) -> tuple[float, float, float | None]:
    """The later figure, its difference from the earlier, and that as a percentage."""
    change = 0 if isclose(after.value, before.value, rel_tol=1e-13) else after.value - before.value
    return after.value, change, 100 * change / abs(before.value) if before.value else None


def _leaders(found: list[tuple[Any, ...]], key: int, cues: frozenset[str]) -> list[tuple[Any, ...]]:
    """The rows that moved the most or the least, in the direction that was asked about."""
    moves = {row: row[key] for row in found if row[key] is not None}
    if "either_way" in cues:
        moves = {row: abs(move) for row, move in moves.items()}
    elif "down" in cues:
        moves = {row: -move for row, move in moves.items() if move < 0}
    elif "most" in cues:
        moves = {row: move for row, move in moves.items() if move > 0}
    if not moves:
        raise QueryError("None of them fell." if "down" in cues else "None of them grew.")
    best = (max if "most" in cues else min)(moves.values())
    return [row for row, move in moves.items() if move == best]


def annual_rate(study: Study, rows: StudyQueries) -> StudyResult:
    if "year" not in dict(timeline(study).keys):
        raise QueryError("An annual rate needs a column of years or dates.")
    found = []
    for group, series in panel(study, rows, "year", study.groups, is_narrowed=True).items():
        series = _whole(study, rows, series)
        start, end = min(series, default=0), max(series, default=0)
        if start == end or series[start].value <= 0 or series[end].value < 0:
            raise QueryError("An annual rate needs two whole years, with figures above 0.")
        rate = (series[end].value / series[start].value) ** (1 / (end - start)) - 1
        found.append((*group, start, end, 100 * rate))
    table = _table(study, ["from", "to", "growth a year %"], found)
    value = None if study.groups else found[0][-1]
    return StudyResult(listed(table), table, say("methods.annual_rate"), value)


def running(study: Study, rows: StudyQueries) -> StudyResult:
    if getattr(study.subject, "function", "") not in ("sum", "count"):
        raise QueryError("Only totals and counts can be added up over time.")
    grain, found = timeline(study).grain, []
    for group, series in panel(study, rows, grain, study.groups, is_narrowed=True).items():
        totals = accumulate(point.value for point in series.values())
        found += [
            (*group, p.label, p.value, t) for p, t in zip(series.values(), totals, strict=True)
        ]
    table = _table(study, [grain, heading(study.subject), "running total"], found)
    return StudyResult(listed(table), table, say("methods.running"))


def moving(study: Study, rows: StudyQueries) -> StudyResult:
    if len(study.sizes) != 1 or study.sizes[0] < 1 or study.sizes[0] % 1:
        raise QueryError('Say over how many periods, as in "the 3-month moving average".')
    (grain, named), size, found = whole_periods(study, rows), int(study.sizes[0]), []
    for group, series in panel(study, rows, grain, study.groups, is_narrowed=False).items():
        places, values = np.array([*series]), np.array([p.value for p in series.values()], float)
        starts = np.searchsorted(places, places - min(size, 10**9), side="right")
        for end, (at, point) in enumerate(series.items()):
            if at - size + 1 >= places[0] and (not named or at in named):
                found.append(
                    (*group, point.label, point.value, float(values[starts[end] : end + 1].mean()))
                )
        rows.notes += [say("gaps")] * bool(np.ptp(places) >= len(places))
        rows.notes += (partial_note(series[at]) for at in partial_ends(series, study.subject))
    if not found:
        raise QueryError(f"The rows span fewer than {size} {grain}s.")
    table = _table(study, [grain, heading(study.subject), "moving average"], found)
    value = found[0][-1] if len(found) == 1 else None
    return StudyResult(listed(table), table, say("methods.moving", size=size, period=grain), value)


def trend(study: Study, rows: StudyQueries) -> StudyResult:
    line = timeline(study)
    grains = [grain for grain, _ in line.keys if grain != "quarter" or grain == line.grain]
    for grain in grains[grains.index(line.grain) :]:  # one year's trend is that of its months
        rows.reading = ""
        every = panel(study, rows, grain, study.groups, is_narrowed=True)
        if line.is_stated or max(map(len, every.values())) >= _FEWEST_FOR_TREND:
            break
    found, text = [], ""
    for group, series in every.items():
        series = _whole(study, rows, series)
        if len(series) < 3:
            found.append((*group, "too few periods", None, None, None))
            continue
        points = [*series.values()]
        values = np.array([point.value for point in points], float)
        slope = statistics.slope(np.array([*series], float), values)
        steps = 0 if slope.is_clear else statistics.steady_steps(values)
        is_steady = steps * slope.value > 0  # a curve leaves a line unsure of its slope
        is_clear = slope.is_clear or is_steady
        way = "flat" if not is_clear else "rising" if slope.value > 0 else "falling"
        found.append((*group, "no clear trend" if way == "flat" else way, *slope))
        size, *ends = (
            (-each for each in (slope.value, slope.high, slope.low)) if way == "falling" else slope
        )
        facts = {"period": grain, "first": points[0].label, "last": points[-1].label}
        facts |= {"name": heading(study.subject), "slope": figure(size), "way": way}
        facts |= {"interval": interval(*ends), "count": abs(steps), "total": len(values) - 1}
        text = say("steady" if is_steady else way, **facts)
    if not text:
        raise QueryError(f"A trend needs at least three whole {grain}s.")
    table = _table(study, ["trend", f"change a {grain}", "low", "high"], found)
    method = say("methods.trend", period=grain)
    if study.groups:
        return StudyResult(listed(table), table, method)
    return StudyResult(text[0].upper() + text[1:], table, method, found[0][0])


def _whole(study: Study, rows: StudyQueries, series: Series, within: Sequence[int] = ()) -> Series:
    """Without a first or last period that is only partly covered."""
    partial = [at for at in partial_ends(series, study.subject) if not within or at in within]
    series = {at: series[at] for at in within} or series
    rows.notes += (partial_note(series[at], "partial_left_out") for at in partial)
    return {at: point for at, point in series.items() if at not in partial}


def _table(study: Study, names: list[str], found: Sequence[tuple[Any, ...]]) -> Table:
    headings = [*map(heading, study.groups), *names]
    headings = [name + "_" * headings[:at].count(name) for at, name in enumerate(headings)]
    return table_of([], dict(zip(headings, zip(*found, strict=True), strict=True)))
