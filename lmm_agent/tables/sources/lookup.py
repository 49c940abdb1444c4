"""Asking a database for the texts that its sample lacks. What is sought is always a bound value."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from sqlglot import exp

from lmm_agent.core import limits
from lmm_agent.tables.catalogue import TableSchema
from lmm_agent.tables.sources.database import table_at

Test = Callable[[exp.Column, list[exp.Placeholder]], exp.Expr]


def equal_to(table: TableSchema, column: str, texts: Iterable[str]) -> list[str] | None:
    """Those of the texts that the column has. An index can serve this."""
    return _texts(table, column, texts, lambda cell, values: cell.isin(*values))


def containing(
    table: TableSchema, column: str, pieces: Iterable[str], *, needs_all: bool
) -> list[str] | None:
    """The column's texts that have any or all of the pieces, in any case. None if too many do."""

    def test(cell: exp.Column, values: list[exp.Placeholder]) -> exp.Expr:
        likes = (exp.Like(this=exp.Lower(this=cell.copy()), expression=value) for value in values)
        escaped = (exp.Escape(this=like, expression=exp.Literal.string("!")) for like in likes)
        return (exp.and_ if needs_all else exp.or_)(*escaped)

    plain = (p.lower().replace("!", "!!").replace("%", "!%").replace("_", "!_") for p in pieces)
    return _texts(table, column, (f"%{piece}%" for piece in plain), test)


def _texts(table: TableSchema, column: str, sought: Iterable[str], test: Test) -> list[str] | None:
    values = {f"v{at}": text for at, text in enumerate(sorted(set(sought)))}
    cell = exp.column(column, "t", quoted=True)
    query = exp.select(cell.copy()).distinct().from_(table_at(table.path, "t"))
    query = query.where(test(cell, [exp.Placeholder(this=name) for name in values]))
    rows = table.source.run(query.limit(limits.MAX_LOOKED_UP + 1), values)
    return sorted(str(text) for (text,) in rows) if len(rows) <= limits.MAX_LOOKED_UP else None
