"""Other words for the same thing, and words for the opposite, by term."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lmm_agent.language import lexicon
from lmm_agent.language.terms import Token, fold, term_of

Phrase = tuple[str, ...]
"""The terms of a word or short phrase, in order. A function word stands for itself."""


def phrase_of(tokens: Sequence[Token]) -> Phrase:
    """The key under which these words are looked up."""
    return tuple(token.term or token.word for token in tokens)


def synonyms(phrase: Phrase) -> tuple[Phrase, ...]:
    """Phrases that can stand in for this one, in the order of ``vocab/synonyms.txt``."""
    return tuple(_synonyms().get(phrase, ()))


def antonyms(word: str) -> frozenset[str]:
    """The terms that say the opposite of a word."""
    return frozenset(_antonyms().get(term_of(word), ()))


def is_common(term: str) -> bool:
    """Whether the word lists know the term, so that it is a real word and no slip."""
    return (term,) in _synonyms() or term in _antonyms() or term in _verb_terms()


@cache
def _verb_terms() -> frozenset[str]:
    return frozenset(map(term_of, lexicon.word_set("verbs")))


@cache
def _synonyms() -> dict[Phrase, dict[Phrase, None]]:
    others: dict[Phrase, dict[Phrase, None]] = defaultdict(dict)
    for line in lexicon.lines("synonyms"):
        entries = (entry.replace("-", " ").split() for entry in line.split(","))
        group = [tuple(term_of(word) or fold(word) for word in words) for words in entries]
        for phrase in group:
            others[phrase].update(dict.fromkeys(other for other in group if other != phrase))
    return others


@cache
def _antonyms() -> dict[str, set[str]]:
    opposites: dict[str, set[str]] = defaultdict(set)
    for line in lexicon.lines("antonyms"):
        one, other = map(term_of, line.split())
        if one and other and one != other:
            opposites[one].add(other)
            opposites[other].add(one)
    return opposites
