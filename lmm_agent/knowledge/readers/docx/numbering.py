"""The numbers of clauses, items and headings. Word stores how to count, and not the counts."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from lmm_agent.knowledge.readers.docx.properties import (
    Element,
    Styles,
    W,
    find,
    inherited,
    is_on,
    value,
)
from lmm_agent.knowledge.readers.numerals import numeral

_PLACEHOLDER = re.compile(r"%([1-9])")


class Marker(NamedTuple):
    """What stands before a paragraph, such as "2.1", "(c)" or "-", and its depth from 1."""

    text: str
    depth: int


class _List(NamedTuple):
    """Lists of one ``design`` count on from each other, unless one says where it starts."""

    design: Element
    levels: dict[int, Element]
    starts: dict[int, int]


class Numbering:
    """Counts the numbered paragraphs of a document, which must be given in their order."""

    def __init__(self, part: Element, styles: Styles) -> None:
        self._styles = styles
        self._designs = {d.get(f"{W}abstractNumId"): d for d in find(part, "abstractNum")}
        self._numbers = {number.get(f"{W}numId"): number for number in find(part, "num")}
        self._lists = {id_: self._list(number) for id_, number in self._numbers.items()}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()

    def next_marker(self, paragraph: Element, styles: list[Element]) -> Marker | None:
        """Count the paragraph, if it or one of its ``styles`` is numbered."""
        list_id = inherited([paragraph, *styles], "pPr/numPr/numId")
        if list_id in (None, "0"):
            return None
        listed = self._lists.get(list_id) or _List(None, {}, {})
        depth = _depth(paragraph, styles, listed)
        if (level := listed.levels.get(depth)) is None:
            return Marker("-", depth + 1)
        counts = self._counts[listed.design]
        if depth in listed.starts and (list_id, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((list_id, depth))
        _advance(counts, depth, listed)
        is_bullet = value(level, "numFmt") == "bullet"
        return Marker("-" if is_bullet else _label(depth, counts, listed), depth + 1)

    def _list(self, number: Element) -> _List:
        design = self._designs.get(value(number, "abstractNumId"))
        if design is not None and (link := value(design, "numStyleLink")):
            linked = self._numbers.get(inherited(self._styles.chain(link), "pPr/numPr/numId"))
            design = design if linked is None else self._designs.get(value(linked, "abstractNumId"))
        own = [] if design is None else find(design, "lvl")
        levels = {_index(level): level for level in (*own, *find(number, "lvl"))}
        starts = {
            _index(override): int(start)
            for override in find(number, "lvlOverride")
            if (start := value(override, "startOverride"))
        }
        return _List(design, levels, starts)


def _index(level: Element) -> int:
    return int(level.get(f"{W}ilvl", 0))


def _depth(paragraph: Element, styles: list[Element], listed: _List) -> int:
    if (own := value(paragraph, "pPr/numPr/ilvl")) is not None:
        return int(own)
    by_style = {value(level, "pStyle"): depth for depth, level in listed.levels.items()}
    linked = (by_style[id_] for style in styles if (id_ := style.get(f"{W}styleId")) in by_style)
    return next(linked, int(inherited(styles, "pPr/numPr/ilvl") or 0))


def _advance(counts: dict[int, int], depth: int, listed: _List) -> None:
    if depth in counts:
        counts[depth] += 1
    for at, level in listed.levels.items():
        if at <= depth:  # A level that was skipped counts as begun.
            counts.setdefault(at, listed.starts.get(at, int(value(level, "start") or 1)))
        elif depth < int(value(level, "lvlRestart") or at):
            counts.pop(at, None)


def _label(depth: int, counts: dict[int, int], listed: _List) -> str:
    level = listed.levels[depth]

    def number(placeholder: re.Match[str]) -> str:
        at = int(placeholder[1]) - 1
        if at not in counts or at not in listed.levels:
            return ""
        style = value(listed.levels[at], "numFmt") or "decimal"
        if is_on([level], "isLgl") and style != "decimalZero":
            style = "decimal"
        return "" if style == "none" else numeral(counts[at], style)

    pattern = value(level, "lvlText")
    return _PLACEHOLDER.sub(number, f"%{depth + 1}." if pattern is None else pattern).strip()
