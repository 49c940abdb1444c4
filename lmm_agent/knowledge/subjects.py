"""What a passage is about, as keys that can be looked up whole.

A passage is about its title, its nearest heading, its entry, and the name that its text opens with.
Prose tends to open with its subject, so passages without a title or heading can be looked up too.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from lmm_agent.knowledge.passages import Passage
from lmm_agent.language.names import name_words
from lmm_agent.language.terms import is_identifier, terms

_JOINT = "|"  # no term holds one
_QUALIFIER = re.compile(r"(?<=\S) ?[(,]")  # "Mercury (planet)", "Paris, Texas"
_ARGUMENTS = re.compile(r"(?<=\S)(?: ?[(=<→]| \[|\[(?!no-)|: ).*?(?=, -|$)", re.MULTILINE)
_OTHER_NAME = re.compile(r", | \| | or ")
_NUMBERING = re.compile(
    r"""^(?:(?:Chapter|Part|Appendix)\ )?(?:[A-Z]\.)?\d+(?:(?:\.\d+)*[.)]|(?:\.\d+)+)\s
    | \(\d\w*\)$  # the section of a manual page""",
    re.VERBOSE,
)
_OPENING = re.compile(r"[^(,;:\n]{0,80}")


def subject_keys(passage: Passage) -> list[str]:
    """The keys under which the passage is filed. A key holds no white space."""
    keys = [*_keys_of_label(passage.title), *_keys_of_label("".join(passage.headings[-1:]))]
    if passage.entries and passage.opens:
        keys += (subject_key(name) for name in entry_names(passage.entries[-1]))
    opening = _key_of_words(_opening_name(passage.text))
    keys += opening, *shorter_keys(opening)
    return list(filter(None, dict.fromkeys(keys)))


@lru_cache(maxsize=1 << 8)
def _keys_of_label(label: str) -> tuple[str, ...]:
    qualifier = _QUALIFIER.search(label)
    names = [_NUMBERING.sub("", label), label[: qualifier.start()] if qualifier else ""]
    return tuple(_key_of_words(name.split()) for name in names)


@lru_cache(maxsize=1 << 10)
def heading_terms(heading: str) -> tuple[str, ...]:
    """The terms of a title or a heading, without its number."""
    return tuple(dict.fromkeys(terms(_NUMBERING.sub("", heading))))


@lru_cache(maxsize=1 << 10)
def entry_names(entry: str) -> tuple[tuple[str, ...], ...]:
    """The terms of each name that an entry defines, without its arguments or its type."""
    names = []
    for line in _ARGUMENTS.sub("", entry).splitlines():
        for name in _OTHER_NAME.split(line):
            found = terms(name)
            codes = [term for term in found[:2] if is_identifier(term)]
            names.append(tuple(codes[:1] or found))
    return tuple(filter(None, dict.fromkeys(names)))


def subject_key(name_terms: Iterable[str]) -> str:
    """The key of a name with these terms."""
    return _JOINT.join(name_terms)


def key_terms(key: str) -> list[str]:
    """The inverse of ``subject_key``."""
    return key.split(_JOINT)


def shorter_keys(key: str) -> tuple[str, ...]:
    """What a long name may be cut to: "Ada King", "Byron King" or "Ada Byron" for all three."""
    name = key_terms(key)
    if len(name) < 3:
        return ()
    return subject_key((name[0], name[-1])), subject_key(name[-2:]), subject_key(name[:2])


def _opening_name(text: str) -> list[str]:
    """A rougher cut than ``name_spans`` makes, because every passage needs one at ingest."""
    opening = _OPENING.match(text)
    assert opening is not None
    words, inner = opening.group().split(), _inner_words()
    end = 0
    for at, word in enumerate(words):
        if word != word.lower() or word[0].isdigit():
            end = at + 1
        elif word not in inner:
            break
    return words[:end]


@cache
def _inner_words() -> frozenset[str]:
    return name_words("connectors") | name_words("inside_titles") | {"&", "-", "–", '"', "'"}


def _key_of_words(words: list[str]) -> str:
    return subject_key(filter(None, map(_key_of_word, words)))


@lru_cache(maxsize=1 << 16)
def _key_of_word(word: str) -> str:
    return subject_key(terms(word))
