"""DuckDuckGo search through ddgs: paced, cached, and retried a bounded number of times."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import count

import anyio

from lmm_agent.core.backoff import Backoff
from lmm_agent.core.errors import NetworkError, UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.core.limits import MAX_QUESTION_CHARS

_TIMEOUT_SECONDS = 10
_BACKOFF = Backoff(retries=2, first=6.0, jitter=0.25)


class SearchError(NetworkError):
    """The search could not be made. A search that finds nothing returns an empty list instead."""


class RateLimitError(SearchError):
    """DuckDuckGo replied without a page of results, as it does when it limits an address."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    """One result. ``snippet`` is the engine's excerpt; the page itself is not fetched."""

    title: str
    url: str
    snippet: str


def ask_duckduckgo(query: str) -> list[SearchResult]:
    """One blocking request.

    This calls the engine and not ``DDGS().text``, which reports a rate limit as "No results
    found", and sends the query to every other engine if it does not know the one named.
    """
    require_extra("net", "ddgs", needed_by="Web search")
    from ddgs.engines.duckduckgo import Duckduckgo
    from ddgs.exceptions import DDGSException
    from lxml.etree import LxmlError

    try:
        found = Duckduckgo(os.environ.get("DDGS_PROXY"), _TIMEOUT_SECONDS).search(query)
    except (DDGSException, LxmlError) as error:
        raise SearchError(
            f"Cannot search DuckDuckGo; check the connection. The cause: {error}"
        ) from error
    if found is None:
        raise RateLimitError(
            "DuckDuckGo declined the search, most likely because of its rate limit. "
            "Try again in a few minutes."
        )
    results: dict[str, SearchResult] = {}
    for item in found:
        if item.href.startswith(("http://", "https://")):
            results.setdefault(item.href, SearchResult(item.title, item.href, item.body))
    return list(results.values())


@dataclass(eq=False, kw_only=True)
class WebSearch:
    """Takes turns at a search engine for any number of threads and event loops.

    Requests start at least ``interval`` apart. A rate limit holds every caller back for the next
    of the ``backoff`` waits, and is raised when they are used up. A search whose turn is more
    than ``longest_wait`` away fails at once. Results are kept for ``lifetime``. Times are seconds.
    """

    interval: float = 2.0
    backoff: Backoff = _BACKOFF
    longest_wait: float = 60.0
    lifetime: float = 900.0
    capacity: int = 256
    engine: Callable[[str], list[SearchResult]] = ask_duckduckgo
    clock: Callable[[], float] = time.monotonic
    sleep: Callable[[float], Awaitable[object]] = anyio.sleep

    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)
    _next_turn: float = field(default=float("-inf"), init=False, repr=False)
    _kept: dict[str, tuple[float, list[SearchResult]]] = field(
        default_factory=dict, init=False, repr=False
    )

    async def search(self, query: str) -> list[SearchResult]:
        """The engine's first page of results, or ``SearchError``. A failure is never cached."""
        failures = count(1)
        while True:
            try:
                return await self._try(query)
            except RateLimitError:
                if (wait := self.backoff.wait(next(failures))) is None:
                    raise
                self._hold_back(wait)

    async def _try(self, query: str) -> list[SearchResult]:
        if (results := await self._await_turn(query)) is None:
            results = await anyio.to_thread.run_sync(self.engine, query, abandon_on_cancel=True)
            self._keep(query, results)
        return list(results)

    async def _await_turn(self, query: str) -> list[SearchResult] | None:
        """Take the next turn, unless the cache has the results or gets them meanwhile.

        Turns are not booked ahead, so a caller that is cancelled delays no other.
        """
        deadline = self.clock() + self.longest_wait
        while True:
            with self._lock:
                now, turn = self.clock(), self._next_turn
                expiry, results = self._kept.get(query, (now, []))
                if expiry > now:
                    return results
                if turn <= now:
                    self._next_turn = now + self.interval
                    return None
            if turn > deadline:
                raise SearchError(
                    f"The search found no turn within {self.longest_wait:g} seconds, because "
                    "requests are paced. Make fewer searches at once."
                )
            await self.sleep(turn - now)

    def _hold_back(self, seconds: float) -> None:
        with self._lock:
            self._next_turn = max(self._next_turn, self.clock() + seconds)

    def _keep(self, query: str, results: list[SearchResult]) -> None:
        with self._lock:
            self._kept.pop(query, None)
            self._kept[query] = self.clock() + self.lifetime, results
            if len(self._kept) > self.capacity:
                del self._kept[next(iter(self._kept))]


shared = WebSearch()
"""The limit is on an address, so all the agents of a process take turns here."""


async def search_web(query: str, *, limit: int = 10) -> list[SearchResult]:
    """Up to ``limit`` results, best first. A blank query finds nothing and sends nothing."""
    if not isinstance(query, str):
        raise UsageError(f"A query must be a str, not {type(query).__name__}.")
    if len(query) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The query has {len(query):,} characters; shorten it to {MAX_QUESTION_CHARS:,}."
        )
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise UsageError(f"limit must be a whole number, 1 or more, not {limit!r}.")
    encodable = query.encode(errors="replace").decode()
    words = [text for word in encodable.split() if (text := _without_commands(word))]
    return (await shared.search(" ".join(words)))[:limit] if words else []


def _without_commands(word: str) -> str:
    r"""DuckDuckGo takes ``!name``, ``name!`` and ``\name`` as orders to redirect elsewhere."""
    return word.strip("!").lstrip("\\!")
