"""Runs a query: on the bitmaps if it is about one table that is held, and otherwise as SQL."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import count
from typing import Any

from lmm_agent.core.answer import Step
from lmm_agent.tables import query as q
from lmm_agent.tables.column import Cell, Column, Kind
from lmm_agent.tables.describing import describe, heading
from lmm_agent.tables.engine import phrasing
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.caveats import has_summaries, objection
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.fields import calendar_names, part_name
from lmm_agent.tables.engine.run import run
from lmm_agent.tables.engine.wording import say
from lmm_agent.tables.planning import to_workflow
from lmm_agent.tables.table import Table

ROWS_IN_TRACE = 10

_KINDS = (
    (bool, Kind.BOOLEAN),
    (int, Kind.INTEGER),
    (int | float, Kind.NUMBER),
    (datetime, Kind.DATETIME),
    (date, Kind.DATE),
)


@dataclass(frozen=True, slots=True)
class QueryResult:
    """A query's rows, with ``text`` for people. ``matched`` counts the rows behind it, if known."""

    table: Table
    text: str
    reading: str
    trace: tuple[Step, ...]
    matched: int | None = None

    @property
    def value(self) -> Cell:
        """The cell of a table that has only one, and otherwise None."""
        return self.table.rows[0][0] if len(self.table) == len(self.table.columns) == 1 else None

    @property
    def is_empty(self) -> bool:
        return not any(column.present.any() for column in self.table.columns)


def execute(query: q.Query) -> QueryResult:
    """Run a query. One that cannot run, or whose total would count twice, is a ``QueryError``."""
    workflow = to_workflow(query)
    return on_bitmaps(_table(query), workflow) if workflow else in_sql(query)


def profile(query: q.Query) -> QueryResult:
    """What stands out in the rows that a query's conditions pick."""
    workflow = to_workflow(
        q.Query((q.Aggregate("count", q.fields_of(query.outputs)[0]),), query.where)
    )
    if workflow is None:
        raise QueryError(
            "Only the rows of one file or frame can be summed up so. Ask for a figure."
        )
    return on_bitmaps(_table(query), wf.Workflow(wf.Profile(), workflow.where))


def on_bitmaps(table: Table, workflow: wf.Workflow) -> QueryResult:
    result = run(table, workflow)
    if reason := objection(result):
        raise QueryError(reason)
    reading, matched = phrasing.describe(workflow, result.inner), len(result.rows)
    query = {"table": table.name, "source": table.source, "ikl": result.ikl, "reading": reading}
    rows = {"count": matched, "header": table.header, "rows": [*result.behind(ROWS_IN_TRACE).rows]}
    trace = (
        Step("query", f"{table.name}: {result.ikl}", query),
        Step("rows", f"{matched:,} of {len(table):,} rows", rows),
    )
    return QueryResult(result.table, phrasing.phrase(result), reading, trace, matched)


def in_sql(query: q.Query) -> QueryResult:
    from lmm_agent.tables.sql import to_sql

    expression, values = to_sql(query)
    schema, reading = q.fields_of(query, deep=True)[0].node.table, describe(query)
    doubts = _doubts(query)
    rows = schema.source.run(expression, values)
    columns: dict[str, Column] = {}
    for at, term in enumerate(query.outputs):
        names = _names(term)
        name = next(name for name in names if name not in columns)
        columns[name] = _column(name, term, [row[at] for row in rows])
    table = Table.from_columns(columns.values(), name=schema.name)
    finding = phrasing.finding(table, [not isinstance(term, q.Field) for term in query.outputs])
    text = f"{finding or say('answer.nothing')}\n{say('answer.reading', reading=reading)}"
    text = " ".join([text, *doubts])
    sql = schema.source.sql(expression)
    data = {"table": schema.name, "source": schema.sample.source, "reading": reading}
    return QueryResult(
        table, text, reading, (Step("query", sql, data | {"sql": sql, "values": values}),)
    )


def _doubts(query: q.Query) -> list[str]:
    """What is doubtful about the columns that are read. Cells that may be wrong stop the query."""
    fields = (field for field in q.fields_of(query, deep=True) if field.column)
    columns = dict.fromkeys(field.node.table.sample.column(field.column) for field in fields)
    for column in columns:
        if column.problem or (column.unsure is not None and column.unsure.any()):
            raise QueryError(column.problem or column.doubt)
    for part in q.parts_of(query, deep=True):
        if isinstance(part, q.Aggregate) and part.function == "sum":
            for field in q.fields_of(part):
                _refuse_summaries(field)
    return [column.doubt for column in columns if column.doubt]


def _refuse_summaries(field: q.Field) -> None:
    """Rows that sum up others would count twice, and SQL cannot say whether they were chosen."""
    if field.node.table.is_held and has_summaries(table := field.node.table.sample):
        raise QueryError(say("answer.has_summaries", table=table.name))


def _table(query: q.Query) -> Table:
    return q.fields_of(query, deep=True)[0].node.table.sample


def _names(term: q.Term) -> Any:
    name = heading(term)
    yield name
    if isinstance(term, q.Field):
        yield f"{term.node.table.name} {name}"
    yield from (f"{name} {number}" for number in count(2))


def _column(name: str, term: q.Term, cells: Sequence[Any]) -> Column:
    """The cells as a typed column. Each database has types of its own for numbers and dates."""
    is_cell = isinstance(term, q.Aggregate) and term.function in ("min", "max")
    field = term.of if isinstance(term, q.Aggregate) and is_cell else term
    cells = [_number(cell) if isinstance(cell, Decimal) else cell for cell in cells]
    if isinstance(field, q.Field) and field.part not in ("", "number"):
        part: Any = field.part
        if part == "year_month" or calendar_names(part):
            cells = [cell and part_name(part, cell) for cell in cells]
    elif isinstance(field, q.Field) and not field.part:
        kind = field.node.table.sample.column(field.column).kind
        cells = [cell if cell is None else _as(kind, cell) for cell in cells]
    filled = [cell for cell in cells if cell is not None]
    for python_type, kind in _KINDS:
        if filled and all(isinstance(cell, python_type) for cell in filled):
            return Column.of(name, kind, cells, unit=_unit(term))
    return Column.of(name, Kind.TEXT, (cell if cell is None else str(cell) for cell in cells))


def _number(cell: Decimal) -> int | float:
    return int(cell) if cell.is_finite() and cell.as_tuple().exponent == 0 else float(cell)


def _as(kind: Kind, cell: Any) -> Any:
    if kind.is_temporal and isinstance(cell, str):
        try:
            cell = datetime.fromisoformat(cell)
        except ValueError:
            return cell
    if isinstance(cell, datetime):
        return cell.date() if kind is Kind.DATE else cell.replace(tzinfo=None)
    return bool(cell) if kind is Kind.BOOLEAN and cell in (0, 1) else cell


def _unit(term: q.Term) -> str:
    if isinstance(term, q.Share) or getattr(term, "operation", "") in ("percent", "change"):
        return "%"
    field = term.of if isinstance(term, q.Aggregate) and "count" not in term.function else term
    is_plain = isinstance(field, q.Field) and field.column and not field.part
    return field.node.table.sample.column(field.column).unit if is_plain else ""  # type: ignore[union-attr]
