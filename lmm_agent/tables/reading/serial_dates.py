"""Dates that lost their format, and stand as a spreadsheet counts them: 45306 is 2024-01-15."""

from __future__ import annotations

from datetime import datetime, timedelta

import numpy as np

from lmm_agent.tables.column import Column
from lmm_agent.tables.reading.cells import Written, time_column
from lmm_agent.tables.reading.headers import names_dates
from lmm_agent.tables.reading.numerals import read_numeral

EPOCH = datetime(1899, 12, 30)
EPOCH_1904 = datetime(1904, 1, 1)

_FIRST, _LAST = 10_000, 73_050  # 1927 to 2099; a year or a 20240115 is outside
_DAY = 86_400


def as_dates(column: Column, epoch: datetime) -> Column | None:
    """The dates of a column of numbers, if its name and their size both say that they are."""
    if not column.kind.is_numeric or column.unit or not names_dates(column.name):
        return None
    days = column.values[column.present]
    # Among later ones, an earlier date is a date too.
    if not len(days) or days.min() <= 366 or days.max() > _LAST or np.median(days) < _FIRST:
        return None
    seconds = np.round(column.values * _DAY).astype("m8[s]")
    moments = np.where(
        column.present, np.datetime64(epoch, "us") + seconds, np.datetime64("NaT", "us")
    )
    return time_column(moments)


def as_moment(cell: Written, epoch: datetime) -> datetime | None:
    """The moment that a number stands for, in a column of dates."""
    numeral = read_numeral(cell)
    if numeral is None or numeral.unit or not numeral.plain:
        return None
    days = numeral.point or numeral.comma or 0
    return epoch + timedelta(seconds=round(days * _DAY)) if _FIRST <= days <= _LAST else None
