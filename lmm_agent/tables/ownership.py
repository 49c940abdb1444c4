"""Whose each row is, and the catalogue as one caller may see it.

A caller's catalogue has no other caller's cell in it, and its sources reach no other caller's row.
So whatever reads it, be it English, IKL or a profile, needs to know nothing of owners.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.tables.catalogue import Catalogue, ForeignKey, Source, TableSchema
from lmm_agent.tables.column import Cell, Column, Kind
from lmm_agent.tables.sources.held import HeldSource
from lmm_agent.tables.table import Table

Owners = Mapping[str, str | None]
"""By a table's folded name, its owner column, or ``None`` if every caller may see all of it."""


class Rule(NamedTuple):
    """A row is a caller's if its ``column`` names them, and each key a row of theirs."""

    column: str | None = None
    keys: tuple[ForeignKey, ...] = ()


def check_owner(catalogue: Catalogue, table: object, column: object) -> str:
    """The table's name as ``Owners`` has it, or a ``UsageError`` if that cannot be its owner."""
    if not isinstance(table, str) or not (column is None or isinstance(column, str)):
        raise UsageError('Name a table and its column, as in set_owner("orders", "customer").')
    named = [t for t in catalogue.tables if t.name.casefold() == table.casefold()]
    if not named:
        hint = did_you_mean(table, (t.name for t in catalogue.tables)) or "Ingest it first."
        raise UsageError(f'There is no table "{table}". {hint}')
    for found in named if column is not None else ():
        if not _can_name(found.sample.column(str(column))):
            raise UsageError(
                f"{found.name}.{column} must hold text or whole numbers to name owners."
            )
    return table.casefold()


def seen_by(catalogue: Catalogue, owners: Owners, caller: str) -> Catalogue:
    """The catalogue with only the caller's rows in each table that has an owner."""
    rules, hidden = _rules(catalogue, owners)
    masks: dict[TableSchema, NDArray[np.bool_]] = {}
    for table, rule in rules.items():  # parents come first
        masks[table] = _own_rows(table, rule, caller, masks)
    shown = [table for table in catalogue.tables if table not in hidden]
    seen: dict[TableSchema, TableSchema] = {}
    for whole in dict.fromkeys(table.source for table in shown):
        tables = [table for table in shown if table.source is whole]
        samples = [_cut(t.sample, masks[t]) if t in masks else t.sample for t in tables]
        source: Source
        if tables[0].is_held:
            source = held = HeldSource(samples)
            paths = [table.path for table in held.tables]
        else:
            from lmm_agent.tables.sources.owned import OwnedSource

            source, paths = OwnedSource(whole, tables, rules, caller), [t.path for t in tables]
        for table, sample, path in zip(tables, samples, paths, strict=True):
            own = replace(table, sample=sample, source=source, path=path)
            seen[table] = _as_owned(own, _is_whole(table, rules)) if table in rules else own
    keys = (key for key in catalogue.keys if key.child in seen and key.parent in seen)
    return Catalogue(
        tuple(seen[table] for table in shown),
        tuple(replace(key, child=seen[key.child], parent=seen[key.parent]) for key in keys),
    )


def as_cell(column: Column, caller: str) -> Cell:
    """What the column holds in the caller's rows, or ``None`` if it can hold no such thing."""
    if column.kind is Kind.TEXT:
        return caller
    is_number = caller.isascii() and caller.isdecimal() and len(caller) < len(str(2**63))
    return int(caller) if is_number and str(int(caller)) == caller else None  # "07" is not 7


def _can_name(column: Column) -> bool:
    return column.kind in (Kind.TEXT, Kind.INTEGER)


def _rules(
    catalogue: Catalogue, owners: Owners
) -> tuple[dict[TableSchema, Rule], set[TableSchema]]:
    """The rule of each table that has one, and the tables that are hidden for want of one."""
    stated = {t: owners[t.name.casefold()] for t in catalogue.tables if t.name.casefold() in owners}
    rules = {table: Rule(column) for table, column in stated.items() if column is not None}
    hidden = {
        table
        for table, (column, _) in rules.items()
        if column not in table.sample.header or not _can_name(table.sample.column(str(column)))
    }
    for key in catalogue.keys:  # an owner column refers to the table of the owners themselves
        if key.columns == (stated.get(key.child),) and key.parent not in stated:
            rules.setdefault(key.parent, Rule(key.parent_columns[0]))
    while found := [
        key
        for key in catalogue.keys
        if key.parent in rules and key.child not in rules and key.child not in stated
    ]:
        for key in found:
            rules[key.child] = Rule(None, tuple(k for k in found if k.child is key.child))
    # A view may show any rows of its database, and has no keys that would say which.
    sources = {table.source for table in rules}
    views = (t for t in catalogue.tables if t.is_view and t.source in sources and t not in stated)
    hidden.update(views)
    for table, rule in rules.items():
        hidden |= {table} if any(key.parent in hidden for key in rule.keys) else set()
    return {table: rule for table, rule in rules.items() if table not in hidden}, hidden


def _own_rows(
    table: TableSchema, rule: Rule, caller: str, masks: Mapping[TableSchema, NDArray[np.bool_]]
) -> NDArray[np.bool_]:
    mask = np.ones(len(table.sample), dtype=bool)
    if rule.column is not None:
        column = table.sample.column(rule.column)
        mask &= _among(column, {as_cell(column, caller)})
    for key in rule.keys:
        theirs = (key.parent.sample.column(c).plain(masks[key.parent]) for c in key.parent_columns)
        allowed = set(zip(*theirs, strict=True))
        columns = [table.sample.column(name) for name in key.columns]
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
        problem=column.problem and f'The cells of "{column.name}" can be read in two ways.',
        doubt=column.doubt and f'Some cells of "{column.name}" were read on an assumption.',
    )


def _is_whole(table: TableSchema, rules: Mapping[TableSchema, Rule]) -> bool:
    return table.is_complete and all(_is_whole(key.parent, rules) for key in rules[table].keys)


def _as_owned(table: TableSchema, is_whole: bool) -> TableSchema:
    texts = (c.name for c in table.sample.columns if c.kind is Kind.TEXT and not is_whole)
    return replace(table, values={}, partial=frozenset(texts), is_complete=is_whole, is_own=True)
