"""Checking arguments against a JSON schema that somebody else wrote.

Such schemas often contradict themselves: a default outside its enum, a boolean whose choices are
strings, a type called "float". A strict validator would leave their tools uncallable. So only the
plain keywords are enforced, a malformed one is ignored, and a value is converted to the stated
type where that loses nothing.
"""

from __future__ import annotations

import math
import operator
import reprlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from numbers import Real
from pathlib import PurePath
from typing import Any

from lmm_agent.core.errors import UsageError
from lmm_agent.core.schema import Schema


class ArgumentError(UsageError):
    """The arguments of a call do not fit its tool. The message names each place and cause."""

    is_public = True


def conform(arguments: Mapping[str, Any], schema: Schema) -> dict[str, Any]:
    """The arguments, in the schema's types. Defaults are not filled in."""
    for part in _list(schema, "allOf"):
        arguments = _conform_to_one(arguments, [part])
    if options := _list(schema, "anyOf") or _list(schema, "oneOf"):
        arguments = _conform_to_one(arguments, options)
    return _object(arguments, schema, "")


def _conform_to_one(arguments: Mapping[str, Any], options: list[Any]) -> Mapping[str, Any]:
    """The arguments under the first of the schemas that takes them."""
    faults = []
    for option in options:
        try:
            return conform(arguments, option) if isinstance(option, Mapping) else arguments
        except ArgumentError as error:
            faults.append(str(error))
    raise ArgumentError(", or ".join(faults))


def _value(value: Any, schema: Any, place: str) -> Any:
    if not isinstance(schema, Mapping) or _is_listed(value, schema):
        return value
    if options := _list(schema, "anyOf") or _list(schema, "oneOf"):
        value = _first_fit(value, options, place)
    for part in _list(schema, "allOf"):
        value = _value(value, part, place)
    value = _typed(value, schema, place)
    if isinstance(value, Mapping):
        return _object(value, schema, f"{place}.")
    _check_bounds(value, schema, place)
    if isinstance(value, list):
        items = schema.get("items")
        return [_value(item, items, f"{place}[{index}]") for index, item in enumerate(value)]
    return _chosen(value, _choices(schema), place)


def _object(given: Mapping[str, Any], schema: Schema, prefix: str) -> dict[str, Any]:
    properties = known if isinstance(known := schema.get("properties"), Mapping) else {}
    required = [name for name in _list(schema, "required") if name in properties or not properties]
    others = True if "patternProperties" in schema else schema.get("additionalProperties")
    faults = [f"{prefix}{name} is missing" for name in required if name not in given]
    result = {}
    for name, value in given.items():
        if name not in properties and others is False:
            faults.append(f"{prefix}{name} is unknown")
            continue
        try:
            result[name] = _value(value, properties.get(name, others), f"{prefix}{name}")
        except ArgumentError as error:
            if value is not None or name in required:  # models write null for "not given"
                faults.append(str(error))
    if faults:
        raise ArgumentError("; ".join(faults))
    return result


def _first_fit(value: Any, options: list[Any], place: str) -> Any:
    """The value under the first option that takes it as it is, or else that can convert it."""
    fits, faults = [], []
    for option in options:
        try:
            fits.append(_value(value, option, place))
        except ArgumentError as error:
            faults.append(str(error))
    if not fits:
        raise ArgumentError(", or ".join(faults))
    return next((fit for fit in fits if type(fit) is type(value)), fits[0])


def _typed(value: Any, schema: Schema, place: str) -> Any:
    names = _list(schema, "type") or [schema.get("type")]
    if len(names) > 1:
        return _first_fit(value, [{"type": name} for name in names], place)
    if not isinstance(name := names[0], str) or name not in _CONVERTERS:
        return value
    if value is None and (name == "null" or schema.get("nullable")):
        return None
    if (converted := _CONVERTERS[name](value)) is None:
        raise ArgumentError(f"{place} must be of type {name}, not {reprlib.repr(value)}")
    return converted


def _chosen(value: Any, choices: list[Any], place: str) -> Any:
    if not choices:
        return value
    for choice in choices:
        equal = choice == value and isinstance(choice, bool) == isinstance(value, bool)
        if equal or str(choice).casefold() == str(value).casefold():
            return choice if type(choice) is type(value) else value
    listed = ", ".join(map(repr, choices))
    raise ArgumentError(f"{place} must be one of {listed}, not {reprlib.repr(value)}")


def _check_bounds(value: Any, schema: Schema, place: str) -> None:
    for keyword, kind, holds, wording in _BOUNDS:
        if isinstance(bound := schema.get(keyword), int | float) and not isinstance(bound, bool):
            size = len(value) if isinstance(value, str | list) else value
            if isinstance(value, kind) and not holds(size, bound):
                raise ArgumentError(f"{place} must {wording.format(bound)}, not {size}")


def _is_listed(value: Any, schema: Schema) -> bool:
    """Whether the schema itself names this very scalar, as its default or as a choice."""
    listed = [*_choices(schema), schema.get("default")]
    scalar = isinstance(value, str | int | float)
    return scalar and any(type(item) is type(value) and item == value for item in listed)


def _choices(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else _list(schema, "enum")


def _list(schema: Schema, keyword: str) -> list[Any]:
    value = schema.get(keyword)
    return list(value) if isinstance(value, list | tuple) else []


def _string(value: Any) -> str | None:
    if isinstance(value, date | time):
        return value.isoformat()
    printable = isinstance(value, str | int | float | Decimal | PurePath)
    return str(value) if printable and not isinstance(value, bool) else None


def _number(value: Any) -> int | float | None:
    if isinstance(value, int):
        return None if isinstance(value, bool) else value
    if isinstance(value, str):
        with suppress(ValueError):
            return int(value)
    if isinstance(value, str | Real | Decimal):
        with suppress(ValueError, OverflowError):
            return number if math.isfinite(number := float(value)) else None
    return None


def _integer(value: Any) -> int | None:
    number = _number(value)
    return int(number) if number is not None and number == int(number) else None


def _boolean(value: Any) -> bool | None:
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower())
    return value if isinstance(value, bool) else None


_CONVERTERS: dict[str, Callable[[Any], Any]] = {  # each gives None for a value that does not fit
    "string": _string,
    "integer": _integer,
    "number": _number,
    "boolean": _boolean,
    "array": lambda value: list(value) if isinstance(value, list | tuple) else None,
    "object": lambda value: None if isinstance(value, str | Real | list | tuple) else value,
    "null": lambda value: None,
}

_BOUNDS: tuple[tuple[str, type, Callable[[Any, Any], bool], str], ...] = (
    ("minimum", Real, operator.ge, "be at least {}"),
    ("maximum", Real, operator.le, "be at most {}"),
    ("exclusiveMinimum", Real, operator.gt, "be more than {}"),
    ("exclusiveMaximum", Real, operator.lt, "be less than {}"),
    ("minLength", str, operator.ge, "have at least {} characters"),
    ("maxLength", str, operator.le, "have at most {} characters"),
    ("minItems", list, operator.ge, "have at least {} items"),
    ("maxItems", list, operator.le, "have at most {} items"),
)
