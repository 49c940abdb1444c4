"""A manual page as ``man`` prints it: overstruck, justified, hyphenated and indented."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.readers.content import Content, Line
from lmm_agent.knowledge.readers.hyphens import Spelling
from lmm_agent.knowledge.readers.man.page import ManPage

_EMPHASIS = re.compile(r"[^\n\x08]\x08|\x1b\[[\d;]*m|\x1b\]8;[^\x1b]*\x1b\\")
_TITLE = re.compile(r"\S+\(\w{1,8}\)")
_SHORT_TAG = re.compile(r"(-\S+(?:,? -\S+)*|[•·o*]|\d{1,2}\.)\s+(?=\S)|(\S+)\s{3,}(?=\S)")
_BROKEN_WORD = re.compile(r"(?<!\S)(\S*\w[-‐]) *+\n( ++)(\w\S*+) *+(\n?)")
_RULED = re.compile("[─│]")
_SUBHEADING_INDENT = 3
_TAG_WIDTHS = range(2, 17)


def read(text: str) -> Content:
    page, text = ManPage(), _unbroken(_EMPHASIS.sub("", text))
    rows = [row.expandtabs() for row in text.split("\n")]
    lines = [Line(0, row.strip(), len(row) - len(row.lstrip())) for row in rows]
    if title := _TITLE.match(text.lstrip()):
        page.title = title[0]
        lines = [line for line in lines if not _is_running(line, title[0])]
    writer = _Writer(page)
    for has_words, chunk in groupby(lines, key=lambda line: bool(line.words)):
        if has_words:
            writer.write(list(chunk))
    return page.build()


def _unbroken(text: str) -> str:
    """The text with the rest of each broken word moved up to its start."""
    plain = {ord("‐"): "-", ord("−"): "-"}
    spelling = Spelling(text.translate(plain).split("\n"))
    # Where the writer's hyphens are ASCII, the formatter's own are told by their character.
    is_marked = "‐" in text and not re.search(r"‐\w", text)

    def mend(word: re.Match[str]) -> str:
        start, indent, rest, is_last = word.groups()
        if is_marked:
            start = start.removesuffix("‐")
        else:
            start = spelling.joined(start.translate(plain), rest.translate(plain))
        return f"{start}{rest}\n{'' if is_last else indent}"

    return _BROKEN_WORD.sub(mend, text).translate(plain)


def _is_running(line: Line, title: str) -> bool:
    return line.words.endswith(f" {title}") and (not line.indent or "    " in line.words)


class _Writer:
    def __init__(self, page: ManPage) -> None:
        self.page = page
        self.above = Line(0, "", 0)

    def write(self, lines: list[Line]) -> None:
        """Write lines that have no blank one among them."""
        while lines and lines[0].indent in (0, _SUBHEADING_INDENT):
            self.page.begin(BlockKind.HEADING, 2 if lines[0].indent else 1)
            self._lines(lines[:1])
            self.above, *lines = lines
        if lines and self._is_code(lines):
            self.page.begin(BlockKind.CODE, lines[0].indent)
            self.page.write("\n".join(" " * line.indent + line.words for line in lines))
        elif lines:
            self._prose(lines)
            self.above = lines[-1]
        self.page.end()

    def _is_code(self, lines: list[Line]) -> bool:
        first, above = lines[0], self.above
        if above.words == "SYNOPSIS" or first.words.startswith("$ ") or _RULED.search(first.words):
            return True
        is_set_off = first.indent > above.indent > _SUBHEADING_INDENT and above.words.endswith(":")
        return is_set_off and not _SHORT_TAG.match(first.words) and lines[-1].words[-1] != "."

    def _prose(self, lines: list[Line]) -> None:
        runs = [list(run) for _, run in groupby(_untagged(lines), key=lambda part: part[0])]
        for run in runs:
            (indent, is_tag), _ = run[0]
            if is_tag:
                self.page.begin(BlockKind.TERM, indent)
                self.page.write(", ".join(line.words for _, line in run))
                self.page.end_tag()
            else:
                self.page.indent = indent
                self._lines([line for _, line in run])

    def _lines(self, lines: list[Line]) -> None:
        self.page.write(" ".join(line.words for line in lines))
        self.page.end(gap=False)


def _untagged(lines: list[Line]) -> Iterator[tuple[tuple[int, bool], Line]]:
    """Each line with its indent and whether it is a tag. A short tag is cut from its text."""
    margin = lines[0].indent
    hanging = next((line.indent for line in lines if line.indent > margin), None)
    leading = len(list(takewhile(lambda line: line.indent == margin, lines)))
    has_tags = leading == 1 or all(line.words.startswith("-") for line in lines[:leading])
    for line in lines:
        column = _text_column(line, hanging) if has_tags and line.indent == margin else None
        if column:
            yield (margin, True), line._replace(words=line.words[:column].strip())
            yield (margin + column, False), line._replace(words=line.words[column:])
        else:
            is_option = has_tags and hanging is not None and line.words.startswith("-")
            yield (line.indent, is_option and line.indent == margin), line


def _text_column(line: Line, hanging: int | None) -> int | None:
    """Where the text starts that shares a line with its tag."""
    tag = _SHORT_TAG.match(line.words)
    if hanging is None:
        return tag.end() if tag and tag.end() in _TAG_WIDTHS else None
    column = hanging - line.indent
    if line.words[column - 1 : column] != " " or line.words[column : column + 1] in ("", " "):
        return None
    # After an option, one space may just as well lead to its argument.
    is_long = tag is not None and tag.end() == column and len(line.words.split()) > 4
    return column if is_long or line.words[column - 2] == " " else None
