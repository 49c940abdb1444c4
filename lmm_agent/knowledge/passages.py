"""A document as passages: runs of blocks in one section and one entry, with exact offsets."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.layout import Anchor, Block, BlockKind, Layout, Syntax
from lmm_agent.knowledge.outline import LONGEST_LABEL_CHARS, runs_of
from lmm_agent.knowledge.readable import readable
from lmm_agent.knowledge.readers.formats import SUFFIXES
from lmm_agent.knowledge.readers.plain import plain_layout
from lmm_agent.knowledge.standing import Standing, standing_of

_LONGEST_GAP = 200
_start = attrgetter("start")


class Passage(NamedTuple):
    """``text`` is the document's text from ``start`` on; all other offsets are into ``text``.

    ``number`` counts the passages of a document from 0. ``headings`` lead from the outermost
    heading to the nearest, and ``entries`` likewise, each with its terms a line apiece. ``header``
    is the header row of a table that began in an earlier passage. ``gap`` is the text since the
    passage before, if that is in the same section and near. ``page`` is 0 where there are none.
    """

    source: str
    number: int
    title: str
    headings: tuple[str, ...]
    entries: tuple[str, ...]
    header: str
    start: int
    text: str
    gap: str | None
    blocks: tuple[Block, ...]
    syntax: Syntax
    standing: Standing
    line: int
    page: int
    page_starts: tuple[int, ...]
    anchors: tuple[Anchor, ...]

    @property
    def context(self) -> str:
        """The words that say what the passage is about, though they may stand outside it."""
        return "\n".join(dict.fromkeys((self.title, *self.headings, *self.entries)))

    @property
    def place(self) -> str:
        """The names of its file and of the folder that holds it, which say so more loosely."""
        return _place_of(self.source)

    @property
    def opens(self) -> bool:
        """Whether it is the first passage of its section or its entry."""
        return self.gap is None or self.blocks[0].kind is BlockKind.TERM

    def shares_section(self, other: Passage) -> bool:
        """Whether the two lie under the same headings and in the same entries."""
        return self.source == other.source and self[3:5] == other[3:5]

    def nearness(self, other: Passage) -> float:
        """1 under the same heading, a half elsewhere in the same document, and otherwise 0."""
        return (self.source == other.source) * (1 + (self.headings == other.headings)) / 2

    def readable_text(self) -> str:
        """The passage as a reader sees it, a block to a line."""
        if self.syntax is Syntax.PLAIN:
            return self.text
        return "\n".join(readable(self.text, block, self.syntax).text for block in self.blocks)

    def evidence(self, start: int = 0, end: int | None = None) -> Evidence:
        """Quote ``text[start:end]``, with its place in the document."""
        quote = self.text[start:end]
        above = self.anchors[: bisect_right(self.anchors, start, key=_start)]
        return Evidence(
            self.source,
            quote,
            self.start + start,
            self.start + start + len(quote),
            page=self.page + bisect_right(self.page_starts, start) if self.page else None,
            line=None if self.page else self.line + self.text.count("\n", 0, start),
            section=", ".join("".join((*self.headings, *self.entries)[-1:]).splitlines()),
            anchor=above[-1].name if above else "",
        )

    def joined(self, following: Passage) -> Passage:
        """This passage run on into the next, which must have a ``gap``."""
        shift = following.start - self.start
        return self._replace(
            text=f"{self.text}{following.gap}{following.text}",
            blocks=(*self.blocks, *(_moved(block, shift) for block in following.blocks)),
            page_starts=(*self.page_starts, *(at + shift for at in following.page_starts)),
            anchors=(*self.anchors, *(Anchor(a.start + shift, a.name) for a in following.anchors)),
        )


def passages_of(document: Document) -> Iterator[Passage]:
    """The passages of a document in order. They never overlap, or cross a heading or a term."""
    text = document.text
    layout = document.layout or plain_layout(text)
    title = document.title[:LONGEST_LABEL_CHARS]
    heads = [block.start for block in layout.blocks if block.kind is BlockKind.HEADING]
    line, counted, ended, header = 1, 0, 0, ""
    for number, (headings, entries, blocks) in enumerate(runs_of(text, layout)):
        start, end = blocks[0].start, blocks[-1].end
        line += text.count("\n", counted, start)
        page = bisect_right(layout.pages, start)
        turns = layout.pages[page : bisect_right(layout.pages, end)]
        is_near = number and start - ended <= _LONGEST_GAP
        goes_on = is_near and bisect_left(heads, counted) == bisect_right(heads, start)
        yield Passage(
            document.id,
            number,
            title,
            headings,
            entries,
            header if blocks[0].kind is BlockKind.ROW else "",
            start,
            text[start:end],
            text[ended:start] if goes_on else None,
            tuple([_moved(block, -start) for block in blocks]),
            layout.syntax,
            standing_of(
                document.id, (title, *headings), _linked(layout, start, end) / (end - start)
            ),
            line,
            page,
            tuple([turn - start for turn in turns]),
            _anchors(layout, start, end),
        )
        counted, ended = start, end
        for block in blocks:
            if block.kind is BlockKind.HEADER_ROW:
                header = readable(text, block, layout.syntax).text
            elif block.kind is not BlockKind.ROW:
                header = ""


@lru_cache(maxsize=1 << 8)
def _place_of(source: str) -> str:
    *folders, name = source.replace("\\", "/").split("/")
    stem, _, suffix = name.rpartition(".")
    return " ".join([*folders[-1:], stem]) if f".{suffix.lower()}" in SUFFIXES else ""


def _moved(block: Block, shift: int) -> Block:
    return Block(block.kind, block.start + shift, block.end + shift, block.level)


def _linked(layout: Layout, start: int, end: int) -> int:
    """How many characters of the stretch are the words of links."""
    if not layout.links:
        return 0
    first, last = (bisect_left(layout.links, at, key=_start) for at in (start, end))
    return sum(len(link.text) for link in layout.links[first:last])


def _anchors(layout: Layout, start: int, end: int) -> tuple[Anchor, ...]:
    """The nearest anchor at or above ``start``, and the first of each later block."""
    if not (anchors := layout.anchors):
        return ()
    if above := bisect_right(anchors, start, key=_start):
        above = bisect_left(anchors, anchors[above - 1].start, key=_start)
    names: dict[int, str] = {}
    for anchor in anchors[above : bisect_left(anchors, end, key=_start)]:
        names.setdefault(max(anchor.start - start, 0), anchor.name)
    return tuple(map(Anchor._make, names.items()))
