"""A catalogue, restricted to one caller's rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.catalogue import Catalogue, Source, TableSchema
from lmm_agent.tables.column import Cell, Column, Kind
from lmm_agent.tables.ownership.rules import OwnerRule, Owners, as_cell, rules_of
from lmm_agent.tables.sources.held import HeldSource
from lmm_agent.tables.table import Table


def seen_by(catalogue: Catalogue, owners: Owners, caller: str) -> Catalogue:
    """The catalogue with only the caller's rows in each table that has an owner."""
    rules, hidden = rules_of(catalogue, owners)
    own_rows: dict[TableSchema, Table] = {}
    for table, rule in rules.items():  # parents come first
        sample = _as_spelt(table.sample, _owning_columns(table, rules))
        own_rows[table] = _cut(sample, _own_rows(sample, rule, caller, own_rows))
    shown = [table for table in catalogue.tables if table not in hidden]
    seen: dict[TableSchema, TableSchema] = {}
    for whole in dict.fromkeys(table.source for table in shown):
        tables = [table for table in shown if table.source is whole]
        samples = [own_rows.get(table, table.sample) for table in tables]
        source: Source
        if tables[0].is_held:
            source = held = HeldSource(samples)
            paths = [table.path for table in held.tables]
        else:
            from lmm_agent.tables.ownership.database import OwnedSource

            source, paths = OwnedSource(whole, tables, rules, caller), [t.path for t in tables]
        for table, sample, path in zip(tables, samples, paths, strict=True):
            own = replace(table, sample=sample, source=source, path=path)
            seen[table] = _as_owned(own, _is_whole(table, rules)) if table in rules else own
    keys = (key for key in catalogue.keys if key.child in seen and key.parent in seen)
    return Catalogue(
        tuple(seen[table] for table in shown),
        tuple(replace(key, child=seen[key.child], parent=seen[key.parent]) for key in keys),
    )


def _owning_columns(table: TableSchema, rules: Mapping[TableSchema, OwnerRule]) -> set[str | None]:
    """Those that say whose its own rows are, or whose another table's are."""
    keys = [key for rule in rules.values() for key in rule.keys]
    own = (name for key in keys if key.child is table for name in key.columns)
    referred = (name for key in keys if key.parent is table for name in key.parent_columns)
    return {rules[table].column, *own, *referred}


def _as_spelt(table: Table, names: set[str | None]) -> Table:
    """With these columns as they were spelt: "Ann" and "ann" may be two people."""
    columns = (
        replace(c, values=c.spellings.values, labels=c.spellings.labels)
        if c.name in names and c.spellings is not None
        else c
        for c in table.columns
    )
    return Table.from_columns(
        columns, name=table.name, synonyms=table.synonyms, source=table.source
    )


def _own_rows(
    table: Table, rule: OwnerRule, caller: str, parents: Mapping[TableSchema, Table]
) -> NDArray[np.bool_]:
    mask = np.ones(len(table), dtype=bool)
    if rule.column is not None:
        column = table.column(rule.column)
        mask &= _among(column, {as_cell(column, caller)})
    for key in rule.keys:
        theirs = (parents[key.parent].column(name).plain() for name in key.parent_columns)
        allowed = set(zip(*theirs, strict=True))
        columns = [table.column(name) for name in key.columns]
        for at, column in enumerate(columns):
            mask &= _among(column, {cells[at] for cells in allowed})
        rows = zip(*(column.plain(mask) for column in columns), strict=True)
        mask[mask.copy()] = [row in allowed for row in rows]
    return mask


def _among(column: Column, cells: set[Cell]) -> NDArray[np.bool_]:
    if column.kind is Kind.TEXT:
        wanted = [code for code, label in enumerate(column.labels) if label in cells]
    elif column.kind is Kind.INTEGER:
        wanted = [cell for cell in cells if isinstance(cell, int)]
    else:
        return np.array([cell is not None and cell in cells for cell in column.plain()], dtype=bool)
    return np.isin(column.values, wanted) & column.present


def _cut(table: Table, rows: NDArray[np.bool_]) -> Table:
    """These rows alone. Notes are left behind, since they quote cells."""
    columns = (_bare(column.take(rows)) for column in table.columns)
    return Table.from_columns(
        columns, name=table.name, synonyms=table.synonyms, source=table.source
    )


def _bare(column: Column) -> Column:
    """The column without the texts of other rows, which ``take`` keeps."""
    if column.kind is Kind.TEXT:
        own = Column.of(column.name, Kind.TEXT, column.plain())
        column = replace(column, values=own.values, labels=own.labels)
    return replace(
        column,
        view=None if column.view is None else _bare(column.view),
        spellings=None,
        problem=column.problem and f'The cells of "{column.name}" can be read in two ways.',
        doubt=column.doubt and f'Some cells of "{column.name}" were read on an assumption.',
    )


def _is_whole(table: TableSchema, rules: Mapping[TableSchema, OwnerRule]) -> bool:
    return table.is_complete and all(_is_whole(key.parent, rules) for key in rules[table].keys)


def _as_owned(table: TableSchema, is_whole: bool) -> TableSchema:
    texts = (c.name for c in table.sample.columns if c.kind is Kind.TEXT and not is_whole)
    return replace(table, values={}, partial=frozenset(texts), is_complete=is_whole, is_own=True)
