import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmm_agent.capabilities.cache import Cache
from lmm_agent.core.errors import UsageError


def test_the_value_used_longest_ago_makes_room():
    cache = Cache(capacity=2)
    cache.set("a", None)
    assert (cache.add("b", 2), cache.add("a", 9), cache.get("a", "?")) == (True, False, None)
    cache.set("c", 3)
    assert list(cache) == ["a", "c"]
    assert (cache.delete("a"), cache.delete("a")) == (True, False)


def test_reading_renews_idle_time_and_not_time_to_live():
    now = 0
    cache = Cache(clock=lambda: now)
    cache.set("ttl", 1, ttl=10)
    cache.set("read", 2, idle=10)
    cache.set("unread", 3, idle=10)
    now = 9
    assert (cache.get("ttl"), cache.get("read"), "unread" in cache) == (1, 2, True)
    now = 10
    assert list(cache) == ["read"]
    with pytest.raises(UsageError, match="ttl"):
        cache.set("k", 1, ttl=0)


def test_threads_and_event_loops_share_one_making():
    cache, made = Cache(), []

    def make():
        made.append(object())
        time.sleep(0.05)
        return made[-1]

    def ask(number):
        if number % 2:
            return cache.get_or_init_sync("k", make)
        return asyncio.run(cache.get_or_init("k", make))

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(ask, range(12))) == made * 12


def test_a_failure_is_shared_and_not_kept():
    cache, tries = Cache(), []

    async def fail():
        tries.append(1)
        await asyncio.sleep(0.01)
        raise OSError("down")

    async def main():
        asked = (cache.get_or_init("k", fail) for _ in range(3))
        return await asyncio.gather(*asked, return_exceptions=True)

    assert ([str(error) for error in asyncio.run(main())], tries) == (["down"] * 3, [1])
    assert cache.get_or_init_sync("k", lambda: "up") == "up"


def test_another_caller_takes_over_from_a_cancelled_one():
    cache = Cache()

    async def main():
        makers = [asyncio.Event().wait, lambda: "impatient", lambda: "heir"]
        maker, impatient, heir = (asyncio.create_task(cache.get_or_init("k", m)) for m in makers)
        await asyncio.sleep(0)
        impatient.cancel()
        maker.cancel()
        return await heir

    assert asyncio.run(main()) == cache.get("k") == "heir"


def test_a_write_during_the_making_is_not_undone():
    cache = Cache()
    cache.get_or_init_sync("set", lambda: cache.set("set", "newer"))
    cache.get_or_init_sync("gone", lambda: cache.delete("gone"))
    assert {key: cache.get(key) for key in cache} == {"set": "newer"}


def test_waits_that_could_never_end_are_errors():
    cache = Cache()
    with pytest.raises(UsageError, match="needs that same value"):
        cache.get_or_init_sync("k", lambda: cache.get_or_init_sync("k", int))

    async def main():
        cache.get_or_init_sync("k", int)

    with pytest.raises(UsageError, match="await"):
        asyncio.run(main())
