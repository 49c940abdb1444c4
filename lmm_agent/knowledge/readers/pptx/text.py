"""The paragraphs of a shape, a cell or a diagram."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import ContentBuilder
from lmm_agent.knowledge.readers.formulas import from_omml
from lmm_agent.knowledge.readers.numerals import numeral
from lmm_agent.knowledge.readers.symbols import in_font
from lmm_agent.knowledge.superscripts import lowered, raised

Element = Any

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")


def text_of(element: Element) -> str:
    """All the words inside, on one line."""
    return " ".join(map(_words, element.iter(f"{A}p")))


def write_paragraphs(element: Element, builder: ContentBuilder, *, is_bulleted: bool) -> None:
    """``is_bulleted`` says whether a paragraph has a bullet unless it says otherwise."""
    counts: dict[int, int] = {}
    paragraphs = [(p, words) for p in element.iter(f"{A}p") if (words := _words(p)).strip()]
    for paragraph, words in paragraphs:
        settings = paragraph.find(f"{A}pPr")
        depth = 1 if settings is None else int(settings.get("lvl", 0)) + 1
        number = paragraph.find(f"{A}pPr/{A}buAutoNum")
        counts = {at: n for at, n in counts.items() if at < depth + (number is not None)}
        if number is not None:
            counts[depth] = counts.get(depth, int(number.get("startAt", 1)) - 1) + 1
            marker = _marker(counts[depth], number.get("type", ""))
            builder.add(BlockKind.ITEM, f"{marker} {words}", depth)
        elif paragraph.find(f"{A}pPr/{A}buChar") is not None or (
            is_bulleted and len(paragraphs) > 1 and paragraph.find(f"{A}pPr/{A}buNone") is None
        ):
            builder.add(BlockKind.ITEM, f"- {words}", depth)
        else:
            builder.add(BlockKind.PARAGRAPH, words)


def _marker(number: int, scheme: str) -> str:
    text = numeral(number, _NUMERALS.get(scheme[:7], "decimal"))
    return f"({text})" if "Both" in scheme else f"{text})" if "Paren" in scheme else f"{text}."


def _words(paragraph: Element) -> str:
    words = ""
    for rise, runs in groupby(_runs(paragraph), key=lambda run: run[0]):
        text = "".join(text for _, text in runs)
        words += raised(text) if rise > 0 else lowered(text) if rise < 0 else text
    return words


def _runs(paragraph: Element) -> Iterator[tuple[float, str]]:
    """How far each run that is not struck out is raised, and its text."""
    for child in paragraph:
        look = child.find(f"{A}rPr")
        settings = {} if look is None else look.attrib
        if child.tag == f"{A}br":
            yield 0, " "
        elif (math := child.find(".//{*}oMath")) is not None:
            yield 0, from_omml(math)
        elif settings.get("strike", "noStrike") == "noStrike":
            yield float(settings.get("baseline", "0").rstrip("%")), _characters(child)


def _characters(run: Element) -> str:
    latin, symbol = (
        "".join(font.get("typeface", "") for font in run.iterfind(f"{A}rPr/{A}{kind}"))
        for kind in ("latin", "sym")
    )
    text = _SYMBOL_CODE.sub(lambda code: in_font(code[0], symbol), run.findtext(f"{A}t") or "")
    return in_font(text, latin)
