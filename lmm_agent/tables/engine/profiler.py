"""What a table holds, and what stands out in some of its rows.

A facet's score is its support (the share of rows in which it is filled) times the entropy of its
values, in nats. So the best facets are those that tell most about a row, and are seldom empty.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.core.displaying import Displayed
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine import exploring
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.bitmaps import Rows, numbers_of
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.index import FacetIndex, index_of
from lmm_agent.tables.engine.wording import listing, say, spell
from lmm_agent.tables.table import Table

BINS = 10
"""Numbers and dates are put into this many bins of equal width to take their entropy."""

NOTABLE = 0.5
"""The least effect size that stands out: Cohen's "medium", as d for means and as h for shares."""

CHANCE = 3.0
"""A contrast must also be this many standard errors wide, which few small samples are."""

_CONTRASTS = 5
_VALUES_SHOWN = 5
_FEW_VALUES = 8
_CLUSTER_SUPPORT = 0.3


@dataclass(frozen=True, slots=True)
class FacetProfile:
    """One column within the profiled rows. A column that only names its rows scores 0."""

    column: str
    kind: Kind
    filled: int
    distinct: int
    score: float
    summary: str


@dataclass(frozen=True, slots=True)
class TableProfile(Displayed):
    """Facets by falling score, and findings in words. ``str`` gives the whole report.

    ``contrasts`` tell how the profiled rows differ from the others, the largest effect first.
    ``patterns`` tell which values go together.
    """

    opening: str
    facets: tuple[FacetProfile, ...]
    contrasts: tuple[str, ...]
    patterns: tuple[str, ...]

    @property
    def table(self) -> Table:
        """The facets, one in each row."""
        text, integer = Kind.TEXT, Kind.INTEGER
        kinds = {"column": text, "kind": text, "filled": integer, "distinct": integer}
        kinds |= {"score": Kind.NUMBER, "summary": text}
        columns = (
            Column.of(name, kind, (getattr(facet, name) for facet in self.facets))
            for name, kind in kinds.items()
        )
        return Table.from_columns(columns, name="profile")

    def __str__(self) -> str:
        facets = [say("profile.facet", column=f.column, summary=f.summary) for f in self.facets]
        sections = ((self.opening, *self.contrasts), facets, self.patterns)
        return "\n\n".join("\n".join(lines) for lines in sections if lines)


def profile(
    table: Table, rows: Rows | None = None, *, chosen_by: Container[str] = ()
) -> TableProfile:
    """Describe these rows of a table, or all of them.

    That the rows differ in the columns they were ``chosen_by`` is no news, and is not reported.
    """
    index = index_of(table)
    rows = index.everything if rows is None else rows
    facets = [index.facet(column.name, to_show=True) for column in table.columns]
    profiles = sorted((_describe(facet, rows) for facet in facets), key=lambda p: -p.score)
    others = index.everything - rows
    found = [c for f in facets if f.name not in chosen_by for c in _contrast(f, rows, others)]
    contrasts = [text for _, text in sorted(found, key=lambda c: -c[0])[:_CONTRASTS]]
    opening = say(
        "profile.opening_within" if others else "profile.opening",
        len(rows),
        table=table.name,
        rows=say("word.rows", len(table)),
        columns=say("profile.columns", len(facets)),
    )
    patterns = _patterns(index, profiles, rows)
    return TableProfile(opening, tuple(profiles), tuple(contrasts), tuple(patterns))


def _describe(facet: Facet, rows: Rows) -> FacetProfile:
    tally, unit = facet.tally(rows), facet.column.unit
    filled, distinct = int(tally[:-1].sum()), int(np.count_nonzero(tally[:-1]))
    spread: NDArray[Any] = tally[:0]
    if facet.column.problem:
        summary = facet.column.problem.rstrip(".")
    elif not filled:
        summary = say("profile.blank")
    elif distinct == 1:
        cell = facet.column.plain([(rows & facet.filled).min()])[0]
        summary = say("profile.constant", value=spell(cell, unit))
    elif facet.kind is Kind.BOOLEAN or exploring.is_category(facet):
        summary, spread = _distribution(facet, rows, filled, distinct), tally[:-1]
    elif facet.kind is Kind.TEXT:
        summary = say("profile.unique")
    else:
        summary, spread = _range(facet, rows)
    if 0 < filled < len(rows):
        summary = say("profile.gaps", len(rows) - filled, summary=summary)
    score = filled / max(len(rows), 1) * _entropy(spread)
    return FacetProfile(facet.name, facet.kind, filled, distinct, score, summary)


def _entropy(counts: NDArray[Any]) -> float:
    shares = counts[counts > 0] / max(counts.sum(), 1)
    return float(np.sum(shares * np.log(1 / shares)))


def _distribution(facet: Facet, rows: Rows, filled: int, distinct: int) -> str:
    values, counts = exploring.breakdown(facet, facet.name, rows, _VALUES_SHOWN)
    if distinct > _VALUES_SHOWN and counts.values[0] * distinct == filled:
        return say("profile.even", distinct, rows=say("word.rows", filled // distinct))
    shares = listing(
        say("profile.share", value=spell(cell, values.unit), share=_percent(count / filled))
        for cell, count in zip(values.plain(), counts.values, strict=True)
    )
    return shares if distinct <= _VALUES_SHOWN else say("profile.values", distinct, values=shares)


def _range(facet: Facet, rows: Rows) -> tuple[str, NDArray[Any]]:
    """A summary of numbers or dates, and their histogram."""
    numbers, unit = numbers_of(rows & facet.filled), facet.column.unit
    values = facet.ordinals(numbers)
    ends = facet.column.plain(numbers[[values.argmin(), values.argmax()]])
    low, high = (spell(cell, unit, computed=True) for cell in ends)
    values = _finite(values)
    offsets = values - values.min(initial=np.inf)
    bins = np.minimum(offsets / (offsets.max(initial=0) or 1) * BINS, BINS - 1)
    spread = np.bincount(bins.astype(np.intp))
    if facet.kind.is_temporal or not len(values):
        return say("profile.dates", low=low, high=high), spread
    median, mean = _figure(np.median(values), unit), _figure(values.mean(), unit)
    return say("profile.numbers", low=low, high=high, median=median, mean=mean), spread


def _contrast(facet: Facet, rows: Rows, others: Rows) -> Iterator[tuple[float, str]]:
    """The size and the wording of the way in which a facet sets the rows apart, if it does."""
    rows, others = rows & facet.filled, others & facet.filled
    if not rows or not others:
        return
    if exploring.is_category(facet):
        effect, text = _contrast_of_shares(facet, rows, others)
    elif facet.kind.is_numeric:
        effect, text = _contrast_of_means(facet, rows, others)
    else:
        return
    if effect >= max(NOTABLE, CHANCE * (1 / len(rows) + 1 / len(others)) ** 0.5):
        yield effect, text


def _contrast_of_shares(facet: Facet, rows: Rows, others: Rows) -> tuple[float, str]:
    inside, outside = (facet.tally(part)[:-1] / len(part) for part in (rows, others))
    effects = 2 * (np.arcsin(np.sqrt(inside)) - np.arcsin(np.sqrt(outside)))
    code = int(effects.argmax())
    return effects[code], say(
        "profile.commoner",
        column=facet.name,
        value=spell(facet.column.plain([facet.examples[code]])[0]),
        inside=_percent(inside[code]),
        outside=_percent(outside[code]),
    )


def _contrast_of_means(facet: Facet, rows: Rows, others: Rows) -> tuple[float, str]:
    inside, outside = (_finite(facet.column.values[numbers_of(part)]) for part in (rows, others))
    if not len(inside) or not len(outside):
        return 0, ""
    pooled = np.average([inside.var(), outside.var()], weights=[len(inside), len(outside)])
    difference, unit = inside.mean() - outside.mean(), facet.column.unit
    return abs(difference) / pooled**0.5 if pooled else 0, say(
        "profile.higher" if difference > 0 else "profile.lower",
        column=facet.name,
        inside=_figure(inside.mean(), unit),
        outside=_figure(outside.mean(), unit),
    )


def _patterns(index: FacetIndex, profiles: list[FacetProfile], rows: Rows) -> Iterator[str]:
    """A crosstab of the best two small facets, a ranking of the best large one, and a cluster."""
    classes = [p for p in profiles if p.score and exploring.is_category(index.facet(p.column))]
    small = [p.column for p in classes if p.distinct <= _FEW_VALUES]
    large = [p.column for p in classes if p.distinct > _FEW_VALUES]
    if len(small) >= 2:
        yield say("profile.crosstab", down=small[0], across=small[1])
        yield str(
            Table.from_columns(exploring.crosstab(index, wf.Crosstab(small[0], small[1]), rows))
        )
    if large:
        best, scores, *_ = exploring.rank(index, wf.Rank(large[0], _VALUES_SHOWN), rows)
        if np.ptp(scores.values):  # among equals, none is prominent
            yield say("profile.rank", column=large[0], values=listing(map(spell, best.plain())))
    # Two tokens that each fill half the rows share a quarter by chance, so ask for more.
    s = max(_VALUES_SHOWN, int(_CLUSTER_SUPPORT * len(rows)))
    for tokens in exploring.s_clusters(index, wf.SClusters(s, limit=2), rows)[0].plain():
        yield say("profile.cluster", values=tokens)


def _finite(values: NDArray[Any]) -> NDArray[np.float64]:
    floats = values.astype(float)
    return floats.compress(np.isfinite(floats))


def _figure(number: Any, unit: str) -> str:
    return spell(
        round(float(number), 2) if abs(number) >= 1 else float(number), unit, computed=True
    )


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or share in (0, 1) else f"{share:.2%}"
