"""What a figure's reader must know about the rows and cells that went into it."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.bitmaps import Rows, from_mask
from lmm_agent.tables.engine.result import Result
from lmm_agent.tables.engine.wording import say
from lmm_agent.tables.reading.nesting import find_parents
from lmm_agent.tables.reading.totals import find_totals
from lmm_agent.tables.reading.type_inference import notes_on
from lmm_agent.tables.table import Table


@dataclass(frozen=True, slots=True)
class _Summaries:
    """The rows that are ``called`` totals, and the ``parents`` whose figures sum other rows'."""

    called: Rows
    parents: Rows


_ROLES_OF_COLUMNS = ("field", "column", "key", "of", "outputs", "group_by", "down", "across")

_summaries: WeakKeyDictionary[Table, _Summaries] = WeakKeyDictionary()


def caveats(result: Result) -> list[str]:
    """Sentences on totals among the rows, and on how the cells that were added up were read."""
    parts = list(wf.parts_of(result.workflow.program))
    doubts = [column.doubt for column in _doubted(result)]
    if not any(isinstance(part, wf.Measure | wf.Order) for part in parts):
        return doubts
    table, notes = result.source, []
    summaries = _summaries_of(table)
    for kind, rows in (("called_total", summaries.called), ("parents", summaries.parents)):
        if 0 < len(among := rows & result.rows) < len(result.rows):
            notes.append(say(f"answer.{kind}", len(among), row=_name(table, among.min())))
    fields = (p.field for p in parts if isinstance(p, wf.Aggregate) and "count" not in p.function)
    names = {getattr(field, "column", str(field)) for field in fields}
    read = notes_on(table.notes, names, blanks=bool(names and result.gaps))
    return notes + doubts + [note for note in read if not any(note in doubt for doubt in doubts)]


def has_summaries(table: Table) -> bool:
    """Whether some of a table's rows are the sums of others."""
    return bool(_summaries_of(table).parents)


def objection(result: Result) -> str:
    """Why the result must not be given as an answer, or ""."""
    return _rests_on_unsure_cells(result) or _counted_twice(result)


def _rests_on_unsure_cells(result: Result) -> str:
    """A cell that may be wrong counts if its row was chosen. Any other is only mentioned."""
    for column in _doubted(result):
        if column.unsure is not None and from_mask(column.unsure) & result.rows:
            return column.doubt
    return ""


def _doubted(result: Result) -> list[Column]:
    """The columns that the workflow names and that have a doubt."""
    if not (doubted := [column for column in result.source.columns if column.doubt]):
        return []
    names: set[object] = set()
    for part in wf.parts_of(result.workflow):
        for role in _ROLES_OF_COLUMNS:
            named = getattr(part, role, ())
            names.update(
                n for n in (named if isinstance(named, tuple) else [named]) if isinstance(n, str)
            )
    return [column for column in doubted if column.name in names]


def _counted_twice(result: Result) -> str:
    """Why the result is no total, if it adds rows to the rows that sum them up. Otherwise ""."""
    table, program = result.source, result.workflow.program
    if not any(getattr(part, "function", "") == "sum" for part in wf.parts_of(program)):
        return ""
    keys = (key for key in getattr(program, "group_by", ()) if isinstance(key, str))
    among = _summaries_of(table).parents & result.rows
    if not 0 < len(among) < len(result.rows) or any(table.column(k).labels for k in keys):
        return ""
    return say("answer.counted_twice", row=_name(table, among.min()), table=table.name)


def _summaries_of(table: Table) -> _Summaries:
    if table not in _summaries:
        called = np.zeros(len(table), dtype=bool)
        for rows in find_totals(table.columns):
            called[rows] = True
        parents = find_parents(table.columns) & ~called
        _summaries[table] = _Summaries(from_mask(called), from_mask(parents))
    return _summaries[table]


def _name(table: Table, row: int) -> str:
    cells = (column.plain([row])[0] for column in table.columns if column.kind is Kind.TEXT)
    return " ".join([str(cell) for cell in cells if cell is not None][:2])
