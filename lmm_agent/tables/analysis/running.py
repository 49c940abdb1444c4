"""Runs a study by its method, and reports the finding with the queries behind it."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from lmm_agent.core.answer import Step
from lmm_agent.tables.analysis import changes, comparing, distributions, effects, prediction, series
from lmm_agent.tables.analysis.rows import StudyQueries, StudyResult, say
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.column import Cell
from lmm_agent.tables.running import QueryResult

_METHODS: dict[str, Callable[[Study, StudyQueries], StudyResult]] = {
    "percentile": distributions.summary,
    "variance": distributions.summary,
    "interquartile": distributions.summary,
    "spread": distributions.summary,
    "distribution": distributions.distribution,
    "outliers": distributions.outliers,
    "correlation": comparing.correlation,
    "difference": comparing.difference,
    "growth": series.growth,
    "annual_rate": series.annual_rate,
    "running": series.running,
    "moving": series.moving,
    "trend": series.trend,
    "why": changes.why,
    "drivers": effects.drivers,
    "effect": effects.effect,
    "prediction": prediction.prediction,
}


class Analysed(QueryResult):
    """An outcome whose ``value`` is the method's main result, and which is never empty."""

    __slots__ = ()

    @property
    def value(self) -> Cell:
        return cast("Cell", self.trace[-1].data["value"])

    @property
    def is_empty(self) -> bool:
        return False


def analyse(study: Study) -> QueryResult:
    """The finding, or a ``QueryError`` that says why the rows do not allow one."""
    rows = StudyQueries()
    found = _METHODS[study.method](study, rows)
    reading = say("read_as", method=found.method, rows=rows.reading)
    text = f"{found.text}\n{' '.join(dict.fromkeys([reading, *rows.notes, *found.notes]))}"
    step = Step("analysis", found.method, {"method": study.method, "value": found.value})
    return Analysed(found.table, text, f"{found.method}, from {rows.reading}", (*rows.trace, step))
