"""The man macros, which say how a page looks."""

from __future__ import annotations

from collections.abc import Callable

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.man.escapes import printed
from lmm_agent.knowledge.readers.man.package import MacroPackage
from lmm_agent.knowledge.readers.man.roff import RoffLine


class Man(MacroPackage):
    def __init__(self) -> None:
        super().__init__()
        self.margin = 0
        self.address = ""
        self.after_line: Callable[[], None] | None = None
        self.macros |= {
            "TH": self._title,
            "RS": lambda _: self._shift(1),
            "RE": lambda _: self._shift(-1),
            "IP": self._indented,
            "EX": lambda _: self.fill(is_filling=False),
            "EE": lambda _: self.fill(is_filling=True),
            "OP": lambda request: self.text(f"[{' '.join(request.arguments)}]"),
            "MR": self._reference,
            **dict.fromkeys(("SH", "SS"), self._heading),
            **dict.fromkeys(("PP", "LP", "P", "HP", "SY", "YS"), self._paragraph),
            **dict.fromkeys(("TP", "TQ"), self._tagged),
            **dict.fromkeys(("B", "I", "SM", "SB"), self._in_font),
            **dict.fromkeys(("BR", "BI", "IB", "IR", "RB", "RI"), self._alternating),
            **dict.fromkeys(("UR", "MT", "UE", "ME", "URL", "MTO"), self._link),
        }

    def text(self, line: str) -> None:
        super().text(line)
        if self.after_line and not line.rstrip().endswith("\\c"):
            finish, self.after_line = self.after_line, None
            finish()

    def _title(self, request: RoffLine) -> None:
        name, section = [*map(printed, request.arguments), "", ""][:2]
        self.page.title = f"{name}({section})" if section else name

    def _heading(self, request: RoffLine) -> None:
        self.margin, self.page.indent, self.page.is_filling = 0, 0, True
        self.page.begin(BlockKind.HEADING, 1 if request.name == "SH" else 2)
        self.after_line = self.page.end
        self._in_font(request)

    def _paragraph(self, request: RoffLine) -> None:
        self.page.end()
        self.page.indent, self.after_line = self.margin, None
        if request.name == "SY":
            self._in_font(request)

    def _shift(self, steps: int) -> None:
        self.page.end(gap=False)
        self.page.indent = self.margin = max(0, self.margin + steps)

    def _tagged(self, _: RoffLine) -> None:
        self.page.begin(BlockKind.TERM, self.margin)
        self.page.indent, self.after_line = self.margin + 1, self.page.end_tag

    def _indented(self, request: RoffLine) -> None:
        tag = "".join(request.arguments[:1])
        if printed(tag).strip():
            self._tagged(request)
            self.text(tag)
        else:
            self.page.end()
            self.page.indent = self.margin + 1

    def _in_font(self, request: RoffLine) -> None:
        if words := request.arguments:
            self.text(" ".join(words))

    def _alternating(self, request: RoffLine) -> None:
        self.text("".join(request.arguments))

    def _reference(self, request: RoffLine) -> None:
        name, section, after = [*request.arguments, "", "", ""][:3]
        self.text(f"{name}({section}){after}")

    def _link(self, request: RoffLine) -> None:
        first, label, after = [*request.arguments, "", "", ""][:3]
        if request.name in ("UR", "MT"):
            self.address = first
        elif request.name in ("UE", "ME"):
            self.text(f"<{self.address}>{first}")
        else:
            self.text(f"{label} <{first}>{after}")
