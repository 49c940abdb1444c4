"""The tables that have been ingested: always at hand in memory and, in a home, also stored."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lmm_agent.storage.database import Database

if TYPE_CHECKING:
    from lmm_agent.tables.catalogue import Catalogue
    from lmm_agent.tables.table import Table

GIVEN = "table:"
"""How the id begins of a table that was handed over, as opposed to found in a file."""

IN_USE = "NOT EXISTS (SELECT 1 FROM files WHERE is_missing AND (document = id OR tables = id))"
"""A condition on a stored document or table set: the file that it came from is not missing."""


class TableSet(NamedTuple):
    """The tables of one source, such as the sheets of a workbook."""

    id: str
    digest: bytes
    tables: tuple[Table, ...]

    @classmethod
    def of(cls, id_: str, tables: Sequence[Table]) -> TableSet:
        from lmm_agent.tables.packing import pack

        return cls(id_, _digest(pack(tables)), tuple(tables))


class TableStore:
    """A table that has not changed stays the same object, so its indexes are built once.

    With no home, the database has only ids and digests, and ``held`` is the one copy of the tables.
    """

    def __init__(self, database: Database, *, is_home: bool, held: Iterable[TableSet] = ()) -> None:
        self._database = database
        self._is_home = is_home
        self._lock = threading.Lock()
        self._revision: object = None
        self._catalogue: tuple[tuple[Table, ...], Catalogue] | None = None
        self._hold(held)

    @property
    def held(self) -> tuple[TableSet, ...]:
        return tuple(self._sets.values())

    def tables(self) -> tuple[Table, ...]:
        """Every table, ordered by name and then by source."""
        if self._is_home:
            with self._lock:
                revision = self._database.query(
                    "SELECT token FROM revisions WHERE topic = 'tables'"
                )
                if revision != self._revision:
                    stored = self._database.query(
                        f"SELECT id, digest FROM table_sets WHERE {IN_USE}"
                    )
                    self._hold(filter(None, (self._current(*row) for row in stored)))
                    self._revision = revision
        return self._tables

    def catalogue(self) -> Catalogue:
        from lmm_agent.tables.catalogue import Catalogue
        from lmm_agent.tables.sources.held import HeldSource

        tables, known = self.tables(), self._catalogue
        if known is None or known[0] != tables:
            known = self._catalogue = tables, Catalogue(HeldSource(tables).tables)
        return known[1]

    def of(self, ids: Iterable[str]) -> list[tuple[str, tuple[Table, ...]]]:
        """The tables of each of these ids that has some."""
        self.tables()
        sets = self._sets
        return [(id_, sets[id_].tables) for id_ in ids if id_ in sets]

    def write(
        self, connection: sqlite3.Connection, removed: Sequence[str], added: Sequence[TableSet]
    ) -> None:
        """Part of the caller's transaction. Call ``follow`` once that is committed."""
        gone = connection.executemany(
            "DELETE FROM table_sets WHERE id = ?", [(id_,) for id_ in removed]
        )
        for id_, digest, tables in added:
            connection.execute("REPLACE INTO table_sets (id, digest) VALUES (?, ?)", (id_, digest))
            if self._is_home:
                from lmm_agent.tables.packing import pack

                connection.executemany(
                    "INSERT INTO table_parts (id, position, data) VALUES (?, ?, ?)",
                    ((id_, position, part) for position, part in enumerate(pack(tables))),
                )
        if added or gone.rowcount > 0:
            connection.execute(
                "REPLACE INTO revisions (topic, token) VALUES ('tables', hex(randomblob(16)))"
            )

    def follow(self, removed: Sequence[str], added: Sequence[TableSet]) -> None:
        """Hold what was just written, so that it need not be read back."""
        with self._lock:
            gone = set(removed)
            self._hold([*(s for s in self._sets.values() if s.id not in gone), *added])

    def _hold(self, sets: Iterable[TableSet]) -> None:
        self._sets = {found.id: found for found in sets}
        ordered = [self._sets[id_] for id_ in sorted(self._sets)]
        given = [t for found in ordered if found.id.startswith(GIVEN) for t in found.tables]
        # A table that the caller read with options of their own overrules our reading of the file.
        overruled = {_place(table) for table in given if table.source}
        read = (t for found in ordered if not found.id.startswith(GIVEN) for t in found.tables)
        tables = given + [t for t in read if not overruled or _place(t) not in overruled]
        self._tables = tuple(sorted(tables, key=lambda table: (table.name, table.source)))

    def _current(self, id_: str, digest: bytes) -> TableSet | None:
        """The set as it is stored, or None if another process has just removed it."""
        from lmm_agent.tables.packing import unpack

        if (held := self._sets.get(id_)) and held.digest == digest:
            return held
        rows = self._database.query(
            "SELECT digest, data FROM table_sets LEFT JOIN table_parts USING (id)"
            " WHERE id = ? ORDER BY position",
            (id_,),
        )
        if not rows:
            return None
        digest, parts = rows[0][0], [data or b"" for _, data in rows]
        if _digest(parts) != digest:
            raise self._database.failure()
        return TableSet(id_, digest, unpack(parts))


def _digest(parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.digest()


def _place(table: Table) -> tuple[str, str]:
    return table.name, os.path.realpath(table.source)
