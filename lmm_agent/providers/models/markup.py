"""The ways in which families of models write a tool call as text: each one read and written."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Written = tuple[str, dict[str, Any]]
"""A tool's name and its arguments."""

_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")
_GEMMA_QUOTE = '<|"|>'
_GEMMA_TOKEN = re.compile(
    r'<\|"\|>(.*?)<\|"\|>|("(?:[^"\\]|\\.)*")|(?<![\w-])([\w-]+)(?=\s*:)', re.S
)


class Unquoted(str):
    """A value from markup that has no types. Only its schema can tell "12" from 12."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class CallSyntax:
    """Calls stand between ``opener`` and ``closer``.

    ``read`` takes what is between them, and raises ``ValueError`` if it is not in this syntax.
    """

    opener: str
    closer: str
    read: Callable[[str], list[Written]]
    spell: Callable[[str, Mapping[str, Any]], str]

    def write(self, name: str, arguments: Mapping[str, Any]) -> str:
        return f"{self.opener}{self.spell(name, arguments)}{self.closer}"


def to_json(value: Any) -> str:
    """JSON in which other alphabets stay readable, and cost fewer tokens than escapes would."""
    return json.dumps(value, ensure_ascii=False)


def read_arguments(given: object) -> dict[str, Any]:
    """The arguments in an object, in JSON text, or in nothing at all. Else ``ValueError``."""
    if isinstance(given, str):
        given = json.loads(given, strict=False) if given.strip() else None
    if not isinstance(given, dict | None):
        raise ValueError("the arguments are not a JSON object")
    return given or {}


def calls_in_json(value: object) -> list[Written]:
    """The calls in ``{"name": ..., "arguments": ...}`` or a list of such. Else ``ValueError``."""
    if isinstance(value, list):
        return [call for item in value for call in calls_in_json(item)]
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        raise ValueError("a call has no name")
    key = next((key for key in _ARGUMENT_KEYS if key in value), None)
    if value.keys() - {"name", "type", "id", key}:
        raise ValueError('the arguments of a call belong under "arguments"')
    return [(value["name"], read_arguments(value.get(key)))]


def _tagged(opener: str, closer: str, call: str, argument: str, *, padding: str = "") -> CallSyntax:
    """A syntax from templates of a call and of one argument, which give its patterns too."""

    def pattern(template: str, **groups: str) -> re.Pattern[str]:
        source = re.escape(template).replace("\\\n", r"\s*+")
        for name, group in groups.items():
            source = source.replace(rf"\{{{name}\}}", f"({group})")
        return re.compile(rf"\s*+{source}\s*+", re.DOTALL)

    call_pattern = pattern(call, name=r"[\w.-]++", arguments=".*?" if call[-1] == ">" else ".*")
    argument_pattern = pattern(argument, key='[^<>"]++', value=".*?")

    def read(body: str) -> list[Written]:
        return [
            (name, {key: unpadded(value) for key, value in _tiled(argument_pattern, arguments)})
            for name, arguments in _tiled(call_pattern, body)
        ]

    def unpadded(value: str) -> Unquoted:
        return Unquoted(value.removeprefix(padding).removesuffix(padding))

    def spell(name: str, arguments: Mapping[str, Any]) -> str:
        texts = {key: v if isinstance(v, str) else to_json(v) for key, v in arguments.items()}
        lines = (argument.format(key=k, value=padding + v + padding) for k, v in texts.items())
        return call.format(name=name, arguments="".join(lines))

    return CallSyntax(opener, closer, read, spell)


def _tiled(pattern: re.Pattern[str], text: str) -> list[tuple[str, ...]]:
    """Matches that cover the whole text, so that no argument is lost unnoticed."""
    found, at = [], 0
    while at < len(text):
        if not (match := pattern.match(text, at)):
            raise ValueError("its tags are incomplete")
        found.append(match.groups())
        at = match.end()
    return found


def _read_gemma(body: str) -> list[Written]:
    def as_json(token: re.Match[str]) -> str:
        return token[2] or json.dumps(token[3] or token[1])

    if not (match := re.fullmatch(r"\s*call:([\w.:-]+)\s*(\{.*\})\s*", body, re.DOTALL)):
        raise ValueError("it is not call:NAME{...}")
    return [(match[1], read_arguments(_GEMMA_TOKEN.sub(as_json, match[2])))]


def _gemma_value(value: Any) -> str:
    if isinstance(value, str):
        return f"{_GEMMA_QUOTE}{value}{_GEMMA_QUOTE}"
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{_gemma_value(item)}" for key, item in value.items()) + "}"
    return f"[{','.join(map(_gemma_value, value))}]" if isinstance(value, list) else to_json(value)


CHATML = CallSyntax(
    "<tool_call>",
    "</tool_call>",
    lambda body: calls_in_json(json.loads(body, strict=False)),
    lambda name, arguments: f"\n{to_json({'name': name, 'arguments': arguments})}\n",
)
QWEN = _tagged(
    "<tool_call>",
    "</tool_call>",
    "\n<function={name}>\n{arguments}</function>",
    "<parameter={key}>{value}</parameter>\n",
    padding="\n",
)
GLM = _tagged(
    "<tool_call>",
    "</tool_call>",
    "{name}\n{arguments}",
    "<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>\n",
)
MINIMAX = _tagged(
    "<minimax:tool_call>",
    "</minimax:tool_call>",
    '\n<invoke name="{name}">\n{arguments}</invoke>',
    '<parameter name="{key}">{value}</parameter>\n',
)
GEMMA = CallSyntax(
    "<|tool_call>",
    "<tool_call|>",
    _read_gemma,
    lambda name, arguments: f"call:{name}{_gemma_value(arguments)}",
)

SYNTAXES = (CHATML, QWEN, GLM, MINIMAX, GEMMA)
