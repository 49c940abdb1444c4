"""Word's XML: finding elements, and the properties that they inherit from styles."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

Element = Any
"""A node of the document's XML. python-docx's own objects skip insertions and content controls."""

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = frozenset({f"{W}del", f"{W}moveFrom", _FALLBACK})
_ON = ("1", "true", "on")


def find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost visible descendants with one of these names, through any wrappers."""
    for child in parent:
        if str(child.tag).removeprefix(W) in names:
            yield child
        elif child.tag not in _UNSEEN and not _is_prompt(child):
            yield from find(child, *names)


def _is_prompt(element: Element) -> bool:
    """Whether it is an unfilled content control, which says "Click here to enter text"."""
    is_control = element.tag == f"{W}sdt" and element.find(_path("sdtContent/tc")) is None
    return is_control and value(element, "sdtPr/showingPlcHdr") in _ON


@cache
def _path(names: str) -> str:
    return "/".join(W + name for name in names.split("/"))


def value(element: Element, path: str) -> str | None:
    """A property's value. A switch that is merely present is "1"."""
    found = element.find(_path(path))
    return None if found is None else str(found.get(f"{W}val", "1"))


def inherited(owners: Iterable[Element], path: str) -> str | None:
    """The value that the first of an element and its styles to have one gives."""
    return next((found for owner in owners if (found := value(owner, path)) is not None), None)


def is_on(owners: Iterable[Element], path: str) -> bool:
    return inherited(owners, path) in _ON


class Styles:
    """A document's styles, by their ids."""

    def __init__(self, part: Element) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in part.iter(f"{W}style")}

    def chain(self, style_id: str | None) -> list[Element]:
        """The style and those that it is based on, nearest first."""
        chain: list[Element] = []
        style = self._styles.get(style_id)
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(value(style, "basedOn"))
        return chain
