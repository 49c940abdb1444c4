"""What a passage is about, as keys that can be looked up whole.

A passage is about its title, its nearest heading, and the name that its text opens with. Prose
tends to open with its subject, so passages without a title or heading can be looked up too.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from lmm_agent.language.names import name_words
from lmm_agent.language.terms import terms

if TYPE_CHECKING:
    from lmm_agent.knowledge.passages import Passage

_QUALIFIER = re.compile(r"(?<=\S) ?[(,]")  # "Mercury (planet)", "Paris, Texas"
_OPENING = re.compile(r"[^(,;:\n]{0,100}")
_MOST_WORDS = 10


def subject_keys(passage: Passage) -> list[str]:
    """The keys under which the passage is filed. A key holds no white space."""
    keys = []
    for label in (passage.title, *passage.headings[-1:]):
        if label:
            keys += subject_key(label), subject_key(_QUALIFIER.split(label, 1)[0])
    opening = subject_key(opening_name(passage.text))
    keys += opening, short_key(opening)
    return [key for key in dict.fromkeys(keys) if key]


def subject_key(name: str) -> str:
    """The key of a name. Case, accents, endings and function words make no difference."""
    return "_".join(filter(None, map(_word_key, name.split()[:_MOST_WORDS])))


def short_key(key: str) -> str:
    """The key without its middle: people are mentioned without their middle names."""
    first, _, rest = key.partition("_")
    return f"{first}_{rest.rpartition('_')[2]}" if rest else key


def opening_name(text: str) -> str:
    """The capitalised words that ``text`` opens with: a rough cut, made for every passage."""
    opening = _OPENING.match(text)
    assert opening is not None
    words = opening.group().split()
    end = 0
    for at, word in enumerate(words):
        if not word.islower():
            end = at + 1
        elif word not in name_words("connectors") and word not in name_words("inside_titles"):
            break
    return " ".join(words[:end])


@lru_cache(maxsize=1 << 16)
def _word_key(word: str) -> str:
    return "_".join(terms(word))
