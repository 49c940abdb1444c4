"""The rows of long-term memory. They are the truth, and saving one touches nothing derived."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from lmm_agent.core.errors import UsageError
from lmm_agent.core.message import Message
from lmm_agent.memory.records import from_data, to_record
from lmm_agent.storage.database import Database

T = TypeVar("T")

_OWN = "persona = ? AND caller = ?"
_NEW_TOKEN = "INTO revisions VALUES (?, hex(randomblob(16)))"


class MemoryKind(StrEnum):
    """A ``FACT`` is a message that ``ask`` was told to remember. A ``REFERENCE`` holds no text."""

    MESSAGE = "message"
    FACT = "fact"
    REFERENCE = "reference"


class MemoryRow(NamedTuple):
    """One memory. ``record`` is JSON."""

    id: str
    kind: MemoryKind
    record: str

    @classmethod
    def of(cls, message: Message, kind: MemoryKind = MemoryKind.MESSAGE) -> MemoryRow:
        record = to_record(message)
        if not _is_storable(message.id):
            raise UsageError(f"The id {message.id!r} is not valid text. Give the message another.")
        return cls(message.id, kind, record)


class Revision(NamedTuple):
    """``token`` is new after a deletion. While it stays, rows were only added, up to ``last``."""

    token: str | None
    last: int | None


@dataclass(frozen=True, slots=True)
class CallerMemory:
    """What one persona remembers of one caller. No statement reaches beyond those two."""

    database: Database
    persona: str
    caller: str

    def __post_init__(self) -> None:
        if not _is_storable(self.persona + self.caller):
            raise UsageError(f"Memory needs names that are valid text, not {self._key!r}.")

    def revision(self, kind: MemoryKind | None = None) -> Revision:
        """The state of the shelf, or of one kind of row on it."""
        only, kinds = ("AND kind = ?", [kind]) if kind else ("", [])
        (row,) = self.database.query(
            "SELECT (SELECT token FROM revisions WHERE topic = ?),"
            f" (SELECT max(number) FROM memories WHERE {_OWN} {only})",
            (self._topic, *self._key, *kinds),
        )
        return Revision(*row)

    def messages(self, *, after: int = 0, limit: int = -1) -> dict[int, Message]:
        """Messages and facts by number, oldest first."""
        where = "kind != 'reference' AND number > ? ORDER BY number LIMIT ?"
        return self._select(from_data, where, after, limit)

    def latest(self, limit: int) -> dict[int, Message]:
        """The last ``limit`` messages and facts by number."""
        return self._select(from_data, "kind != 'reference' ORDER BY number DESC LIMIT ?", limit)

    def numbered(self, numbers: Sequence[int]) -> dict[int, Message]:
        """Those of these messages that are still there."""
        where = "number IN (SELECT value FROM json_each(?))"
        return self._select(from_data, where, json.dumps(numbers))

    def of_kind(self, kind: MemoryKind, read: Callable[[dict[str, Any]], T]) -> dict[int, T]:
        """The rows of one kind by number, oldest first, as ``read`` makes of their data."""
        return self._select(read, "kind = ? ORDER BY number", kind)

    def ids(self, kind: MemoryKind) -> list[str]:
        """The ids of one kind of row, oldest first."""
        sql = f"SELECT id FROM memories WHERE {_OWN} AND kind = ? ORDER BY number"
        return [id_ for (id_,) in self.database.query(sql, (*self._key, kind))]

    def save(self, rows: Iterable[MemoryRow]) -> int:
        """Store all the rows or none, durably. Returns how many were new."""
        with self.database.transaction() as connection:
            return self.save_in(connection, rows, replace=True)

    def save_in(
        self, connection: sqlite3.Connection, rows: Iterable[MemoryRow], *, replace: bool
    ) -> int:
        """``save`` within a transaction. With ``replace``, a row takes over an id that is held."""
        connection.execute(f"INSERT OR IGNORE {_NEW_TOKEN}", (self._topic,))
        saved = 0
        for row in rows:
            held = connection.execute(
                f"SELECT record FROM memories WHERE {_OWN} AND id = ?", (*self._key, row.id)
            ).fetchall()
            if held and (not replace or held == [(row.record,)]):
                continue
            if held:
                self._delete_in(connection, row.id)
            connection.execute(
                "INSERT INTO memories (persona, caller, id, kind, record) VALUES (?, ?, ?, ?, ?)",
                (*self._key, *row),
            )
            saved += 1
        return saved

    def delete(self, ids: Iterable[str]) -> int:
        """Erase rows, and the segments that hold their words. Returns how many there were."""
        with self.database.transaction() as connection:
            deleted = sum(self._delete_in(connection, id_) for id_ in ids if _is_storable(id_))
        if deleted:
            self.database.query("PRAGMA wal_checkpoint(TRUNCATE)")  # the log has the old pages
        return deleted

    def segment(self, after: int) -> bytes | None:
        """The stored part of the index that follows the memory numbered ``after``."""
        rows = self.database.query(
            f"SELECT data FROM memory_segments WHERE {_OWN} AND after = ?", (*self._key, after)
        )
        return rows[0][0] if rows else None

    def next_segment(self, after: int) -> int | None:
        """The number that the next stored segment follows, if one lies beyond ``after``."""
        sql = f"SELECT min(after) FROM memory_segments WHERE {_OWN} AND after > ?"
        number: int | None = self.database.query(sql, (*self._key, after))[0][0]
        return number

    def keep_segment(self, after: int, last: int, data: bytes, token: str | None) -> None:
        """Store a part of the index, unless something was erased since ``token`` was read."""
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO memory_segments SELECT ?, ?, ?, ?, ?"
                " WHERE (SELECT token FROM revisions WHERE topic = ?) IS ?",
                (*self._key, after, last, data, self._topic, token),
            )

    @property
    def _key(self) -> tuple[str, str]:
        return self.persona, self.caller

    @property
    def _topic(self) -> str:
        return f"memory {len(self.persona)} {self.persona}{self.caller}"

    def _select(
        self, read: Callable[[dict[str, Any]], T], where: str, *values: object
    ) -> dict[int, T]:
        rows = self.database.query(
            f"SELECT number, id, record FROM memories WHERE {_OWN} AND {where}",
            (*self._key, *values),
        )
        try:
            return {number: read({**json.loads(record), "id": id_}) for number, id_, record in rows}
        except (ValueError, LookupError, TypeError) as error:
            raise self.database.failure(
                "a memory in it is damaged. Restore it from a backup"
            ) from error

    def _delete_in(self, connection: sqlite3.Connection, id_: str) -> bool:
        where, values = f"FROM memories WHERE {_OWN} AND id = ?", (*self._key, id_)
        if not (rows := connection.execute(f"SELECT number {where}", values).fetchall()):
            return False
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"DELETE {where}", values)
        connection.execute(
            f"DELETE FROM memory_segments WHERE {_OWN} AND ? BETWEEN after + 1 AND last",
            (*self._key, *rows[0]),
        )
        connection.execute(f"INSERT OR REPLACE {_NEW_TOKEN}", (self._topic,))
        return True


def everything(database: Database, persona: str) -> list[tuple[str, MemoryRow]]:
    """The messages and facts of every caller, each with its caller, in the order of saving."""
    rows = database.query(
        "SELECT caller, id, kind, record FROM memories"
        " WHERE persona = ? AND kind != 'reference' ORDER BY number",
        (persona,),
    )
    return [
        (caller, MemoryRow(id_, MemoryKind(kind), record)) for caller, id_, kind, record in rows
    ]


def _is_storable(text: str) -> bool:
    """SQLite takes UTF-8, which has no place for half of a surrogate pair."""
    return text.isascii() or not any("\ud800" <= char <= "\udfff" for char in text)
