"""Conversations that have a name, by which their caller finds them again after a restart."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import AsyncIterator, Mapping, Set
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from lmm_agent.concurrency.threads import in_storage_thread
from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_KEPT_CONVERSATIONS, MAX_KEPT_MESSAGES, MAX_OPEN_CONVERSATIONS
from lmm_agent.core.message import Message
from lmm_agent.core.pending import PENDING
from lmm_agent.core.request import Conversation
from lmm_agent.storage.database import Database

if TYPE_CHECKING:
    from sqlite3 import Connection

    from cachetools import LRUCache

_MOST_CHARS = 100_000  # of one message, answer or entry of the state, as it is stored
_MOST_AT_ONCE = 100  # conversations in one commit
_SUFFIX_BYTES = 8  # after a digest, since two chats may have gone alike
_ONE = "persona = ? AND key = ?"
_NO_ROW = None, "{}", '{"messages": [], "last": []}'
_BEHIND = "behind"  # a version that no row has

_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # the thread that holds it does not survive a fork
    os.register_at_fork(after_in_child=lambda: _lock.release() if _lock.locked() else None)


class _Named(Conversation):
    """``version`` is that of the stored conversation with which this one last agreed.

    ``said`` counts the messages that were ever added, and ``stored`` those that the home has had.
    """

    def __init__(self, name: str, caller: str, keeper: Conversations) -> None:
        super().__init__(caller=caller)
        self.name = name
        self.keeper = keeper
        self.key = _key(name, caller)
        self.version: str | None = None
        self.turns = self.said = self.stored = 0
        self.has_taken = False  # the pending question, so that the home has none
        self.encoded: dict[int, tuple[Message, str]] = {}

    def add(self, *messages: Message) -> None:
        super().add(*messages)
        self.said += len(messages)


class _Draft(NamedTuple):
    """A conversation as JSON, on its way to the home. ``rest`` is the history's other fields."""

    of: _Named | None
    state: str
    messages: list[str]
    rest: str
    said: int

    def history(self, stored: str | None) -> str:
        """Its new messages follow those of a history that another process has ``stored``."""
        messages = self.messages
        if stored is not None and self.of is not None:
            new = messages[max(len(messages) - (self.said - self.of.stored), 0) :]
            messages = [*map(json.dumps, json.loads(stored)["messages"]), *new][-MAX_KEPT_MESSAGES:]
        return f'{{"messages": [{", ".join(filter(None, messages))}], {self.rest}}}'


class Conversations:
    """The named conversations of one persona. With no ``database`` they last for the process."""

    def __init__(self, database: Database | None, persona: str) -> None:
        self._database, self._persona = database, persona
        # Reads are made on the event loop, which must not wait for a write to reach the disk.
        self._writer = database and database.twin()
        self._drafts: dict[int, dict[bytes, _Draft]] = {}

    @property
    def _unwritten(self) -> dict[bytes, _Draft]:
        """This process's own: a forked child must not write its parent's a second time."""
        return self._drafts.setdefault(os.getpid(), {})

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
        self._refresh(found)
        return found

    def erase(self, name: str, caller: str) -> None:
        """Forget all that was said in it."""
        with _lock:
            if found := self._open.pop(key := _key(name, caller), None):
                found.clear()
        if self._writer is not None and not self._writer.is_blank:
            with self._writer.transaction() as connection:
                self._unwritten.pop(key, None)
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

        A pending question is out of the home meanwhile. So a proposal is accepted at most once,
        even if "yes" reaches two processes, or is sent again after a crash.
        """
        assert isinstance(conversation, _Named)
        self._refresh(conversation)
        with _lock:
            conversation.turns += 1
        try:
            if PENDING in conversation.state:
                await in_storage_thread(self._take_question, conversation)
            yield
        except BaseException:
            with _lock:
                conversation.turns -= 1
            raise
        with _lock:  # or a "yes" on another thread could act before its question is stored again
            conversation.turns -= 1
            if conversation.turns:
                return
            conversation.has_taken = False
            self._unwritten[conversation.key] = _draft(conversation)
        await in_storage_thread(self._write, conversation.key)

    def put_aside(self, digest: bytes, conversation: Conversation) -> None:
        """Store a conversation that has no name, until any process asks for its digest."""
        key = digest + os.urandom(_SUFFIX_BYTES)
        self._unwritten[key] = _draft(conversation)
        self._write(key)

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

    def _refresh(self, conversation: _Named) -> None:
        """Catch up with the home, unless this process has something newer."""
        if self._database is None or self._database.is_blank:
            return
        known = conversation.version
        rows = self._database.query(_SELECT, (known, self._persona, conversation.key))
        version, state, history = rows[0] if rows else _NO_ROW
        with _lock:
            is_ahead = conversation.turns or conversation.key in self._unwritten
            if version != known and known == conversation.version and not is_ahead:
                conversation.clear()
                _restore(conversation, state, history)
                conversation.version, conversation.stored = version, conversation.said
                conversation.has_taken = False

    def _take_question(self, conversation: _Named) -> None:
        """Make the pending question this process's alone, or drop it if another came first."""
        assert self._writer is not None
        with self._writer.exclusive():
            self._write(conversation.key)
            if conversation.has_taken or conversation.version is None:
                return
            rest = {name: x for name, x in conversation.state.copy().items() if name != PENDING}
            version, where = _new_version(), (self._persona, conversation.key, conversation.version)
            with self._writer.transaction() as connection:
                taken = connection.execute(_TAKE, (_state_record(rest), version, *where)).rowcount
            if taken:
                conversation.version, conversation.has_taken = version, True
            else:
                conversation.state.pop(PENDING, None)

    def _write(self, key: bytes) -> None:
        """Return once that conversation is on the disk. All that wait share one commit."""
        assert self._writer is not None
        with self._writer.exclusive():
            if key not in self._unwritten:
                return
            batch = dict(islice(self._unwritten.copy().items(), _MOST_AT_ONCE))
            batch[key], version = self._unwritten[key], _new_version()
            try:
                with self._writer.transaction() as connection:
                    changed = self._put(connection, batch, version)
            except BaseException:
                self._unwritten.pop(key, None)  # each of the others tries for itself
                raise
            for written, draft in batch.items():
                with _lock:
                    if draft.of is not None:
                        draft.of.version = _BEHIND if written in changed else version
                        draft.of.stored = draft.said
                    if self._unwritten.get(written) is draft:
                        del self._unwritten[written]

    def _put(
        self, connection: Connection, batch: Mapping[bytes, _Draft], version: str
    ) -> Set[bytes]:
        """Gives the keys of those that another process had changed meanwhile.

        It takes a fixed number of statements. After each, this thread waits for the interpreter,
        while every other process waits for the home.
        """
        known = [x for key, draft in batch.items() for x in (key, draft.of and draft.of.version)]
        sql = _CHANGED.format(", ".join(["(?, ?)"] * len(batch)))
        changed = dict(connection.execute(sql, (*known, _NO_ROW[2], self._persona)))
        rows = [
            (self._persona, key, version, draft.state, draft.history(changed.get(key)))
            for key, draft in batch.items()
        ]
        sql = _REPLACE.format(", ".join(["(?, ?, ?, ?, ?)"] * len(rows)))
        connection.execute(sql, [x for row in rows for x in row])
        if changed or None in known:
            connection.execute(_TRIM, (MAX_KEPT_CONVERSATIONS,))
        return changed.keys()


_ASIDE = """SELECT rowid, state, history FROM conversations
WHERE persona = ? AND key BETWEEN ? AND ? ORDER BY rowid DESC LIMIT 1"""
# The history is not read if the version is the one that is known.
_SELECT = f"""SELECT version, state, CASE WHEN version IS NOT ? THEN history END
FROM conversations WHERE {_ONE}"""
_TAKE = f"UPDATE conversations SET state = ?, version = ? WHERE {_ONE} AND version = ?"
_REPLACE = "INSERT OR REPLACE INTO conversations VALUES {}"
_CHANGED = """WITH known (key, version) AS (VALUES {})
SELECT known.key, coalesce(history, ?) FROM known LEFT JOIN conversations AS stored
ON persona = ? AND stored.key = known.key WHERE stored.version IS NOT known.version"""
# A row that is replaced gets the highest rowid, so these are the ones that were idle longest.
_TRIM = """DELETE FROM conversations WHERE rowid IN (SELECT rowid FROM conversations ORDER BY rowid
LIMIT max((SELECT count(*) FROM conversations) - ?, 0))"""


def _key(name: str, caller: str) -> bytes:
    if not (isinstance(name, str) and isinstance(caller, str)):
        raise UsageError("The name of a conversation and its caller must each be a str.")
    return sha256(json.dumps([caller, name]).encode()).digest()


def _new_version() -> str:
    return os.urandom(16).hex()


def _draft(conversation: Conversation) -> _Draft:
    """What is too large, or is no data, is left out."""
    named = conversation if isinstance(conversation, _Named) else None
    known = named.encoded if named else {}
    said = [known.get(id(m)) or (m, _json(m)) for m in conversation.messages[-MAX_KEPT_MESSAGES:]]
    known.clear()  # each is encoded once, and not again at every later turn
    known.update((id(pair[0]), pair) for pair in said)
    if (last := conversation.last_answer) is not None:
        last = replace(last, table=None, evidence=(), related=(), artifacts=(), trace=())
    rest = f'"last": {_json(last) or "[]"}'
    if named is None:
        rest += f', "caller": {json.dumps(conversation.caller)}'
    state, messages = _state_record(conversation.state.copy()), [text for _, text in said]
    return _Draft(named, state, messages, rest, named.said if named else 0)


def _state_record(state: Mapping[str, Any]) -> str:
    entries = (
        f"{json.dumps(str(name))}: {text}" for name, x in state.items() if (text := _json(x))
    )
    return f"{{{', '.join(entries)}}}"


def _json(value: object) -> str:
    """The value's record alone in a list, or "" if it has none."""
    from lmm_agent.records.values import encode, is_whole

    data = encode(value)
    return f"[{text}]" if len(text := json.dumps(data)) <= _MOST_CHARS and is_whole(data) else ""


def _values(records: list[Any]) -> list[Any]:
    from lmm_agent.records.values import decode, encode, is_whole

    return [value for value in map(decode, records) if is_whole(encode(value))]


def _restore(conversation: Conversation, state: str, history: str) -> None:
    for name, record in json.loads(state).items():
        conversation.state.update((name, value) for value in _values(record))
    said = json.loads(history)
    messages = _values([record for (record,) in said["messages"]])
    conversation.add(*(message for message in messages if isinstance(message, Message)))
    last = (answer for answer in _values(said["last"]) if isinstance(answer, Answer))
    conversation.last_answer = next(last, None)
