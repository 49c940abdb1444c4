"""The furniture and the columns of a page."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from statistics import median_low

from lmm_agent.knowledge.readers.pdf.lines import Line

_NUMBER = re.compile(r"\b\d{1,4}\b")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page )?(?:\d{1,3}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.I
)
_MARGIN_LINES = 2
_MIN_COLUMN_WORDS = 4
_MIN_COLUMN_LINES = 3


def without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and lines that recur at the same height at the head or foot of pages."""
    margins = [line for page in pages for line in _margin(page)]
    recurring: defaultdict[tuple[int, str | int], list[Line]] = defaultdict(list)
    for line in margins:
        for mark in _marks(line):
            recurring[round(line.baseline / 4), mark].append(line)
    dropped = {line for line in margins if _PAGE_NUMBER.fullmatch(line.text)}
    for copies in recurring.values():
        if len(copies) >= max(2, min(3, len(pages))):
            dropped.update(copies)
    return [[line for line in page if line not in dropped] for page in pages]


def _margin(page: list[Line]) -> list[Line]:
    """The outermost lines at either end, if a gap sets them apart from the rest."""
    lines = sorted(page, key=lambda line: line.baseline)
    usual_size = median_low(line.size for line in lines) if lines else 0
    margin: list[Line] = []
    for inwards in (lines, lines[::-1]):
        for count in range(1, min(_MARGIN_LINES + 1, len(lines))):
            outer, inner = inwards[count - 1 : count + 1]
            if abs(outer.baseline - inner.baseline) > 1.8 * outer.size:
                margin += inwards[:count]
    # Larger type there is a heading, and a sentence in the usual type is part of the text.
    return [
        line
        for line in dict.fromkeys(margin)
        if line.size < 1.15 * usual_size and not (line.size >= usual_size and line.text[-1] == ".")
    ]


def _marks(line: Line) -> set[str | int]:
    """What stays the same from page to page: the words, or a number that keeps step with them."""
    numbers = [] if line.text.endswith(".") else _NUMBER.findall(line.text)  # Not a footnote's.
    return {line.text, *(int(number) - line.page for number in numbers)}


def in_reading_order(page: list[Line]) -> Iterator[Line]:
    """Most files draw one column after the other. Untangle those that draw across both."""
    for split, group in groupby(page, key=lambda line: len(line.cells) == 2):
        lines = list(group)
        if split and _are_columns(lines):
            for column in (0, 1):
                yield from (replace(line, cells=(line.cells[column],)) for line in lines)
        else:
            yield from lines


def _are_columns(lines: list[Line]) -> bool:
    """Unlike a table's cells, both halves hold running text."""
    return len(lines) >= _MIN_COLUMN_LINES and all(
        sum(len(cell.text.split()) for cell in column) >= _MIN_COLUMN_WORDS * len(lines)
        and 3 * sum(cell.text[0].islower() for cell in column) >= len(lines)
        for column in zip(*(line.cells for line in lines), strict=True)
    )
