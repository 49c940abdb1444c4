"""The strict form of a schema, which function calling asks for, and the way back from it.

In that form every object is closed and every property is required. An optional property accepts
``null`` instead, which stands for leaving it out.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from operator import is_
from typing import Any

from lmm_agent.core.errors import UsageError
from lmm_agent.core.schema import Schema, inlined

_UNSUPPORTED = frozenset({"title", "default", "discriminator"})
_CHOICES = ("anyOf", "oneOf")


def strict_schema(schema: Schema, name: str = "the schema") -> dict[str, Any]:
    """The strict form, or ``UsageError`` if an object takes keys that the schema does not name."""
    whole = {"type": "object", "properties": {}} | inlined(schema, without=_UNSUPPORTED)
    return dict(_strict(whole, name))


def without_placeholders(value: Any, schema: Any) -> Any:
    """Arguments without each ``null`` that only the strict form of ``schema`` would accept.

    If there is none, the result is ``value`` itself.
    """
    for option in _options(schema):
        if isinstance(value, list) and "items" in option:
            items = [without_placeholders(item, option["items"]) for item in value]
            value = value if all(map(is_, items, value)) else items
        elif isinstance(value, Mapping) and (named := option.get("properties")):
            optional = named.keys() - option.get("required", ())
            kept = {
                key: without_placeholders(item, named.get(key))
                for key, item in value.items()
                if item is not None or key not in optional or _takes_null(named[key])
            }
            is_same = len(kept) == len(value) and all(map(is_, kept.values(), value.values()))
            value = value if is_same else kept
    return value


def _strict(node: Any, place: str) -> Any:
    if isinstance(node, list):
        return [_strict(item, place) for item in node]
    if not isinstance(node, Mapping):
        return node
    result = {("anyOf" if keyword == "oneOf" else keyword): item for keyword, item in node.items()}
    for keyword in result.keys() & {"items", "prefixItems", "anyOf", "allOf"}:
        result[keyword] = _strict(result[keyword], place)
    if "properties" not in node and "object" not in _types(node):
        return result
    if node.get("additionalProperties", "properties" not in node) is not False:
        raise UsageError(
            f"There is no strict form of {place}: it takes any keys. "
            "Name them, with parameters, a dataclass or a model."
        )
    required, properties = node.get("required", ()), {}
    for key, item in node.get("properties", {}).items():
        closed = _strict(item, f"{place}.{key}")
        properties[key] = closed if key in required or _takes_null(item) else _or_null(closed)
    closing = {"required": list(properties), "additionalProperties": False}
    return result | {"properties": properties} | closing


def _or_null(schema: Schema) -> Schema:
    rest = dict(schema)
    described = {"description": rest.pop("description")} if "description" in rest else {}
    options = rest["anyOf"] if rest.keys() == {"anyOf"} else [rest]
    return {"anyOf": [*options, {"type": "null"}], **described}


def _takes_null(schema: Any) -> bool:
    def takes(option: Schema) -> bool:
        listed = None in option.get("enum", [option.get("const")])
        return listed and "null" in (_types(option) or ["null"])

    return not isinstance(schema, Mapping) or any(map(takes, _options(schema)))


def _options(schema: Any) -> Iterator[Schema]:
    """The alternatives of a union, or else the schema itself."""
    if not isinstance(schema, Mapping):
        return
    choices = [choice for keyword in _CHOICES for choice in schema.get(keyword, ())]
    if not choices:
        yield schema
    for choice in choices:
        yield from _options(choice)


def _types(schema: Schema) -> list[str]:
    stated = schema.get("type", [])
    return [stated] if isinstance(stated, str) else list(stated)
