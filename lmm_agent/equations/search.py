"""The engine: arrays in, formulas out. It needs numpy alone.

Stages run cheapest first, until one fits exactly or the budget is spent. They see a sample of
the rows, so a long table takes little more time than a short one.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmm_agent.equations.blocks import Blocks
from lmm_agent.equations.constraints import UNCONSTRAINED, Constraints
from lmm_agent.equations.contest import Contest
from lmm_agent.equations.fitting import Tape, fit
from lmm_agent.equations.formula import Array, Formula, constant
from lmm_agent.equations.holdout import reconsidered
from lmm_agent.equations.scoring import Candidate
from lmm_agent.equations.series import series_order
from lmm_agent.equations.simplifying import shorten, snap
from lmm_agent.equations.stages.curves import curves
from lmm_agent.equations.stages.cycles import cycles
from lmm_agent.equations.stages.evolution import evolution
from lmm_agent.equations.stages.growth import edits
from lmm_agent.equations.stages.peeling import peeled
from lmm_agent.equations.stages.products import power_laws, products
from lmm_agent.equations.stages.shapes import shaped_products, shaped_sums
from lmm_agent.equations.stages.sums import (
    modulated_sums,
    quotients,
    simple_quotients,
    sums,
    transformed_sums,
)

Stage = Callable[[Contest, Blocks], Iterator[Formula]]
STAGES: tuple[Stage, ...] = (
    power_laws,
    products,
    sums,
    transformed_sums,
    quotients,
    simple_quotients,
    modulated_sums,
    cycles,
    shaped_products,
    shaped_sums,
    peeled,
)

QUICK = 5
"""A budget for one column and a millisecond: a constant, a line, a bend, a parabola, a wave."""
THOROUGH = 45_000
"""The default budget."""
SEARCH_ROWS, CHECK_ROWS, FINAL_ROWS = 256, 2_000, 100_000
"""The most rows on which formulas are sought, the front is compared, and the winner is fitted."""
MAX_SIZE = 48
FIRST_STEPS, MORE_STEPS, FINAL_STEPS = 10, 40, 3
SNAP_GAIN = 12.0
"""The nats that snapping may save on each constant. It is tried if that could win."""
ROUNDING = 1e-4
"""A relative error below this comes from writing numbers down. Above it a coefficient is a
measurement, to be given with its error and never rounded to a simple number."""


@dataclass(frozen=True, slots=True)
class _Problem:
    x: Array
    y: Array
    precision: Array | None
    constraints: Constraints

    def contest(self, most_rows: int, budget: float, seed: int) -> Contest:
        rows = sample(len(self.y), most_rows, seed)
        precision = None if self.precision is None else self.precision[rows]
        return Contest(self.x[rows], self.y[rows], budget, seed, precision, self.constraints)


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The formula with the shortest description, and the Pareto front, smallest first."""

    winner: Candidate
    front: tuple[Candidate, ...]
    evaluations: int

    @property
    def best(self) -> Formula:
        return self.winner.formula


def search(
    x: ArrayLike,
    y: ArrayLike,
    *,
    budget: int = THOROUGH,
    seed: int = 0,
    precision: Array | None = None,
    constraints: Constraints = UNCONSTRAINED,
) -> SearchResult:
    """Find `y` as a formula in the columns of `x`, which may be flat if there is one.

    The numbers must be finite, and there must be at least one row. `budget` counts evaluations
    of a formula on the sample. `precision` is the reciprocal of each row's noise, up to a factor.
    The same arguments always give the same result.
    """
    target = np.asarray(y, dtype=np.float64)
    table = np.asarray(x, dtype=np.float64).reshape(len(target), -1)
    problem = _Problem(table, target, precision, constraints)
    with np.errstate(all="ignore"):
        contest = problem.contest(SEARCH_ROWS, budget, seed)
        _explore(contest)
        if len(target) > SEARCH_ROWS:
            contest = _confirm(contest, problem)
        return _conclude(contest, problem)


def choose(
    formulas: Iterable[Formula],
    x: Array,
    y: Array,
    *,
    budget: int,
    seed: int,
    precision: Array | None,
    constraints: Constraints,
) -> SearchResult:
    """The result of a search in which only the given formulas are tried."""
    problem = _Problem(x, y, precision, constraints)
    with np.errstate(all="ignore"):
        contest = problem.contest(CHECK_ROWS, budget, seed)
        _try(contest, formulas)
        return _conclude(contest, problem)


def sample(rows: int, count: int, seed: int) -> NDArray[np.intp] | slice:
    """An index that picks at most `count` of so many rows."""
    if rows <= count:
        return slice(None)
    return np.sort(np.random.default_rng(seed).choice(rows, count, replace=False))


def _varying(contest: Contest) -> tuple[int, ...]:
    return tuple(np.flatnonzero(np.ptp(contest.x, axis=0) > 0).tolist())


def _explore(contest: Contest) -> None:
    columns = _varying(contest)
    if len(contest.y) < 3 or not columns or contest.best.exact:
        return
    for formula in curves(contest):
        contest.enter(contest.judge(formula))
    if contest.budget <= QUICK:
        return
    blocks = Blocks(contest.x, columns, contest.constraints)
    _run(contest, blocks, STAGES)
    # Fewer columns make room in the libraries for larger expressions in those that matter.
    if (used := contest.best.formula.columns()) and used != columns:
        _run(contest, Blocks(contest.x, used, contest.constraints), STAGES)
    _run(contest, blocks, [evolution])


def _run(contest: Contest, blocks: Blocks, stages: Iterable[Stage]) -> None:
    for stage in stages:
        if contest.finished:
            return
        contest.weights = 1 / contest.scorer.spread(contest.y, contest.best.floor)
        _try(contest, stage(contest, blocks))


def _try(contest: Contest, formulas: Iterable[Formula]) -> None:
    """Fit each formula a little, and spend more on it only if it might join the front."""
    for formula in map(contest.constraints.adapted, formulas):
        if formula.size > MAX_SIZE + 2 * contest.x.shape[1]:
            continue
        candidate = contest.fit(formula, FIRST_STEPS)
        if _promising(contest, candidate):
            candidate = snap(contest, contest.fit(candidate.formula, MORE_STEPS))
        if candidate.length < contest.best.length - 1 and not candidate.exact:
            if contest.constraints.calendars:  # held-out rows may favour it over what it becomes
                contest.enter(candidate)
            candidate = shorten(contest, _reweighted(contest, candidate))
        contest.enter(candidate)
        if contest.finished:
            return


def _promising(contest: Contest, candidate: Candidate) -> bool:
    """Whether it might, once snapped, beat every formula that is clearly smaller."""
    constants = candidate.formula.constants
    rivals = (c.length for c in contest.population.values() if c.size <= candidate.size - constants)
    return candidate.length - SNAP_GAIN * constants < min(rivals, default=np.inf)


def _reweighted(contest: Contest, candidate: Candidate) -> Candidate:
    """The candidate refitted under the noise model that suits it, which the contest adopts."""
    values = candidate.formula.evaluate(contest.x)
    fits = [
        contest.fit(candidate.formula, MORE_STEPS, 1 / contest.scorer.spread(values, floor))
        for floor in contest.scorer.floors
    ]
    best = min([*fits, candidate], key=lambda c: c.length)
    contest.weights = 1 / contest.scorer.spread(values, best.floor)
    return best


def _confirm(first: Contest, problem: _Problem) -> Contest:
    """Hold the contest again among the front, on more rows, where fainter terms can show."""
    contest = problem.contest(CHECK_ROWS, first.budget, first.seed)
    contest.spent = first.spent
    # Weights from the noisy values themselves would favour those that happen to be small.
    values = first.best.formula.evaluate(contest.x)
    values = np.where(np.isfinite(values), values, contest.y)
    contest.weights = 1 / contest.scorer.spread(values, first.best.floor)
    for candidate in first.front():
        contest.enter(contest.fit(candidate.formula, FIRST_STEPS))
    if not contest.best.exact and not contest.overdrawn and (columns := _varying(contest)):
        contest.budget = max(contest.budget, contest.spent + 0.1 * first.budget)
        blocks = Blocks(contest.x, columns, contest.constraints)
        _try(contest, cycles(contest, blocks))
        _try(contest, edits(contest, blocks, contest.best.formula, 4))
    return contest


def _conclude(contest: Contest, problem: _Problem) -> SearchResult:
    """Tidy the winner, and see that it holds on the rows that no sample showed."""
    x, y = problem.x, problem.y
    if contest.budget > QUICK and contest.best.formula.args:
        best = shorten(contest, snap(contest, _reweighted(contest, contest.best)))
        misses = (best.formula.evaluate(contest.x) - contest.y) / contest.scorer.typical
        is_precise = bool(
            np.median(np.abs(misses)) < ROUNDING * min(np.ptp(y) / contest.scorer.typical, 1)
        )
        contest.enter(_rounded(contest, snap(contest, best, coefficients=is_precise)))
    if contest.budget > QUICK:
        contest.best = reconsidered(contest, is_series=series_order(x) is not None)
    if len(y) > len(contest.y):
        while not np.isfinite(contest.best.formula.evaluate(x)).all():
            contest.disqualify_best()
        if not contest.best.exact:
            final = problem.contest(FINAL_ROWS, contest.budget, contest.seed)
            formula = contest.best.formula
            weights = 1 / final.scorer.spread(formula.evaluate(final.x), contest.best.floor)
            tape = Tape(formula, final.x)
            refitted = tape.rebuilt(fit(tape, final.y, weights, FINAL_STEPS))
            if np.isfinite(refitted.evaluate(x)).all():
                contest.best = contest.judge(refitted)
    return SearchResult(contest.best, contest.front(), int(contest.spent))


def _rounded(contest: Contest, candidate: Candidate) -> Candidate:
    """An exact fit without the rounding error in its constants: 4.7, not 4.699999999999998."""
    if not candidate.exact:
        return candidate
    nodes = enumerate(candidate.formula.nodes())
    changes = {at: constant(float(f"{n.value:.12g}")) for at, n in nodes if n.op == "constant"}
    rounded = contest.judge(candidate.formula.replace(changes))
    return rounded if rounded.exact else candidate
