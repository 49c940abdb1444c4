"""A question as one index understands it: weighted concepts, each with its other wordings."""

from __future__ import annotations

import math
from collections.abc import Iterator, Set
from dataclasses import dataclass

from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language import lexicon
from lmm_agent.language.questions import Expected, Question, question_terms, read_question
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import parts, term_of, uncached_terms
from lmm_agent.language.thesaurus import phrase_of, synonyms

SYNONYM_STRENGTH = 0.6
"""How far a synonym stands in for the word itself."""

SYNONYM_SEARCH_WEIGHT = 0.25
"""A synonym's weight in a search, where the index has the word itself too."""

LIGHT_WEIGHT = 0.3
"""The share of its weight kept by a word that frames the question: "during", "kind", "called"."""

# Weights are reckoned as if this many unrelated passages were there too. In a handful of passages
# every word is common, and one that is missing would outweigh all that are found.
_IMAGINED_PASSAGES = 100
_MOST_CORRECTIONS = 4


@dataclass(frozen=True, slots=True)
class Wording:
    """Terms that together express a concept, and how surely (1 for the word itself)."""

    terms: frozenset[str]
    strength: float


@dataclass(frozen=True, slots=True)
class Concept:
    """One topic word of a question.

    ``weight`` is the term's IDF, lowered for a light word. ``corrected`` is the spelling that was
    searched for in place of a typo, or "".
    """

    written: str
    term: str
    weight: float
    wordings: tuple[Wording, ...]
    is_light: bool
    is_name: bool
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
    """The concepts of a question in its order, no two with one term, and their total weight.

    ``heaviest`` is the weight that a word found in one passage alone would have.
    """

    question: Question
    concepts: tuple[Concept, ...]
    weight: float
    heaviest: float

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
    weight = sum(concept.weight for concept in concepts.values())
    return Query(question, tuple(concepts.values()), weight, _rarity(1, snapshot))


def _concept(question: Question, at: int, snapshot: Snapshot, may_correct: bool) -> Concept:
    token = question.tokens[at]
    is_light = _is_light(question, at)
    term, corrected = token.term, ""
    others = [w for w in _other_wordings(question, at) if all(map(snapshot.frequency, w.terms))]
    if may_correct and not (others or is_light or snapshot.frequency(term)):
        if corrected := correction(token, snapshot.frequency):
            term = term_of(corrected)
        elif not is_ordinary(term) and (halves := _halves(token.word, snapshot)):
            others.append(Wording(halves, 1.0))
    wordings = sorted([Wording(frozenset([term]), 1.0), *others], key=lambda w: -w.strength)
    frequency = snapshot.frequency(term)
    is_light = is_light or corrected in lexicon.function_words()
    return Concept(
        written=token.text,
        term=term,
        weight=_rarity(frequency, snapshot) * (LIGHT_WEIGHT if is_light else 1.0),
        wordings=tuple(dict.fromkeys(wordings)),
        is_light=is_light,
        is_name=_is_name(question, at, term),
        is_known=frequency > 0,
        corrected=corrected,
    )


def _rarity(frequency: int, snapshot: Snapshot) -> float:
    return math.log((len(snapshot) + _IMAGINED_PASSAGES) / max(frequency, 1))


def _is_name(question: Question, at: int, term: str) -> bool:
    token = question.tokens[at]
    if not token.word.isascii() and token.text == token.text.swapcase():
        return False  # a script without capitals gives no hint
    shouts = all(not other.text.islower() for other in question.tokens)
    is_capitalised = at > 0 and not shouts and not token.text.islower()
    return token.text[0].isalpha() and (is_capitalised or not is_ordinary(term))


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
