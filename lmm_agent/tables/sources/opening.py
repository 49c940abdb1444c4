"""From a file, a URL, an engine or what a survey kept, to a connector."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmm_agent.tables.column import Cell
from lmm_agent.tables.sources.addresses import FILES, SERVERS, Address
from lmm_agent.tables.sources.connector import Connector, DeclaredTable, UnreachableError

if TYPE_CHECKING:
    from sqlglot import exp


def open_file(path: Path) -> Connector:
    """SQLite or DuckDB, whatever the suffix. Raises ``UnreachableError``.

    Each is asked in turn, and the file's start is never read here: closing any handle on it would
    drop the locks that the rest of this process holds.
    """
    from lmm_agent.tables.sources.sqlite import NotSqliteError, SqliteFile

    try:
        return SqliteFile(path).checked()
    except NotSqliteError:
        from lmm_agent.tables.sources.duck import DuckFile

        return DuckFile(path).checked()


def open_address(address: Address, way_in: Any) -> Connector:
    """By a URL or an engine. Raises ``UnreachableError``."""
    if address.backend in FILES:
        if address.file:
            return open_file(address.file)
        if isinstance(way_in, str) or address.backend != "sqlite":
            raise UnreachableError("it names no file")
        from lmm_agent.tables.sources.sqlite import SqliteCopy

        return SqliteCopy.of(way_in)
    try:
        from lmm_agent.tables.sources.server import Server
    except ImportError:
        raise UnreachableError("it needs SQLAlchemy: pip install 'lmm-agent[sql]'") from None
    return Server(address, way_in)


@dataclass(slots=True)
class Reopened:
    """The database at a survey's location. Nothing is imported or opened before a query."""

    dialect: str
    location: str
    _connector: Connector | None = None

    def close(self) -> None:
        if self._connector is not None:
            self._connector.close()

    def reflect(self) -> list[DeclaredTable]:
        return self._open().reflect()

    def fetch(
        self, query: exp.Query, values: Mapping[str, Cell], seconds: float
    ) -> Sequence[tuple[Any, ...]]:
        self._connector = self._connector or self._open()
        try:
            return self._connector.fetch(query, values, seconds)
        except UnreachableError as error:
            if self.dialect in FILES:
                raise
            advice = "No password is kept: ingest its URL again, or let the driver find one"
            raise UnreachableError(f"{error}. {advice}") from None

    def _open(self) -> Connector:
        if not self.location:
            raise UnreachableError("how to connect to it is not kept, so ingest it again")
        if self.dialect in SERVERS.values():
            return open_address(Address.of(self.location), self.location)
        return open_file(Path(self.location))
