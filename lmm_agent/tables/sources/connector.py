"""What a kind of database has to offer: its schema, and a read-only query under a time limit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.engine.errors import QueryError

if TYPE_CHECKING:
    from sqlglot import exp

Path = tuple[str, ...]
"""A table's name in SQL, after its schema's unless that is the default."""


@dataclass(frozen=True, slots=True)
class DeclaredColumn:
    """A column. It has no ``kind`` if its type cannot be asked about, as a blob cannot.

    ``reading`` is SQL that gives its cells as that kind, where the column itself does not.
    """

    name: str
    kind: Kind | None
    reading: str = ""


@dataclass(frozen=True, slots=True)
class Reference:
    """A foreign key. With no ``parent_columns``, it is to the parent's primary key."""

    columns: tuple[str, ...]
    parent: Path
    parent_columns: tuple[str, ...]
    is_inferred: bool = False


@dataclass(frozen=True, slots=True)
class DeclaredTable:
    """A table or view, as the database declares it."""

    path: Path
    fields: tuple[DeclaredColumn, ...]
    primary_key: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    is_view: bool = False


class Connector(Protocol):
    """A way into one database. Any thread may use it, and every failure is a ``QueryError``."""

    @property
    def dialect(self) -> str:
        """sqlglot's name for the SQL that it speaks."""

    def reflect(self) -> list[DeclaredTable]:
        """Every table and view but the database's own. One that is broken has no fields."""

    def fetch(
        self, query: exp.Query, values: Mapping[str, Cell], seconds: float
    ) -> Sequence[tuple[Any, ...]]:
        """All the rows of a query, which can change nothing and is stopped after ``seconds``."""

    def close(self) -> None:
        """Let go of any idle connection of its own. The next query makes another."""


class UnreachableError(QueryError):
    """The database itself cannot be opened, so no other query would fare better."""


def too_slow(seconds: float) -> QueryError:
    return QueryError(f"The query was stopped at the limit of {seconds:g} seconds.")


def failed(reason: object) -> QueryError:
    return QueryError(f"The query failed: {first_line(reason)}.")


def first_line(reason: object) -> str:
    return str(reason).strip().partition("\n")[0].rstrip(".")


def quoted(name: str) -> str:
    """A name in standard SQL."""
    return '"' + name.replace('"', '""') + '"'
