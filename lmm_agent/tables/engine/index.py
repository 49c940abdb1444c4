"""The facets of a table, kept for as long as the table lives."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.bitmaps import span
from lmm_agent.tables.engine.dictionary import fold
from lmm_agent.tables.engine.errors import QueryError, unknown
from lmm_agent.tables.engine.facet import Facet
from lmm_agent.tables.engine.fields import date_part, numbers_in
from lmm_agent.tables.engine.workflow import DatePart, Field, NumberIn
from lmm_agent.tables.table import Table


class FacetIndex:
    """Finds the facet of a field. Threads may share it: at worst, two build the same thing."""

    def __init__(self, table: Table) -> None:
        # No reference to the table is kept, or it could never be collected.
        self.name, self.columns = table.name, table.columns
        self.everything = span(0, len(table))
        self._facets: dict[Field, Facet] = {c.name: Facet(c) for c in table.columns}
        self._views = {c.name: Facet(c.view, lossy=True) for c in table.columns if c.view}

    def find(self, name: str) -> Column | None:
        """The column of this name or, failing that, the only one that differs just in case."""
        if name in self._facets:
            return self._facets[name].column
        similar = [column for column in self.columns if fold(column.name) == fold(name)]
        return similar[0] if len(similar) == 1 else None

    def column(self, name: str) -> Column:
        """As ``find``, but a ``QueryError`` offers the nearest names."""
        column = self.find(name)
        if column is None:
            names = [column.name for column in self.columns]
            raise unknown(f'No column "{name}" in {self.name}', name, names)
        return column

    def facet(self, field: Field, *, to_show: bool = False) -> Facet:
        """The facet of a field. An ambiguous column is refused, unless it is only ``to_show``."""
        if isinstance(field, str):
            column = self.column(field)
            if column.problem and not to_show:
                raise QueryError(column.problem)
            return self._facets[column.name]
        if field not in self._facets:
            self._facets[field] = self._derive(field)
        return self._facets[field]

    def quantity(self, field: Field) -> Facet:
        """As ``facet``, but text that holds mostly numbers or dates gives those."""
        facet = self.facet(field)
        return self._views.get(facet.name, facet) if facet.kind is Kind.TEXT else facet

    def _derive(self, field: DatePart | NumberIn) -> Facet:
        if isinstance(field, NumberIn):
            source = self.facet(field.column)
            return numbers_in(source.column) if source.kind is Kind.TEXT else source
        dates = self.quantity(field.column)
        if not dates.kind.is_temporal:
            raise QueryError(f'"{dates.name}" does not hold dates, so it has no {field.part}.')
        if field.part == "hour" and dates.kind is Kind.DATE:
            raise QueryError(f'"{dates.name}" has no times of day, so it has no hour.')
        return date_part(dates, field.part)


_INDEXES: WeakKeyDictionary[Table, FacetIndex] = WeakKeyDictionary()


def index_of(table: Table) -> FacetIndex:
    """The one index of this table."""
    if table not in _INDEXES:
        _INDEXES[table] = FacetIndex(table)
    return _INDEXES[table]
