"""The programs that show how values are spread and which go together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine import ordering
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.bitmaps import Rows, numbers_of
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.facet import Facet, renumber
from lmm_agent.tables.engine.fields import shown
from lmm_agent.tables.engine.groups import figures
from lmm_agent.tables.engine.ikl_writing import token
from lmm_agent.tables.engine.index import FacetIndex
from lmm_agent.tables.engine.wording import heading, spell

FEW_NUMBERS = 12
"""A column of integers with no more values than this, which repeat, is a set of categories."""

MOSTLY_UNIQUE = 0.9
"""Text with more values per filled cell than this names its rows, and does not sort them."""

COMMON = 0.5
"""A token in more than this share of the rows would link everything, so clusters skip it."""

MAX_CLUSTERED = 200
"""Clusters are made of this many tokens at most, the commonest."""

MAX_CROSSTAB = 100
"""The most values along a side of a crosstab."""

_COUNT = heading(wf.Aggregate("count"))


def breakdown(facet: Facet, name: str, rows: Rows, limit: int | None) -> list[Column]:
    """Each value and its number of rows, the commonest first. Empty cells are not a value."""
    tally = facet.tally(rows)
    codes = commonest(facet, tally, limit)
    return [_values(facet, name, codes), _numbers(_COUNT, tally[codes])]


def crosstab(index: FacetIndex, program: wf.Crosstab, rows: Rows) -> list[Column]:
    """A row for each value of one field, and a column of counts for each value of the other."""
    if program.limit > MAX_CROSSTAB:
        raise QueryError(f"A crosstab shows at most {MAX_CROSSTAB} values of each column.")
    down, across = index.facet(program.down), index.facet(program.across)
    rows = rows & down.filled & across.filled
    side, top = (commonest(f, f.tally(rows), program.limit) for f in (down, across))
    stripes = [rows & down.rows_with([code]) for code in side.tolist()]
    columns = [_values(down, heading(program.down), side)]
    for code, cell in zip(top.tolist(), _values(across, "", top).plain(), strict=True):
        band = across.rows_with([code])
        counts = [stripe.intersection_cardinality(band) for stripe in stripes]
        columns.append(_numbers(spell(cell), np.array(counts, dtype=np.int64)))
    return columns


def rank(index: FacetIndex, program: wf.Rank, rows: Rows) -> list[Column]:
    """Values by the mean of two figures, each scaled to run from 0 to 1.

    One is the value's number of rows, the other the number of different tokens in those rows.
    """
    facet = index.facet(program.column)
    tally, variety = facet.tally(rows), np.zeros(facet.size + 1, dtype=np.int64)
    for other in categories(index):
        if other is not facet:
            numbers = numbers_of(rows & other.filled)
            pairs = facet.codes[numbers].astype(np.int64) * other.size + other.codes[numbers]
            variety += np.bincount(renumber(pairs)[0] // other.size, minlength=len(variety))
    codes = commonest(facet, tally, None)
    scores = (_scaled(tally[codes]) + _scaled(variety[codes])) / 2
    best = np.argsort(-scores, kind="stable")[: program.limit]
    return [
        _values(facet, facet.name, codes[best]),
        _numbers("score", scores[best]),
        _numbers(_COUNT, tally[codes[best]]),
        _numbers("tokens alongside", variety[codes[best]]),
    ]


def s_clusters(index: FacetIndex, program: wf.SClusters, rows: Rows) -> list[Column]:
    """Connected groups of tokens, where two are linked if they share at least ``s`` rows."""
    if program.s < 1:
        raise QueryError("Tokens are linked by sharing rows, so s must be at least 1.")
    tokens = _tokens(index, rows, program.s)
    cluster_of = {name: [name] for name in tokens}
    for a, b in combinations(tokens, 2):
        apart = cluster_of[a] is not cluster_of[b]
        if apart and tokens[a].intersection_cardinality(tokens[b]) >= program.s:
            merged = sorted(cluster_of[a] + cluster_of[b])
            cluster_of.update(dict.fromkeys(merged, merged))
    clusters = {tuple(names) for names in cluster_of.values() if len(names) > 1}
    sizes = {names: len(BitMap().union(*map(tokens.__getitem__, names))) for names in clusters}
    best = sorted(clusters, key=lambda names: (-sizes[names], names))[: program.limit]
    return [
        Column.of("tokens", Kind.TEXT, map(" ".join, best)),
        Column.of("number of tokens", Kind.INTEGER, map(len, best)),
        Column.of(_COUNT, Kind.INTEGER, map(sizes.__getitem__, best)),
    ]


def commonest(facet: Facet, tally: NDArray[np.intp], limit: int | None) -> NDArray[np.intp]:
    """The codes that occur, by falling count and then in the order of their values."""
    by_count = (figures(tally), True)
    codes = np.flatnonzero(tally[: facet.size])
    codes = ordering.contenders(codes, by_count, limit or 0)
    return codes[np.lexsort((facet.ordinals(facet.examples[codes]), -tally[codes]))][:limit]


def is_category(facet: Facet) -> bool:
    """Whether a facet sorts rows into classes, rather than measuring or naming them."""
    if facet.column.problem or facet.kind not in (Kind.TEXT, Kind.BOOLEAN, Kind.INTEGER):
        return False
    distinct = np.count_nonzero(facet.counts[: facet.size])
    if facet.kind is Kind.INTEGER:
        return bool(0 < distinct <= min(FEW_NUMBERS, len(facet.filled) / 2))
    return bool(0 < distinct <= MOSTLY_UNIQUE * len(facet.filled))


def categories(index: FacetIndex) -> Iterator[Facet]:
    """The facets that sort rows into classes."""
    return filter(is_category, (index.facet(c.name, to_show=True) for c in index.columns))


def _tokens(index: FacetIndex, rows: Rows, least: int) -> dict[str, Rows]:
    """The commonest tokens that are not too common, each with its part of the rows."""
    found: list[tuple[int, Facet, int]] = []
    for facet in categories(index):
        tally = facet.tally(rows)
        tally = np.where((tally >= least) & (tally <= COMMON * len(rows)), tally, 0)
        found += [(tally[c], facet, c) for c in commonest(facet, tally, MAX_CLUSTERED).tolist()]
    found.sort(key=lambda entry: -entry[0])
    return {
        token(facet.name, facet.dictionary.labels[code]): rows & facet.rows_with([code])
        for _, facet, code in found[:MAX_CLUSTERED]
    }


def _scaled(numbers: NDArray[np.int64]) -> NDArray[np.float64]:
    if not len(numbers) or numbers.min() == numbers.max():
        return np.ones(len(numbers))
    return (numbers - int(numbers.min())) / float(np.ptp(numbers))


def _values(facet: Facet, name: str, codes: NDArray[np.intp]) -> Column:
    return replace(shown(facet.take(facet.examples[codes])), name=name)


def _numbers(name: str, values: NDArray[np.int64] | NDArray[np.float64]) -> Column:
    return replace(figures(values).column, name=name)
