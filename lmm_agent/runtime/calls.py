"""The rule that keeps a task's side effects from happening twice, however often it is tried."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from typing import Any, Protocol

from lmm_agent.agents.oversight import describe
from lmm_agent.core.call import ToolCall
from lmm_agent.core.journal import current_journal
from lmm_agent.core.task import Status
from lmm_agent.core.tool import Tool
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import FailedCallError, UncertainCallError
from lmm_agent.runtime.fingerprint import fingerprint

_MAX_SHOWN_CHARS = 200


class Ledger(Protocol):
    """Where calls are written down: the run's journal, or a worker's line to it."""

    async def begin(self, entry: str, call: str | None) -> Ending | None:
        """What came of this entry before or, if it is new, ``None``.

        A new entry that names its ``call`` counts as uncertain from now until ``end``.
        """

    async def end(self, entry: str, ending: Ending) -> None: ...


class Calls:
    """The calls that one try makes under ``path``.

    A call is known by its tool, its arguments and how many equal calls came before it in this try.
    So calls may come in another order next time, and one that is meant twice is made twice.
    """

    def __init__(self, ledger: Ledger, path: str) -> None:
        self.ledger = ledger
        self.path = path
        self._seen: dict[str, Iterator[int]] = {}

    def entry_for(self, name: str, details: object) -> str:
        key = f"{name}:{fingerprint(details)}"
        return f"{self.path}/{key}:{next(self._seen.setdefault(key, count()))}"

    async def once(self, call: ToolCall, tool: Tool, make: Callable[[], Awaitable[Any]]) -> Any:
        entry = self.entry_for(call.name, call.arguments)
        earlier = await self.ledger.begin(entry, None if tool.idempotent else _shown(call))
        if earlier is not None:
            return _replayed(earlier)
        # A replay skips the calls that this one makes, so they are counted apart from the rest.
        inside = current_journal.set(Calls(self.ledger, entry))
        try:
            value = await make()
        except TimeoutError:  # like a cancellation, this says nothing of what the call did
            raise
        except (Exception, SystemExit) as error:
            if not tool.idempotent:
                await self.ledger.end(entry, Ending(error=error))
            raise
        finally:
            current_journal.reset(inside)
        await self.ledger.end(entry, Ending(status=Status.COMPLETED, value=value))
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
