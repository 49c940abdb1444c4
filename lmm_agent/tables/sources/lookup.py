"""Asking a database for the texts that its sample lacks. What is sought is always a bound value."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

from sqlglot import exp

from lmm_agent.core import limits
from lmm_agent.tables.catalogue import TableSchema, table_at
from lmm_agent.tables.sources.located import Located, note

Test = Callable[[exp.Column, list[exp.Placeholder]], exp.Expr]

_MOST_LOCATED = 5_000  # rows
_SECONDS_PER_KEY = 1e-4  # to write into a query; after a quicker look-up, keys would save nothing


def equal_to(table: TableSchema, column: str, texts: Iterable[str]) -> list[str] | None:
    """Those of the texts that the column has. An index can serve this.

    If their rows are few, the keys of those are noted for the query that follows.
    """

    def test(cell: exp.Column, values: list[exp.Placeholder]) -> exp.Expr:
        return cell.isin(*values)

    texts = list(texts)
    note(table.source, table.path, column, None)
    if len(table.primary_key) == 1 and (key := table.primary_key[0]) != column:
        (query, values), started = _query(table, column, texts, test), time.monotonic()
        query = query.select(exp.column(key, "t", quoted=True)).limit(_MOST_LOCATED + 1)
        if len(rows := table.source.run(query, values)) <= _MOST_LOCATED:
            found, keys = frozenset(str(row[0]) for row in rows), tuple(row[1] for row in rows)
            is_slow = time.monotonic() - started >= _SECONDS_PER_KEY * len(keys)
            if is_slow and keys and all(isinstance(each, int | str) for each in keys):
                note(table.source, table.path, column, Located(found, key, keys))
            return sorted(found) if len(found) <= limits.MAX_LOOKED_UP else None
    return _texts(table, column, texts, test)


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
    query, values = _query(table, column, sought, test)
    rows = table.source.run(query.distinct().limit(limits.MAX_LOOKED_UP + 1), values)
    return sorted(str(text) for (text,) in rows) if len(rows) <= limits.MAX_LOOKED_UP else None


def _query(
    table: TableSchema, column: str, sought: Iterable[str], test: Test
) -> tuple[exp.Select, dict[str, str]]:
    values = {f"v{at}": text for at, text in enumerate(sorted(set(sought)))}
    cell = exp.column(column, "t", quoted=True)
    query = exp.select(cell.copy()).from_(table_at(table.path, "t"))
    return query.where(test(cell, [exp.Placeholder(this=name) for name in values])), values
