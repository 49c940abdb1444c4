"""reStructuredText: blocks over the file's own text.

docutils is not used, because it keeps no offsets and rejects the directives that Sphinx adds.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from lmm_agent.knowledge.layout import Block, BlockKind, Layout, Syntax
from lmm_agent.knowledge.readers.content import Content, Line, trimmed

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++")
_BULLET = re.compile(r"(?:[-*+•]|\(?(?:\d{1,3}|[a-z#])\)|(?:\d{1,3}|[a-z#])\.)(?: +|\Z)")
_DIRECTIVE = re.compile(r"\.\. +([\w:+.-]+?) ?::(?: +|\Z)")
_FOOTNOTE = re.compile(r"\.\. +\[[^\]]+\] +")
_FIELD = re.compile(r":[^:`\s][^:`]*:(?: |\Z)")
_GRID_BORDER = re.compile(r"\+[-=][-=+]*\+")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")
_CODE_DIRECTIVE = re.compile(r".*(?:code|code-block|literal|doctest|testoutput|ipython|math)")
_UNSEEN_DIRECTIVES = frozenset(
    [
        "toctree",
        "index",
        "image",
        "raw",
        "include",
        "literalinclude",
        "contents",
        "meta",
        "highlight",
        "testsetup",
        "testcleanup",
        "currentmodule",
        "autosummary",
        "default-role",
        "role",
        "sectnum",
        "tabularcolumns",
    ]
)
_SETTING_DIRECTIVES = frozenset({"figure", "only", "container", "module", "rst-class"})
"""Their argument is a setting, though their body is text."""
_ENTRY_DIRECTIVE = re.compile(
    r"(?:\w+:)?(?:\w*(?:function|method|class|attribute|exception|data|decorator|option|envvar)"
    r"|property|describe|object|setting|confval|macro|member|type|var|struct|enum)"
)
"""Their argument is the term of an entry."""


def read(text: str) -> Content:
    lines, position = [], 0
    for raw in text.split("\n"):
        margin = raw[: len(raw) - len(raw.lstrip())]
        lines.append(Line(position + len(margin), raw.strip(), len(margin.expandtabs())))
        position += len(raw) + 1
    parser = _Parser(text, [*lines, *[Line(len(text), "", 0)] * 2])
    return Content(text, Layout(parser.parse(), Syntax.RST))


@dataclass
class _Parser:
    """Each construct's method takes the index of its first line and returns the next to read.

    Two blank lines are appended to ``lines``, so looking ahead is always safe.
    """

    text: str
    lines: list[Line]
    blocks: list[Block] = field(default_factory=list)
    list_indents: list[int] = field(default_factory=list)
    heading_styles: dict[tuple[str, bool], int] = field(default_factory=dict)

    def parse(self) -> tuple[Block, ...]:
        index = 0
        while index < len(self.lines):
            index = self._construct(index) if self.lines[index].words else index + 1
        return tuple(self.blocks)

    def _construct(self, index: int) -> int:
        line = self.lines[index]
        while self.list_indents and line.indent <= self.list_indents[-1]:
            self.list_indents.pop()
        if line.words.startswith(".. ") or line.words == "..":
            return self._explicit(index)
        if _GRID_BORDER.fullmatch(line.words):
            return self._grid_table(index)
        if _SIMPLE_BORDER.fullmatch(line.words):
            return self._simple_table(index)
        if after := self._heading(index):
            return after
        if _ADORNMENT.fullmatch(line.words) and line.words != "::":
            return index + 1
        below = self.lines[index + 1]
        is_marked = _BULLET.match(line.words) or _FIELD.match(line.words)
        if below.words and below.indent > line.indent and not (is_marked or line.words[-1] == ":"):
            return self._term(index)
        return self._prose(index)

    def _term(self, index: int, skip: int = 0) -> int:
        line = self.lines[index]
        self.list_indents.append(line.indent)
        self._add(BlockKind.TERM, line.start + skip, line.end)
        return index + 1

    def _add(self, kind: BlockKind, start: int, end: int) -> None:
        self.blocks += trimmed(self.text, kind, start, end, len(self.list_indents))

    def _indented_end(self, index: int, indent: int) -> int:
        """The first line from ``index`` on that is not blank and not indented past ``indent``."""
        lines = self.lines
        while index < len(lines) - 1 and (not lines[index].words or lines[index].indent > indent):
            index += 1
        return index

    def _code(self, index: int, indent: int) -> int:
        after = self._indented_end(index, indent)
        if after > index:
            self._add(BlockKind.CODE, self.lines[index].start, self.lines[after - 1].end)
        return after

    def _heading(self, index: int) -> int | None:
        overlined = bool(_ADORNMENT.fullmatch(self.lines[index].words))
        title, rule = self.lines[index + overlined : index + overlined + 2]
        if not title.words or not _ADORNMENT.fullmatch(rule.words):
            return None
        if len(rule.words) < min(len(title.words), 4) or rule.indent > title.indent:
            return None
        styles = self.heading_styles
        level = styles.setdefault((rule.words[0], overlined), len(styles) + 1)
        self.blocks.append(Block(BlockKind.HEADING, title.start, title.end, level))
        return index + overlined + 2

    def _prose(self, index: int, skip: int = 0) -> int:
        """A paragraph, item or field, less ``skip`` characters, and its literal block if any."""
        first, after = self.lines[index], index + 1
        bullet, is_field = _BULLET.match(first.words), _FIELD.match(first.words)
        hanging = bullet or is_field or skip
        while (line := self.lines[after]).words:
            opens = _BULLET.match(line.words) or _FIELD.match(line.words)
            if line.indent < first.indent or _DIRECTIVE.match(line.words):
                break
            if opens and (hanging or line.indent > first.indent):
                break
            after += 1
        last = self.lines[after - 1]
        kind = BlockKind.CODE if first.words.startswith(">>>") else BlockKind.PARAGRAPH
        if bullet:
            kind = BlockKind.ITEM
            self.list_indents.append(first.indent)
        if first.words != "::":
            self._add(kind, first.start + skip, last.end)
        if not last.words.endswith("::"):
            return after
        return self._code(after, max(last.indent, first.indent + (bullet.end() if bullet else 0)))

    def _explicit(self, index: int) -> int:
        """A directive, a footnote, or something unseen: a comment, target or substitution."""
        line = self.lines[index]
        if footnote := _FOOTNOTE.match(line.words):
            return self._prose(index, footnote.end())
        directive = _DIRECTIVE.match(line.words)
        if not directive or (name := directive[1].lower()) in _UNSEEN_DIRECTIVES:
            return self._indented_end(index + 1, line.indent)
        is_code = _CODE_DIRECTIVE.fullmatch(name)
        body = index + 1
        if directive.end() < len(line.words) and _ENTRY_DIRECTIVE.fullmatch(name):
            body = self._term(index, directive.end())
        elif directive.end() < len(line.words) and not (is_code or name in _SETTING_DIRECTIVES):
            body = self._prose(index, directive.end())
        while self.lines[body].indent > line.indent and _FIELD.match(self.lines[body].words):
            body += 1
        if is_code:
            return self._code(body, line.indent)
        if name == "list-table":
            return self._list_table(body, self._indented_end(body, line.indent))
        return body

    def _list_table(self, index: int, after: int) -> int:
        """Each outer item is a row. It has no bars, so it is laid out as an item."""
        lines = [line for line in self.lines[index:after] if line.words]
        starts = [line.start for line in lines if line.indent == lines[0].indent]
        for start, end in pairwise([*starts, self.lines[after - 1].end]):
            self.blocks += trimmed(self.text, BlockKind.ITEM, start, end, 1)
        return after

    def _grid_table(self, index: int) -> int:
        first = index
        while (line := self.lines[index]).words.startswith(("+", "|")):
            if line.words.startswith("+"):
                if index > first:
                    kind = BlockKind.HEADER_ROW if "=" in line.words else BlockKind.ROW
                    self._add(kind, self.lines[first].start, self.lines[index - 1].end)
                first = index + 1
            index += 1
        return first

    def _simple_table(self, index: int) -> int:
        """Rows have no bars, so each is a paragraph. An empty first column continues a row."""
        indent, index = self.lines[index].indent, index + 1
        while (line := self.lines[index]).words:
            if _SIMPLE_BORDER.fullmatch(line.words):
                index += 1
                continue
            if line.indent < indent:
                break
            index = self._indented_end(index + 1, indent)
            self._add(BlockKind.PARAGRAPH, line.start, self.lines[index - 1].end)
        return index
