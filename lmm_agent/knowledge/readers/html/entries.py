"""Signs of structure that a page gives without the element for it, and its anchors and links."""

from __future__ import annotations

import re
from urllib.parse import unquote

from lmm_agent.knowledge.readers.content import run_in_end
from lmm_agent.knowledge.readers.html.elements import Element, names, text_of

_BOLD = names("b strong")
_CODE = names("code tt kbd samp var em i a span")
_CALLOUTS = names("note tip hint warning caution important attention danger")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_LONGEST_TERM = 200


def is_term(paragraph: Element) -> bool:
    """Whether it names what follows it: it is all bold, or is a signature at the head of a cell."""
    if not len(paragraph) or paragraph.getnext() is None or _has_words(paragraph.text):
        return False
    if any(_has_words(child.tail) for child in paragraph):
        return False
    words = text_of(paragraph).strip()
    if len(words) > _LONGEST_TERM or words.endswith((".", "!")) or is_callout(paragraph):
        return False
    tags = {child.tag for child in paragraph if _has_words(text_of(child))}
    if paragraph.getparent().tag == "td" and paragraph.getprevious() is None:
        return bool(tags) and tags <= _CODE | _BOLD
    return bool(tags) and tags <= _BOLD


def run_in_term(paragraph: Element) -> int:
    """Where the term ends that opens the paragraph's text in bold, or 0."""
    if not len(paragraph) or paragraph[0].tag not in _BOLD or (paragraph.text or "").strip():
        return 0
    if paragraph.find("br") is not None:  # The fields of a record, of which none names the rest.
        return 0
    return run_in_end((paragraph.text or "") + text_of(paragraph[0]), text_of(paragraph))


def is_callout(element: Element) -> bool:
    """Whether it only says "Note" or the like, after which the section goes on."""
    return text_of(element).strip().rstrip(":").lower() in _CALLOUTS


def anchor_of(element: Element) -> str:
    """The name by which a link reaches the element, or ""."""
    name: str = element.get("id") or (element.tag == "a" and element.get("name")) or ""
    return name


def target_of(element: Element) -> str:
    """Where the element links to on its own site, or ""."""
    address = element.get("href", "") if element.tag == "a" else ""
    return "" if _ELSEWHERE.match(address) else unquote(address)


def _has_words(text: str | None) -> bool:
    return any(map(str.isalnum, text or ""))
