"""A question as one index understands it: weighted concepts, each with its other wordings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from operator import mul

from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.knowledge.wordings import (
    QuestionWord,
    Wording,
    defined_aliases,
    is_phrasal,
    other_wordings,
    phrases_around,
)
from lmm_agent.language import wordlists
from lmm_agent.language.asked_measures import AskedMeasure, measure_asked
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.questions import (
    Expected,
    Question,
    kind_of_noun,
    question_terms,
    read_question,
)
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token, parts, term_of, tokenize
from lmm_agent.lexicon import CORE, Lexicon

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


@dataclass(slots=True, eq=False)
class Concept:
    """One topic word of a question.

    ``weight`` is the term's IDF, lowered for a light word. ``corrected`` is the spelling that was
    searched for in place of a typo, or "". ``search_weights`` are for ``Snapshot.search``.
    ``is_action`` marks the verb of "can I ...?".
    """

    written: str
    term: str
    word_class: str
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


@dataclass(frozen=True)
class SearchQuery:
    """The concepts of a question in its order, no two with one term, their weights and the total.

    ``heaviest`` is the weight that a word found in one passage alone would have. ``measure`` is the
    kind of amount that is asked for, if the question shows it. ``terms`` come from every wording.
    """

    question: Question
    concepts: tuple[Concept, ...]
    weights: tuple[float, ...]
    weight: float
    heaviest: float
    measure: AskedMeasure | None
    terms: frozenset[str]
    lexicon: Lexicon

    @cached_property
    def search_weights(self) -> dict[str, float]:
        """The weight of every term, for ``Snapshot.search``."""
        weights: dict[str, float] = {}
        for concept in self.concepts:
            for term, weight in concept.search_weights.items():
                weights[term] = max(weights.get(term, 0.0), weight)
        return weights

    @cached_property
    def topic(self) -> list[Concept]:
        """The concepts that say what it is about, without those that only frame it."""
        return [concept for concept in self.concepts if not concept.is_light]

    @cached_property
    def has_figure(self) -> bool:
        """Whether one of its concepts is a number."""
        return any(concept.term[0].isdigit() for concept in self.concepts)

    def share(self, strengths: Iterable[float]) -> float:
        """The share of the weight that is covered, given how surely each concept is mentioned."""
        total: float = sum(map(mul, self.weights, strengths))
        return total / self.weight


def interpret(text: str, snapshot: Snapshot, lexicon: Lexicon = CORE) -> SearchQuery:
    """Read ``text`` as a question about the passages of ``snapshot``."""
    text = without_courtesy(text, generic_you=True)
    tokens = tokenize(text)
    corrections = _corrections(tokens, snapshot, lexicon)
    question = read_question(
        text,
        [
            t._replace(word=w, term=term_of(w)) if (w := corrections.get(t.text)) else t
            for t in tokens
        ],
    )
    if _is_imperative(question, lexicon):
        question = replace(question, expected=Expected.STEPS, focus=range(0))
    measure, aliases = measure_asked(question), defined_aliases(question.tokens, snapshot)
    concepts: dict[str, Concept] = {}
    phrases = phrases_around(question.tokens)
    for at, token in enumerate(question.tokens):
        if token.term and at not in question.asking and token.term not in concepts:
            word = QuestionWord(question, at, _word_class(question, at, lexicon), phrases[at])
            others = other_wordings(word, aliases.get(at, ()), snapshot, lexicon)
            corrected = corrections.get(token.text, "")
            concepts[token.term] = _concept(word, others, corrected, measure, snapshot, lexicon)
    weights = tuple(concept.weight for concept in concepts.values())
    terms = frozenset(t for c in concepts.values() for wording in c.wordings for t in wording.terms)
    heaviest = _rarity(1, snapshot)
    found = tuple(concepts.values())
    return SearchQuery(question, found, weights, sum(weights), heaviest, measure, terms, lexicon)


def _corrections(tokens: Sequence[Token], snapshot: Snapshot, lexicon: Lexicon) -> dict[str, str]:
    unknown = (t for t in tokens if t.term and not snapshot.frequency(t.term))
    odd = (t for t in unknown if not (is_ordinary(t.term) or lexicon.related((t.term,))))
    suspects = islice(odd, _MOST_CORRECTIONS)

    def is_said_otherwise(term: str) -> bool:
        return any(all(map(snapshot.frequency, other)) for other in lexicon.synonyms((term,)))

    return {
        token.text: correction(token, snapshot.frequency)
        or (correction(token, is_said_otherwise) if token.text.islower() else "")
        for token in suspects
    }


def _is_imperative(question: Question, lexicon: Lexicon) -> bool:
    """Whether keywords name a thing to do, as "rename a column" does, and so ask how."""
    tokens = question.tokens
    if len(tokens) < 2 or (question.asking and not question.asking.start):
        return False
    first, second = tokens[:2]
    senses = lexicon.senses(first.word)
    if not first.term or not any(s.word == first.word and s.word_class == "verb" for s in senses):
        return False
    takes_object = second.word in ("a", "an", "the", "my", "all", "each", "every")
    is_mostly_verb = lexicon.word_classes(first.word)["verb"] > 0.5 and second.word != "of"
    return takes_object or (is_mostly_verb and not question.asking)


def _word_class(question: Question, at: int, lexicon: Lexicon) -> str:
    """A guess from the word before it, and from how the word is mostly used."""
    token = question.tokens[at]
    classes: list[str] = [*lexicon.word_classes(token.word)]
    before = question.tokens[at - 1].word if at else ""
    if question.is_the_askers_action(at) or (
        before in ("i", "we", "you", "to") and "verb" in classes
    ):
        return "verb"
    if at and not token.text.islower():
        return "noun"
    is_determined = before in wordlists.function_words(word_class="determiners")
    if is_determined or before in ("my", "our", "your", "of") or at in question.focus:
        classes = [name for name in classes if name != "verb"]
    return next(iter(classes), "noun")


def _concept(
    word: QuestionWord,
    others: Sequence[Wording],
    corrected: str,
    measure: AskedMeasure | None,
    snapshot: Snapshot,
    lexicon: Lexicon,
) -> Concept:
    question, at, token = word.question, word.at, word.token
    frequency = snapshot.frequency(token.term)
    own = Wording(frozenset([token.term]), 1.0)
    strongest: dict[frozenset[str], Wording] = {}
    for wording in sorted([own, *others], key=lambda w: (-w.strength, not w.stands_in)):
        strongest.setdefault(wording.terms, wording)
    wordings = tuple(strongest.values())
    # The documents may write "NewYork" as "New York" far more often.
    spellings = [w for w in wordings if w is own or w.terms == frozenset(parts(token.text))]
    main = max(spellings, key=lambda wording: wording.frequency(snapshot))
    is_light = _is_light(word, lexicon)
    share = LIGHT_WEIGHT if is_light else 1.0
    is_action = question.is_the_askers_action(at)
    is_measure = measure is not None and measure.term == token.term
    if is_measure or (is_action and (not frequency or token.term in question_terms("vague_verbs"))):
        share = min(share, OFTEN_UNSAID_WEIGHT)
    search_weights = {t: share * w for t, w in _search_weights(wordings, main, snapshot)}
    if token.is_identifier and not frequency:  # its words still lead to the closest passages
        search_weights |= dict.fromkeys(parts(token.text), OTHER_SEARCH_WEIGHT)
    return Concept(
        written=token.text,
        term=token.term,
        word_class=word.word_class,
        weight=_rarity(main.frequency(snapshot), snapshot) * share,
        wordings=wordings,
        search_weights=search_weights,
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
    if len(wordings) == len(main.terms) == 1:
        yield from ((term, main.strength) for term in main.terms)
        return
    main_idf = max(map(snapshot.idf, main.terms))
    is_known = main.frequency(snapshot) > 0
    for wording in (*reversed(wordings), main):  # a term's last weight is the one kept
        is_second = is_known and wording != main and not wording.stands_in
        share = OTHER_SEARCH_WEIGHT if is_second else wording.strength
        for term in sorted(wording.terms):
            yield term, share * min(main_idf / snapshot.idf(term), 1.0) / len(wording.terms)


def _rarity(frequency: int, snapshot: Snapshot) -> float:
    return math.log((len(snapshot) + _IMAGINED_PASSAGES) / max(frequency, 1))


def _is_name(question: Question, at: int, frequency: int) -> bool:
    token = question.tokens[at]
    if token.is_identifier:
        return True
    if token.text == token.text.swapcase() or token.text[0].isdigit():
        return False  # a number, or a script without capitals
    shouts = all(not other.text.islower() for other in question.tokens)
    is_capitalised = at > 0 and not shouts and not token.text.islower()
    return is_capitalised or not (frequency or is_ordinary(token.term))


def _is_light(word: QuestionWord, lexicon: Lexicon) -> bool:
    question, at, token = word.question, word.at, word.token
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
        or (token.term in question_terms("classifiers") and not question.is_the_askers_action(at))
        or (token.term in question_terms("empty_verbs") and not is_phrasal(word, lexicon))
        or question.is_redundant(token.term)
        or (token.word == "found" and not after and question.asking_phrase == "where")
        or (is_asked_for and kind_of_noun(token.term) is question.expected)
    )
