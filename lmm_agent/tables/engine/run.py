"""Running a workflow on a table."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import assert_never

from lmm_agent.tables.column import Column
from lmm_agent.tables.engine import exploring
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.arithmetic import combine
from lmm_agent.tables.engine.bitmaps import Rows
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.filtering import Evaluator, only
from lmm_agent.tables.engine.ikl_writing import write
from lmm_agent.tables.engine.index import index_of
from lmm_agent.tables.engine.profiler import profile
from lmm_agent.tables.engine.result import Result
from lmm_agent.tables.engine.selecting import Projection, select
from lmm_agent.tables.engine.wording import describe, heading
from lmm_agent.tables.table import Table

__all__ = ["QueryError", "Result", "run"]


def run(table: Table, workflow: wf.Workflow) -> Result:
    """Run a workflow. One that does not fit the table is a ``QueryError``, which says why.

    A value that no cell holds is no error here: it selects no rows.
    """
    scope = Evaluator(index_of(table), _inner_values)
    program, condition, report = workflow.program, workflow.where, None
    rows = scope.rows(condition)
    if isinstance(program, wf.Profile):
        report = profile(table, rows, chosen_by=scope.tested)
        output = Projection(report.table.columns)
    else:
        output = _execute(scope, program, rows)
    if isinstance(program, wf.Combine):
        condition = _behind(workflow)
        rows = scope.select(condition).rows
    return Result(
        table=Table.from_columns(_named_apart(output), name=table.name),
        workflow=workflow,
        source=table,
        rows=rows,
        ikl=write(condition, scope.values),
        gaps=scope.gaps(),
        positions=output.positions,
        tied=output.tied,
        inner=scope.sides | scope.inner,
        profile=report,
    )


def _execute(scope: Evaluator, program: wf.Program, rows: Rows) -> Projection:
    index = scope.index
    if (getattr(program, "limit", None) or 0) < 0:
        raise QueryError("A limit cannot be negative.")
    match program:
        case wf.Select():
            return select(scope, program, rows)
        case wf.Combine():
            return Projection([_combine(scope, program, rows)])
        case wf.Breakdown(field, limit):
            scope.note_gaps(index.facet(field), rows)
            return Projection(exploring.breakdown(index.facet(field), heading(field), rows, limit))
        case wf.Crosstab(down, across):
            scope.note_gaps(index.facet(down), rows)
            scope.note_gaps(index.facet(across), rows)
            return Projection(exploring.crosstab(index, program, rows))
        case wf.Rank(column):
            scope.note_gaps(index.facet(column), rows)
            return Projection(exploring.rank(index, program, rows))
        case wf.SClusters():
            return Projection(exploring.s_clusters(index, program, rows))
        case wf.Profile():
            raise QueryError("A profile is not a value, so it cannot stand inside a query.")
    assert_never(program)


def _inner_values(workflow: wf.Workflow, scope: Evaluator) -> tuple[wf.Value, ...]:
    return _distinct(_inner_column(workflow, scope, scope.index.everything))


def _inner_column(workflow: wf.Workflow, scope: Evaluator, within: Rows) -> Column:
    columns = _execute(scope, workflow.program, scope.rows(workflow.where, within)).columns
    if len(columns) != 1:
        raise QueryError(f"One column is needed from {describe(workflow)}, not {len(columns)}.")
    return columns[0]


def _distinct(column: Column) -> tuple[wf.Value, ...]:
    return tuple(cell for cell in dict.fromkeys(column.plain()) if cell is not None)


def _combine(scope: Evaluator, program: wf.Combine, rows: Rows) -> Column:
    sides = (program.left, program.right)
    columns = [_inner_column(side, scope, rows) for side in sides]
    left, right = (column if column.view is None else column.view for column in columns)
    values = only(_distinct(left), program.left), only(_distinct(right), program.right)
    scope.sides.update({side: (value,) for side, value in zip(sides, values, strict=True)})
    return combine(program.operation, *values, unit=left.unit if left.unit == right.unit else "")


def _behind(workflow: wf.Workflow) -> wf.Condition:
    """The condition on the rows that a workflow reads: for two figures, those of either."""
    program = workflow.program
    if not isinstance(program, wf.Combine):
        return workflow.where
    sides = tuple(dict.fromkeys((_behind(program.left), _behind(program.right))))
    parts = (workflow.where, wf.EVERY_ROW if wf.EVERY_ROW in sides else wf.Or(sides))
    return wf.And(tuple(part for part in parts if part != wf.EVERY_ROW))


def _named_apart(output: Projection) -> list[Column]:
    """The columns, with a number after any name that has come before."""
    columns: dict[str, Column] = {}
    for column in output.columns:
        names = (column.name if n == 1 else f"{column.name} {n}" for n in count(1))
        name = next(name for name in names if name not in columns)
        columns[name] = replace(column, name=name)
    return list(columns.values())
