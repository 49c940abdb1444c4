"""Follows a list, a table or a run of entries past the end of its passage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from lmm_agent.knowledge.answers.excerpts import Excerpt, excerpt_of, first_sentence
from lmm_agent.knowledge.answers.extent import Quote
from lmm_agent.knowledge.layout import Block, BlockKind
from lmm_agent.knowledge.outline import PASSAGE_CHARS
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.snapshot import Snapshot

MOST_PASSAGES = 24
"""A list is followed through this many further passages."""

_WHOLE_ENTRIES_CHARS = 900  # longer entries are cut to their first sentences
_SHOWN = (BlockKind.CODE, BlockKind.HEADER_ROW, BlockKind.ROW)


def rest_of(quote: Quote, snapshot: Snapshot) -> list[Excerpt]:
    """What the quote introduces or leaves unfinished, from the passages after its own."""
    if not quote.runs_on:
        return []
    last = quote.parts[-1]
    lead_in = quote.listed[0].previous if quote.listed else last
    level = lead_in.level if lead_in else last.level - 1
    passages = list(_listed(last.setting.passage, level, snapshot))
    if last.kind is BlockKind.CODE and len(last.text) > PASSAGE_CHARS // 2:
        return []  # a long listing is no step of an answer
    if not last.query.question.wants_list:  # a table is no part of an explanation
        passages = list(takewhile(lambda one: one[1][-1].kind is not BlockKind.ROW, passages))
    if (
        not passages
        and last.segment.is_label
        and (reply := snapshot.neighbour(last.setting.passage))
    ):
        return [excerpt_of(reply, reply.blocks[:1])] if reply.gap is not None else []
    if sum(blocks[-1].end for _, blocks in passages) <= _WHOLE_ENTRIES_CHARS:
        return [excerpt_of(*one) for one in passages]
    depth = len(last.setting.passage.entries)
    return [
        first_sentence(passage) if len(passage.entries) > depth else excerpt_of(passage, blocks)
        for passage, blocks in passages
        if len(passage.entries) == depth or (passage.opens and len(passage.entries) == depth + 1)
    ]


def _listed(
    passage: Passage, level: int, snapshot: Snapshot
) -> Iterator[tuple[Passage, Sequence[Block]]]:
    for _ in range(MOST_PASSAGES):
        following = snapshot.neighbour(passage)
        if following is None or following.gap is None:
            return
        passage = following
        blocks = list(takewhile(lambda b: _is_listed(b, level), passage.blocks))
        if blocks:
            yield passage, blocks
        if len(blocks) < len(passage.blocks):
            return


def _is_listed(block: Block, level: int) -> bool:
    return block.level > level or (block.kind in _SHOWN and block.level == level)
