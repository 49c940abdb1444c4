"""A manual page as indented paragraphs, and the entries and lists that the indents show."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass, field

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import Content, ContentBuilder, is_term, printable
from lmm_agent.knowledge.readers.grid import GridCell

_BULLET = re.compile(
    r"[-*+o•·○□–—]|(?P<number>\(?(?:\d{1,2}|[ivx]{1,4})[.)]|\(?[a-z]\)|\[\d{1,2}\])"
)
_OPENS_ITEM = re.compile(r"(?:[•·]|\d{1,2}\.\s)\s*(?=\S)")


@dataclass(slots=True)
class _Paragraph:
    kind: BlockKind
    indent: float
    parts: list[str] = field(default_factory=list)
    rows: list[list[GridCell]] = field(default_factory=list)
    follows_gap: bool = True

    @property
    def text(self) -> str:
        return "".join(self.parts)


class ManPage:
    """Takes lines of text as a formatter would. ``indent`` counts steps, and not columns."""

    def __init__(self) -> None:
        self.title = ""
        self.indent = 0.0
        self.is_filling = True
        self._paragraphs: list[_Paragraph] = []
        self._open: _Paragraph | None = None
        self._is_gap = True
        self._separator = ""

    def write(self, text: str, *, joins_next: bool = False) -> None:
        """Add a line to the open paragraph, or start one."""
        if self._open is None:
            if not text.strip():
                return
            self.begin(BlockKind.PARAGRAPH if self.is_filling else BlockKind.CODE)
        assert self._open is not None
        self._open.parts += (self._separator, text)
        is_code = self._open.kind is BlockKind.CODE
        self._separator = "" if joins_next else "\n" if is_code else " "

    def join(self) -> None:
        """Put no space before what is written next."""
        self._separator = ""

    def begin(self, kind: BlockKind, indent: float | None = None) -> None:
        """Start a block. A heading's ``indent`` is its level."""
        indent = self.indent if indent is None else indent
        self._open = _Paragraph(kind, indent, follows_gap=self._is_gap)
        self._paragraphs.append(self._open)
        self._is_gap, self._separator = False, ""

    def end(self, *, gap: bool = True) -> None:
        """End the block, unless it is only a tag or a bullet whose text is still to come."""
        if self._open and self._open.kind is BlockKind.ITEM and len(self._open.parts) <= 2:
            return
        self._open = None
        self._is_gap = self._is_gap or gap

    def end_tag(self) -> None:
        """End a tag. A bullet or a number starts an item, and anything else names an entry."""
        if self._open and (bullet := _BULLET.fullmatch(printable(self._open.text))):
            self._open.kind, self._open.parts = BlockKind.ITEM, ["", bullet["number"] or "-"]
        else:
            self._open = None

    def table(self, rows: list[list[GridCell]]) -> None:
        self._paragraphs.append(_Paragraph(BlockKind.ROW, self.indent, rows=rows))
        self._open = None

    def build(self) -> Content:
        builder = ContentBuilder()
        paragraphs = [p for p in self._paragraphs if p.rows or printable(p.text)]
        lists: list[float] = []
        for paragraph, following in zip(paragraphs, [*paragraphs[1:], None], strict=False):
            if paragraph.kind is BlockKind.HEADING:
                lists.clear()
                builder.add(BlockKind.HEADING, paragraph.text, int(paragraph.indent))
                continue
            kind, indent, text = _recognised(paragraph, following)
            lists = [outer for outer in lists if outer < indent]
            if kind in (BlockKind.TERM, BlockKind.ITEM):
                lists.append(indent)
            builder.add_table(paragraph.rows, level=len(lists))
            builder.add(kind, text, len(lists))
        return builder.build(title=self._title(paragraphs))

    def _title(self, paragraphs: list[_Paragraph]) -> str:
        """The title line is in capitals by custom, and the NAME section has the true spelling."""
        name, bracket, section = self.title.partition("(")
        opening = " ".join(paragraph.text for paragraph in paragraphs[1:2])
        spelled = re.search(re.escape(name).replace("_", "[_ ]"), opening, re.IGNORECASE)
        return (spelled[0] if spelled else name) + bracket + section


def _recognised(
    paragraph: _Paragraph, following: _Paragraph | None
) -> tuple[BlockKind, float, str]:
    """Pages that are made from other formats show entries and items only by their looks."""
    kind, indent, text = paragraph.kind, paragraph.indent, paragraph.text
    if kind is BlockKind.CODE:
        return kind, indent, textwrap.dedent(text)
    text = printable(text)
    if kind is BlockKind.PARAGRAPH and (bullet := _OPENS_ITEM.match(text)):
        marker = bullet[0].strip() if bullet[0][0].isdigit() else "-"
        return BlockKind.ITEM, indent - 0.5, f"{marker} {text[bullet.end() :]}"
    hangs = following is not None and following.indent > indent and not following.follows_gap
    if kind is BlockKind.PARAGRAPH and hangs and following and following.kind is kind:
        is_sentence = text.endswith((".", ":")) and not text.endswith("...") and text[0] != "-"
        if text.startswith("-") or (is_term(text) and not is_sentence):
            kind = BlockKind.TERM
    return kind, indent, text
