"""Markdown: blocks from the parser's line maps, over the file's own text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lmm_agent.knowledge.layout import Block, BlockKind, Layout, Syntax
from lmm_agent.knowledge.markup import visible_text
from lmm_agent.knowledge.readers.content import Content, trimmed
from lmm_agent.knowledge.readers.front_matter import FRONT_MATTER
from lmm_agent.knowledge.readers.markdown.entries import with_entries

_TITLE_FIELD = re.compile(r"^title *[:=] *(?![>|])(\S.*)", re.MULTILINE)
# MkDocs indents the text of a note or tab, which is code to CommonMark. It parses as a list item.
_ADMONITION = re.compile(r'^( *+)(?:!!!|\?\?\?|===) (?=[\w"])', re.MULTILINE)
_QUOTE_PREFIX = re.compile(r"[ \t>]*")
_LEADING_ANCHORS = re.compile(r"(?:<a\s[^<>]*+>\s*+</a>\s*+)++")
_TRAILING_ANCHOR = re.compile(r"(?:<a\s[^<>]*+>\s*+</a>|\{:? ?#[^{}]*+\})\Z")
_WORD = re.compile(r"[^\W_]")
_OPENS_WITH_WORD = re.compile(r"[^\W_]|\*\*[^\W_]")
_STRIKES_BLOCKS = re.compile(r"<(del|s|strike)>\s*", re.IGNORECASE)
_HTML_PART = re.compile(
    r"""
      <!--.*?(?:-->|\Z)
    | <(?P<whole>script|style|pre|h[1-6])(?:\s[^<>]*+)?>(?P<inside>.*?)(?:</(?P=whole)>|\Z)
    | </?(?:p|div|li|ul|ol|dt|dd|tr|table|summary|details|blockquote)(?:\s[^<>]*+)?>
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def read(text: str) -> Content:
    title, body = "", text
    if front := FRONT_MATTER.match(text):
        # Blanked rather than cut, so that offsets stay those of the file.
        body = re.sub(r"[^\n]", " ", front[0]) + text[front.end() :]
        if field := _TITLE_FIELD.search(front[2]):
            title = field[1].strip().strip("\"'")
    return Content(text, Layout(tuple(markdown_blocks(body)), Syntax.MARKDOWN), title)


def markdown_blocks(text: str) -> Iterator[Block]:
    """The blocks of Markdown whose lines end in ``\\n``."""
    return with_entries(text, list(_Walk(text.replace("\0", " ")).blocks()))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
    return parser.disable(["normalize", "inline", "text_join"])


class _Walk:
    """Turns the parser's tokens, which know their lines, into blocks that know their offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.depth = 0
        self.bullet_line = -1
        self.struck_until = 0

    def blocks(self) -> Iterator[Block]:
        tokens = _parser().parse(_ADMONITION.sub(r"\1-   ", self.text))
        for token, following in pairwise([*tokens, Token("end", "", 0)]):
            if token.type == "list_item_close":
                self.depth -= 1
            elif token.map is None:
                continue
            elif token.type == "list_item_open":
                self.depth += 1
                self.bullet_line = token.map[0]
            else:
                yield from self._leaf(token, following, *token.map)

    def _leaf(self, token: Token, following: Token, first: int, last: int) -> Iterator[Block]:
        start, end = self.starts[first], self.starts[last] - 1
        if prefix := _QUOTE_PREFIX.match(self.text, start):
            start = prefix.end() if token.type != "code_block" or ">" in prefix[0][:4] else start
        if start < self.struck_until:
            return
        match token.type:
            case "paragraph_open" if note := _ADMONITION.match(self.text, self.starts[first]):
                yield from self._prose(BlockKind.PARAGRAPH, note.end(), end, self.depth)
            case "paragraph_open":
                kind = BlockKind.ITEM if first == self.bullet_line else BlockKind.PARAGRAPH
                yield from self._prose(kind, start, end, self.depth)
            case "heading_open":
                yield from self._heading(following.content, start, int(token.tag[1]))
            case "tr_open":
                kind = BlockKind.HEADER_ROW if following.type == "th_open" else BlockKind.ROW
                yield from self._prose(kind, start, end, self.depth)
            case "fence" | "code_block":
                yield from trimmed(self.text, BlockKind.CODE, start, end, self.depth)
            case "html_block" if strike := _STRIKES_BLOCKS.fullmatch(self.text, start, end):
                self.struck_until = self.text.find(f"</{strike[1]}>", end)
            case "html_block":
                yield from self._html(start, end)

    def _prose(self, kind: BlockKind, start: int, end: int, level: int) -> Iterator[Block]:
        """The block, unless it shows no words, as with a row of badges or a lone anchor."""
        raw = self.text[start:end]
        if _OPENS_WITH_WORD.match(raw) or _WORD.search(visible_text(raw, Syntax.MARKDOWN)):
            yield from trimmed(self.text, kind, start, end, level)

    def _heading(self, content: str, start: int, level: int) -> Iterator[Block]:
        if anchors := _LEADING_ANCHORS.match(content):
            content = content[anchors.end() :]
        lines = _TRAILING_ANCHOR.sub("", content).split("\n")
        # The parser drops each line's indent and quote markers, so find the lines one by one.
        start = self.text.find(lines[0], start)
        end = start + len(lines[0])
        for line in map(str.strip, lines[1:]):
            end = self.text.find(line, end) + len(line)
        yield from self._prose(BlockKind.HEADING, start, end, level)

    def _html(self, start: int, end: int) -> Iterator[Block]:
        for part in _HTML_PART.finditer(self.text, start, end):
            yield from self._prose(BlockKind.PARAGRAPH, start, part.start(), self.depth)
            start, name = part.end(), (part["whole"] or "").lower()
            if name == "pre":
                yield from trimmed(self.text, BlockKind.CODE, *part.span("inside"), self.depth)
            elif name.startswith("h"):
                yield from self._prose(BlockKind.HEADING, *part.span("inside"), int(name[1]))
        yield from self._prose(BlockKind.PARAGRAPH, start, end, self.depth)
