"""Keeps a defined word's meaning in one piece once it is spelt out, if it is a condition.

So "not late" denies all of it, and "late flights" reads although "delay over 0 flights" would not.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lmm_agent.logic import forms as f
from lmm_agent.semantics.chart import Chart
from lmm_agent.semantics.domain import Domain, Edge
from lmm_agent.semantics.noun_phrases import HAVE

_IN_ONE_PIECE = 1.0  # what a meaning gains over the same words, read with their neighbours


def conditions(domain: Domain, links: Sequence[Edge], start: int, end: int) -> Iterator[Edge]:
    """The words from ``start`` to ``end`` as a property, if they can be read as one."""
    inside = [edge for edge in links if start <= edge.start and edge.end <= end]
    chart = Chart(domain, end, inside, "part")
    had = [
        edge._replace(symbol="PROPERTY", meaning=f.Join(HAVE, edge.meaning))
        for at in range(start, end)
        for edge in chart.edges(at, "phrase")
        if _is_tested_column(edge.meaning)
    ]
    for edge in Chart(domain, end, [*inside, *had], "part").edges(start, "modifier"):
        if edge.end == end and not isinstance(edge.meaning, f.Entity):
            yield edge._replace(symbol="PROPERTY", score=edge.score + _IN_ONE_PIECE)


def _is_tested_column(phrase: f.Form) -> bool:
    """As in "delay over 0" and "status is open"."""
    head, *rest = f.conjuncts(phrase)
    is_column = isinstance(head, f.Noun) and head.referent[0].facet is not None
    return is_column and any(
        isinstance(p, f.Compare | f.Value | f.Entity) for x in rest for p in f.walk(x)
    )
