"""Reads a file of cases: dialogues in which each request is followed by what is expected of it."""

from __future__ import annotations

import ast
import os
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lmm_agent.core.call import ToolCall
from lmm_agent.core.errors import ReadError
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.storage.text_files import read_text

_BARE = ("answers", "asks", "refuses")
_OF_CALLS = ("calls", "proposes")
_OF_TEXT = ("says", "omits", "cites", "value")
_SETTINGS = ("caller", "now", "given")
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


@dataclass(frozen=True, slots=True)
class Expectation:
    """One line under a request. In a ``call``, the argument ``...`` stands for any others."""

    verb: str
    text: str
    call: ToolCall | None = None
    is_open: bool = False

    def __str__(self) -> str:
        return f"{self.verb} {self.text}".strip()


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request, the number of its line, and what is expected of it."""

    request: str
    line: int
    expected: list[Expectation] = field(default_factory=list)


@dataclass(slots=True)
class Case:
    """One conversation. ``results`` are what the stubs return, by the name of their tool."""

    exchanges: list[Exchange] = field(default_factory=list)
    caller: str = ""
    now: datetime | None = None
    results: dict[str, Any] = field(default_factory=dict)


def read_cases(path: str | os.PathLike[str]) -> list[Case]:
    """The cases, or a ``ReadError`` that names the first bad line.

    An empty line ends a case. Settings that stand apart from any request hold for all later ones.
    """
    cases: list[Case] = []
    defaults, case = Case(), Case()
    for number, line in enumerate([*map(str.strip, read_text(path).split("\n")), ""], 1):
        try:
            if line.startswith(">"):
                case.exchanges.append(Exchange(line[1:].strip(), number))
            elif not line:
                if case.exchanges:
                    _check_ending(case)
                    cases.append(case)
                else:
                    defaults = case
                case = Case([], defaults.caller, defaults.now, dict(defaults.results))
            elif not line.startswith("#"):
                _read_line(line, case)
        except (ValueError, RecursionError) as error:
            raise ReadError(os.fspath(path), f"line {number}: {error}") from None
    if not cases:
        raise ReadError(os.fspath(path), 'it has no case. Start a request\'s line with ">".')
    return cases


def _check_ending(case: Case) -> None:
    if not any(exchange.expected for exchange in case.exchanges):
        line = case.exchanges[0].line
        raise ValueError(
            f"nothing is expected of the case on line {line}, and an empty line ends it"
        )


def _read_line(line: str, case: Case) -> None:
    verb, text, *_ = *line.split(maxsplit=1), ""
    verb, known = verb.lower().removesuffix(":"), (*_BARE, *_OF_CALLS, *_OF_TEXT, *_SETTINGS)
    if verb not in known:
        hint = did_you_mean(verb, known) or f'A line starts with ">" or one of: {", ".join(known)}.'
        raise ValueError(f'"{verb[:40]}" is not known. {hint}')
    if bool(text) == (verb in _BARE):
        raise ValueError(f'"{verb}" takes nothing after it' if text else f'"{verb}" what?')
    if bool(case.exchanges) == (verb in _SETTINGS):
        place = "before a case's first request" if case.exchanges else "right under a request"
        raise ValueError(f'"{verb}" belongs {place}')
    if verb == "caller":
        case.caller = text
    elif verb == "now":
        case.now = datetime.fromisoformat(text)
    elif verb == "given":
        name, returns, result = text.partition(" returns ")
        if not returns:
            raise ValueError('write it as: given track_order returns "shipped"')
        case.results[name.strip()] = literal(result)
    elif verb in _OF_CALLS and text != "nothing":
        case.exchanges[-1].expected.append(Expectation(verb, text, *_call(text)))
    else:
        case.exchanges[-1].expected.append(Expectation(verb, text))


def literal(text: str) -> Any:
    """The Python literal that the text is, or else the text."""
    try:
        return ast.literal_eval(text.translate(_STRAIGHT).strip())
    except (ValueError, SyntaxError, TypeError, MemoryError):
        return text.strip()


def _call(text: str) -> tuple[ToolCall, bool]:
    name, bracket, rest = text.partition("(")
    if not bracket:
        return ToolCall(name.strip()), True
    for written in (rest, rest.translate(_STRAIGHT)):
        try:
            call = ast.parse(f"f({written}", mode="eval").body
            if isinstance(call, ast.Call) and [*map(ast.literal_eval, call.args)] in ([], [...]):
                arguments = {str(k.arg): ast.literal_eval(k.value) for k in call.keywords}
                return ToolCall(name.strip(), arguments), bool(call.args)
        except (SyntaxError, ValueError, TypeError, MemoryError):
            continue
    raise ValueError(
        'write a call with named, literal values, as in book(day="2030-01-31", size=2)'
    )
