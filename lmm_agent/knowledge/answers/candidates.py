"""The sentences, rows and code blocks that could answer a question, and what each mentions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import Concept, Query
from lmm_agent.knowledge.readable import Readable, readable
from lmm_agent.knowledge.snapshot import Hit
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import Token, searchable, terms, tokenize

RELATIVE_STRENGTH = 0.7
"""How far a word of the same family, such as "colonial" for "colony", stands in for a word."""

Strengths = tuple[float, ...]
"""How surely a text mentions each concept of the query, in the query's order."""


@dataclass(frozen=True, slots=True)
class Setting:
    """What the candidates of one passage share. ``rank`` is its search score over the best one."""

    passage: Passage
    rank: float
    mentions: Strengths
    context: Strengths
    heading: Strengths
    heading_terms: frozenset[str]
    candidates: list[Candidate] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class Candidate:
    """``block.text[start:end]``, which is candidate ``number`` of its passage.

    ``label`` is what the header row or the line that introduces its list mentions.
    """

    query: Query
    setting: Setting
    number: int
    block: Readable
    start: int
    end: int
    text: str
    terms: frozenset[str]
    mentions: Strengths
    label: Strengths

    @property
    def kind(self) -> BlockKind:
        return self.block.block.kind

    @property
    def previous(self) -> Candidate | None:
        return self.setting.candidates[self.number - 1] if self.number else None

    @property
    def following(self) -> Candidate | None:
        return next(iter(self.setting.candidates[self.number + 1 : self.number + 2]), None)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    @cached_property
    def matches(self) -> dict[int, Concept]:
        """The concept that each token stands for, by the token's position."""
        concept_of = {
            term: concept
            for concept in reversed(self.query.concepts)
            for wording in concept.wordings
            if wording.terms <= self.terms
            for term in wording.terms
        }
        unmatched = [c for c in self.query.concepts if not c.strength_in(self.terms)]
        concept_of.update({t: c for c in unmatched for t in _relatives(c.term, self.terms)})
        return {at: concept_of[t.term] for at, t in enumerate(self.tokens) if t.term in concept_of}

    @cached_property
    def in_context(self) -> Strengths:
        """What the candidate mentions when read under its title, headings and label."""
        return tuple(map(max, self.mentions, self.label, self.setting.context))

    def share(self, *strengths: Strengths) -> float:
        """The share of the question's weight that these texts cover between them."""
        concepts = self.query.concepts
        best = map(max, *strengths) if len(strengths) > 1 else strengths[0]
        return sum(c.weight * s for c, s in zip(concepts, best, strict=True)) / self.query.weight


def candidates_in(query: Query, hits: Sequence[Hit]) -> list[Candidate]:
    """Every candidate of the passages, in their order."""
    best = max((hit.score for hit in hits), default=0.0)
    return [c for hit in hits for c in _setting(query, hit.passage, hit.score / best).candidates]


def _setting(query: Query, passage: Passage, rank: float) -> Setting:
    units = [(*unit, _terms(unit[0].text[unit[1] : unit[2]])) for unit in _units(passage)]
    context, header = _terms(passage.context), _terms(passage.header)
    everything = context.union(header, *(unit[3] for unit in units))
    relatives = [frozenset(_relatives(concept.term, everything)) for concept in query.concepts]

    def strengths(found: Set[str]) -> Strengths:
        return tuple(
            max(concept.strength_in(found), 0.0 if related.isdisjoint(found) else RELATIVE_STRENGTH)
            for concept, related in zip(query.concepts, relatives, strict=True)
        )

    heading = passage.headings[-1] if passage.headings else passage.title
    setting = Setting(
        passage,
        rank,
        strengths(everything),
        strengths(context),
        strengths(_terms(heading)),
        frozenset(terms(heading)),
    )
    nothing, label = strengths(frozenset()), strengths(header)
    for number, (block, start, end, found) in enumerate(units):
        text, mentions, kind = block.text[start:end], strengths(found), block.block.kind
        if kind is BlockKind.PARAGRAPH and not block.block.level:
            label = nothing
        setting.candidates.append(
            Candidate(query, setting, number, block, start, end, text, found, mentions, label)
        )
        if kind is BlockKind.HEADER_ROW or (kind is BlockKind.PARAGRAPH and text.endswith(":")):
            label = mentions
    return setting


def _terms(text: str) -> frozenset[str]:
    return frozenset(searchable(text).split())


def _units(passage: Passage) -> Iterator[tuple[Readable, int, int]]:
    for block in passage.blocks:
        seen = readable(passage.text, block, passage.syntax)
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM):
            yield from ((seen, start, end) for start, end in sentence_spans(seen.text))
        elif seen.text.strip():
            yield seen, 0, len(seen.text)


def _relatives(term: str, among: Set[str]) -> list[str]:
    """Terms that share a long beginning with this one, which the stemmer left apart."""
    if len(term) < 5 or not term.isalpha():
        return []
    root = term[: max(5, len(term) - 2)]
    return [
        other
        for other in among
        if other[:5] == term[:5]
        and other != term
        and abs(len(other) - len(term)) <= 4
        and (other.startswith(root) or term.startswith(other))
    ]
