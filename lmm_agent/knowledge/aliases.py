"""The abbreviations and other names that documents define: "write-ahead log (WAL)"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lmm_agent.knowledge.subjects import subject_key
from lmm_agent.language.terms import terms

_SHORT = r"[A-Z][A-Za-z]?[A-Z][A-Z\d]{0,6}"
_SHORT_IN_BRACKETS = re.compile(rf" \((?P<short>{_SHORT})s?\)")
_LONG_IN_BRACKETS = re.compile(rf"\b(?P<short>{_SHORT})s? \((?P<long>[A-Za-z][\w -]{{5,60}})\)")
_STANDS_FOR = re.compile(
    rf"\b(?P<short>{_SHORT}) (?:stands|is short) for (?P<long>\w[\w -]{{5,60}})"
)
_ALSO_CALLED = re.compile(
    r"""(?<=\w),?\ \(?(?:also|sometimes|often|commonly)\ (?:known\ as|called|referred\ to\ as)
    \ (?:an?\ |the\ )?["“]?(?P<other>\w[\w -]{1,40})["”]?[),.]""",
    re.VERBOSE,
)
_NAME_AT_END = re.compile(r"(?:^|[.:;] |\b(?:[Aa]n?|[Tt]he) )((?:[\w-]+ ){0,2}[\w-]+)\Z")
_WORD = re.compile(r"[^\W_]+")
_REACH = 80  # characters before a bracket, in which its long form must lie


def aliases_in(text: str) -> Iterator[tuple[str, str]]:
    """Pairs of names that the text gives to one thing, each as it is written."""
    if "(" in text:
        for found in _SHORT_IN_BRACKETS.finditer(text):
            before = _WORD.findall(text, max(found.start() - _REACH, 0), found.start())
            if long := _spelled(found["short"][::-1], before[::-1]):
                yield found["short"], " ".join(reversed(long))
    is_spelt_out = " stands for " in text or " is short for " in text
    for is_likely, pattern in ((" (" in text, _LONG_IN_BRACKETS), (is_spelt_out, _STANDS_FOR)):
        for found in pattern.finditer(text) if is_likely else ():
            if long := _spelled(found["short"], _WORD.findall(found["long"])):
                yield found["short"], " ".join(long)
    for found in _ALSO_CALLED.finditer(text) if " as " in text or " called " in text else ():
        if name := _NAME_AT_END.search(text[max(found.start() - _REACH, 0) : found.start()]):
            yield name[1], found["other"]


def alias_key(name_terms: list[str] | tuple[str, ...]) -> str:
    """The key under which a passage that gives this name another is filed."""
    return f"={subject_key(name_terms)}"


def alias_keys(text: str) -> list[str]:
    """The keys of all the names to which the text gives another."""
    return [alias_key(terms(name)) for pair in aliases_in(text) for name in pair]


def _spelled(letters: str, words: list[str]) -> list[str]:
    """The first words, if their initials are the letters. Function words may give none."""
    wanted = letters.lower()
    for count, word in enumerate(words, start=1):
        if word[0].lower() == wanted[0]:
            wanted = wanted[1:]
        elif terms(word) or count == 1:
            break
        if not wanted:
            return words[:count]
    return []
