"""A passage cut into sentences, rows and code blocks, and all about them that no question changes.

The passages that were read last are kept, by their content, so a changed one is never stale.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.readable import Readable, readable
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import AMOUNTS, MOMENTS, Span, SpanKind, annotate
from lmm_agent.language.names import name_spans
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import Token, searchable, tokenize

PROSE = (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.TERM)

Terms = frozenset[str]

_PASSAGES_KEPT = 256
_LONGEST_LABEL = 60
_LONGEST_WHOLE_ROW = 240
_STATEMENT = re.compile(r"[.!。][\"'”)\]]*$|: \S| (?:is|are) ")
_FIGURES = AMOUNTS | MOMENTS | {SpanKind.FREQUENCY}
_NOTHING: Terms = frozenset()


@dataclass(eq=False)
class Segment:
    """``block.text[start:end]``, with its terms and those of its whole block.

    ``label`` has the terms of its header row, or of the line that introduces it. ``row_name`` has
    those of the first cell, if it is a later sentence of a long row.
    """

    block: Readable
    start: int
    end: int
    text: str
    terms: Terms
    block_terms: Terms
    label: Terms = _NOTHING
    row_name: Terms = _NOTHING

    @property
    def is_whole_block(self) -> bool:
        return len(self.text) >= len(self.block.text.strip())

    @property
    def is_label(self) -> bool:
        """Whether it is a line that names what follows: a caption, a question of an FAQ."""
        kind = self.block.block.kind
        if self.text.endswith("?"):
            return kind in PROSE and self.end >= len(self.block.text.rstrip())
        if kind is not BlockKind.PARAGRAPH:
            return kind is BlockKind.TERM
        is_line = len(self.text) <= _LONGEST_LABEL and self.is_whole_block
        return is_line and not _STATEMENT.search(self.text)

    @property
    def introduces(self) -> bool:
        """Whether what follows is needed to complete it."""
        return self.text.endswith(":") or self.is_label

    @cached_property
    def is_aside(self) -> bool:
        """Whether it points elsewhere or illustrates: "For details, see ...", "For example"."""
        opening, after_comma = _asides()
        return bool(opening.match(self.text) or after_comma.search(self.text))

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """The folded words of its tokens."""
        return frozenset([token.word for token in self.tokens])

    @cached_property
    def gaps(self) -> list[str]:
        """The characters before each token, and after the last."""
        text, tokens = self.text.replace("\n", " "), self.tokens
        starts = [0, *[token.end for token in tokens]]
        ends = [*[token.start for token in tokens], len(text)]
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    @cached_property
    def figures(self) -> list[Span]:
        """Its amounts, dates and frequencies, in every reading."""
        return annotate(self.text, self.tokens, kinds=_FIGURES)

    @cached_property
    def names(self) -> list[range]:
        """Its proper names, as ranges of tokens."""
        return name_spans(self.text, self.tokens)


class Segmented(NamedTuple):
    """A passage's ``segments``, and its ``text`` with plain spacing.

    ``place`` has the terms of its file's name, ``context`` also those of its title, headings and
    entries, and ``terms`` all that it has.
    """

    text: str
    segments: list[Segment]
    place: Terms
    context: Terms
    terms: Terms


@lru_cache(maxsize=_PASSAGES_KEPT)
def segmented(passage: Passage) -> Segmented:
    """The result is shared, so callers leave it unchanged."""
    segments = list(_segments(passage))
    place, header = label_terms(passage.place), label_terms(passage.header)
    _give_labels(segments, header, min(b.level for b in passage.blocks) if passage.entries else 0)
    context = place | label_terms(passage.context)
    terms = context.union(header, *[one.terms for one in segments])
    return Segmented(" ".join(passage.text.split()), segments, place, context, terms)


def _terms(text: str) -> Terms:
    return frozenset(searchable(text).split())


label_terms = lru_cache(maxsize=1 << 10)(_terms)
"""The searchable terms of a title, a heading or another short text that many passages share."""


def _segments(passage: Passage) -> Iterator[Segment]:
    """An entry's terms are context, unless they are all that it has."""
    described = [block for block in passage.blocks if block.kind is not BlockKind.TERM]
    for block in described or passage.blocks:
        seen = readable(passage.text, block, passage.syntax)
        text, is_row = seen.text, block.kind is BlockKind.ROW
        if block.kind in PROSE or (is_row and len(text) > _LONGEST_WHOLE_ROW):
            spans = sentence_spans(text)
        else:
            spans = [(0, len(text))] if text.strip() else []
        terms = [_terms(text[start:end]) for start, end in spans]
        whole = terms[0] if len(terms) == 1 else _NOTHING.union(*terms)
        for (start, end), own in zip(spans, terms, strict=True):
            segment = Segment(seen, start, end, text[start:end], own, whole)
            if start and is_row:
                segment.row_name = label_terms(text.strip(" |").partition("|")[0])
            yield segment


def _give_labels(segments: list[Segment], label: Terms, depth: int) -> None:
    """A label covers the paragraph that it names, and the list, table or code that follows."""
    described = 0
    for number, segment in enumerate(segments):
        block = segment.block.block
        is_paragraph = block.kind is BlockKind.PARAGRAPH and block.level <= depth
        if is_paragraph and number > described and segment.block is not segments[number - 1].block:
            label = _NOTHING
        segment.label = label
        if block.kind is BlockKind.HEADER_ROW or (is_paragraph and segment.introduces):
            label, described = segment.terms, number + segment.is_label


@cache
def _asides() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """At the start and after a comma. One pattern for both would be tried at every character."""
    phrases = "|".join(wordlists.phrases(wordlists.grammar("answers")["cues"]["aside"]))
    return re.compile(rf"\W*(?i:{phrases})\b"), re.compile(rf", (?i:{phrases})\b")
