"""A block without its inline markup, and the way back to the offsets of the raw text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from lmm_agent.knowledge.layout import Block, BlockKind, Syntax
from lmm_agent.knowledge.markup import markup_spans


class Readable(NamedTuple):
    """``text`` is made of stretches of the raw text.

    Stretch ``i`` begins at ``starts[i]`` here and at ``raw_starts[i]`` there.
    """

    text: str
    block: Block
    starts: list[int]
    raw_starts: list[int]

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        """The raw offsets of ``text[start:end]``, taking in the markup that touches it."""
        first = max(bisect_left(self.starts, start) - 1, 0)
        last = bisect_right(self.starts, end) - 1
        return (
            self.raw_starts[first] + start - self.starts[first] if start else self.block.start,
            self.raw_starts[last] + end - self.starts[last],
        )


def readable(text: str, block: Block, syntax: Syntax) -> Readable:
    """What a reader sees of one block of ``text``."""
    raw = text[block.start : block.end]
    hidden = () if block.kind is BlockKind.CODE else markup_spans(raw, syntax)
    pieces, starts, raw_starts = [], [], []
    length = kept_from = 0
    for start, end in (*hidden, (len(raw), len(raw))):
        pieces.append(raw[kept_from:start])
        starts.append(length)
        raw_starts.append(block.start + kept_from)
        length += start - kept_from
        kept_from = end
    return Readable("".join(pieces), block, starts, raw_starts)
