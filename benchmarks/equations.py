"""Laws recovered and time taken, beside Operon and gplearn; then time against the number of rows.

    python benchmarks/equations.py --laws FOLDER [--limit N] [--noise SHARE] [--peers NAME...]

Each .jsonl file in FOLDER has a line {"formula", "variables": [{"name", "low", "high"}, ...]} for
each law. The formulas are parsed by sympy, which runs code, so use only files that you trust.
Every program gets one thread and the same 200 points. Times are CPU seconds.
"""

from __future__ import annotations

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read on import

import argparse
import gc
import json
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from lmm_agent import SymbolicRegressor

TRAINING_ROWS, TEST_ROWS = 200, 1_000
TOLERANCE = 1e-4
"""The relative error that counts as a match. It is loose because Operon computes in float32."""
SCALING_LAWS = 5

Law = dict[str, Any]


def operon() -> Any:
    from pyoperon.sklearn import SymbolicRegressor as Operon

    return Operon(
        allowed_symbols="add,sub,mul,div,exp,log,sin,cos,sqrt,square,constant,variable",
        optimizer_iterations=10,
        max_length=30,
        max_evaluations=200_000,
        random_state=0,
    )


def gplearn() -> Any:
    from gplearn.genetic import SymbolicRegressor as Gplearn

    functions = ("add", "sub", "mul", "div", "log", "sin", "cos", "sqrt")
    return Gplearn(function_set=functions, generations=10, stopping_criteria=1e-9, random_state=0)


PEERS = {"operon": operon, "gplearn": gplearn}


def parse(law: Law) -> tuple[list[Any], Any]:
    symbols = {v["name"]: sympy.Dummy() for v in law["variables"]}
    return list(symbols.values()), sympy.sympify(law["formula"], symbols)


def points(law: Law, rows: int, noise: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs, the law's values on them, and those values with relative noise."""
    truth = sympy.lambdify(*parse(law))
    random = np.random.default_rng(0)
    x = np.column_stack([random.uniform(v["low"], v["high"], rows) for v in law["variables"]])
    y = truth(*x.T)
    return x, y, y * (1 + noise * random.normal(size=rows))


def timed_fit(model: Any, x: np.ndarray, y: np.ndarray) -> float:
    gc.collect()  # or one program would pay for the garbage of another
    start = time.process_time()
    model.fit(x, y)
    return time.process_time() - start


def size(model: Any) -> int:
    """The nodes in the formula found, as each program counts its own."""
    if isinstance(model, SymbolicRegressor):
        return nodes(model.expression_)
    return model.stats_["model_length"] if hasattr(model, "stats_") else model._program.length_


def nodes(expression: Any) -> int:
    return len(list(sympy.preorder_traversal(expression)))


def trial(make: Callable[[], Any], law: Law, noise: float) -> tuple[bool, bool, float]:
    """Whether the fit matches on 95% of fresh points, whether it is short too, and its time."""
    x, y, noisy = points(law, TRAINING_ROWS + TEST_ROWS, noise)
    seconds = timed_fit(model := make(), x[:TRAINING_ROWS], noisy[:TRAINING_ROWS])
    misses = np.abs(model.predict(x[TRAINING_ROWS:]) - y[TRAINING_ROWS:])
    errors = misses / (np.abs(y[TRAINING_ROWS:]) + 0.01 * np.median(np.abs(y)))
    matches = bool(np.mean(errors < max(noise / 2, TOLERANCE)) >= 0.95)
    return matches, matches and size(model) <= 2 * nodes(parse(law)[1]) + 4, seconds


def spread_out(laws: list[Law], count: int) -> list[Law]:
    count = min(count, len(laws))
    return [laws[index * len(laws) // count] for index in range(count)]


def compare(laws: list[Law], peers: list[str], noise: float) -> None:
    print(
        f"{'':10}{'matched':>10}{'recovered':>12}{'median s':>10}{'total s':>10}{'total/ours':>12}"
    )
    ours = 0.0
    for name, make in [("lmm-agent", SymbolicRegressor), *((peer, PEERS[peer]) for peer in peers)]:
        close, found, seconds = zip(*(trial(make, law, noise) for law in laws), strict=True)
        ours = ours or sum(seconds)
        print(
            f"{name:10}{sum(close):10}{f'{sum(found)}/{len(laws)}':>12}"
            f"{statistics.median(seconds):10.2f}"
            f"{sum(seconds):10.1f}{sum(seconds) / ours:12.1f}",
            flush=True,
        )


def scaling(laws: list[Law]) -> None:
    for noise in (0.0, 0.01):
        few, many = (
            np.array(
                [timed_fit(SymbolicRegressor(), *points(law, rows, noise)[::2]) for law in laws]
            )
            for rows in (1_000, 100_000)
        )
        print(
            f"noise {noise:.0%}: 100,000 rows take {many.sum() / few.sum():.2f} times as long as "
            f"1,000 over {len(laws)} laws, and {max(many / few):.2f} times at worst"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--laws", type=Path, required=True, help="a folder of .jsonl files")
    parser.add_argument("--limit", type=int, default=16, help="laws to run, evenly spaced")
    parser.add_argument("--noise", type=float, default=0.0, help="relative noise, such as 0.01")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    files = sorted(options.laws.glob("*.jsonl"))
    laws = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    if not laws or options.limit < 1:
        parser.error(f"no laws to run from {options.laws}")
    warnings.simplefilter("ignore")  # the peers overflow freely
    SymbolicRegressor().fit([1, 2, 3, 4], [1, 4, 9, 16])  # so that imports are not timed
    compare(spread_out(laws, options.limit), options.peers, options.noise)
    scaling(spread_out(laws, min(options.limit, SCALING_LAWS)))


if __name__ == "__main__":
    main()
