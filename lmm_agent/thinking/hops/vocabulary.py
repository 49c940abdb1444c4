"""The words of ``vocab/relations.toml`` and the patterns of ``grammars/entries.toml``."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache, lru_cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.lexicon import CORE

ANY_DAY = date(2000, 1, 1)
"""The day as of which phrases are parsed. Nothing here uses a date that counts from it."""


def section(name: str) -> Mapping[str, Any]:
    found: Mapping[str, Any] = wordlists.table("relations")[name]
    return found


@cache
def listed(phrases: str) -> tuple[str, ...]:
    """The phrases of one value, the longest first."""
    return tuple(sorted(wordlists.phrases(phrases), key=len, reverse=True)) if phrases else ()


def words(name: str) -> tuple[str, ...]:
    return listed(section("words")[name])


@lru_cache(maxsize=1 << 12)
def is_person_noun(noun: str) -> bool:
    """Whether it names a kind of person, or of group: "poet", "stepmother", "band"."""
    classes = CORE.noun_classes(noun)
    is_listed = noun in section("chains") or noun in words("people") or noun in words("groups")
    return is_listed or classes.get("person", 0) > 0.5


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for these phrases. With none, it matches nothing."""
    return f"(?:{'|'.join(map(re.escape, phrases)) or '(?!)'})"


def take(text: str, phrases: Iterable[str]) -> tuple[str, str]:
    """The first of the phrases that a lower-case text has, or "", and the text without it."""
    found = re.search(rf"(?<![\w-]){any_of(phrases)}(?![\w-])", text)
    return (found[0], f"{text[: found.start()]} {text[found.end() :]}") if found else ("", text)


@lru_cache(maxsize=512)
def pattern(group: str, name: str, phrases: tuple[str, ...] = ()) -> re.Pattern[str]:
    """One pattern, with ``phrases`` for its ``{word}``."""
    grammar = wordlists.grammar("entries")
    text: str = grammar[group][name]
    while part := re.search(r"(?<!\?P)<(\w+)>", text):
        text = f"{text[: part.start()]}(?:{grammar['parts'][part[1]]}){text[part.end() :]}"
    return re.compile(text.replace("{word}", rf"{any_of(phrases)}(?![\w-])"))
