"""Arrays and frames from the pickles of format 1, made through their libraries' public API."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from lmm_agent.records import arrays
from lmm_agent.runtime.records.pickled_calls import Call, Name

_TIME_UNITS = {7: "s", 8: "ms", 9: "us", 10: "ns"}  # as numpy numbers them


def _dtype(call: Call) -> str:
    code, order = call.arguments[0], call.state[1]
    return f"{order}{code}" + (f"[{call.state[8][1][0].decode()}]" if code[0] in "mM" else "")


def _array(call: Call) -> Any:
    _, shape, dtype, is_by_column, cells = call.state
    if is_by_column and not isinstance(cells, list):
        return arrays.array(dtype, shape[::-1], cells).T
    return arrays.array(dtype, shape, cells)


def _arrow_array(call: Call) -> Any:
    kind, length, nulls, offset, buffers, _, _ = call.arguments[0]
    pa = import_module("pyarrow")
    held = [None if data is None else pa.py_buffer(data) for data in buffers]
    cells = pa.Array.from_buffers(pa.type_for_alias(kind), length, held, nulls, offset)
    cells.validate(full=True)
    return cells.to_pylist()


def _strings(call: Call) -> Any:
    return arrays.typed(call.state["_pa_array"], call.state["_dtype"])


def _string_dtype(call: Call) -> str:
    return "str" if isinstance(call.arguments[-1], float) else "string"  # by NaN or NA for none


def _backed(call: Call) -> Any:
    """One of the arrays of pandas that wrap one of numpy's."""
    name, (dtype, cells, *_) = call.arguments[0].name, call.state
    if name == "Categorical":
        return arrays.CODECS["pandas.Categorical"].make(
            cells, dtype["categories"], dtype["ordered"]
        )
    if name == "StringArray":
        return arrays.typed(cells, dtype)
    if name not in ("DatetimeArray", "TimedeltaArray"):
        raise TypeError(name)
    return cells if isinstance(dtype, str) else arrays.zoned(cells.ravel(), dtype["tz"])


def _masked(call: Call) -> Any:
    cells = import_module("pandas").array(call.state["_data"])
    cells[call.state["_mask"]] = None
    return cells


def _index(call: Call) -> Any:
    kind: Name = call.arguments[0]
    parts: Mapping[str, Any] = call.arguments[1]
    if kind.name == "RangeIndex":
        span = range(parts["start"], parts["stop"], parts["step"])
        return arrays.CODECS["pandas.RangeIndex"].make(span, parts["name"])
    if kind.name == "MultiIndex":
        make = arrays.CODECS["pandas.MultiIndex"].make
        return make(parts["levels"], parts["codes"], parts["names"])
    return arrays.index(parts["data"], parts["name"])


def _frame(call: Call) -> Any:
    blocks: Sequence[tuple[Any, ...]]
    blocks, (columns, index) = call.state["_mgr"]
    placed: dict[int, Any] = {}
    for cells, places, _ in blocks:  # each has one column or more
        each = cells if cells.ndim == 2 else [cells]
        placed.update(zip(np.arange(len(columns))[places], each, strict=True))
    return arrays.frame(columns, index, [placed[at] for at in range(len(columns))])


def _series(call: Call) -> Any:
    (index,), (cells,), *_ = call.state["_mgr"]
    return arrays.series(cells, index, call.state["_name"])


def _timestamp(call: Call) -> Any:
    count, _, zone, unit = call.arguments
    utc = np.array(count, f"M8[{_TIME_UNITS[unit]}]")[()]
    return arrays.CODECS["pandas.Timestamp"].make(utc, zone)


def _timedelta(call: Call) -> Any:
    count, unit = call.arguments
    return arrays.CODECS["pandas.Timedelta"].make(np.array(count, f"m8[{_TIME_UNITS[unit]}]")[()])


MAKERS: dict[str, Callable[[Call], Any]] = {
    "numpy.dtype": _dtype,
    "numpy._reconstruct": _array,
    "numpy.scalar": lambda call: arrays.array(call.arguments[0], (), call.arguments[1])[()],
    "pyarrow.type_for_alias": lambda call: call.arguments[0],
    "pyarrow.py_buffer": lambda call: call.arguments[0],
    "pyarrow._restore_array": _arrow_array,
    "pandas.StringDtype": _string_dtype,
    "pandas.CategoricalDtype": lambda call: call.state,
    "pandas.DatetimeTZDtype": lambda call: call.state,
    "pandas.ArrowStringArray": _strings,
    "pandas.__pyx_unpickle_NDArrayBacked": _backed,
    **{f"pandas.{kind}Array": _masked for kind in ("Integer", "Floating", "Boolean")},
    "pandas._new_Index": _index,
    "pandas._new_DatetimeIndex": _index,
    "pandas._unpickle_block": lambda call: call.arguments,
    "pandas.BlockManager": lambda call: call.arguments,
    "pandas.SingleBlockManager": lambda call: call.state,
    "pandas.DataFrame": _frame,
    "pandas.Series": _series,
    "pandas._unpickle_timestamp": _timestamp,
    "pandas._timedelta_unpickle": _timedelta,
    "pandas._nat_unpickle": lambda _: arrays.CODECS["pandas.NaTType"].make(),
    "polars.DataFrame": lambda call: arrays.polars_frame(call.state),
    "polars.Series": lambda call: arrays.polars_frame(call.state).to_series(),
}
