"""Growth, running totals, moving averages and the trend of a figure over time."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from lmm_agent.tables.analysis import statistics
from lmm_agent.tables.analysis.periods import (
    PER_YEAR,
    Series,
    panel,
    partial_ends,
    partial_note,
    timeline,
    whole_periods,
)
from lmm_agent.tables.analysis.rows import Finding, Rows, figure, interval, listed, say, table_of
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.describing import heading
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.table import Table

_FEWEST_FOR_TREND = 4


def growth(study: Study, rows: Rows) -> Finding:
    grain, named = whole_periods(study, rows)
    step = next((cue for cue in (*PER_YEAR, "week", "day") if cue in study.cues), grain)
    lag = 1 if step == grain else PER_YEAR.get(grain, 0) // PER_YEAR.get(step, 1)
    if not lag or (step != grain and step not in PER_YEAR):
        raise QueryError(f"A {grain} cannot be compared with that of the {step} before.")
    found: list[tuple[Any, ...]] = []
    for group, series in panel(study, rows, grain, study.groups, is_narrowed=False).items():
        places = [at for at in series if at - lag in series and (not named or at in named)]
        for at in places:
            before, after = series[at - lag].value, series[at].value
            percent = 100 * (after - before) / abs(before) if before else None
            found.append((*group, series[at].label, after, after - before, percent))
        used = {*places, *(at - lag for at in places)}
        rows.notes += (
            partial_note(series[at]) for at in partial_ends(series, study.subject) if at in used
        )
    key = -2 if "absolute" in study.cues else -1
    if study.cues & {"most", "least"}:
        if study.groups and len(named) != 1 and not timeline(study).is_stated:
            raise QueryError(f"Groups are ranked by their growth in one {grain}. Name it.")
        best = max if "most" in study.cues else min
        top = best((row[key] for row in found if row[key] is not None), default=None)
        found = [row for row in found if row[key] == top]
    if not found:
        raise QueryError(f"There is no {step} before to compare with.")
    table = _table(study, [grain, heading(study.subject), "change", "growth %"], found)
    value = found[0][key] if len(found) == 1 else None
    if value is not None and study.cues & {"most", "least"}:
        value = found[0][0]
    return Finding(listed(table), table, say("methods.growth", period=step), value)


def annual_rate(study: Study, rows: Rows) -> Finding:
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
    return Finding(listed(table), table, say("methods.annual_rate"), value)


def running(study: Study, rows: Rows) -> Finding:
    if getattr(study.subject, "function", "") not in ("sum", "count"):
        raise QueryError("Only totals and counts can be added up over time.")
    grain, found = timeline(study).grain, []
    for group, series in panel(study, rows, grain, study.groups, is_narrowed=True).items():
        totals = accumulate(point.value for point in series.values())
        found += [
            (*group, p.label, p.value, t) for p, t in zip(series.values(), totals, strict=True)
        ]
    table = _table(study, [grain, heading(study.subject), "running total"], found)
    return Finding(listed(table), table, say("methods.running"))


def moving(study: Study, rows: Rows) -> Finding:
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
    return Finding(listed(table), table, say("methods.moving", size=size, period=grain), value)


def trend(study: Study, rows: Rows) -> Finding:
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
        slope = statistics.slope(
            np.array([*series], float), np.array([p.value for p in points], float)
        )
        way = "flat" if not slope.is_clear else "rising" if slope.value > 0 else "falling"
        found.append((*group, "no clear trend" if way == "flat" else way, *slope))
        size, *ends = (
            (-each for each in (slope.value, slope.high, slope.low)) if way == "falling" else slope
        )
        facts = {"period": grain, "first": points[0].label, "last": points[-1].label}
        text = say(
            way, name=heading(study.subject), slope=figure(size), interval=interval(*ends), **facts
        )
    if not text:
        raise QueryError(f"A trend needs at least three whole {grain}s.")
    table = _table(study, ["trend", f"change a {grain}", "low", "high"], found)
    method = say("methods.trend", period=grain)
    if study.groups:
        return Finding(listed(table), table, method)
    return Finding(text[0].upper() + text[1:], table, method, found[0][0])


def _whole(study: Study, rows: Rows, series: Series) -> Series:
    partial = partial_ends(series, study.subject)
    rows.notes += (partial_note(series[at], "partial_left_out") for at in partial)
    return {at: point for at, point in series.items() if at not in partial}


def _table(study: Study, names: list[str], found: Sequence[tuple[Any, ...]]) -> Table:
    headings = [*map(heading, study.groups), *names]
    headings = [name + "_" * headings[:at].count(name) for at, name in enumerate(headings)]
    return table_of([], dict(zip(headings, zip(*found, strict=True), strict=True)))
