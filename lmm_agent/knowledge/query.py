"""A question as one index understands it: weighted concepts, each with its other wordings."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import dataclass

from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language import lexicon
from lmm_agent.language.questions import Expected, Question, question_terms, read_question
from lmm_agent.language.spelling import slips
from lmm_agent.language.terms import Token, parts, term_of, uncached_terms
from lmm_agent.language.thesaurus import is_common, phrase_of, synonyms

SYNONYM_STRENGTH = 0.6
"""How far a synonym stands in for the word itself."""

SYNONYM_SEARCH_WEIGHT = 0.25
"""A synonym's weight in a search, where the index has the word itself too."""

LIGHT_WEIGHT = 0.3
"""The share of its weight kept by a word that frames the question: "during", "kind", "called"."""

_SHORTEST_CORRECTED = 4
_MOST_CORRECTIONS = 4


@dataclass(frozen=True, slots=True)
class Wording:
    """Terms that together express a concept, and how surely (1 for the word itself)."""

    terms: frozenset[str]
    strength: float


@dataclass(frozen=True, slots=True)
class Concept:
    """One topic word of a question. ``at`` is its position among the question's tokens.

    ``weight`` is the term's IDF, lowered for a light word. ``corrected`` is the spelling that was
    searched for in place of a typo, or "".
    """

    at: int
    written: str
    term: str
    weight: float
    wordings: tuple[Wording, ...]
    is_light: bool
    is_known: bool
    corrected: str

    def strength_in(self, terms: Set[str]) -> float:
        """From 0 to 1: how surely a text with these terms mentions the concept."""
        for wording in self.wordings:
            if wording.terms <= terms:
                return wording.strength
        return 0.0


@dataclass(frozen=True, slots=True)
class Query:
    """The concepts of a question in its order, no two with one term."""

    question: Question
    concepts: tuple[Concept, ...]

    def search_weights(self, concept: Concept) -> dict[str, float]:
        """The terms that find one concept, with their weights for ``Snapshot.search``."""
        share = LIGHT_WEIGHT if concept.is_light else 1.0
        weights: dict[str, float] = {}
        for wording in concept.wordings:
            weak = concept.is_known and wording.strength < 1
            weight = share * (SYNONYM_SEARCH_WEIGHT if weak else wording.strength)
            for term in sorted(wording.terms):
                weights.setdefault(term, weight / len(wording.terms))
        return weights


def interpret(text: str, snapshot: Snapshot) -> Query:
    """Read ``text`` as a question about the passages of ``snapshot``."""
    question = read_question(text)
    concepts: dict[str, Concept] = {}
    corrections = 0
    for at, token in enumerate(question.tokens):
        if token.term and at not in question.asking:
            concept = _concept(question, at, snapshot, corrections < _MOST_CORRECTIONS)
            corrections += not concept.is_known or bool(concept.corrected)
            if concept.term:
                concepts.setdefault(concept.term, concept)
    return Query(question, tuple(concepts.values()))


def _concept(question: Question, at: int, snapshot: Snapshot, may_correct: bool) -> Concept:
    token = question.tokens[at]
    is_light = _is_light(question, at)
    term, corrected = token.term, ""
    others = [w for w in _other_wordings(question, at) if all(map(snapshot.frequency, w.terms))]
    if may_correct and not (others or is_light or snapshot.frequency(term)):
        if halves := _halves(token.word, snapshot):
            others.append(Wording(halves, 1.0))
        elif corrected := _correction(token, snapshot):
            term = term_of(corrected)
    wordings = sorted([Wording(frozenset([term]), 1.0), *others], key=lambda w: -w.strength)
    weight = snapshot.idf(term) * (LIGHT_WEIGHT if is_light else 1.0)
    is_known = snapshot.frequency(term) > 0
    return Concept(at, token.text, term, weight, tuple(wordings), is_light, is_known, corrected)


def _is_light(question: Question, at: int) -> bool:
    token = question.tokens[at]
    if at and token.text.istitle():
        return False
    kinds = (Expected.DATE, Expected.NUMBER, Expected.PERSON, Expected.PLACE, Expected.REASON)
    # The answer to "what year ...?" holds a year, and seldom the word "year".
    names_the_kind = question.expected in kinds and question.asking_phrase in ("what", "which")
    return (
        token.word in lexicon.function_words()
        or token.term in question_terms("classifiers")
        or token.term in question_terms("empty_verbs")
        or (names_the_kind and token is question.head and at == question.asking.stop)
    )


def _other_wordings(question: Question, at: int) -> Iterator[Wording]:
    tokens = question.tokens
    if compound := parts(tokens[at].text):
        yield Wording(frozenset(compound), 1.0)
    for start, end in ((at, at + 1), (at - 1, at + 1), (at, at + 2)):
        if start < 0 or end > len(tokens):
            continue
        words = tokens[start:end]
        if len(words) == 2 and all(word.term for word in words):
            yield Wording(frozenset([term_of(words[0].word + words[1].word)]), 1.0)  # "data set"
        for synonym in synonyms(phrase_of(words)):
            if terms := frozenset(synonym) - lexicon.function_words(group="unindexed"):
                # "set up" or "log in" must not be found by "set" or "log" alone.
                if len(terms) == len(synonym):
                    yield Wording(terms, SYNONYM_STRENGTH)


def _halves(word: str, snapshot: Snapshot) -> frozenset[str]:
    """The terms of two indexed words that were typed as one, such as "healthcheck"."""
    for cut in range(4, len(word) - 3):
        halves = frozenset(uncached_terms([word[:cut], word[cut:]]))
        if all(map(snapshot.frequency, halves)):
            return halves
    return frozenset()


def _correction(token: Token, snapshot: Snapshot) -> str:
    """The indexed or function word that an unknown word is a slip for, or ""."""
    word = token.word
    if not (word.isascii() and word.isalpha()) or token.text.isupper() or len(word) > 24:
        return ""
    if is_common(token.term):
        return ""
    candidates = slips(word)
    if function_word := next((c for c in candidates if c in lexicon.function_words()), ""):
        if sorted(function_word) == sorted(word):
            return function_word
    if len(word) < _SHORTEST_CORRECTED:
        return ""
    for candidate, term in zip(candidates, uncached_terms(candidates), strict=True):
        if term and snapshot.frequency(term):
            return candidate
    return ""
