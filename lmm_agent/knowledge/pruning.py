"""The best matches of a set of terms, without scoring most of those that have only common ones.

This is Turtle and Flood's MaxScore, made of tantivy's queries. The passages with a rare term are
scored first, which sets a bar. Of the rest, only those with terms that could together reach the
bar are scored. The result is that of a plain OR.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from tantivy import DocAddress, Occur, Query, Searcher

_TIE = 1e-5  # scores are sums of 32-bit floats, whose last digits follow the order of addition
_SPARE = 4  # hits beyond the limit, which nearly always take in those that tie with the last

# Costs, in the time of one posting of a plain OR.
_SEARCH_COST = 1_000
_CANDIDATE_COST = 10
_INTERSECTION_COST = 3  # for each posting of the rarest term
_FEW_POSTINGS = 500

Scored = tuple[float, DocAddress]
Condition = tuple[Occur, Query]


class SearchTerm(NamedTuple):
    """One term of a search. ``ceiling`` gives the most that it can add to a score."""

    query: Query
    frequency: int
    ceiling: Callable[[], float]


class _Branch(NamedTuple):
    """The passages that have all of ``required``, scored by those and ``optional``."""

    required: Sequence[SearchTerm]
    optional: Sequence[SearchTerm]

    @property
    def cost(self) -> int:
        each = _CANDIDATE_COST if len(self.required) == 1 else _INTERSECTION_COST
        return _SEARCH_COST + each * min(clause.frequency for clause in self.required)


def best_matches(
    searcher: Searcher, clauses: Sequence[SearchTerm], limit: int, conditions: Sequence[Condition]
) -> list[Scored]:
    """At least the best ``limit``, and all that tie with the last of those, best first."""
    found = _pruned(searcher, clauses, limit, conditions)
    return found or _with_ties(searcher, any_of(clauses, *conditions), limit)


def any_of(clauses: Sequence[SearchTerm], *conditions: Condition) -> Query:
    return Query.boolean_query([*conditions, *[(Occur.Should, one.query) for one in clauses]])


def ties(scored: list[Scored]) -> Iterator[list[Scored]]:
    """The runs of equal scores."""
    start = 0
    while start < len(scored):
        least, end = _least_tied(scored[start][0]), start + 1
        while end < len(scored) and scored[end][0] >= least:
            end += 1
        yield scored[start:end]
        start = end


def _pruned(
    searcher: Searcher, clauses: Sequence[SearchTerm], limit: int, conditions: Sequence[Condition]
) -> list[Scored]:
    """Nothing, if a plain OR would be quicker."""
    budget = sum([clause.frequency for clause in clauses])
    if budget < 8 * _SEARCH_COST:
        return []
    rare, common = _by_rarity(clauses, limit)
    if 2 * _CANDIDATE_COST * sum([clause.frequency for clause in rare]) > budget:
        return []
    first = _scored_by([(Occur.Must, any_of(rare)), *conditions], common)
    if len(found := _with_ties(searcher, first, limit)) < limit:
        return []
    bar, branches = _least_tied(found[limit - 1][0]), []
    for branch in _branches((), common, [clause.ceiling() for clause in common], bar):
        if (budget := budget - branch.cost) < 0:
            return []
        branches.append(branch)
    for required, optional in branches:
        query = _scored_by([*[(Occur.Must, c.query) for c in required], *conditions], optional)
        found += [hit for hit in _with_ties(searcher, query, limit, bar) if hit[0] >= bar]
    # A passage is found again, with a part of its score, in the branches of its later terms.
    best: dict[tuple[int, int], Scored] = {}
    for hit in sorted(found, key=itemgetter(0), reverse=True):
        best.setdefault((hit[1].segment_ord, hit[1].doc), hit)
    return list(best.values())


def _by_rarity(
    clauses: Sequence[SearchTerm], limit: int
) -> tuple[list[SearchTerm], list[SearchTerm]]:
    """The rarest terms, enough to fill the limit, and the rest."""
    ordered, count = sorted(clauses, key=lambda clause: clause.frequency), 0
    for at, clause in enumerate(ordered):
        if count >= limit and clause.frequency > _FEW_POSTINGS:
            return ordered[:at], ordered[at:]
        count += clause.frequency
    return ordered, []


def _branches(
    required: Sequence[SearchTerm],
    rest: Sequence[SearchTerm],
    ceilings: Sequence[float],
    bar: float,
) -> Iterator[_Branch]:
    """Between them, every passage that has ``required`` and gets ``bar`` more from ``rest``."""
    for at, clause in enumerate(rest):
        if sum(ceilings[at:]) < bar:
            return
        whole = _Branch((*required, clause), rest[at + 1 :])
        if required or ceilings[at] >= bar:
            yield whole
        else:
            parts = [
                *_branches(whole.required, whole.optional, ceilings[at + 1 :], bar - ceilings[at])
            ]
            yield from parts if sum(part.cost for part in parts) < whole.cost else [whole]


def _scored_by(matching: list[Condition], optional: Sequence[SearchTerm]) -> Query:
    """Each term is a level of its own. tantivy scores a union of them for thousands of passages
    around each match, where a single term skips to the match."""
    query = Query.boolean_query(matching)
    for clause in optional:
        query = Query.boolean_query([(Occur.Must, query), (Occur.Should, clause.query)])
    return query


def _with_ties(searcher: Searcher, query: Query, limit: int, bar: float = 0.0) -> list[Scored]:
    asked = limit + _SPARE
    while True:
        scored = searcher.search(query, asked, count=False).hits
        if len(scored) < asked or scored[-1][0] < max(_least_tied(scored[limit - 1][0]), bar):
            return scored
        asked *= 16


def _least_tied(score: float) -> float:
    return score * (1 - _TIE)
