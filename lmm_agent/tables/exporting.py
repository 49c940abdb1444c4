"""Columns as a pandas data frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lmm_agent.core.extras import require_extra
from lmm_agent.tables.column import Column, Kind


def to_pandas(columns: Sequence[Column]) -> Any:
    """The frame shares no memory with the columns."""
    require_extra("pandas", "pandas", needed_by="to_pandas")
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(map(_series, columns))))
    return frame.set_axis([column.name for column in columns], axis="columns")


def _series(column: Column) -> Any:
    import pandas as pd

    if column.kind is Kind.TEXT:
        return pd.Series(column.plain())
    series = pd.Series(column.values, copy=True)
    if column.present.all():
        return series
    if column.kind in (Kind.INTEGER, Kind.BOOLEAN):
        series = series.convert_dtypes()  # numpy has no empty value of these types
    return series.where(column.present)
