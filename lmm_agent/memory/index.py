"""The words, speakers and times of a shelf's messages, laid out for ranking.

The index is derived, and is brought up to date by whoever searches. So that a new process need not
analyse every message again, it is stored in segments. One that is lost or stale costs only time.
"""

from __future__ import annotations

import json
import zlib
from array import array
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmm_agent.core.errors import StorageError
from lmm_agent.core.message import Message
from lmm_agent.knowledge.index import INDEX_VERSION
from lmm_agent.language.terms import searchable, terms_recipe
from lmm_agent.memory.store import CallerMemory, Revision

SEGMENT_VERSION = 1
"""Raise this when what a segment holds changes. A change to terms raises ``INDEX_VERSION``."""

SEGMENT_SIZE = 1024

_COLUMNS = ("number", "second", "day", "length", "asks")


class IndexSegment(NamedTuple):
    """Consecutive messages, up to the number ``last``. ``postings`` has a place for each use."""

    last: int
    columns: dict[str, list[int]]
    speakers: list[str]
    postings: dict[str, list[int]]

    @classmethod
    def of(cls, messages: Mapping[int, Message], last: int) -> IndexSegment:
        segment = cls(last, {name: [] for name in _COLUMNS}, [], defaultdict(list))
        for place, (number, message) in enumerate(messages.items()):
            text, time = message.text, message.time
            found = searchable(text).split()
            for term in found:
                segment.postings[term].append(place)
            second = int(time.replace(tzinfo=time.tzinfo or UTC).timestamp())
            values = number, second, time.toordinal(), len(found), int("?" in text)
            for name, value in zip(_COLUMNS, values, strict=True):
                segment.columns[name].append(value)
            segment.speakers.append(message.name or "")
        return segment

    @classmethod
    def unpack(cls, data: bytes | None) -> IndexSegment | None:
        """What ``pack`` was given, unless it is damaged or its terms were made another way."""
        with suppress(zlib.error, ValueError, TypeError):
            made_by, *parts = json.loads(zlib.decompress(data or b""))
            if made_by == analysis():
                return cls(*parts)
        return None

    def pack(self) -> bytes:
        return zlib.compress(json.dumps([analysis(), *self], separators=(",", ":")).encode(), 1)


class MessageIndex:
    """Messages have places from 0, in the order of saving. For one thread at a time."""

    _revision: Revision | None

    def __init__(self) -> None:
        self._clear()

    def __len__(self) -> int:
        return len(self._columns["number"])

    def column(self, name: str) -> NDArray[np.int64]:
        """One of ``_COLUMNS``, or "speaker", which holds the values of ``speakers``."""
        return np.array(self._columns[name])  # a view would stop the array from growing

    def places(self, term: str) -> NDArray[np.int32]:
        """The place of each use of a term, in order."""
        return np.array(self._postings.get(term, ()), dtype=np.int32)

    def catch_up(self, shelf: CallerMemory) -> None:
        """Take in what any thread or process has saved or erased."""
        revision = shelf.revision()
        if revision == self._revision:
            return
        if self._revision is None or revision.token != self._revision.token:
            self._clear()
        self._revision = None  # so that an interrupted update starts again
        while segment := self._next_segment(shelf, revision.token):
            self._add(segment)
        self._revision = revision

    def _clear(self) -> None:
        self.speakers: dict[str, int] = {}
        self._columns = {name: array("q") for name in (*_COLUMNS, "speaker")}
        self._postings: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self._revision = None
        self._last = 0

    def _next_segment(self, shelf: CallerMemory, token: str | None) -> IndexSegment | None:
        after = self._last
        if stored := IndexSegment.unpack(shelf.segment(after)):
            return stored
        messages = shelf.messages(after=after, limit=SEGMENT_SIZE)
        if not messages:
            return None
        # Stopping where the next stored segment starts keeps it, and all after it, of use.
        last, boundary = max(messages), shelf.next_segment(after)
        is_whole = len(messages) == SEGMENT_SIZE
        if boundary is not None and boundary <= last:
            last, is_whole = boundary, True
        segment = IndexSegment.of(
            {n: message for n, message in messages.items() if n <= last}, last
        )
        if is_whole:
            with suppress(StorageError):  # a full disk must not stop a search
                shelf.keep_segment(after, last, segment.pack(), token)
        return segment

    def _add(self, segment: IndexSegment) -> None:
        first, self._last = len(self), segment.last
        for term, places in segment.postings.items():
            self._postings[term].extend([first + place for place in places])
        for name, values in segment.columns.items():
            self._columns[name].extend(values)
        known = self.speakers
        self._columns["speaker"].extend(known.setdefault(s, len(known)) for s in segment.speakers)


def analysis() -> list[Any]:
    """Names the way that terms are made: the code's versions, the stemmer and the word lists."""
    return [SEGMENT_VERSION, INDEX_VERSION, terms_recipe()]
