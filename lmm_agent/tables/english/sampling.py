"""A small stand-in for a large table, on which a question can be read without delay."""

from __future__ import annotations

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from lmm_agent.tables.catalogue import Catalogue
from lmm_agent.tables.column import Column
from lmm_agent.tables.table import Table

LONG_ROWS = 50_000
"""From this many rows on, a query takes long enough to be noticed."""

LARGE_CELLS = 2_000_000
"""With this many cells too, so does the first reading of a question."""

_SAMPLED_ROWS = 500
_MOST_LABELS_KEPT = 2_000

_samples: WeakKeyDictionary[Table, Table] = WeakKeyDictionary()
_catalogues: WeakKeyDictionary[Catalogue, Catalogue] = WeakKeyDictionary()


def sampled(catalogue: Catalogue) -> Catalogue:
    """The catalogue with a sample in the place of each large table, or itself if it has none."""
    if not any(_is_large(table.sample) for table in catalogue.tables):
        return catalogue
    if catalogue not in _catalogues:
        short = {t: replace(t, sample=sample_of(t.sample)) for t in catalogue.tables}
        keys = (replace(k, child=short[k.child], parent=short[k.parent]) for k in catalogue.keys)
        _catalogues[catalogue] = Catalogue(tuple(short.values()), tuple(keys))
    return _catalogues[catalogue]


def sample_of(table: Table) -> Table:
    """A small table itself. Of a large one, evenly spaced rows and all values of its categories."""
    if not _is_large(table):
        return table
    if table not in _samples:
        rows = np.linspace(0, len(table) - 1, _SAMPLED_ROWS, dtype=np.intp)
        columns = (_trimmed(column.take(rows)) for column in table.columns)
        _samples[table] = Table.from_columns(columns, name=table.name, synonyms=table.synonyms)
    return _samples[table]


def _is_large(table: Table) -> bool:
    return len(table) >= LONG_ROWS and len(table) * len(table.columns) >= LARGE_CELLS


def _trimmed(column: Column) -> Column:
    if len(column.labels) <= _MOST_LABELS_KEPT:
        return column
    return Column.of(column.name, column.kind, column.plain())
