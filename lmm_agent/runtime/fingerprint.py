"""Recognising the same work, or the same call, in another process."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta
from enum import Enum
from pathlib import PurePath

_SHOWN_WHOLE = (type(None), int, float, str, bytes, date, time, timedelta, PurePath, Enum)


def fingerprint(value: object) -> str:
    """A digest that ignores addresses in memory, the hash seed and the order of keys."""
    return hashlib.sha256(_canonical(value, ()).encode()).hexdigest()[:32]


def _canonical(value: object, within: tuple[int, ...]) -> str:
    if isinstance(value, _SHOWN_WHOLE):
        return hex(value) if type(value) is int else ascii(value)  # decimal has a length limit
    if id(value) in within:
        return "..."
    within = (*within, id(value))
    if isinstance(value, list | tuple):
        return f"[{','.join(_canonical(item, within) for item in value)}]"
    if isinstance(value, Mapping | Set):
        items = value.items() if isinstance(value, Mapping) else value
        return f"{{{','.join(sorted(_canonical(item, within) for item in items))}}}"
    return type(value).__qualname__ + _canonical(_contents(value), within)


def _contents(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in fields(value)}
    if hasattr(type(value), "model_fields"):  # pydantic's pickles hold a set, in any order
        return vars(value)
    try:
        return hashlib.sha256(pickle.dumps(value, protocol=5)).digest()
    except Exception:  # a live handle is known by its type alone
        return None
