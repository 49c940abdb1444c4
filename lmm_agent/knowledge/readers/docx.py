"""Word documents: headings, lists and tables in body order, with tracked changes accepted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from lmm_agent.core.limits import MAX_UNPACKED_BYTES, MEBIBYTE
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import Content, ContentBuilder, UnreadableError, raised
from lmm_agent.knowledge.readers.plain import BULLET, SENTENCE_END

Element = Any
"""A node of the document's XML. python-docx's own objects skip insertions and content controls."""

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = frozenset({f"{W}del", f"{W}moveFrom", _FALLBACK})
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HEADING_STYLE = re.compile(r"heading ([1-9])|title")
_CODE_STYLE = re.compile(r"\b(?:code|preformatted|verbatim|macro)\b")
_MAX_HEADING_CHARS = 80
_UNSTYLED_HEADING_LEVEL = 6
_MAX_COLUMNS = 63


def read(data: bytes) -> Content:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError("it is encrypted; save a copy without the password")
        raise UnreadableError("it is in the unsupported .doc format; save it as DOCX")
    try:
        _check_archive(data)
        document = docx.Document(BytesIO(data))
        return _Body(document).read()
    except UnreadableError:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx share no error class.
        raise UnreadableError("it is damaged, or not a Word document") from error


def _check_archive(data: bytes) -> None:
    with ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // MEBIBYTE
            raise UnreadableError(f"it is too large unpacked: the limit is {limit} MiB; split it")
        # Reads in small pieces, so a member that understates its size fails cheaply.
        if archive.testzip() is not None:
            raise UnreadableError("it is damaged: a part of it fails its checksum")


class _Body:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.builder = ContentBuilder()
        self.styles = {s.get(f"{W}styleId"): s for s in document.styles.element.iter(f"{W}style")}
        self.numbering = _Numbering(self._part(RELATIONSHIP_TYPE.NUMBERING))
        self.code: list[str] = []
        self.title = ""

    def read(self) -> Content:
        self._blocks(self.document.element.body)
        for relation in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
            self._blocks(self._part(relation))
        return self.builder.build(title=self.title)

    def _part(self, relation: str) -> Element:
        """The XML of a related part, or no elements if the document has none."""
        try:
            return parse_xml(self.document.part.part_related_by(relation).blob)
        except KeyError:
            return ()

    def _blocks(self, container: Element) -> None:
        for element in _find(container, "p", "tbl"):
            if element.tag == f"{W}tbl":
                self._end_code()
                self._table(element)
            else:
                self._paragraph(element)
                for box in _find(element, "txbxContent"):
                    self._blocks(box)
        self._end_code()

    def _end_code(self) -> None:
        self.builder.add(BlockKind.CODE, "\n".join(self.code))
        self.code.clear()

    def _paragraph(self, paragraph: Element) -> None:
        text, styles = _text(paragraph), self._style_chain(paragraph)
        names = [(_value(style, "name") or "").lower() for style in styles]
        if any(map(_CODE_STYLE.search, names)):
            self.code.append(text)
            return
        self._end_code()
        if not text.strip() or any(name.startswith("toc ") for name in names):
            return
        owners = [paragraph, *styles]
        if level := _heading_level(owners, names):
            self.title = self.title or (text if "title" in names else "")
            self.builder.add(BlockKind.HEADING, text, level)
        elif (list_id := _inherited(owners, "pPr/numPr/numId")) not in (None, "0"):
            depth = int(_inherited(owners, "pPr/numPr/ilvl") or 0)
            marker = self.numbering.next_marker(list_id, depth)
            self.builder.add(BlockKind.ITEM, f"{marker} {text}", depth + 1)
        elif _looks_like_heading(paragraph, text.strip()):
            self.builder.add(BlockKind.HEADING, text, _UNSTYLED_HEADING_LEVEL)
        elif BULLET.match(text.lstrip()):
            self.builder.add(BlockKind.ITEM, text, 1)
        else:
            self.builder.add(BlockKind.PARAGRAPH, text)

    def _style_chain(self, paragraph: Element) -> list[Element]:
        chain: list[Element] = []
        style = self.styles.get(_value(paragraph, "pPr/pStyle"))
        while style is not None and style not in chain:
            chain.append(style)
            style = self.styles.get(_value(style, "basedOn"))
        return chain

    def _table(self, table: Element) -> None:
        rows = [list(_find(row, "tc")) for row in _find(table, "tr")]
        if len(rows) == 1 or all(len(cells) <= 1 for cells in rows):  # A frame around prose.
            for cell in _find(table, "tc"):
                self._blocks(cell)
            return
        texts: list[list[str]] = []
        for cells in rows:
            texts.append(_row_texts(cells, above=texts[-1] if texts else []))
        repeated = table.find(f"{W}tr/{W}trPr/{W}tblHeader") is not None
        self.builder.add_table(texts, header=repeated or None)


class _Numbering:
    """Counts list items, since Word stores how to number them and not their numbers."""

    def __init__(self, part: Element) -> None:
        designs = {d.get(f"{W}abstractNumId"): d for d in _find(part, "abstractNum")}
        self.levels = {
            (number.get(f"{W}numId"), depth): level
            for number in _find(part, "num")
            for depth, level in enumerate(
                _find(designs.get(_value(number, "abstractNumId"), ()), "lvl")
            )
        }
        self.counts: dict[str | None, dict[int, int]] = {}

    def next_marker(self, list_id: str | None, depth: int) -> str:
        counts = {d: n for d, n in self.counts.get(list_id, {}).items() if d <= depth}
        self.counts[list_id] = counts
        level = self.levels.get((list_id, depth))
        if level is None or _value(level, "numFmt") in ("bullet", "none"):
            return "-"
        counts[depth] = counts[depth] + 1 if depth in counts else int(_value(level, "start") or 1)
        return f"{counts[depth]}."


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost visible descendants with one of these names, through any wrappers."""
    for child in parent:
        if str(child.tag).removeprefix(W) in names:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _find(child, *names)


def _value(element: Element, path: str) -> str | None:
    """A property's value. A switch that is merely present is "1"."""
    found = element.find("/".join(W + name for name in path.split("/")))
    return None if found is None else str(found.get(f"{W}val", "1"))


def _inherited(owners: list[Element], path: str) -> str | None:
    return next((value for o in owners if (value := _value(o, path)) is not None), None)


def _is_on(run: Element, switch: str) -> bool:
    return _value(run, f"rPr/{switch}") in ("1", "true", "on")


def _text(paragraph: Element) -> str:
    return "".join(_run_text(run) for run in _find(paragraph, "r") if not _is_on(run, "vanish"))


def _run_text(run: Element) -> str:
    text = "".join(c.text or "" if c.tag == f"{W}t" else _CHARACTERS.get(c.tag, "") for c in run)
    return raised(text) if _value(run, "rPr/vertAlign") == "superscript" else text


def _heading_level(owners: list[Element], style_names: list[str]) -> int:
    for name in style_names:
        if heading := _HEADING_STYLE.fullmatch(name):
            return int(heading[1] or 1)
    outline = int(_inherited(owners, "pPr/outlineLvl") or 9)  # 9 is body text.
    return outline + 1 if outline < 9 else 0


def _looks_like_heading(paragraph: Element, text: str) -> bool:
    """Many writers make a heading by setting a short line in bold or in capitals."""
    if len(text) > _MAX_HEADING_CHARS or ":" in text or SENTENCE_END.search(text):
        return False
    if text.isupper() and len(text.split()) > 1 and not any(map(str.isdigit, text)):
        return True
    return all(_is_on(run, "b") for run in _find(paragraph, "r") if _run_text(run).strip())


def _row_texts(cells: list[Element], above: list[str]) -> list[str]:
    """One text for each column. A cell that is merged downwards repeats in every row."""
    texts: list[str] = []
    for cell in cells:
        continued = _value(cell, "tcPr/vMerge") not in (None, "restart")
        if continued and len(texts) < len(above):
            texts.append(above[len(texts)])
        else:
            texts.append(" ".join(map(_text, _find(cell, "p"))))
        texts += [""] * (min(int(_value(cell, "tcPr/gridSpan") or 1), _MAX_COLUMNS) - 1)
    return texts
