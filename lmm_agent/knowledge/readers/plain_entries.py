"""The terms of entries in plain text, as manuals, AsciiDoc and ``--help`` write them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from lmm_agent.knowledge.readers.content import Line

_SPELLINGS = (
    r"--?[A-Za-z0-9?\[][^\s,]*+(?:,? (?:[-<\[{]|[A-Z][A-Z_]*\b|[a-z_]+(?=, -))\S*?(?=,? |\Z))*+"
)
_OPTION_BESIDE = re.compile(rf"{_SPELLINGS}(?: [a-z_]+)?(?: {{2,}}|\t+)(?=[\w(\['\"])")
_OPTION_CLOSE_BESIDE = re.compile(rf"{_SPELLINGS} (?=[A-Za-z][a-z]+ \w)")
_OPTION_ALONE = re.compile(rf"{_SPELLINGS}(?: [a-z_]+)?(?<![\\.,])")
_OPTION = re.compile(r"--?[\w?\[]")
_NAME = re.compile(r"[^\W\d](?!\.|\))|\$\w|[<`'\"\[%/@]\w")
_SENTENCE = re.compile(r"[A-Z][a-z]*,? [^=]*[\w.,:;)]")
_MOST_WORDS = 6  # a longer line above an indent is the first of a hanging paragraph


def leading_terms(lines: Sequence[Line]) -> int:
    """How many of the first lines are terms, above a description that is indented."""
    names = list(takewhile(lambda line: line.indent == lines[0].indent, lines))
    below = next((line for line in lines[len(names) :][:1] if line.indent > names[0].indent), None)
    if not names or names[0].words.startswith(".."):
        return 0
    first = names[0].words
    if all(line.words.endswith("::") and line.words.strip(": ") for line in names):
        # In reStructuredText the same sign ends a sentence that leads into code.
        return len(names) if below or " " not in first or not first[0].isupper() else 0
    if below is None or not _SENTENCE.fullmatch(below.words):
        return 0
    if all(is_option(line) and not option_beside(line) for line in names):
        return len(names)
    is_short = len(first.split()) <= _MOST_WORDS and not first.endswith((",", ".", "{", ":"))
    return int(len(names) == 1 and bool(_NAME.match(first)) and (is_short or first.endswith("?")))


def is_option(line: Line) -> bool:
    return bool(_OPTION.match(line.words))


def option_above(line: Line, below: Line) -> bool:
    """Whether it is an option that is too long to share a line with its description."""
    is_described = below.indent > line.indent + 1 and not is_option(below)
    return is_described and bool(_OPTION_ALONE.fullmatch(line.words))


def option_beside(line: Line, *, is_listed: bool = False) -> tuple[Line, Line] | None:
    """The option and its description, if the line has them side by side.

    In a list of options, one space between them is enough.
    """
    option = _OPTION_BESIDE.match(line.words)
    if not option and is_listed and line.indent:
        option = _OPTION_CLOSE_BESIDE.match(line.words)
    if not option:
        return None
    skip = option.end()
    description = Line(line.start + skip, line.words[skip:], line.indent + skip)
    return line._replace(words=option[0].rstrip()), description
