"""Arrays and data frames as float64, or an error that says what is wrong with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.formula import Array

MIN_ROWS = 4
"""The fewest complete rows: a line needs two, and it takes two more to doubt it."""
MAX_COLUMNS = 100
"""The most input columns."""


@dataclass(frozen=True, slots=True)
class Observations:
    """The complete rows of a table, and the positions of those that were not."""

    x: Array
    y: Array
    names: tuple[str, ...]
    dropped: tuple[int, ...]


def observations(table: Any, target: Any) -> Observations:
    """What a fit needs. Rows that hold a missing or infinite value are dropped."""
    labels = labels_of(table)
    x = _matrix(table, labels)
    y = read_target(target, len(x))
    if not 0 < x.shape[1] <= MAX_COLUMNS:
        raise UsageError(f"X has {x.shape[1]} columns; give it between 1 and {MAX_COLUMNS}.")
    names = labels or tuple(f"x{index}" for index in range(x.shape[1]))
    dropped: tuple[int, ...] = ()
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        complete = np.isfinite(x).all(axis=1) & np.isfinite(y)
        for name, values in (*zip(names, x.T, strict=True), ("y", y)):
            if not np.isfinite(values).any():
                raise UsageError(f'Every value of "{name}" is missing or infinite; leave it out.')
        x, y, dropped = x[complete], y[complete], tuple(np.flatnonzero(~complete).tolist())
    if len(y) < MIN_ROWS:
        reason = f" after dropping {len(dropped)} with missing values" if dropped else ""
        raise UsageError(f"Too few rows: {len(y)}{reason}. A fit needs at least {MIN_ROWS}.")
    return Observations(x, y, names, dropped)


def labels_of(table: Any) -> tuple[str, ...]:
    """The column names of a data frame. An array has none, nor has a frame numbered 0, 1, ..."""
    labels = list(getattr(table, "columns", ()))
    if labels == list(range(len(labels))):
        return ()
    names = tuple(map(str, labels))
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise UsageError(f'X has two columns named "{repeated}"; rename or drop one.')
    return names


def read_columns(table: Any, names: Sequence[str], *, by_name: bool) -> Array:
    """The columns that a fit saw: by name if both tables have names, else by position."""
    labels = labels_of(table) if by_name else ()
    if not labels:
        x = _matrix(table, labels_of(table))
        if x.shape[1] != len(names):
            raise UsageError(
                f"X has {x.shape[1]} columns, but the fit had {len(names)}: {', '.join(names)}."
            )
        return x
    for name in names:
        if name not in labels:
            close = get_close_matches(name, [label for label in labels if label not in names], 1)
            hint = f'is it the one named "{close[0]}"?' if close else "add it."
            raise UsageError(f'X has no column "{name}", which the fit had; {hint}')
    return _named(table, labels, names)


def read_target(target: Any, rows: int) -> Array:
    y = _numbers(target, "y")
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim != 1:
        raise UsageError(f"y has shape {y.shape}; give one number for each row of X.")
    if len(y) != rows:
        raise UsageError(f"X has {rows} rows but y has {len(y)}; they must be of the same length.")
    return y


def _matrix(table: Any, labels: Sequence[str]) -> Array:
    x = _named(table, labels, labels) if labels else _numbers(table, "X")
    if x.ndim not in (1, 2):
        raise UsageError(f"X has shape {x.shape}; give one row of numbers for each observation.")
    return x[:, None] if x.ndim == 1 else x


def _named(frame: Any, labels: Sequence[str], names: Sequence[str]) -> Array:
    keys = dict(zip(labels, frame.columns, strict=True))
    return np.array([_numbers(frame[keys[name]], f'Column "{name}"') for name in names]).T


def _numbers(values: Any, what: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise UsageError(f"{what} has rows of different lengths; make them equal.") from None
    if array.dtype.kind in "cmM":
        raise UsageError(f"{what} holds {array.dtype} values; convert them to real numbers.")
    try:
        numbers = array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        numbers = np.array([_number(cell, what) for cell in array.ravel().tolist()])
    if isinstance(values, np.ma.MaskedArray):
        numbers = np.where(np.ma.getmaskarray(values), np.nan, numbers)
    return numbers.reshape(array.shape)


def _number(cell: Any, what: str) -> float:
    if cell is None or str(cell).strip() in ("", "<NA>"):  # the last is pandas' missing value
        return np.nan
    try:
        return float(cell)
    except (TypeError, ValueError):
        raise UsageError(
            f"{what} holds {cell!r:.60}, which is not a number; convert it or leave it out."
        ) from None
