"""What the man and mdoc macros have in common: text, breaks, filling and tbl's tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

from lmm_agent.knowledge.readers.grid import GridCell
from lmm_agent.knowledge.readers.man.escapes import printed
from lmm_agent.knowledge.readers.man.page import ManPage
from lmm_agent.knowledge.readers.man.roff import RoffLine

Macro = Callable[[RoffLine], None]

_CELL_SEPARATOR = re.compile(r"tab ?\((.)\)", re.IGNORECASE)
_COLUMN_MODIFIER = re.compile(r"[wf] ?\([^)]*\)|f ?[A-Z]{1,2}", re.IGNORECASE)
_COLUMN = re.compile(r"[lrcnas^_=-]", re.IGNORECASE)
_RULES = ("_", "=", "\\_", "\\=")


class MacroPackage:
    """Writes a page. A subclass adds to ``macros``; requests that none defines are ignored."""

    def __init__(self) -> None:
        self.page = ManPage()
        self.macros: dict[str, Macro] = {
            "br": lambda _: self._break(gap=False),
            "sp": lambda _: self._break(gap=True),
            "nf": lambda _: self.fill(is_filling=False),
            "fi": lambda _: self.fill(is_filling=True),
        }

    def names(self) -> set[str]:
        return {*self.macros, "TS", "TE"}

    def run(self, requests: Iterator[RoffLine]) -> None:
        for request in requests:
            if request.name == "TS":
                self._table(list(takewhile(lambda line: line.name != "TE", requests)))
            elif request.name is None and not request.rest.strip():
                self._break(gap=True)
            elif request.name is None:
                self.text(request.rest)
            elif macro := self.macros.get(request.name):
                macro(request)

    def text(self, line: str) -> None:
        """Write a line that still has its escapes."""
        self.page.write(printed(line), joins_next=line.rstrip().endswith("\\c"))

    def fill(self, *, is_filling: bool) -> None:
        self.page.end()
        self.page.is_filling = is_filling

    def _break(self, *, gap: bool) -> None:
        if self.page.is_filling:
            self.page.end(gap=gap)
        elif gap:
            self.page.write("")

    def _table(self, lines: list[RoffLine]) -> None:
        separator, rows = "\t", list[list[GridCell]]()
        formats: list[list[str]] = []
        is_format = True
        following = iter(lines)
        for line in following:
            text = line.rest.strip(" ")
            if line.name == "T&":
                formats, is_format = [], True
            elif is_format and text.endswith(";"):
                separator = "".join(_CELL_SEPARATOR.findall(text)[:1]) or separator
            elif is_format:
                specified = _COLUMN_MODIFIER.sub("", text).lower().split(",")
                formats += (f for f in map(_COLUMN.findall, specified) if set(f) - set("_=-"))
                is_format = not text.endswith(".") and line.name is None
            elif line.name is None and text not in _RULES:
                columns = formats.pop(0) if len(formats) > 1 else formats[0] if formats else []
                rows.append(_row(list(self._cells(line.rest, separator, following)), columns, rows))
        self.page.table(rows)

    def _cells(self, line: str, separator: str, following: Iterator[RoffLine]) -> Iterator[str]:
        """A cell between ``T{`` and ``T}`` takes several lines, which may call macros."""
        cells = line.split(separator)
        while cells and cells[-1].strip() == "T{":
            yield from map(_cell_text, cells[:-1])
            block, cells = [], []
            for inner in following:
                if inner.name is None and inner.rest.startswith("T}"):
                    cells = inner.rest.split(separator)[1:]
                    break
                block.append(inner)
            page, self.page = self.page, ManPage()
            self.run(iter(block))
            yield self.page.build().text
            self.page = page
        yield from map(_cell_text, cells)


def _cell_text(text: str) -> str:
    return text.strip() if text.strip() == "\\^" else "" if text in _RULES else printed(text)


def _row(texts: list[str], columns: list[str], above: list[list[GridCell]]) -> list[GridCell]:
    """An "s" in the format widens the cell before it, and a "^" repeats the one above."""
    cells: list[GridCell] = []
    kinds = iter(columns)
    for text in texts:
        while (kind := next(kinds, "l")) == "s" and cells:
            cells[-1] = replace(cells[-1], columns=cells[-1].columns + 1)
        is_ditto = (kind == "^" or text == "\\^") and above and len(cells) < len(above[-1])
        cells.append(GridCell(above[-1][len(cells)].text if is_ditto else text))
    if cells and (spare := len(list(takewhile("s".__eq__, kinds)))):
        cells[-1] = replace(cells[-1], columns=cells[-1].columns + spare)
    return cells
