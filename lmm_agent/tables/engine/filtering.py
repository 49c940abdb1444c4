"""From a condition to the rows that meet it, by set algebra."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import assert_never

from pyroaring import BitMap

from lmm_agent.tables.engine import matching
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.bitmaps import NO_ROWS, Rows, span
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.index import FacetIndex
from lmm_agent.tables.engine.result import Gap
from lmm_agent.tables.engine.wording import describe


@dataclass(frozen=True, slots=True)
class Selection:
    """The rows that meet a condition, and those for which an empty cell decided it.

    ``lost`` are outside ``rows`` and ``kept`` are inside; together they are SQL's "unknown".
    ``facets`` are the tested ones that have empty cells.
    """

    rows: Rows
    lost: Rows = NO_ROWS
    kept: Rows = NO_ROWS
    facets: tuple[Facet, ...] = ()

    def __and__(self, other: Selection) -> Selection:
        rows, facets = self.rows & other.rows, self.facets + other.facets
        if not facets:
            return Selection(rows)
        lost = (self.lost & other.rows) | (other.lost & self.rows) | (self.lost & other.lost)
        return Selection(rows, lost, (self.kept | other.kept) & rows, facets)

    def __or__(self, other: Selection) -> Selection:
        rows, facets = self.rows | other.rows, self.facets + other.facets
        if not facets:
            return Selection(rows)
        kept = (self.kept - other.rows) | (other.kept - self.rows) | (self.kept & other.kept)
        return Selection(rows, (self.lost | other.lost) - rows, kept, facets)


class Evaluator:
    """One run on one table. It evaluates conditions, and keeps count of the empty cells met.

    ``run_inner`` gives the values of a workflow that stands inside a condition. ``inner`` keeps
    those, and ``sides`` the figures that were combined, which depend on the outer constraints.
    ``tested`` names the columns that conditions have read.
    """

    def __init__(
        self, index: FacetIndex, run_inner: Callable[[wf.Workflow, Evaluator], tuple[wf.Value, ...]]
    ) -> None:
        self.index = index
        self.inner: dict[wf.Workflow, tuple[wf.Value, ...]] = {}
        self.sides: dict[wf.Workflow, tuple[wf.Value, ...]] = {}
        self.tested: set[str] = set()
        self._run_inner = run_inner
        self._gaps: dict[tuple[str, bool, bool], Rows] = {}

    def rows(self, condition: wf.Condition, within: Rows | None = None) -> Rows:
        """The rows that meet a condition, out of all or of those ``within``."""
        selection = self.select(condition)
        if within is not None:
            selection &= Selection(within)
        for facet in selection.facets:
            self.note_gaps(facet, selection.lost)
            self.note_gaps(facet, selection.kept, kept=True)
        return selection.rows

    def note_gaps(self, facet: Facet, rows: Rows, *, kept: bool = False) -> None:
        """Record the facet's empty cells among these rows."""
        if facet.empty and (empty := facet.empty & rows):
            key = (facet.name, kept, facet.lossy)
            self._gaps[key] = empty | self._gaps.get(key, NO_ROWS)

    def gaps(self) -> tuple[Gap, ...]:
        return tuple(Gap(name, len(rows), *how) for (name, *how), rows in self._gaps.items())

    def values(self, source: tuple[wf.Value, ...] | wf.Workflow) -> tuple[wf.Value, ...]:
        """These values, or the distinct ones that a workflow gives."""
        if not isinstance(source, wf.Workflow):
            return source
        if source not in self.inner:
            self.inner[source] = self._run_inner(source, self)
        return self.inner[source]

    def value(self, source: wf.Value | wf.Workflow) -> wf.Value:
        """This value, or the only one that a workflow gives."""
        return only(self.values(source), source) if isinstance(source, wf.Workflow) else source

    def select(self, condition: wf.Condition) -> Selection:
        """As ``rows``, but the empty cells are returned and not recorded."""
        match condition:
            case wf.And(parts) if parts:
                return reduce(Selection.__and__, map(self.select, parts))
            case wf.And():
                return Selection(self.index.everything)
            case wf.Or(parts):
                return reduce(Selection.__or__, map(self.select, parts), Selection(NO_ROWS))
            case wf.Not(part):
                met = self.select(part)
                return Selection(self.index.everything - met.rows, met.kept, met.lost, met.facets)
            case wf.Empty(column):
                return Selection(self.index.facet(column, to_show=True).empty)
            case wf.At(positions):
                return Selection(
                    BitMap(p for p in positions if 0 <= p < len(self.index.everything))
                )
            case wf.Beside():
                return Selection(self._beside(condition))
        rows, *tested = self._test(condition)
        self.tested.update(facet.name for facet in tested)
        facets = tuple(facet for facet in tested if facet.empty)
        lost = BitMap().union(*(facet.empty for facet in facets))
        return Selection(rows, lost, NO_ROWS, facets)

    def _test(self, test: wf.Test) -> tuple[Rows, *tuple[Facet, ...]]:
        """The rows that pass, and the facets that were read."""
        match test:
            case wf.OneOf(field, values):
                facet = self.index.facet(field)
                return self._one_of(field, self.values(values)), facet
            case wf.Matches(column, how, text):
                facet = self.index.facet(column)
                return matching.matching(facet, how, text), facet
            case wf.Like(column, pattern):
                facet = self.index.facet(column)
                return matching.like(facet, pattern), facet
            case wf.Between(field, low, high):
                facet = self.index.quantity(field)
                return matching.between(facet, low, high), facet
            case wf.Compare():
                return self._compare(test)
        assert_never(test)

    def _compare(self, test: wf.Compare) -> tuple[Rows, *tuple[Facet, ...]]:
        field, how, other = test.field, test.operator, test.other
        facet, quantity = self.index.facet(field), self.index.quantity(field)
        if isinstance(other, wf.Cell):
            right = self.index.facet(other.field)
            if how not in ("eq", "ne") or facet.kind is not right.kind:
                facet, right = quantity, self.index.quantity(other.field)
            return matching.compare_cells(facet, how, right), facet, right
        if how in ("eq", "ne"):
            equal = self._one_of(field, (self.value(other),))
            return equal if how == "eq" else facet.filled - equal, facet
        return matching.compare(quantity, how, self.value(other)), quantity

    def _one_of(self, field: wf.Field, values: tuple[wf.Value, ...]) -> Rows:
        facet, quantity = self.index.facet(field), self.index.quantity(field)
        rows = matching.one_of(facet, values)
        if quantity is not facet:  # so that 1000 finds "1,000" in a column of mixed cells
            rows = rows | matching.one_of(quantity, (v for v in values if not isinstance(v, str)))
        return rows

    def _beside(self, condition: wf.Beside) -> Rows:
        anchors, everything = self.select(condition.anchor).rows, self.index.everything
        if not anchors:
            return NO_ROWS
        if condition.where == "after":
            return span(anchors.max() + 1, len(everything))
        if condition.where == "before":
            return span(0, anchors.min())
        return anchors.shift(1 if condition.where == "next" else -1) & everything


def only(values: tuple[wf.Value, ...], source: wf.Workflow) -> wf.Value:
    """The one value that a workflow gave, or a ``QueryError`` that says what it gave instead."""
    if len(values) == 1:
        return values[0]
    what = describe(source)
    if not values:
        raise QueryError(f"There is no value to go by for {what}.")
    examples = ", ".join(map(str, values[:3])) + (", ..." if len(values) > 3 else "")
    raise QueryError(f"There are {len(values):,} values ({examples}) for {what}. Narrow it to one.")
