"""Conversations that have a name, by which their caller finds them again after a restart."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import anyio

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_KEPT_CONVERSATIONS, MAX_KEPT_MESSAGES, MAX_OPEN_CONVERSATIONS
from lmm_agent.core.message import Message
from lmm_agent.core.request import Conversation
from lmm_agent.storage.database import Database

if TYPE_CHECKING:
    from cachetools import LRUCache

_MOST_CHARS = 100_000  # of one message, answer or entry of the state, as it is stored
_SUFFIX_BYTES = 8  # after a digest, since two chats may have gone alike
_ONE = "persona = ? AND key = ?"

_lock = threading.Lock()


class _Named(Conversation):
    """``version`` is that of the stored conversation with which this one last agreed."""

    def __init__(self, name: str, caller: str, keeper: Conversations) -> None:
        super().__init__(caller=caller)
        self.name = name
        self.keeper = keeper
        self.key = _key(name, caller)
        self.version: str | None = None
        self.turns = 0
        self.encoded: dict[int, tuple[Message, list[Any]]] = {}


class Conversations:
    """The named conversations of one persona. With no ``database`` they last for the process."""

    def __init__(self, database: Database | None, persona: str) -> None:
        self._database, self._persona = database, persona
        # Reads are made on the event loop, which must not wait for a write to reach the disk.
        self._writer = database and database.twin()

    @cached_property
    def _open(self) -> LRUCache[bytes, _Named]:
        from cachetools import LRUCache  # most agents name no conversation

        return LRUCache(MAX_OPEN_CONVERSATIONS)

    @property
    def are_stored(self) -> bool:
        return self._database is not None

    def __reduce__(self) -> tuple[object, ...]:
        return Conversations, (self._database, self._persona)

    def named(self, name: str, caller: str) -> Conversation:
        """The caller's conversation of that name, which is new if they have none."""
        key = _key(name, caller)
        with _lock:
            if (found := self._open.get(key)) is None:
                found = self._open[key] = _Named(name, caller, self)
        if self._database is not None and not self._database.is_blank and not found.turns:
            _catch_up(found, self._database.query(_SELECT, (self._persona, key)))
        return found

    def erase(self, name: str, caller: str) -> None:
        """Forget all that was said in it."""
        with _lock:
            if found := self._open.pop(key := _key(name, caller), None):
                found.clear()
        if self._database is not None and not self._database.is_blank:
            with self._database.transaction() as connection:
                connection.execute(f"DELETE FROM conversations WHERE {_ONE}", (self._persona, key))

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()

    def keeps(self, conversation: Conversation | None) -> bool:
        """Whether it is one of these, and is stored."""
        is_own = isinstance(conversation, _Named) and conversation.keeper is self
        return is_own and self._database is not None

    @asynccontextmanager
    async def turn(self, conversation: Conversation) -> AsyncIterator[None]:
        """Bring a stored conversation up to date, and store it again afterwards.

        Its state is out of the home meanwhile. So a proposal is accepted at most once, even if
        "yes" reaches two processes, or is sent again after a crash.
        """
        assert isinstance(conversation, _Named)
        conversation.turns += 1
        try:
            if conversation.turns == 1 and self._has_state(conversation):
                await anyio.to_thread.run_sync(self._take, conversation)
            yield
        finally:
            conversation.turns -= 1
        if not conversation.turns:
            await anyio.to_thread.run_sync(self._put, conversation, *_records(conversation))

    def put_aside(self, digest: bytes, conversation: Conversation) -> None:
        """Store a conversation that has no name, until any process asks for its digest."""
        state, history = _records(conversation)
        history = json.dumps(json.loads(history) | {"caller": conversation.caller})
        self._insert(digest + os.urandom(_SUFFIX_BYTES), state, history, is_new=True)

    def take_out(self, digest: bytes) -> Conversation | None:
        """The last that was put aside under a digest. No two callers of this get the same one."""
        where = self._persona, digest + bytes(_SUFFIX_BYTES), digest + b"\xff" * _SUFFIX_BYTES
        if self._writer is None or not self._writer.query(_ASIDE, where):
            return None
        with self._writer.transaction() as connection:
            if (row := connection.execute(_ASIDE, where).fetchone()) is None:
                return None
            connection.execute("DELETE FROM conversations WHERE rowid = ?", row[:1])
        conversation = Conversation(caller=json.loads(row[2])["caller"])
        _restore(conversation, *row[1:])
        return conversation

    def _has_state(self, conversation: _Named) -> bool:
        """Catch up without the write lock, which a turn needs only if it has state to take."""
        assert self._database is not None
        _catch_up(conversation, self._database.query(_SELECT, (self._persona, conversation.key)))
        return bool(conversation.state)

    def _take(self, conversation: _Named) -> None:
        assert self._writer is not None
        where = self._persona, conversation.key
        with self._writer.transaction() as connection:
            _catch_up(conversation, connection.execute(_SELECT, where).fetchall())
            if conversation.state and conversation.version is not None:
                conversation.version = os.urandom(16).hex()
                sql = f"UPDATE conversations SET state = '{{}}', version = ? WHERE {_ONE}"
                connection.execute(sql, (conversation.version, *where))

    def _put(self, conversation: _Named, state: str, history: str) -> None:
        is_new = conversation.version is None
        conversation.version = self._insert(conversation.key, state, history, is_new=is_new)

    def _insert(self, key: bytes, state: str, history: str, *, is_new: bool) -> str:
        assert self._writer is not None
        version = os.urandom(16).hex()
        with self._writer.transaction() as connection:
            row = self._persona, key, version, state, history
            connection.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)", row)
            if is_new:
                connection.execute(_TRIM, (MAX_KEPT_CONVERSATIONS,))
        return version


_ASIDE = """SELECT rowid, state, history FROM conversations
WHERE persona = ? AND key BETWEEN ? AND ? ORDER BY rowid DESC LIMIT 1"""
_SELECT = f"SELECT version, state, history FROM conversations WHERE {_ONE}"
# A row that is replaced gets the highest rowid, so these are the ones that were idle longest.
_TRIM = """DELETE FROM conversations WHERE rowid IN (SELECT rowid FROM conversations ORDER BY rowid
LIMIT max((SELECT count(*) FROM conversations) - ?, 0))"""


def _key(name: str, caller: str) -> bytes:
    if not (isinstance(name, str) and isinstance(caller, str)):
        raise UsageError("The name of a conversation and its caller must each be a str.")
    return sha256(json.dumps([caller, name]).encode()).digest()


def _records(conversation: Conversation) -> tuple[str, str]:
    """Its state and its history as JSON. What is too large, or is no data, is left out."""
    state = {name: data for name, x in conversation.state.items() if (data := _data(x))}
    known = conversation.encoded if isinstance(conversation, _Named) else {}
    said = [known.get(id(m)) or (m, _data(m)) for m in conversation.messages[-MAX_KEPT_MESSAGES:]]
    known.clear()  # each is encoded once, and not again at every later turn
    known.update((id(pair[0]), pair) for pair in said)
    messages = (data for _, data in said if data)
    if (last := conversation.last_answer) is not None:
        last = replace(last, table=None, evidence=(), related=(), artifacts=(), trace=())
    return json.dumps(state), json.dumps({"messages": list(messages), "last": _data(last)})


def _data(value: object) -> list[Any]:
    """The value's record alone in a list, or an empty list if it has none."""
    from lmm_agent.records.values import encode, is_whole

    data = encode(value)
    return [data] if is_whole(data) and len(json.dumps(data)) <= _MOST_CHARS else []


def _values(records: list[Any]) -> list[Any]:
    from lmm_agent.records.values import decode, encode, is_whole

    return [value for value in map(decode, records) if is_whole(encode(value))]


def _catch_up(conversation: _Named, rows: list[Any]) -> None:
    """Take over what another process has stored, or has erased."""
    version, state, history = rows[0] if rows else (None, "{}", '{"messages": [], "last": []}')
    if version == conversation.version:
        return
    conversation.clear()
    conversation.version = version
    _restore(conversation, state, history)


def _restore(conversation: Conversation, state: str, history: str) -> None:
    for name, record in json.loads(state).items():
        conversation.state.update((name, value) for value in _values(record))
    said = json.loads(history)
    messages = _values([record for (record,) in said["messages"]])
    conversation.add(*(message for message in messages if isinstance(message, Message)))
    last = (answer for answer in _values(said["last"]) if isinstance(answer, Answer))
    conversation.last_answer = next(last, None)
