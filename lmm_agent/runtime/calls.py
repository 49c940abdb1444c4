"""The rule that keeps a task's side effects from happening twice, however often it is tried."""

from __future__ import annotations

import uuid
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Any, Protocol

from lmm_agent.core.askable import Askable
from lmm_agent.core.call import ToolCall
from lmm_agent.core.disclosure import describe
from lmm_agent.core.journal import current_journal
from lmm_agent.core.request import current_request
from lmm_agent.core.task import Status
from lmm_agent.core.tool import Tool
from lmm_agent.declaring.delegation import is_delegation
from lmm_agent.runtime.clock import Clock, Past
from lmm_agent.runtime.ending import Ending, Sources
from lmm_agent.runtime.errors import FailedCallError, UncertainCallError
from lmm_agent.runtime.fingerprint import fingerprint
from lmm_agent.runtime.retries import may_pass
from lmm_agent.runtime.staleness import DOCUMENTS, as_read, topic_of

READINGS = "/clock "
"""In the name of an entry that holds readings of the clock, and is not a call."""

_MAX_SHOWN_CHARS = 200


class CallLog(Protocol):
    """Where calls are written down: the run's journal, or a worker's line to it."""

    async def begin(self, entry: str, call: str | None) -> Ending | None:
        """What came of this entry before or, if it is new, ``None``.

        A new entry that names its ``call`` counts as uncertain from now until ``end``.
        """

    async def end(self, entry: str, ending: Ending) -> None: ...

    async def past(self, path: str) -> Past:
        """The times that are known to the task at ``path``."""


@dataclass(eq=False, slots=True)
class Try:
    """What all the calls of one try share."""

    agent: Askable
    call_log: CallLog
    path: str
    clock: Clock
    may_recover: bool = False

    async def save_clock(self) -> None:
        """Before a side effect, whose arguments may follow from any time that was read so far."""
        if readings := self.clock.unsaved.copy():
            entry = f"{self.path}{READINGS}{uuid.uuid4().hex}"
            await self.call_log.end(entry, Ending(value=readings))
            for key in readings:
                self.clock.unsaved.pop(key, None)


class Calls:
    """The calls that one try makes under ``path``, and the ``sources`` that they read.

    A call is known by its tool, its arguments and how many equal calls came before it in this try.
    So calls may come in another order next time, and one that is meant twice is made twice.
    """

    def __init__(self, this: Try, path: str, outer: Calls | None = None) -> None:
        self._try = this
        self._path = path
        self._outer = outer
        self._seen: dict[str, Iterator[int]] = {}
        self.sources: dict[str, str | None] = {}

    @property
    def call_log(self) -> CallLog:
        return self._try.call_log

    @property
    def has_calls(self) -> bool:
        return bool(self._seen)

    def entry_for(self, name: str, details: object) -> str:
        key = f"{name}:{fingerprint(details)}"
        return f"{self._path}/{key}:{next(self._seen.setdefault(key, count()))}"

    def now(self, persona: str, request: str, live: datetime) -> datetime:
        return self._try.clock.read(self.entry_for("", f"{persona} {request}"), persona, live)

    def reads_documents(self, persona: str) -> None:
        self.note(as_read(self._try.agent, persona, DOCUMENTS))

    def note(self, sources: Sources) -> None:
        """Add to what was read. Of data that changes meanwhile, the first state is kept."""
        for name, digest in sources.items():
            self.sources.setdefault(name, digest)
        if self._outer is not None:
            self._outer.note(sources)

    async def once(self, call: ToolCall, tool: Tool, make: Callable[[], Awaitable[Any]]) -> Any:
        try:
            if not tool.read_only:
                return await self._journalled(call, tool, make)
            if (topic := topic_of(tool)) and (request := current_request.get()):
                self.note(as_read(self._try.agent, request.persona, topic))
            return await make()
        except Exception as error:
            if (tool.read_only or tool.idempotent) and may_pass(error):
                self._try.may_recover = True
            raise

    async def _journalled(
        self, call: ToolCall, tool: Tool, make: Callable[[], Awaitable[Any]]
    ) -> Any:
        entry = self.entry_for(call.name, call.arguments)
        await self._try.save_clock()
        earlier = await self.call_log.begin(entry, None if tool.idempotent else _shown(call))
        if earlier is not None:
            self.note(earlier.sources)
            return _replayed(earlier)
        # A replay skips the calls that this one makes, so they are counted apart from the rest.
        inner = Calls(self._try, entry, self)
        inside = current_journal.set(inner)
        try:
            value = await make()
        except TimeoutError:  # like a cancellation, this says nothing of what the call did
            raise
        except (Exception, SystemExit) as error:
            if not tool.idempotent:
                await self.call_log.end(entry, Ending(error=error))
            raise
        finally:
            current_journal.reset(inside)
        # An agent that is asked again reads today's data, and tries its failed tools once more.
        if not (tool.idempotent and is_delegation(tool) and inner.has_calls):
            ending = Ending(status=Status.COMPLETED, value=value, sources=dict(inner.sources))
            await self.call_log.end(entry, ending)
        return value


def _replayed(earlier: Ending) -> Any:
    if earlier.uncertain:
        raise UncertainCallError(*earlier.uncertain)
    if earlier.error is not None:
        raise FailedCallError(
            f"An earlier try of this call ended in {describe(earlier.error).rstrip('.')}. It is "
            "not repeated, as it may have had its effect. If that is safe, mark the tool "
            "idempotent=True."
        )
    return earlier.value


def _shown(call: ToolCall) -> str:
    text = str(call)
    return text if len(text) <= _MAX_SHOWN_CHARS else f"{text[:_MAX_SHOWN_CHARS]}...)"
