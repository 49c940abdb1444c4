"""From elements to headings, paragraphs, entries, items, rows and code."""

from __future__ import annotations

from collections.abc import Iterator

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import ContentBuilder, raised
from lmm_agent.knowledge.readers.html.elements import (
    BLOCKS,
    HEADINGS,
    LISTS,
    Element,
    length_of,
    text_of,
)
from lmm_agent.knowledge.readers.html.entries import anchor_of, is_callout, is_term, target_of

_MAX_SPAN = 50


def write_blocks(root: Element) -> ContentBuilder:
    for superscript in root.iter("sup"):
        for part in superscript.iter():
            if part.text and (digits := raised(part.text)) != part.text:
                part.text = digits
    writer = _Writer()
    writer.write(root)
    return writer.builder


def _number(element: Element, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 9 else 1


class _Writer:
    """Gathers inline text, and writes it out as a block wherever a browser would end one."""

    def __init__(self) -> None:
        self.builder = ContentBuilder()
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
        elif tag == "table" and _holds_data(element):
            self._table(element)
        elif tag in LISTS:
            self.next_numbers.append(_number(element, "start") if tag == "ol" else None)
            self._contents(element)
            self.next_numbers.pop()
        elif tag == "li" and depth:
            number = self.next_numbers[-1]
            self.marker = "-" if number is None else f"{number}."
            self.next_numbers[-1] = None if number is None else number + 1
            self._contents(element)
            self.marker = ""
        else:
            self._contents(element)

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
        rows = _rows(table)
        marked = table.find(".//th") is not None
        header = (
            all(cell.tag == "th" or not length_of(cell) for cell in rows[0]) if marked else None
        )
        self.builder.add_table(_grid(rows), header=header, level=len(self.next_numbers))


def _rows(table: Element) -> list[list[Element]]:
    rows = (row.xpath("td | th") for row in table.xpath("tr | */tr"))
    return [cells for cells in rows if cells]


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


def _grid(rows: list[list[Element]]) -> Iterator[list[str]]:
    """One text for each column. A cell that spans rows repeats in each of them."""
    carried: dict[int, tuple[str, int]] = {}
    for index, cells in enumerate(rows):
        carried = {column: cell for column, cell in carried.items() if index < cell[1]}
        texts = {column: text for column, (text, _) in carried.items()}
        column = 0
        for cell in cells:
            while column in texts:
                column += 1
            texts[column] = text_of(cell)
            carried[column] = texts[column], index + min(_number(cell, "rowspan"), _MAX_SPAN)
            column += min(_number(cell, "colspan"), _MAX_SPAN)
        yield [texts.get(column, "") for column in range(max(column, max(texts) + 1))]
