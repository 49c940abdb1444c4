"""Stretches of a passage, both as a reader sees them and as verbatim evidence."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.segments import PROSE
from lmm_agent.knowledge.layout import Block, BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.readable import readable
from lmm_agent.language.sentences import sentence_spans


class Excerpt(NamedTuple):
    """``text`` is the ``evidence`` without markup: prose unwrapped, a block to a line."""

    text: str
    evidence: Evidence


def excerpt_of(passage: Passage, blocks: Sequence[Block]) -> Excerpt:
    """Consecutive blocks of the passage."""
    seen = (readable(passage.text, block, passage.syntax).text for block in blocks)
    lines = (_as_read(passage, block, text) for block, text in zip(blocks, seen, strict=True))
    return Excerpt("\n".join(lines), passage.evidence(blocks[0].start, blocks[-1].end))


def first_sentence(passage: Passage, at: int = 0) -> Excerpt:
    """The opening of block ``at``. Terms bring the opening of their description."""
    blocks = passage.blocks
    end = next((i for i in range(at, len(blocks)) if blocks[i].kind is not BlockKind.TERM), None)
    if end is None or blocks[end].kind not in PROSE:
        return excerpt_of(passage, blocks[at : end and max(end, at + 1)] or blocks[at : at + 1])
    seen = readable(passage.text, blocks[end], passage.syntax)
    _, stop = next(iter(sentence_spans(seen.text)), (0, len(seen.text)))
    lines = [excerpt_of(passage, blocks[at:end]).text] if end > at else []
    text = "\n".join([*lines, _as_read(passage, blocks[end], seen.text[:stop])])
    return Excerpt(text, passage.evidence(blocks[at].start, seen.raw_span(0, stop)[1]))


def as_read(parts: Sequence[CandidateQuote]) -> str:
    """The text of consecutive candidates."""
    lines = []
    for block, group in groupby(parts, key=lambda part: part.block.block):
        first, *others = group
        text = first.block.text[first.start : (others or [first])[-1].end]
        lines.append(_as_read(first.setting.passage, block, text))
    return "\n".join(lines)


def _as_read(passage: Passage, block: Block, text: str) -> str:
    """``text`` is part of ``block``. Code loses its fences and its margin."""
    if block.kind is not BlockKind.CODE:
        return " ".join(text.split())
    margin = passage.text[: block.start].rpartition("\n")[2]
    rows = ((margin if margin.isspace() else "") + text).splitlines()
    kept = (row for row in rows if not row.lstrip().startswith(("```", "~~~")))
    return textwrap.dedent("\n".join(kept)).strip("\n")
