"""From the characters that PDFium finds on a page to its lines."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile
from typing import Any

from pypdfium2 import raw

from lmm_agent.knowledge.readers.content import printable
from lmm_agent.knowledge.readers.pdf.lines import Box, PrintedLine, WordGroup
from lmm_agent.knowledge.readers.symbols import in_font
from lmm_agent.knowledge.superscripts import lowered, raised

Span = tuple[int, int]

# PDFium marks a hyphen at the end of a line with U+0002, and reports no break after it.
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_BREAK = re.compile(r"(?<=[^\s\x02]) *+[\r\n]\s*+(?=\S)")
_WORD = re.compile(r"\S+")
_DIGITS = re.compile(r"\d+")
_BLANK_TO_FILL = re.compile(r"_{2,}|\.{4,}|…{2,}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")
_SYMBOL_OR_LETTER = re.compile("[\uf020-\uf0ffA-Za-z]")
_OPTION = re.compile(r"(?<![\w)\]−])−{1,2}(?=[A-Za-z])[\w−]*|(?<!\S)−−(?!\S)")
_SYMBOL_FONT_BULLET = re.compile("\\A[\uf000-\uf0ff]\\Z")
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
_FIXED_FONT = re.compile(rb"mono(?!type)|monl|courier|consol|menlo|cms?l?tt|sftt", re.IGNORECASE)
_SCRIPT_SCALE = 0.85
_MOST_LEAD = 8
_CELL_GAP = 0.9
"""A gap of this many times the type size is more than a space between words."""

_STRIKE_HEIGHTS = (0.15, 0.5)
"""A rule between these heights above the baseline, in type sizes, goes through the letters."""


class Glyphs:
    """One page's characters. Each call into PDFium costs, so mostly words' ends are measured.

    ``rules`` are the page's thin level lines. In a form, the printed blanks are left out.
    ``has_symbols`` says that the page uses a symbol font, and ``is_tracked`` that its producer may
    set a space as a wide step between letters. Either has every letter measured.
    """

    def __init__(
        self, handle: Any, rules: list[Box], *, is_form: bool, has_symbols: bool, is_tracked: bool
    ) -> None:
        self.is_tracked = is_tracked
        self.handle = handle
        self.rules = sorted(((rule.bottom + rule.top) / 2, rule.left, rule.right) for rule in rules)
        self.box = raw.FS_RECTF()
        self.matrix = raw.FS_MATRIX()
        self.font = ctypes.create_string_buffer(128)
        # One by one, because PDFium's text of a whole page is not aligned with its indices.
        codes = (raw.FPDFText_GetUnicode(handle, i) for i in range(raw.FPDFText_CountChars(handle)))
        text = "".join(chr(code) if code <= 0x10FFFF else " " for code in codes)
        text = _BREAK.sub(
            self._break,
            (_SYMBOL_OR_LETTER if has_symbols else _SYMBOL_CODE).sub(self._symbol, text),
        )
        self.text = _BLANK_TO_FILL.sub(lambda blank: " " * len(blank[0]), text) if is_form else text

    def lines(self, page: int) -> Iterator[PrintedLine]:
        for match in _LINE.finditer(self.text):
            words = [word.span() for word in _WORD.finditer(self.text, *match.span())]
            if not words:
                continue
            if self.is_tracked:
                words = [part for word in words for part in self._parted(*word)]
            samples = [words[0][0], words[len(words) // 2][0], words[-1][0]]
            sizes = sorted((self._size(index), index) for index in samples)
            size, typical = sizes[1]
            largest, index = sizes[2]
            is_small = size <= _SCRIPT_SCALE * largest
            if is_small and 0 < abs(self._baseline(typical) - self._baseline(index)) < largest / 2:
                size, typical = largest, index  # The samples fell on superscripts.
            baseline = self._baseline(typical)
            if cells := tuple(cell for cell in self._cells(words, size, baseline) if cell.text):
                fonts = [self._font(index) for index in samples]
                # Words are counted to cut the text, which has fewer if some are struck out.
                is_whole = len(words) == sum(len(cell.text.split()) for cell in cells)
                lead = self._lead(words, fonts[0]) if is_whole else 0
                opening = words[: _MOST_LEAD + 1] if lead else []
                yield PrintedLine(
                    cells=cells,
                    page=page,
                    baseline=baseline,
                    size=size,
                    bold=all(map(_BOLD_FONT.search, fonts)),
                    fixed_width=all(map(_FIXED_FONT.search, fonts)),
                    lead=lead,
                    opens_bold=bool(_BOLD_FONT.search(fonts[0])),
                    starts=tuple(self._edges(start)[0] for start, _ in opening),
                )

    def _lead(self, words: list[Span], font: bytes) -> int:
        """How many words open the line in ``font``, if that is one that stands out."""
        if not (_BOLD_FONT.search(font) or _FIXED_FONT.search(font)):
            return 0
        return len(list(takewhile(lambda word: self._font(word[0]) == font, words[:_MOST_LEAD])))

    def _parted(self, start: int, end: int) -> Iterator[Span]:
        """The words in a run of letters, where PDFium has missed the spaces between them."""
        edges = [self._edges(index) for index in range(start, end)]
        gaps = [
            index
            for index, (before, after) in enumerate(pairwise(edges), start + 1)
            if after[0] - before[1] > 0.17 * before[2]
            and "\0" not in self.text[index - 1 : index + 1]
        ]
        is_letter_spaced = len(gaps) == len(edges) - 1 > 2
        return pairwise([start, *([] if is_letter_spaced else gaps), end])

    def _break(self, found: re.Match[str]) -> str:
        """PDFium also breaks a line at a raised character, as in "km2". NULs close the gap."""
        last, first = found.start() - 1, found.end()
        size = max(self._size(last), self._size(first))
        gap = self._edges(first)[0] - self._edges(last)[1]
        if gap < -size or abs(self._baseline(first) - self._baseline(last)) > 0.6 * size:
            return found[0]
        return (" " if gap > 0.15 * size else "\0") * len(found[0])

    def _symbol(self, code: re.Match[str]) -> str:
        font = self._font(code.start()).decode(errors="replace")
        # LibreOffice draws Symbol's letters from a font of its own, and keeps their Latin codes.
        is_stand_in = font.endswith("OpenSymbol") and code[0].isascii()
        return in_font(code[0], "Symbol" if is_stand_in else font)

    def _cells(self, words: list[Span], size: float, baseline: float) -> Iterator[WordGroup]:
        strikes = self._strikes(words, size, baseline)
        texts: list[str] = []
        left = right = self._edges(words[0][0])[0]
        for start, end in words:
            word_left, _, first_height = self._edges(start)
            _, word_right, last_height = self._edges(end - 1)
            if word_left - right > _CELL_GAP * size:
                yield WordGroup(_cleaned(" ".join(texts)), left, right)
                texts, left = [], word_left
            right = word_right
            is_uneven = min(first_height, last_height) < _SCRIPT_SCALE * max(first_height, size)
            if strikes or is_uneven or self._has_inner_scripts(start, end, size):
                texts.append(self._word(start, end, size, baseline, strikes))
            else:
                texts.append(self.text[start:end])
        yield WordGroup(_cleaned(" ".join(texts)), left, right)

    def _has_inner_scripts(self, start: int, end: int, size: float) -> bool:
        runs = _DIGITS.finditer(self.text, start, end)
        ends = (index for run in runs for index in {run.start(), run.end() - 1})
        return "\0" in self.text[start:end] or any(
            self._size(index) <= _SCRIPT_SCALE * size for index in ends
        )

    def _strikes(
        self, words: list[Span], size: float, baseline: float
    ) -> list[tuple[float, float, float]]:
        """The rules through a line. One that sticks out of it belongs to a table or a chart."""
        low, high = (bisect_left(self.rules, (baseline + h * size,)) for h in _STRIKE_HEIGHTS)
        if low == high:
            return []
        left, right = self._edges(words[0][0])[0], self._edges(words[-1][1] - 1)[1]
        return [r for r in self.rules[low:high] if left - size < r[1] and r[2] < right + size]

    def _word(
        self,
        start: int,
        end: int,
        size: float,
        baseline: float,
        strikes: list[tuple[float, float, float]],
    ) -> str:
        """A word read character by character, for its superscripts and struck-out parts."""

        def level(index: int) -> int:
            """1 for a superscript, -1 for a subscript and 0 for all else."""
            if self._size(index) > _SCRIPT_SCALE * size:
                return 0
            rise = (self._baseline(index) - baseline) / size
            return 1 if rise > 0.2 else -1 if rise < -0.05 else 0

        def is_struck(index: int) -> bool:
            middle = sum(self._edges(index)[:2]) / 2
            # A fraction's bar is as high as a strike, but its figures are off the baseline.
            return not level(index) and any(left < middle < right for _, left, right in strikes)

        letters = (index for index in range(start, end) if self.text[index] != "\0")
        kept = [index for index in letters if not (strikes and is_struck(index))]
        runs = [(at, "".join(self.text[i] for i in run)) for at, run in groupby(kept, key=level)]
        return "".join(
            # A small raised letter inside a word is a flourish, as in "McLean" or "LaTeX".
            text
            if (text + following[:1]).isalpha() and following
            else (str, raised, lowered)[at](text)
            for (at, text), (_, following) in zip(runs, [*runs[1:], (0, "")], strict=False)
        )

    def _edges(self, index: int) -> tuple[float, float, float]:
        """A character's left and right edges, and the height of its type."""
        raw.FPDFText_GetLooseCharBox(self.handle, index, self.box)
        return self.box.left, self.box.right, self.box.top - self.box.bottom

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
        text = _OPTION.sub(lambda option: option[0].replace("−", "-"), text)  # As troff sets it.
        text = re.sub("\xad\\Z", "-", _SYMBOL_FONT_BULLET.sub("•", text[:1]) + text[1:])
    return printable(text)
