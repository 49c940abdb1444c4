"""The keys that a user states, or denies. They overrule what was declared or inferred."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.tables.catalogue import Catalogue, ForeignKey, TableSchema
from lmm_agent.tables.keys.evidence import distinct, is_unique, share_found

Names = tuple[str, ...]
"""A table's name, then those of some of its columns."""

Statement = tuple[Names, Names | None]
"""The child of a key and its parent, which is None if the child is no key."""

_End = tuple[TableSchema, tuple[str, ...]]


def statement(catalogue: Catalogue, child: object, parent: object) -> Statement:
    """What ``Knowledge.set_key`` was told, or a ``UsageError`` if the rows speak against it."""
    table, columns = _resolved(catalogue.tables, child)
    if not columns:
        raise UsageError(f'Name a column of {table.name}, as in "{_example(table)}".')
    if parent is None:
        return (table.name, *columns), None
    near = [other for other in catalogue.tables if other.source is table.source]
    try:
        other, theirs = _resolved(near, parent)
    except UsageError:
        other, _ = _resolved(catalogue.tables, parent)
        raise UsageError(f"{table.name} and {other.name} are not in one database.") from None
    key = ForeignKey(table, columns, other, theirs or other.primary_key, "stated")
    _check(key)
    return (table.name, *columns), (other.name, *key.parent_columns)


def with_stated_keys(catalogue: Catalogue, statements: Sequence[Statement]) -> Catalogue:
    """A statement waits while its columns are missing, or its parent's sample has a cell twice."""
    overruled = {child for child, _ in statements}
    keys = [key for key in catalogue.keys if (key.child.name, *key.columns) not in overruled]
    for child, parent in statements:
        for table in _tables_with(catalogue, child):
            keys += (
                ForeignKey(table, child[1:], other, parent[1:], "stated")
                for other in (_tables_with(catalogue, parent) if parent else ())
                if parent and other.source is table.source
                if is_unique(replace(other, is_complete=True), parent[1:])
            )
    return Catalogue(catalogue.tables, tuple(keys))


def _tables_with(catalogue: Catalogue, names: Names) -> Iterator[TableSchema]:
    return (
        t for t in catalogue.tables if t.name == names[0] and {*names[1:]} <= {*t.sample.header}
    )


def _check(key: ForeignKey) -> None:
    child, parent = key.child, key.parent
    if not key.parent_columns:
        raise UsageError(f'{parent.name} has no primary key. Name a column: "{_example(parent)}".')
    if len(key.columns) != len(key.parent_columns):
        raise UsageError("A key has as many columns as it refers to.")
    if (child, key.columns) == (parent, key.parent_columns):
        raise UsageError("A column cannot refer to itself.")
    if not is_unique(parent, key.parent_columns):
        raise UsageError(
            f"Several rows of {parent.name} have the same {' and '.join(key.parent_columns)}. "
            "A key names one row; is it the other way round?"
        )
    for own, theirs in zip(key.columns, key.parent_columns, strict=True):
        one, other = child.sample.column(own), parent.sample.column(theirs)
        pair = f"{child.name}.{own} and {parent.name}.{theirs}"
        if one.kind is not other.kind and not (one.kind.is_numeric and other.kind.is_numeric):
            raise UsageError(f"{pair} are of different kinds: {one.kind} and {other.kind}.")
        if one.present.any() and not share_found(distinct(one), parent, theirs):
            raise UsageError(f"{pair} have no value in common.")


def _resolved(tables: Sequence[TableSchema], given: object) -> _End:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not names or not all(type(n) is str for n in names):
        raise UsageError('Name a column as "table.column", or give a list of such names.')
    ends = [_named(tables, name.strip()) for name in names]
    if len({table for table, _ in ends}) > 1:
        raise UsageError("The columns at one end of a key are all of one table.")
    return ends[0][0], tuple(name for _, columns in ends for name in columns)


def _named(tables: Sequence[TableSchema], name: str) -> _End:
    known: list[tuple[str, _End]] = [(table.name, (table, ())) for table in tables]
    known += [(f"{t.name}.{column}", (t, (column,))) for t in tables for column in t.sample.header]
    found = [end for label, end in known if label == name]
    found = found or [end for label, end in known if label.casefold() == name.casefold()]
    if len(found) > 1:
        raise UsageError(f'"{name}" could be in any of {len(found)} tables. Name them apart.')
    if not found:
        hint = did_you_mean(name, (label for label, _ in known))
        raise UsageError(f'There is no table or column "{name}". {hint}'.rstrip())
    return found[0]


def _example(table: TableSchema) -> str:
    return f"{table.name}.{table.sample.header[0]}"
