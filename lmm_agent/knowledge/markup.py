"""Inline markup: which characters of a block are syntax rather than words.

Documents keep their raw text, so that quotes are verbatim. Whoever matches or shows words deletes
these spans first. Struck-out text is among them, since a reader does not take it as true.

Every pattern stops at the next character that could start it again, which
keeps the work linear on any input.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Iterator

from lmm_agent.knowledge.layout import Syntax
from lmm_agent.knowledge.superscripts import lowered, raised

Span = tuple[int, int]

_FILLER = "\0"
_SCRIPTS = {
    Syntax.MARKDOWN: re.compile(
        r"(?<!`)(?P<ticks>`++)[^`]++(?P=ticks)|<(?P<name>su[bp])>(?P<words>[^<>\[*`]++)</(?P=name)>",
        re.IGNORECASE,
    ),
    Syntax.RST: re.compile(r"``[^`]++``|:(?P<name>su[bp])(?:erscript|script)?:`(?P<words>[^`]++)`"),
}


def with_scripts(text: str, syntax: Syntax) -> str:
    """One block's ``text`` with ``10<sup>3</sup>`` written as "10³", at the same offsets.

    The room that is left over is filled with markup, which ``markup_spans`` finds.
    """

    def rewritten(found: re.Match[str]) -> str:
        if not found["name"]:
            return found[0]
        script = raised if found["name"].lower() == "sup" else lowered
        return script(found["words"]).ljust(len(found[0]), _FILLER)

    may_have_any = syntax in _SCRIPTS and ("<su" in text or ":su" in text or "<SU" in text)
    return _SCRIPTS[syntax].sub(rewritten, text) if may_have_any else text


def markup_spans(text: str, syntax: Syntax) -> list[Span]:
    """The stretches of one block's ``text`` that a reader would not see.

    They are sorted, and neither empty nor touching. An item's bullet and the ``|`` between a
    row's cells are not markup. Code blocks have none, so do not pass them.
    """
    if syntax is Syntax.MARKDOWN and _MARKDOWN_MARK.search(text):
        return _merged(_MarkdownScanner(text).scan())
    if syntax is Syntax.RST and _RST_MARK.search(text):
        return _merged(list(_rst_spans(text)))
    return []


def visible_text(text: str, syntax: Syntax) -> str:
    """One block's ``text`` without its markup."""
    text, kept, position = with_scripts(text, syntax), [], 0
    for start, end in markup_spans(text, syntax):
        kept.append(text[position:start])
        position = end
    return "".join(kept) + text[position:]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def _struck(text: str, start: int, end: int) -> Span:
    """Struck-out words take one of the spaces around them along."""
    is_spaced = text[end : end + 1] == " " and (not start or text[start - 1].isspace())
    return start, end + is_spaced


# Only real element names count, so `List<String>` and `<your-bucket>` stay.
_ELEMENTS = (
    "a|abbr|b|big|blockquote|br|caption|center|cite|code|col|colgroup|dd|del|details|div|dl|dt|em|"
    "figcaption|figure|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|q|s|samp|"
    "section|small|source|span|strike|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|tr|tt|"
    "u|ul|var|video|wbr"
)
_MARKDOWN_MARK = re.compile(r"[\\`*_~\[\]<>&\0]")
_MARKDOWN_TOKEN = re.compile(
    rf"""
      (?P<escape>   \\[!-/:-@\[-`{{-~\n] )
    | (?P<ticks>    `+ )
    | (?P<emphasis> \*+ | _+ | ~~+ )
    | (?P<hidden>   \0++ | \[\^[\w-]++\]:? | \[![A-Z]++\] | <!--(?:(?!<!--).)*?--> )
    | (?P<open>     \[ )
    | (?P<close>    \] )
    | (?P<autolink> <(?:[a-z][a-z+.-]++:|[\w.+-]++@)[^\s<>]++> )
    | (?P<tag>      </?(?P<name>(?i:{_ELEMENTS}))(?:\s[^<>]*+|/)?> )
    | (?P<entity>   &amp; )
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTE_MARKERS = re.compile(r"^(?:[ \t]*+>)++ ?", re.MULTILINE)
_TICKS = re.compile("`+")
_LINK_TARGET = re.compile(r"\((?:[^()\\]|\\[^(]|\\\(|\([^()]*+\))*+\)")
_LINK_LABEL = re.compile(r"\[[^\[\]]*+\]")
_SEPARATING_TAGS = frozenset({"br", "p", "li", "td", "th", "div"})
_STRIKING_TAGS = frozenset({"s", "del", "strike"})


class _MarkdownScanner:
    """One pass over a block, pairing CommonMark's delimiters as it meets them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans: list[Span] = []
        self.brackets: list[int] = []
        self.in_exponent = False
        self.open_tags: defaultdict[str, list[int | None]] = defaultdict(list)
        self.openers: defaultdict[str, list[Span]] = defaultdict(list)
        self.tick_runs: defaultdict[int, deque[int]] = defaultdict(deque)
        if "`" in text:
            for run in _TICKS.finditer(text):
                self.tick_runs[len(run[0])].append(run.start())

    def scan(self) -> list[Span]:
        text, position = self.text, 0
        if ">" in text:
            self.spans += (markers.span() for markers in _QUOTE_MARKERS.finditer(text))
        while mark := _MARKDOWN_MARK.search(text, position):
            token = _MARKDOWN_TOKEN.match(text, mark.start())
            position = self._take(token) if token else mark.end()
        return self.spans

    def _take(self, token: re.Match[str]) -> int:
        """Record what a token hides, and return where to read on."""
        start, end = token.span()
        if token["name"]:
            self._pair_tag(token)
        match token.lastgroup:
            case "escape":
                self.spans.append((start, start + 1))
            case "ticks":
                return self._code(start, end)
            case "emphasis":
                self._emphasis(start, end)
            case "open":
                self.brackets.append(start)
            case "close" if self.brackets:
                return self._link(self.brackets.pop(), start)
            case "autolink":
                self.spans += [(start, start + 1), (end - 1, end)]
            case "entity":
                self.spans.append((start + 1, end))
            case "hidden" | "tag" if not self._alone_between_words(token):
                self.spans.append((start, end))
        return end

    def _pair_tag(self, token: re.Match[str]) -> None:
        name = token["name"].lower()
        opened = self.open_tags[name]
        if not token[0].startswith("</"):
            strikes = name in _STRIKING_TAGS or "line-through" in token[0]
            opened.append(token.start() if strikes else None)
        elif opened and (start := opened.pop()) is not None:
            self.spans.append(_struck(self.text, start, token.end()))

    def _alone_between_words(self, token: re.Match[str]) -> bool:
        """Whether deleting this tag would glue two words together, as in ``one<br>two``."""
        name = (token["name"] or "").lower()
        before, after = self._around(*token.span())
        if name == "sup":  # `10<sup>3</sup>` is not 103. Its end tag stays with it.
            if not token[0].startswith("</"):
                self.in_exponent = before.isdigit() and after.isdigit()
            return self.in_exponent
        return name in _SEPARATING_TAGS and not (
            before.isspace() or after.isspace() or after == "<"
        )

    def _around(self, start: int, end: int) -> tuple[str, str]:
        return self.text[start - 1] if start else " ", self.text[end : end + 1] or " "

    def _code(self, start: int, end: int) -> int:
        closers = self.tick_runs[end - start]
        while closers and closers[0] < end:
            closers.popleft()
        if not closers:
            return end
        close = closers.popleft()
        padding = int(close - end > 2 and self.text[end] == self.text[close - 1] == " ")
        self.spans += [(start, end + padding), (close - padding, close + end - start)]
        return close + end - start

    def _emphasis(self, start: int, end: int) -> None:
        before, after = self._around(start, end)
        marker = self.text[start]
        # Inside a word only `**` and `~~` are markup: `snake_case` and `2*3*4` are text.
        in_words = marker != "_" and end - start > 1
        openers = self.openers[marker]
        # `** Label **` at the head of a block is a common slip, and cannot be arithmetic.
        loose = in_words and (start == 0 or openers[-1:] == [(0, end - start)])
        if (loose or not before.isspace()) and (in_words or not after.isalnum()):
            while openers and start < end:
                left, right = openers.pop()
                used = min(right - left, end - start)
                self.spans += [(right - used, right), (start, start + used)]
                start += used
                if marker == "~":
                    self.spans.append(_struck(self.text, right - used, start))
                if left < right - used:
                    openers.append((left, right - used))
        if start < end and (loose or not after.isspace()) and (in_words or not before.isalnum()):
            openers.append((start, end))

    def _link(self, opening: int, closing: int) -> int:
        before, _ = self._around(opening, closing)
        target = _LINK_TARGET.match(self.text, closing + 1)
        if not target and not (before.isalnum() or before == "]"):  # `rows[0][1]` is no link
            target = _LINK_LABEL.match(self.text, closing + 1)
        if not target:
            return closing + 1
        if before == "!":
            self.spans.append((opening - 1, target.end()))
        else:
            self.spans += [(opening, opening + 1), (closing, target.end())]
        return target.end()


_RST_MARK = re.compile(r"[\\`*\0]|\]_|::\Z")
_RST_STRIKING_ROLES = (":del:", ":s:", ":strike:", ":strikeout:", ":strikethrough:")
_RST_TOKEN = re.compile(
    r"""
      \\(?:[ ]|(?P<escaped>.))
    | (?<![\w`])``(?P<literal>[^`\s](?:[^`]|`(?!`))*+)``
    | (?<![\w`:])(?::[\w.+-]{1,30}+(?::[\w.+-]{1,30}+){0,2}:)?
        `(?:[~!](?=[\w.]))?(?P<label>[^`\s][^`]*+)`_{0,2}(?!\w)
    | (?<![\w*])(?P<stars>\*\*?)(?P<stressed>[^*\s][^*]*+)(?<!\s)(?P=stars)(?![\w*])
    | \0++
    | [ ]?\[(?:\d++|\#[\w-]*+|\*)\]_
    | (?:(?<=:)|[ ]:):\Z
    """,
    re.VERBOSE | re.DOTALL,
)


def _rst_spans(text: str) -> Iterator[Span]:
    for token in _RST_TOKEN.finditer(text):
        if token.lastgroup is None:
            yield token.span()
            continue
        if token[0].startswith(_RST_STRIKING_ROLES):
            yield _struck(text, *token.span())
            continue
        start, end = token.span(token.lastgroup)
        if token.lastgroup == "label" and token["label"].endswith(">"):
            words = token["label"].rpartition("<")[0]
            if words[-1:].isspace():
                end = start + len(words.rstrip())
        yield token.start(), start
        yield end, token.end()
