"""What the rows say about a key. A database is asked only where its sample cannot tell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.catalogue import TableSchema, table_at
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.errors import QueryError

if TYPE_CHECKING:
    from sqlglot import exp

_FIRST_ROWS = 1000
_MOST_PROBES = 200


def is_unique(table: TableSchema, names: Sequence[str]) -> bool:
    """Whether no two rows have the same cells in these columns, empty cells aside."""
    if table.primary_key and set(table.primary_key) <= set(names):
        return True
    columns = [table.sample.column(name) for name in names]
    if any(_repeats(columns, rows) for rows in (slice(_FIRST_ROWS), slice(None))):
        return False
    if table.is_complete:
        return True
    from sqlglot import exp

    cells = [exp.column(name, "t", quoted=True) for name in names]
    query = _select(table, exp.convert(1)).where(*(c.is_(exp.null()).not_() for c in cells))
    try:
        return not table.source.run(query.group_by(*cells).having("COUNT(*) > 1").limit(1), {})
    except QueryError:
        return False


def distinct(column: Column) -> NDArray[Any]:
    """The column's different cells."""
    values = column.distinct()
    return np.array(column.labels, dtype=object)[values] if column.kind is Kind.TEXT else values


def share_found(cells: NDArray[Any], parent: TableSchema, name: str) -> float:
    """The share of these different cells that the parent's column has, judged on a spread."""
    probes = cells[:: len(cells) // _MOST_PROBES + 1]
    column = parent.sample.column(name)
    if column.kind is Kind.TEXT:
        found = len(set(probes).intersection(column.labels))
    else:
        found = int(np.isin(probes, column.values[column.present]).sum())
    if found < len(probes) and not parent.is_complete:
        found = _count_among(parent, name, probes.tolist())
    return found / len(probes) if found else 0.0


def _count_among(table: TableSchema, name: str, cells: Sequence[Any]) -> int:
    from sqlglot import exp

    values = {f"v{at}": cell for at, cell in enumerate(cells)}
    is_among = exp.column(name, "t", quoted=True).isin(*(exp.Placeholder(this=v) for v in values))
    try:
        return int(table.source.run(_select(table, "COUNT(*)").where(is_among), values)[0][0])
    except QueryError:
        return 0


def _select(table: TableSchema, output: exp.Expr | str) -> exp.Select:
    from sqlglot import exp

    return exp.select(output).from_(table_at(table.path, "t"))


def _repeats(columns: Sequence[Column], rows: slice) -> bool:
    filled = np.logical_and.reduce([column.present[rows] for column in columns])
    arrays = [column.values[rows][filled] for column in columns]
    if (arrays[0][1:] > arrays[0][:-1]).all():  # as ids mostly are, which saves the sort
        return False
    order = np.lexsort(arrays)
    return bool(np.logical_and.reduce([a[order][1:] == a[order][:-1] for a in arrays]).any())
