"""Passages that proved useful, kept as places in documents and never as copies of their text."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from lmm_agent.core.answer import Evidence
from lmm_agent.core.message import Message
from lmm_agent.memory.store import CallerMemory, MemoryKind, MemoryRow

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge

MAX_REFERENCES = 256
"""The most that a shelf keeps. The oldest make room."""


class Passage(NamedTuple):
    """A reference that was found to hold, as a message with the role "document"."""

    message: Message
    terms: frozenset[str]


class References:
    """The references on a shelf. ``passages`` is for one thread at a time."""

    def __init__(self, shelf: CallerMemory, knowledge: Knowledge) -> None:
        self._shelf = shelf
        self._knowledge = knowledge
        self._checked_against: object = None
        self._checked: dict[int, Passage] = {}

    def add(self, evidence: Iterable[Evidence], now: datetime) -> None:
        """Keep a reference to each quote that has none."""
        held = self._shelf.ids(MemoryKind.REFERENCE)
        rows = [row for row in (_row(quote, now) for quote in evidence) if row.id not in held]
        if rows:
            self._shelf.save(rows)
        if surplus := held[: max(len(held) + len(rows) - MAX_REFERENCES, 0)]:
            self._shelf.delete(surplus)

    def passages(self) -> dict[int, Passage]:
        """By number, those whose text is still in its place. The others are erased."""
        revision = self._shelf.revision(MemoryKind.REFERENCE)
        if revision.last is None:
            return {}
        if (state := (revision, self._knowledge.snapshot())) != self._checked_against:
            self._checked, self._checked_against = self._check(), state
        return self._checked

    def _check(self) -> dict[int, Passage]:
        from lmm_agent.language.terms import searchable

        document_of = lru_cache(maxsize=1)(self._knowledge.document)
        held: dict[int, dict[str, Any]] = self._shelf.of_kind(MemoryKind.REFERENCE, dict)
        sound, broken = {}, []
        for number, data in sorted(held.items(), key=lambda item: item[1]["source"]):
            document = document_of(data["source"])
            text = document.text[data["start"] : data["end"]] if document else ""
            if _digest(text) != data["digest"]:
                broken.append(data["id"])
                continue
            time = datetime.fromisoformat(data["time"])
            message = Message("document", text, name=data["source"], time=time, id=data["id"])
            sound[number] = Passage(message, frozenset(searchable(text).split()))
        if broken:
            self._shelf.delete(broken)
        return sound


def _row(evidence: Evidence, now: datetime) -> MemoryRow:
    place = {
        "source": evidence.source,
        "start": evidence.start,
        "end": evidence.end,
        "digest": _digest(evidence.quote),
    }
    record = json.dumps({**place, "time": now.isoformat()})
    return MemoryRow(_digest(json.dumps(place))[:32], MemoryKind.REFERENCE, record)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
