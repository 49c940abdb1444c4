"""JSON schemas in the form that providers read: one tree, with no reference to follow."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Any]

_MAX_EXPANSIONS = 2_000  # definitions that refer to each other can unfold exponentially

_DEFINITIONS = frozenset({"$defs", "definitions"})
_NAMED_SCHEMAS = frozenset({"properties", "patternProperties"})
_NESTED_SCHEMAS = frozenset(
    {"items", "prefixItems", "additionalProperties", "propertyNames", "anyOf", "oneOf", "allOf"}
)


def inlined(schema: Schema, *, without: frozenset[str] = frozenset()) -> dict[str, Any]:
    """A copy with each ``$ref`` replaced by its target, and the keywords in ``without`` left out.

    Where a definition contains itself, the inner one keeps only its type. A reference that leads
    outside the schema is dropped, never fetched.
    """
    dropped = without | _DEFINITIONS | {"$ref"}
    expansions = 0

    def unfold(node: Any, within: tuple[str, ...]) -> Any:
        nonlocal expansions
        if isinstance(node, list | tuple):
            return [unfold(item, within) for item in node]
        if not isinstance(node, Mapping):
            return node
        result: dict[str, Any] = {}
        if isinstance(reference := node.get("$ref"), str):
            target = _target(schema, reference)
            expansions += 1
            if reference in within or expansions > _MAX_EXPANSIONS:
                target = {"type": target["type"]} if "type" in target else {}
            result = unfold(target, (*within, reference))
        for keyword, value in node.items():
            if keyword in _NAMED_SCHEMAS and isinstance(value, Mapping):
                result[keyword] = {name: unfold(item, within) for name, item in value.items()}
            elif keyword not in dropped:
                result[keyword] = unfold(value, within) if keyword in _NESTED_SCHEMAS else value
        return result

    return dict(unfold(schema, ()))


def _target(root: Schema, reference: str) -> Schema:
    document, _, pointer = reference.partition("#")
    node: Any = {} if document else root
    for part in pointer.split("/")[1:]:
        node = node.get(part.replace("~1", "/").replace("~0", "~"))
        if not isinstance(node, Mapping):
            return {}
    return dict(node)
