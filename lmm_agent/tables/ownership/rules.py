"""Which column or keys say whose a table's rows are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.tables.catalogue import Catalogue, ForeignKey, TableSchema
from lmm_agent.tables.column import Cell, Column, Kind
from lmm_agent.tables.keys.inference import entity_of, is_named_after, subject_of

Owners = Mapping[str, str | None]
"""By a table's folded name, its owner column, or ``None`` if every caller may see all of it."""


class OwnerRule(NamedTuple):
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


def as_cell(column: Column, caller: str) -> Cell:
    """What the column holds in the caller's rows, or ``None`` if it can hold no such thing."""
    if column.kind is Kind.TEXT:
        return caller
    is_number = caller.isascii() and caller.isdecimal() and len(caller) < len(str(2**63))
    return int(caller) if is_number and str(int(caller)) == caller else None  # "07" is not 7


def _can_name(column: Column) -> bool:
    return column.kind in (Kind.TEXT, Kind.INTEGER)


def rules_of(
    catalogue: Catalogue, owners: Owners
) -> tuple[dict[TableSchema, OwnerRule], set[TableSchema]]:
    """The rule of each table that has one, and the tables that are hidden for want of one."""
    stated = {t: owners[t.name.casefold()] for t in catalogue.tables if t.name.casefold() in owners}
    rules = {table: OwnerRule(column) for table, column in stated.items() if column is not None}
    hidden = {
        table
        for table, (column, _) in rules.items()
        if column not in table.sample.header or not _can_name(table.sample.column(str(column)))
    }
    for key in catalogue.keys:  # an owner column refers to the table of the owners themselves
        if key.columns == (stated.get(key.child),) and key.parent not in stated:
            rules.setdefault(key.parent, OwnerRule(key.parent_columns[0]))
    while found := [
        key
        for key in catalogue.keys
        if key.parent in rules and key.child not in rules and key.child not in stated
    ]:
        for key in found:
            rules[key.child] = OwnerRule(None, tuple(k for k in found if k.child is key.child))
    # A view may show any rows of its database, and has no keys that would say which.
    sources = {table.source for table in rules}
    views = (t for t in catalogue.tables if t.is_view and t.source in sources and t not in stated)
    hidden.update(views)
    undecided = [t for t in catalogue.tables if t not in stated and t not in rules]
    while more := _personal(catalogue, [t for t in undecided if t not in hidden], rules, hidden):
        hidden |= more
    for table, rule in rules.items():
        hidden |= {table} if any(key.parent in hidden for key in rule.keys) else set()
    return {table: rule for table, rule in rules.items() if table not in hidden}, hidden


def _personal(
    catalogue: Catalogue,
    tables: Sequence[TableSchema],
    rules: Mapping[TableSchema, OwnerRule],
    hidden: set[TableSchema],
) -> set[TableSchema]:
    """Those of the tables that speak of an owner or a private row, with no key that says whose."""
    private = {entity_of(table) for table in (*rules, *hidden) if not table.is_view}
    owners = {subject_of(rule.column) for rule in rules.values() if rule.column is not None}
    owners -= {(), ("name",)}
    below_hidden = {key.child for key in catalogue.keys if key.parent in hidden}
    return {
        table
        for table in tables
        if table in below_hidden
        or entity_of(table) in owners
        or any(
            _can_name(column) and is_named_after(column, entity)
            for column in table.sample.columns
            for entity in (private | owners) - {()}
        )
    }
