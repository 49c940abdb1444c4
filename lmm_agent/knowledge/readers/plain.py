"""Plain text: the structure that people show with blank lines, underlines, bullets and indents.

Where the signs are weak the text stays a paragraph, because a heading or a piece of code is
never quoted as an answering sentence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lmm_agent.knowledge.layout import Block, BlockKind, Layout
from lmm_agent.knowledge.readers.content import Content, Line
from lmm_agent.knowledge.readers.plain_entries import (
    is_option,
    leading_terms,
    option_above,
    option_beside,
)

BULLET = re.compile(
    r"(?:[-*+–]|\(?[a-z]\)|(?P<number>\d{1,3}|[ivx]{1,4})[.)]|\((?:\d{1,3}|[ivx]{2,4})\))\s+(?=\S)"
    r"|[•◦▪■●○‣·]\s*(?=\S)"
)
CLAUSE = re.compile(r"\d{1,2}(?:\.\d{1,2})++\.?\s+(?=[A-Z][a-z ]|[\"“])")
"""The number that opens a clause, as in "4.2 The tenant pays"."""

SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)\]]*\Z")

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n|\Z)")
_LINE_TO_LF = re.compile(r".*+\n?")  # several times quicker
_RULE = re.compile(r"([-=~*_#^+])(?: ?\1){2,}+")
_HASHES = re.compile(r"(#{1,6}) +(?=\S)")
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? +(?=\S)")
_FIELD = re.compile(r"[A-Z][\w ]{0,30}:\s+\S")
_CODE_SIGN = re.compile(r"^(?:\$|>>>|#!) ?\S|[{}]$|\);$|\w\(.{0,200}\):?$| = | --?[a-z]")

_CODE_INDENT = 4
_MOST_TERMS = 12
_MAX_HEADING_CHARS = 70
_WRAP_WIDTHS = range(45, 133)
"""Lines are wrapped to about this many columns; shorter or longer ones were ended on purpose."""


def read(text: str) -> Content:
    return Content(text, plain_layout(text))


def plain_layout(text: str) -> Layout:
    """Lay out unmarked text. Only rules, such as a heading's underline, fall outside a block."""
    words = text.strip()
    if not words:
        return Layout(())
    if "\n" not in words and "\r" not in words:
        start = text.index(words[0])
        return Layout((Block(BlockKind.PARAGRAPH, start, start + len(words)),))
    return Layout(tuple(_Page().blocks(list(_chunks(text)))))


def _chunks(text: str) -> Iterator[list[Line]]:
    """Runs of lines between blank lines. Fenced code is one run, whatever it holds."""
    chunk: list[Line] = []
    last_fence = text.rfind("```")
    fenced = False
    for match in (_LINE if "\r" in text else _LINE_TO_LF).finditer(text):
        raw = match[0]
        words = raw.strip()
        fence = words.startswith("```") and words.count("```") == 1
        opens = fence and not fenced and match.end() <= last_fence
        if chunk and (opens or not (words or fenced)):
            yield chunk
            chunk = []
        if words:
            margin = raw[: raw.index(words[0])]
            chunk.append(Line(match.start() + len(margin), words, len(margin.expandtabs(4))))
        if fence and fenced:
            yield chunk
            chunk = []
        fenced = opens or (fenced and not fence)
    if chunk:
        yield chunk


class _Page:
    """Walks the chunks, remembering the open lists, the margin and the underlines seen."""

    def __init__(self) -> None:
        self.list_indents: list[int] = []
        self.underlines: dict[str, int] = {}
        self.margin = 0
        self.option_column = 0  # Where the description of the last option starts.
        self.continues = False

    def blocks(self, chunks: list[list[Line]]) -> list[Block]:
        blocks: list[Block] = []
        previous: list[Line] = []
        for chunk, following in zip(chunks, [*chunks[1:], []], strict=True):
            self.continues = False
            skip = 2 if len(chunk) > 2 and _RULE.fullmatch(chunk[1].words) else 0
            if _is_one_paragraph(chunk):
                blocks.append(self._block(chunk))
            elif terms := leading_terms(chunk[skip : skip + _MOST_TERMS]):
                blocks += (*self._prose(chunk[:skip]), *self._entries(chunk[skip:], terms))
            elif _is_listing(chunk):
                blocks.append(Block(BlockKind.CODE, chunk[1].start, chunk[-2].end))
            elif self._is_code(chunk, previous):
                start = chunk[0].start
                if blocks and blocks[-1].kind is BlockKind.CODE and chunk[0].indent:
                    start = blocks.pop().start
                blocks.append(Block(BlockKind.CODE, start, chunk[-1].end, self._depth(chunk[0])))
            elif len(chunk) == 1 and (heading := _lone_heading(chunk[0], following)):
                self.list_indents.clear()
                blocks.append(heading)
            else:
                blocks += self._prose(chunk)
            previous = chunk
        return blocks

    def _entries(self, chunk: list[Line], terms: int) -> Iterator[Block]:
        """Entries with no blank line between them, of which the first has this many terms."""
        start = 0
        while terms:
            indent, end = chunk[start].indent, start + terms
            yield from self._terms(chunk[start:end], chunk[min(end, len(chunk) - 1)].indent)
            start = end
            while end < len(chunk) and (chunk[end].indent > indent or chunk[end].words == "+"):
                end += 1
            terms = leading_terms(chunk[end : end + _MOST_TERMS])
            yield from self._prose(chunk[start : end if terms else None])
            start = end

    def _terms(self, lines: list[Line], column: int) -> Iterator[Block]:
        """Terms whose description starts at ``column``."""
        self.continues = False
        if self._is_next_option(lines[0]):
            self.list_indents.pop()
        self.option_column = column if is_option(lines[0]) else 0
        level = self._depth(lines[0]) + 1
        self.list_indents.append(lines[0].indent)
        self.margin = lines[0].indent + _CODE_INDENT
        for line in lines:
            end = line.start + len(line.words.removesuffix("::").rstrip())
            yield Block(BlockKind.TERM, line.start, end, level)

    def _is_next_option(self, line: Line) -> bool:
        """Help texts indent a long option that has no short one, though less than descriptions."""
        return is_option(line) and bool(self.list_indents) and line.indent < self.option_column

    def _is_code(self, chunk: list[Line], previous: list[Line]) -> bool:
        first = chunk[0].words
        if first.startswith(("```", ">>> ", "$ ")):
            return True
        indent = min(line.indent for line in chunk)
        if self._is_next_option(chunk[0]) and option_beside(chunk[0]):
            return False
        if not previous or indent < self.margin + _CODE_INDENT or BULLET.match(first):
            return False
        if chunk[-1].words.endswith((".", "?", "!")):
            return False
        command = previous[-1].words.endswith(":") and first[0].islower()
        return command or any(_CODE_SIGN.search(line.words) for line in chunk)

    def _prose(self, chunk: list[Line]) -> Iterator[Block]:
        width = max((len(line.words) for line in chunk), default=0)
        run: list[Line] = []
        for line, below in zip(chunk, [*chunk[1:], None], strict=False):
            is_rule = _RULE.fullmatch(line.words)
            beside = option_beside(line, is_listed=self._is_next_option(line))
            option = beside or (below and option_above(line, below) and (line, below))
            is_joint = line.words == "+"  # AsciiDoc's sign that the entry above goes on
            if is_rule and len(run) == 1 and _underlines(line, run[0]):
                level = self.underlines.setdefault(line.words[0], len(self.underlines) + 1)
                self.list_indents.clear()
                yield Block(BlockKind.HEADING, run[0].start, run[0].end, level)
                run = []
            elif run and (is_rule or is_joint or option or _starts_block(line, run, width)):
                yield self._block(run)
                run = []
            if option:
                yield from self._terms([option[0]], option[1].indent)
                run += option[1:] if beside else ()
            elif is_joint:
                self.continues = True
            elif not is_rule:
                run.append(line)
        if run:
            yield self._block(run)

    def _block(self, run: list[Line]) -> Block:
        first = run[0]
        kind, level = BlockKind.PARAGRAPH, self._depth(first)
        self.margin = min(line.indent for line in run)
        if first.indent < self.option_column and not level:
            self.option_column = 0
        if BULLET.match(first.words):
            self.list_indents.append(first.indent)
            kind, level = BlockKind.ITEM, level + 1
        return Block(kind, first.start, run[-1].end, level)

    def _depth(self, line: Line) -> int:
        """Close the lists that ``line`` is not indented under, and count those that are left."""
        while not self.continues and self.list_indents and line.indent <= self.list_indents[-1]:
            self.list_indents.pop()
        return len(self.list_indents)


def _is_one_paragraph(chunk: list[Line]) -> bool:
    """A long sentence or more on one line, as most prose is, needs none of the other tests."""
    words = chunk[0].words
    is_long = len(chunk) == 1 and len(words) > _MAX_HEADING_CHARS
    return is_long and words[0].isalpha() and words.endswith((".", "?", "!"))


def _is_listing(chunk: list[Line]) -> bool:
    """Commands between two rules of hyphens, as AsciiDoc sets them."""
    rule = chunk[0].words
    is_framed = len(chunk) > 2 and rule == chunk[-1].words and set(rule) == {"-"}
    return is_framed and bool(_CODE_SIGN.search(chunk[1].words) or chunk[1].words[0].islower())


def _underlines(rule: Line, line: Line) -> bool:
    is_short = len(line.words) <= _MAX_HEADING_CHARS and not line.words.startswith("$ ")
    return is_short and (
        abs(len(rule.words) - len(line.words)) <= 1 or not line.words.endswith(".")
    )


def _starts_block(line: Line, run: list[Line], width: int) -> bool:
    """Whether the break before ``line`` was meant, rather than made by wrapping."""
    above = run[-1].words
    finished = SENTENCE_END.search(above[-4:]) is not None
    stopped_short = len(above) + len(line.words.split(maxsplit=1)[0]) < 0.7 * width
    if bullet := BULLET.match(line.words):
        # A wrapped sentence may carry "12. " to the start of a line.
        opens_list = bullet["number"] in (None, "1")
        return opens_list or finished or stopped_short or bool(BULLET.match(run[0].words))
    if CLAUSE.match(line.words) and (finished or stopped_short):
        return True
    if _FIELD.match(line.words) and (finished or _FIELD.match(above)):
        return True
    if line.words[0].islower() or above.endswith(","):
        return False
    if width > _WRAP_WIDTHS.stop or width < _WRAP_WIDTHS.start:
        return finished or stopped_short or width > _WRAP_WIDTHS.stop
    return stopped_short


def _lone_heading(line: Line, following: list[Line]) -> Block | None:
    """A short line on its own is a heading if it is written like one and text follows it."""
    words = line.words
    if not following or len(words) > _MAX_HEADING_CHARS:
        return None
    if hashes := _HASHES.match(words):
        if line.indent >= _CODE_INDENT:  # a root prompt, or a comment
            return Block(BlockKind.CODE, line.start, line.end)
        return Block(BlockKind.HEADING, line.start + hashes.end(), line.end, len(hashes[1]))
    number = _SECTION_NUMBER.match(words)
    name = words[number.end() :] if number else words
    is_clause_title = bool(number) and name.istitle() and not BULLET.match(following[0].words)
    name = name.removesuffix(".") if is_clause_title else name  # "8. Termination."
    if re.search(r"[,:;=|@$]|\s\s|[.!?]\Z", name) or not name[0].isupper():
        return None
    titled = name.isupper() or all(w[0].isupper() for w in name.split() if len(w) > 3)
    label = len(name.split()) <= 3 and not any(map(str.isdigit, name))
    if BULLET.match(words) and (not titled or BULLET.match(following[0].words)):
        return None
    leads_text = len(following) > 1 or SENTENCE_END.search(following[0].words[-4:])
    is_at_margin = not line.indent and (titled or label)
    if not leads_text or not (is_clause_title or name.isupper() or is_at_margin):
        return None
    level = 2 + number[1].count(".") if number else 1 if line.start == line.indent else 2
    return Block(BlockKind.HEADING, line.start, line.end, level)
