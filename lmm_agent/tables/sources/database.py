"""A database as a source: it runs each query itself, within a time limit and a row limit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from lmm_agent.core import limits
from lmm_agent.tables.catalogue import table_at
from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.sources.connector import Connector, DeclaredColumn, Path, UnreachableError

if TYPE_CHECKING:
    from sqlglot import exp

_ROWID = "rowid"


class DatabaseSource:
    """The database that is called ``name``, with the ``fields`` of each table by its path."""

    def __init__(
        self, name: str, connector: Connector, fields: Mapping[Path, Sequence[DeclaredColumn]]
    ) -> None:
        self.dialect = connector.dialect
        self._name, self._connector, self._fields = name, connector, fields

    def sql(self, query: exp.Query) -> str:
        return self._through_readings(query).sql(self.dialect)

    def run(self, query: exp.Query, values: Mapping[str, Cell]) -> Sequence[tuple[Any, ...]]:
        from lmm_agent.tables.sources.located import narrowed

        query, values = narrowed(self, query, values)
        most, query = limits.MAX_QUERY_ROWS, self._through_readings(query)
        limit = query.args.get("limit")
        if limit is None or (limit.expression.is_int and limit.expression.to_py() > most):
            query = query.limit(most + 1, copy=False)
        try:
            rows = self._connector.fetch(query, values, limits.MAX_QUERY_SECONDS)
        except UnreachableError as error:
            raise UnreachableError(f"Cannot open {self._name}: {error}.") from None
        if len(rows) > most:
            raise QueryError(f"The result has more than {most:,} rows. Ask for fewer of them.")
        return rows

    def _through_readings(self, query: exp.Query) -> exp.Query:
        """A copy in which a table is a subquery, if a column of it that is used has a reading."""
        from sqlglot import exp

        query = query.copy()
        _mend(query, self.dialect)
        named = {(column.table, column.name) for column in query.find_all(exp.Column)}
        used = {name for _, name in named}
        has_star = any(select.is_star for select in query.find_all(exp.Select))
        for table in list(query.find_all(exp.Table)):
            path = tuple(part.name for part in table.parts)
            fields = [f for f in self._fields.get(path, ()) if has_star or f.name in used]
            if any(field.reading for field in fields):
                if (table.alias_or_name, _ROWID) in named and _ROWID not in {
                    f.name for f in fields
                }:
                    fields.append(DeclaredColumn(_ROWID, Kind.INTEGER))
                alias = table.args.get("alias") or exp.TableAlias(this=table.this.copy())
                table.replace(exp.Subquery(this=select(path, fields, self.dialect), alias=alias))
        return query


def _mend(query: exp.Query, dialect: str) -> None:
    """Rewrite what sqlglot would put in words that this database lacks."""
    from sqlglot import exp

    for median in list(query.find_all(exp.Median)) if dialect == "sqlite" else ():
        median.replace(exp.Anonymous(this="MEDIAN", expressions=[median.this]))
    if dialect != "mysql":
        return
    for mean in query.find_all(exp.Avg):  # which it would round to four decimals
        mean.set("this", exp.cast(mean.this, "double"))
    for part in list(query.find_all(exp.Extract)):
        if part.name == "ISODOW":
            part.replace(
                exp.paren(exp.Anonymous(this="WEEKDAY", expressions=[part.expression]) + 1)
            )


def select(path: Path, fields: Sequence[DeclaredColumn], dialect: str) -> exp.Select:
    """The query for these columns of a table, each as it is read."""
    from sqlglot import exp

    outputs = (
        exp.alias_(_parsed(field.reading, dialect), field.name, quoted=True)
        if field.reading
        else exp.column(field.name, quoted=True)
        for field in fields
    )
    return exp.select(*outputs).from_(table_at(path), copy=False)


@lru_cache(maxsize=1024)
def _parsed(sql: str, dialect: str) -> exp.Expr:
    from sqlglot import parse_one

    return parse_one(sql, dialect=dialect)
