"""The roff language, as far as manual pages use it: strings, registers, conditions and macros.

Nothing outside the text is opened or run. Conditions are those of groff on a terminal.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from lmm_agent.knowledge.readers.content import UnreadableError
from lmm_agent.knowledge.readers.man.escapes import NAME, bare, printed

_COMMENT = re.compile(r'\\(?:(?P<cut>".*|#.*\n?|\n)|.)')
_REQUEST = re.compile(r"[.'][ \t]*(?:do\s+)?([^\s\\]*)[ \t]*(.*)")
_ARGUMENT = re.compile(r'"((?:[^"]|"")*+)"?|((?:\\.|[^ \t])++)')
_INTERPOLATION = re.compile(rf"\\(?:\*(?P<string>{NAME})|n[-+]?(?P<register>{NAME})|.)")
_PARAMETER = re.compile(r"\\\$([1-9*@])|\\n(?:\(\.\$|\[\.\$\])")
_CONDITION = re.compile(
    r"""(?P<negated>!?)(?:
      (?P<device>[ntoev])(?![a-z])
    | (?P<test>[dcrmF])\s*(?P<name>\S+)
    | (?P<mark>[^\w\s\\(+.-])(?P<left>.*?)(?P=mark)(?P<right>.*?)(?P=mark)
    | (?P<number>(?:\\w(?P<quote>.).*?(?P=quote)|\\[^{]|[^\s\\])*+)
    )\s*""",
    re.VERBOSE,
)
_WIDTH = re.compile(r"\\w(.)(.*?)\1")
_TERM = re.compile(r"([<>=]=?|[-+*&:])?(-?\d{1,9})")
_INNERMOST = re.compile(r"\(([^()]*)\)")
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    **{"": operator.add, "+": operator.add, "-": operator.sub, "*": operator.mul},
    **{"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    **{"=": operator.eq, "==": operator.eq, "&": min, ":": max},
}
_STRINGS = {
    **{"lq": "“", "rq": "”", "Lq": "“", "Rq": "”", "q": '"', "R": "®", "Tm": "™", ".T": "utf8"},
    **{"Lt": "<", "Gt": ">", "Le": "≤", "Ge": "≥", "Ne": "≠", "Pm": "±", "Am": "&", "Ba": "|"},
    **{"Pi": "π", "If": "∞", "Na": "NaN", "la": "<", "ra": ">"},
}
_MAX_GROWTH = 20
"""Strings and macros may add this many times the source's length. More is an endless loop."""


class RoffLine(NamedTuple):
    """A line that calls ``name``, or a line of text if the name is ``None``. Escapes remain."""

    name: str | None
    rest: str

    @property
    def arguments(self) -> list[str]:
        return [word or quoted.replace('""', '"') for quoted, word in _ARGUMENT.findall(self.rest)]


def requests(text: str, reserved: Collection[str]) -> Iterator[RoffLine]:
    """The lines left for a macro package, whose ``reserved`` names a page cannot redefine."""
    lines = _COMMENT.sub(lambda found: "" if found["cut"] else found[0], text).split("\n")
    return _Roff(reserved, _MAX_GROWTH * len(text) + 10_000).run(iter(lines))


class _Roff:
    def __init__(self, reserved: Collection[str], allowance: int) -> None:
        self.reserved = reserved
        self.allowance = allowance
        self.strings = dict(_STRINGS)
        self.registers = {".g": 1, ".H": 24, ".V": 40}
        self.macros: dict[str, str] = {}
        self.translations: dict[str, str] = {}
        self.else_is_due: list[bool] = []

    def run(self, lines: Iterator[str]) -> Iterator[RoffLine]:
        for line in lines:
            yield from self._line(line, lines)

    def _line(self, line: str, following: Iterator[str]) -> Iterator[RoffLine]:
        found = _REQUEST.match(line)
        if not found:
            if line.strip() != "\\}":
                yield RoffLine(None, self._translated(line))
            return
        name, rest = found.groups()
        if name in ("if", "ie", "el", "while"):
            yield from self._conditional(name, self._expanded(rest), following)
        elif name in ("de", "de1", "am", "ig"):
            self._define(name, rest.split(), following)
        elif name in ("ds", "ds1", "as", "nr", "tr"):
            self._set(name, self._expanded(rest.replace("\\}", "")).replace("\\\\", "\\"))
        elif name in self.macros and name not in self.reserved:
            yield from self._call(RoffLine(name, self._expanded(rest)))
        elif name:
            yield RoffLine(name, self._translated(rest.replace("\\}", "")))

    def _conditional(self, name: str, rest: str, following: Iterator[str]) -> Iterator[RoffLine]:
        if name == "el":
            holds = bool(self.else_is_due) and self.else_is_due.pop()
        else:
            holds, rest = self._condition(rest)
        if name == "ie":
            self.else_is_due.append(not holds)
        if holds and name != "while":
            if body := rest.removeprefix("\\{").lstrip():
                yield from self._line(body, following)
            return
        depth = rest.count("\\{") - rest.count("\\}")
        while depth > 0 and (line := next(following, None)) is not None:
            depth += line.count("\\{") - line.count("\\}")

    def _condition(self, text: str) -> tuple[bool, str]:
        """Whether the condition that opens ``text`` holds, and what follows it."""
        found = _CONDITION.match(text)
        assert found, "the last choice matches anything"
        if found["device"]:
            holds = found["device"] in "no"
        elif found["test"]:
            known = {"d": self.strings.keys() | self.macros.keys(), "r": self.registers.keys()}
            holds = found["name"] in known.get(found["test"], [found["name"]])
        elif found["mark"]:
            holds = printed(found["left"]) == printed(found["right"])
        else:
            holds = _number(found["number"]) > 0
        return holds != bool(found["negated"]), text[found.end() :]

    def _define(self, request: str, words: list[str], following: Iterator[str]) -> None:
        name, end = ["", *words, "."][:2] if request == "ig" else [*words, ".", "."][:2]
        body = []
        for line in following:
            if (found := _REQUEST.match(line)) and found[1] == end:
                break
            body.append(line.replace("\\\\", "\\"))
        if request.startswith("de"):
            self.macros[name] = "\n".join(body)

    def _set(self, request: str, rest: str) -> None:
        name, value = [*rest.split(maxsplit=1), "", ""][:2]
        if request == "tr":
            glyphs = re.findall(r"\\\(..|\\\[.*?\]|\\?.", rest.strip())
            pairs = zip(glyphs[::2], glyphs[1::2], strict=False)
            self.translations |= {old: new for old, new in pairs if old.startswith("\\(")}
        elif request == "nr":
            before = self.registers.get(name, 0) if value.startswith(("+", "-")) else 0
            self.registers[name] = before + _number(value.partition(" ")[0])
        else:
            before_text = self.strings.get(name, "") if request == "as" else ""
            self.strings[name] = before_text + value.removeprefix('"')

    def _call(self, request: RoffLine) -> Iterator[RoffLine]:
        arguments, body = request.arguments, self.macros[request.name or ""]

        def parameter(found: re.Match[str]) -> str:
            if found[1] is None:
                return str(len(arguments))
            if found[1].isdigit():
                return self._spend("".join(arguments[int(found[1]) - 1 : int(found[1])]))
            return self._spend(request.rest if found[1] == "@" else " ".join(arguments))

        if self._spend(body):
            yield from self.run(iter(_PARAMETER.sub(parameter, body).split("\n")))

    def _expanded(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            if found["string"]:
                return self._expanded(self._spend(self.strings.get(bare(found["string"]), "")))
            return str(self.registers.get(bare(found["register"]), 0)) if found[2] else found[0]

        return _INTERPOLATION.sub(value, text) if "\\*" in text or "\\n" in text else text

    def _translated(self, text: str) -> str:
        text = self._expanded(text)
        if not self.translations:
            return text
        return re.sub(r"\\\(..", lambda glyph: self.translations.get(glyph[0], glyph[0]), text)

    def _spend(self, text: str) -> str:
        self.allowance -= len(text) + 1
        if self.allowance < 0:
            raise UnreadableError("it is damaged: its macros expand without end")
        return text


def _number(expression: str) -> int:
    """roff works from left to right. Units are ignored, since only signs and counts matter."""

    def worked(text: str) -> int:
        result = 0
        for sign, digits in _TERM.findall(text):
            result = int(_OPERATORS[sign](result, int(digits)))
        return result

    text = _WIDTH.sub(lambda found: str(len(printed(found[2]))), expression[:200])
    while (inner := _INNERMOST.sub(lambda found: str(worked(found[1])), text)) != text:
        text = inner
    return worked(text)
