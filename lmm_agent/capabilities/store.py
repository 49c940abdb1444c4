"""Values by key that outlive the process, with versions for writers that may collide."""

from __future__ import annotations

import builtins
import json
import os
from dataclasses import dataclass
from typing import Any

from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.core.limits import MEBIBYTE
from lmm_agent.storage.database import Database

MAX_KEY_BYTES = 1_024
MAX_VALUE_BYTES = 16 * MEBIBYTE

_ROW = "namespace = ? AND key = ?"
_INTO = "INTO tool_store (namespace, key, version, value) VALUES (?, ?, ?, ?)"
_PAST_ANY_TEXT = b"\xff"  # no byte of UTF-8 is as high


class ConflictError(LmmError):
    """A write found the key otherwise than it expected, and changed nothing."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A stored value. No other write has had, or will have, its ``version``."""

    value: Any
    version: str


class Store:
    """One tool's values: bytes, or anything that JSON holds. Any thread or process may share it.

    A key is only ever compared with the keys of its own namespace, so ``/`` and ``..`` are plain
    characters. Each write is atomic, and is on the disk when it returns.
    """

    __slots__ = ("_database", "_namespace")

    def __init__(self, database: Database, namespace: str) -> None:
        self._database = database
        self._namespace = namespace

    def get(self, key: str, default: Any = None) -> Any:
        """The value, or ``default`` if there is none."""
        entry = self.entry(key)
        return default if entry is None else entry.value

    def entry(self, key: str) -> Entry | None:
        """The value with its version, as ``update`` needs it."""
        sql = f"SELECT value, version FROM tool_store WHERE {_ROW}"
        for value, version in self._database.query(sql, self._row(key)):
            return Entry(value if isinstance(value, bytes) else json.loads(value), version)
        return None

    def put(self, key: str, value: Any) -> str:
        """Write a value, over any that is there. Returns its version."""
        version = _new_version()
        self._write(f"REPLACE {_INTO}", *self._row(key), version, _packed(key, value))
        return version

    def create(self, key: str, value: Any) -> str:
        """``put``, but ``ConflictError`` if the key is taken."""
        version, packed = _new_version(), _packed(key, value)
        if not self._write(f"INSERT OR IGNORE {_INTO}", *self._row(key), version, packed):
            raise ConflictError(f"Cannot create {key!r}: it exists. Use put or update.")
        return version

    def update(self, key: str, value: Any, *, version: str) -> str:
        """``put``, but ``ConflictError`` unless the stored value still has this version."""
        if not isinstance(version, str):
            raise UsageError(f"version must be that of store.entry({key!r}), not {version!r}.")
        sql = f"UPDATE tool_store SET version = ?, value = ? WHERE {_ROW} AND version = ?"
        new = _new_version()
        if not self._write(sql, new, _packed(key, value), *self._row(key), version):
            raise ConflictError(
                f"Cannot update {key!r}: it has been changed or deleted. Read it and try again."
            )
        return new

    def list(
        self, prefix: str = "", *, after: str = "", limit: int | None = None
    ) -> builtins.list[str]:
        """The keys that start with ``prefix`` and come ``after`` a key, by code point."""
        if limit is not None and (not isinstance(limit, int) or limit < 0):
            raise UsageError(f"limit must be a whole number from 0, or None, not {limit!r}.")
        start = _encoded(prefix)
        bounds = (start, start + _PAST_ANY_TEXT, _encoded(after))
        rows = self._database.query(
            "SELECT key FROM tool_store WHERE namespace = ? AND key >= ? AND key < ? AND key > ?"
            " ORDER BY key LIMIT ?",
            (self._namespace, *bounds, -1 if limit is None else limit),
        )
        return [key.decode(errors="surrogatepass") for (key,) in rows]

    def rename(self, key: str, to: str) -> None:
        """Move a value, or raise ``ConflictError`` if it is missing or the new key is taken."""
        sql = f"UPDATE OR IGNORE tool_store SET key = ? WHERE {_ROW}"
        if not self._write(sql, self._row(to)[1], *self._row(key)):
            cause = "there is no such key" if self.entry(key) is None else f"{to!r} exists"
            raise ConflictError(f"Cannot rename {key!r}: {cause}.")

    def delete(self, key: str) -> bool:
        """Remove a value. Returns whether there was one."""
        return self._write(f"DELETE FROM tool_store WHERE {_ROW}", *self._row(key))

    def _row(self, key: str) -> tuple[str, bytes]:
        encoded = _encoded(key)
        if not 0 < len(encoded) <= MAX_KEY_BYTES:
            raise UsageError(f"A key has 1 to {MAX_KEY_BYTES:,} bytes, not {len(encoded):,}.")
        return self._namespace, encoded

    def _write(self, sql: str, *parameters: object) -> bool:
        with self._database.transaction() as connection:
            return connection.execute(sql, parameters).rowcount > 0


def _new_version() -> str:
    """Random, since a counter would start again when a key is deleted and made anew."""
    return os.urandom(16).hex()


def _encoded(key: str) -> bytes:
    if not isinstance(key, str):
        raise UsageError(f"A key is a str, not {type(key).__name__}.")
    return key.encode(errors="surrogatepass")  # a file's name need not be valid text


def _packed(key: str, value: Any) -> bytes | str:
    try:
        packed = value if isinstance(value, bytes) else json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise UsageError(f"Cannot store {key!r}: {error}. Give bytes or a JSON value.") from None
    if len(packed) > MAX_VALUE_BYTES:
        raise UsageError(
            f"Cannot store {key!r}: it has {len(packed):,} bytes, and the limit is "
            f"{MAX_VALUE_BYTES:,}. Split it over several keys."
        )
    return packed
