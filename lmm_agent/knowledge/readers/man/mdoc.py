"""The mdoc macros of the BSDs, which say what each word is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.grid import GridCell
from lmm_agent.knowledge.readers.man.escapes import printed
from lmm_agent.knowledge.readers.man.package import MacroPackage
from lmm_agent.knowledge.readers.man.roff import RoffLine

_JOIN = "\0"
"""Stands between two words that have no space between them."""

_OPENING = frozenset("([")
_CLOSING = frozenset(".,:;)]?!")
_ENCLOSING = {"Op": "[]", "Bq": "[]", "Brq": "{}", "Pq": "()", "Aq": "<>", "Qq": '""'}
_ENCLOSING |= {"Dq": "“”", "Sq": "‘’", "Ql": "‘’"}
_FIXED = {
    **{f"{name[:-1]}o": (pair[0], _JOIN) for name, pair in _ENCLOSING.items() if name != "Ql"},
    **{f"{name[:-1]}c": (_JOIN, pair[1]) for name, pair in _ENCLOSING.items() if name != "Ql"},
    **{"Ns": (_JOIN,), "Ap": (_JOIN, "'", _JOIN), "Ta": ("\t",), "Fc": (_JOIN, ")"), "Nd": ("-",)},
    **{"Ux": ("UNIX",), "At": ("AT&T UNIX",), "Bsx": ("BSD/OS",), "Dx": ("DragonFly",)},
    **{"Fx": ("FreeBSD",), "Nx": ("NetBSD",), "Ox": ("OpenBSD",)},
}
_PLAIN = "Ad An Ar Bx Cd Cm Dv Em Er Ev Fa Fd Fl Fn Fo Ft Ic In Lb Li Lk Ms Mt Nm No Pa Pf St Sx Sy"
_INLINE = frozenset({*_PLAIN.split(), "Tn", "Va", "Vt", "Xo", "Xc", "Xr", *_ENCLOSING, *_FIXED})
_REFERENCE_PARTS = [f"%{letter}" for letter in "ABCDIJNOPQRTUV"]
_STANDARD = {
    "Ex": "The {} utility exits 0 on success, and >0 if an error occurs.",
    "Rv": "The {}() function returns the value 0 if successful; otherwise the value -1 is returned "
    "and the global variable errno is set to indicate the error.",
}


@dataclass(slots=True)
class _List:
    kind: str
    indent: float
    count: int = 0
    rows: list[str] = field(default_factory=list)


class Mdoc(MacroPackage):
    def __init__(self) -> None:
        super().__init__()
        self.name = ""
        self.section = ""
        self.lists: list[_List] = []
        self.is_spacing = True
        self.is_in_tag = False
        self.parameters: int | None = None
        self.macros |= {
            "Dt": self._title,
            "Bl": self._begin_list,
            "El": self._end_list,
            "It": self._item,
            "Sm": self._spacing,
            **dict.fromkeys(("Sh", "Ss"), self._heading),
            **dict.fromkeys(("Pp", "Lp", "Rs"), self.macros["sp"]),
            **dict.fromkeys(("Bd", "Ed", "D1", "Dl"), self._display),
            **dict.fromkeys(_STANDARD, self._standard),
            **dict.fromkeys(
                _REFERENCE_PARTS, lambda request: self._write([*request.arguments, ","])
            ),
            **dict.fromkeys(_INLINE, self._inline),
        }

    def text(self, line: str) -> None:
        if self.lists and self.lists[-1].rows:
            self.lists[-1].rows[-1] += f" {printed(line)}"
        else:
            super().text(line)

    def _title(self, request: RoffLine) -> None:
        name, section = [*map(printed, request.arguments), "", ""][:2]
        self.page.title = f"{name}({section})"

    def _heading(self, request: RoffLine) -> None:
        while self.lists:
            self._end_list(request)
        self.section, self.page.is_filling = request.rest, True
        self.page.begin(BlockKind.HEADING, 1 if request.name == "Sh" else 2)
        self._write(request.arguments)
        self.page.end()

    def _begin_list(self, request: RoffLine) -> None:
        kinds = {"-bullet", "-dash", "-hyphen", "-enum", "-item", "-column"} & {*request.arguments}
        self.page.end()
        self.lists.append(_List(min(kinds, default="-tag"), self.page.indent))

    def _end_list(self, _: RoffLine) -> None:
        self.page.end()
        if self.lists:
            closed = self.lists.pop()
            self.page.indent = closed.indent
            self.page.table([[GridCell(text) for text in row.split("\t")] for row in closed.rows])

    def _item(self, request: RoffLine) -> None:
        listed = self.lists[-1] if self.lists else _List("-tag", 0)
        listed.count += 1
        self.page.indent = listed.indent + 1
        if listed.kind == "-column":
            listed.rows.append("")
            self._write(RoffLine("It", request.rest.replace("\t", " Ta ")).arguments)
            return
        self.page.begin(BlockKind.TERM, listed.indent)
        marker = {"-tag": request.arguments, "-enum": [f"{listed.count}."]}.get(listed.kind, ["-"])
        self._write(marker)
        self.is_in_tag = "Xo" in marker and "Xc" not in marker
        if not self.is_in_tag:
            self.page.end_tag()

    def _display(self, request: RoffLine) -> None:
        is_literal = request.name == "Dl" or bool({"-literal", "-unfilled"} & {*request.arguments})
        self.fill(is_filling=not is_literal)
        if request.name in ("D1", "Dl"):
            self._write(request.arguments)
            self.fill(is_filling=True)

    def _spacing(self, request: RoffLine) -> None:
        self.is_spacing = request.rest.strip() == "on" if request.rest else not self.is_spacing
        if self.is_spacing:
            self.text("")

    def _standard(self, request: RoffLine) -> None:
        self.text(
            _STANDARD[request.name or ""].format(", ".join(request.arguments[1:]) or self.name)
        )

    def _inline(self, request: RoffLine) -> None:
        if self.section == "SYNOPSIS" and request.name in ("Nm", "In", "Fd", "Ft"):
            self.page.end()
        self._write([request.name or "", *request.arguments])
        if self.is_in_tag and "Xc" in (request.name, *request.arguments):
            self.is_in_tag = False
            self.page.end_tag()

    def _write(self, arguments: list[str]) -> None:
        line = (" " if self.is_spacing else "").join(self._words(arguments))
        if line.startswith(_JOIN):
            self.page.join()
        joins_next = line.endswith(_JOIN) or not self.is_spacing
        line = line.replace(f" {_JOIN}", _JOIN).replace(f"{_JOIN} ", "").replace(_JOIN, "")
        if line:
            self.text(line + "\\c" * joins_next)

    def _words(self, arguments: list[str]) -> Iterator[str]:
        at = 0
        while at < len(arguments):
            word, at = arguments[at], at + 1
            if word in _ENCLOSING:
                # It encloses the rest of the line, but for the punctuation at its end.
                end = len(arguments) - len(
                    [*takewhile(_CLOSING.__contains__, arguments[: at - 1 : -1])]
                )
                yield from (_ENCLOSING[word][0], _JOIN, *self._words(arguments[at:end]))
                yield from (_JOIN, _ENCLOSING[word][1])
                at = end
            elif word in _INLINE:
                own = arguments[at : at + 1] if word == "Pf" else _operands(arguments[at:])
                yield from self._macro(word, own)
                at += len(own)
            else:
                yield from _punctuated(word)

    def _macro(self, name: str, operands: list[str]) -> list[str]:
        words = [piece for word in operands for piece in _punctuated(word)]
        named = list(takewhile(lambda word: word not in _CLOSING, operands))
        after = words[len(named) :]
        match name, named:
            case "Fl", _:
                flags = [w if w in (_JOIN, "|", *_OPENING, *_CLOSING) else f"-{w}" for w in words]
                return flags if named else ["-", *(flags or [_JOIN])]
            case "Nm", _:
                self.name = self.name or " ".join(named)
                return words if named else [self.name, *words]
            case "Xr", [page, section]:
                return [f"{page}({section})", *after]
            case "Fn", [function, *parameters]:
                return [f"{function}({', '.join(parameters)})", *after]
            case "Fo" | "Fa" | "Fc", _:
                return self._signature(name, words)
            case "In", [header]:
                return [f"{'#include ' * (self.section == 'SYNOPSIS')}<{header}>", *after]
            case "An" | "St", [option, *_] if option.startswith("-"):
                return [option[1:].upper(), *after] if name == "St" else []
        endings = {"Pf": [_JOIN], "Bx": [_JOIN, "BSD"] if named else ["BSD"]}.get(name, [])
        default = {"Ar": ["file ..."], "Pa": ["~"]}.get(name, [])
        return [*_FIXED.get(name, ()), *(words[: len(named)] or default), *endings, *after]

    def _signature(self, name: str, words: list[str]) -> list[str]:
        """A function whose parameters stand on lines of their own."""
        if name == "Fo":
            self.parameters = 0
            return [*words, _JOIN, "(", _JOIN]
        if name == "Fc":
            self.parameters = None
            return [*_FIXED[name], *words]
        if self.parameters is None:
            return words
        self.parameters += 1
        return [*([_JOIN, ","] if self.parameters > 1 else []), ", ".join(words)]


def _operands(arguments: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in _INLINE, arguments))


def _punctuated(word: str) -> tuple[str, ...]:
    return (_JOIN, word) if word in _CLOSING else (word, _JOIN) if word in _OPENING else (word,)
