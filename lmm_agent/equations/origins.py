"""Where a column's zero lies. That of a length is a fact, and that of a calendar a convention.

A column that may be a calendar is searched a second time, from its own first value and among
formulas that any zero would suit. That search gives the same result whatever was added to the
column, and it stands unless the zero as given earns its place.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lmm_agent.equations.constraints import Constraints, translates
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.formula import Array, Formula, add, column, number
from lmm_agent.equations.holdout import drifts, one_out
from lmm_agent.equations.inputs import Observations
from lmm_agent.equations.presenting import as_printed
from lmm_agent.equations.scoring import Candidate
from lmm_agent.equations.search import CHECK_ROWS, QUICK, SearchResult, sample
from lmm_agent.equations.series import series_order

REMOTE = 3.0
"""Values that are this many times their range away from zero say little about it."""
REMOTE_COST, LUCK = 3.0, 10.0
"""The nats that a remote zero must save, and that one search may gain on another by chance."""
WORSE, FAR_WORSE = 1.5, 10.0
"""Ratios of held-out squared errors."""
STEEPEST = 6.0
"""A higher power of a remote column, such as `year**44`, only stands in for an exponential."""
ALIKE = 0.05
"""Two formulas are one if they differ by less than this share of their error."""


def search_from_any_origin(
    engine: Callable[..., SearchResult], data: Observations, constraints: Constraints
) -> SearchResult:
    """The better of the searches, with its formulas as they will be printed."""
    x, is_series = data.x, series_order(data.x) is not None
    movable = np.ptp(x, axis=0) > 0 if is_series else _remote(x)
    origins = np.where(movable, x.min(axis=0), 0.0)
    given = engine(x, data.y, constraints=constraints)
    if given.winner.exact or given.evaluations <= QUICK or not movable.any():
        return _presented(given, 0 * origins, data)
    calendars = tuple(np.flatnonzero(movable).tolist())
    moved = engine(x - origins, data.y, constraints=replace(constraints, calendars=calendars))
    spent = given.evaluations + moved.evaluations
    rows = data.take(sample(len(x), CHECK_ROWS, 0))
    with np.errstate(all="ignore"):
        if _zero_counts(given.winner, moved.winner, rows, origins, calendars, is_series):
            return _presented(replace(given, evaluations=spent), 0 * origins, data)
    return _presented(replace(moved, evaluations=spent), origins, data)


def _zero_counts(
    given: Candidate,
    moved: Candidate,
    data: Observations,
    origins: Array,
    calendars: tuple[int, ...],
    is_series: bool,
) -> bool:
    precision = None if data.weights is None else data.precision
    here, there = (Contest(x, data.y, 0, 0, precision) for x in (data.x, data.x - origins))
    is_remote = _remote(data.x).any()
    gap = np.abs(given.formula.evaluate(here.x) - moved.formula.evaluate(there.x)).max()
    if gap <= ALIKE * given.error:  # a line is plainer without an origin, and `exp` with one
        is_linear = all(node.op in ("add", "mul") for node in given.formula.nodes() if node.args)
        return is_linear or not is_remote
    if is_remote and not _is_modest(given.formula):
        return False
    ratio = np.divide(one_out(here, given), one_out(there, moved))
    if is_series and drifts(here, given):
        return bool(ratio < 1 / FAR_WORSE)
    needed = LUCK if translates(given.formula, here.x, calendars) else REMOTE_COST * is_remote
    return bool(ratio < WORSE and moved.length - given.length > needed)


def _remote(x: Array) -> Array:
    spans = np.ptp(x, axis=0)
    return np.asarray((np.abs(x).min(axis=0) > REMOTE * spans) & (spans > 0))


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
