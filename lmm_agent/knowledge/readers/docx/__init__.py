"""Word documents: headings, entries, lists and tables in body order, with changes accepted.

``runs`` gives a paragraph's words and ``numbering`` the number in front of them.
"""

from __future__ import annotations

import re
from dataclasses import replace
from io import BytesIO
from itertools import takewhile
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.archives import is_old_office_file, zipped
from lmm_agent.knowledge.readers.content import Content, ContentBuilder, UnreadableError, run_in_end
from lmm_agent.knowledge.readers.docx.numbering import Numbering
from lmm_agent.knowledge.readers.docx.properties import (
    Element,
    Styles,
    W,
    find,
    inherited,
    is_on,
    value,
)
from lmm_agent.knowledge.readers.docx.runs import TextRun, runs_of, text_of
from lmm_agent.knowledge.readers.grid import GridCell
from lmm_agent.knowledge.readers.plain import BULLET, SENTENCE_END
from lmm_agent.knowledge.readers.questions import is_labelled

_HEADING_STYLE = re.compile(r"heading ([1-9])|title")
_CODE_STYLE = re.compile(r"\b(?:code|preformatted|verbatim|macro)\b")
_TERM_STYLE = re.compile(r"(?:definition |defined |glossary )?term|list heading|faq question")
_DEFINITION_STYLE = re.compile(r"(?:glossary )?(?:definition|entry)|list contents|faq answer")
_MAX_HEADING_CHARS = 80
_UNSTYLED_HEADING_LEVEL = 6


def read(data: bytes) -> Content:
    if is_old_office_file(data):
        raise UnreadableError("it is in the unsupported .doc format; save it as DOCX")
    with zipped(data, "a Word document"):
        return _Body(docx.Document(BytesIO(data))).read()


class _Body:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.builder = ContentBuilder()
        self.styles = Styles(document.styles.element)
        self.numbering = Numbering(self._part(RELATIONSHIP_TYPE.NUMBERING), self.styles)
        self.notes = {
            (note.tag.removeprefix(W), note.get(f"{W}id")): note
            for relation in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
            for note in self._part(relation)
        }
        self.cited: list[Element] = []
        self.code: list[str] = []
        self.title = ""
        self.is_after_term = False

    def read(self) -> Content:
        self._blocks(self.document.element.body)
        return self.builder.build(title=self.title)

    def _part(self, relation: str) -> Element:
        """The XML of a related part, or no elements if the document has none."""
        try:
            return parse_xml(self.document.part.part_related_by(relation).blob)
        except KeyError:
            return ()

    def _blocks(self, container: Element, level: int = 0) -> None:
        """A text box or a note follows the block that holds or cites it, in the same section."""
        for element in find(container, "p", "tbl"):
            depth = level
            if element.tag == f"{W}tbl":
                self._end_code()
                self._table(element)
            else:
                depth = self._paragraph(element, level)
            asides, self.cited = self.cited, []
            for aside in asides:
                self._blocks(aside, depth)
        self._end_code()

    def _end_code(self) -> None:
        self.builder.add(BlockKind.CODE, "\n".join(self.code))
        self.code.clear()

    def _runs(self, paragraph: Element) -> list[TextRun]:
        runs = runs_of(paragraph, self.styles)
        self.cited += (self.notes.pop(run.note) for run in runs if run.note in self.notes)
        self.cited += find(paragraph, "txbxContent")
        return runs

    def _marker(self, paragraph: Element, text: str) -> tuple[str, int]:
        """The paragraph's number and depth. One that is deleted is not counted."""
        is_gone = any(value(paragraph, f"pPr/rPr/{how}") for how in ("del", "moveFrom", "vanish"))
        if is_gone and not text.strip():
            return "", 0
        styles = self.styles.chain(value(paragraph, "pPr/pStyle"))
        return self.numbering.next_marker(paragraph, styles) or ("", 0)

    def _paragraph(self, paragraph: Element, level: int) -> int:
        """Write the paragraph, and return the depth of the list that it lies in."""
        runs, styles = self._runs(paragraph), self.styles.chain(value(paragraph, "pPr/pStyle"))
        text, names = text_of(runs), [(value(style, "name") or "").lower() for style in styles]
        if any(map(_CODE_STYLE.search, names)):
            self.code.append(text)
            return level
        self._end_code()
        marker, depth = self._marker(paragraph, text)
        if not text.strip() or any(name.startswith("toc ") for name in names):
            return level
        was_after_term, self.is_after_term = self.is_after_term, False
        if heading := _heading_level([paragraph, *styles], names):
            self.title = self.title or (text if "title" in names else "")
            self.builder.add(BlockKind.HEADING, f"{marker.strip('-')} {text}", heading)
            return level
        if depth:
            self.builder.add(BlockKind.ITEM, f"{marker} {text}", level + depth)
            return level + depth
        if names and _TERM_STYLE.fullmatch(names[0]):
            self.builder.add(BlockKind.TERM, text, level + 1)
            self.is_after_term = True
            return level + 1
        is_definition = was_after_term or any(map(_DEFINITION_STYLE.fullmatch, names))
        return self._unstyled(runs, level + is_definition)

    def _unstyled(self, runs: list[TextRun], level: int) -> int:
        text = text_of(runs)
        bold = text_of(list(takewhile(lambda run: run.is_bold or not run.text.strip(), runs)))
        if _looks_like_heading(text.strip(), is_bold=bold == text):
            self.builder.add(BlockKind.HEADING, text, _UNSTYLED_HEADING_LEVEL)
            return 0
        if BULLET.match(text.lstrip()):
            self.builder.add(BlockKind.ITEM, text, level + 1)
            return level + 1
        if bold == text and text.rstrip().endswith("?") and not is_labelled(text):
            self.builder.add(BlockKind.TERM, text, max(level, 1))
            self.is_after_term = True
        elif end := run_in_end(bold, text):
            self.builder.add_entry(text[:end], text[end:], max(level, 1))
        else:
            self.builder.add(BlockKind.PARAGRAPH, text, level)
            return level
        return max(level, 1)

    def _table(self, table: Element) -> None:
        rows = [row for row in find(table, "tr") if value(row, "trPr/del") is None]
        cells = [list(find(row, "tc")) for row in rows]
        if len(rows) == 1 or all(len(row) <= 1 for row in cells):  # A frame around prose.
            for cell in (cell for row in cells for cell in row):
                self._blocks(cell)
            return
        grid: list[list[GridCell]] = []
        merging: dict[int, tuple[int, int]] = {}
        for row, members in zip(rows, cells, strict=True):
            column = int(value(row, "trPr/gridBefore") or 0)
            grid.append([GridCell("", column)] if column else [])
            for cell in members:
                span = int(value(cell, "tcPr/gridSpan") or 1)
                if value(cell, "tcPr/vMerge") not in (None, "restart") and column in merging:
                    top, at = merging[column]
                    grid[top][at] = replace(grid[top][at], rows=len(grid) - top)
                else:
                    merging[column] = len(grid) - 1, len(grid[-1])
                    is_header = is_on([row], "trPr/tblHeader")
                    grid[-1].append(GridCell(self._cell_text(cell), span, 1, is_header))
                column += span
        self.builder.add_table(grid)

    def _cell_text(self, cell: Element) -> str:
        texts = [(p, text_of(self._runs(p))) for p in find(cell, "p")]
        return " ".join(f"{self._marker(p, text)[0]} {text}" for p, text in texts)


def _heading_level(owners: list[Element], style_names: list[str]) -> int:
    for name in style_names:
        if heading := _HEADING_STYLE.fullmatch(name):
            return int(heading[1] or 1)
    outline = int(inherited(owners, "pPr/outlineLvl") or 9)  # 9 is body text.
    return outline + 1 if outline < 9 else 0


def _looks_like_heading(text: str, *, is_bold: bool) -> bool:
    """Many writers make a heading by setting a short line in bold or in capitals."""
    if len(text) > _MAX_HEADING_CHARS or ":" in text or SENTENCE_END.search(text):
        return False
    return is_bold or (text.isupper() and len(text.split()) > 1 and not any(map(str.isdigit, text)))
