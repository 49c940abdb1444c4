"""The tables that have been ingested: always at hand in memory and, in a home, also stored."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from lmm_agent.storage.database import Database

if TYPE_CHECKING:
    from lmm_agent.tables.sources.survey import Survey
    from lmm_agent.tables.table import Table

GIVEN = "table:"
"""How the id begins of a table that was handed over, as opposed to found in a file."""

IN_USE = "NOT EXISTS (SELECT 1 FROM files WHERE is_missing AND (document = id OR tables = id))"
"""A condition on a stored document or table set: the file that it came from is not missing."""

_FORMAT_1_DIGEST_BYTES = 32


class TableSet(NamedTuple):
    """The tables of one source, such as a workbook. With a ``survey``, they are only samples."""

    id: str
    digest: bytes
    tables: tuple[Table, ...]
    survey: Survey | None = None

    @classmethod
    def of(cls, id_: str, tables: Sequence[Table], survey: Survey | None = None) -> TableSet:
        from lmm_agent.tables.packing import pack

        digest = _digest(pack(tables), survey.to_json() if survey else None)
        return cls(id_, digest, tuple(tables), survey)


class TableStore:
    """A table that has not changed stays the same object, so its indexes are built once.

    With no home, the database has only ids and digests, and ``held`` is the one copy of the tables.
    """

    def __init__(self, database: Database, *, is_home: bool, held: Iterable[TableSet] = ()) -> None:
        self._database = database
        self._is_home = is_home
        self._lock = threading.Lock()
        self._revision: object = None
        self._hold(held)

    @property
    def held(self) -> tuple[TableSet, ...]:
        return tuple(self._sets.values())

    def tables(self) -> tuple[Table, ...]:
        """Every table but those of databases, ordered by name and then by source."""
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

    def contents(self) -> tuple[tuple[Table, ...], tuple[TableSet, ...]]:
        """The tables, and the databases in the order of their ids."""
        return self.tables(), self._databases

    def of(self, ids: Iterable[str]) -> list[TableSet]:
        """The tables of each of these ids that has some."""
        self.tables()
        sets = self._sets
        return [sets[id_] for id_ in ids if id_ in sets]

    def write(
        self, connection: sqlite3.Connection, removed: Sequence[str], added: Sequence[TableSet]
    ) -> None:
        """Part of the caller's transaction. Call ``follow`` once that is committed."""
        gone = connection.executemany(
            "DELETE FROM table_sets WHERE id = ?", [(id_,) for id_ in removed]
        )
        for id_, digest, tables, survey in added:
            connection.execute(
                "REPLACE INTO table_sets (id, digest, survey) VALUES (?, ?, ?)",
                (id_, digest, survey.to_json() if survey and self._is_home else None),
            )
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
        self._databases = tuple(found for found in ordered if found.survey)
        ordered = [found for found in ordered if not found.survey]
        given = [t for found in ordered if found.id.startswith(GIVEN) for t in found.tables]
        # A table that the caller read with options of their own overrules our reading of the file.
        overruled = {_place(table) for table in given if table.source}
        read = (t for found in ordered if not found.id.startswith(GIVEN) for t in found.tables)
        tables = given + [t for t in read if not overruled or _place(t) not in overruled]
        self._tables = tuple(sorted(tables, key=lambda table: (table.name, table.source)))

    def _current(self, id_: str, digest: bytes) -> TableSet | None:
        """The set as it is stored, or None if another process has just removed it."""
        from lmm_agent.tables.packing import unpack
        from lmm_agent.tables.sources.survey import Survey

        if (held := self._sets.get(id_)) and held.digest == digest:
            return held
        rows = self._database.query(
            "SELECT digest, data, CASE position WHEN 0 THEN survey END"
            " FROM table_sets LEFT JOIN table_parts USING (id) WHERE id = ? ORDER BY position",
            (id_,),
        )
        if not rows:
            return None
        (digest, _, survey), parts = rows[0], [data or b"" for _, data, _ in rows]
        if _digest(parts, survey, is_format_1=len(digest) == _FORMAT_1_DIGEST_BYTES) != digest:
            raise self._database.failure()
        return TableSet(id_, digest, unpack(parts), survey and Survey.from_json(survey))


def _digest(parts: Iterable[bytes], survey: str | None, *, is_format_1: bool = False) -> bytes:
    """It tells of change and damage. Whoever could forge it could as well rewrite the table."""
    digest = (hashlib.sha256 if is_format_1 else xxhash.xxh3_128)((survey or "").encode())
    for part in parts:
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.digest()


def _place(table: Table) -> tuple[str, str]:
    return table.name, os.path.realpath(table.source)
