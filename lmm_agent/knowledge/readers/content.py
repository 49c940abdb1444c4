"""What every format's reader returns, and two ways to put it together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lmm_agent.knowledge.layout import Anchor, Block, BlockKind, Layout, Link, Syntax


class UnreadableError(Exception):
    """The bytes give no document. The message is the reason, and the caller adds the source."""


@dataclass(frozen=True, slots=True)
class Content:
    """A text with its layout, the title that the file declares, and notes on what was not read."""

    text: str
    layout: Layout
    title: str = ""
    notes: tuple[str, ...] = ()


class Line(NamedTuple):
    """A line of a text. ``start`` and ``words`` leave out its indent."""

    start: int
    words: str
    indent: int

    @property
    def end(self) -> int:
        return self.start + len(self.words)


def trimmed(text: str, kind: BlockKind, start: int, end: int, level: int = 0) -> Iterator[Block]:
    """The block over ``text[start:end]`` without white space at its ends; none if it is blank."""
    stretch = text[start:end]
    if words := stretch.strip():
        start += len(stretch) - len(stretch.lstrip())
        yield Block(kind, start, start + len(words), level)


_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_MAX_LABEL_WORDS = 5


def _is_label(cell: str) -> bool:
    cell = cell.strip()
    return len(cell.split()) <= _MAX_LABEL_WORDS and not cell[:1].isdigit() and cell[-1:] != ":"


def printable(text: str) -> str:
    """``text`` on one line, without soft hyphens, control characters and the like."""
    return " ".join(_INVISIBLE.sub("", text).split())


def raised(text: str) -> str:
    """Superscript digits as such, so that 10 cubed, or 10 with a footnote, never reads as 103."""
    return text.translate(_SUPERSCRIPTS) if text.strip("-−, ").isdecimal() else text


class ContentBuilder:
    """Writes the text of a format that has none of its own, one block at a time.

    ``offset`` is where the next block will start.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._blocks: list[Block] = []
        self._anchors: list[Anchor] = []
        self._links: list[Link] = []
        self.offset = 0

    def anchor(self, name: str) -> None:
        """Give the next block a name that links can reach."""
        self._anchors.append(Anchor(self.offset, printable(name)))

    def link(self, text: str, target: str) -> None:
        """Record that these words of the next block lead to ``target``."""
        self._links.append(Link(self.offset, printable(text), printable(target)))

    def add(self, kind: BlockKind, text: str, level: int = 0) -> None:
        """Append a block unless it is blank. Only code keeps its own spacing."""
        text = _INVISIBLE.sub("", text).strip() if kind is BlockKind.CODE else printable(text)
        if text:
            self.add_laid_out(text, [Block(kind, 0, len(text), level)])

    def add_table(
        self, rows: Iterable[Sequence[str]], *, header: bool | None = None, level: int = 0
    ) -> None:
        """Append the rows that are not blank.

        ``header`` says whether the first one names the columns. Where the format does not tell,
        it does if its cells look like labels.
        """
        filled = [cells for cells in rows if any(map(str.strip, cells))]
        if header is None:
            header = len(filled) > 1 and all(map(_is_label, filled[0]))
        for index, cells in enumerate(filled):
            kind = BlockKind.HEADER_ROW if header and index == 0 else BlockKind.ROW
            # A bar inside a cell would read as the start of the next one.
            self.add(kind, f"| {' | '.join(cell.replace('|', '¦') for cell in cells)} |", level)

    def add_laid_out(self, text: str, blocks: Iterable[Block]) -> None:
        """Append a text, unchanged, whose blocks are already known."""
        shift = self.offset
        self._blocks += (Block(b.kind, b.start + shift, b.end + shift, b.level) for b in blocks)
        self._parts.append(text)
        self.offset += len(text) + len("\n\n")

    def build(self, *, title: str = "", syntax: Syntax = Syntax.PLAIN) -> Content:
        layout = Layout(tuple(self._blocks), syntax, (), tuple(self._anchors), tuple(self._links))
        return Content("\n\n".join(self._parts), layout, title)
