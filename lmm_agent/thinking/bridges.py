"""Names that lead on: those in the goal, and those that the evidence adds to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.knowledge.subjects import shorter_keys, subject_key
from lmm_agent.language.names import name_spans
from lmm_agent.language.terms import Token, tokenize

UNCUED_SHARE = 0.6
"""What a name keeps if no word of the goal leads up to it, as in "directed by NAME"."""

_CUE_REACH = 3
_LONGEST_NAME = 8
_MOST_WORDS_BETWEEN = 2


class Bridge(NamedTuple):
    """A name as ``written`` and as ``terms``. ``strength`` runs from 0 to 1.

    ``subject`` is the key of the passages that are about the name, or "" if there are none.
    """

    strength: float
    written: str
    terms: tuple[str, ...]
    subject: str


def named_in_goal(query: SearchQuery, snapshot: Snapshot) -> list[Bridge]:
    """The longest phrases of the goal that some passage is about. These need no capitals."""
    question = query.question
    corrected = {concept.written: concept.term for concept in query.concepts}
    tokens = [
        token._replace(term=corrected.get(token.text, token.term))
        for token in question.tokens
        if token.term
    ]
    terms = tuple(token.term for token in tokens)
    named, reach = [], 0
    for start, first in enumerate(tokens):
        # One word in lower case is seldom meant as a name, whatever the index has on it.
        shortest = 2 if first.text.islower() else 1
        longest = min(start + _LONGEST_NAME, len(tokens))
        for end in range(longest, max(start + shortest - 1, reach), -1):
            name = terms[start:end]
            if snapshot.subject_frequency(key := subject_key(name)):
                written = question.text[first.start : tokens[end - 1].end]
                named.append(Bridge(_rarity(name, snapshot), written, name, key))
                reach = end
                break
    return named


def bridges_in(text: str, known: Set[str], cues: Set[str], snapshot: Snapshot) -> list[Bridge]:
    """The names in ``text`` with a term beyond ``known``, if they lead to any other passage."""
    tokens = tokenize(text)
    bridges: dict[tuple[str, ...], Bridge] = {}
    for span in _mentions(text, tokens, snapshot):
        terms = _terms_in(tokens, span)
        if set(terms) <= known:
            continue
        subject = _subject_of(terms, snapshot)
        if not subject and min(map(snapshot.frequency, terms)) < 2:
            continue
        before = tokens[max(span.start - _CUE_REACH, 0) : span.start]
        share = 1.0 if any(token.term in cues for token in before) else UNCUED_SHARE
        written = text[tokens[span[0]].start : tokens[span[-1]].end]
        bridge = Bridge(share * _rarity(terms, snapshot), written, terms, subject)
        bridges[terms] = max(bridge, bridges.get(terms, bridge))
    return list(bridges.values())


def _mentions(text: str, tokens: Sequence[Token], snapshot: Snapshot) -> Iterator[range]:
    """Names, and titles that capitals alone do not mark: "1970 World Cup", "Gone with the Wind"."""
    spans = name_spans(text, tokens)
    for at, span in enumerate(spans):
        yield span[:_LONGEST_NAME]
        longer = []
        if span.start and tokens[span.start - 1].text.isdigit():
            longer.append(range(span.start - 1, span.stop))
        for following in spans[at + 1 : at + 2]:
            between = range(span.stop, following.start)
            if len(between) <= _MOST_WORDS_BETWEEN and not _terms_in(tokens, between):
                longer.append(range(span.start, following.stop))
        for title in longer:
            if snapshot.subject_frequency(subject_key(_terms_in(tokens, title))):
                yield title


def _terms_in(tokens: Sequence[Token], span: range) -> tuple[str, ...]:
    return tuple(token.term for token in tokens[span.start : span.stop] if token.term)


def _subject_of(terms: Sequence[str], snapshot: Snapshot) -> str:
    key = subject_key(terms)
    without_rank = [subject_key(terms[1:])] if len(terms) > 3 else []  # "King", "Professor"
    return next(filter(snapshot.subject_frequency, (key, *without_rank, *shorter_keys(key))), "")


def _rarity(terms: Sequence[str], snapshot: Snapshot) -> float:
    """1 if the words together could single out one passage. "French" alone is far from it."""
    unheard_of = snapshot.idf("")
    return min(sum(map(snapshot.idf, terms)) / unheard_of, 1.0)
