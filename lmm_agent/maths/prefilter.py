"""A quick look at a request: one word that no calculation uses rules it out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.language import wordlists

_WORD = re.compile(r"[a-z]{2,}")
_VOCABULARIES = ("maths", "numbers", "number_phrases", "units", "calendar")


def may_be_maths(text: str) -> bool:
    """False for nearly all that is not a calculation, and never for one."""
    if len(text) > MAX_QUESTION_CHARS:
        return False
    known = _known_words()
    for match in _WORD.finditer(text.lower()):
        word = match.group()
        # One letter more makes a plural or "sinx", and one before it "dx" or "xe^x".
        if not (word in known or word[:-1] in known or len(word) == 2 or is_product(word)):
            return False
    return True


def is_product(word: str) -> bool:
    """Whether a word may be variables that were run together, as in "xyz"."""
    return len(word) <= 3 and not word.strip(wordlists.table("maths")["run_together"])


@cache
def _known_words() -> frozenset[str]:
    tables = [*map(wordlists.table, _VOCABULARIES), wordlists.grammar("dates")]
    return frozenset(_WORD.findall(" ".join(_strings(tables)).lower()))


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for item in data.items() if isinstance(data, dict) else data:
            yield from _strings(item)
