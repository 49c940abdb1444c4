"""Pacing, cache and backoff, on a clock that only sleeping moves."""

import anyio
import pytest

from lmm_agent.core.backoff import Backoff
from lmm_agent.net.search import RateLimitError, SearchError, SearchResult, WebSearch


class Engine:
    """Raises each of ``failures`` in turn and then answers, noting when it was asked."""

    def __init__(self, *failures, **settings):
        self.now, self.asked, self.failures = 0.0, [], list(failures)
        self.web = WebSearch(engine=self, clock=lambda: self.now, sleep=self.sleep, **settings)

    def __call__(self, query):
        self.asked.append(self.now)
        if self.failures:
            raise self.failures.pop(0)
        return [SearchResult(query, "https://example.org/", "A snippet.")]

    async def sleep(self, seconds):
        self.now += seconds

    def search(self, *queries):
        return [anyio.run(self.web.search, query) for query in queries]


def test_requests_are_paced():
    engine = Engine(interval=2)
    engine.search("a", "b", "c")
    assert engine.asked == [0, 2, 4]


def test_a_repeat_is_served_from_the_cache_until_it_expires():
    engine = Engine(lifetime=100)
    first, again = engine.search("a", "a")
    assert (first, engine.asked, engine.now) == (again, [0], 0)
    engine.now = 101
    engine.search("a")
    assert engine.asked == [0, 101]


def test_the_cache_drops_its_oldest_and_is_not_changed_by_callers():
    engine = Engine(capacity=2)
    engine.search("a", "b", "c")[2].clear()
    assert engine.search("c")[0]
    assert len(engine.asked) == 3
    engine.search("a")
    assert len(engine.asked) == 4


def test_a_rate_limit_is_waited_out():
    engine = Engine(RateLimitError(), RateLimitError(), backoff=Backoff(first=4, jitter=0))
    assert engine.search("a")[0]
    assert engine.asked == [0, 4, 12]


def test_backoff_ends_in_a_typed_error_that_is_not_cached():
    engine = Engine(*[RateLimitError()] * 3, backoff=Backoff(retries=2))
    with pytest.raises(RateLimitError):
        engine.search("a")
    assert len(engine.asked) == 3
    assert engine.search("a")[0]


def test_another_failure_is_not_retried():
    engine = Engine(SearchError("no connection"))
    with pytest.raises(SearchError, match="no connection"):
        engine.search("a")
    assert engine.asked == [0]


def test_a_turn_that_is_too_far_off_fails_at_once():
    engine = Engine(interval=100, longest_wait=60)
    with pytest.raises(SearchError, match="no turn within 60 seconds"):
        engine.search("a", "b")
    assert engine.now == 0


def test_callers_at_once_share_one_request():
    asked = []
    web = WebSearch(
        interval=30, sleep=lambda _: anyio.sleep(0.001), engine=lambda q: asked.append(q) or []
    )

    async def crowd():
        async with anyio.create_task_group() as group:
            for _ in range(5):
                group.start_soon(web.search, "a")

    anyio.run(crowd)
    assert asked == ["a"]
