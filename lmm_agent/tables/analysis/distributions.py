"""Percentiles, spread and outliers of one column."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lmm_agent.tables.analysis.rows import (
    Array,
    StudyQueries,
    StudyResult,
    figure,
    listed,
    numbers,
    say,
    split,
    table_of,
)
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.column import Column
from lmm_agent.tables.describing import heading
from lmm_agent.tables.engine.errors import QueryError

FENCE = 1.5
"""How many interquartile ranges beyond a quartile a value is an outlier (Tukey)."""

_FEWEST_FOR_OUTLIERS = 5
_MOST_COUNTED = 12


def summary(study: Study, rows: StudyQueries) -> StudyResult:
    return _summary(study, *rows.complete(study.query, *study.groups, optional=len(study.groups)))


def _summary(study: Study, column: Column, *keys: Column) -> StudyResult:
    values, groups = numbers(column), list(split(keys, len(column)).values())
    if study.method != "percentile" and len(values) < 2:
        raise QueryError("One value has no spread.")
    figures = {
        name: [float(function(values[group])) for group in groups]
        for name, function in _functions(study, column.name).items()
    }
    table = table_of([key.take([group[0] for group in groups]) for key in keys], figures)
    value = (
        table.rows[0][0] if not keys and (len(figures) == 1 or study.method == "spread") else None
    )
    method = say(f"methods.{study.method}")
    if study.cues & {"most", "least"}:
        measure, sizes = next(iter(figures.items()))
        best = (max if "most" in study.cues else min)(filter(np.isfinite, sizes), default=None)
        if not (leaders := [at for at, size in enumerate(sizes) if size == best]):
            raise QueryError("No group has two values.")
        table = table_of([each.take(leaders) for each in table.columns], {})
        value = table.rows[0][0] if len(leaders) == 1 else None
        method = say("ranked", method=method, measure=measure)
    return StudyResult(listed(table), table, method, value)


def distribution(study: Study, rows: StudyQueries) -> StudyResult:
    """A count of each value where there are few, and otherwise the quartiles."""
    if study.groups:
        return summary(study, rows)
    (column,) = rows.complete(study.query)
    values, counts = np.unique(numbers(column), return_counts=True)
    if len(values) > _MOST_COUNTED:
        return _summary(study, column)
    cells = [int(value) if value.is_integer() else value for value in values.tolist()]
    table = table_of([], {heading(study.subject): cells, "number of rows": counts.tolist()})
    return StudyResult(listed(table), table, say("methods.distribution"))


def outliers(study: Study, rows: StudyQueries) -> StudyResult:
    shown = (*study.groups, *(label for label in study.labels if getattr(label, "column", "")))
    column, *labels = rows.complete(study.query, *shown, optional=len(shown))
    values = numbers(column)
    if len(values) < _FEWEST_FOR_OUTLIERS:
        raise QueryError(f"Outliers need at least {_FEWEST_FOR_OUTLIERS} values.")
    beyond = np.zeros(len(values))
    for group in split(labels[: len(study.groups)], len(values)).values():
        low, high = _fences(values[group])
        beyond[group] = np.maximum(low - values[group], values[group] - high)
    found = np.argsort(-beyond, kind="stable")[: int((beyond > 0).sum())]
    table = table_of([each.take(found) for each in (*labels, column)], {})
    facts = {"count": len(found), "total": len(values), "name": column.name}
    low, high = _fences(values)
    key = "outliers_in_groups" if study.groups else "outliers"
    text = say(key, **facts, low=figure(low), high=figure(high))
    if "counted" in study.cues:
        table = table_of([], {"outliers": [len(found)]})
    elif len(found):
        text += f"\n{listed(table)}"
    return StudyResult(text, table, say("methods.outliers"), len(found))


def _functions(study: Study, name: str) -> dict[str, Callable[[Array], Any]]:
    if study.method == "percentile":
        return {
            say("percentile", size=size, name=name): partial(np.percentile, q=size)
            for size in sorted(study.sizes)
        }
    if study.method == "variance":
        return {f"variance of {name}": _variance}
    if study.method == "interquartile":
        return {f"interquartile range of {name}": _interquartile}
    if study.method == "distribution":
        places = ("minimum", "lower quartile", "median", "upper quartile", "maximum")
        found = {place: partial(np.percentile, q=25 * at) for at, place in enumerate(places)}
        return {**found, "mean": np.mean}
    return {
        "standard deviation": lambda values: np.sqrt(_variance(values)),
        "interquartile range": _interquartile,
        "minimum": np.min,
        "maximum": np.max,
    }


def _variance(values: Array) -> float:
    return float(values.var(ddof=1)) if len(values) > 1 else np.nan


def _interquartile(values: Array) -> float:
    return float(np.ptp(np.percentile(values, [25, 75])))


def _fences(values: Array) -> tuple[float, float]:
    low, high = np.percentile(values, [25, 75])
    return low - FENCE * (high - low), high + FENCE * (high - low)
