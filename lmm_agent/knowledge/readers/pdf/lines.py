"""Lines of text with their places and type, as PDFium finds them."""

from __future__ import annotations

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from lmm_agent.knowledge.readers.content import UnreadableError, printable, raised

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.Lock()

# PDFium marks a hyphen at the end of a line with U+0002, and reports no break after it.
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_WORD = re.compile(r"\S+")
_DIGITS = re.compile(r"\d+")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SYMBOL_FONT_BULLET = re.compile("\\A[\uf000-\uf0ff]\\Z")
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
_FIXED_FONT = re.compile(rb"mono(?!type)|monl|courier|consol|menlo|cms?l?tt|sftt", re.IGNORECASE)
_FILE_NAME_TITLE = re.compile(r"\.\w{2,4}\Z|\A(?:untitled|microsoft word)", re.IGNORECASE)
_SCRIPT_SCALE = 0.85
_CELL_GAP = 0.9
"""A gap of this many times the type size is more than a space between words."""


class Cell(NamedTuple):
    """Words with no wide gap among them."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    """Measures are in points, and ``baseline`` counts up from the foot of the page."""

    cells: tuple[Cell, ...]
    page: int
    baseline: float
    size: float
    bold: bool
    fixed_width: bool
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", " ".join(cell.text for cell in self.cells))

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


def extract(data: bytes) -> tuple[str, list[list[Line]]]:
    """The declared title, and each page's lines in the order in which they are drawn."""
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                pages = [_page_lines(document, index) for index in range(len(document))]
                return _title(document), pages
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("it is encrypted; save a copy without the password") from None
            raise UnreadableError("it is damaged, or not a PDF") from error


def _title(document: Any) -> str:
    try:
        title = printable(document.get_metadata_value("Title"))
    except UnicodeError:
        return ""
    return "" if _FILE_NAME_TITLE.search(title) else title


def _page_lines(document: Any, index: int) -> list[Line]:
    with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
        return _rejoined(_Glyphs(text_page.raw).lines(index))


def _rejoined(fragments: Iterator[Line]) -> list[Line]:
    """PDFium breaks a line after a raised character, as in "km2" or a footnote's mark."""
    lines: list[Line] = []
    for line in fragments:
        above = lines[-1] if lines else None
        if (
            above is None
            or abs(above.baseline - line.baseline) > 0.5 * above.size
            or line.left < above.right - above.size
        ):
            lines.append(line)
            continue
        cells, gap = above.cells + line.cells, line.left - above.right
        if gap <= _CELL_GAP * above.size:
            end, start = above.cells[-1], line.cells[0]
            is_mark = line.size <= _SCRIPT_SCALE * above.size and line.baseline > above.baseline
            space = " " if gap > 0.15 * above.size else ""
            text = end.text + space + (raised(start.text) if is_mark else start.text)
            cells = (*above.cells[:-1], Cell(text, end.left, start.right), *line.cells[1:])
        lines[-1] = replace(max(above, line, key=lambda part: len(part.text)), cells=cells)
    return lines


class _Glyphs:
    """One page's characters. Each call into PDFium costs, so only words' ends are measured."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self.box = raw.FS_RECTF()
        self.matrix = raw.FS_MATRIX()
        self.font = ctypes.create_string_buffer(128)
        # One by one, because PDFium's text of a whole page is not aligned with its indices.
        codes = (raw.FPDFText_GetUnicode(handle, i) for i in range(raw.FPDFText_CountChars(handle)))
        self.text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)

    def lines(self, page: int) -> Iterator[Line]:
        for match in _LINE.finditer(self.text):
            words = [word.span() for word in _WORD.finditer(self.text, *match.span())]
            if not words:
                continue
            samples = [words[0][0], words[len(words) // 2][0], words[-1][0]]
            size, typical = sorted((self._size(index), index) for index in samples)[1]
            baseline = self._baseline(typical)
            if cells := tuple(cell for cell in self._cells(words, size, baseline) if cell.text):
                fonts = [self._font(index) for index in samples]
                yield Line(
                    cells=cells,
                    page=page,
                    baseline=baseline,
                    size=size,
                    bold=all(map(_BOLD_FONT.search, fonts)),
                    fixed_width=all(map(_FIXED_FONT.search, fonts)),
                )

    def _cells(self, words: list[tuple[int, int]], size: float, baseline: float) -> Iterator[Cell]:
        first = last = words[0][0]
        left = right = self._edges(first)[0]
        for start, end in words:
            word_left = self._edges(start)[0]
            if word_left - right > _CELL_GAP * size:
                yield Cell(self._words(first, last, size, baseline), left, right)
                first, left = start, word_left
            last, right = end, self._edges(end - 1)[1]
        yield Cell(self._words(first, last, size, baseline), left, right)

    def _words(self, start: int, end: int, size: float, baseline: float) -> str:
        def with_superscripts(digits: re.Match[str]) -> str:
            first, last = start + digits.start(), start + digits.end() - 1
            if self._size(last) > _SCRIPT_SCALE * size:
                return digits[0]
            level = baseline + 0.2 * size
            return "".join(
                raised(self.text[i]) if self._baseline(i) > level else self.text[i]
                for i in range(first, last + 1)
            )

        return _cleaned(_DIGITS.sub(with_superscripts, self.text[start:end]))

    def _edges(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self.handle, index, self.box)
        return self.box.left, self.box.right

    def _baseline(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self.handle, index, x, y)
        return y.value

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        scale = math.hypot(self.matrix.c, self.matrix.d)
        return max(1.0, round(abs(float(raw.FPDFText_GetFontSize(self.handle, index))) * scale, 1))

    def _font(self, index: int) -> bytes:
        self.font.value = b""
        raw.FPDFText_GetFontInfo(self.handle, index, self.font, len(self.font), None)
        return self.font.value


def _cleaned(text: str) -> str:
    text = text.replace("\x02", "-")
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _LIGATURE.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text)
        text = re.sub("\xad\\Z", "-", _SYMBOL_FONT_BULLET.sub("•", text[:1]) + text[1:])
    return printable(text)
