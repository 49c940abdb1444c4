"""Pieces of HTML. Any plain ``str`` that goes into one is escaped; only ``Html`` is not.

Styles are inline, and colours are translucent or the text's own, so they suit any theme.
"""

from __future__ import annotations

import html
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Number
from typing import TypeGuard

from lmm_agent.core.answer import Tabular

MAX_ROWS = 20
MAX_COLUMNS = 30
MAX_CELL_CHARS = 200
MAX_TEXT_CHARS = 5000

_RULE = "rgba(128,128,128,0.45)"
_TINTS = {
    "neutral": "rgba(128,128,128,0.2)",
    "good": "rgba(40,170,90,0.25)",
    "bad": "rgba(235,80,60,0.25)",
}
_MARK = "background-color:rgba(255,190,0,0.38);color:inherit;border-radius:2px"
_TYPED = "white-space:pre-wrap;overflow-wrap:anywhere"
_OPENS_MATHS = re.compile(r"[$\\]")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class Html(str):
    """Markup that is safe to show as it is."""

    __slots__ = ()


def printable(text: str) -> str:
    """The text with a replacement character for each control character or lone surrogate."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def escape(text: str) -> Html:
    """Text that neither the browser nor MathJax will interpret."""
    if isinstance(text, Html):
        return text
    # MathJax and KaTeX look for a pair of delimiters within one run of text. A span ends the run.
    return Html(_OPENS_MATHS.sub(r"<span>\g<0></span>", html.escape(printable(text))))


def join(*parts: str) -> Html:
    return Html("".join(map(escape, parts)))


def element(tag: str, *parts: str, style: str = "") -> Html:
    """``tag`` and ``style`` are ours: a user's text goes only into ``parts``."""
    opening = f'{tag} style="{style}"' if style else tag
    return Html(f"<{opening}>{join(*parts)}</{tag}>")


def link(label: str, url: str) -> Html:
    opening = f'a href="{html.escape(url)}" target="_blank" rel="noopener noreferrer"'
    return Html(f"<{opening}>{escape(label)}</a>")


def picture(png: bytes) -> Html:
    return Html(f'<img alt="plot" src="data:image/png;base64,{b64encode(png).decode()}">')


def block(*parts: str) -> Html:
    return element("div", *parts, style="margin:0.4em 0")


def paragraph(*parts: str) -> Html:
    """Text that keeps its line breaks."""
    return element("div", *parts, style=f"margin:0.4em 0;max-width:52em;{_TYPED}")


def note(*parts: str) -> Html:
    return element("div", *parts, style="margin:0.3em 0;font-size:0.9em;opacity:0.75")


def badge(label: str, tint: str = "neutral") -> Html:
    style = f"background-color:{_TINTS[tint]};padding:0.1em 0.5em;border-radius:4px"
    return element("span", label, style=f"{style};white-space:nowrap")


def marked(text: str, span: tuple[int, int] | None) -> Html:
    """The text with ``span`` highlighted. A long text is cut, but never so as to lose the span."""
    if span is None:
        return escape(shorten(text, MAX_TEXT_CHARS))
    start, end = span
    room = MAX_TEXT_CHARS // 2
    before = text[:start] if start <= room else f"…{text[start - room : start]}"
    mark = element("mark", shorten(text[start:end], MAX_TEXT_CHARS), style=_MARK)
    return join(before, mark, shorten(text[end:], room))


def quotation(text: str, source: str) -> Html:
    style = f"margin:0.8em 0;padding:0 0.8em;border-left:3px solid {_RULE}"
    return element("div", paragraph(text), note(source), style=style)


def folded(summary: str, *parts: str) -> Html:
    """Parts that are hidden until the reader asks for them."""
    style = "display:list-item;cursor:pointer;font-size:0.9em;opacity:0.75"
    return element("details", element("summary", summary, style=style), *parts)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def grid(
    header: Sequence[str], rows: Iterable[Sequence[object]], total: int, *, most: int = MAX_ROWS
) -> Html:
    """The first of ``total`` rows, with a note on what was cut. No others are read."""
    first = [row[:MAX_COLUMNS] for row in islice(rows, most)]
    names = header[:MAX_COLUMNS]
    sides = [_side(row[i] for row in first if i < len(row)) for i in range(len(names))]
    head = element("thead", _row("th", names, sides))
    body = element("tbody", *(_row("td", row, sides) for row in first))
    table = element("table", head, body, style="margin:0;table-layout:auto")
    sizes = ((len(first), total, "row"), (len(names), len(header), "column"))
    cuts = [f"{shown} of {count(whole, noun)}" for shown, whole, noun in sizes if shown < whole]
    return join(
        element("div", table, style="margin:0.4em 0;overflow-x:auto"),
        note(f"The first {' and '.join(cuts)}.") if cuts else "",
    )


def is_tabular(result: object) -> TypeGuard[Tabular]:
    return hasattr(result, "header") and hasattr(result, "rows")


def is_number(cell: object) -> bool:
    return isinstance(cell, Number) and not isinstance(cell, bool)


def cell_text(cell: object) -> str:
    """Nothing for an empty cell, and six digits or two decimals of a float that does not end."""
    if cell is None:
        return ""
    if not isinstance(cell, float):
        return str(cell)
    if (exact := f"{cell:.15g}") == f"{cell:.13g}":
        return exact
    return f"{cell:.2f}" if 1e4 <= abs(cell) < 1e15 else f"{cell:.6g}"


def _side(cells: Iterable[object]) -> str:
    return "right" if any(map(is_number, cells)) else "left"


def _row(tag: str, cells: Sequence[object], sides: Sequence[str]) -> Html:
    texts = (c if isinstance(c, Html) else shorten(cell_text(c), MAX_CELL_CHARS) for c in cells)
    pairs = zip(texts, sides, strict=False)
    return element("tr", *(element(tag, text, style=f"text-align:{side}") for text, side in pairs))
