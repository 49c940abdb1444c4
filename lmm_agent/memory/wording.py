"""The words and phrases of ``vocab/memory.toml``, and the terms that say what a text is about."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import Token, term_of, tokenize
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.preambles import Phrases, index_phrases


@cache
def words(name: str) -> frozenset[str]:
    """One list of words."""
    return frozenset(wordlists.table("memory")[name].split())


@cache
def phrases(name: str) -> Phrases:
    """One list of phrases, as ``phrase_end`` takes it."""
    return index_phrases(wordlists.table("memory")["phrases"][name].split(","))


@cache
def listed_terms(name: str) -> frozenset[str]:
    """The terms of one list of words."""
    return frozenset(filter(None, map(term_of, words(name))))


@cache
def denials() -> frozenset[str]:
    """Not "stop", which is a place in "my bus stop is Elm Road"."""
    return negations("verbal", "nominal", "ceasing") - {"stop"}


@cache
def empty_words() -> frozenset[str]:
    """Those that only negate, fill or mark a change."""
    return denials() | words("changes") | words("fillers") | {*courtesies("softeners")}


def topic_of(text: str) -> tuple[str, ...]:
    """The ``topic_terms`` of a text."""
    return topic_terms(tokenize(text))


def topic_terms(tokens: Iterable[Token]) -> tuple[str, ...]:
    """The terms that say what is spoken of, with one term for words that mean the same."""
    found = ["", *filter(None, map(topic_term, tokens))]
    return tuple(term for before, term in pairwise(found) if (before, term) not in _compounds())


def topic_term(token: Token) -> str:
    """The term of a word, or "" for one of the ``empty_words``."""
    is_name = token.start > 0 and token.text[0].isupper() and token.word != "i"
    if token.word in empty_words() and not is_name:
        return ""
    return _same().get(token.term, token.term) or (token.word if is_name else "")


def core_of(subject: frozenset[str]) -> frozenset[str]:
    """A subject without "name" or "number", unless that is all of it."""
    return subject - listed_terms("labels") or subject


def owners_in(tokens: Iterable[Token]) -> tuple[str, ...]:
    """The terms of its possessives, which tell "my boss's son" from "my son's boss"."""
    return topic_terms(token for token in tokens if token.text.endswith(("'s", "’s")))


@cache
def _compounds() -> frozenset[tuple[str, ...]]:
    listed = wordlists.table("memory")["compounds"]
    return frozenset(tuple(map(term_of, compound.split())) for compound in listed)


@cache
def _same() -> dict[str, str]:
    """From the core lexicon alone, so that which fact replaces which is the same for all."""
    same = {term_of(entry.phrase): term_of(entry.meaning) for entry in CORE.entries("fact")}
    return same | dict.fromkeys(map(term_of, words("likes") | words("dislikes")), term_of("like"))
