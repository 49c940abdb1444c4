"""A tool's JSON schema in the subset that every provider accepts.

One schema that a server rejects fails the whole request. What is loosened here is still checked
when the call arrives.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lmm_agent.core.plain import plain_data
from lmm_agent.core.schema import Schema, inlined

_CHOICES = ("anyOf", "oneOf")
_COMBINATORS = (*_CHOICES, "allOf")
_AT_THE_TOP = ("properties", "required", "additionalProperties", "description")
_IDENTITY = frozenset({"$schema", "$id"})
_TYPES = {
    **{
        name: name for name in ("string", "number", "integer", "boolean", "array", "object", "null")
    },
    **{"str": "string", "float": "number", "int": "integer", "bool": "boolean"},
    **{"list": "array", "tuple": "array", "dict": "object"},
}


def portable(schema: Schema) -> tuple[dict[str, Any], str]:
    """A plain object schema, and in words the choice of arguments that it no longer states."""
    whole = _node(inlined(plain_data(schema), without=_IDENTITY))
    flat = _flattened(whole)
    kept = {keyword: flat[keyword] for keyword in _AT_THE_TOP if keyword in flat}
    return {"type": "object", **kept}, _choice_in_words(whole)


def _node(given: Any) -> dict[str, Any]:
    """Without the forms of older drafts, Python's names for types, or an array that lacks items."""
    if not isinstance(given, Mapping):
        return {}
    node = _with_known_types(given)
    if not isinstance(node.get("required", []), list):
        del node["required"]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(node.get(exclusive), bool) and node.pop(exclusive) and bound in node:
            node[exclusive] = node.pop(bound)
    if isinstance(named := node.pop("properties", None), Mapping):
        node["properties"] = {name: _node(item) for name, item in named.items()}
    if isinstance(node.get("additionalProperties"), Mapping):
        node["additionalProperties"] = _node(node["additionalProperties"])
    for keyword in _COMBINATORS:
        if isinstance(options := node.pop(keyword, None), list) and options:
            node[keyword] = list(map(_node, options))
    is_array = "array" in node.get("type", ()) or node.keys() & {"items", "prefixItems"}
    return _array(node) if is_array else node


def _with_known_types(given: Schema) -> dict[str, Any]:
    node = dict(given)
    stated = node.pop("type", [])
    names = [_TYPES.get(str(n).lower()) for n in (stated if isinstance(stated, list) else [stated])]
    return {"type": names if len(names) > 1 else names[0], **node} if names and all(names) else node


def _array(node: dict[str, Any]) -> dict[str, Any]:
    """A tuple becomes a list of any of its members, with their order in the description."""
    rest, first = node.pop("items", None), node.pop("prefixItems", None)
    if isinstance(rest, list):  # a tuple, before draft 2020-12
        first, rest = rest, node.pop("additionalItems", None)
    if not (isinstance(first, list) and first):
        return {**node, "items": _node(rest)}
    members = list(map(_node, first))
    if rest is False:
        node.setdefault("maxItems", len(members))
    node["items"] = _either([*members, _node(rest)] if isinstance(rest, Mapping) else members)
    if any(member != members[0] for member in members):
        order = ", ".join(str(m.get("description") or m.get("type", "any")) for m in members)
        node["description"] = f"{node.get('description', '')} In this order: {order}.".strip()
    return node


def _flattened(node: Schema) -> dict[str, Any]:
    """One object with the properties of all its branches. It requires what every branch does."""
    properties, required = dict(node.get("properties", {})), list(node.get("required", ()))
    for part in map(_flattened, node.get("allOf", ())):
        for name, item in part["properties"].items():
            properties[name] = {**properties.get(name, {}), **item}
        required += part.get("required", ())
    for keyword in _CHOICES:
        options = list(map(_flattened, node.get(keyword, ())))
        for name in dict.fromkeys(name for option in options for name in option["properties"]):
            forms = [o["properties"][name] for o in options if name in o["properties"]]
            properties[name] = properties.get(name) or _either(forms)
        wanted = [option.get("required", ()) for option in options]
        required += [name for names in wanted for name in names if all(name in w for w in wanted)]
    listed = {"required": list(dict.fromkeys(map(str, required)))} if required else {}
    return {**node, "properties": properties, **listed}


def _either(options: list[dict[str, Any]]) -> dict[str, Any]:
    distinct = [option for at, option in enumerate(options) if option not in options[:at]]
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _choice_in_words(node: Schema) -> str:
    options = [_flattened(option) for keyword in _CHOICES for option in node.get(keyword, ())]
    groups = list(dict.fromkeys(" and ".join(o.get("required", ())) for o in options))
    return f"Give {', or '.join(groups)}." if len(groups) > 1 and all(groups) else ""
