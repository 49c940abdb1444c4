"""The ``Select`` program: group, measure, keep, order, cut and show."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_, or_
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Column
from lmm_agent.tables.engine import matching, ordering
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.bitmaps import Rows, numbers_of, span
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.fields import shown
from lmm_agent.tables.engine.filtering import Evaluator
from lmm_agent.tables.engine.groups import Groups, combinations, figures
from lmm_agent.tables.engine.ordering import Numbers, SortKey
from lmm_agent.tables.engine.wording import heading


@dataclass(frozen=True, slots=True)
class Projection:
    """The columns that a program gives. The other fields are those of ``Result``."""

    columns: Sequence[Column]
    positions: Numbers | None = None
    tied: int = 0


class _Items(Protocol):
    """What is ordered and shown: the rows of the table, or groups of them."""

    def facet(self, term: wf.Field | wf.Measure) -> Facet: ...
    def sort_key(self, order: wf.Order) -> SortKey: ...
    def candidates(self, first: Facet | None) -> Numbers:
        """The items in their own order, without those in which ``first`` is empty."""


def select(scope: Evaluator, program: wf.Select, rows: Rows) -> Projection:
    """Run the program on these rows."""
    if program.offset < 0:
        raise QueryError("An offset cannot be negative.")
    grouped = is_grouped(program)
    items: _Items = _Grouped(scope, program, rows) if grouped else _Plain(scope, rows)
    outputs = program.outputs or _default_outputs(scope, program)
    facets = [items.facet(output) for output in outputs]
    keys = [items.sort_key(order) for order in program.order_by]

    cut = program.limit is not None
    chosen = items.candidates(keys[0][0] if keys and cut else None)
    if keys and program.limit and not program.distinct:
        chosen = ordering.contenders(chosen, keys[0], program.offset + program.limit)
    chosen = ordering.sort(chosen, keys)
    if program.distinct:
        chosen = _first_of_each(chosen, facets)

    start, stop, tied = program.offset, len(chosen), 0
    if program.limit is not None:
        stop = min(stop, start + program.limit)
        widened = ordering.with_ties(chosen, keys, start, stop)
        if program.ties:
            start, stop = widened
        tied = widened[1] - stop
    chosen = chosen[start:stop]
    columns = [
        replace(shown(facet.take(chosen)), name=heading(output))
        for output, facet in zip(outputs, facets, strict=True)
    ]
    return Projection(columns, None if grouped else chosen, tied)


def is_grouped(program: wf.Select) -> bool:
    """Whether the program gives a row for each group, and not for each row."""
    terms = (*program.outputs, *(order.key for order in program.order_by))
    measured = any(isinstance(term, wf.Measure) for term in terms)
    return measured or bool(program.group_by or program.having)


def _default_outputs(scope: Evaluator, program: wf.Select) -> tuple[wf.Field | wf.Measure, ...]:
    if is_grouped(program):
        return (*program.group_by, wf.Aggregate("count"))
    return tuple(column.name for column in scope.index.columns)


def _first_of_each(items: Numbers, facets: Sequence[Facet]) -> Numbers:
    ids = combinations(facets, items)
    firsts = np.full(ids.max(initial=-1) + 1, len(items))
    np.minimum.at(firsts, ids, np.arange(len(items)))
    return items.take(np.sort(firsts))


class _Plain:
    def __init__(self, scope: Evaluator, rows: Rows) -> None:
        self._scope, self._rows = scope, rows

    def facet(self, term: wf.Field | wf.Measure) -> Facet:
        assert not isinstance(term, wf.Measure)
        return self._scope.index.facet(term, to_show=True)

    def sort_key(self, order: wf.Order) -> SortKey:
        assert not isinstance(order.key, wf.Measure)
        if isinstance(order.key, wf.Position):
            return None, order.descending
        return self._scope.index.quantity(order.key), order.descending

    def candidates(self, first: Facet | None) -> Numbers:
        if first is None:
            return numbers_of(self._rows)
        self._scope.note_gaps(first, self._rows)
        return numbers_of(self._rows & first.filled)


class _Grouped:
    def __init__(self, scope: Evaluator, program: wf.Select, rows: Rows) -> None:
        self._scope, self._having, self._rows = scope, program.having, rows
        self._groups = Groups([scope.index.facet(field) for field in program.group_by], rows)
        self._keys = {key: key.take(self._groups.examples) for key in self._groups.keys}
        self._measures: dict[wf.Measure, Facet] = {}

    def facet(self, term: wf.Field | wf.Measure) -> Facet:
        if isinstance(term, wf.Measure):
            if term not in self._measures:
                self._measures[term] = (
                    self._share(term) if isinstance(term, wf.Share) else self._aggregate(term)
                )
            return self._measures[term]
        facet = self._scope.index.facet(term)
        if facet not in self._keys:
            raise QueryError(
                f'A group of rows has no single "{heading(term)}". Group by it, or aggregate it.'
            )
        return self._keys[facet]

    def sort_key(self, order: wf.Order) -> SortKey:
        if isinstance(order.key, wf.Position):
            raise QueryError("A group of rows has no place in the table. Order by a column.")
        facet = self.facet(order.key)
        if not isinstance(order.key, wf.Measure):
            facet = self._scope.index.quantity(order.key).take(self._groups.examples)
        return facet, order.descending

    def candidates(self, first: Facet | None) -> Numbers:
        kept = span(0, len(self._groups)) if first is None else first.filled
        if first is not None and self._keys:  # "the commonest deck" is never "no deck"
            kept = kept & reduce(or_, (key.filled for key in self._keys.values()))
            nameless = reduce(and_, (key.empty for key in self._keys), self._rows)
            for key in self._keys:
                self._scope.note_gaps(key, nameless)
        for test in self._having:
            value = self._scope.value(test.other)
            kept = kept & matching.compare(self.facet(test.measure), test.operator, value)
        return ordering.sort(numbers_of(kept), [(key, False) for key in self._keys.values()])

    def _aggregate(self, measure: wf.Aggregate) -> Facet:
        function, index = measure.function, self._scope.index
        if measure.field is None:
            if function != "count":
                raise QueryError(f'"{function}" needs a column.')
            return figures(self._groups.sizes)
        counting = function in ("count", "count_distinct")
        facet = index.facet(measure.field) if counting else index.quantity(measure.field)
        self._scope.note_gaps(facet, self._rows)
        return self._groups.aggregate(function, facet, facet.filled)

    def _share(self, measure: wf.Share) -> Facet:
        groups, meeting = self._groups, None
        if measure.meeting is not None:
            selection = self._scope.select(measure.meeting)
            meeting, undecided = selection.rows, (selection.lost | selection.kept) & self._rows
            for tested in selection.facets:
                self._scope.note_gaps(tested, undecided, kept=True)

        def amounts(rows: Rows) -> NDArray[np.float64]:
            if measure.of is None:
                return groups.count(rows).astype(float)
            facet = self._scope.index.quantity(measure.of)
            self._scope.note_gaps(facet, self._rows)
            return groups.aggregate("sum", facet, rows & facet.filled).column.values.astype(float)

        whole = amounts(self._rows)
        part = whole if meeting is None else amounts(meeting)
        if meeting is None:
            whole = np.full(len(groups), whole.sum())
        return figures(100 * part / np.where(whole == 0, 1, whole), whole != 0, "%")
