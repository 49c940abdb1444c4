"""What the query tools send to a language model: plain data, of bounded size."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from lmm_agent.core.plain import plain_data
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine import ikl
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.errors import QueryError, unknown
from lmm_agent.tables.engine.index import index_of
from lmm_agent.tables.engine.phrasing import remarks
from lmm_agent.tables.engine.result import Result
from lmm_agent.tables.engine.run import run
from lmm_agent.tables.engine.specification import Json, from_json
from lmm_agent.tables.table import Table

MAX_ROWS = 100
MAX_CELL_CHARS = 300
MAX_LIST_CHARS = 12_000
"""A list ends before it grows past this, and the reply says how many entries there are in all."""

_EXAMPLES = 3


def choose(tables: Sequence[Table], name: str | None) -> Table:
    """The table with this name or source. If there is only one, it needs no naming."""
    if not tables:
        raise QueryError("There are no tables. Ingest a CSV file or a workbook first.")
    found = [
        t for t in tables if not name or name.casefold() in (t.name.casefold(), t.source.casefold())
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        raise unknown(f'No table "{name}"', str(name), [table.name for table in tables])
    names = ", ".join(_label(table, tables) for table in found[:MAX_ROWS])
    raise QueryError(f'Set "table" to one of: {names}.')


def facets(tables: Sequence[Table], name: str | None) -> dict[str, Any]:
    """The columns of one table or, if several could be meant, their names."""
    if not name and len(tables) > 1:
        entries = ({"table": _label(t, tables), "rows": len(t), "facets": t.header} for t in tables)
        return {"table_count": len(tables), "tables": _capped(entries)}
    table = choose(tables, name)
    return {
        "table": table.name,
        "rows": len(table),
        "facet_count": len(table.columns),
        "facets": _capped(_facet(table, column) for column in table.columns),
    }


def values(table: Table, facet: str, containing: str, limit: int) -> dict[str, Any]:
    """A facet's commonest values, with the number of rows of each."""
    column = index_of(table).column(facet).name
    where = wf.Matches(column, "contains", containing) if containing else wf.EVERY_ROW
    distinct = run(table, wf.Workflow(wf.Select((wf.Aggregate("count_distinct", column),)), where))
    rows = run(table, wf.Workflow(wf.Breakdown(column, limit), where)).table.rows
    entries = ({"value": value, "rows": count} for value, count in rows)
    return {"facet": column, "distinct": distinct.value, "values": _capped(entries)}


def query(table: Table, text: str, limit: int) -> dict[str, Any]:
    """How many rows an IKL query selects, and the first of them."""
    result = run(table, wf.Workflow(wf.Select(limit=0), ikl.parse(table, text)))
    rows = _capped(result.behind(limit).rows)
    reading = remarks(result, result.workflow.where)
    return {
        "count": len(result.rows),
        "header": list(table.header),
        "rows": rows,
        "remarks": reading,
    }


def workflow(table: Table, specification: Json) -> dict[str, Any]:
    """The result of a workflow in JSON, with how it was read."""
    result = run(table, from_json(table, specification))
    return {
        "header": list(result.table.header),
        "rows": _capped(islice(result.table.rows, MAX_ROWS)),
        "row_count": len(result.table),
        "remarks": remarks(result),
        "ikl": result.ikl,
        **_findings(result),
    }


def _findings(result: Result) -> dict[str, Any]:
    report = result.profile
    return {} if report is None else {"findings": _capped((*report.contrasts, *report.patterns))}


def _label(table: Table, tables: Sequence[Table]) -> str:
    shared = sum(other.name.casefold() == table.name.casefold() for other in tables) > 1
    return table.source if shared and table.source else table.name


def _facet(table: Table, column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"facet": column.name, "kind": column.kind.value}
    if column.problem:
        return entry | {"problem": column.problem}
    facet = index_of(table).facet(column.name)
    entry |= {"distinct": int((facet.counts[:-1] > 0).sum()), "empty": len(facet.empty)}
    if column.kind in (Kind.TEXT, Kind.BOOLEAN):
        commonest = (-facet.counts[:-1]).argsort(kind="stable")[: min(_EXAMPLES, entry["distinct"])]
        entry["examples"] = column.plain(facet.examples[commonest])
    elif facet.size:
        entry["range"] = column.plain(facet.examples[[0, facet.size - 1]])
    return entry | ({"unit": column.unit} if column.unit else {})


def _capped(entries: Iterable[Any]) -> list[Any]:
    kept, room = [], MAX_LIST_CHARS
    for entry in entries:
        kept.append(_shortened(plain_data(entry)))
        room -= len(json.dumps(kept[-1], ensure_ascii=False))
        if room < 0:
            return kept[:-1] or kept
    return kept


def _shortened(data: Any) -> Any:
    if isinstance(data, list):
        return [_shortened(item) for item in data]
    if isinstance(data, dict):
        return {key: _shortened(item) for key, item in data.items()}
    too_long = isinstance(data, str) and len(data) > MAX_CELL_CHARS
    return f"{data[:MAX_CELL_CHARS]}…" if too_long else data
