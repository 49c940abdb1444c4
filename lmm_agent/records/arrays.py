"""The forms of numpy's arrays, and of the frames of pandas and polars."""

from __future__ import annotations

import io
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from lmm_agent.records.classes import Codec

_PLAIN_KINDS = "biufcmMSU"  # the bytes of any other kind may be addresses in memory


def tag_of(value: Any) -> str:
    """The key of ``CODECS`` for a value from one of these libraries. Raises if there is none."""
    if isinstance(value, np.generic):
        return "numpy.scalar"
    library = type(value).__module__.partition(".")[0]
    if library == "pandas":
        pd = _pandas()
        if isinstance(value, pd.Index) and not isinstance(value, pd.RangeIndex | pd.MultiIndex):
            return "pandas.Index"
        if isinstance(value, pd.api.extensions.ExtensionArray):
            is_categorical = isinstance(value, pd.Categorical)
            return "pandas.Categorical" if is_categorical else "pandas.array"
    return f"{library}.{type(value).__name__}"


def array(dtype: str, shape: Sequence[int], cells: bytes | list[Any]) -> Any:
    """An array from its bytes or, if it holds objects, from a list of them."""
    if isinstance(cells, list):
        return np.fromiter(cells, object, len(cells)).reshape(shape)
    if np.dtype(dtype).kind not in _PLAIN_KINDS:
        raise TypeError(dtype)
    return np.frombuffer(cells, dtype).reshape(shape).copy()


def frame(columns: Any, index: Any, arrays: Sequence[Any]) -> Any:
    """A pandas frame with one of the arrays for each of the ``columns``."""
    pd = _pandas()
    numbered = {at: pd.Series(cells, dtype=cells.dtype) for at, cells in enumerate(arrays)}
    made = pd.DataFrame(numbered, index=range(len(index)))
    return made.set_axis(index).set_axis(columns, axis=1)


def series(cells: Any, index: Any, name: object) -> Any:
    return _pandas().Series(cells, index=index, name=name, dtype=cells.dtype)


def index(cells: Any, name: object) -> Any:
    return _pandas().Index(cells, name=name, dtype=cells.dtype, tupleize_cols=False)


def zoned(utc: Any, zone: object) -> Any:
    """Times in a zone, from a numpy array of the same moments in UTC."""
    return _pandas().array(utc).tz_localize("UTC").tz_convert(zone)


def polars_frame(stream: bytes) -> Any:
    """From Arrow's stream format."""
    return import_module("polars").read_ipc_stream(io.BytesIO(stream))


def _pandas() -> Any:
    return import_module("pandas")


def _split_array(value: Any) -> tuple[Any, ...]:
    if value.dtype.kind == "O":
        return "O", value.shape, list(value.flat)
    if value.dtype.kind not in _PLAIN_KINDS:
        raise TypeError(value.dtype)
    return value.dtype.str, value.shape, value.tobytes()


def _cells(labelled: Any) -> Any:
    return labelled.to_numpy() if isinstance(labelled.dtype, np.dtype) else labelled.array


def _split_frame(value: Any) -> tuple[Any, ...]:
    return value.columns, value.index, [_cells(column) for _, column in value.items()]


def _split_extension(value: Any) -> tuple[Any, ...]:
    if (zone := getattr(value.dtype, "tz", None)) is not None:
        return value.tz_convert(None).to_numpy(), None, zone
    missing = _pandas().isna(value)
    cells = [None if is_missing else cell for cell, is_missing in zip(value, missing, strict=True)]
    return cells, str(value.dtype), None


def _extension(cells: Any, dtype: str | None, zone: object) -> Any:
    return zoned(cells, zone) if dtype is None else typed(cells, dtype)


def typed(cells: Any, dtype: str) -> Any:
    """A pandas array of the named type, in which ``None`` is a missing cell."""
    pd = _pandas()
    if dtype == "str" and isinstance(pd.api.types.pandas_dtype(dtype), np.dtype):
        return np.array(cells, dtype=object)  # pandas 2 has no such type, and would write "None"
    return pd.array(cells, dtype=dtype)


def _timestamp(utc: np.datetime64, zone: object) -> Any:
    moment = _pandas().Timestamp(utc)
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(zone)


def _split_polars(value: Any) -> list[bytes]:
    if import_module("polars").Object in value.dtypes:
        raise TypeError("Object")
    return [value.write_ipc_stream(None).getvalue()]


CODECS = {
    "numpy.ndarray": Codec(_split_array, array),
    "numpy.scalar": Codec(lambda value: [np.asarray(value)], lambda cells: cells[()]),
    "pandas.DataFrame": Codec(_split_frame, frame),
    "pandas.Series": Codec(lambda value: (_cells(value), value.index, value.name), series),
    "pandas.Index": Codec(lambda value: (_cells(value), value.name), index),
    "pandas.RangeIndex": Codec(
        lambda value: (range(value.start, value.stop, value.step), value.name),
        lambda span, name: _pandas().RangeIndex.from_range(span, name),
    ),
    "pandas.MultiIndex": Codec(
        lambda value: (list(value.levels), list(map(np.asarray, value.codes)), list(value.names)),
        lambda levels, codes, names: _pandas().MultiIndex(levels, codes, names=names),
    ),
    "pandas.Categorical": Codec(
        lambda value: (value.codes, value.categories, value.ordered),
        lambda codes, labels, ordered: _pandas().Categorical.from_codes(codes, labels, ordered),
    ),
    "pandas.array": Codec(_split_extension, _extension),
    "pandas.Timestamp": Codec(lambda value: (value.to_datetime64(), value.tz), _timestamp),
    "pandas.Timedelta": Codec(
        lambda value: [value.to_timedelta64()], lambda span: _pandas().Timedelta(span)
    ),
    "pandas.Period": Codec(
        lambda value: (value.ordinal, value.freqstr),
        lambda ordinal, unit: _pandas().Period(ordinal=ordinal, freq=unit),
    ),
    "pandas.Interval": Codec(
        lambda value: (value.left, value.right, value.closed),
        lambda left, right, closed: _pandas().Interval(left, right, closed),
    ),
    "pandas.NAType": Codec(lambda _: (), lambda: _pandas().NA),
    "pandas.NaTType": Codec(lambda _: (), lambda: _pandas().NaT),
    "polars.DataFrame": Codec(_split_polars, polars_frame),
    "polars.Series": Codec(
        lambda value: _split_polars(value.to_frame()),
        lambda stream: polars_frame(stream).to_series(),
    ),
}
