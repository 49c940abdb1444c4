"""A bounded sample of a database's table, and what its columns turn out to hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from sqlglot import exp

from lmm_agent.core import limits
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.reading.cells import means_empty
from lmm_agent.tables.sources.connector import (
    Connector,
    DeclaredColumn,
    DeclaredTable,
    UnreachableError,
)
from lmm_agent.tables.sources.database import select

_LONGEST_TEXT = 200
"""A longer text is prose, which no question spells out. The sample has its start."""
_MOST_MISFITS = 50

_NUMERAL = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?")
_PLAIN_MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")

_MISFITS = {
    Kind.BOOLEAN: "{0} NOT IN (0, 1)",
    Kind.INTEGER: "TYPEOF({0}) NOT IN ('integer', 'null')",
    Kind.NUMBER: "TYPEOF({0}) IN ('text', 'blob')",
    Kind.DATE: "{0} IS NOT DATE({0})",
    Kind.DATETIME: "{0} IS NOT DATETIME({0})",
    Kind.TEXT: "CAST({0} AS NUMERIC) <> {0}",
}
"""SQLite's test for a cell of another kind than the sample's. For text, that is: no numeral."""


@dataclass(frozen=True, slots=True)
class Sampled:
    """A column's sample. If ``texts`` is None, it may have texts that the sample lacks."""

    field: DeclaredColumn
    column: Column
    texts: tuple[str, ...] | None = ()


def sample(connector: Connector, relation: DeclaredTable) -> tuple[list[Sampled], bool]:
    """The columns that can be asked about, and whether the sample has every row."""
    fields = [field for field in relation.fields if field.kind is not None]
    if not fields:
        raise QueryError("It has no column that can be read.")
    most = limits.MAX_SAMPLE_ROWS
    query = select(relation.path, [_shortened(f, connector) for f in fields], connector.dialect)
    rows = connector.fetch(query.limit(most + 1), {}, limits.MAX_QUERY_SECONDS)
    sampler = _Sampler(connector, relation, is_complete=len(rows) <= most)
    found = (sampler.column(f, [row[at] for row in rows[:most]]) for at, f in enumerate(fields))
    return [each for each in found if each is not None], sampler.is_complete


@dataclass(frozen=True, slots=True)
class _Sampler:
    connector: Connector
    relation: DeclaredTable
    is_complete: bool

    def column(self, field: DeclaredColumn, cells: list[Any]) -> Sampled | None:
        known: set[Any] = set(cells) - {None}
        if any(isinstance(cell, bytes) for cell in known):
            return None
        is_loose = self.connector.dialect == "sqlite"  # where any cell may be of any type
        kind = _kind_of(known, field) if is_loose else field.kind or Kind.TEXT
        is_whole = self.is_complete
        if not is_whole and kind is Kind.TEXT and len(known) * 2 <= len(cells):
            others = self._distinct(field, limits.MAX_SAMPLE_ROWS)
            is_whole = others is not None and len(others) <= limits.MAX_SAMPLE_ROWS
            known.update(others if others and is_whole else ())
        is_checked = is_whole
        if is_loose and not is_whole and (kind is not Kind.TEXT or _are_numerals(known)):
            misfits = self._distinct(field, _MOST_MISFITS, _MISFITS[kind])
            is_checked = misfits is not None
            known.update(misfits or ())
        if is_loose:
            kind = _kind_of(known, field) if is_checked else Kind.TEXT
        return self._typed(field, kind, cells, known, is_whole=is_whole, is_checked=is_checked)

    def _typed(
        self,
        field: DeclaredColumn,
        kind: Kind,
        cells: list[Any],
        known: set[Any],
        *,
        is_whole: bool,
        is_checked: bool,
    ) -> Sampled:
        has_numerals = kind is Kind.TEXT and is_checked and _are_numerals(known)
        blanks = known & {""} if kind is Kind.TEXT and not has_numerals else _blanks(known)
        filled = known - blanks
        reading = _reading(field, kind, filled, blanks, self.connector.dialect)
        field = DeclaredColumn(field.name, kind, reading)
        plain = [None if cell is None or cell in blanks else _plain(cell, kind) for cell in cells]
        try:
            column = Column.of(field.name, kind, plain)
        except OverflowError:
            column = Column.of(field.name, Kind.NUMBER, plain)
        if kind is not Kind.TEXT:
            return Sampled(field, column)
        if has_numerals:
            column = replace(column, view=_numbers(field.name, plain, filled))
        texts = {_plain(cell, kind) for cell in filled}
        if not is_whole or any(len(text) > _LONGEST_TEXT for text in texts):
            return Sampled(field, column, None)
        return Sampled(field, column, tuple(sorted(texts.difference(column.labels))))

    def _distinct(self, field: DeclaredColumn, most: int, condition: str = "") -> list[Any] | None:
        """Up to one more than ``most`` of the column's values, or None if that takes too long."""
        dialect, name = self.connector.dialect, exp.column(field.name, quoted=True)
        query = select(self.relation.path, [_shortened(field, self.connector)], dialect)
        query = query.distinct().where(name.is_(exp.null()).not_()).limit(most + 1)
        if condition:
            query = query.where(condition.format(name.sql(dialect)), dialect=dialect)
        try:
            return [cell for (cell,) in self.connector.fetch(query, {}, limits.MAX_QUERY_SECONDS)]
        except UnreachableError:
            raise
        except QueryError:
            return None


def _shortened(field: DeclaredColumn, connector: Connector) -> DeclaredColumn:
    if field.kind is not Kind.TEXT:
        return field
    cell = field.reading or exp.column(field.name, quoted=True).sql(connector.dialect)
    start = f"SUBSTRING({cell}, 1, {_LONGEST_TEXT + 1})"
    if connector.dialect == "sqlite":  # a number stays one
        start = f"CASE WHEN LENGTH({cell}) > {_LONGEST_TEXT} THEN {start} ELSE {cell} END"
    return replace(field, reading=start)


def _kind_of(cells: set[Any], field: DeclaredColumn) -> Kind:
    """The kind of a column of SQLite that has these cells."""
    filled = cells - _blanks(cells)
    if not filled:
        return field.kind or Kind.TEXT
    if all(isinstance(cell, int | float) for cell in filled):
        if field.kind is Kind.BOOLEAN and filled <= {0, 1}:
            return Kind.BOOLEAN
        is_whole = field.kind is not Kind.NUMBER and all(isinstance(c, int) for c in filled)
        return Kind.INTEGER if is_whole else Kind.NUMBER
    if all(map(_is_moment, filled)):
        return (
            Kind.DATE if all(len(cell) == len("YYYY-MM-DD") for cell in filled) else Kind.DATETIME
        )
    return Kind.TEXT


def _reading(
    field: DeclaredColumn,
    kind: Kind,
    filled: Collection[Any],
    blanks: Collection[str],
    dialect: str,
) -> str:
    """SQL that gives every cell in one form, and NULL for those that stand for none."""
    name = exp.column(field.name, quoted=True).sql(dialect)
    sql = field.reading or name
    for blank in sorted(blanks):
        sql = f"NULLIF({sql}, {exp.Literal.string(blank).sql(dialect)})"
    if dialect == "sqlite":
        if kind is Kind.DATETIME and not all(map(_PLAIN_MOMENT.fullmatch, filled)):
            sql = f"DATETIME(SUBSTRING(RTRIM({sql}, 'Z'), 1, 19))"  # the time as it is written
        elif kind is Kind.TEXT and not all(isinstance(cell, str) for cell in filled):
            sql = f"CAST({sql} AS TEXT)"
    return "" if sql == name else sql


def _plain(cell: Any, kind: Kind) -> Any:
    if kind.is_temporal and isinstance(cell, str):
        cell = (date if kind is Kind.DATE else datetime).fromisoformat(cell)
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None)
    return str(cell) if kind is Kind.TEXT else cell


def _numbers(name: str, texts: Sequence[str | None], filled: Collection[Any]) -> Column:
    if any("." in str(cell) for cell in filled):
        return Column.of(name, Kind.NUMBER, (text and float(text) for text in texts))
    return Column.of(name, Kind.INTEGER, (text and int(text) for text in texts))


def _blanks(cells: set[Any]) -> set[str]:
    return {cell for cell in cells if isinstance(cell, str) and means_empty(cell.strip())}


def _are_numerals(cells: set[Any]) -> bool:
    filled = cells - _blanks(cells)
    return bool(filled) and all(_NUMERAL.fullmatch(str(cell)) for cell in filled)


def _is_moment(cell: object) -> bool:
    if not isinstance(cell, str) or not _MOMENT.fullmatch(cell):
        return False
    try:
        datetime.fromisoformat(cell)
    except ValueError:
        return False
    return True
