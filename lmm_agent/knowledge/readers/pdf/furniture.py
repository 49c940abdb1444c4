"""Page numbers, running headers and footers, and contents lines: what is on a page to find it by.

A figure at the head or foot of a page may be an invoice's number or its total. Losing one costs
more than keeping a page number, so a figure goes only if it counts the pages or is a repeat.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

from lmm_agent.knowledge.readers.pdf.lines import Cell, Line

_PAGE_WORD = r"(?:page|pg\.|p\.|seite|página|pagina|sida|side|strona)"
_SAYS_IT_IS_A_PAGE = re.compile(
    rf"(?:\A|(?<=\s)){_PAGE_WORD}:? ?\d{{1,4}}(?: ?(?:of|/|von|de|sur|di|van) ?\d+)?(?![\w.,])"
    r"|\A[-–—] ?\d{1,4} ?[-–—]\Z|\A\d{1,4} of \d+\Z|\A(?:page )?(?-i:[ivx]{1,6})\Z",
    re.IGNORECASE,
)
_LONE_NUMBER = re.compile(r"(?:\A|(?<=[,|·•–—-] ))(\d{1,4})(?: ?/ ?\d+)?(?=\Z| [|·•–—-] )")
_NAMES_A_NUMBER = re.compile(r"(?:[:#№]|\b(?:no|nr|number|ref|id)\.?)\Z", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_DOT_LEADER = re.compile(r" ?(?:\. ?){6}[ .]*+(?=([\divx, ]+)\Z)")
_MARGIN_LINES = 2
_MAX_FIRST_PAGE = 1000
"""An article or chapter may start at a high page number, but a serial number starts higher."""

_NEARBY_PAGES = 2
"""Left and right pages have different headers, so a repeat may be two pages on."""


def without_furniture(pages: list[list[Line]]) -> list[list[Line]]:
    """The pages without their furniture. A running line with a figure stays where it is new."""
    ends = [list(_margins(page)) for page in pages]
    margins = list(dict.fromkeys(line for page in ends for end in page for line in end))
    least = max(2, min(3, len(pages)))
    offsets = Counter(offset for line in margins for offset in set(_page_offsets(line).values()))
    counting = {offset for offset, n in offsets.items() if n >= least and offset < _MAX_FIRST_PAGE}
    rest = {line: _without_page_number(line, counting | {1}) for line in margins}
    copies: defaultdict[tuple[int, str], set[int]] = defaultdict(set)
    for line in margins:
        copies[round(line.baseline / 4), rest[line]].add(line.page)
    kept: dict[Line, str] = {}
    for end in (end for page in ends for end in page):
        is_outermost = True
        for line in end:
            seen_on = copies[round(line.baseline / 4), rest[line]]
            if rest[line] != line.text or (is_outermost and len(seen_on) >= least):
                kept[line] = rest[line] if _is_news(rest[line], line, seen_on, pages) else ""
            else:
                is_outermost = False
    return [_without_contents(list(_reworded(page, kept)), len(pages)) for page in pages]


def _margins(page: list[Line]) -> Iterator[list[Line]]:
    """The outermost lines at either end, from the edge inwards, if a gap sets them apart."""
    lines = sorted(page, key=lambda line: line.baseline)
    usual_size = median_low(line.size for line in lines) if lines else 0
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


def _page_offsets(line: Line) -> dict[int, int]:
    """For each cell with a number that nothing names, how far that is from the page's index."""
    return {
        index: int(number[1]) - line.page
        for index, cell in enumerate(line.cells)
        if (number := _LONE_NUMBER.search(cell.text))
        and not (index and _NAMES_A_NUMBER.search(line.cells[index - 1].text))
    }


def _without_page_number(line: Line, counting: set[int]) -> str:
    offsets = _page_offsets(line)
    texts = (
        _LONE_NUMBER.sub("", cell.text, 1)
        if offsets.get(index) in counting
        else _SAYS_IT_IS_A_PAGE.sub("", cell.text)
        for index, cell in enumerate(line.cells)
    )
    rest = " ".join(filter(None, texts))
    return rest if rest == line.text else rest.strip(" ,|·•–—-")


def _is_news(text: str, line: Line, seen_on: set[int], pages: list[list[Line]]) -> bool:
    """Whether it has a figure, and neither a header nor a heading has just said the same."""
    nearby = range(max(0, line.page - _NEARBY_PAGES), line.page)
    if not any(map(str.isdigit, text)) or not seen_on.isdisjoint(nearby):
        return False
    words = set(_WORD.findall(text.lower()))
    others = (other for page in (*nearby, line.page) for other in pages[page] if other != line)
    return not words <= {word for other in others for word in _WORD.findall(other.text.lower())}


def _reworded(page: list[Line], kept: dict[Line, str]) -> Iterator[Line]:
    for line in page:
        text = kept.get(line, line.text)
        if text == line.text:
            yield line
        elif text:
            yield replace(line, cells=(Cell(text, line.left, line.right),))


def _without_contents(page: list[Line], page_count: int) -> list[Line]:
    """Drop the lines whose dots lead to a page. In a price list they lead to other figures."""
    leaders = {line: found for line in page if (found := _DOT_LEADER.search(line.text[-200:]))}
    targets = [re.sub(r"\D", "", found[1].split(", ")[0]) for found in leaders.values()]
    if 2 * sum(int(target or 0) <= page_count for target in targets) > len(targets):
        return [line for line in page if line not in leaders]
    return list(_reworded(page, {line: _DOT_LEADER.sub(" ", line.text) for line in leaders}))
