"""What a column would be at given values of others, by a law that is fitted to the rows."""

from __future__ import annotations

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.regressor import SymbolicRegressor
from lmm_agent.equations.search import CHECK_ROWS, FINAL_ROWS
from lmm_agent.tables.analysis.rows import (
    Array,
    StudyQueries,
    StudyResult,
    figure,
    interval,
    numbers,
    say,
    table_of,
)
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.wording import listing
from lmm_agent.tables.formulas import formula_text

FEWEST_ROWS = 6

_BUDGET = 30  # a short law is wanted, and within a second or so


def prediction(study: Study, rows: StudyQueries) -> StudyResult:
    outcome, *inputs = rows.complete(study.query)
    y, x = numbers(outcome), {column.name: numbers(column) for column in inputs}
    given = dict(zip(x, study.given, strict=True))
    if len(y) < FEWEST_ROWS or not all(map(np.ptp, x.values())):
        raise QueryError(f"A law needs at least {FEWEST_ROWS} rows, in which each input varies.")
    if len(y) > FINAL_ROWS:  # the regressor would fit a sample
        raise QueryError(f"A law is fitted to at most {FINAL_ROWS:,} rows. Ask about fewer.")
    point = {name: np.array([float(value)]) for name, value in given.items()}
    try:
        model = SymbolicRegressor(budget=_BUDGET).fit(x, y)
        value, low, high = (
            float(a[0]) for a in (model.predict(point), *model.predict_interval(point))
        )
    except UsageError as error:
        raise QueryError(str(error)) from None
    law = formula_text(model.expression_)
    if not np.isfinite([value, low, high]).all():
        raise QueryError(f"The fitted law, {outcome.name} = {law}, has no value there.")
    text = say(
        "prediction",
        y=outcome.name,
        value=figure(value, outcome.unit),
        given=listing(f"{name} is {figure(number)}" for name, number in given.items()),
        interval=interval(low, high),
        law=law,
        fit=model.score(x, y),
    )
    warnings = _extrapolations(x, given)
    cells = {outcome.name: [value], "low": [low], "high": [high]}
    table = table_of([], {**cells, "extrapolation": ["yes" if warnings else "no"]})
    text = "\n".join([text, *warnings])
    notes = [say("form_sampled", count=CHECK_ROWS)] * (len(y) > CHECK_ROWS) + [say("association")]
    return StudyResult(text, table, say("methods.prediction"), value, tuple(notes))


def _extrapolations(x: dict[str, Array], given: dict[str, float]) -> list[str]:
    """Values may each be in range, and yet be further from the middle together than any row is."""
    outside = [
        say("extrapolation", x=name, low=figure(values.min()), high=figure(values.max()))
        for name, values in x.items()
        if not values.min() <= given[name] <= values.max()
    ]
    if outside or len(x) == 1:
        return outside
    known = np.column_stack([*x.values()])
    points = (np.vstack([known, [*given.values()]]) - known.mean(axis=0)) / known.std(axis=0)
    inverse = np.linalg.inv(np.cov(points[:-1].T) + 1e-9 * np.eye(len(x)))
    distances = ((points @ inverse) * points).sum(axis=1)
    return [say("unseen")] * bool(distances[-1] > distances[:-1].max() * (1 + 1e-6))
