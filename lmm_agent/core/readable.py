"""A tool's result as text for a person: records as lines, and never as a ``repr``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

MOST_SHOWN = 50
"""The most items of a list in a reply's text. The answer's ``value`` has them all."""

_DEEPEST = 4


def fields_of(value: object) -> Mapping[Any, Any] | None:
    """The fields of a dict, a named tuple, a dataclass or a pydantic model; else ``None``."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    if isinstance(declared := getattr(type(value), "model_fields", None), dict):
        return {name: getattr(value, name) for name, field in declared.items() if field.repr}
    return None


def readable(value: object) -> str:
    """A record has a line for each field, and a list of records a numbered line for each."""
    if type(value) in (str, int, float, bool):
        return str(value)
    if record := _record(value):
        return "\n".join(f"{_capital(label(k))}: {inline(v)}" for k, v in record.items())
    if isinstance(value, list | tuple) and any(map(_record, value[:MOST_SHOWN])):
        lines = [f"{at}. {inline(item)}" for at, item in enumerate(value[:MOST_SHOWN], 1)]
        return "\n".join([*lines, *_more(len(value))])
    return inline(value)


def inline(value: object, depth: int = 0) -> str:
    """The same in one line."""
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if (record := _record(value)) is not None:
        parts = (f"{label(k)}: {inline(v, depth + 1)}" for k, v in record.items())
    elif isinstance(value, list | tuple | set | frozenset):
        items = value if isinstance(value, list | tuple) else sorted(value, key=str)
        shown = (inline(item, depth + 1) for item in items[:MOST_SHOWN])
        parts = (part for group in (shown, _more(len(items))) for part in group)
    else:
        return "none" if value is None else str(value)
    text = ", ".join(parts) if depth < _DEEPEST else "..."
    return f"({text})" if depth and text else text or "none"


def label(name: object) -> str:
    """A field's name as words."""
    return str(name).replace("_", " ") if str(name).isidentifier() else str(name)


def _record(value: object) -> Mapping[Any, Any] | None:
    """Its fields, unless it has a text of its own."""
    owner = next(cls for cls in type(value).__mro__ if "__str__" in vars(cls))
    return fields_of(value) if owner is object or owner.__module__.startswith("pydantic") else None


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _more(count: int) -> list[str]:
    return [f"and {count - MOST_SHOWN:,} more"] if count > MOST_SHOWN else []
