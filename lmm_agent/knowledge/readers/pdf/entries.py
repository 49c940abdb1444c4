"""Terms: words in bold or fixed-width type, with their description hanging under or beside them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from lmm_agent.knowledge.readers.content import is_run_in_term, is_term
from lmm_agent.knowledge.readers.pdf.lines import PrintedLine, WordGroup
from lmm_agent.knowledge.readers.plain import BULLET, SENTENCE_END

_ALIGNED = 0.5
"""Edges that are this many points apart, or less, line up."""

_LARGEST = 1.06
_MOST_ARGUMENTS = 3


def with_terms(lines: list[PrintedLine], body_size: float) -> list[PrintedLine]:
    """The lines with their terms marked. A term that shares a line gets one of its own."""
    hanging: defaultdict[int, set[float]] = defaultdict(set)
    for line, below in pairwise(lines):
        if line.lead and _hangs(line, below):
            hanging[round(line.left)].add(round(below.left, 1))
    marked: list[
        PrintedLine
    ] = []  # From the last line up, since a term depends on what follows it.
    for line, above in zip(lines[::-1], [*lines[-2::-1], None], strict=False):
        following = marked[-1] if marked else None
        is_plain = not line.lead or BULLET.match(line.text) or _continues(above, line)
        if is_plain or line.size > _LARGEST * body_size:
            marked.append(line)
        elif count := _beside(line, following, hanging[round(line.left)]) or _run_in(line, above):
            marked += reversed(list(_cut(line, count)))
        else:
            marked.append(replace(line, is_term=True) if _names(line, following) else line)
    return marked[::-1]


def _is_next(line: PrintedLine, below: PrintedLine, steps: float) -> bool:
    return line.page == below.page and 0 < line.baseline - below.baseline < steps * line.size


def _continues(above: PrintedLine | None, line: PrintedLine) -> bool:
    """Whether it carries on a sentence, which may well wrap before a name in code."""
    if above is None or above.lead or SENTENCE_END.search(above.text[-4:]):
        return False
    return _is_next(above, line, 1.5) and abs(above.left - line.left) <= _ALIGNED


def _hangs(line: PrintedLine, below: PrintedLine) -> bool:
    return (
        _is_next(line, below, 2.2)
        and 0.8 * line.size < below.left - line.left < 8 * line.size
        and not (below.bold or below.fixed_width or BULLET.match(below.text))
    )


def _can_name(words: str) -> bool:
    if words.count(")") > words.count("(") or (words.endswith(".") and not words.endswith("..")):
        return False
    return is_term(words) or (words.startswith("-") and len(words.split()) == 1)


def _names(line: PrintedLine, below: PrintedLine | None) -> bool:
    """Whether the whole line is a term, above its description or above another term for it."""
    is_short = len(line.text.split()) <= line.lead + _MOST_ARGUMENTS and line.text[-1] not in ".:"
    if below is None or not (line.bold or line.fixed_width or is_short) or not _can_name(line.text):
        return False
    is_alike = line.text[0] == below.text[0] == "-" or (line.fixed_width and below.fixed_width)
    is_stacked = _is_next(line, below, 1.5) and abs(line.left - below.left) <= _ALIGNED
    return (below.is_term and is_alike and is_stacked) or _hangs(line, below)


def _beside(line: PrintedLine, below: PrintedLine | None, hanging: set[float]) -> int:
    """How many words come before a description that starts where descriptions hang."""
    words = line.text.split()
    goes_on = below and below.text[0].islower() and not (below.is_term or _hangs(line, below))
    if line.bold or line.fixed_width or (goes_on and words[-1][-1] != "."):
        return 0
    for count, left in enumerate(line.starts[1 : line.lead + _MOST_ARGUMENTS], 1):
        is_aligned = any(abs(left - margin) <= _ALIGNED for margin in hanging)
        is_apart = len(line.cells) == 2 and left == line.cells[1].left
        if (is_aligned or (is_apart and words[0][0] == "-")) and count < len(words):
            is_prose = is_apart or words[count][0].isupper() or count == line.lead < len(words) - 3
            return count if is_prose and _can_name(" ".join(words[:count])) else 0
    return 0


def _run_in(line: PrintedLine, above: PrintedLine | None) -> int:
    """How many words open a paragraph in bold, as in "Notice: Thirty days"."""
    words = line.text.split()
    is_new = above is None or SENTENCE_END.search(above.text[-4:]) or not _is_next(above, line, 1.5)
    if not (is_new and line.opens_bold and line.lead < min(len(words), len(line.starts))):
        return 0
    return line.lead if is_run_in_term(" ".join(words[: line.lead])) else 0


def _cut(line: PrintedLine, count: int) -> Iterator[PrintedLine]:
    words, edge = line.text.split(), line.starts[count]
    term = WordGroup(" ".join(words[:count]), line.left, edge)
    yield replace(line, cells=(term,), is_term=True)
    rest = WordGroup(" ".join(words[count:]), edge, line.right)
    yield replace(line, cells=(rest,), bold=False, fixed_width=False, lead=0, starts=())
