"""``LongTermMemory``: what a persona keeps, in its home or else in memory."""

from __future__ import annotations

import logging
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from anyio import to_thread

from lmm_agent.core.answer import Evidence
from lmm_agent.core.callers import current_caller
from lmm_agent.core.errors import StorageError, UsageError
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.message import Message
from lmm_agent.core.request import local_time
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.memory.records import from_data
from lmm_agent.memory.references import References
from lmm_agent.memory.store import CallerMemory, MemoryKind, MemoryRow, Revision, everything
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.memory.facts import Fact
    from lmm_agent.memory.index import MessageIndex

_VIEWS_KEPT = 64

_Clock = Callable[[], datetime]
_State = tuple[str, Home | None, Database, "Knowledge", _Clock | None, bool]


class _View:
    """One caller's shelf, and what this process has derived from it."""

    def __init__(self, shelf: CallerMemory, knowledge: Knowledge) -> None:
        self.shelf = shelf
        self.lock = threading.Lock()
        self.references = References(shelf, knowledge)
        self.index: MessageIndex | None = None
        self.facts: tuple[Revision | None, tuple[Fact, ...]] = None, ()


class LongTermMemory:
    """Messages that outlive the process, if there is a ``home``. Any thread may call any method.

    Each caller has a memory apart. Methods work on that of the request being served, and outside
    a request on the local user's. Nothing is opened until it is needed.
    """

    __slots__ = ("_clock", "_database", "_home", "_knowledge", "_persona", "_views", "is_blank")

    _views: Mapping[str, _View]

    def __init__(
        self,
        persona: str,
        home: str | os.PathLike[str] | None,
        knowledge: Knowledge,
        clock: _Clock | None = None,
    ) -> None:
        place = None if home is None else Home.at(home)
        self.__setstate__((persona, place, Database(place), knowledge, clock, home is None))

    @property
    def persona(self) -> str:
        """Whose memory it is."""
        return self._persona

    def save(self, *messages: Message, kind: MemoryKind = MemoryKind.MESSAGE) -> None:
        """Store messages durably, all or none. Each replaces any that has its id."""
        rows = [MemoryRow.of(message, kind) for message in messages]
        self.is_blank = False
        self._view().shelf.save(rows)

    async def promote(self, evidence: Sequence[Evidence]) -> None:
        """Keep references to quotes, for as long as the documents hold them."""
        if not evidence:
            return
        add = partial(self._view().references.add, evidence, self.now())
        try:
            if self._home is None:
                add()
            else:  # it waits for the disk, and perhaps for another process
                await to_thread.run_sync(add)
        except StorageError as error:  # the caller asked for a search, and that succeeded
            logging.getLogger(__name__).warning("Nothing was promoted. %s", error)

    def messages(self, *, limit: int | None = None) -> list[Message]:
        """All the messages, or the last ``limit``, in the order of saving."""
        view = self._view()
        held = view.shelf.messages() if limit is None else view.shelf.latest(_count(limit))
        with view.lock:
            held |= {number: found.message for number, found in view.references.passages().items()}
        return [held[number] for number in reversed(sorted(held, reverse=True)[:limit])]

    def context(self, *, limit: int | None = None) -> str:
        """``messages`` as lines of "speaker: text". A text's further lines are indented."""
        said = (f"{m.name or m.role}: {m.text}" for m in self.messages(limit=limit) if m.text)
        return "\n".join("\n  ".join(turn.splitlines()) for turn in said)

    def recall(self, query: str, *, limit: int = 10, lexicon: Lexicon = CORE) -> list[Message]:
        """The messages that best fit a query, best first."""
        from lmm_agent.memory.index import MessageIndex
        from lmm_agent.memory.query import read_query
        from lmm_agent.memory.ranking import rank, score_apart

        if not isinstance(query, str):
            raise UsageError(f"query must be a str, not {type(query).__name__}.")
        if len(query) > MAX_QUESTION_CHARS:
            raise UsageError(
                f"The query has {len(query):,} characters and the limit is "
                f"{MAX_QUESTION_CHARS:,}. Shorten it."
            )
        view = self._view()
        with view.lock:
            index = view.index = MessageIndex() if view.index is None else view.index
            index.catch_up(view.shelf)
            wanted = read_query(query, index.speakers, self.now(), lexicon)
            scores = dict(rank(wanted, index, _count(limit)))
            found = view.shelf.numbered(list(scores))
            passages = view.references.passages()
            apart = score_apart(wanted, index, [passage.terms for passage in passages.values()])
        for (number, passage), score in zip(passages.items(), apart, strict=True):
            if score:
                found[number], scores[number] = passage.message, score
        return [found[n] for n in sorted(found, key=lambda n: (-scores[n], -n))[:limit]]

    def plain_messages(self, query: str, limit: int) -> list[Message]:
        """What ``recall`` gives, without facts and promoted passages."""
        if self.is_blank or self._view().shelf.revision(MemoryKind.MESSAGE).last is None:
            return []
        facts = set(self._view().shelf.ids(MemoryKind.FACT))
        found = self.recall(query, limit=limit)
        return [m for m in found if m.id not in facts and m.role != "document"]

    def facts(self) -> tuple[Fact, ...]:
        """The facts that stand, oldest first, each with those that it replaced."""
        if self.is_blank:
            return ()
        view = self._view()
        known, facts = view.facts
        if (revision := view.shelf.revision(MemoryKind.FACT)).last is None:
            return ()
        if revision != known:
            from lmm_agent.memory.facts import standing

            facts = standing(view.shelf.of_kind(MemoryKind.FACT, from_data).values())
            view.facts = revision, facts
        return facts

    def forget(self, *ids: str) -> int:
        """Erase messages from storage and from search. Returns how many there were."""
        for id_ in ids:
            if not isinstance(id_, str):
                raise UsageError(f"forget takes ids such as message.id, not {type(id_).__name__}.")
        return self._view().shelf.delete(ids)

    def export(self, path: str | os.PathLike[str]) -> int:
        """Write the messages of every caller as JSON Lines. Returns how many."""
        from lmm_agent.memory.transfer import write_lines

        rows = everything(self._database, self._persona)
        write_lines(path, rows)
        return len(rows)

    def load(self, path: str | os.PathLike[str]) -> int:
        """Add the messages of a JSON Lines file, all or none. Returns how many were new.

        A message whose id is already held is left as it is.
        """
        from lmm_agent.memory.transfer import read_lines

        lines = list(read_lines(path, self.now()))
        self.is_blank = False
        with self._database.transaction() as connection:
            return sum(
                self._shelf(caller).save_in(connection, (row for _, row in run), replace=False)
                for caller, run in groupby(lines, key=lambda line: line[0])
            )

    def now(self) -> datetime:
        """The time by the agent's clock."""
        now = (self._clock or local_time)()
        return now if now.tzinfo else now.astimezone()

    def close(self) -> None:
        """Let go of the home's database and of the indexes. Nothing is lost."""
        self._views = {}
        self._database.close()

    def __getstate__(self) -> _State:
        return (
            self._persona,
            self._home,
            self._database,
            self._knowledge,
            self._clock,
            self.is_blank,
        )

    def __setstate__(self, state: _State) -> None:
        self._persona, self._home, self._database, self._knowledge, self._clock, self.is_blank = (
            state
        )
        self._views = {}

    def _shelf(self, caller: str) -> CallerMemory:
        return CallerMemory(self._database, self._persona, caller)

    def _view(self) -> _View:
        caller = current_caller()
        views = self._views  # replaced and never changed, so it needs no lock
        if (view := views.get(caller)) is None:
            view = _View(self._shelf(caller), self._knowledge)
            self._views = dict([*views.items(), (caller, view)][-_VIEWS_KEPT:])
        return view


def _count(limit: int) -> int:
    if not isinstance(limit, int) or limit < 0:
        raise UsageError(f"limit must be a whole number, 0 or more, not {limit!r}.")
    return min(limit, sys.maxsize)
