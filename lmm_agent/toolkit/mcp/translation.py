"""From a server's names, schemas and results to ours."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from lmm_agent.core.schema import inlined
from lmm_agent.toolkit.mcp.sdk import McpError

if TYPE_CHECKING:
    from mcp import types

_MAX_NAME_CHARS = 64


def local_names(names: Sequence[str], prefix: str) -> dict[str, str]:
    """A valid and distinct name for each. One that is valid already has the first claim to it."""
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(set(names), key=lambda name: (_valid(prefix + name) != prefix + name, name)):
        stem = _valid(prefix + name)
        endings = (f"_{number}" if number > 1 else "" for number in count(1))
        options = (stem[: _MAX_NAME_CHARS - len(ending)] + ending for ending in endings)
        chosen[name] = next(option for option in options if option.lower() not in taken)
        taken.add(chosen[name].lower())
    return chosen


def _valid(name: str) -> str:
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
    )
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", letters)
    return (name if name[:1].isalpha() else f"tool_{name.lstrip('_-')}")[:_MAX_NAME_CHARS]


def result_schema(schema: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """The schema of what ``value_of`` gives."""
    if schema is None:
        return None
    schema = inlined(schema)
    inner = schema["properties"]["result"] if _is_wrapper(schema.get("properties")) else schema
    return inner if isinstance(inner, Mapping) else None


def value_of(result: types.CallToolResult) -> Any:
    """The structured result if it holds anything, else the text. A reported failure is raised."""
    text = "\n".join(map(_text, result.content))
    if result.is_error:
        raise McpError(text or "The server gave no reason.")
    if (structured := result.structured_content) is None:
        return text if result.content else None
    if (
        structured in ({}, [], "", {"result": None})
        and text.strip()
        and not _is_json(text, structured)
    ):
        return text
    return structured["result"] if _is_wrapper(structured) else structured


def _is_json(text: str, value: object) -> bool:
    """Whether the text only repeats the value, as the protocol asks of servers."""
    return "".join(text.split()) == json.dumps(value, separators=(",", ":"))


def _is_wrapper(value: object) -> bool:
    """Structured results have long had to be objects, so servers wrap any other value."""
    return isinstance(value, Mapping) and list(value) == ["result"]


def _text(block: types.ContentBlock) -> str:
    if block.type == "text":
        return block.text
    if block.type == "resource":
        return getattr(block.resource, "text", f"[file: {block.resource.uri}]")
    if block.type == "resource_link":
        return f"[link: {block.uri}]"
    return f"[{block.type}: {block.mime_type}]"
