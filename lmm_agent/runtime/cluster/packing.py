"""An ``Ending`` on its way between a pool and its workers, which run each other's code anyway."""

from __future__ import annotations

import pickle
import reprlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import cloudpickle

from lmm_agent.core.disclosure import describe
from lmm_agent.core.errors import LmmError
from lmm_agent.runtime.ending import Ending, Unpicklable


def pack(ending: Ending) -> bytes:
    """Bytes for ``unpack``. Neither fails over a value or an error that will not pickle."""
    value = _dumped(ending.value), reprlib.repr(ending.value)
    error = _dumped(ending.error), "" if ending.error is None else describe(ending.error)
    return pickle.dumps((replace(ending, value=None, error=None), value, error))


def unpack(data: bytes) -> Ending:
    parts: tuple[Ending, tuple[bytes, str], tuple[bytes, str]] = pickle.loads(data)
    bare, value, error = parts
    return replace(
        bare, value=_loaded(*value, stand_in=Unpicklable), error=_loaded(*error, stand_in=LmmError)
    )


def _dumped(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:  # a user's __reduce__ may raise anything
        return b""


def _loaded(data: bytes, text: str, *, stand_in: Callable[[str], object]) -> Any:
    try:
        return pickle.loads(data)
    except Exception:  # it was never dumped, or its class is not on this machine
        return stand_in(text)
