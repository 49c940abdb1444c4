"""Reads what a search of memory asks for: words, speakers and days."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import moments_in
from lmm_agent.language.moments import Moment
from lmm_agent.language.questions import Expected, read_question
from lmm_agent.language.terms import Token, terms, tokenize
from lmm_agent.lexicon import Lexicon

LIGHT = 0.3
"""The weight of a word that qualifies a topic or frames the question, and is no topic itself."""

NAME = 0.05
"""The weight of a speaker's name as a word. It mostly stands in what others say to them."""

SYNONYM = 0.6
"""What another word for the same thing counts for."""


@dataclass(frozen=True, slots=True)
class RecallTerm:
    """One word of the query. ``forms`` are the terms that express it, with how well."""

    term: str
    forms: Mapping[str, float]
    weight: float


@dataclass(frozen=True, slots=True)
class RecallQuery:
    """``speakers`` are in the order in which they were named."""

    concepts: tuple[RecallTerm, ...]
    speakers: tuple[str, ...]
    periods: tuple[Moment, ...]
    asks_when: bool


def read_query(text: str, speakers: Iterable[str], now: datetime, lexicon: Lexicon) -> RecallQuery:
    """Read ``text``. The name of one of ``speakers``, or a date, says who and when, not what."""
    tokens = tokenize(text)
    periods = tuple(m for m in moments_in(text, now, "past") if m.first)
    named = _named(tokens, speakers)
    names = {term for name in named for term in terms(name)}
    concepts: dict[str, RecallTerm] = {}
    for token in tokens:
        if token.term:
            is_date = any(period.start <= token.start < period.end for period in periods)
            is_light = is_date or token.term in _light_terms()
            weight = NAME if token.term in names else LIGHT if is_light else 1.0
            forms = _forms(token.term, weight, lexicon)
            concepts.setdefault(token.term, RecallTerm(token.term, forms, weight))
    asks_when = read_question(text, tokens).expected is Expected.DATE
    return RecallQuery(tuple(concepts.values()), named, periods, asks_when)


def _named(tokens: Sequence[Token], speakers: Iterable[str]) -> tuple[str, ...]:
    """The speakers of whose names the most is said, so "Ann Lee" does not name Ann Wu."""
    order = {token.term: at for at, token in reversed(list(enumerate(tokens)))}
    said = {name: found for name in speakers if (found := order.keys() & _name_terms(name))}
    fullest = [name for name in said if not any(said[name] < other for other in said.values())]
    return tuple(sorted(fullest, key=lambda name: min(map(order.__getitem__, said[name]))))


@lru_cache(maxsize=1 << 14)
def _name_terms(name: str) -> frozenset[str]:
    return frozenset(terms(name))


def _forms(term: str, weight: float, lexicon: Lexicon) -> dict[str, float]:
    others = lexicon.terms(term, "synonym") if weight == 1 else ()
    return {**dict.fromkeys(others, SYNONYM), term: 1.0}


@cache
def _light_terms() -> frozenset[str]:
    light = " ".join(wordlists.function_words(group="light"))
    return frozenset(terms(f"{light} {wordlists.table('memory')['framing']}"))
