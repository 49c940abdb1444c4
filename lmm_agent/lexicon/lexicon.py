"""The lexicon: all that one agent knows about words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from lmm_agent.core.request import Request
from lmm_agent.language import wordlists
from lmm_agent.lexicon import wordnet
from lmm_agent.lexicon.entries import Entry, Kind, Layer, Phrase, core_layer, phrase_of
from lmm_agent.lexicon.wordnet import Relation, Sense, SenseLink, WordClass

Words = str | Phrase
"""A word or phrase as it is written, or its terms."""

_PER_TAG = 4  # a sense that was never tagged weighs 1, so that a rare word has shares too
_SHORTEST_NEGATED = 4  # "into" is not the opposite of "to"


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Layers of entries, the latest first, over the links of WordNet. It never changes.

    Entries were written for this purpose and can be trusted. WordNet has every sense of a word,
    however rare, so its links come with ranks and are kept apart.
    """

    layers: tuple[Layer, ...] = (core_layer(),)

    def with_layer(self, layer: Layer | Iterable[Entry]) -> Lexicon:
        """This lexicon with more entries, which come before its own. Nothing is copied."""
        return Lexicon((layer if isinstance(layer, Layer) else Layer(layer), *self.layers))

    def lookup(self, words: Words, kind: Kind) -> dict[Phrase, Entry]:
        """The entries of one kind for a phrase, by the terms of their meanings."""
        phrase = phrase_of(words) if isinstance(words, str) else words
        found: dict[Phrase, Entry] = {}
        for layer in self.layers:
            if entries := layer.index(kind).get(phrase):
                found = {**found, **entries, **found}
        return found

    def meanings(self, words: Words, *kinds: Kind) -> tuple[Phrase, ...]:
        """What the entries of these kinds say that a phrase means."""
        return tuple({m: None for kind in kinds for m in self.lookup(words, kind)})

    def entries(self, kind: Kind) -> Iterator[Entry]:
        """Every entry of one kind."""
        return (entry for layer in self.layers for entry in layer.entries(kind))

    def synonyms(self, words: Words) -> tuple[Phrase, ...]:
        """Phrases that can stand in for this one anywhere."""
        return self.meanings(words, "synonym")

    def related(self, words: Words) -> tuple[Phrase, ...]:
        """What a document may say where a question has this: "cafe" for "eat"."""
        return self.meanings(words, "related")

    def antonyms(self, term: str) -> frozenset[str]:
        """The terms that say the opposite: those entered, and the term with or without "un-"."""
        prefixes = wordlists.word_set("negative_prefixes")
        negated = [prefix + term for prefix in prefixes]
        bare = [term.removeprefix(prefix) for prefix in prefixes if term.startswith(prefix)]
        formed = (o for o in (*negated, *bare) if min(len(o), len(term)) >= _SHORTEST_NEGATED)
        return frozenset((*self.terms(term, "antonym"), *formed))

    def alternatives(self, term: str) -> frozenset[str]:
        """The terms for other things of its kind that exclude it: "lunch" for "breakfast"."""
        return frozenset(self.terms(term, "alternative"))

    def terms(self, term: str, *kinds: Kind) -> tuple[str, ...]:
        """The meanings of one term that are one term too."""
        return tuple([m[0] for m in self.meanings((term,), *kinds) if len(m) == 1])

    def senses(self, words: Words) -> tuple[Sense, ...]:
        """WordNet's senses of a word, inflected or not, or of all the words with these terms."""
        return wordnet.senses(words)

    def links(self, words: Words, relation: Relation, *, rank: int = 0) -> tuple[SenseLink, ...]:
        """WordNet's links of one kind. With a ``rank``, only between senses at least so common."""
        return wordnet.links(words, relation, rank)

    def word_classes(self, words: Words) -> dict[WordClass, float]:
        """Each class that a word can have, with its share of the word's uses, the largest first."""
        return dict(_word_classes(words))

    def is_adverb(self, word: str) -> bool:
        """Whether a folded word is an adverb and no other kind of word: "often", "quickly"."""
        if word in wordlists.function_words():
            return word in wordlists.function_words(word_class="adverbs")
        return list(self.word_classes(word)) == ["adverb"]

    def noun_classes(self, words: Words) -> dict[str, float]:
        """The same for the broad classes of a noun: "person", "location", "time" and so on."""
        weights: Counter[str] = Counter()
        for sense in wordnet.senses(words):
            if sense.word_class == "noun":
                weights[sense.category] += _weight(sense)
        return {name: weight / weights.total() for name, weight in weights.most_common()}

    def is_a(self, words: Words, kind: Words, *, rank: int = 2) -> bool:
        """Whether a sense of ``words``, at least so common, is a kind of one of ``kind``."""
        kinds = {sense.synset for sense in wordnet.senses(kind) if sense.rank <= rank}
        common = (sense for sense in wordnet.senses(words) if sense.rank <= rank)
        return any(not kinds.isdisjoint(wordnet.ancestors(sense.synset)) for sense in common)

    def is_near_verb(self, word: str, other: str, *, rank: int = 3) -> bool:
        """Whether two verbs share a sense at least so common, or one is a way of the other."""
        own, others = (
            {s.synset for s in wordnet.senses(w) if s.word_class == "verb" and s.rank <= rank}
            for w in (word, other)
        )
        return any(
            not one.isdisjoint(two.union(*map(wordnet.ancestors, two)))
            for one, two in ((own, others), (others, own))
        )


@lru_cache(maxsize=1 << 13)
def _word_classes(words: Words) -> dict[WordClass, float]:
    weights: Counter[WordClass] = Counter()
    for sense in wordnet.senses(words):
        weights[sense.word_class] += _weight(sense)
    return {name: weight / weights.total() for name, weight in weights.most_common()}


def _weight(sense: Sense) -> int:
    return sense.tagged * _PER_TAG + 1


CORE = Lexicon()
"""English at large, with nothing of any one agent's."""


def lexicon_of(request: Request | None) -> Lexicon:
    """The lexicon of the agent that a request was put to."""
    return request.lexicon if request and isinstance(request.lexicon, Lexicon) else CORE
