"""From a file, or from what a survey kept, to a connector."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmm_agent.core.errors import ReadError
from lmm_agent.tables.column import Cell
from lmm_agent.tables.sources.connector import Connector, Relation, UnreachableError

if TYPE_CHECKING:
    from sqlglot import exp


def open_file(name: str, path: Path) -> Connector:
    """SQLite or DuckDB, whatever the suffix. Raises ``ReadError``.

    SQLite is asked first, and the file's start is never read here: closing any handle on it
    would drop the locks that the rest of this process holds.
    """
    from lmm_agent.tables.sources.sqlite import NotSqliteError, SqliteFile

    try:
        SqliteFile(path).reflect()
    except NotSqliteError:
        from lmm_agent.tables.sources.duck import DuckFile, NotDuckError

        try:
            DuckFile(path).reflect()
        except NotDuckError:
            raise ReadError(name, "it is no SQLite or DuckDB database, or is encrypted") from None
        except UnreachableError as error:
            raise ReadError(name, str(error)) from None
        return DuckFile(path)
    except UnreachableError as error:
        raise ReadError(name, str(error)) from None
    return SqliteFile(path)


@dataclass(slots=True)
class Reopened:
    """The database at a survey's location. Nothing is imported or opened before a query."""

    dialect: str
    location: str
    _connector: Connector | None = None

    def reflect(self) -> list[Relation]:
        return self._open().reflect()

    def fetch(
        self, query: exp.Query, values: Mapping[str, Cell], seconds: float
    ) -> Sequence[tuple[Any, ...]]:
        self._connector = self._connector or self._open()
        return self._connector.fetch(query, values, seconds)

    def _open(self) -> Connector:
        if self.dialect == "sqlite":
            from lmm_agent.tables.sources.sqlite import SqliteFile

            return SqliteFile(Path(self.location))
        from lmm_agent.tables.sources.duck import DuckFile

        return DuckFile(Path(self.location))
