"""The weak form of `dx/dt = f(x)`, which compares integrals and so needs no derivative of noise.

For each of many bumps `φ(t)`, the integral of `φ f(x)` must equal that of `φ dx/dt`, which by
parts needs only `x` (Messenger and Bortz 2021). Both are linear in the rows, so the noise in the
rows gives the covariance of the difference, and whitening by it gives plain least squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline, make_lsq_spline
from scipy.linalg import block_diag, solve_triangular
from scipy.ndimage import uniform_filter1d
from scipy.sparse.linalg import splu

from lmm_agent.equations.fitting import Tape
from lmm_agent.equations.formula import Array, Formula, column

DEGREE = 5
"""Of the splines that run through the rows."""
ROWS_PER_BUMP, MOST_BUMPS = 4, 200
NOISE_ROWS = 60
"""The noise at a row is estimated from this many around it."""
PRECISION = 3e-5
"""No state is taken to be known better than this share of its spread: solvers and sums err too."""


@dataclass(frozen=True, slots=True)
class WeakForm:
    """For values `v` at the rows, `integrals @ v` is each `∫φv`, and `changes @ v` each `∫φv'`."""

    x: Array
    noise: Array
    integrals: Array
    changes: Array

    @classmethod
    def of(cls, runs: Sequence[tuple[Array, Array]]) -> "WeakForm":
        """From one or more trajectories, each a pair of times and states."""
        x = np.concatenate([states for _, states in runs])
        step = max(ROWS_PER_BUMP, len(x) // MOST_BUMPS)
        integrals, changes = zip(*(_operators(t, step) for t, _ in runs), strict=True)
        noise = np.concatenate([_noise(t, states) for t, states in runs])
        floor = PRECISION * np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
        return cls(x, np.hypot(noise, floor), block_diag(*integrals), block_diag(*changes))

    def r_squared(self, state: int, rate: Formula) -> float:
        """The share of the variance that a formula explains in a state's mean rate under a bump."""
        widths = self.integrals.sum(axis=1)
        actual = self.changes @ self.x[:, state] / widths
        misses = actual - self.integrals @ rate.evaluate(self.x) / widths
        rounding = (PRECISION * np.abs(actual).max()) ** 2 + 1e-300
        unexplained = float(np.mean(misses**2) / (actual.var() + rounding))
        return 1 - unexplained if np.ptp(self.x[:, state]) else 1.0

    def whitened(self, state: int, guess: Formula) -> tuple[Array, Array]:
        """A matrix and a target: the matrix times the true rates misses the target by unit noise.

        Noise enters through the rate as well, so this needs a `guess` at it.
        """
        tape = Tape(guess, self.x)
        slopes = tape.sensitivities(tape.run(tape.constants), np.ones(len(self.x)), everywhere=True)
        covariance = np.zeros((len(self.changes),) * 2)
        for index, noise in enumerate(self.noise.T):
            slope = slopes[[node == column(index) for node in tape.nodes]].sum(axis=0)
            effect = (self.changes * (index == state) - self.integrals * slope) * noise
            covariance += effect @ effect.T
        root = np.linalg.cholesky(covariance + np.diag(1e-9 * covariance.diagonal()))
        matrix = solve_triangular(root, self.integrals, lower=True)
        return matrix, solve_triangular(root, self.changes @ self.x[:, state], lower=True)


def _operators(t: Array, step: int) -> tuple[Array, Array]:
    """The bumps are quadratic B-splines, and the integrals are Gauss's, between each two rows."""
    inner = t[np.linspace(0, len(t) - 1, (len(t) - 1) // step + 1).round().astype(int)]
    knots = np.concatenate([t[:1], t[:1], inner, t[-1:], t[-1:]])
    bumps = BSpline(knots, np.eye(len(inner) + 1), 2)
    nodes, weights = np.polynomial.legendre.leggauss(4)
    halves = np.diff(t)[:, None] / 2
    times, weights = (t[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()
    through = make_interp_spline(t, t, k=DEGREE).t
    basis = BSpline.design_matrix(times, through, DEGREE).T
    solver = splu(BSpline.design_matrix(t, through, DEGREE).T.tocsc())
    integrals, by_parts = (
        solver.solve(basis @ (bumps(times, order) * weights[:, None])).T for order in (0, 1)
    )
    by_parts[0, 0] += 1
    by_parts[-1, -1] -= 1
    return integrals, -by_parts


def _noise(t: Array, x: Array) -> Array:
    """At each row, by divided differences of an order that leaves little of a smooth curve."""
    span = DEGREE + 2
    times = np.lib.stride_tricks.sliding_window_view(t / np.median(np.diff(t)), span)
    weights = 1 / (times[:, :, None] - times[:, None, :] + np.eye(span)).prod(axis=2)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    rough = np.einsum("rw,rsw->rs", weights, np.lib.stride_tricks.sliding_window_view(x, span, 0))
    squares = np.pad(rough**2, ((span // 2, span // 2), (0, 0)), mode="reflect")
    return np.asarray(np.sqrt(np.abs(uniform_filter1d(squares, NOISE_ROWS, axis=0))))


def smoothed(t: Array, x: Array) -> tuple[Array, Array]:
    """States and rates by regression splines, with as many knots as cross-validation favours."""
    counts = np.unique(np.geomspace(2, max(len(t) // 2 - DEGREE, 2), 20).astype(int))
    splines = []
    for count in counts:
        inner = t[np.linspace(0, len(t) - 1, count).round().astype(int)]
        splines.append(make_lsq_spline(t, x, np.pad(inner, DEGREE, mode="edge"), DEGREE))
    errors = [((s(t) - x) ** 2).sum(axis=0) / (len(t) - len(s.c)) ** 2 for s in splines]
    chosen = [splines[pick] for pick in np.argmin(errors, axis=0)]
    states, rates = (
        np.column_stack([spline(t, order)[:, index] for index, spline in enumerate(chosen)])
        for order in (0, 1)
    )
    return states, rates
