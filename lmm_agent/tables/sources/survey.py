"""All that is kept of a database: its schema, its keys and a sample, but never a credential."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from lmm_agent.tables.catalogue import Catalogue, ForeignKey, TableSchema
from lmm_agent.tables.column import Kind
from lmm_agent.tables.sources.connector import Connector, DeclaredColumn, Path, Reference
from lmm_agent.tables.sources.database import DatabaseSource
from lmm_agent.tables.table import Table


@dataclass(frozen=True, slots=True)
class Surveyed:
    """One table or view. The attributes that ``TableSchema`` has too mean the same here."""

    path: Path
    fields: tuple[DeclaredColumn, ...]
    primary_key: tuple[str, ...]
    references: tuple[Reference, ...]
    is_view: bool
    is_complete: bool
    values: Mapping[str, tuple[str, ...]]
    partial: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Survey:
    """A database's tables, in the order of their samples. ``notes`` tell what was left out.

    ``location`` is the path or the URL that opens it again, and is empty if there is none.
    """

    dialect: str
    location: str
    tables: tuple[Surveyed, ...]
    notes: tuple[str, ...] = ()

    def catalogue(self, name: str, samples: Sequence[Table], connector: Connector) -> Catalogue:
        source = DatabaseSource(name, connector, {t.path: t.fields for t in self.tables})
        schemas = {
            table.path: TableSchema(
                sample,
                source,
                table.path,
                primary_key=table.primary_key,
                is_view=table.is_view,
                is_complete=table.is_complete,
                values=table.values,
                partial=frozenset(table.partial),
            )
            for table, sample in zip(self.tables, samples, strict=True)
        }
        keys = (
            ForeignKey(
                schemas[table.path],
                key.columns,
                schemas[key.parent],
                key.parent_columns,
                "inferred" if key.is_inferred else "declared",
            )
            for table in self.tables
            for key in table.references
        )
        return Catalogue(tuple(schemas.values()), tuple(keys))

    def with_keys(self, catalogue: Catalogue) -> Survey:
        """With the keys of a catalogue that was made from it."""
        references: dict[Path, list[Reference]] = {table.path: [] for table in self.tables}
        for key in catalogue.keys:
            references[key.child.path].append(
                Reference(key.columns, key.parent.path, key.parent_columns, key.basis == "inferred")
            )
        tables = (
            replace(table, primary_key=found.primary_key, references=tuple(references[table.path]))
            for table, found in zip(self.tables, catalogue.tables, strict=True)
        )
        return replace(self, tables=tuple(tables))

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Survey:
        data = json.loads(text, object_hook=_with_tuples)
        tables = []
        for table in data.pop("tables"):
            fields = (
                DeclaredColumn(f["name"], Kind(f["kind"]), f["reading"])
                for f in table.pop("fields")
            )
            keys = (Reference(**key) for key in table.pop("references"))
            tables.append(Surveyed(fields=tuple(fields), references=tuple(keys), **table))
        return cls(tables=tuple(tables), **data)


def _with_tuples(data: dict[str, object]) -> dict[str, object]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
