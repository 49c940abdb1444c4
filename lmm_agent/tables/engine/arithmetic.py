"""One figure from two."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import numpy as np

from lmm_agent.tables.column import Column
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.groups import figures
from lmm_agent.tables.engine.workflow import Operation, Value

# Each with the unit of its result, or None if that is the unit of its operands.
_OPERATIONS: dict[Operation, tuple[Callable[[float, float], float], str | None]] = {
    "difference": (lambda a, b: a - b, None),
    "gap": (lambda a, b: abs(a - b), None),
    "total": (lambda a, b: a + b, None),
    "ratio": (lambda a, b: a / b, ""),
    "percent": (lambda a, b: 100 * a / b, "%"),
    "change": (lambda a, b: 100 * (a - b) / abs(b), "%"),
}


def combine(operation: Operation, left: Value, right: Value, *, unit: str) -> Column:
    """The result as a column with one cell. ``unit`` is that of both operands."""
    calculate, own_unit = _OPERATIONS[operation]
    if isinstance(left, date) and isinstance(right, date) and operation in ("difference", "gap"):
        days = (_moment(left) - _moment(right)) / timedelta(days=1)
        left, right = int(days) if days.is_integer() else days, 0
        unit = "day" if abs(days) == 1 else "days"
    if not isinstance(left, int | float) or not isinstance(right, int | float):
        raise QueryError(f'The {operation} of "{left}" and "{right}" needs two numbers.')
    try:
        figure = calculate(left, right)
    except ZeroDivisionError:
        raise QueryError(f"The {operation} is undefined, as the second figure is 0.") from None
    values = np.array([figure], dtype=object if isinstance(figure, int) else float)
    column = figures(values, unit=unit if own_unit is None else own_unit).column
    return replace(column, name=operation)


def _moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime.combine(day, time.min)
