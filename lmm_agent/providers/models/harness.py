"""Mends what a small model writes: calls as text, and names that are nearly right."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, Text
from lmm_agent.core.tool import Tool
from lmm_agent.language.spelling import is_one_edit
from lmm_agent.providers.models.markup import SYNTAXES, Unquoted, Written, calls_in_json
from lmm_agent.providers.models.reply import Reply

# A chat template may open the thought itself, and a token limit may cut it short.
_THOUGHT = re.compile(
    r"<think>.*?(?:</think>|\Z)|<\|channel>thought.*?(?:<channel\|>|\Z)"
    r"|\A(?:(?!<think>|tool_call>).)*?</think>",
    re.DOTALL,
)
_MARKUP = re.compile(
    "|".join(
        f"{re.escape(opener)}(.*?)(?:{re.escape(closer)}|\\Z)"
        for opener, closer in dict.fromkeys((s.opener, s.closer) for s in SYNTAXES)
    ),
    re.DOTALL,
)
_JSON_START = re.compile(r'(```(?:json|tool_call)?\s*+)?((?:\[\s*+)?\{\s*+")')
_FENCE_END = re.compile(r"\s*+```")
_NAMED = re.compile(r'[\[{\s]++"name"\s*:\s*"([^"]++)"\s*,\s*"(?:arguments|parameters)"')
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_SHORTEST_REPAIRED = 4


def tidy(reply: Reply, tools: Mapping[str, Tool]) -> Reply:
    """The reply with its calls as parts, and with no thoughts or markup in its text."""
    # Beside proper calls, one in the text is an echo, and running it would double the effect.
    has_calls = any(isinstance(part, ToolCall) for part in reply.parts)
    parts: list[ContentPart] = []
    for part in reply.parts:
        if isinstance(part, ToolCall):
            parts.append(replace(part, name=repaired(part.name, tools)))
        elif not isinstance(part, Text):
            parts.append(part)
        elif has_calls:
            parts.append(Text(_MARKUP.sub("", _without_thoughts(part.text)).strip()))
        else:
            try:
                text, written = _promote(_without_thoughts(part.text), tools)
            except (ValueError, RecursionError) as error:
                return replace(reply, fault=f"a tool call in it cannot be read ({error})")
            parts += [Text(text.strip()), *(_call(*call, tools) for call in written)]
    return replace(reply, parts=parts)


def repaired(name: str, tools: Mapping[str, Tool]) -> str:
    """The one tool that a name can mean, or else the name as it is.

    A tool with effects must be named from its first word on: "order" is not ``cancel_order``, and
    "get_price" is not ``set_price``.
    """
    if name in tools:
        return tools[name].name
    given = _spaced(re.split(r"[.:/]", name)[-1])  # "functions.add"
    known = [(_spaced(tool.name), tool) for tool in tools.values()]
    near = [tool for own, tool in known if own.replace(" ", "") == given.replace(" ", "")]
    if not near and len(given) >= _SHORTEST_REPAIRED:
        near = [tool for own, tool in known if _is_near(given, own, tool.read_only)]
    return near[0].name if len(near) == 1 else name


def _spaced(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def _is_near(given: str, own: str, read_only: bool) -> bool:
    if read_only and (f" {given} " in f" {own} " or f" {own} " in f" {given} "):
        return True
    return own.startswith(given) or ((read_only or given[0] == own[0]) and is_one_edit(given, own))


def _without_thoughts(text: str) -> str:
    """Only a thought that comes first is one: later, the tags may be part of an argument."""
    text = text.lstrip()
    return text[match.end() :] if (match := _THOUGHT.match(text)) else text


def _promote(text: str, tools: Mapping[str, Tool]) -> tuple[str, list[Written]]:
    bodies = [match[match.lastindex or 0] for match in _MARKUP.finditer(text)]
    if bodies:
        return _MARKUP.sub("", text), [call for body in bodies for call in _read(body)]
    return _promote_json(text, tools)


def _read(body: str) -> list[Written]:
    errors = []
    for syntax in SYNTAXES:
        try:
            return syntax.read(body)
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _promote_json(text: str, tools: Mapping[str, Tool]) -> tuple[str, list[Written]]:
    """JSON with no markup is a call only if it has a call's shape and names a tool."""
    decoder = json.JSONDecoder(strict=False)
    kept, calls, done, at = [], [], 0, 0
    while start := _JSON_START.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start(2))
        except json.JSONDecodeError as error:
            if (named := _NAMED.match(text, start.start(2))) and repaired(named[1], tools) in tools:
                raise
            at = max(start.end(), error.pos)
            continue
        if found := _calls_to_tools(value, tools):
            kept.append(text[done : start.start()])
            calls += found
            done = at = fence.end() if start[1] and (fence := _FENCE_END.match(text, at)) else at
    return "".join([*kept, text[done:]]), calls


def _calls_to_tools(value: Any, tools: Mapping[str, Tool]) -> list[Written]:
    if isinstance(value, dict) and value.keys() == {"name"}:
        return []
    try:
        calls = calls_in_json(value)
    except ValueError:
        return []
    return calls if any(repaired(name, tools) in tools for name, _ in calls) else []


def _call(name: str, arguments: Mapping[str, Any], tools: Mapping[str, Tool]) -> ToolCall:
    name = repaired(name, tools)
    schemas = tools[name].parameters.get("properties", {}) if name in tools else {}
    return ToolCall(name, {key: _typed(v, schemas.get(key)) for key, v in arguments.items()})


def _typed(value: Any, schema: Any) -> Any:
    if not isinstance(value, Unquoted):
        return value
    try:
        return str(value) if _takes_text(schema) and value != "null" else json.loads(value)
    except (ValueError, RecursionError):
        return str(value)


def _takes_text(schema: Any) -> bool:
    if not isinstance(schema, Mapping):
        return False
    return "string" in schema.get("type", ()) or any(map(_takes_text, schema.get("anyOf", ())))
