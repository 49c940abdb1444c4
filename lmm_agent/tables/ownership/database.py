"""A database as one caller may see it: a table with an owner becomes a subquery of their rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

from lmm_agent.tables.catalogue import Source, TableSchema, table_at
from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.ownership.rules import OwnerRule, as_cell

_ROWID = "rowid"


class OwnedSource:
    """Runs queries on ``tables`` alone. The caller's name is a bound value."""

    def __init__(
        self,
        source: Source,
        tables: Sequence[TableSchema],
        rules: Mapping[TableSchema, OwnerRule],
        caller: str,
    ) -> None:
        self.dialect = source.dialect
        self._source, self._rules, self._caller = source, rules, caller
        self._tables = {table.path: table for table in tables}

    def sql(self, query: exp.Query) -> str:
        return self._source.sql(self._confined(query, {}))

    def run(self, query: exp.Query, values: Mapping[str, Cell]) -> Sequence[tuple[Any, ...]]:
        bound = dict(values)
        return self._source.run(self._confined(query, bound), bound)

    def _confined(self, query: exp.Query, values: dict[str, Cell]) -> exp.Query:
        query = query.copy()
        numbered = {c.table for c in query.find_all(exp.Column) if c.name == _ROWID}
        named = {(cte.alias,) for cte in query.find_all(exp.CTE)}
        for node in list(query.find_all(exp.Table)):
            path = tuple(part.name for part in node.parts)
            if (table := self._tables.get(path)) is None and path not in named:
                raise QueryError(f'There is no table "{node.name}".')
            if table is not None and table in self._rules:
                rows = self._rows(table, "own", values).select("*")
                if node.alias_or_name in numbered and _ROWID not in table.sample.header:
                    rows = rows.select(exp.alias_(exp.column(_ROWID, "own"), _ROWID))
                alias = node.args.get("alias") or exp.TableAlias(this=node.this.copy())
                node.replace(exp.Subquery(this=rows, alias=alias))
        return query

    def _exactly(self, text: exp.Expr) -> exp.Expr:
        """Past any collation: to MySQL by default, "josé" is "Jose"."""
        plain = exp.cast(text.copy(), "text")
        return plain if self.dialect == "postgres" else exp.Hex(this=plain)

    def _rows(self, table: TableSchema, alias: str, values: dict[str, Cell]) -> exp.Select:
        """The caller's rows of a table, with no outputs yet."""
        column, keys = self._rules[table]
        rows = exp.Select().from_(table_at(table.path, alias))
        if column is not None:
            owner = table.sample.column(column)
            name = f"caller_{owner.kind}"
            values[name] = as_cell(owner, self._caller)
            cell, caller = exp.column(column, alias, quoted=True), exp.Placeholder(this=name)
            rows = rows.where(cell.eq(caller))
            if owner.kind is Kind.TEXT:
                rows = rows.where(self._exactly(cell).eq(self._exactly(caller)))
        for key in keys:
            above = f"{alias}_"
            parent = self._rows(key.parent, above, values).select("1")
            for own, theirs in zip(key.columns, key.parent_columns, strict=True):
                child = exp.column(own, alias, quoted=True)
                parent = parent.where(exp.column(theirs, above, quoted=True).eq(child))
            rows = rows.where(exp.Exists(this=parent))
        return rows
