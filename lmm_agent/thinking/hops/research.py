"""Looks up what the documents say about a name: in its own entry, and else by the ThinkLoop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmm_agent.core.answer import Step
from lmm_agent.knowledge.answers.extraction import Corpus
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.knowledge.subjects import shorter_keys, subject_key
from lmm_agent.language.terms import term_of, terms
from lmm_agent.thinking.hops.entry_sentences import (
    EntrySentence,
    label_of,
    sentences_of,
    unqualified,
)
from lmm_agent.thinking.hops.vocabulary import words

NAMESAKES = 8
"""How many passages under one name are told apart."""

ENTRY_PASSAGES = 3
"""How much of an entry is read."""

MENTIONS = 4
"""How many passages of plain search are read for an open part, besides those of the loop."""


@dataclass(frozen=True, slots=True)
class Subject:
    """Someone or something, and the first ``passage`` of its entry if it has one."""

    name: str
    passage: Passage | None = None

    def is_called(self, name: str) -> bool:
        own = [self.name, *([unqualified(label_of(self.passage))] if self.passage else [])]
        return any(_is_same(_plain(name), _plain(one)) for one in own if one)


class Research:
    """The look-ups for one question. ``steps`` tells of them, for its trace."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.steps: list[Step] = []
        self._read: dict[str, list[EntrySentence]] = {}

    def filed_under(self, key: str) -> list[Passage]:
        snapshot = self.corpus.snapshot
        if not key or not snapshot.subject_frequency(key):
            return []
        return [hit.passage for hit in snapshot.search({}, NAMESAKES, subjects={key: 1.0})]

    def subject(self, name: str, hints: str = "") -> Subject:
        """Of several entries with the name, the one that has most of the ``hints``, if one has."""
        said, plain = terms(name), _plain(name)
        key = subject_key(said)
        keys = [key, subject_key(plain), subject_key(terms(name.partition(",")[0]))]
        keys += (subject_key([*said, term_of(noun)]) for noun in words("bodies") if noun in hints)
        wanted = set(terms(hints)) - set(said)
        fits: dict[Passage, tuple[int, int]] = {}
        for passage in (
            p for k in dict.fromkeys((*keys, *shorter_keys(key))) for p in self.filed_under(k)
        ):
            if closeness := _closeness(name, passage):
                fits[passage] = closeness, len(wanted.intersection(terms(passage.text)))
        best = [passage for passage, fit in fits.items() if fit == max(fits.values())]
        is_one = len({(passage.source, label_of(passage)) for passage in best}) == 1
        return Subject(name, min(best) if is_one else None)

    def entry(self, subject: Subject) -> list[EntrySentence]:
        """The sentences of its entry that are about it."""
        passages = [subject.passage] if subject.passage else []
        while 0 < len(passages) < ENTRY_PASSAGES:
            following = self.corpus.snapshot.neighbour(passages[-1])
            if not (following and following.shares_section(passages[0])):
                break
            passages.append(following)
        said = [sentence for passage in passages for sentence in sentences_of(passage)]
        first = next((s.subject for s in said if s.is_opening and s.subject), subject.name)
        return [s for s in said if s.subject and Subject(first).is_called(s.subject)]

    def page(self, subject: Subject) -> Sequence[EntrySentence]:
        """The sentences of its first passage, whatever each is about."""
        return sentences_of(subject.passage) if subject.passage else ()

    def about(self, subject: Subject, wanted: str) -> Iterator[EntrySentence]:
        """Its entry, and then what a search for the open part finds about it elsewhere."""
        yield from (own := self.entry(subject))
        for sentence in self.mentioning(subject, wanted):
            if sentence not in own and self.is_about(sentence, subject):
                yield sentence

    def is_about(self, sentence: EntrySentence, subject: Subject) -> bool:
        """A namesake's own entry is not."""
        if not (sentence.subject and subject.is_called(sentence.subject)):
            return False
        source = sentence.quote.source
        if subject.passage and subject.passage.source == source:
            return True
        entries = self.filed_under(subject_key(terms(sentence.subject)))
        return not any(
            entry.source == source and subject.is_called(unqualified(label_of(entry)))
            for entry in entries
        )

    def gathered(self, query: SearchQuery) -> Sequence[Passage]:
        """What the loop finds for a goal."""
        steering = self.corpus.steering
        passages, steps = steering(query, self.corpus.snapshot) if steering else ((), ())
        self.steps += steps
        return passages

    def mentioning(self, subject: Subject, wanted: str) -> Sequence[EntrySentence]:
        """The sentences that the loop gathers when its goal is what is still open."""
        goal = f"{wanted} {subject.name}"
        if goal not in self._read:
            corpus = self.corpus
            query = corpus.interpret(goal)
            steered = self.gathered(query)
            ranked = (hit.passage for hit in corpus.snapshot.search(query.search_weights, MENTIONS))
            name = set(_plain(subject.name))
            passages = [
                passage
                for passage in dict.fromkeys([*steered, *ranked])
                if name.issubset(terms(f"{passage.context} {passage.text}"))
            ]
            self._read[goal] = [s for passage in passages for s in sentences_of(passage)]
        return self._read[goal]


def _plain(name: str) -> list[str]:
    """Its terms, without the ranks that it opens with."""
    found = list(terms(name))
    titles = {term_of(word) for word in (*words("ranks"), "sir", "dr")}
    while len(found) > 1 and found[0] in titles:
        del found[0]
    return found


def _is_same(one: list[str], other: list[str]) -> bool:
    """ "Payments" is "the Payments team", which is not "the Payments service"."""
    short, long = sorted((one, other), key=len)
    return short == long or (short == long[:-1] and long[-1] in map(term_of, words("bodies")))


def _closeness(name: str, passage: Passage) -> int:
    """2 if the passage opens an entry of just that name, 1 if of a fuller or a shorter form."""
    if not (passage.opens and (sentences := sentences_of(passage))):
        return 0
    first, said = sentences[0], _plain(name)
    title = _plain(first.subject or first.topic)
    if not title:
        return 0
    if _is_same(said, title):
        return 2
    opening = terms(first.text.partition(" was ")[0].partition(" is ")[0])
    is_fuller = len(said) > 1 and set(said) <= {*title, *opening}
    return int(is_fuller or (len(title) > 1 and title == _plain(name.partition(",")[0])))
