"""What every format's reader returns, and two ways to put it together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lmm_agent.knowledge.layout import Anchor, Block, BlockKind, Layout, Link, Syntax
from lmm_agent.knowledge.readers.grid import GridCell, flattened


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
_CALLOUTS = frozenset(
    {"note", "tip", "hint", "warning", "caution", "important", "attention", "danger", "example"}
)
_FAQ_LABEL = re.compile(r"(?:q|a|question|answer) ?\d{0,3}", re.IGNORECASE)
_AFTER_TERM = re.compile(r"(?:(?<=[:?.–—])|\s*:|\s+[–—-](?=\s))\s+(?=\S)")
_MAX_TERM_WORDS = 12


def printable(text: str) -> str:
    """``text`` on one line, without soft hyphens, control characters and the like."""
    return " ".join(_INVISIBLE.sub("", text).split())


def is_term(words: str) -> bool:
    """Whether words that stand out can name an entry, as "Note" or a sentence cannot."""
    name = words.strip().rstrip(":.–—- ")
    return (
        any(map(str.isalpha, name))
        and (len(name.split()) <= _MAX_TERM_WORDS or name.endswith("?"))
        and name.lower() not in _CALLOUTS
        and not name.endswith("!")
    )


def is_run_in_term(words: str) -> bool:
    """Whether bold words that open a paragraph, and end as these do, name it."""
    name = words.strip().rstrip(":.–—- ")
    if words.rstrip().endswith("."):  # "Sick Leave." is a name, and "Never do this." is advice.
        is_name = name[:1].isupper() and all(w[0].isupper() for w in name.split() if len(w) > 3)
        if not is_name or name.lower() in ("yes", "no") or name.split()[-1].islower():
            return False
    elif not words.rstrip().endswith((":", "?", "–", "—", "-")):
        return False
    return is_term(words) and not _FAQ_LABEL.fullmatch(name)


def run_in_end(bold: str, text: str) -> int:
    """Where the term ends, if ``text`` opens with ``bold`` as its term; and otherwise 0."""
    gap = _AFTER_TERM.match(text, len(bold.rstrip()))
    term = text[: gap.end()].rstrip() if gap and bold.strip() else ""
    return len(term) if is_run_in_term(term) else 0


def textless_note(unit: str, numbers: Sequence[int]) -> tuple[str, ...]:
    """The note, if any is due, that the pages or slides with these numbers gave no text."""
    if not numbers:
        return ()
    verb = "has" if len(numbers) == 1 else "have"
    return (f"{numbered(unit, numbers)} {verb} no text; a scan or picture needs OCR first.",)


def damage_note(unit: str, numbers: Sequence[int]) -> tuple[str, ...]:
    """The same for those that could not be read, or not to their end."""
    return (f"{numbered(unit, numbers)}: damaged, and so not read in full.",) if numbers else ()


def numbered(unit: str, numbers: Sequence[int]) -> str:
    """Such as "Page 2" or "Pages 2, 5-7"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"{unit.capitalize()}{'s' * (len(numbers) > 1)} {ranges}"


class ContentBuilder:
    """Writes the text of a format that has none of its own, one block at a time.

    ``offset`` is where the next block will start.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._blocks: list[Block] = []
        self._anchors: list[Anchor] = []
        self._links: list[Link] = []
        self._pages: list[int] = []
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

    def add_entry(self, term: str, description: str, level: int) -> None:
        """Append a paragraph that opens with its term."""
        term, description = printable(term), printable(description)
        text = f"{term} {description}"
        blocks = [
            Block(BlockKind.TERM, 0, len(term), level),
            Block(BlockKind.PARAGRAPH, len(term) + 1, len(text), level),
        ]
        self.add_laid_out(text, blocks)

    def add_table(self, rows: Iterable[Sequence[GridCell]], *, level: int = 0) -> None:
        """Append a table's title, one header row that names each column in full, and its rows."""
        grid = flattened(rows)
        for title in grid.titles:
            self.add(BlockKind.PARAGRAPH, title, level)
        for cells in filter(None, (grid.header, *grid.rows)):
            kind = BlockKind.HEADER_ROW if cells is grid.header else BlockKind.ROW
            # A bar inside a cell would read as the start of the next one.
            self.add(kind, f"| {' | '.join(cell.replace('|', '¦') for cell in cells)} |", level)

    def add_laid_out(self, text: str, blocks: Iterable[Block]) -> None:
        """Append a text, unchanged, whose blocks are already known."""
        shift = self.offset
        self._blocks += (Block(b.kind, b.start + shift, b.end + shift, b.level) for b in blocks)
        self._parts.append(text)
        self.offset += len(text) + len("\n\n")

    def turn_page(self) -> None:
        """Start a page at the next block."""
        self._pages.append(self.offset)

    def build(self, *, title: str = "", syntax: Syntax = Syntax.PLAIN) -> Content:
        text = "\n\n".join(self._parts)
        pages = tuple(min(start, len(text)) for start in self._pages)
        layout = Layout(
            tuple(self._blocks), syntax, pages, tuple(self._anchors), tuple(self._links)
        )
        return Content(text, layout, title)
