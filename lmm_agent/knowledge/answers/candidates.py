"""The sentences, rows and code blocks that could answer a question, and what each mentions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import Concept, Query
from lmm_agent.knowledge.readable import Readable, readable
from lmm_agent.knowledge.snapshot import Hit
from lmm_agent.language import wordlists
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import Token, searchable, terms, tokenize

RELATIVE_STRENGTH = 0.7
"""How far a word of the same family, such as "colonial" for "colony", stands in for a word."""

STAND_IN_GAIN = 0.25
"""What another wording gains where the word itself is no guide, so that none can be closer."""

PROSE = (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.TERM)

_LONGEST_LABEL = 60
_LONGEST_WHOLE_ROW = 240
_STATEMENT = re.compile(r"[.!。][\"'”)\]]*$|: \S| (?:is|are) ")

Strengths = tuple[float, ...]
"""How surely a text mentions each concept of the query, in the query's order."""


@dataclass(frozen=True, slots=True)
class Setting:
    """What the candidates of one passage share. ``rank`` is its search score over the best one.

    A fit is 1 for a title or heading that says what the question says and nothing else.
    ``is_history`` marks a change log, unless the question is about changes.
    """

    passage: Passage
    rank: float
    mentions: Strengths
    context: Strengths
    title_fit: float
    heading_fit: float
    is_history: bool
    candidates: list[Candidate] = field(default_factory=list, repr=False)


@dataclass(frozen=True, eq=False)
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

    @property
    def is_whole_block(self) -> bool:
        return len(self.text) >= len(self.block.text.strip())

    @property
    def is_label(self) -> bool:
        """Whether it is a line that names what follows: an option, a term, a question of an FAQ."""
        if self.text.endswith("?"):
            return self.kind in PROSE and self.end >= len(self.block.text.rstrip())
        is_bare = len(self.text) <= _LONGEST_LABEL and not _STATEMENT.search(self.text)
        is_line = is_bare and self.kind is BlockKind.PARAGRAPH and self.is_whole_block
        return is_line or self.kind is BlockKind.TERM

    @property
    def introduces(self) -> bool:
        """Whether what follows is needed to complete it."""
        return self.is_label or self.text.endswith(":")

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
        return self.query.share(map(max, *strengths) if len(strengths) > 1 else strengths[0])


def candidates_in(query: Query, hits: Sequence[Hit]) -> list[Candidate]:
    """Every candidate of the passages, in their order."""
    best = max((hit.score for hit in hits), default=0.0)
    return [c for hit in hits for c in _setting(query, hit.passage, hit.score / best).candidates]


def _setting(query: Query, passage: Passage, rank: float) -> Setting:
    units = [(*unit, _terms(unit[0].text[unit[1] : unit[2]])) for unit in _units(passage)]
    context, header = _terms(f"{passage.place} {passage.context}"), _terms(passage.header)
    everything = context.union(header, *(unit[3] for unit in units))
    relatives = [frozenset(_relatives(concept.term, everything)) for concept in query.concepts]
    telling = query.terms.union(*relatives)
    known: dict[frozenset[str], Strengths] = {}  # most sentences share the same few of these terms

    def strengths(among: Set[str]) -> Strengths:
        if (found := telling.intersection(among)) not in known:
            known[found] = tuple(
                max(
                    concept.strength_in(found, gain=STAND_IN_GAIN),
                    RELATIVE_STRENGTH if related & found else 0.0,
                )
                for concept, related in zip(query.concepts, relatives, strict=True)
            )
        return known[found]

    def fit(label: str) -> float:
        own = set(terms(label))
        return query.fit(strengths(own), len(own))

    setting = Setting(
        passage,
        rank,
        strengths(everything),
        strengths(context),
        fit(passage.title),
        fit(passage.headings[-1]) if passage.headings else 0.0,
        _is_change_log(passage) and not query.question.is_about_changes,
    )
    nothing, label = strengths(frozenset()), strengths(header)
    described = 0
    for number, (block, start, end, found) in enumerate(units):
        # A label covers the paragraph that it names, and the list, table or code that follows.
        is_paragraph = block.block.kind is BlockKind.PARAGRAPH and not block.block.level
        if is_paragraph and start == 0 and number > described:
            label = nothing
        text, mentions = block.text[start:end], strengths(found)
        named = label
        if start and block.block.kind is BlockKind.ROW:
            first_cell = block.text.strip(" |").partition("|")[0]
            named = tuple(map(max, label, strengths(_terms(first_cell))))
        candidate = Candidate(
            query, setting, number, block, start, end, text, found, mentions, named
        )
        setting.candidates.append(candidate)
        if candidate.kind is BlockKind.HEADER_ROW or (is_paragraph and candidate.introduces):
            label, described = mentions, number + candidate.is_label
    return setting


def _is_change_log(passage: Passage) -> bool:
    names = wordlists.grammar("answers")["change_log"]
    stem = passage.source.rpartition("/")[2].partition(".")[0]
    return any(label.lower() in names for label in (passage.title, stem, *passage.headings))


def _terms(text: str) -> frozenset[str]:
    return frozenset(searchable(text).split())


def _units(passage: Passage) -> Iterator[tuple[Readable, int, int]]:
    for block in passage.blocks:
        seen = readable(passage.text, block, passage.syntax)
        is_wordy_row = block.kind is BlockKind.ROW and len(seen.text) > _LONGEST_WHOLE_ROW
        if block.kind in PROSE or is_wordy_row:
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
