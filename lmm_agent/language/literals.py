"""Values that are told by their shape alone: addresses, paths, codes, formulas, quotations."""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

_OPERAND = r"(?:\d+(?:\.\d+)?[a-z]?|(?:sin|cos|tan|log|ln|exp|sqrt)\([^()]{1,30}\)|[a-z])[²³]?"
_PHONE = (
    r"(?:(?=(?:\d[ ]?){10})0\d{1,4}(?:[ ]\d{2,8}){1,4}"
    r"|\(\d{2,5}\)[ ]?\d{3,4}[ -]?\d{3,4})\b"
)
_SHAPES = re.compile(
    rf"""(?!{_PHONE})(?P<structure>[\[{{(](?=\s*[-\d"'\[{{(]))
    | (?<![\w.+-])(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
    | (?P<url>\b(?:https?|ftp)://[^\s"'<>]*[^\s"'<>.,;:!?)]
        | (?<![\w./-])(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|dev)\b(?:/[^\s"'<>]*[\w/])?(?!\.\w))
    | (?<![\w./\\-])(?P<path>
        (?:~|\.\.?|[A-Za-z]:)?[/\\][\w.*/\\-]*[\w*/\\]
        | [\w*./\\-]*[\w*]\.(?![ap]\.?m\b|[A-Za-z]\.)[A-Za-z][A-Za-z\d]{{0,7}}\b(?!\.\w)
        | [\w.-]{{3,}}/(?:[A-Za-z_][\w/-]{{3,}}|(?!\S)))
    | (?<![\w/^.-])(?<!\d[ ])(?=-?(?:[\d.]+[ ]?[-+*^]+[ ]?){{0,3}}[\d.]*[a-z])
      (?!-?[\d.]+e[-+]?\d+\b)(?P<formula>
        -?{_OPERAND}(?:[ ]?(?:\*\*|[-+*^])[ ]?{_OPERAND})+(?!\w))
    | (?<![\w-])(?P<option>--[A-Za-z]\w*(?:-\w+)*)
    | (?<![\w.#+-])(?P<code>
        {_PHONE}
        | [\#@]\w+(?:-\w+)* | \+\d[\d -]{{5,}}\d | \d+(?:\.\d+){{2,}} | \d+(?:-\d+)+(?![\w-])
        | [A-Za-z]\w*_[\w-]*\w
        | (?=[\w-]*\d)[A-Za-z]\w*(?:-\w+|(?<=\d)\.\d+)* | \d+[A-Za-z]\w*(?:-\w+)*)
    """,
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""(?<!\w)(?: "([^"]+)" | “([^”]+)” | `([^`]+)` | ['‘](\S.*?)['’](?!\w) )""",
    re.VERBOSE | re.DOTALL,
)
# Every shape has one of these near its start. Prose has few, and is passed over quickly.
_SIGN = re.compile(r"""[\d_@#/\\*+^{\[]|\([\s"'(-]|\w\.\w|--|(?:\b[a-z][²³]?|\))[ ]?-""")
_REACH = 3  # words of a shape before its first sign, as in "sin(x) - y"
_BRACKET = re.compile(r"""([\[{(])|([\]})])|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|(["'])""")
_DEEPEST_STRUCTURE = 16
_LONGEST_STRUCTURE = 600


def find_literals(text: str) -> Iterator[tuple[str, int, int, Any]]:
    """The kind, start, end and value of each literal, in order. They do not overlap."""
    at = 0
    while (sign := _SIGN.search(text, at)) and (
        match := _SHAPES.search(text, _back(text, at, sign))
    ):
        kind, at = match.lastgroup or "", match.end()
        if kind != "structure":
            yield kind, match.start(), at, match.group()
        elif structure := _structure(text, match.start()):
            at, value = structure
            yield kind, match.start(), at, value


def find_quotations(text: str) -> list[tuple[int, int]]:
    """The start and end of the text inside each pair of quotation marks."""
    return [match.span(match.lastindex or 0) for match in _QUOTED.finditer(text)]


def _back(text: str, done: int, sign: re.Match[str]) -> int:
    """The earliest place where a shape with this sign may start."""
    at = sign.start()
    for _ in range(_REACH):
        at = max(text.rfind(" ", done, at), done)
    return at


def _structure(text: str, start: int) -> tuple[int, Any] | None:
    """A list or a mapping in JSON or Python notation. It is parsed as data and never run."""
    if (end := _closing(text, start)) is None:
        return None
    for parse in (json.loads, _python_literal):
        try:
            value = parse(text[start:end])
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(value, list | tuple | dict):
            return end, list(value) if isinstance(value, tuple) else value
    return None


def _closing(text: str, start: int) -> int | None:
    """The end of the bracket that closes the one at ``start``, if it is near and not too deep."""
    depth = 0
    for mark in _BRACKET.finditer(text, start, start + _LONGEST_STRUCTURE):
        opens, closes, is_open_quote = map(bool, mark.groups())
        depth += opens - closes
        if is_open_quote or depth > _DEEPEST_STRUCTURE:
            break
        if depth == 0:
            return mark.end()
    return None


def _python_literal(source: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # about escapes and the like in the user's text
        return ast.literal_eval(source)
