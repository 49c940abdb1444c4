"""Where a column's zero lies. That of a length is a fact, and that of a calendar a convention.

A column that may be a calendar is also searched from its own first value, which gives the same
formula whatever was added to it. The zero as given must earn its place.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lmm_agent.equations.formula import Array, Formula, add, column, number
from lmm_agent.equations.inputs import Observations
from lmm_agent.equations.presenting import as_printed
from lmm_agent.equations.scoring import Candidate
from lmm_agent.equations.search import QUICK, SearchResult
from lmm_agent.equations.series import series_order

REMOTE = 3.0
"""Values that are this many times their range away from zero say little about it."""
BENEFIT = 3.0
"""The nats by which a remote zero must shorten the description, or a near one may lengthen it."""
STEEPEST = 6.0
"""A higher power of a remote column, such as `year**44`, only stands in for an exponential."""
ALIKE = 0.05
"""Two formulas are one if they differ by less than this share of their error."""


def search_from_any_origin(
    engine: Callable[[Array, Array], SearchResult], data: Observations
) -> SearchResult:
    """The better of the searches, with its formulas as they will be printed."""
    x, spans = data.x, np.ptp(data.x, axis=0)
    remote = (np.abs(x).min(axis=0) > REMOTE * spans) & (spans > 0)
    movable = remote if series_order(x) is None else spans > 0
    origins = np.where(movable, x.min(axis=0), 0.0)
    given = engine(x, data.y)
    if given.winner.exact or given.evaluations <= QUICK or not origins.any():
        return _presented(given, np.zeros_like(origins), data)
    moved = engine(x - origins, data.y)
    spent = given.evaluations + moved.evaluations
    gap = np.abs(given.best.evaluate(x) - moved.best.evaluate(x - origins)).max()
    is_alike = gap <= ALIKE * given.winner.error and given.winner.size <= moved.winner.size
    saved = moved.winner.length - given.winner.length
    is_earned = saved > BENEFIT and _is_modest(given.best) if remote.any() else saved > -BENEFIT
    if is_alike or is_earned:
        return _presented(replace(given, evaluations=spent), np.zeros_like(origins), data)
    return _presented(replace(moved, evaluations=spent), origins, data)


def _is_modest(formula: Formula) -> bool:
    exponents = (node.args[1] for node in formula.nodes() if node.op == "pow")
    return all(abs(exponent.value) <= STEEPEST for exponent in exponents if exponent.is_numeric)


def _presented(result: SearchResult, origins: Array, data: Observations) -> SearchResult:
    columns = [add(column(index), number(-origin)) for index, origin in enumerate(origins)]
    x = data.x - origins

    def present(candidate: Candidate) -> Candidate:
        formula = candidate.formula
        printed = as_printed(formula, len(columns))
        if np.isfinite(printed.evaluate(x)).all():
            formula = printed
        return replace(candidate, formula=formula.substitute(*columns))

    return SearchResult(
        present(result.winner), tuple(map(present, result.front)), result.evaluations
    )
