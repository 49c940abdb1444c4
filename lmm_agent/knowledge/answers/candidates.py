"""The sentences, rows and code blocks that could answer a question, and what each mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, NamedTuple, TypeVar

from lmm_agent.knowledge.answers.segments import Segment, Segmented, label_terms, segmented
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import Concept, SearchQuery
from lmm_agent.knowledge.readable import Readable
from lmm_agent.knowledge.snapshot import Hit
from lmm_agent.knowledge.subjects import entry_names, heading_terms
from lmm_agent.language.terms import Token

RELATIVE_STRENGTH = 0.7
"""How far a word of the same family, such as "colonial" for "colony", stands in for a word."""

STAND_IN_GAIN = 0.25
"""What another wording gains where the word itself is no guide, so that none can be closer."""

_SHORTEST_ROOT = 5
_LONGEST_ENDING = 4

_T = TypeVar("_T")

Strengths = tuple[float, ...]
"""How surely a text mentions each concept of the query, in the query's order."""


class Fit(NamedTuple):
    """How a title, heading or term meets a question.

    It ``covers`` that share of the question, and that share of its own words ``is_asked``. It
    ``is_named`` if it holds, whole, a name or an identifier of the question.
    """

    covers: float = 0.0
    is_asked: float = 0.0
    is_named: bool = False

    @property
    def both(self) -> float:
        """1 if it says what the question says and nothing else."""
        return self.covers * self.is_asked


_NO_FIT = Fit()


@dataclass(slots=True, eq=False)
class PassageContext:
    """What the candidates of one passage share.

    ``rank`` is its search score over the best one. ``goes_on`` is how near it lies to the
    conversation's last answer. ``place_covers`` is the question's share in its file name.
    ``subject`` is the fit of what it describes: its entry, else its heading, else its title.
    """

    query: SearchQuery
    passage: Passage
    rank: float
    goes_on: float
    place_covers: float
    mentions: Strengths
    context: Strengths
    title: Fit
    heading: Fit
    entry: Fit
    subject: Fit
    candidates: list[CandidateQuote] = field(default_factory=list, repr=False)


def once(work: Callable[[CandidateQuote], _T]) -> Callable[[CandidateQuote], _T]:
    """Keeps the result with the candidate, for work that several rules ask for."""

    @wraps(work)
    def remembered(candidate: CandidateQuote) -> _T:
        if work not in (results := candidate.results):
            results[work] = work(candidate)
        result: _T = results[work]
        return result

    return remembered


@dataclass(slots=True, eq=False)
class CandidateQuote:
    """Segment ``number`` of its passage, as it meets the question.

    ``label`` is what its header row, or the line that introduces it, mentions. ``in_block`` is what
    its whole paragraph does. ``in_context`` is what it does when read under its title, headings,
    entry and label.
    """

    query: SearchQuery
    setting: PassageContext
    number: int
    segment: Segment
    mentions: Strengths
    label: Strengths
    in_block: Strengths
    in_context: Strengths
    results: dict[object, Any] = field(default_factory=dict, repr=False)

    @property
    def block(self) -> Readable:
        return self.segment.block

    @property
    def start(self) -> int:
        return self.segment.start

    @property
    def end(self) -> int:
        return self.segment.end

    @property
    def text(self) -> str:
        return self.segment.text

    @property
    def terms(self) -> frozenset[str]:
        return self.segment.terms

    @property
    def tokens(self) -> list[Token]:
        return self.segment.tokens

    @property
    def kind(self) -> BlockKind:
        return self.segment.block.block.kind

    @property
    def level(self) -> int:
        return self.segment.block.block.level

    @property
    def previous(self) -> CandidateQuote | None:
        return self.setting.candidates[self.number - 1] if self.number else None

    @property
    def following(self) -> CandidateQuote | None:
        siblings = self.setting.candidates
        return siblings[self.number + 1] if self.number + 1 < len(siblings) else None

    @property
    def paragraph(self) -> list[CandidateQuote]:
        """The candidates of its block, itself among them."""
        return [other for other in self.setting.candidates if other.block is self.block]

    @property
    @once
    def matches(self) -> dict[int, Concept]:
        """The concept that each token stands for, by the token's position."""
        if not any(self.mentions):
            return {}
        pairs = zip(self.query.concepts, self.mentions, strict=True)
        terms, said = self.terms, [concept for concept, strength in pairs if strength]
        concept_of = {
            term: concept
            for concept in reversed(said)
            for wording in concept.wordings
            if wording.terms <= terms
            for term in wording.terms
        }
        for concept in said:
            if not concept.strength_in(terms):
                concept_of.update(dict.fromkeys(_relatives(concept.term, terms), concept))
        return {at: concept_of[t.term] for at, t in enumerate(self.tokens) if t.term in concept_of}

    def gap(self, at: int) -> str:
        """The characters between token ``at`` and the one before it."""
        return self.segment.gaps[at]

    def share(self, *strengths: Strengths) -> float:
        """The share of the question's weight that these texts cover between them."""
        return self.query.share(map(max, *strengths) if len(strengths) > 1 else strengths[0])


def candidates_in(
    query: SearchQuery, hits: Sequence[Hit], last: Passage | None
) -> list[CandidateQuote]:
    """Every candidate of the passages, in their order. ``last`` gave the answer before."""
    best = max((hit.score for hit in hits), default=0.0)
    distinct: dict[tuple[tuple[str, ...], str], tuple[Hit, Segmented]] = {}
    for hit in hits:
        contents = segmented(hit.passage)
        distinct.setdefault((hit.passage.entries[-1:], contents.text), (hit, contents))
    matcher = _Matcher(query, frozenset().union(*(c.terms for _, c in distinct.values())))
    found: list[CandidateQuote] = []
    for (passage, score), contents in distinct.values():
        goes_on = passage.nearness(last) if last else 0.0
        found += _candidates(query, matcher, passage, contents, score / best, goes_on)
    return found


class _Matcher:
    """Says what texts mention. Most share the same few telling terms."""

    def __init__(self, query: SearchQuery, everything: Set[str]) -> None:
        self._query = query
        heads = {concept.term[:_SHORTEST_ROOT] for concept in query.concepts}
        alike = [term for term in everything if term[:_SHORTEST_ROOT] in heads]
        self._relatives = [frozenset(_relatives(c.term, alike)) for c in query.concepts]
        self._telling = query.terms.union(*self._relatives)
        self._known: dict[frozenset[str], Strengths] = {}
        self._concepts_of: dict[str, list[int]] = {}
        for at, (concept, related) in enumerate(zip(query.concepts, self._relatives, strict=True)):
            for term in related.union(*[wording.terms for wording in concept.wordings]):
                self._concepts_of.setdefault(term, []).append(at)

    def strengths(self, among: Iterable[str]) -> Strengths:
        found = self._telling.intersection(among)
        if (known := self._known.get(found)) is None:
            concepts = self._query.concepts
            each = [0.0] * len(concepts)
            for term in found:
                for at in self._concepts_of[term]:
                    strength = concepts[at].strength_in(found, gain=STAND_IN_GAIN)
                    is_related = strength < RELATIVE_STRENGTH and self._relatives[at] & found
                    each[at] = RELATIVE_STRENGTH if is_related else strength
            known = self._known[found] = tuple(each)
        return known

    def fit(self, name: tuple[str, ...], passage_terms: Set[str]) -> Fit:
        """A relative counts only if the passage has it."""
        if self._telling.isdisjoint(words := label_terms(" ".join(name)).union(name)):
            return _NO_FIT
        telling = self._query.terms | (self._telling & passage_terms)
        if telling.isdisjoint(words):
            return _NO_FIT
        asked = sum([1.0 if t in telling else _share(label_terms(t) - {t}, telling) for t in name])
        is_named = any(c.is_name and c.term in name for c in self._query.concepts)
        return Fit(self._query.share(self.strengths(words & telling)), asked / len(name), is_named)


def _candidates(
    query: SearchQuery,
    matcher: _Matcher,
    passage: Passage,
    contents: Segmented,
    rank: float,
    goes_on: float,
) -> list[CandidateQuote]:
    strengths, terms = matcher.strengths, contents.terms
    title = subject = matcher.fit(heading_terms(passage.title), terms)
    heading = entry = _NO_FIT
    if passage.headings:
        heading = subject = matcher.fit(heading_terms(passage.headings[-1]), terms)
    if passage.entries:
        fits = (matcher.fit(name, terms) for name in entry_names(passage.entries[-1]))
        entry = subject = max(fits, key=lambda fit: fit.both, default=_NO_FIT)
    in_place = query.share([concept.term in contents.place for concept in query.concepts])
    context, nothing = strengths(contents.context), strengths(())
    found = in_place, strengths(terms), context, title, heading, entry, subject
    setting = PassageContext(query, passage, rank, goes_on, *found)
    for number, segment in enumerate(contents.segments):
        mentions = strengths(segment.terms)
        label = strengths(segment.label) if segment.label else nothing
        if segment.row_name:
            label = tuple(map(max, label, strengths(segment.row_name)))
        in_block = (
            mentions if segment.block_terms is segment.terms else strengths(segment.block_terms)
        )
        in_context = context if label is nothing else tuple(map(max, label, context))
        if mentions is not nothing:
            in_context = (
                mentions if in_context is nothing else tuple(map(max, mentions, in_context))
            )
        setting.candidates.append(
            CandidateQuote(query, setting, number, segment, mentions, label, in_block, in_context)
        )
    return setting.candidates


def _share(some: Set[str], among: Set[str]) -> float:
    return len(some & among) / len(some) if some else 0.0


def _relatives(term: str, among: Iterable[str]) -> list[str]:
    """Terms that share a long beginning with this one, which the stemmer left apart."""
    if len(term) < _SHORTEST_ROOT or not term.isalpha():
        return []
    root, head = term[: max(_SHORTEST_ROOT, len(term) - 2)], term[:_SHORTEST_ROOT]
    return [
        other
        for other in among
        if other.startswith(head)
        and other != term
        and other.isalpha()
        and term.startswith(other[:-_LONGEST_ENDING])
        and other.startswith(term[:-_LONGEST_ENDING])
        and (other.startswith(root) or term.startswith(other))
    ]
