"""An unchanging view of the index: ranked search, and how rare a term is."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from heapq import nsmallest
from itertools import accumulate
from typing import Any, NamedTuple

from tantivy import DocAddress, Occur, Query, Searcher

from lmm_agent.knowledge import records
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.standing import Standing
from lmm_agent.language.terms import terms

_TIE = 1e-5  # scores are sums of 32-bit floats, whose last digits follow the order of addition
_MOST_TIES_READ = 64
_PASSAGES_KEPT = 512
_MOST_PER_TERM = 2.2  # BM25's k1 + 1, in units of the term's IDF
_REQUIRED_COST = 6  # a required term's posting takes this many times as long as one in a plain OR

_Scored = tuple[float, DocAddress]
_Occurrence = tuple[Occur, Query]


class Hit(NamedTuple):
    """A passage and its BM25 score."""

    passage: Passage
    score: float


class _Clause(NamedTuple):
    """One term of a search. ``ceiling`` is the most that it can add to a score."""

    query: Query
    frequency: int
    ceiling: float


class Snapshot:
    """Safe to share between threads. ``len()`` is the number of passages."""

    def __init__(self, searcher: Searcher, sources: frozenset[str] | None = None) -> None:
        self._searcher, self._sources = searcher, sources
        self._size = searcher.num_docs
        self._read_lately: dict[tuple[int, int], Passage] = {}  # one question searches many times
        self._size_with_deleted = searcher.doc_freq(records.EVERY, True)

    def __len__(self) -> int:
        return self._size

    def within(self, sources: frozenset[str]) -> Snapshot:
        """The same, but it finds passages only in these documents. Terms are as rare as before."""
        return Snapshot(self._searcher, sources)

    def frequency(self, term: str) -> int:
        """How many passages hold the term."""
        return self._frequency(records.WORDS, term)

    def subject_frequency(self, key: str) -> int:
        """How many passages are filed under the subject."""
        return self._frequency(records.SUBJECTS, key)

    def idf(self, term: str) -> float:
        """How much the term tells: BM25's inverse document frequency. Highest if it is absent."""
        return _idf(self.frequency(term), self._size)

    def search(
        self,
        query: str | Mapping[str, float],
        limit: int = 10,
        *,
        subjects: Mapping[str, float] | None = None,
        excluding: Collection[Standing] = (),
    ) -> list[Hit]:
        """The best passages for a text, or for terms with weights, by BM25.

        ``subjects`` adds weighted subject keys. Equal scores are ordered by document id and then
        by position, never by the order of ingestion.
        """
        weights = dict.fromkeys(terms(query), 1.0) if isinstance(query, str) else query
        clauses = [
            self._clause(field, term, weight)
            for field, wanted in ((records.WORDS, weights), (records.SUBJECTS, subjects or {}))
            for term, weight in sorted(wanted.items())
            if weight > 0
        ]
        limit = min(limit, self._size)
        if not clauses or limit < 1:
            return []
        hits: list[Hit] = []
        barred = [
            (Occur.MustNot, Query.term_query(records.SCHEMA, records.STANDING, int(standing)))
            for standing in excluding
            if self.has(standing)
        ]
        if self._sources is not None:
            digests = list(map(records.source_digest, self._sources))
            among = Query.term_set_query(records.SCHEMA, records.SOURCE, digests)
            matches = Query.const_score_query(_any_of(clauses), 0.0)
            barred += [(Occur.Must, Query.const_score_query(among, 0.0)), (Occur.Must, matches)]
        for tied in _ties(self._best(clauses, limit, barred)):
            hits += [Hit(passage, tied[0][0]) for passage in self._in_order(tied, limit)]
            if len(hits) >= limit:
                break
        return hits[:limit]

    def has(self, standing: Standing) -> bool:
        """Whether any passage may have this standing."""
        return bool(self._searcher.doc_freq(records.STANDING, int(standing)))

    def neighbour(self, passage: Passage, step: int = 1) -> Passage | None:
        """The passage that many places further on in the same document, or back if negative."""
        return self.passage(passage.source, passage.number + step)

    def passage(self, source: str, number: int) -> Passage | None:
        """The passage with this number in that document, if there is one."""
        if number < 0 or (self._sources is not None and source not in self._sources):
            return None
        key = records.passage_key(records.source_digest(source), number)
        query = Query.term_query(records.SCHEMA, records.KEY, key)
        found = (self._read(at) for _, at in self._searcher.search(query, 4, count=False).hits)
        return next((other for other in found if other.source == source), None)

    def _frequency(self, field: str, term: str) -> int:
        counted = self._searcher.doc_freq(field, term)
        if not counted or self._size == self._size_with_deleted:
            return counted
        query = Query.term_query(records.SCHEMA, field, term, "basic")
        count: int = self._searcher.search(query, 1, count=True).count  # type: ignore[attr-defined]
        return count

    def _clause(self, field: str, term: str, weight: float) -> _Clause:
        frequency = self._frequency(field, term)
        idf = _idf(frequency, self._size)
        boost = weight
        if self._size != self._size_with_deleted:
            # tantivy counts deleted passages until it merges; an edit must not shift the ranking.
            boost *= idf / _idf(self._searcher.doc_freq(field, term), self._size_with_deleted)
        query = Query.term_query(records.SCHEMA, field, term, "freq")
        query = query if boost == 1 else Query.boost_query(query, boost)
        return _Clause(query, frequency, weight * idf * _MOST_PER_TERM)

    def _best(self, clauses: list[_Clause], limit: int, barred: list[_Occurrence]) -> list[_Scored]:
        """Common terms cost most of a search, so they first only score what rarer terms find.

        The result stands if no passage could have entered it on common terms alone.
        """
        rare, common = _by_need(clauses, limit)
        if 0 < _REQUIRED_COST * _postings(rare) < _postings(common):
            found = self._best_with_ties(
                _any_of(common, (Occur.Must, _any_of(rare)), *barred), limit
            )
            if len(found) >= limit and found[limit - 1][0] > sum(c.ceiling for c in common):
                return found
        return self._best_with_ties(_any_of(clauses, *barred), limit)

    def _best_with_ties(self, query: Query, limit: int) -> list[_Scored]:
        """At least the best ``limit``, and all that tie with the last of those."""
        asked = 2 * limit + 2
        while True:
            scored = self._searcher.search(query, asked, count=False).hits
            if len(scored) < asked or scored[-1][0] < _least_tied(scored[limit - 1][0]):
                return scored
            asked *= 32

    def _in_order(self, tied: list[_Scored], limit: int) -> list[Passage]:
        if len(tied) == 1:
            return [self._read(tied[0][1])]
        addresses = [address for _, address in tied]
        if len(addresses) > (most := max(limit, _MOST_TIES_READ)):
            keys: list[Any] = self._searcher.fast_field_values(records.KEY, addresses)
            first = nsmallest(most, range(len(keys)), keys.__getitem__)
            addresses = [addresses[at] for at in first]
        return sorted(map(self._read, addresses))

    def _read(self, address: DocAddress) -> Passage:
        place = address.segment_ord, address.doc
        if (passage := self._read_lately.get(place)) is None:
            if len(self._read_lately) >= _PASSAGES_KEPT:
                self._read_lately.clear()
            passage = self._read_lately[place] = records.decode(self._searcher.doc(address))
        return passage


def _any_of(clauses: list[_Clause], *conditions: _Occurrence) -> Query:
    return Query.boolean_query([*conditions, *((Occur.Should, clause.query) for clause in clauses)])


def _by_need(clauses: list[_Clause], limit: int) -> tuple[list[_Clause], list[_Clause]]:
    """The terms of which a hit will probably have one, and the rest (Turtle and Flood's MaxScore).

    The last hit is expected to score what one use of a term gives, if enough passages have a term
    as telling.
    """
    ordered = sorted(clauses, key=lambda clause: -clause.ceiling)
    covered = accumulate(clause.frequency for clause in ordered)
    enough = (clause for clause, count in zip(ordered, covered, strict=True) if count >= limit)
    room, cut = next(enough, ordered[-1]).ceiling / _MOST_PER_TERM, len(ordered)
    while cut > 1 and (room := room - ordered[cut - 1].ceiling) > 0:
        cut -= 1
    return ordered[:cut], ordered[cut:]


def _postings(clauses: list[_Clause]) -> int:
    return sum(clause.frequency for clause in clauses)


def _idf(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def _least_tied(score: float) -> float:
    return score * (1 - _TIE)


def _ties(scored: list[_Scored]) -> Iterator[list[_Scored]]:
    start = 0
    while start < len(scored):
        least, end = _least_tied(scored[start][0]), start + 1
        while end < len(scored) and scored[end][0] >= least:
            end += 1
        yield scored[start:end]
        start = end
