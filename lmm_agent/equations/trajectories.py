"""Trajectories as arrays of times and states, or an error that says what is wrong with them."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.formula import Array
from lmm_agent.equations.inputs import labels_of, observations, read_columns

MIN_TIMES = 16
"""The fewest rows in a trajectory."""
MAX_STATES = 12
MAX_ROWS = 2_000
"""The most rows that are used, over all trajectories."""
FINEST_STEP = 0.1
"""Rows may be skipped until a state moves this share of its spread from one to the next."""


@dataclass(frozen=True, slots=True)
class Trajectories:
    """`runs` are pairs of rising times and their states. `dropped` counts incomplete rows."""

    runs: tuple[tuple[Array, Array], ...]
    names: tuple[str, ...]
    dropped: int


def trajectories(tables: Any, times: Any) -> Trajectories:
    """From one table and its times or time step, or from a list of each."""
    first: Any = tables[0] if isinstance(tables, list | tuple) and tables else None
    if not (labels_of(first) or np.ndim(first) == 2 or np.size(first) >= MIN_TIMES):
        tables, times = [tables], [times]
    elif isinstance(times, Real) or np.ndim(next(iter(times), 0)) == 0:
        times = [times] * len(tables)
    if len(times) != len(tables):
        raise UsageError(f"X has {len(tables)} trajectories but t has {len(times)}.")
    runs, names, dropped = [], tuple[str, ...](), 0
    for table, t in zip(tables, times, strict=True):
        if isinstance(t, Real):
            t = float(t) * np.arange(
                len(next(iter(table.values())) if isinstance(table, dict) else table)
            )
        if names:
            table = read_columns(table, names, [None], by_name=bool(labels_of(tables[0])))
        data = observations(table, t, what="t")
        names, dropped = names or data.names, dropped + len(data.dropped)
        runs.append(_checked(data.y, data.x))
    return Trajectories(
        tuple(_thinned(*run, MAX_ROWS // len(runs)) for run in runs), names, dropped
    )


def _checked(t: Array, x: Array) -> tuple[Array, Array]:
    if x.shape[1] > MAX_STATES:
        raise UsageError(f"X has {x.shape[1]} columns; a system may have {MAX_STATES} states.")
    if len(t) < MIN_TIMES:
        raise UsageError(f"Too few rows: {len(t)}. A trajectory needs at least {MIN_TIMES}.")
    order = np.argsort(t)
    if len(repeated := t[order][1:][np.diff(t[order]) == 0]):
        raise UsageError(
            f"Two rows have the time {repeated[0]:g}. Give each trajectory by itself, in a list."
        )
    return t[order], x[order]


def _thinned(t: Array, x: Array, most: int) -> tuple[Array, Array]:
    """Every so many rows while they still show the motion, and then the first of those."""
    most = max(most, MIN_TIMES)
    step = -(-len(t) // most)
    while step > 1 and (_moves(x, step) > FINEST_STEP * x.std(axis=0) + _moves(x, 1)).any():
        step //= 2
    return t[::step][:most], x[::step][:most]


def _moves(x: Array, step: int) -> Array:
    return np.asarray(np.abs(x[step:] - x[:-step]).mean(axis=0))
