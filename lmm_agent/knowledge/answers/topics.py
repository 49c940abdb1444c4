"""What a question is about, and how a follow-up is made whole with the question before it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, tokenize
from lmm_agent.lexicon import Lexicon

_EXPLETIVE_REACH = 3  # "it" is empty in "does it take long to ..."


class Topic(NamedTuple):
    """The last question in full, its ``subject``, and where its quote ended.

    ``source`` is "" if it was refused. ``end`` is an offset into that document, in the passage with
    this ``number``.
    """

    question: str
    subject: str
    source: str = ""
    number: int = 0
    end: int = 0


def match_request(section: str, name: str, text: str) -> re.Match[str] | None:
    """Match a whole request against a pattern of ``grammars/questions.toml``."""
    bare = " ".join(text.split()).rstrip("?.! ")
    for pattern in _patterns(section, name):
        if found := pattern.fullmatch(bare):
            return found
    return None


def subject_of(query: SearchQuery) -> str:
    """The noun phrase that "it" would mean next: a name if there is one, else the most telling."""
    text, concepts = query.question.text, {concept.term: concept for concept in query.concepts}

    def merit(run: list[Token]) -> tuple[bool, float]:
        own = [concepts[token.term] for token in run]
        return any(concept.is_name for concept in own), sum(concept.weight for concept in own)

    if not (run := max(_noun_phrases(query), key=merit, default=None)):
        return ""
    run = [token for token in run if token.is_identifier][:1] or run
    return text[run[0].start : run[-1].end]


def has_pronoun(text: str) -> bool:
    """Whether it has a word that may stand for the last subject."""
    return any(token.word in _pronouns() for token in tokenize(text))


def loose_pronoun(query: SearchQuery) -> Token | None:
    """A pronoun that no noun of its own question can stand behind."""
    tokens = query.question.tokens
    asked_for = {tokens[at].start for at in query.question.focus}
    nouns = [run[0].start for run in _noun_phrases(query) if run[0].start not in asked_for]
    for at, token in enumerate(tokens):
        after = [other.word for other in tokens[at + 1 : at + 1 + _EXPLETIVE_REACH]]
        is_empty = token.word == "it" and not {"to", "that", "when", "if"}.isdisjoint(after[1:])
        is_bound = any(start < token.start for start in nouns)
        is_word = token.term and not (token.word == "one" and token is tokens[-1])
        if token.word in _pronouns() and not (is_word or is_empty or is_bound):
            return token
    return None


def with_subject(query: SearchQuery, pronoun: Token, subject: str) -> str:
    """The question, with the subject in the pronoun's place."""
    text, tokens = query.question.text, query.question.tokens
    if pronoun.word not in wordlists.grammar("questions")["follow_ups"]["possessives"].split():
        return f"{text[: pronoun.start]}{subject}{text[pronoun.end :]}"
    end, verbs = pronoun.end, {c.term for c in query.concepts if c.word_class == "verb"}
    for token in tokens[tokens.index(pronoun) + 1 :]:
        if not token.term or (end > pronoun.end and token.term in verbs):
            break
        end = token.end
    if end == pronoun.end:  # "who paid her?"
        return f"{text[: pronoun.start]}{subject}{text[end:]}"
    return f"{text[: pronoun.start]}the{text[pronoun.end : end]} of {subject}{text[end:]}"


def about_another(last: SearchQuery, subject: str, other: str) -> str:
    """The last question, with ``other`` for the phrase that is most like it."""
    text, head = last.question.text, tokenize(other)[-1:]
    alike = [
        run for run in _noun_phrases(last) if head and _is_like(run[-1], head[0], last.lexicon)
    ]
    if alike:
        run = [token for token in alike[-1] if token.is_identifier][:1] or alike[-1]
        return f"{text[: run[0].start]}{other}{text[run[-1].end :]}"
    return text.replace(subject, other, 1) if subject else f"{text.rstrip('?. ')} {other}"


def _is_like(one: Token, other: Token, lexicon: Lexicon) -> bool:
    if one.is_identifier or other.is_identifier:
        return one.is_identifier and other.is_identifier
    if one.term == other.term or other.term in lexicon.alternatives(one.term):
        return True
    classes = [next(iter(lexicon.noun_classes(token.word)), "") for token in (one, other)]
    return classes[0] == classes[1] and classes[0] in ("person", "location", "time", "animal")


def _noun_phrases(query: SearchQuery) -> Iterator[list[Token]]:
    """Runs of topic words that are not verbs."""
    nominal = {c.term for c in query.topic if c.word_class != "verb" or c.is_name}
    run: list[Token] = []
    for token in query.question.tokens:
        if token.term in nominal:
            run.append(token)
        elif run:
            yield run
            run = []
    if run:
        yield run


@cache
def _pronouns() -> frozenset[str]:
    grammar = wordlists.grammar("questions")["follow_ups"]
    return frozenset(f"{grammar['pronouns']} {grammar['possessives']}".split())


@cache
def _patterns(section: str, name: str) -> list[re.Pattern[str]]:
    listed = wordlists.grammar("questions")[section][name]
    sources = [listed] if isinstance(listed, str) else listed
    return [re.compile(source, re.IGNORECASE | re.VERBOSE) for source in sources]
