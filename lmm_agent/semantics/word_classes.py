"""What a word of prose can be: its classes, and its base form in each."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.lexicon import CORE

_PLURALS = ((r"(?<=[^aeiou])ies$", "y"), (r"(?<=[aisuz][sz]|[cs]h)es$|(?<=x)es$|(?<![sui])s$", ""))
_CACHED = 1 << 14


class Use(NamedTuple):
    """A word in one class: its base form, and that class's share of its uses."""

    lemma: str
    share: float


@cache
def prose_set(name: str) -> frozenset[str]:
    """One of the ``sets`` of ``vocab/prose_words.toml``."""
    return frozenset(wordlists.table("prose_words")["sets"][name].split())


@lru_cache(maxsize=_CACHED)
def uses_of(word: str) -> dict[str, Use]:
    """By word class. A word that WordNet lacks may be a noun, an adjective or a verb."""
    senses = CORE.senses(word)
    if not senses:
        stem = next((re.sub(*rule, word) for rule in _PLURALS if re.search(rule[0], word)), word)
        if "-" in word:
            return {"noun": Use(stem, 0.4), "adjective": Use(word, 0.5)}
        if stem != word:
            return {"noun": Use(stem, 0.5), "verb": Use(stem, -1.0)}
        return {"noun": Use(stem, 0.5), "adjective": Use(word, 0.4), "verb": Use(stem, -1.0)}
    uses = {}
    for word_class, share in CORE.word_classes(word).items():
        own = (sense for sense in senses if sense.word_class == word_class)
        lemma = max(own, key=lambda sense: (sense.tagged, -len(sense.word))).word.lower()
        is_own = word_class == "adjective" or (word_class == "noun" and word.endswith("ss"))
        uses[str(word_class)] = Use(word if is_own else lemma, share)
    return uses


def lemma_of(word: str, word_class: str) -> str:
    """The base form in that class, or the word itself if it cannot be one."""
    use = uses_of(word).get(word_class)
    return use.lemma if use else word


def is_plural(noun: str) -> bool:
    return noun in prose_set("irregular_plurals") or lemma_of(noun, "noun") != noun


def is_past(verb: str) -> bool:
    """Whether it is inflected as a past tense or a past participle."""
    return lemma_of(verb, "verb") != verb and not verb.endswith(("s", "ing"))


def is_gerund(verb: str) -> bool:
    return verb.endswith("ing") and lemma_of(verb, "verb") != verb


def may_be_passive(verb: str) -> bool:
    return is_past(verb) or verb in prose_set("unchanged")
