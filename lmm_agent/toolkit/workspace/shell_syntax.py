"""Enough of the POSIX shell's syntax to tell a command from the text that it is given."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*+"|\\."""
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\n]+|\\\n|\#[^\n]*)
    | (?P<redirect>\d*(?:&>>?|>[>|&]?|<[<&>]?<?))
    | (?P<operator>&&|\|\||\|&|[|;&()`\n])
    | (?P<word>(?:{_QUOTED}|[^\s'"\\|;&()`<>])++)
    | (?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*(['"]?)(\w+)\1([^\n]*)\n.*?^\t*\2$""", re.S | re.M)
_INERT = re.compile(r"""'[^']*'|\\.|"((?:[^"\\]|\\.)*+)\"""", re.DOTALL)
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\$\(([^)]*)\)|`([^`]*)`)")


@dataclass(slots=True)
class Command:
    """A program with its arguments, unquoted. ``source`` is the command that is piped into it."""

    words: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    source: Command | None = None


def commands(line: str) -> Iterator[Command]:
    """Every command in a line, those in substitutions included."""
    current, redirect = Command(), ""
    for token in _TOKEN.finditer(_HERE_DOCUMENT.sub(r"\3", line)):
        if token.lastgroup == "operator":
            yield current
            current, redirect = Command(source=current if token[0] in ("|", "|&") else None), ""
        elif token.lastgroup == "redirect":
            redirect = token[0]
        elif token.lastgroup == "word":
            for inner in _substitutions(token[0]):
                yield from commands(inner)
            if ">" in redirect:
                current.outputs.append(_unquoted(token[0]))
            elif not redirect:
                current.words.append(_unquoted(token[0]))
            redirect = ""
    yield current


def plain_words(line: str) -> list[str] | None:
    """The words of a line that is just one command: no operator, redirect or substitution."""
    tokens = [token for token in _TOKEN.finditer(line.strip()) if token.lastgroup != "space"]
    if any(token.lastgroup != "word" or _substitutions(token[0]) for token in tokens):
        return None
    return [_unquoted(token[0]) for token in tokens]


def _substitutions(word: str) -> list[str]:
    """The commands that run inside a word's double quotes."""
    quoted = _INERT.findall(word)
    return ["".join(found) for text in quoted for found in _SUBSTITUTION.findall(text)]


def _unquoted(word: str) -> str:
    return "".join(shlex.split(word.replace("\\\n", "")))
