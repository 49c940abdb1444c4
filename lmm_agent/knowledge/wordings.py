"""The other ways in which documents may word a question's word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lmm_agent.knowledge.aliases import alias_key, aliases_in
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.questions import Expected, Question
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token, parts, term_of, uncached_terms
from lmm_agent.lexicon import CORE, Entry, Kind, Lexicon, Phrase, phrase_of

# How far each kind of wording stands in for the word itself.
ALIAS_STRENGTH = 0.9
DERIVED_STRENGTH = 0.7
SYNONYM_STRENGTH = 0.6
RELATED_STRENGTH = 0.5
WORDNET_STRENGTH = 0.4

_ENTERED: dict[Kind, float] = {"synonym": SYNONYM_STRENGTH, "related": RELATED_STRENGTH}
_LONGEST_ALIAS = 5  # words
_DEFINITIONS_READ = 3


class Wording(NamedTuple):
    """Terms that together express a concept, and how surely (1 for the word itself).

    It ``stands_in`` where the word itself is no guide: no document has it, or it is half a phrase.
    """

    terms: frozenset[str]
    strength: float
    stands_in: bool = False

    def frequency(self, snapshot: Snapshot) -> int:
        """An upper bound on the passages that hold all its terms."""
        return min(map(snapshot.frequency, self.terms))


class QuestionWord(NamedTuple):
    """Token ``at`` of a question, with the ``phrases`` of which it may be a part."""

    question: Question
    at: int
    word_class: str
    phrases: Sequence[Sequence[Token]]

    @property
    def token(self) -> Token:
        return self.question.tokens[self.at]


def phrases_around(tokens: Sequence[Token]) -> list[list[Sequence[Token]]]:
    """For each word: itself alone, with either neighbour, and with a particle that stands apart."""
    around = [
        [tokens[max(at - 1, 0) : at + 1], tokens[at : at + 1], tokens[at : at + 2]]
        for at in range(len(tokens))
    ]
    for verb, rest in _split_verbs(tokens):
        for at in (verb, rest):
            around[at].append((tokens[verb], tokens[rest]))
    return around


def defined_aliases(tokens: Sequence[Token], snapshot: Snapshot) -> dict[int, list[Entry]]:
    """The other names that the documents give to phrases of a question, for each of their words."""
    found: dict[int, list[Entry]] = {}
    places = [at for at, token in enumerate(tokens) if token.term]
    for start in range(len(places)):
        for end in range(start + 1, min(start + _LONGEST_ALIAS, len(places)) + 1):
            name = tuple(tokens[at].term for at in places[start:end])
            for entry in _aliases_of(name, snapshot):
                for at in places[start:end]:
                    found.setdefault(at, []).append(entry)
    return found


def _aliases_of(name: Phrase, snapshot: Snapshot) -> Iterator[Entry]:
    if not snapshot.subject_frequency(key := alias_key(name)):
        return
    for hit in snapshot.search({}, _DEFINITIONS_READ, subjects={key: 1.0}):
        for pair in aliases_in(hit.passage.readable_text()):
            for one, other in (pair, pair[::-1]):
                if _content(phrase_of(one)) == name:
                    yield Entry(one, "synonym", other, hit.passage.source)


def other_wordings(
    word: QuestionWord, aliases: Sequence[Entry], snapshot: Snapshot, lexicon: Lexicon
) -> list[Wording]:
    """The wordings of a word, other than itself, that some document has."""
    token = word.token
    is_absent = not snapshot.frequency(token.term)
    found = [
        *_spellings(word),
        *(
            Wording(frozenset(_content(phrase_of(entry.meaning))), ALIAS_STRENGTH)
            for entry in aliases
            if token.term not in phrase_of(entry.meaning)
            and (token.text.isupper() or not entry.phrase.isupper() or not is_ordinary(token.term))
        ),
        *_entered(word, is_absent, lexicon),
        *_linked(token.word, word.word_class, is_absent),
        *_opposites(word.question, word.at, lexicon),
    ]
    known = [w for w in found if w.terms and w.terms != {token.term} and w.frequency(snapshot)]
    if is_absent and not (known or is_ordinary(token.term)):
        return _halves(token.word, snapshot)
    return known


def is_phrasal(word: QuestionWord, lexicon: Lexicon) -> bool:
    """Whether a word that says little alone begins a phrase that says more: "come up"."""
    pairs = (p for p in word.phrases if len(p) == 2 and p[0] is word.token)
    phrases = (phrase_of(pair) for pair in pairs if pair[1].word in _particles())
    return any(p[1] == "out" or lexicon.meanings(p, "synonym", "related") for p in phrases)


def _spellings(word: QuestionWord) -> Iterator[Wording]:
    """ "max retries" for "maxRetries", and "dataset" for "data set"."""
    if not word.token.is_identifier and (compound := parts(word.token.text)):
        yield Wording(frozenset(compound), 1.0)
    for words in word.phrases:
        if len(words) == 2 and words[0].term and words[1].term:
            yield Wording(frozenset([term_of(words[0].word + words[1].word)]), 1.0)


def _entered(word: QuestionWord, is_absent: bool, lexicon: Lexicon) -> Iterator[Wording]:
    for words in word.phrases:
        phrase, stands_in = phrase_of(words), is_absent or sum([bool(t.term) for t in words]) > 1
        for kind, strength in _ENTERED.items():
            for other in lexicon.lookup(phrase, kind):
                if other == _content(other):  # "log in" is left out, for "log" alone would find it
                    yield Wording(frozenset(other), strength, stands_in)


@lru_cache(maxsize=1 << 12)
def _linked(word: str, word_class: str, is_absent: bool) -> tuple[Wording, ...]:
    """WordNet's words of the same family and, in their commonest senses, of the same meaning."""
    family = (link.phrase for link in CORE.links(word, "derivation", rank=3))
    found = [Wording(frozenset(phrase), DERIVED_STRENGTH) for phrase in family if len(phrase) == 1]
    for link in CORE.links(word, "synonym", rank=2):
        is_common = link.sense.rank + link.other.rank <= 3 and link.sense.word_class == word_class
        if is_common and len(link.phrase) == 1 and link.phrase == _content(link.phrase):
            found.append(Wording(frozenset(link.phrase), WORDNET_STRENGTH, is_absent))
    return tuple(dict.fromkeys(found))


def _opposites(question: Question, at: int, lexicon: Lexicon) -> Iterator[Wording]:
    """ "Tuples are immutable" answers "are tuples mutable?". Paid leave is not unpaid leave."""
    tokens = question.tokens
    qualifies = at > 1 and any(after.term for after in tokens[at + 1 : at + 2])
    if question.expected is Expected.YES_OR_NO and (may_be_verb(tokens[at].word) or not qualifies):
        for opposite in sorted(lexicon.antonyms(tokens[at].term)):
            yield Wording(frozenset([opposite]), SYNONYM_STRENGTH)


def _halves(word: str, snapshot: Snapshot) -> list[Wording]:
    """Two indexed words that were typed as one, such as "healthcheck"."""
    cuts = (frozenset(uncached_terms([word[:at], word[at:]])) for at in range(4, len(word) - 3))
    return [Wording(halves, 1.0) for halves in cuts if all(map(snapshot.frequency, halves))]


@lru_cache(maxsize=1 << 12)
def _content(phrase: Phrase) -> Phrase:
    unindexed = wordlists.function_words(group="unindexed")
    return tuple([term for term in phrase if term not in unindexed])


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
