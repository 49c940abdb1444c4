"""The entries of an FAQ whose paragraphs are labelled "Q:" and "A:", in any format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from lmm_agent.knowledge.layout import Block, BlockKind
from lmm_agent.knowledge.readers.content import Content, trimmed

_QUESTION = re.compile(r"[*_]{0,2}(?:Q|Question) ?\d{0,3}(?::|\.(?=[^?\n]{0,300}\?))[*_]{0,2}\s")
_ANSWER = re.compile(r"[*_]{0,2}(?:A|Answer) ?\d{0,3}[:.][*_]{0,2}\s")
_LABEL = re.compile(
    rf"(?:(?<=\n)[ \t]*+|(?<=[.?!*] ))(?:(?P<question>{_QUESTION.pattern})|{_ANSWER.pattern})"
)
_PROSE = (BlockKind.PARAGRAPH, BlockKind.TERM)


def with_questions(content: Content) -> Content:
    """Each labelled question becomes a term, whose entry runs to the next one or to a heading."""
    text, blocks = content.text, content.layout.blocks
    if not any(_asks(text, block) for block in blocks):
        return content
    parts = [part for block in blocks for part in _split(text, block)]
    return replace(content, layout=replace(content.layout, blocks=tuple(_nested(text, parts))))


def is_labelled(words: str) -> bool:
    """Whether they open as a question of such an FAQ, which a reader should leave a paragraph."""
    return bool(_QUESTION.match(words.lstrip()))


def _asks(text: str, block: Block) -> bool:
    return block.kind in _PROSE and bool(_QUESTION.match(text, block.start, block.end))


def _split(text: str, block: Block) -> Iterator[Block]:
    """A paragraph may hold several questions and answers. An answer only follows a question."""
    start, is_asking = block.start, _asks(text, block)
    if block.kind is BlockKind.PARAGRAPH and (is_asking or _ANSWER.match(text, start, block.end)):
        for label in _LABEL.finditer(text, start + 1, block.end):
            if label["question"] or is_asking:
                yield from trimmed(text, block.kind, start, label.start(), block.level)
                start, is_asking = label.start(), bool(label["question"])
    yield from trimmed(text, block.kind, start, block.end, block.level)


def _nested(text: str, blocks: list[Block]) -> Iterator[Block]:
    depth = shift = 0
    for block in blocks:
        if block.kind is BlockKind.HEADING or block.level + shift < depth:
            depth = shift = 0
        if not _asks(text, block):
            yield block._replace(level=block.level + shift)
            continue
        shift = int(block.kind is not BlockKind.TERM)
        depth = block.level + shift
        # With no label on the answer, it starts after the question mark.
        mark = re.search(r"\?[*_]{0,2}(?=\s+[^?]*+\Z)", text[block.start : block.end])
        end = block.start + mark.end() if mark else block.end
        yield Block(BlockKind.TERM, block.start, end, depth)
        yield from trimmed(text, BlockKind.PARAGRAPH, end, block.end, depth)
