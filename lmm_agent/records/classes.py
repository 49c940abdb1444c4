"""Instances of the program's own classes, taken apart and put together without their help.

A record names a class, but only one that the program has already defined is found, and only if it
is made for data: a dataclass, a pydantic model, a named tuple, an enum or an exception. Its
attributes are then set directly. No ``__init__``, ``__post_init__``, validator or setter runs.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import MISSING
from enum import Enum, Flag
from functools import lru_cache
from importlib import import_module
from types import MemberDescriptorType
from typing import Any, NamedTuple

_SCRIPTS = ("__main__", "__lmm_script__")  # one file, run by Python or by the command

# Classes that are none of those kinds, and yet hold nothing but data in their attributes.
_PLAIN = {
    ("ipaddress", "IPv4Address"),
    ("ipaddress", "IPv6Address"),
    ("lmm_agent.tables.table", "Table"),
    ("pydantic.types", "SecretBytes"),
    ("pydantic.types", "SecretStr"),
    ("types", "SimpleNamespace"),
    ("uuid", "UUID"),
}
# These are loaded on first use, which a resumed run may have skipped.
_LOADED_ON_DEMAND = ("lmm_agent.tables.column", "lmm_agent.tables.table", "uuid")

_Class = Any


class Codec(NamedTuple):
    """``make(*split(value))`` is equal to the value. The parts are encoded in their turn."""

    split: Callable[[Any], Iterable[Any]]
    make: Callable[..., Any]


def split(value: Any) -> tuple[str, str, tuple[Any, ...], dict[str, Any]]:
    """The arguments for ``make``. Raises ``TypeError`` unless the value's class is for data."""
    kind: type = type(value)
    name = kind.__module__, kind.__qualname__
    if not _is_for_data(kind):
        raise TypeError(name)
    if isinstance(value, Enum):
        return *name, (value._value_,), {}
    state = dict(getattr(value, "__dict__", {}))
    for attribute, slot in _slots(kind).items():
        with suppress(AttributeError):
            state[attribute] = slot.__get__(value)
    if isinstance(value, BaseException):  # an OSError tells a filename of None from none at all
        is_own = getattr(value, "__dict__", {}).__contains__
        return *name, value.args, {k: v for k, v in state.items() if v is not None or is_own(k)}
    return *name, tuple(value) if isinstance(value, tuple) else (), state


def make(module: str, name: str, items: tuple[Any, ...], state: Mapping[str, Any]) -> Any:
    """An instance with these attributes. Raises if there is no such class, or it has changed."""
    kind = find(module, name)
    if issubclass(kind, Enum):
        return _member(kind, *items)
    instance: Any
    if issubclass(kind, BaseException):
        built_in = next(base for base in kind.__mro__ if base.__module__ == "builtins")
        instance = built_in.__new__(kind)
        vars(BaseException)["args"].__set__(instance, items)
    elif issubclass(kind, tuple):
        if len(items) != len(_looked_up(kind, "_fields")):
            raise TypeError(name)
        instance = tuple.__new__(kind, items)
    else:
        instance = object.__new__(kind)
    slots = _slots(kind)
    for attribute, value in (_defaults(kind, state) | dict(state)).items():
        if attribute in slots:
            slots[attribute].__set__(instance, value)
        elif callable(_looked_up(kind, attribute)) and attribute not in fields_of(kind):
            raise TypeError(attribute)  # it would take the place of a method
        else:
            object.__getattribute__(instance, "__dict__")[attribute] = value
    return instance


def find(module: str, name: str) -> _Class:
    """The class for data that has this name. Raises ``LookupError`` if the program has none."""
    if module in _LOADED_ON_DEMAND:
        import_module(module)
    modules = sorted(_SCRIPTS, key=module.__ne__) if module in _SCRIPTS else [module]
    for kind in _named(modules, name):
        if _is_for_data(kind):
            return kind
    raise LookupError(f"{module}.{name}")


def fields_of(kind: _Class) -> dict[str, Any]:
    """The fields of a dataclass or a pydantic model, each with its default or ``MISSING``."""
    if (fields := _looked_up(kind, "__dataclass_fields__")) is not None:
        return {n: f.default for n, f in fields.items() if f._field_type.name == "_FIELD"}
    fields = _looked_up(kind, "__pydantic_fields__") or _looked_up(kind, "model_fields") or {}
    return {
        name: MISSING if field.is_required() or field.default_factory else field.default
        for name, field in fields.items()
    }


def _named(modules: list[str], name: str) -> Iterator[type]:
    """Found through dicts alone, since ``getattr`` on a module may import another."""
    for module in modules:
        found: object = sys.modules.get(module)
        for step in name.split("."):
            try:
                found = object.__getattribute__(found, "__dict__").get(step)
            except AttributeError:
                found = None
        if issubclass(type(found), type):
            yield found  # type: ignore[misc]
    if "<locals>" in name or "[" in name:  # made in a function, or from a generic model
        made = (kind for kind in _every_class() if kind.__qualname__ == name)
        yield from reversed([kind for kind in made if kind.__module__ in modules])


def _every_class() -> list[type]:
    found: list[type] = [object]
    seen = set()
    subclass: type
    for kind in found:  # which grows on the way
        for subclass in type.__subclasses__(kind):
            if id(subclass) not in seen:
                seen.add(id(subclass))
                found.append(subclass)
    return found


def _is_for_data(kind: type) -> bool:
    if _looked_up(kind, "__del__") or _looked_up(kind, "__call__"):
        return False  # merely having such an object, or handing it on, could run its code
    return (
        issubclass(kind, Enum | BaseException)
        or (issubclass(kind, tuple) and _looked_up(kind, "_fields") is not None)
        or _looked_up(kind, "__dataclass_fields__") is not None
        or _looked_up(kind, "__pydantic_fields_set__") is not None
        or (kind.__module__, kind.__qualname__) in _PLAIN
    )


def _looked_up(kind: type, name: str) -> Any:
    for base in kind.__mro__:
        if name in (members := vars(base)):
            return members[name]
    return None


@lru_cache(maxsize=64)
def _slots(kind: type) -> dict[str, Any]:
    return {
        name: member
        for base in reversed(kind.__mro__)
        for name, member in vars(base).items()
        if type(member) is MemberDescriptorType and name != "__dict__"
    }


def _defaults(kind: type, state: Mapping[str, Any]) -> dict[str, Any]:
    """For the fields that the class has gained since."""
    gained = {name: default for name, default in fields_of(kind).items() if name not in state}
    if any(default is MISSING for default in gained.values()):
        raise TypeError(kind.__qualname__)
    return gained


def _member(kind: _Class, value: object) -> Enum:
    for member in kind._member_map_.values():
        if member._value_ == value:
            return member  # type: ignore[no-any-return]
    if not issubclass(kind, Flag):
        raise LookupError(value)
    return vars(Flag)["_missing_"].__func__(kind, value)  # type: ignore[no-any-return]
