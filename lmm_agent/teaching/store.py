"""The lessons of one persona. The local user's hold for every caller, and a caller's for them."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_CALLER_LESSONS, MAX_LESSONS
from lmm_agent.core.request import Request
from lmm_agent.lexicon import Entry, Layer, Lexicon
from lmm_agent.storage.database import Database
from lmm_agent.teaching.lessons import Lesson, from_json, key_of, to_json

_OWN = "persona = ? AND caller = ?"
_CALLERS_KEPT = 64


@dataclass(frozen=True, slots=True, eq=False)
class Taught:
    """All that holds for one caller. It is the same object until a lesson changes."""

    examples: tuple[Lesson, ...] = ()
    words: Layer | None = None

    def over(self, lexicon: Lexicon) -> Lexicon:
        """The lexicon with the words that were defined."""
        return lexicon if self.words is None else lexicon.with_layer(self.words)


NOTHING = Taught()


def taught_of(request: Request) -> Taught:
    """The lessons that hold for a request."""
    return request.taught if isinstance(request.taught, Taught) else NOTHING


class LessonStore:
    """Any thread or process may call any method. A lesson replaces one with the same words."""

    def __init__(self, database: Database, persona: str) -> None:
        self._database, self._persona = database, persona
        self._known: dict[tuple[str, ...], Taught] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return LessonStore, (self._database, self._persona)

    def add(self, lessons: Sequence[Lesson]) -> None:
        """Keep them durably, all or none."""
        rows = [(self._persona, x.caller, key_of(x.text), to_json(x)) for x in lessons]
        with self._database.transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?)", rows)
            for caller in {lesson.caller for lesson in lessons}:
                self._check_room(connection, caller)
                self._revise(connection, caller)

    def remove(self, texts: Iterable[str], caller: str) -> int:
        """Erase the caller's lessons with these words, and say how many there were."""
        rows = [(self._persona, caller, key_of(text)) for text in texts]
        if self._database.is_blank:
            return 0
        with self._database.transaction() as connection:
            sql = f"DELETE FROM lessons WHERE {_OWN} AND key = ?"
            if erased := connection.executemany(sql, rows).rowcount:
                self._revise(connection, caller)
        return max(erased, 0)

    def lessons(self, caller: str | None) -> list[Lesson]:
        """One caller's own lessons, or with ``None`` everybody's, in the order of teaching."""
        if self._database.is_blank:
            return []
        sql = "SELECT record FROM lessons WHERE persona = ? AND caller = coalesce(?, caller)"
        rows = self._database.query(f"{sql} ORDER BY rowid", (self._persona, caller))
        try:
            return [from_json(record) for (record,) in rows]
        except ValueError as error:
            raise self._database.failure() from error

    def taught(self, caller: str) -> Taught:
        """What holds for a caller: the local user's lessons, and their own in front of those."""
        if self._database.is_blank:
            return NOTHING
        topics = self._topic(""), self._topic(caller)
        sql = "SELECT topic, token FROM revisions WHERE topic IN (?, ?)"
        if not (tokens := dict(self._database.query(sql, topics))):
            return NOTHING
        owner = caller if topics[1] in tokens else ""  # callers who taught nothing share one
        key, known = (owner, *sorted(tokens.values())), self._known  # other threads may replace it
        if (taught := known.get(key)) is None:
            taught = self._read(owner)
            self._known = dict([*known.items(), (key, taught)][-_CALLERS_KEPT:])
        return taught

    def _read(self, caller: str) -> Taught:
        layers = (self.lessons(owner) for owner in dict.fromkeys(("", caller)))
        lessons = {key_of(lesson.text): lesson for layer in layers for lesson in layer}.values()
        words = [
            Entry(x.text, "definition", x.meaning, "taught")
            for x in lessons
            if isinstance(x.meaning, str)
        ]
        examples = tuple(x for x in lessons if not isinstance(x.meaning, str))
        return Taught(examples, Layer(words) if words else None)

    def _check_room(self, connection: sqlite3.Connection, caller: str) -> None:
        sql = f"SELECT count(*) FROM lessons WHERE {_OWN}"
        most = MAX_CALLER_LESSONS if caller else MAX_LESSONS
        if connection.execute(sql, (self._persona, caller)).fetchone()[0] > most:
            error = UsageError(f"The limit is {most:,} lessons. Forget some to make room.")
            error.is_public = True
            raise error

    def _revise(self, connection: sqlite3.Connection, caller: str) -> None:
        sql = "INSERT OR REPLACE INTO revisions VALUES (?, ?)"
        connection.execute(sql, (self._topic(caller), os.urandom(16).hex()))

    def _topic(self, caller: str) -> str:
        return f'["lessons", {json.dumps(self._persona)}, {json.dumps(caller)}]'
