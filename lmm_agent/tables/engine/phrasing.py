"""A result as an answer for people: the figure, how it was got, and what was left out."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.caveats import caveats
from lmm_agent.tables.engine.result import Gap, Result
from lmm_agent.tables.engine.wording import describe, listing, say, spell
from lmm_agent.tables.table import Table

__all__ = ["describe", "finding", "phrase", "remarks"]

_LISTED = 20


def phrase(result: Result) -> str:
    """The figure or the rows and then, on a line of its own, how the question was read."""
    return f"{_finding(result)}\n{remarks(result)}"


def remarks(result: Result, read_as: wf.Condition | None = None) -> str:
    """How the workflow (or just ``read_as``) was read, its rows, and the empty cells it met."""
    reading = describe(read_as or result.workflow, result.inner)
    notes = [say("answer.reading", reading=reading), _basis(result)]
    if result.tied:
        notes.append(say("answer.tied", result.tied))
    return " ".join([*notes, *map(_gap, result.gaps), *caveats(result)])


def _finding(result: Result) -> str:
    table, program = result.table, result.workflow.program
    if result.profile is not None and result.rows:
        return str(result.profile)
    computed = [_is_computed(program, place) for place in range(len(table.columns))]
    return finding(table, computed) or say(f"answer.{_why_empty(result)}")


def finding(table: Table, computed: list[bool]) -> str:
    """The cells for people, with the ``computed`` columns rounded. "" if there are none."""
    if not any(column.present.any() for column in table.columns):
        return ""
    if len(table.columns) == 1:
        column = table.columns[0]
        cells = [spell(c, column.unit, computed=computed[0]) for c in column.plain(slice(_LISTED))]
        if len(table) > _LISTED:
            cells.append(say("word.more", len(table) - _LISTED))
        return "\n".join(cells) if any("," in cell for cell in cells) else listing(cells)
    if len(table) == 1:
        return "\n".join(
            say("answer.pair", name=column.name, value=spell(cell, column.unit, computed=rounded))
            for column, cell, rounded in zip(table.columns, table.rows[0], computed, strict=True)
        )
    return str(Table.from_columns(map(_rounded, table.columns, computed)))


def _why_empty(result: Result) -> str:
    program = result.workflow.program
    if not result.rows:
        return "nothing"
    if isinstance(program, wf.SClusters):
        return "no_clusters"
    having = isinstance(program, wf.Select) and program.having
    return "no_groups" if having and not len(result.table) else "no_value"


def _is_computed(program: wf.Program, place: int) -> bool:
    """Whether a column of the result holds figures, and not cells of the table."""
    if not isinstance(program, wf.Select):
        return place > 0 or isinstance(program, wf.Combine)
    output = program.outputs[place] if program.outputs else None
    if isinstance(output, wf.Aggregate):
        return output.function not in ("min", "max")
    return isinstance(output, wf.Share)


def _rounded(column: Column, computed: bool) -> Column:
    if not computed or column.kind is not Kind.NUMBER:
        return column
    name = f"{column.name} ({column.unit})" if column.unit else column.name
    values = column.values.copy()
    values[:_LISTED] = [float(spell(v, computed=True).replace(",", "")) for v in values[:_LISTED]]
    return replace(column, values=values, name=name)


def _basis(result: Result) -> str:
    template = "basis_all" if len(result.rows) == len(result.source) else "basis"
    rows = say("word.rows", len(result.source))
    return say(f"answer.{template}", len(result.rows), rows=rows, table=result.source.name)


def _gap(gap: Gap) -> str:
    state = say("answer.unreadable" if gap.lossy else "answer.empty")
    template = "answer.kept" if gap.kept else "answer.left_out"
    return say(template, gap.count, column=gap.column, state=state)
