"""From lines to headings, paragraphs, items, tables and code."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import Content, ContentBuilder, is_term
from lmm_agent.knowledge.readers.grid import Cell
from lmm_agent.knowledge.readers.hyphens import Spelling
from lmm_agent.knowledge.readers.pdf.lines import Line
from lmm_agent.knowledge.readers.plain import BULLET, SENTENCE_END

_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HEADING_SCALE = 1.12
_MAX_HEADING_CHARS = 120
_GLYPH_WIDTH = 0.6
_MAX_INDENT = 32
_PARAGRAPH_GAP = 1.2
"""A step down of this many times the usual one starts a new block."""


def assemble(lines: list[Line], *, page_count: int, title: str) -> Content:
    """One text for the whole file. A paragraph may run on over a column or a page."""
    house, builder = _House(lines), ContentBuilder()
    page_starts: dict[int, int] = {}
    for is_table, stretch in _stretches(lines):
        if is_table:
            page_starts.setdefault(stretch[0].page, builder.offset)
            builder.add_table([Cell(cell.text) for cell in line.cells] for line in stretch)
            continue
        runs = list(house.runs(stretch))
        for run, following in zip(runs, [*runs[1:], None], strict=True):
            kind, level = house.classify(run, following)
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


def _stretches(lines: list[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Split the lines into tables, each on one page, and the text between them."""
    table_of: dict[int, int] = {}
    for index, (above, below) in enumerate(pairwise(lines)):
        if _are_rows(above, below):
            table_of[index + 1] = table_of.setdefault(index, index)
    for table, indices in groupby(range(len(lines)), key=table_of.get):
        yield table is not None, [lines[index] for index in indices]


def _are_rows(above: Line, below: Line) -> bool:
    """Two lines are rows of a table if their gaps line up."""
    if above.page != below.page or not 1 < len(above.cells) == len(below.cells):
        return False
    if BULLET.match(above.text) or above.fixed_width or above.size > _HEADING_SCALE * below.size:
        return False
    columns = zip(above.cells, below.cells, strict=True)
    return all(
        max(cell.right for cell in first) < min(cell.left for cell in second)
        for first, second in pairwise(columns)
    )


class _House:
    """A document's habits: its body type, its line spacing and how it spells its words."""

    def __init__(self, lines: list[Line]) -> None:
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
        self.entry_margin = math.inf
        self.spelling = Spelling(line.text for line in lines)

    def runs(self, lines: list[Line]) -> Iterator[list[Line]]:
        """The lines of each block in turn."""
        run = lines[:1]
        for line in lines[1:]:
            if self._starts_block(line, run):
                yield run
                run = []
            run.append(line)
        yield run

    def _starts_block(self, line: Line, run: list[Line]) -> bool:
        above = run[-1]
        if abs(line.size - above.size) > 0.1 * line.size and not line.fixed_width:
            return True
        finished = SENTENCE_END.search(above.text[-4:]) is not None
        runs_on = not finished and line.text[0].islower()
        step = (above.baseline - line.baseline) / line.size
        new_column = line.page != above.page or step < -1
        apart = not new_column and step > _PARAGRAPH_GAP * self.leading
        if len(run) == 1 and self._names(above, line):
            return True
        if self._is_code(run[0]) and self._is_code(above):
            return not self._is_code(line) and (apart or not runs_on or len(run) > 1)
        is_entry = (above.is_filled_in or line.is_filled_in) and not runs_on
        if apart or is_entry or (self._is_code(line) and above.text.endswith(":")):
            return True
        short = _stopped_short(line, run, new_column)
        if bullet := BULLET.match(line.text):
            return finished or short or bullet["number"] is None or bool(BULLET.match(run[0].text))
        if runs_on:
            return False
        indented = line.left - above.left > 0.8 * line.size and not BULLET.match(above.text)
        if line.size in self.heading_sizes and not finished:
            return new_column
        return short or line.bold != above.bold or (finished and (indented or new_column))

    def _is_code(self, line: Line) -> bool:
        return line.fixed_width and not self.typewritten

    def classify(self, run: list[Line], following: list[Line] | None) -> tuple[BlockKind, int]:
        """The kind and level of each block in turn. An entry lasts while its text is indented."""
        if following and len(run) == 1 and self._names(run[0], following[0]):
            self.entry_margin = run[0].left
            return BlockKind.TERM, 1
        kind, level = self._kind(run)
        if kind is BlockKind.HEADING or min(line.left for line in run) < self.entry_margin + 1:
            self.entry_margin = math.inf
        return kind, level + (self.entry_margin < math.inf)

    def _names(self, line: Line, below: Line) -> bool:
        """Whether it is a term: a short line that stands out, with prose hanging just under it."""
        step, indent = line.baseline - below.baseline, below.left - line.left
        return (
            (line.bold or self._is_code(line))
            and not (below.bold or self._is_code(below) or BULLET.match(below.text))
            and line.page == below.page
            and line.size not in self.heading_sizes
            and 0 < step < 2.2 * line.size
            and 0.8 * line.size < indent < 6 * line.size
            and is_term(line.text)
        )

    def _kind(self, run: list[Line]) -> tuple[BlockKind, int]:
        first, text = run[0], " ".join(line.text for line in run)
        if all(map(self._is_code, run)):
            return BlockKind.CODE, 0
        if len(text) <= _MAX_HEADING_CHARS and text[-1] not in ".,;" and _has_word(text):
            if first.size in self.heading_sizes:
                return BlockKind.HEADING, self.heading_sizes.index(first.size) + 1
            if len(run) == 1 and first.bold and ":" not in text:
                return BlockKind.HEADING, len(self.heading_sizes) + 1
        return (BlockKind.ITEM, 1) if BULLET.match(text) else (BlockKind.PARAGRAPH, 0)

    def pieces(self, run: list[Line], kind: BlockKind) -> Iterator[str]:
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


def _stopped_short(line: Line, run: list[Line], new_column: bool) -> bool:
    """Whether the first word of ``line`` would have fitted on the line above."""
    above = run[-1]
    width = line.right - line.left
    edge = max(above.left + width if new_column else line.right, *(r.right for r in run[-3:]))
    first_word = width * (len(line.text.split()[0]) + 1) / len(line.text)
    return edge - above.right > first_word + 2 * line.size
