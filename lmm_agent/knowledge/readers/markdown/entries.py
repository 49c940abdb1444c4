"""Entries in Markdown: definition lists, and bold or code above or before what it names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from lmm_agent.knowledge.layout import Block, BlockKind, Syntax
from lmm_agent.knowledge.markup import visible_text
from lmm_agent.knowledge.readers.content import is_term, run_in_end, trimmed
from lmm_agent.knowledge.readers.questions import is_labelled

_DEFINITION = re.compile(r"^ {0,3}:[ \t]+(?=\S)", re.MULTILINE)
_BOLD = r"\*\*[^*\n]++\*\*|__[^_\n]++__"
_CODE = r"`[^`\n]++`(?:(?:, ?| \| | / )`[^`\n]++`)*+"
_RUN_IN = re.compile(_BOLD)
_ALONE = re.compile(rf"(?:<a\s[^<>]*+></a>)?((?:{_BOLD}|{_CODE}):?)(?:\Z|(?:  ++|\\|<br ?/?>)\n)")


def with_entries(text: str, blocks: list[Block]) -> Iterator[Block]:
    """The blocks, with terms marked as such and their descriptions one level down."""
    for is_heading, group in groupby(blocks, key=lambda block: block.kind is BlockKind.HEADING):
        run = list(group)
        yield from run if is_heading else _section(text, run)


def _section(text: str, blocks: list[Block]) -> Iterator[Block]:
    terms = _highlighted_terms(text, blocks)
    depth = 0
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if found := terms.get(block):
            depth = 1
            yield Block(BlockKind.TERM, *found.span(1), depth)
            yield from trimmed(text, BlockKind.PARAGRAPH, found.end(), block.end, depth)
        elif defined := list(_definitions(text, block, following, block.level + depth + 1)):
            yield from defined
        elif end := _run_in(text, block):
            yield Block(BlockKind.TERM, block.start, end, depth + 1)
            yield from trimmed(text, BlockKind.PARAGRAPH, end, block.end, depth + 1)
        else:
            yield block._replace(level=block.level + depth)


def _run_in(text: str, block: Block) -> int:
    """Where the term ends that opens a paragraph in bold, or 0."""
    is_top = block.kind is BlockKind.PARAGRAPH and not block.level
    if not is_top or not (bold := _RUN_IN.match(text, block.start, block.end)):
        return 0
    words, rest = bold[0][2:-2], text[bold.end() : block.end]
    # Lines that each open so are a record's fields, and the first does not name the others.
    end = 0 if f"\n{bold[0][:2]}" in rest or is_labelled(words) else run_in_end(words, words + rest)
    return end and bold.end() + end - len(words)


def _highlighted_terms(text: str, blocks: list[Block]) -> dict[Block, re.Match[str]]:
    """Code after a colon is a command to type, unless it is the first of several entries."""
    terms, introduced = {}, []
    for index, block in enumerate(blocks):
        is_top = block.kind is BlockKind.PARAGRAPH and not block.level
        found = _ALONE.match(text, block.start, block.end) if is_top else None
        if not found or (found.end() == block.end and block is blocks[-1]):
            continue
        words = visible_text(found[1], Syntax.MARKDOWN).strip()
        if not is_term(words) or words.endswith(".") or is_labelled(words):
            continue
        if found[1].startswith("`") and index and text[blocks[index - 1].end - 1] == ":":
            introduced.append((block, found))
        else:
            terms[block] = found
    return dict(introduced[:1]) | terms if terms and len(introduced) == 1 else terms


def _definitions(text: str, block: Block, following: Block | None, level: int) -> Iterator[Block]:
    """The terms and definitions in a paragraph, if it is part of a definition list."""
    if block.kind is not BlockKind.PARAGRAPH:
        return
    marks = list(_DEFINITION.finditer(text, block.start, block.end))
    if not marks and not (following and _DEFINITION.match(text, following.start, following.end)):
        return
    edges = [*(mark.start() for mark in marks), block.end]
    start = block.start
    for line in text[start : edges[0]].split("\n"):
        yield from trimmed(text, BlockKind.TERM, start, start + len(line), level)
        start += len(line) + 1
    for mark, end in zip(marks, edges[1:], strict=True):
        yield from trimmed(text, BlockKind.PARAGRAPH, mark.end(), end, level)
