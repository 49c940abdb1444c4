"""The catalogue: the tables that can be asked about, their keys, and where their rows are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

from lmm_agent.tables.column import Cell
from lmm_agent.tables.table import Table

if TYPE_CHECKING:
    from sqlglot import exp


class Source(Protocol):
    """Where rows are, and what runs queries on them. Only tables of one source can be joined."""

    @property
    def dialect(self) -> str:
        """sqlglot's name for the SQL that it speaks."""

    def sql(self, query: exp.Query) -> str:
        """The text that ``run`` runs for a query, for showing."""

    def run(self, query: exp.Query, values: Mapping[str, Cell]) -> Sequence[tuple[Any, ...]]:
        """The rows of a query, with ``values`` bound to its named placeholders.

        It changes nothing, may be called from any thread, and raises ``QueryError`` if the query
        fails or passes a limit.
        """


@dataclass(frozen=True, slots=True, eq=False)
class TableSchema:
    """One table of a catalogue. It is equal only to itself.

    ``sample`` gives its name and typed columns. If the table ``is_held``, that is the table
    itself. Otherwise it has a bounded number of the rows, all of them if ``is_complete``, and
    ``values`` may add other texts of a column, by which words are linked to it. Only the
    ``partial`` columns may have texts that neither has. ``path`` names the table in SQL, with its
    schema first if it has one. If it ``is_own``, it has only the rows of the caller being served.
    """

    sample: Table
    source: Source = field(repr=False)
    path: tuple[str, ...]
    _: KW_ONLY
    primary_key: tuple[str, ...] = ()
    is_held: bool = False
    is_view: bool = False
    is_own: bool = False
    is_complete: bool = False
    partial: frozenset[str] = frozenset()
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return self.sample.name


@dataclass(frozen=True, slots=True)
class ForeignKey:
    """The ``columns`` of each row of ``child`` name at most one row of ``parent``."""

    child: TableSchema
    columns: tuple[str, ...]
    parent: TableSchema
    parent_columns: tuple[str, ...]
    basis: Literal["declared", "inferred", "stated"] = "declared"

    def __str__(self) -> str:
        own, theirs = (" + ".join(names) for names in (self.columns, self.parent_columns))
        basis = "" if self.basis == "declared" else f" ({self.basis})"
        return f"{self.child.name}.{own} -> {self.parent.name}.{theirs}{basis}"


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Tables and the keys among them. It never changes, so what is derived from it is kept."""

    tables: tuple[TableSchema, ...] = ()
    keys: tuple[ForeignKey, ...] = ()


def table_at(path: tuple[str, ...], alias: str | None = None) -> exp.Table:
    """The table of this ``TableSchema.path``, as it stands in a query."""
    from sqlglot import exp

    return exp.table_(path[-1], db=path[0] if len(path) > 1 else None, quoted=True, alias=alias)
