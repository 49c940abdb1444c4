"""Fetches the rows of a study, and words what a method found in them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.core.answer import Step
from lmm_agent.language.wordlists import grammar
from lmm_agent.tables import query as q
from lmm_agent.tables.column import Cell, Column, Kind
from lmm_agent.tables.describing import describe
from lmm_agent.tables.engine import phrasing
from lmm_agent.tables.engine.caveats import has_summaries
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.wording import spell
from lmm_agent.tables.running import execute
from lmm_agent.tables.table import Table

Array = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class StudyResult:
    """``text`` opens the answer, and ``method`` says how it was worked out."""

    text: str
    table: Table
    method: str
    value: Cell = None
    notes: tuple[str, ...] = ()


class StudyQueries:
    """Runs a study's queries, and keeps their steps and what is doubtful about their columns."""

    def __init__(self) -> None:
        self.trace: list[Step] = []
        self.notes: list[str] = []
        self.reading = ""

    def name(self, query: q.Query) -> None:
        """The first query that is named or run is the one that the answer describes."""
        self.reading = self.reading or describe(query)

    def fetch(self, query: q.Query) -> list[Column]:
        """A column for each output. Past a database's limit on rows it is a ``QueryError``."""
        fields = q.fields_of(query, deep=True)
        for table in dict.fromkeys(field.node.table for field in fields):
            if table.is_held and has_summaries(table.sample):
                raise QueryError(f"Some rows of {table.name} sum up others. Take them out first.")
        distinct = tuple(dict.fromkeys(query.outputs))
        outcome = execute(replace(query, outputs=distinct))
        self.trace += outcome.trace
        self.name(query)
        for field in (field for field in fields if field.column):
            self.notes += filter(None, [field.node.table.sample.column(field.column).doubt])
        if outcome.is_empty:
            raise QueryError(f"No rows match: {describe(query)}.")
        return [outcome.table.columns[distinct.index(term)] for term in query.outputs]

    def complete(self, query: q.Query, *more: q.Term, optional: int = 0) -> list[Column]:
        """The rows that have every output. The last few, which are ``optional``, may be empty."""
        columns = self.fetch(replace(query, outputs=(*query.outputs, *more)))
        kept = np.logical_and.reduce([is_filled(c) for c in columns[: len(columns) - optional]])
        if not kept.any():
            raise QueryError("No row has a value in each of those columns.")
        self.notes.append(say("rows", count=int(kept.sum())))
        if not kept.all():
            self.notes.append(say("left_out", count=int((~kept).sum())))
        return [column.take(kept) for column in columns]


def is_filled(column: Column) -> NDArray[np.bool_]:
    return (
        column.present & np.isfinite(column.values)
        if column.kind is Kind.NUMBER
        else column.present
    )


def numbers(column: Column) -> Array:
    if not (column.kind.is_numeric or column.kind is Kind.BOOLEAN):
        raise QueryError(f'That analysis needs numbers, and "{column.name}" has none.')
    return column.values.astype(np.float64)


def split(keys: Sequence[Column], length: int) -> dict[tuple[Cell, ...], NDArray[np.intp]]:
    """The rows of each group, in the order of the groups' names."""
    if not keys:
        return {(): np.arange(length)}
    places = defaultdict(list)
    for at, key in enumerate(zip(*(column.plain() for column in keys), strict=True)):
        places[key].append(at)
    ordered = sorted(places, key=lambda key: [(cell is None, cell) for cell in key])
    return {key: np.array(places[key]) for key in ordered}


def table_of(keys: Sequence[Column], cells: Mapping[str, Sequence[Any]]) -> Table:
    """Some columns as they are, and then worked out ones. A name that ends in "%" is that unit."""
    columns = {column.name: column for column in keys}
    for heading, values in cells.items():
        name = heading.removesuffix(" %")
        while name in columns:
            name += "_"
        filled = [value for value in values if value is not None]
        if any(isinstance(value, str) for value in filled):
            columns[name] = Column.of(name, Kind.TEXT, [v if v is None else str(v) for v in values])
        else:
            kind = Kind.INTEGER if all(isinstance(v, int) for v in filled) else Kind.NUMBER
            known = [None if value is None or np.isnan(value) else value for value in values]
            columns[name] = Column.of(name, kind, known, unit="%" * heading.endswith(" %"))
    return Table.from_columns(columns.values(), name="analysis")


def listed(table: Table) -> str:
    return phrasing.finding(table, [column.kind is Kind.NUMBER for column in table.columns])


def figure(number: float, unit: str = "") -> str:
    return spell(float(number), unit, computed=True)


def interval(low: float, high: float) -> str:
    return say("interval", low=figure(low), high=figure(high))


def say(key: str, /, **slots: Any) -> str:
    """Fill a template of ``grammars/analysis.toml``."""
    template: Any = grammar("analysis")
    for name in key.split("."):
        template = template[name]
    return str(template.format(**slots))
