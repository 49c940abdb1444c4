"""The structure of a text: which stretches are headings, paragraphs, entries, rows and code."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class BlockKind(StrEnum):
    """What a block is. The values are stored, so they never change."""

    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    TERM = "term"
    HEADER_ROW = "header_row"
    ROW = "row"
    CODE = "code"


class Syntax(StrEnum):
    """The inline markup that a text is written in. The values are stored."""

    PLAIN = "plain"
    MARKDOWN = "markdown"
    RST = "rst"


class Block(NamedTuple):
    """``text[start:end]``, with no white space at either end.

    A heading's span is its words alone, without ``#`` or underline, and ``level`` is its depth
    from 1. An item's span includes its bullet or number. Whatever lies inside a list, such as a
    nested item, a second paragraph or code, has that list's depth as its ``level``; all else has
    0. A row is one table row with ``|`` between its cells. Code includes its fences, if any.

    A term names an entry, such as an option, a function or a question of an FAQ. Entries are a
    list too: a term and its description have that list's depth, and the description runs up to
    the next term or item of that depth. Terms that follow each other share one description.
    """

    kind: BlockKind
    start: int
    end: int
    level: int = 0


class Anchor(NamedTuple):
    """The ``name`` that a link gives after "#" to reach the block at ``start``."""

    start: int
    name: str


class Link(NamedTuple):
    """Words in the block at ``start`` that lead to ``target``, an address relative to the text."""

    start: int
    text: str
    target: str


@dataclass(frozen=True, slots=True)
class Layout:
    """Blocks in text order, never overlapping. Text outside every block is not searched.

    ``pages`` holds the offset at which each page starts, for a format that has pages. Without
    pages, a place is given as a line of the text. ``anchors`` and ``links`` are in text order.
    """

    blocks: tuple[Block, ...]
    syntax: Syntax = Syntax.PLAIN
    pages: tuple[int, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    links: tuple[Link, ...] = ()
