"""What every format's reader returns, and two ways to put it together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from lmm_agent.knowledge.layout import Block, BlockKind, Layout


class UnreadableError(Exception):
    """The bytes give no document. The message is the reason, and the caller adds the source."""


@dataclass(frozen=True, slots=True)
class Content:
    """A text with its layout, and the title that the file declares, if it declares one."""

    text: str
    layout: Layout
    title: str = ""


def trimmed(text: str, kind: BlockKind, start: int, end: int, level: int = 0) -> Iterator[Block]:
    """The block over ``text[start:end]`` without white space at its ends; none if it is blank."""
    stretch = text[start:end]
    if words := stretch.strip():
        start += len(stretch) - len(stretch.lstrip())
        yield Block(kind, start, start + len(words), level)


_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\uffff]")


class ContentBuilder:
    """Writes the text of a format that has none of its own, one block at a time."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._blocks: list[Block] = []
        self._length = 0

    def add(self, kind: BlockKind, text: str, level: int = 0) -> Block | None:
        """Append a block unless it is blank. Only code keeps its own spacing."""
        text = _INVISIBLE.sub("", text)
        text = text.strip() if kind is BlockKind.CODE else " ".join(text.split())
        if not text:
            return None
        start = self._append(text)
        self._blocks.append(Block(kind, start, start + len(text), level))
        return self._blocks[-1]

    def add_row(self, cells: Iterable[str], *, header: bool, level: int = 0) -> None:
        """Append a table row unless all its cells are blank."""
        texts = [cell.strip().replace("|", "¦") for cell in cells]
        if any(texts):
            kind = BlockKind.HEADER_ROW if header else BlockKind.ROW
            self.add(kind, f"| {' | '.join(texts)} |", level)

    def add_laid_out(self, text: str, blocks: Iterable[Block]) -> None:
        """Append a text, unchanged, whose blocks are already known."""
        shift = self._append(text)
        self._blocks += (Block(b.kind, b.start + shift, b.end + shift, b.level) for b in blocks)

    def _append(self, text: str) -> int:
        start = self._length
        self._parts.append(text)
        self._length += len(text) + len("\n\n")
        return start

    def build(self, *, title: str = "") -> Content:
        return Content("\n\n".join(self._parts), Layout(tuple(self._blocks)), title)
