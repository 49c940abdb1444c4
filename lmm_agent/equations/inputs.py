"""Arrays and data frames as float64, or an error that says what is wrong with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.equations.dimensions import Dimensions
from lmm_agent.equations.formula import Array
from lmm_agent.language.nearest import nearest

MIN_ROWS = 4
"""The fewest complete rows: a line needs two, and it takes two more to doubt it."""
MAX_COLUMNS = 100
"""The most input columns."""


@dataclass(frozen=True, slots=True)
class Observations:
    """The complete rows of a table, and the positions of those that were not.

    `units` has the pint unit of each column and then of the target, or ``None`` for bare numbers.
    """

    x: Array
    y: Array
    names: tuple[str, ...]
    dropped: tuple[int, ...]
    units: tuple[Any, ...]
    weights: Array | None

    @property
    def precision(self) -> Array:
        """The reciprocal of each row's noise, up to a factor."""
        return np.ones(len(self.y)) if self.weights is None else np.sqrt(self.weights)

    @property
    def dimensions(self) -> Dimensions | None:
        return Dimensions(self.units) if any(unit is not None for unit in self.units) else None

    def take(self, rows: Any) -> "Observations":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], weights=weights)


def observations(
    table: Any, target: Any, sample_weight: Any = None, *, what: str = "y"
) -> Observations:
    """What a fit needs. Rows that hold a missing or infinite value, or weigh 0, are left out."""
    labels = labels_of(table)
    x = _matrix(table, labels)
    y = read_target(target, len(x), what=what)
    if not 0 < x.shape[1] <= MAX_COLUMNS:
        raise UsageError(f"X has {x.shape[1]} columns; give it between 1 and {MAX_COLUMNS}.")
    names = labels or tuple(f"x{index}" for index in range(x.shape[1]))
    dropped: tuple[int, ...] = ()
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        complete = np.isfinite(x).all(axis=1) & np.isfinite(y)
        for name, values in (*zip(names, x.T, strict=True), (what, y)):
            if not np.isfinite(values).any():
                raise UsageError(f'Every value of "{name}" is missing or infinite; leave it out.')
        x, y, dropped = x[complete], y[complete], tuple(np.flatnonzero(~complete).tolist())
    weights = read_weights(sample_weight, len(y) + len(dropped), dropped)
    columns = [table[key] for key in _keys(table)] if labels else [table] * len(names)
    data = Observations(x, y, names, dropped, tuple(map(_unit, [*columns, target])), weights)
    if weights is not None:
        data = data.take(weights > 0)
    if len(data.y) < MIN_ROWS:
        reason = f" after dropping {len(dropped)} with missing values" if dropped else ""
        reason += " with a weight above 0" if len(data.y) < len(y) else ""
        raise UsageError(f"Too few rows: {len(data.y)}{reason}. A fit needs at least {MIN_ROWS}.")
    return data


def read_weights(sample_weight: Any, rows: int, dropped: Sequence[int] = ()) -> Array | None:
    """The weights of the rows that were not dropped."""
    if sample_weight is None:
        return None
    weights = np.delete(read_target(sample_weight, rows, what="sample_weight"), list(dropped))
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise UsageError("sample_weight holds a negative, missing or infinite value; give 1/σ².")
    return weights


def _keys(table: Any) -> list[Any]:
    return list(table if isinstance(table, Mapping) else getattr(table, "columns", ()))


def _unit(values: Any) -> Any:
    return values.units if hasattr(type(values), "m_as") else None


def labels_of(table: Any) -> tuple[str, ...]:
    """The names in a frame or dict. An array has none, nor has a frame numbered 0, 1, ..."""
    labels = _keys(table)
    if labels == list(range(len(labels))) and not isinstance(table, Mapping):
        return ()
    names = tuple(map(str, labels))
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise UsageError(f'X has two columns named "{repeated}"; rename or drop one.')
    return names


def read_columns(table: Any, names: Sequence[str], units: Sequence[Any], *, by_name: bool) -> Array:
    """The columns that a fit saw, in its units: by name if both have names, else by position."""
    labels = labels_of(table) if by_name else ()
    if not labels:
        x = _matrix(table, labels_of(table), units)
        if x.shape[1] != len(names):
            raise UsageError(
                f"X has {x.shape[1]} columns, but the fit had {len(names)}: {', '.join(names)}."
            )
        return x
    for name in names:
        if name not in labels:
            close = nearest(name, [label for label in labels if label not in names], 1)
            hint = f'is it the one named "{close[0]}"?' if close else "add it."
            raise UsageError(f'X has no column "{name}", which the fit had; {hint}')
    return _named(table, labels, names, units)


def read_target(target: Any, rows: int, unit: Any = None, *, what: str = "y") -> Array:
    y = _numbers(target, what, unit)
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim != 1:
        raise UsageError(f"{what} has shape {y.shape}; give one number for each row of X.")
    if len(y) != rows:
        raise UsageError(f"X has {rows} rows but {what} has {len(y)}; they must be as long.")
    return y


def _matrix(table: Any, labels: Sequence[str], units: Sequence[Any] = (None,)) -> Array:
    x = _named(table, labels, labels, units) if labels else _numbers(table, "X", units[0])
    if x.ndim not in (1, 2):
        raise UsageError(f"X has shape {x.shape}; give one row of numbers for each observation.")
    return x[:, None] if x.ndim == 1 else x


def _named(frame: Any, labels: Sequence[str], names: Sequence[str], units: Sequence[Any]) -> Array:
    keys, wanted = (
        dict(zip(labels, _keys(frame), strict=True)),
        dict(zip(names, units, strict=False)),
    )
    columns = [_numbers(frame[keys[n]], f'Column "{n}"', wanted.get(n)) for n in names]
    if len({values.shape for values in columns}) > 1:
        raise UsageError("The columns of X differ in length; give each one number for every row.")
    return np.array(columns).T


def _numbers(values: Any, what: str, unit: Any = None) -> Array:
    if (own := _unit(values)) is not None:
        if unit is not None and own.dimensionality != unit.dimensionality:
            raise UsageError(f"{what} is in {own}, but the fit had it in {unit}.")
        values = values.magnitude if unit is None else values.m_as(str(unit))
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
