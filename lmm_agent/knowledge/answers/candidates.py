"""The sentences, rows and code blocks that could answer a question, and what each mentions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import Concept, Query
from lmm_agent.knowledge.readable import Readable, readable
from lmm_agent.knowledge.snapshot import Hit
from lmm_agent.knowledge.subjects import entry_names, heading_terms
from lmm_agent.language.annotator import AMOUNTS, MOMENTS, Kind, Span, annotate
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import Token, searchable, tokenize

RELATIVE_STRENGTH = 0.7
"""How far a word of the same family, such as "colonial" for "colony", stands in for a word."""

STAND_IN_GAIN = 0.25
"""What another wording gains where the word itself is no guide, so that none can be closer."""

PROSE = (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.TERM)

_PASSAGES_KEPT = 128
_SHORTEST_ROOT = 5
_LONGEST_LABEL = 60
_LONGEST_WHOLE_ROW = 240
_STATEMENT = re.compile(r"[.!。][\"'”)\]]*$|: \S| (?:is|are) ")
_FIGURES = AMOUNTS | MOMENTS | {Kind.FREQUENCY}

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


@dataclass(frozen=True, slots=True)
class Setting:
    """What the candidates of one passage share.

    ``rank`` is its search score over the best one. ``goes_on`` is how near it lies to the
    conversation's last answer. ``place_covers`` is the question's share in its file name.
    """

    passage: Passage
    rank: float
    goes_on: float
    place_covers: float
    mentions: Strengths
    context: Strengths
    title: Fit
    heading: Fit
    entry: Fit
    candidates: list[Candidate] = field(default_factory=list, repr=False)

    @property
    def subject(self) -> Fit:
        """The fit of what it is the description of: its entry, else its heading, else its title."""
        passage = self.passage
        return self.entry if passage.entries else self.heading if passage.headings else self.title


@dataclass(frozen=True, eq=False)
class Candidate:
    """``block.text[start:end]``, which is candidate ``number`` of its passage.

    ``label`` is what its header row, or the line that introduces it, mentions. ``in_block`` is what
    its whole paragraph does. ``in_context`` is what it does when read under its title, headings,
    entry and label.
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
    in_block: Strengths
    in_context: Strengths

    @property
    def kind(self) -> BlockKind:
        return self.block.block.kind

    @property
    def level(self) -> int:
        return self.block.block.level

    @property
    def previous(self) -> Candidate | None:
        return self.setting.candidates[self.number - 1] if self.number else None

    @property
    def following(self) -> Candidate | None:
        return next(iter(self.setting.candidates[self.number + 1 : self.number + 2]), None)

    @property
    def paragraph(self) -> list[Candidate]:
        """The candidates of its block, itself among them."""
        return [other for other in self.setting.candidates if other.block is self.block]

    @property
    def is_whole_block(self) -> bool:
        return len(self.text) >= len(self.block.text.strip())

    @property
    def is_label(self) -> bool:
        """Whether it is a line that names what follows: a caption, a question of an FAQ."""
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
    def figures(self) -> list[Span]:
        """Its amounts, dates and frequencies, in every reading."""
        return annotate(self.text, self.tokens, kinds=_FIGURES)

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

    def gap(self, at: int) -> str:
        """The characters between token ``at`` and the one before it."""
        tokens = self.tokens
        start = tokens[at - 1].end if at else 0
        return self.text[start : tokens[at].start if at < len(tokens) else None].replace("\n", " ")

    def share(self, *strengths: Strengths) -> float:
        """The share of the question's weight that these texts cover between them."""
        return self.query.share(map(max, *strengths) if len(strengths) > 1 else strengths[0])


def candidates_in(query: Query, hits: Sequence[Hit], last: Passage | None) -> list[Candidate]:
    """Every candidate of the passages, in their order. ``last`` gave the answer before."""
    best = max((hit.score for hit in hits), default=0.0)
    distinct: dict[tuple[tuple[str, ...], str], tuple[Hit, _Contents]] = {}
    for hit in hits:
        contents = _contents(hit.passage)
        distinct.setdefault((hit.passage.entries[-1:], contents.text), (hit, contents))
    matcher = _Matcher(query, frozenset().union(*(c.terms for _, c in distinct.values())))
    found: list[Candidate] = []
    for (passage, score), contents in distinct.values():
        goes_on = passage.nearness(last) if last else 0.0
        found += _candidates(query, matcher, passage, contents, score / best, goes_on)
    return found


class _Unit(NamedTuple):
    """``block.text[start:end]``, with its terms."""

    block: Readable
    start: int
    end: int
    text: str
    terms: frozenset[str]


class _Contents(NamedTuple):
    """What a passage holds, whatever the question. ``text`` is with plain spacing."""

    text: str
    units: list[_Unit]
    place: frozenset[str]
    header: frozenset[str]
    context: frozenset[str]
    terms: frozenset[str]


@lru_cache(maxsize=_PASSAGES_KEPT)
def _contents(passage: Passage) -> _Contents:
    units = [
        _Unit(block, start, end, text := block.text[start:end], _terms(text))
        for block, start, end in _units(passage)
    ]
    place, header = _terms_of_label(passage.place), _terms_of_label(passage.header)
    context = place | _terms_of_label(passage.context)
    terms = context.union(header, *[unit.terms for unit in units])
    return _Contents(" ".join(passage.text.split()), units, place, header, context, terms)


class _Matcher:
    """Says what texts mention. Most share the same few telling terms."""

    def __init__(self, query: Query, everything: Set[str]) -> None:
        self._query = query
        heads = tuple(concept.term[:_SHORTEST_ROOT] for concept in query.concepts)
        alike = {term for term in everything if term.startswith(heads)}
        self._relatives = [frozenset(_relatives(c.term, alike)) for c in query.concepts]
        self._telling = query.terms.union(*self._relatives)
        self._known: dict[frozenset[str], Strengths] = {}

    def strengths(self, among: Iterable[str]) -> Strengths:
        if (found := self._telling.intersection(among)) not in self._known:
            self._known[found] = tuple(
                max(
                    concept.strength_in(found, gain=STAND_IN_GAIN),
                    RELATIVE_STRENGTH if related & found else 0.0,
                )
                for concept, related in zip(self._query.concepts, self._relatives, strict=True)
            )
        return self._known[found]

    def fit(self, name: tuple[str, ...], passage_terms: Set[str]) -> Fit:
        """A relative counts only if the passage has it."""
        if self._telling.isdisjoint(words := _terms_of_label(" ".join(name)).union(name)):
            return Fit()
        telling = self._query.terms | (self._telling & passage_terms)
        if telling.isdisjoint(words):
            return Fit()
        asked = sum(
            1.0 if term in telling else _share(_terms_of_label(term) - {term}, telling)
            for term in name
        )
        is_named = any(c.is_name and c.term in name for c in self._query.concepts)
        return Fit(self._query.share(self.strengths(words & telling)), asked / len(name), is_named)


def _candidates(
    query: Query,
    matcher: _Matcher,
    passage: Passage,
    contents: _Contents,
    rank: float,
    goes_on: float,
) -> list[Candidate]:
    _, units, place, header, context, everything = contents
    names = entry_names(passage.entries[-1]) if passage.entries else ()
    setting = Setting(
        passage,
        rank,
        goes_on,
        query.share([concept.term in place for concept in query.concepts]),
        matcher.strengths(everything),
        matcher.strengths(context),
        matcher.fit(heading_terms(passage.title), everything),
        matcher.fit(heading_terms("".join(passage.headings[-1:])), everything),
        max(
            (matcher.fit(name, everything) for name in names),
            key=lambda fit: fit.both,
            default=Fit(),
        ),
    )
    nothing, label = matcher.strengths(()), matcher.strengths(header)
    depth = min(block.level for block in passage.blocks) if passage.entries else 0
    described, in_block = 0, nothing
    for number, (block, start, end, text, found) in enumerate(units):
        # A label covers the paragraph that it names, and the list, table or code that follows.
        is_paragraph = block.block.kind is BlockKind.PARAGRAPH and block.block.level <= depth
        if not number or block is not units[number - 1][0]:
            in_block = matcher.strengths(found.union(*[u.terms for u in units if u.block is block]))
            label = nothing if is_paragraph and number > described else label
        mentions, named = matcher.strengths(found), label
        if start and block.block.kind is BlockKind.ROW:
            first_cell = block.text.strip(" |").partition("|")[0]
            named = tuple(map(max, label, matcher.strengths(_terms(first_cell))))
        in_context = tuple(map(max, mentions, named, setting.context))
        unit = query, setting, number, block, start, end, text
        candidate = Candidate(*unit, found, mentions, named, in_block, in_context)
        setting.candidates.append(candidate)
        if candidate.kind is BlockKind.HEADER_ROW or (is_paragraph and candidate.introduces):
            label, described = mentions, number + candidate.is_label
    return setting.candidates


def _terms(text: str) -> frozenset[str]:
    return frozenset(searchable(text).split())


_terms_of_label = lru_cache(maxsize=1 << 10)(_terms)


def _share(some: Set[str], among: Set[str]) -> float:
    return len(some & among) / len(some) if some else 0.0


def _units(passage: Passage) -> Iterator[tuple[Readable, int, int]]:
    """An entry's terms are context, unless they are all that it has."""
    described = [block for block in passage.blocks if block.kind is not BlockKind.TERM]
    for block in described or passage.blocks:
        seen = readable(passage.text, block, passage.syntax)
        is_wordy_row = block.kind is BlockKind.ROW and len(seen.text) > _LONGEST_WHOLE_ROW
        if block.kind in PROSE or is_wordy_row:
            yield from ((seen, start, end) for start, end in sentence_spans(seen.text))
        elif seen.text.strip():
            yield seen, 0, len(seen.text)


def _relatives(term: str, among: Set[str]) -> list[str]:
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
        and abs(len(other) - len(term)) <= 4
        and (other.startswith(root) or term.startswith(other))
    ]
