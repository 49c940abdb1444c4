"""Cuts a document into passages: runs of blocks under one heading, with exact offsets."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.layout import Block, BlockKind, Layout, Syntax
from lmm_agent.knowledge.readable import readable
from lmm_agent.knowledge.readers import SUFFIXES
from lmm_agent.knowledge.readers.plain import plain_layout
from lmm_agent.language.sentences import sentence_spans

PASSAGE_CHARS = 900
"""Blocks are gathered until a passage is about this long."""

LONGEST_BLOCK_CHARS = 2_000
"""A longer block is cut, between sentences where it has any."""

_LONGEST_CONTEXT_CHARS = 300


class Passage(NamedTuple):
    """``text`` is the document's text from ``start`` on; ``blocks`` hold offsets into ``text``.

    ``number`` counts the passages of a document from 0. ``headings`` lead from the outermost
    heading to the nearest. ``header`` is the header row of a table that began in an earlier
    passage. ``page`` is 0 in a format without pages; ``page_starts`` are offsets into ``text``.
    """

    source: str
    number: int
    title: str
    headings: tuple[str, ...]
    header: str
    start: int
    text: str
    blocks: tuple[Block, ...]
    syntax: Syntax
    line: int
    page: int
    page_starts: tuple[int, ...]

    @property
    def context(self) -> str:
        """The words that say what the passage is about, though they stand outside it."""
        return "\n".join(dict.fromkeys((self.title, *self.headings)))

    @property
    def place(self) -> str:
        """The names of its file and of the folder that holds it, which say so more loosely."""
        *folders, name = self.source.replace("\\", "/").split("/")
        stem, _, suffix = name.rpartition(".")
        return " ".join([*folders[-1:], stem]) if f".{suffix.lower()}" in SUFFIXES else ""

    def readable_text(self) -> str:
        """The passage as a reader sees it, a block to a line."""
        if self.syntax is Syntax.PLAIN:
            return self.text
        return "\n".join(readable(self.text, block, self.syntax).text for block in self.blocks)

    def evidence(self, start: int = 0, end: int | None = None) -> Evidence:
        """Quote ``text[start:end]``, with its place in the document."""
        quote = self.text[start:end]
        return Evidence(
            self.source,
            quote,
            self.start + start,
            self.start + start + len(quote),
            page=self.page + bisect_right(self.page_starts, start) if self.page else None,
            line=None if self.page else self.line + self.text.count("\n", 0, start),
            section=self.headings[-1] if self.headings else "",
        )


def passages_of(document: Document) -> Iterator[Passage]:
    """The passages of a document in order. They never overlap or cross a heading."""
    text = document.text
    layout = document.layout or plain_layout(text)
    title = document.title[:_LONGEST_CONTEXT_CHARS]
    line, counted, header = 1, 0, ""
    for number, (headings, blocks) in enumerate(_groups(text, layout)):
        start, end = blocks[0].start, blocks[-1].end
        line += text.count("\n", counted, start)
        counted = start
        page = bisect_right(layout.pages, start)
        turns = layout.pages[page : bisect_right(layout.pages, end)]
        yield Passage(
            document.id,
            number,
            title,
            headings,
            header if blocks[0].kind is BlockKind.ROW else "",
            start,
            text[start:end],
            tuple(Block(b.kind, b.start - start, b.end - start, b.level) for b in blocks),
            layout.syntax,
            line,
            page,
            tuple(turn - start for turn in turns),
        )
        for block in blocks:
            if block.kind is BlockKind.HEADER_ROW:
                header = readable(text, block, layout.syntax).text
            elif block.kind is not BlockKind.ROW:
                header = ""


def _groups(text: str, layout: Layout) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """Runs of blocks, each with the headings above it."""
    above: list[tuple[int, str]] = []
    headings: tuple[str, ...] = ()
    run: list[Block] = []
    for index, block in enumerate(layout.blocks):
        is_heading = block.kind is BlockKind.HEADING
        if is_heading:
            if run:
                yield headings, run
            words = readable(text, block, layout.syntax).text.strip()[:_LONGEST_CONTEXT_CHARS]
            above = [*(h for h in above if h[0] < block.level), (block.level, words)]
            headings, run = tuple(words for _, words in above), []
            if not _heads_nothing(layout.blocks, index):
                continue
        for piece in _pieces(text, block):
            if run and _is_full(text, run, piece):
                yield headings, run
                run = []
            run.append(piece)
    if run:
        yield headings, run


def _heads_nothing(blocks: Sequence[Block], index: int) -> bool:
    """Such a heading would be context for no passage, so it becomes one itself."""
    following = blocks[index + 1 : index + 2]
    return all(b.kind is BlockKind.HEADING and b.level <= blocks[index].level for b in following)


def _is_full(text: str, run: list[Block], block: Block) -> bool:
    last = run[-1]
    introduced = text[last.end - 1] in ":?" or last.kind is BlockKind.HEADER_ROW
    belongs = introduced or block.kind is BlockKind.CODE
    return block.end - run[0].start > (LONGEST_BLOCK_CHARS if belongs else PASSAGE_CHARS)


def _pieces(text: str, block: Block) -> Iterator[Block]:
    if block.end - block.start <= LONGEST_BLOCK_CHARS:
        yield block
        return
    ends = [block.start + end for _, end in sentence_spans(text[block.start : block.end])]
    start = block.start
    while start < block.end:
        end = _cut(text, start, block.end, [] if block.kind is BlockKind.CODE else ends)
        piece = text[start:end]
        if stripped := piece.strip():
            first = end - len(piece.lstrip())
            yield block._replace(start=first, end=first + len(stripped))
        start = end


def _cut(text: str, start: int, end: int, sentence_ends: list[int]) -> int:
    """Where the piece that begins at ``start`` ends: after a sentence, a line, or a word."""
    limit = start + LONGEST_BLOCK_CHARS
    if end <= limit:
        return end
    near = start + PASSAGE_CHARS
    after = bisect_right(sentence_ends, near)
    candidates = [*sentence_ends[after : after + 1], *(text.find(c, near, limit) for c in "\n ")]
    return next((at for at in candidates if near <= at <= limit), limit)
