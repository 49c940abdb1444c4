"""Splits a paragraph into sentences, as offsets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lmm_agent.language import wordlists

_BOUNDARY = re.compile(
    r"""(?P<stop>[.!?])["'”’)\]]{0,3}(?:\[[^\]\n]{1,20}\]){0,5}(?=\s)  # footnote marks may follow
    | [。！？][」』）]?
    | (?P<line>\n)""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"""\s*["'“‘(\[]*(\w*)(\.?)""")
_LABEL = re.compile(r"[ \t]*[A-Z][\w /'-]{0,30}: ")
_NO_INITIAL = re.compile(r"(?<=\w['’])[st]\.|(?<=\d )[gm]\.\s")  # "don't.", "500 g."
_SHORT_LINE = 40


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """``(start, end)`` of each sentence, with no white space at either end."""
    return list(_spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    ends = [match.end() for match in _BOUNDARY.finditer(text) if _ends_sentence(text, match)]
    for end in (*ends, len(text)):
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start = end


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if match["line"]:
        return _ends_line_of_notes(text, match.start())
    if not match["stop"]:
        return True
    following = _NEXT_WORD.match(text, match.end())
    assert following is not None
    after, stop_after = following.groups()
    if match["stop"] != ".":
        return not after[:1].islower()
    preceding = _LAST_WORD.search(text, max(match.start() - 12, 0), match.start())
    assert preceding is not None
    before = preceding.group()
    if before.isdigit() and not text[max(match.start() - 6, 0) : preceding.start()].strip():
        return False  # the number of a list item
    is_initial = before[-1:].isalpha() and len(before.rpartition(".")[2]) == 1
    is_initial &= not _NO_INITIAL.match(text, preceding.start())
    if is_initial or before.lower() in wordlists.word_set("abbreviations"):
        # "in the U.S. The next year" ends; "J. A. Smith" and "U.S. Army" go on.
        opens = after.istitle() and after.lower() in wordlists.function_words()
        return opens and not stop_after and before not in ("e.g", "i.e", "vs", "v")
    if before.lower() == "no":
        return not after[:1].isdigit()
    return not after[:1].islower() or (len(before) > 3 and before.isalnum())


def _ends_line_of_notes(text: str, at: int) -> bool:
    """A line break ends a sentence in notes, such as "Door code: 12", but not in wrapped prose."""
    if _LABEL.match(text, at + 1):
        return True
    starts_near = at <= _SHORT_LINE or "\n" in text[at - _SHORT_LINE : at]
    if not (starts_near and text[at + 1 : at + 2].isupper()):
        return False
    last = text[max(at - 12, 0) : at].split()[-1:]
    return bool(last) and not last[0].endswith(",") and last[0] not in wordlists.function_words()
