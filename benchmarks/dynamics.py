"""Differential equations recovered from one trajectory, beside PySINDy.

    python benchmarks/dynamics.py [--noise SHARE...] [--systems NAME...] [--seed N] [--show]

Each system gives 1,000 rows. Noise is normal, and its deviation is a share of each state's. A
system is recovered if every right-hand side has the true terms, with each constant within 10%.

PySINDy gets every advantage: a library of cubics, sines and cosines as well as cubics alone, plain
and smoothed derivatives and its weak form, and seven thresholds. It recovers a system if any of
those 42 fits does. Times are the CPU seconds of the first fit.
"""

from __future__ import annotations

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read on import

import argparse
import time
import warnings
from collections.abc import Iterator
from itertools import chain, product
from typing import Any

import numpy as np
import sympy
from scipy.integrate import solve_ivp
from sympy import cos, exp, log, sin

from lmm_agent import DynamicsRegressor

ROWS, TOLERANCE = 1_000, 0.1
THRESHOLDS = (0.005, 0.01, 0.03, 0.06, 0.1, 0.2, 0.5)
STATES = x, y, z = sympy.symbols("x:3")

# Right-hand sides, the start, and the length of time. The method was developed on the first five.
SYSTEMS = {
    "lorenz": ([10 * (y - x), x * (28 - z) - y, x * y - 8 * z / 3], [-8, 7, 27], 10),
    "lotka_volterra": ([1.1 * x - 0.4 * x * y, 0.1 * x * y - 0.4 * y], [10, 5], 40),
    "pendulum": ([y, -0.25 * y - 5 * sin(x)], [2.8, 0], 15),
    "michaelis_menten": ([-1.5 * x / (0.8 + x)], [4], 6),
    "gompertz": ([0.6 * x * log(9 / x)], [0.4], 10),
    "van_der_pol": ([y, 2 * (1 - x**2) * y - x], [0.5, 0], 25),
    "rossler": ([-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)], [3, 5, 0.5], 40),
    "duffing": ([y, -0.2 * y + x - x**3], [2, 0.5], 25),
    "monod": ([0.9 * x * y / (2 + y) - 0.2 * x, 2 - 0.2 * y - 1.8 * x * y / (2 + y)], [0.2, 3], 25),
    "toda": ([y, 3 * exp(-x) - 3 - 0.15 * y], [3, 0], 25),
}


def trajectory(name: str, noise: float, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, the true states, and the states as measured."""
    sides, start, length = SYSTEMS[name]
    rates, t = sympy.lambdify([STATES[: len(sides)]], sides), np.linspace(0, length, ROWS)
    path = solve_ivp(lambda _, s: rates(s), (0, length), start, t_eval=t, rtol=1e-10, atol=1e-12)
    true = path.y.T
    draws = np.random.default_rng(seed).normal(size=true.shape)
    return t, true, true + noise * true.std(axis=0) * draws


def terms(side: Any) -> dict[Any, float]:
    """The coefficient of each term above and below the line, with the lower ones summing to 1."""
    side = sympy.expand(side, force=True)
    side = side.replace(
        lambda e: e.is_number and not e.is_Rational, lambda e: sympy.Rational(float(e))
    )
    found = {}
    parts = [sympy.expand(part) for part in sympy.fraction(sympy.cancel(sympy.together(side)))]
    scale = sum(parts[1].as_coefficients_dict().values()) or 1
    for line, part in enumerate(parts):
        found |= {(line, t): float(c / scale) for t, c in part.as_coefficients_dict().items()}
    return found


def recovered(found: list[Any], name: str) -> bool:
    for side, truth in zip(found, SYSTEMS[name][0], strict=True):
        if sympy.count_ops(side) > 4 * sympy.count_ops(truth) + 8 or any(
            power.exp.is_Float for power in side.atoms(sympy.Pow)
        ):
            return False
        if any(call.args[0].has(sympy.Float) for call in side.atoms(sin, cos, exp)):
            return False
        ours, true = terms(side), terms(truth)
        if ours.keys() != true.keys() or any(abs(ours[k] / true[k] - 1) > TOLERANCE for k in true):
            return False
    return True


def ours(t: np.ndarray, states: np.ndarray) -> Iterator[list[Any]]:
    yield list(DynamicsRegressor().fit(states, t).expressions_)


def pysindy(t: np.ndarray, states: np.ndarray) -> Iterator[list[Any]]:
    import pysindy as ps

    for waves, method, threshold in product((False, True), ("plain", "smooth", "weak"), THRESHOLDS):
        library = ps.PolynomialLibrary(3)
        library = library + ps.FourierLibrary(1) if waves else library
        np.random.seed(0)  # the weak form draws its windows
        if method == "weak":
            library = ps.WeakPDELibrary(library, spatiotemporal_grid=t, K=200)
        derivative = ps.SmoothedFiniteDifference() if method == "smooth" else ps.FiniteDifference()
        model = ps.SINDy(ps.STLSQ(threshold), library, derivative).fit(states, t)
        features = [sympy.sympify(name.replace(" ", "*")) for name in model.get_feature_names()]
        yield [
            sympy.Add(*(c * feature for c, feature in zip(row, features, strict=True) if c))
            for row in model.coefficients()
        ]


PROGRAMS = {"pysindy": pysindy, "lmm-agent": ours}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--noise", nargs="+", type=float, default=[0.0, 0.01])
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="print the first fit to each system")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # PySINDy warns of every threshold that is too high
    for program, noise in product(options.programs, options.noise):
        found, seconds = [], []
        for name in options.systems:
            t, _, states = trajectory(name, noise, options.seed)
            start = time.process_time()
            fits = PROGRAMS[program](t, states)
            first = next(fits)
            seconds.append(time.process_time() - start)
            found += [name] * any(recovered(fit, name) for fit in chain([first], fits))
            if options.show:
                print(f"  {name} {seconds[-1]:.1f} s {[side.n(4) for side in first]}", flush=True)
        missed = ", ".join(name for name in options.systems if name not in found) or "none"
        print(
            f"noise {noise:.0%}  {program:10}{len(found)}/{len(seconds)}  "
            f"median {np.median(seconds):.2f} s a fit  missed: {missed}",
            flush=True,
        )


if __name__ == "__main__":
    main()
