"""From elements to headings, paragraphs, entries, items, rows and code."""

from __future__ import annotations

import sys

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import ContentBuilder
from lmm_agent.knowledge.readers.grid import GridCell
from lmm_agent.knowledge.readers.html.elements import (
    BLOCKS,
    HEADINGS,
    LISTS,
    Element,
    text_of,
)
from lmm_agent.knowledge.readers.html.entries import (
    anchor_of,
    is_callout,
    is_term,
    run_in_term,
    target_of,
)
from lmm_agent.knowledge.readers.numerals import numeral

_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


def write_blocks(root: Element, builder: ContentBuilder) -> None:
    _Writer(builder).write(root)


def _number(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


class _Writer:
    """Gathers inline text, and writes it out as a block wherever a browser would end one."""

    def __init__(self, builder: ContentBuilder) -> None:
        self.builder = builder
        self.inline: list[str] = []
        self.marker = ""
        self.next_numbers: list[int | None] = []

    def write(self, element: Element) -> None:
        self._flush()
        self._mark(element)
        tag, depth = element.tag, len(self.next_numbers)
        if tag in HEADINGS and not is_callout(element):
            self._whole(element, BlockKind.HEADING, int(tag[1]))
        elif tag == "pre":
            self.builder.add(BlockKind.CODE, text_of(element), depth)
        elif tag == "dt":
            self._whole(element, BlockKind.TERM, depth or 1)
        elif tag == "p" and not depth and (end := run_in_term(element)):
            for inner in element.iterdescendants():
                self._mark(inner)
            text = text_of(element)
            self.builder.add_entry(text[:end], text[end:], 1)
        elif tag == "table" and _holds_data(element):
            self._table(element)
        elif tag in LISTS:
            self.next_numbers.append(_number(element, "start") if tag == "ol" else None)
            self._contents(element)
            self.next_numbers.pop()
        elif tag == "li" and depth:
            self.marker = self._next_marker(element)
            self._contents(element)
            self.marker = ""
        else:
            self._contents(element)

    def _next_marker(self, item: Element) -> str:
        if (number := self.next_numbers[-1]) is None:
            return "-"
        number = _number(item, "value", number)
        self.next_numbers[-1] = number + 1
        style = item.get("type") or item.getparent().get("type")
        return f"{numeral(number, _NUMERALS.get(style, 'decimal'))}."

    def _whole(self, element: Element, kind: BlockKind, level: int) -> None:
        for inner in element.iterdescendants():
            self._mark(inner)
        self.builder.add(kind, text_of(element), level)

    def _mark(self, element: Element) -> None:
        if name := anchor_of(element):
            self.builder.anchor(name)
        if target := target_of(element):
            self.builder.link(text_of(element), target)

    def _contents(self, element: Element) -> None:
        depth = len(self.next_numbers)
        self._gather(element, depth)
        self._flush()
        del self.next_numbers[depth:]

    def _gather(self, element: Element, depth: int) -> None:
        """An entry that a paragraph opens runs to the next, to a heading or to the block's end."""
        self.inline.append(element.text or "")
        for child in element:
            if child.tag == "p" and not self.marker and is_term(child):
                self._flush()
                self._mark(child)
                self.next_numbers[depth:] = [None]
                self._whole(child, BlockKind.TERM, depth + 1)
            elif child.tag in BLOCKS:
                if child.tag in HEADINGS:
                    self._flush()
                    del self.next_numbers[depth:]
                self.write(child)
            elif child.tag != "br":
                self._mark(child)
                self._gather(child, depth)
            elif (child.tail or "").strip() or getattr(child.getnext(), "tag", "") != "br":
                self.inline.append(" ")
            else:  # Two breaks in a row end a paragraph.
                self._flush()
            self.inline.append(child.tail or "")

    def _flush(self) -> None:
        text, depth = "".join(self.inline), len(self.next_numbers)
        self.inline.clear()
        if not any(map(str.isalnum, text)):
            return
        if self.marker:
            self.builder.add(BlockKind.ITEM, f"{self.marker} {text}", depth)
        else:
            self.builder.add(BlockKind.PARAGRAPH, text, depth)
        self.marker = ""

    def _table(self, table: Element) -> None:
        for caption in table.iterchildren("caption"):
            self.write(caption)
        rows = ([_cell(cell) for cell in cells] for cells in _rows(table))
        self.builder.add_table(rows, level=len(self.next_numbers))


def _cell(cell: Element) -> GridCell:
    is_header = cell.tag == "th" or cell.getparent().getparent().tag == "thead"
    rows = _number(cell, "rowspan") or sys.maxsize  # 0 means to the end.
    return GridCell(text_of(cell), _number(cell, "colspan"), rows, is_header)


def _rows(table: Element) -> list[list[Element]]:
    """The rows as they are shown. A footer may be written before the body."""
    rows = sorted(table.xpath("tr | */tr"), key=lambda row: row.getparent().tag == "tfoot")
    return [cells for row in rows if (cells := row.xpath("td | th"))]


def _holds_data(table: Element) -> bool:
    """Tell a table of data from one that only places things on the page."""
    if table.get("role") == "presentation" or table.xpath(".//table | .//h1 | .//h2 | .//h3"):
        return False
    rows = _rows(table)
    if all(len(cells) < 2 for cells in rows):
        return False
    return table.find(".//th") is not None or (
        len(rows) > 1 and not table.xpath(".//pre | .//p[3]")
    )
