"""An unchanging view of the index: ranked search, and how rare a term is."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from copy import copy
from functools import lru_cache, partial
from heapq import nsmallest
from typing import Any, NamedTuple

from tantivy import DocAddress, Occur, Query, Searcher

from lmm_agent.knowledge import records
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.pruning import Scored, SearchTerm, any_of, best_matches, ties
from lmm_agent.knowledge.standing import Standing
from lmm_agent.language.terms import terms

_MOST_TIES_READ = 64
_PASSAGES_KEPT = 512
_COMMON_SHARE = 0.2
_MOST_PER_TERM = 2.2  # BM25's k1 + 1, in units of the term's IDF
_TERMS_KEPT = 1 << 13


class Hit(NamedTuple):
    """A passage and its BM25 score."""

    passage: Passage
    score: float


class Snapshot:
    """Safe to share between threads. ``len()`` is the number of passages."""

    def __init__(
        self,
        searcher: Searcher,
    ) -> None:
        self._searcher = searcher
        self._sources: frozenset[str] | None = None
        self._size = searcher.num_docs
        self._size_with_deleted = searcher.doc_freq(records.EVERY, True)
        self._standings = {s for s in Standing if searcher.doc_freq(records.STANDING, int(s))}
        # One question asks the same of the index many times. None of these refers to ``self``, so
        # a snapshot lets go of its files as soon as it is dropped.
        self._read_lately: dict[tuple[int, int], Passage] = {}
        count = (
            searcher.doc_freq
            if self._size == self._size_with_deleted
            else partial(_count, searcher)
        )
        self._frequency = lru_cache(_TERMS_KEPT)(count)
        self._top_score = lru_cache(_TERMS_KEPT)(partial(_top_score, searcher))

    def __len__(self) -> int:
        return self._size

    def within(self, sources: frozenset[str]) -> Snapshot:
        """The same, but it finds passages only in these documents. Terms are as rare as before."""
        narrowed = copy(self)
        narrowed._sources = sources  # noqa: SLF001
        return narrowed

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
            if weight > 0 and self._frequency(field, term)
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
            matches = Query.const_score_query(any_of(clauses), 0.0)
            barred += [(Occur.Must, Query.const_score_query(among, 0.0)), (Occur.Must, matches)]
        for tied in ties(best_matches(self._searcher, clauses, limit, barred)):
            hits += [Hit(passage, tied[0][0]) for passage in self._in_order(tied, limit)]
            if len(hits) >= limit:
                break
        return hits[:limit]

    def has(self, standing: Standing) -> bool:
        """Whether any passage may have this standing."""
        return standing in self._standings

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

    def _clause(self, field: str, term: str, weight: float) -> SearchTerm:
        frequency, boost = self._frequency(field, term), weight
        if self._size != self._size_with_deleted:
            # tantivy counts deleted passages until it merges; an edit must not shift the ranking.
            counted = _idf(self._searcher.doc_freq(field, term), self._size_with_deleted)
            boost *= _idf(frequency, self._size) / counted
        query = Query.term_query(records.SCHEMA, field, term, "freq")
        query = query if boost == 1 else Query.boost_query(query, boost)
        if frequency > _COMMON_SHARE * self._size:  # its best score takes long to find, and is low
            return SearchTerm(
                query, frequency, lambda: weight * _MOST_PER_TERM * _idf(frequency, self._size)
            )
        return SearchTerm(query, frequency, lambda: boost * self._top_score(field, term))

    def _in_order(self, tied: list[Scored], limit: int) -> list[Passage]:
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


def _count(searcher: Searcher, field: str, term: str) -> int:
    """``doc_freq``, less the passages that were deleted."""
    if not searcher.doc_freq(field, term):
        return 0
    query = Query.term_query(records.SCHEMA, field, term, "basic")
    count: int = searcher.search(query, 1, count=True).count  # type: ignore[attr-defined]
    return count


def _top_score(searcher: Searcher, field: str, term: str) -> float:
    query = Query.term_query(records.SCHEMA, field, term, "freq")
    score: float = searcher.search(query, 1, count=False).hits[0][0]
    return score


def _idf(frequency: int, size: int) -> float:
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))
