"""Values as plain data: what ``json.dumps`` accepts."""

from __future__ import annotations

import math
from base64 import b64decode, urlsafe_b64encode
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

_AS_THEY_ARE = (str, int)


class Serialisable:
    """The base of values whose plain form is not simply their fields."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError


def plain_data(value: Any) -> Any:
    """Turn a value into JSON types. What has no JSON form becomes its text."""
    if value is None or isinstance(value, _AS_THEY_ARE):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    kind: Any = type(value)
    if kind is tuple or kind is list:  # before the abstract types, whose tests are slow
        return [plain_data(item) for item in value]
    if kind is dict:
        return {str(k): x if type(x) is str else plain_data(x) for k, x in value.items()}
    if isinstance(value, Serialisable):
        return value.to_dict()
    if hasattr(kind, "__dataclass_fields__"):
        return {name: plain_data(getattr(value, name)) for name in _names(kind)}
    if isinstance(value, Mapping):
        return {str(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain_data, value), key=str)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return [plain_data(item) for item in value]
    return str(value)


def field_names(value: Any) -> tuple[str, ...]:
    """Those of an instance of a dataclass, in order."""
    return _names(value.__class__)


@lru_cache(maxsize=256)
def _names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind))


def bytes_to_data(data: bytes) -> str:
    """Bytes as URL-safe base64."""
    return urlsafe_b64encode(data).decode("ascii")


def bytes_from_data(data: object) -> bytes:
    """Bytes from either alphabet of base64, or as CBOR carries them. Raises ``ValueError``."""
    if isinstance(data, bytes):
        return data
    if not isinstance(data, str):
        raise ValueError(f"expected str, not {type(data).__name__}")
    return b64decode(data + "=" * (-len(data) % 4), altchars=b"-_", validate=True)
