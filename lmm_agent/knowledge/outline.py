"""Groups the blocks of a document into runs that lie in one section and one entry."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lmm_agent.knowledge.layout import Block, BlockKind, Layout
from lmm_agent.knowledge.readable import readable
from lmm_agent.language.sentences import sentence_spans

PASSAGE_CHARS = 900
"""Blocks are gathered until a run is about this long."""

LONGEST_BLOCK_CHARS = 2_000
"""A longer block is cut, between sentences where it has any."""

LONGEST_LABEL_CHARS = 300

_OPENS_ENTRY = (BlockKind.TERM, BlockKind.ITEM)


class BlockGroup(NamedTuple):
    """Blocks, with the ``headings`` above them and the terms of the ``entries`` around them."""

    headings: tuple[str, ...]
    entries: tuple[str, ...]
    blocks: list[Block]


def runs_of(text: str, layout: Layout) -> Iterator[BlockGroup]:
    """The runs in order. An entry's first run begins with its terms."""
    headings: list[tuple[int, str]] = []
    entries: list[tuple[int, str]] = []
    run = BlockGroup((), (), [])
    blocks = layout.blocks
    for index, block in enumerate(blocks):
        if block.kind is BlockKind.HEADING:
            outer = (heading for heading in headings if heading[0] < block.level)
            headings, entries = [*outer, (block.level, _label(text, layout, [block]))], []
        elif not _goes_on_naming(blocks, index):
            entries = _entries_at(text, layout, index, entries)
        place = _names(headings), _names(entries)
        opens = block.kind in (BlockKind.HEADING, BlockKind.TERM)
        if place != run[:2] or (opens and not _goes_on_naming(blocks, index)):
            if run.blocks:
                yield run
            run = BlockGroup(*place, [])
        if block.kind is BlockKind.HEADING and not _heads_nothing(blocks, index):
            continue
        for piece in _pieces(text, block):
            if run.blocks and _is_full(text, run.blocks, piece):
                yield run
                run = BlockGroup(*place, [])
            run.blocks.append(piece)
    if run.blocks:
        yield run


def _names(labels: list[tuple[int, str]]) -> tuple[str, ...]:
    return tuple([name for _, name in labels]) if labels else ()


def _goes_on_naming(blocks: Sequence[Block], index: int) -> bool:
    block, before = blocks[index], blocks[index - 1]
    return (
        bool(index) and block.kind is before.kind is BlockKind.TERM and block.level == before.level
    )


def _entries_at(
    text: str, layout: Layout, index: int, entries: list[tuple[int, str]]
) -> list[tuple[int, str]]:
    """The entries that are open at this block, given those that were open before it."""
    block = layout.blocks[index]
    deepest = block.level - (block.kind in _OPENS_ENTRY)
    kept = [entry for entry in entries if entry[0] <= deepest]
    if block.kind is not BlockKind.TERM:
        return kept
    end = index + 1
    while end < len(layout.blocks) and _goes_on_naming(layout.blocks, end):
        end += 1
    return [*kept, (block.level, _label(text, layout, layout.blocks[index:end]))]


def _label(text: str, layout: Layout, blocks: Sequence[Block]) -> str:
    names = (" ".join(readable(text, block, layout.syntax).text.split()) for block in blocks)
    return "\n".join(names)[:LONGEST_LABEL_CHARS]


def _heads_nothing(blocks: Sequence[Block], index: int) -> bool:
    """Such a heading would be context for no passage, so it becomes one itself."""
    following = blocks[index + 1 : index + 2]
    return all(b.kind is BlockKind.HEADING and b.level <= blocks[index].level for b in following)


def _is_full(text: str, run: list[Block], block: Block) -> bool:
    last = run[-1]
    introduced = text[last.end - 1] in ":?" or last.kind in (BlockKind.HEADER_ROW, BlockKind.TERM)
    belongs = introduced or block.kind is BlockKind.CODE
    if last.kind is BlockKind.TERM and block.kind is not BlockKind.TERM:
        return False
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
