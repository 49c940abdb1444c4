"""A question as one index understands it: weighted concepts, each with its other wordings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import islice
from operator import mul

from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language import wordlists
from lmm_agent.language.measures import Measure, measure_asked
from lmm_agent.language.questions import (
    Expected,
    Question,
    kind_of_noun,
    question_terms,
    read_question,
)
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token, parts, term_of, tokenize, uncached_terms
from lmm_agent.language.thesaurus import antonyms, phrase_of, related, synonyms
from lmm_agent.language.word_classes import is_verb_form, may_be_verb

SYNONYM_STRENGTH = 0.6
"""How far a synonym stands in for the word itself."""

RELATED_STRENGTH = 0.5
"""How far "cafe" stands in for "eat"."""

OTHER_SEARCH_WEIGHT = 0.25
"""Another wording's weight in a search, where the index has the word itself too."""

LIGHT_WEIGHT = 0.3
"""The share of its weight kept by a word that frames the question: "during", "kind", "called"."""

OFTEN_UNSAID_WEIGHT = 0.5
"""The share kept by "cost", which "£5" says too, and by "bring" in "can I bring a dog?" and any
other such verb that no document has."""

# Weights are reckoned as if this many unrelated passages were there too. In a handful of passages
# every word is common, and one that is missing would outweigh all that are found.
_IMAGINED_PASSAGES = 100
_MOST_CORRECTIONS = 4


@dataclass(frozen=True, slots=True)
class Wording:
    """Terms that together express a concept, and how surely (1 for the word itself).

    It ``stands_in`` where the word itself is no guide: no document has it, or it is half a phrase.
    """

    terms: frozenset[str]
    strength: float
    stands_in: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Concept:
    """One topic word of a question.

    ``weight`` is the term's IDF, lowered for a light word. ``corrected`` is the spelling that was
    searched for in place of a typo, or "". ``search_weights`` are for ``Snapshot.search``.
    ``is_action`` marks the verb of "can I ...?".
    """

    written: str
    term: str
    weight: float
    wordings: tuple[Wording, ...]
    search_weights: Mapping[str, float]
    is_light: bool
    is_name: bool
    is_action: bool
    is_known: bool
    corrected: str

    @property
    def is_absent(self) -> bool:
        """Whether no document has it, in any wording."""
        return not self.is_known and len(self.wordings) == 1

    def strength_in(self, terms: Set[str], *, gain: float = 0.0) -> float:
        """How surely, from 0 to 1, these terms mention the concept. A stand-in gets the gain."""
        for wording in self.wordings:
            if wording.terms <= terms:
                return wording.strength + gain * wording.stands_in
        return 0.0


@dataclass(frozen=True, slots=True)
class Query:
    """The concepts of a question in its order, no two with one term, their weights and the total.

    ``heaviest`` is the weight that a word found in one passage alone would have. ``measure`` is the
    kind of amount that is asked for, if the question shows it. ``terms`` come from every wording.
    """

    question: Question
    concepts: tuple[Concept, ...]
    weights: tuple[float, ...]
    weight: float
    heaviest: float
    measure: Measure | None
    terms: frozenset[str]

    def share(self, strengths: Iterable[float]) -> float:
        """The share of the weight that is covered, given how surely each concept is mentioned."""
        total: float = sum(map(mul, self.weights, strengths))
        return total / self.weight

    def fit(self, strengths: Sequence[float], terms: int) -> float:
        """1 if a heading with that many ``terms`` says what the question does and nothing else."""
        return self.share(strengths) * min(sum(strengths) / terms, 1.0) if terms else 0.0


def interpret(text: str, snapshot: Snapshot) -> Query:
    """Read ``text`` as a question about the passages of ``snapshot``."""
    tokens = tokenize(text)
    corrections = _corrections(tokens, snapshot)
    question = read_question(
        text,
        [
            t._replace(word=w, term=term_of(w)) if (w := corrections.get(t.text)) else t
            for t in tokens
        ],
    )
    measure = measure_asked(question)
    concepts: dict[str, Concept] = {}
    for at, token in enumerate(question.tokens):
        if token.term and at not in question.asking and token.term not in concepts:
            corrected = corrections.get(token.text, "")
            concepts[token.term] = _concept(question, at, snapshot, corrected, measure)
    weights = tuple(concept.weight for concept in concepts.values())
    terms = frozenset(t for c in concepts.values() for wording in c.wordings for t in wording.terms)
    heaviest = _rarity(1, snapshot)
    return Query(question, (*concepts.values(),), weights, sum(weights), heaviest, measure, terms)


def _corrections(tokens: Sequence[Token], snapshot: Snapshot) -> dict[str, str]:
    unknown = (t for t in tokens if t.term and not snapshot.frequency(t.term))
    odd = (t for t in unknown if not (is_ordinary(t.term) or related((t.term,))))
    suspects = islice(odd, _MOST_CORRECTIONS)

    def is_said_otherwise(term: str) -> bool:
        return any(all(map(snapshot.frequency, other)) for other in synonyms((term,)))

    return {
        token.text: correction(token, snapshot.frequency)
        or (correction(token, is_said_otherwise) if token.text.islower() else "")
        for token in suspects
    }


def _concept(
    question: Question, at: int, snapshot: Snapshot, corrected: str, measure: Measure | None
) -> Concept:
    token = question.tokens[at]
    frequency = snapshot.frequency(token.term)
    others = [w for w in _other_wordings(question, at, frequency) if _frequency(w, snapshot)]
    if not (frequency or others or is_ordinary(token.term)):
        others += _halves(token.word, snapshot)
    own = Wording(frozenset([token.term]), 1.0)
    wordings = tuple(
        dict.fromkeys(sorted([own, *others], key=lambda w: (-w.strength, not w.stands_in)))
    )
    # The documents may write "NewYork" as "New York" far more often.
    spellings = [w for w in wordings if w is own or w.terms == frozenset(parts(token.text))]
    main = max(spellings, key=lambda wording: _frequency(wording, snapshot))
    is_light = _is_light(question, at)
    share = LIGHT_WEIGHT if is_light else 1.0
    is_action = question.is_the_askers_action(at)
    is_measure = measure is not None and measure.term == token.term
    if is_measure or (is_action and (not frequency or token.term in question_terms("vague_verbs"))):
        share = min(share, OFTEN_UNSAID_WEIGHT)
    return Concept(
        written=token.text,
        term=token.term,
        weight=_rarity(_frequency(main, snapshot), snapshot) * share,
        wordings=wordings,
        search_weights={t: share * w for t, w in _search_weights(wordings, main, snapshot)},
        is_light=is_light,
        is_name=not is_light and _is_name(question, at, frequency),
        is_action=is_action,
        is_known=frequency > 0,
        corrected=corrected,
    )


def _search_weights(
    wordings: Sequence[Wording], main: Wording, snapshot: Snapshot
) -> Iterator[tuple[str, float]]:
    """However rare another wording is, it counts for less than the main one."""
    main_idf = max(map(snapshot.idf, main.terms))
    is_known = _frequency(main, snapshot) > 0
    for wording in (*reversed(wordings), main):  # a term's last weight is the one kept
        is_second = is_known and wording != main and not wording.stands_in
        share = OTHER_SEARCH_WEIGHT if is_second else wording.strength
        for term in sorted(wording.terms):
            yield term, share * min(main_idf / snapshot.idf(term), 1.0) / len(wording.terms)


def _frequency(wording: Wording, snapshot: Snapshot) -> int:
    """An upper bound on the passages that hold all its terms."""
    return min(map(snapshot.frequency, wording.terms))


def _rarity(frequency: int, snapshot: Snapshot) -> float:
    return math.log((len(snapshot) + _IMAGINED_PASSAGES) / max(frequency, 1))


def _is_name(question: Question, at: int, frequency: int) -> bool:
    token = question.tokens[at]
    if token.text == token.text.swapcase() or token.text[0].isdigit():
        return False  # a number, or a script without capitals
    shouts = all(not other.text.islower() for other in question.tokens)
    is_capitalised = at > 0 and not shouts and not token.text.islower()
    return is_capitalised or not (frequency or is_ordinary(token.term))


def _is_light(question: Question, at: int) -> bool:
    token = question.tokens[at]
    if (at and token.text.istitle()) or question.text[token.end : token.end + 1] == "-":
        return False  # a name, or "after-school"
    # The answer to "what year ...?" holds a year, and seldom the word "year".
    # In "what is the weight of ...?" the noun must be found, or any number would do.
    is_plain_kind = at == question.asking.stop or question.expected is Expected.DATE
    is_asked_for = token is question.head and is_plain_kind
    after = "".join(other.word for other in question.tokens[at + 1 : at + 2])
    return (
        token.word in wordlists.function_words()
        or (after == "of" and token.term in question_terms("partitives"))
        or (token.term in question_terms("code_kinds") and any(map(str.isdigit, after)))
        or token.term in question_terms("classifiers")
        or (token.term in question_terms("empty_verbs") and not _is_phrasal(question.tokens, at))
        or question.is_redundant(token.term)
        or (is_asked_for and kind_of_noun(token.term) is question.expected)
    )


def _phrases_around(tokens: Sequence[Token], at: int) -> Iterator[Sequence[Token]]:
    """The word alone, with either neighbour, and with a particle that stands apart from it."""
    yield from (tokens[max(at - 1, 0) : at + 1], tokens[at : at + 1], tokens[at : at + 2])
    for verb, rest in _split_verbs(tokens):
        if at in (verb, rest):
            yield tokens[verb], tokens[rest]


def _split_verbs(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The places of "send" and "back" in "send the parcel back"; also of "change my mind"."""
    for end, token in enumerate(tokens):
        if token.word in _particles():
            before = range(max(end - 4, 0), end - 1)
            verbs = [at for at in before if _takes_object(tokens[at], tokens[at + 1])]
            yield from ((at, end) for at in verbs[-1:])
        elif end > 1 and tokens[end - 1].word in ("my", "our", "your"):
            yield end - 2, end


@cache
def _particles() -> frozenset[str]:
    return frozenset(wordlists.grammar("questions")["words"]["particles"].split())


def _takes_object(token: Token, after: Token) -> bool:
    is_verb = may_be_verb(token.word) or is_verb_form(token.word)
    return is_verb and after.word in wordlists.function_words()


def _is_phrasal(tokens: Sequence[Token], at: int) -> bool:
    """Whether a word that says little alone begins a phrase that says more: "come up"."""
    pairs = (p for p in _phrases_around(tokens, at) if len(p) == 2 and p[0] is tokens[at])
    phrases = (phrase_of(pair) for pair in pairs if pair[1].word in _particles())
    return any(phrase[1] == "out" or synonyms(phrase) or related(phrase) for phrase in phrases)


def _other_wordings(question: Question, at: int, frequency: int) -> Iterator[Wording]:
    tokens = question.tokens
    if compound := parts(tokens[at].text):
        yield Wording(frozenset(compound), 1.0)
    for words in _phrases_around(tokens, at):
        if len(words) == 2 and all(word.term for word in words):
            yield Wording(frozenset([term_of(words[0].word + words[1].word)]), 1.0)  # "data set"
        stands_in = not frequency or sum(bool(word.term) for word in words) > 1
        for look_up, strength in ((synonyms, SYNONYM_STRENGTH), (related, RELATED_STRENGTH)):
            for other in look_up(phrase_of(words)):
                # "log in" is left out, for "log" alone would find it.
                if wordlists.function_words(group="unindexed").isdisjoint(other):
                    yield Wording(frozenset(other), strength, stands_in)
    qualifies = at > 1 and any(after.term for after in tokens[at + 1 : at + 2])
    if question.expected is Expected.YES_OR_NO and (may_be_verb(tokens[at].word) or not qualifies):
        # "Tuples are immutable" answers "are tuples mutable?". Paid leave is not unpaid leave.
        for opposite in sorted(antonyms(tokens[at].term)):
            yield Wording(frozenset([opposite]), SYNONYM_STRENGTH)


def _halves(word: str, snapshot: Snapshot) -> list[Wording]:
    """Two indexed words that were typed as one, such as "healthcheck"."""
    cuts = (frozenset(uncached_terms([word[:at], word[at:]])) for at in range(4, len(word) - 3))
    return [Wording(halves, 1.0) for halves in cuts if all(map(snapshot.frequency, halves))]
