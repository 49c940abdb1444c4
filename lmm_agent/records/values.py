"""Values as JSON data that keeps their types.

``None``, booleans, numbers and strings stand for themselves, and all else is ``[TAG, *PARTS]``.
A part of a value that has no such form, or cannot be made again, becomes an ``Unpicklable``.
"""

from __future__ import annotations

import reprlib
import sys
from base64 import b64decode, b64encode
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import PosixPath, PurePosixPath, PureWindowsPath, WindowsPath
from types import MappingProxyType
from typing import Any
from zoneinfo import ZoneInfo

from lmm_agent.core.journal import Unpicklable
from lmm_agent.records import classes
from lmm_agent.records.classes import Codec

_MOST_BITS = 64  # a longer integer is written in hexadecimal, which has no limit on its length

_AS_THEY_ARE = (str, type(None), bool, float)

FACTORIES: dict[str, Any] = {kind.__name__: kind for kind in (list, set, dict, int, float, str)}
"""The only functions that a ``defaultdict`` gets back."""


def encode(value: object) -> Any:
    """Data for ``json.dumps``. It never raises."""
    try:
        return _encoded(value, ())
    except RecursionError:
        return ["Unpicklable", _shown(value)]


def decode(data: Any) -> Any:
    """The value that ``encode`` was given. It never raises."""
    if not isinstance(data, list):
        return data
    try:
        tag, *parts = data
        if tag == "bytes":
            return b64decode(*parts)
        return _maker(tag)(*map(decode, parts))
    except Exception:  # a class that has changed, a library that is gone, or a forgery
        return Unpicklable(_described(data))


def is_whole(data: Any) -> bool:
    """Whether what ``encode`` gave has no stand-in in it."""
    parts = [data] if isinstance(data, list) else []
    for part in parts:  # which grows on the way
        if part[0] == "Unpicklable":
            return False
        parts += [inner for inner in part if isinstance(inner, list)]
    return True


def _encoded(value: Any, within: tuple[int, ...]) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is int:
        return value if value.bit_length() < _MOST_BITS else ["int", hex(value)]
    if kind is bytes:
        return ["bytes", b64encode(value).decode()]
    if id(value) not in within:
        within = (*within, id(value))
        try:
            tag, parts = _split(value)
            return [tag] + [p if type(p) in _AS_THEY_ARE else _encoded(p, within) for p in parts]
        except RecursionError:
            raise
        except Exception:  # it has no form, or a method of its own has failed
            pass
    return ["Unpicklable", _shown(value)]


def _split(value: Any) -> tuple[str, Iterable[Any]]:
    kind = type(value)
    if kind in _CODECS:
        return kind.__name__, _CODECS[kind].split(value)
    library = kind.__module__.partition(".")[0]
    if library in ("numpy", "pandas", "polars"):
        from lmm_agent.records import arrays

        tag = arrays.tag_of(value)
        return tag, arrays.CODECS[tag].split(value)
    if library == "sympy" and isinstance(value, sys.modules["sympy"].Basic):
        from lmm_agent.maths.trees import to_tree

        return "sympy", [to_tree(value)]
    if isinstance(value, tzinfo) and isinstance(name := getattr(value, "zone", None), str):
        return "ZoneInfo", [name]  # from pytz
    return "object", classes.split(value)


def _maker(tag: str) -> Callable[..., Any]:
    if tag in _MAKERS:
        return _MAKERS[tag]
    if tag == "sympy":
        from lmm_agent.maths.trees import from_tree

        return from_tree
    from lmm_agent.records import arrays

    return arrays.CODECS[tag].make


def _shown(value: object) -> str:
    try:
        return reprlib.repr(value)
    except Exception:
        return f"<{type(value).__qualname__}>"


def _described(data: list[Any]) -> str:
    match data:
        case ["object", str(module), str(name), *parts]:
            return f"{module}.{name}{_shown(tuple(map(decode, parts)))}"
    return _shown(data)


def _flat(mapping: Mapping[Any, Any]) -> Iterable[Any]:
    return chain.from_iterable(mapping.items())


def _dict(*flat: Any) -> dict[Any, Any]:
    return dict(zip(flat[::2], flat[1::2], strict=True))


def _collection(kind: Any) -> Codec:
    return Codec(iter, lambda *items: kind(items))


def _mapping(kind: Any) -> Codec:
    return Codec(_flat, lambda *flat: kind(_dict(*flat)))


def _text(kind: Any) -> Codec:
    return Codec(lambda value: [str(value)], kind)


def _moment(kind: Any) -> Codec:
    def split(value: Any) -> tuple[Any, ...]:
        zone = value.tzinfo
        if not (zone is None or getattr(zone, "key", None)):
            zone = zone if type(zone) is timezone else timezone(value.utcoffset())
        return value.replace(tzinfo=None).isoformat(), zone, value.fold

    return Codec(
        split, lambda text, zone, fold: kind.fromisoformat(text).replace(tzinfo=zone, fold=fold)
    )


def _factory_name(mapping: defaultdict[Any, Any]) -> str | None:
    return next((name for name, kind in FACTORIES.items() if kind is mapping.default_factory), None)


_CODECS: dict[type, Codec] = {
    **{kind: _collection(kind) for kind in (list, tuple, set, frozenset)},
    **{kind: _mapping(kind) for kind in (dict, OrderedDict, Counter, MappingProxyType)},
    **{kind: _text(kind) for kind in (PosixPath, WindowsPath, PurePosixPath, PureWindowsPath)},
    **{kind: _moment(kind) for kind in (datetime, time)},
    defaultdict: Codec(
        lambda mapping: (_factory_name(mapping), *_flat(mapping)),
        lambda name, *flat: defaultdict(FACTORIES.get(name), _dict(*flat)),
    ),
    deque: Codec(lambda items: (items.maxlen, *items), lambda most, *items: deque(items, most)),
    bytearray: Codec(lambda data: [bytes(data)], lambda data: bytearray(memoryview(data))),
    range: Codec(lambda span: (span.start, span.stop, span.step), range),
    complex: Codec(lambda number: (number.real, number.imag), complex),
    Decimal: _text(Decimal),
    Fraction: Codec(Fraction.as_integer_ratio, lambda above, below: Fraction(above, below)),
    date: Codec(lambda day: [day.isoformat()], date.fromisoformat),
    timedelta: Codec(lambda span: (span.days, span.seconds, span.microseconds), timedelta),
    timezone: Codec(lambda zone: zone.__getinitargs__(), timezone),
    ZoneInfo: Codec(lambda zone: [zone.key], ZoneInfo),
    Unpicklable: Codec(lambda stand_in: [stand_in.text], Unpicklable),
}
_MAKERS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: form.make for kind, form in _CODECS.items()},
    "int": lambda digits: int(digits, 16),
    "object": classes.make,
}
