"""What HTML's elements are, and the text that they show."""

from __future__ import annotations

from typing import Any

from lxml import etree

Element = Any


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
LISTS = names("ul ol dl")
BLOCKS = (
    HEADINGS
    | LISTS
    | names(
        "address article aside blockquote body caption center dd details div dt fieldset "
        "figcaption figure footer form header hr legend li main nav p pre section summary table "
        "tbody td tfoot th thead tr"
    )
)


def length_of(element: Element) -> int:
    """How many characters it shows, not counting spaces and separating bars."""
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return sum(map(len, text.replace("|", " ").split()))


def text_of(element: Element) -> str:
    """All the text inside, with a line break wherever a browser would show one."""
    parts = [element.text or ""]
    for child in element:
        end = "\n" if child.tag in BLOCKS or child.tag == "br" else ""
        start = end if child.tag != "br" and element.tag != "pre" else ""
        parts += [start, text_of(child), end, child.tail or ""]
    return "".join(parts)
