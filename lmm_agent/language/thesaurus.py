"""Other words for the same thing, and words for the opposite, by term."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, fold, term_of

Phrase = tuple[str, ...]
"""The terms of a word or short phrase, in order. A function word stands for itself."""


def phrase_of(tokens: Sequence[Token]) -> Phrase:
    """The key under which these words are looked up."""
    return tuple(token.term or token.word for token in tokens)


def synonyms(phrase: Phrase) -> tuple[Phrase, ...]:
    """Phrases that can stand in for this one, in the order of ``vocab/synonyms.txt``."""
    return tuple(_synonyms().get(phrase, ()))


def related(phrase: Phrase) -> tuple[Phrase, ...]:
    """What a document may say where a question has this: "cafe" for "eat"."""
    return tuple(_related().get(phrase, ()))


def antonyms(term: str) -> frozenset[str]:
    """The terms that say the opposite: those listed, and the term with or without "un-"."""
    prefixes = wordlists.word_set("negative_prefixes")
    negated = [prefix + term for prefix in prefixes]
    bare = [term.removeprefix(prefix) for prefix in prefixes if term.startswith(prefix)]
    long_enough = (other for other in (*negated, *bare) if min(len(other), len(term)) >= 4)
    return frozenset((*_antonyms().get(term, ()), *long_enough))


def alternatives(term: str) -> frozenset[str]:
    """The terms for other things of its kind that exclude it: "lunch" for "breakfast"."""
    return _alternatives().get(term, frozenset())


@cache
def _alternatives() -> dict[str, frozenset[str]]:
    others: dict[str, frozenset[str]] = {}
    for line in wordlists.lines("lexicon/alternative"):
        group = frozenset(map(term_of, line.split(", ")))
        others.update({term: others.get(term, frozenset()) | (group - {term}) for term in group})
    return others


@cache
def _synonyms() -> dict[Phrase, dict[Phrase, None]]:
    others: dict[Phrase, dict[Phrase, None]] = defaultdict(dict)
    for line in wordlists.lines("lexicon/synonym"):
        group = _phrases(line)
        for phrase in group:
            others[phrase].update(dict.fromkeys(other for other in group if other != phrase))
    return others


@cache
def _related() -> dict[Phrase, dict[Phrase, None]]:
    others: dict[Phrase, dict[Phrase, None]] = defaultdict(dict)
    for line in wordlists.lines("lexicon/related"):
        asked, said = map(_phrases, line.split(":"))
        for phrase in asked:
            others[phrase].update(dict.fromkeys(other for other in said if other != phrase))
    return others


def _phrases(listed: str) -> list[Phrase]:
    entries = (entry.replace("-", " ").split() for entry in listed.split(","))
    return [tuple(term_of(word) or fold(word) for word in words) for words in entries]


@cache
def _antonyms() -> dict[str, set[str]]:
    opposites: dict[str, set[str]] = defaultdict(set)
    for line in wordlists.lines("lexicon/antonym"):
        one, other = map(term_of, line.split(", "))
        if one and other and one != other:
            opposites[one].add(other)
            opposites[other].add(one)
    return opposites
