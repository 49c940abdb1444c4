"""Data frames of pandas and polars. Neither library is imported: the frame brings its own."""

from __future__ import annotations

from typing import Any

import numpy as np

from lmm_agent.core.errors import UsageError
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.cells import Cells, Raw, from_array
from lmm_agent.tables.reading.options import check_shape


def read_frame(frame: Any) -> Sheet:
    if not hasattr(frame, "columns") or not hasattr(frame, "shape"):
        raise UsageError(f"A {type(frame).__name__} is not a pandas or polars DataFrame.")
    check_shape(*frame.shape)
    if not hasattr(frame, "iloc"):
        return Sheet(frame.columns, [_from_polars(series) for series in frame.get_columns()])
    # An index that merely numbers the rows is not data.
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame]
    return Sheet(header, [_from_pandas(series) for _, series in frame.items()])


def _from_pandas(series: Any) -> Raw:
    present = series.notna().to_numpy(dtype=bool, copy=True)
    if getattr(series.dtype, "tz", None) is not None:
        series = series.dt.tz_localize(None)
    if isinstance(series.dtype, np.dtype):
        return from_array(series.to_numpy(), present)
    if series.dtype.kind in "biuf":
        exact = getattr(series.dtype, "numpy_dtype", None)
        return from_array(series.to_numpy(dtype=exact, na_value=False), present)
    return from_array(series.to_numpy(dtype=object), present)


def _from_polars(series: Any) -> Raw:
    present = series.is_not_null().to_numpy().copy()
    if getattr(series.dtype, "time_zone", None) is not None:
        series = series.dt.replace_time_zone(None)
    if series.dtype.is_integer() or series.dtype.is_float():
        return from_array(series.fill_null(0).to_numpy(), present)
    if series.dtype.is_temporal():
        return from_array(series.to_numpy(), present)
    return Cells.of(series.to_list())
