"""Rows that a look-up came upon, so that the query that follows need not scan for them again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass

from sqlglot import exp

from lmm_agent.core.request import Request, current_request
from lmm_agent.tables.catalogue import Source
from lmm_agent.tables.column import Cell
from lmm_agent.tables.sources.connector import Path


@dataclass(frozen=True, slots=True)
class Located:
    """Every row whose column had one of the ``texts`` has one of the ``keys`` under ``key``."""

    texts: frozenset[str]
    key: str
    keys: tuple[int | str, ...]


_Places = Mapping[tuple[Source, Path, str], Located | None]
_located: ContextVar[tuple[Request, _Places] | None] = ContextVar("located", default=None)


def note(source: Source, path: Path, column: str, rows: Located | None) -> None:
    """It holds for the request that is being answered, until the column's next look-up."""
    if (request := current_request.get()) is not None:
        _located.set((request, {**_places(), (source, path, column): rows}))


def narrowed(
    source: Source, query: exp.Query, values: Mapping[str, Cell]
) -> tuple[exp.Query, Mapping[str, Cell]]:
    """The same query, which also gives the keys of the rows wherever it asks for located texts."""
    if not (places := _places()):
        return query, values
    query, bound = query.copy(), dict(values)
    for select in list(query.find_all(exp.Select)):
        for path, cell, names in list(_tests(select)):
            rows = places.get((source, path, cell.name))
            if rows and rows.texts.issuperset(values.get(name) for name in names):
                keys = {f"located{len(bound) + at}": key for at, key in enumerate(rows.keys)}
                key = exp.column(rows.key, cell.args["table"], quoted=True)
                select.where(key.isin(*(exp.Placeholder(this=name) for name in keys)), copy=False)
                bound |= keys
    return query, bound


def _places() -> _Places:
    known = _located.get()
    return known[1] if known and known[0] is current_request.get() else {}


def _tests(select: exp.Select) -> Iterator[tuple[Path, exp.Column, list[str]]]:
    """The tests that every row must pass, of a table's column against some bound values."""
    if (where := select.args.get("where")) is None:
        return
    own = (table for table in select.find_all(exp.Table) if table.parent_select is select)
    paths = {table.alias_or_name: tuple(part.name for part in table.parts) for table in own}
    for test in where.this.flatten() if isinstance(where.this, exp.And) else [where.this]:
        is_listed = isinstance(test, exp.In) and {*map(type, test.expressions)} == {exp.Placeholder}
        if is_listed and isinstance(test.this, exp.Column) and test.this.table in paths:
            yield paths[test.this.table], test.this, [each.name for each in test.expressions]
