"""What a workflow gives: a table, and all that is needed to check it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Cell
from lmm_agent.tables.engine.bitmaps import Rows, numbers_of
from lmm_agent.tables.engine.workflow import Value, Workflow
from lmm_agent.tables.table import Table

if TYPE_CHECKING:
    from lmm_agent.tables.engine.profiler import TableProfile


@dataclass(frozen=True, slots=True)
class Gap:
    """Cells of a column that had no value to go by, in rows that might have counted.

    Their rows were left out, unless ``kept``. ``lossy`` is set if numbers or dates were read out
    of text, so that cells which hold something else are among them.
    """

    column: str
    count: int
    kept: bool = False
    lossy: bool = False


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Result:
    """The outcome of running ``workflow`` on ``source``.

    ``rows`` are the places of the source's rows that met the constraints, and ``ikl`` is a query
    that selects them. Where each row of ``table`` is a row of the source, ``positions`` has their
    places, in order. ``tied`` counts rows that the limit cut off although they tie with the last.
    ``inner`` has the values that each workflow within this one gave.
    """

    table: Table
    workflow: Workflow
    source: Table = field(repr=False)
    rows: Rows = field(repr=False)
    ikl: str
    gaps: tuple[Gap, ...] = ()
    positions: NDArray[np.intp] | None = field(default=None, repr=False)
    tied: int = 0
    inner: Mapping[Workflow, tuple[Value, ...]] = field(default_factory=dict, repr=False)
    profile: TableProfile | None = field(default=None, repr=False)

    @property
    def value(self) -> Cell:
        """The cell of a table that has only one, and otherwise None."""
        return self.table.rows[0][0] if len(self.table) == len(self.table.columns) == 1 else None

    @property
    def left_out(self) -> int:
        """How many empty cells were left out."""
        return sum(gap.count for gap in self.gaps if not gap.kept)

    def behind(self, limit: int | None = None) -> Table:
        """The rows that met the constraints, or the first of them."""
        numbers, source = numbers_of(self.rows)[:limit], self.source
        columns = [column.take(numbers) for column in source.columns]
        return Table.from_columns(columns, name=source.name, synonyms=source.synonyms)
