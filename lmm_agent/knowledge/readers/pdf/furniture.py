"""Page numbers, running headers and footers, and contents lines: what is on a page to find it by.

A figure at the head or foot of a page may be an invoice's number or its total. Losing one costs
more than keeping a page number, so a figure goes only if it counts the pages or is a repeat.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

from lmm_agent.knowledge.readers.pdf.lines import PrintedLine, WordGroup

_PAGE_WORD = r"(?:page|pg\.|p\.|seite|página|pagina|sida|side|strona)"
_SAYS_IT_IS_A_PAGE = re.compile(
    rf"(?:\A|(?<=\s)){_PAGE_WORD}:? ?\d{{1,4}}(?: ?(?:of|/|von|de|sur|di|van) ?\d+)?(?![\w.,])"
    r"|\A[-–—] ?\d{1,4} ?[-–—]\Z|\A\d{1,4} of \d+\Z|\A(?:page )?(?-i:[ivx]{1,6})\Z",
    re.IGNORECASE,
)
_LONE_NUMBER = re.compile(r"(?:\A|(?<=[,|·•–—-] ))(\d{1,4})(?: ?/ ?\d+)?(?=\Z| [|·•–—-] )")
_OUTER_NUMBER = re.compile(r"(?:\A(?=\d+ \D)|(?<= )(?=\d+\Z))(\d{1,4})\b")
_SECTION_TITLE = re.compile(r"(?:(?i:chapter|section|part) )?\d\d?(?:\.\d\d?)*[.:]? [A-Z]")
_NAMES_A_NUMBER = re.compile(r"(?:[:#№]|\b(?:no|nr|number|ref|id)\.?)\Z", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_DOT_LEADER = re.compile(r" ?(?:\. ?){6}[ .]*+(?=([\divx, ]+)\Z)")
_MARGIN_LINES = 2
_MAX_FIRST_PAGE = 1000
"""An article or chapter may start at a high page number, but a serial number starts higher."""

_NEARBY_PAGES = 2
"""Left and right pages have different headers, so a repeat may be two pages on."""


def without_furniture(pages: list[list[PrintedLine]]) -> list[list[PrintedLine]]:
    """The pages without their furniture. A running line with a figure stays where it is new."""
    ends = [list(_margins(page)) for page in pages]
    margins = list(dict.fromkeys(line for page in ends for end in page for line in end))
    least = max(2, min(3, len(pages)))
    counting = _counting(margins, least)
    sizes = [_usual_size(page) for page in pages]
    rest = {line: _without_page_number(line, counting, sizes[line.page]) for line in margins}
    copies: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for line in margins:
        copies[_height(line), rest[line]].add(line.page)
    kept: dict[PrintedLine, str] = {}
    for end in (end for page in ends for end in page):
        is_outermost = True
        for line in end:
            seen_on = copies[_height(line), rest[line]]
            if rest[line] != line.text or (is_outermost and len(seen_on) >= least):
                kept[line] = rest[line] if _is_news(rest[line], line, seen_on, pages) else ""
            else:
                is_outermost = False
    return [_without_contents(list(_reworded(page, kept)), len(pages)) for page in pages]


def _usual_size(page: list[PrintedLine]) -> float:
    return median_low(line.size for line in page) if page else 0


def _margins(page: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    """The outermost lines at either end, from the edge inwards, if a gap sets them apart."""
    lines = sorted(page, key=lambda line: line.baseline)
    usual_size = _usual_size(page)
    for inwards in (lines, lines[::-1]):
        gaps = [
            count
            for count in range(1, min(_MARGIN_LINES + 1, len(lines)))
            if abs(inwards[count - 1].baseline - inwards[count].baseline)
            > 1.8 * inwards[count - 1].size
        ]
        # Larger type there is a heading, and a sentence in the usual type is part of the text.
        yield [
            line
            for line in inwards[: max(gaps, default=len(lines) == 1)]
            if line.size < 1.15 * usual_size
            and not (line.size >= usual_size and line.text[-1] == ".")
            and not line.is_filled_in
        ]


def _counting(margins: list[PrintedLine], least: int) -> dict[int, set[int]]:
    """The differences between page numbers and page indices, each with the numbers' heights."""
    heights: defaultdict[int, list[int]] = defaultdict(list)
    for line in margins:
        for _, number in _numbers(line, _LONE_NUMBER):
            heights[int(number[1]) - line.page].append(_height(line))
    counting = {
        offset: set(found)
        for offset, found in heights.items()
        if len(found) >= least and offset < _MAX_FIRST_PAGE
    }
    return {1: set()} | counting


def _height(line: PrintedLine) -> int:
    return round(line.baseline / 4)


def _numbers(line: PrintedLine, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """The numbers that no label names, each with the index of its cell."""
    before = ""
    for index, cell in enumerate(line.cells):
        for number in pattern.finditer(cell.text):
            if not _NAMES_A_NUMBER.search(f"{before} {cell.text[: number.start()]}".rstrip()):
                yield index, number
        before = cell.text


def _without_page_number(
    line: PrintedLine, counting: dict[int, set[int]], usual_size: float
) -> str:
    """A number in a phrase, as in "Invoice 2", goes only if it is set as page numbers are."""
    texts = [_SAYS_IT_IS_A_PAGE.sub("", cell.text) for cell in line.cells]
    is_alone = _LONE_NUMBER.fullmatch(line.text)
    for index, number in (*_numbers(line, _OUTER_NUMBER), *_numbers(line, _LONE_NUMBER)):
        heights = counting.get(int(number[1]) - line.page)
        if heights is not None and (is_alone or _height(line) in heights or line.size < usual_size):
            texts[index] = number.string[: number.start()] + number.string[number.end() :]
    rest = " ".join(filter(None, texts))
    return rest if rest == line.text else rest.strip(" ,|·•–—-")


def _is_news(
    text: str, line: PrintedLine, seen_on: set[int], pages: list[list[PrintedLine]]
) -> bool:
    """Whether it has a figure, and neither a header nor a heading has just said the same."""
    nearby = range(max(0, line.page - _NEARBY_PAGES), line.page)
    if not any(map(str.isdigit, text)) or not seen_on.isdisjoint(nearby):
        return False
    if _SECTION_TITLE.match(text):
        return False
    words = set(_WORD.findall(text.lower()))
    others = (other for page in (*nearby, line.page) for other in pages[page] if other != line)
    return not words <= {word for other in others for word in _WORD.findall(other.text.lower())}


def _reworded(page: list[PrintedLine], kept: dict[PrintedLine, str]) -> Iterator[PrintedLine]:
    for line in page:
        text = kept.get(line, line.text)
        if text == line.text:
            yield line
        elif text:
            yield replace(line, cells=(WordGroup(text, line.left, line.right),), lead=0)


def _without_contents(page: list[PrintedLine], page_count: int) -> list[PrintedLine]:
    """Drop the lines whose dots lead to a page. In a price list they lead to other figures."""
    leaders = {line: found for line in page if (found := _DOT_LEADER.search(line.text[-200:]))}
    targets = [re.sub(r"\D", "", found[1].split(", ")[0]) for found in leaders.values()]
    if 2 * sum(int(target or 0) <= page_count for target in targets) > len(targets):
        return [line for line in page if line not in leaders]
    return list(_reworded(page, {line: _DOT_LEADER.sub(" ", line.text) for line in leaders}))
