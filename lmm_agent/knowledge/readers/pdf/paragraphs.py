"""From lines to headings, paragraphs, items, tables and code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import Content, ContentBuilder
from lmm_agent.knowledge.readers.hyphens import Spelling
from lmm_agent.knowledge.readers.pdf.entries import with_terms
from lmm_agent.knowledge.readers.pdf.lines import PrintedLine
from lmm_agent.knowledge.readers.pdf.tables import stretches
from lmm_agent.knowledge.readers.plain import BULLET, CLAUSE, SENTENCE_END

_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HEADING_SCALE = 1.12
_MAX_HEADING_CHARS = 120
_GLYPH_WIDTH = 0.6
_MAX_INDENT = 32
_PARAGRAPH_GAP = 1.2
"""A step down of this many times the usual one starts a new block."""


def assemble(lines: list[PrintedLine], *, page_count: int, title: str) -> Content:
    """One text for the whole file. A paragraph may run on over a column or a page."""
    house, builder = _House(lines), ContentBuilder()
    page_starts: dict[int, int] = {}
    for stretch, rows in stretches(lines):
        if rows:
            page_starts.setdefault(stretch[0].page, builder.offset)
            builder.add_table(rows)
            continue
        for run in house.runs(with_terms(stretch, house.body_size)):
            kind, level = house.classify(run)
            offset, pieces = builder.offset, list(house.pieces(run, kind))
            for line, piece in zip(run, pieces, strict=True):
                page_starts.setdefault(line.page, offset)
                offset += len(piece)
            builder.add(kind, "".join(pieces), level)
    content = builder.build(title=title)
    starts = [len(content.text)]
    for page in reversed(range(page_count)):  # A page without text starts where the next does.
        starts.append(page_starts.get(page, starts[-1]))
    return replace(content, layout=replace(content.layout, pages=tuple(starts[:0:-1])))


class _House:
    """A document's habits: its body type, its line spacing and how it spells its words."""

    def __init__(self, lines: list[PrintedLine]) -> None:
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self.body_size = max(sizes, key=sizes.__getitem__, default=1.0)
        self.heading_sizes = sorted(
            (size for size in sizes if size >= _HEADING_SCALE * self.body_size), reverse=True
        )
        steps = Counter(
            round((above.baseline - below.baseline) / below.size, 1)
            for above, below in pairwise(lines)
            if below.text[0].islower() and 0 < above.baseline - below.baseline < 3 * below.size
        )
        self.leading = max(steps, key=steps.__getitem__, default=1.3)
        self.typewritten = sum(line.fixed_width for line in lines) > 0.8 * len(lines)
        self.entry_margins: list[float] = []
        self.term: PrintedLine | None = None
        self.spelling = Spelling(line.text for line in lines)

    def runs(self, lines: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
        """The lines of each block in turn."""
        run = lines[:1]
        for line in lines[1:]:
            if self._starts_block(line, run):
                yield run
                run = []
            run.append(line)
        yield run

    def _starts_block(self, line: PrintedLine, run: list[PrintedLine]) -> bool:
        above = run[-1]
        if abs(line.size - above.size) > 0.1 * line.size and not line.fixed_width:
            return True
        finished = SENTENCE_END.search(above.text[-4:]) is not None
        runs_on = not finished and line.text[0].islower()
        step = (above.baseline - line.baseline) / line.size
        new_column = line.page != above.page or step < -1
        apart = not new_column and step > _PARAGRAPH_GAP * self.leading
        if line.is_term or above.is_term:
            return True
        if self._is_code(run[0]) and self._is_code(above):
            return not self._is_code(line) and (apart or not runs_on or len(run) > 1)
        is_entry = (above.is_filled_in or line.is_filled_in) and not runs_on
        if apart or is_entry or (self._is_code(line) and above.text.endswith(":")):
            return True
        short = _stopped_short(line, run, new_column)
        if bullet := BULLET.match(line.text):
            return finished or short or bullet["number"] is None or bool(BULLET.match(run[0].text))
        if CLAUSE.match(line.text) and (finished or short):
            return True
        if runs_on:
            return False
        indented = line.left - above.left > 0.8 * line.size and not (
            BULLET.match(above.text) or CLAUSE.match(above.text)
        )
        if line.size in self.heading_sizes and not finished:
            return new_column
        return short or line.bold != above.bold or (finished and (indented or new_column))

    def _is_code(self, line: PrintedLine) -> bool:
        return line.fixed_width and not self.typewritten

    def classify(self, run: list[PrintedLine]) -> tuple[BlockKind, int]:
        """The kind and level of each block in turn. An entry lasts while its text is indented."""
        first = run[0]
        kind, level = (BlockKind.TERM, 0) if first.is_term else self._kind(run)
        term, self.term = self.term, first if first.is_term else None
        if term and term.baseline == first.baseline and SENTENCE_END.search(term.text):
            self.entry_margins.pop()  # A run-in term names its paragraph alone.
            return kind, len(self.entry_margins) + 1
        left = first.left if term else min(line.left for line in run)
        margins = [margin for margin in self.entry_margins if margin + 1 < left]
        self.entry_margins = [] if kind is BlockKind.HEADING else margins
        self.entry_margins += [left] if first.is_term else []
        return kind, level + len(self.entry_margins)

    def _kind(self, run: list[PrintedLine]) -> tuple[BlockKind, int]:
        first, text = run[0], " ".join(line.text for line in run)
        if all(map(self._is_code, run)):
            return BlockKind.CODE, 0
        if len(text) <= _MAX_HEADING_CHARS and text[-1] not in ".,;" and _has_word(text):
            if first.size in self.heading_sizes:
                return BlockKind.HEADING, self.heading_sizes.index(first.size) + 1
            if len(run) == 1 and first.bold and ":" not in text:
                return BlockKind.HEADING, len(self.heading_sizes) + 1
        return (
            (BlockKind.ITEM, 1)
            if BULLET.match(text) or CLAUSE.match(text)
            else (BlockKind.PARAGRAPH, 0)
        )

    def pieces(self, run: list[PrintedLine], kind: BlockKind) -> Iterator[str]:
        """Each line's text, with whatever joins it to the next."""
        for line, following in pairwise(run):
            text = line.text
            if kind is BlockKind.CODE:
                indent = round((following.left - run[0].left) / (_GLYPH_WIDTH * following.size))
                yield text + "\n" + " " * min(indent, _MAX_INDENT)
            elif _UNSPACED_SCRIPT.match(text[-1]) and _UNSPACED_SCRIPT.match(following.text):
                yield text
            else:
                yield self.spelling.joined(text, following.text)
        yield run[-1].text


def _has_word(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 1


def _stopped_short(line: PrintedLine, run: list[PrintedLine], new_column: bool) -> bool:
    """Whether the first word of ``line`` would have fitted on the line above."""
    above = run[-1]
    width = line.right - line.left
    edge = max(above.left + width if new_column else line.right, *(r.right for r in run[-3:]))
    first_word = width * (len(line.text.split()[0]) + 1) / len(line.text)
    return edge - above.right > first_word + 2 * line.size
