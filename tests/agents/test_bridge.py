"""The ``_sync`` twins, from every place that people call them."""

import asyncio
import contextvars
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmm_agent import AutoAgent, Bid, LmmAgent, LmmError, Tool, auto

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def agent_calling(function):
    tool = Tool("mine", "", {}, function, bidder=lambda request: Bid({"text": request.text}, 1))
    return LmmAgent(tools=[tool])


def shout(text):
    return text.upper()


def in_a_running_loop(function):
    """As a notebook runs a cell: inside a loop, with Ctrl-C left as KeyboardInterrupt."""

    async def cell():
        try:
            return function(), None
        except BaseException as error:
            return None, error

    loop = asyncio.new_event_loop()
    try:
        value, error = loop.run_until_complete(cell())
    finally:
        loop.close()
    if error is not None:
        raise error
    return value


@pytest.fixture(params=[lambda function: function(), in_a_running_loop], ids=["script", "notebook"])
def call(request):
    return request.param


def test_results_errors_and_context_come_through(call):
    user = contextvars.ContextVar("user")
    user.set("me")
    assert call(lambda: agent_calling(lambda text: user.get()).ask_sync("who")).value == "me"
    assert call(lambda: LmmAgent().think_sync("anything")).evidence == ()
    with pytest.raises(LmmError, match="must be a str"):
        call(lambda: LmmAgent().ask_sync(7))


def test_the_threads_own_loop_is_left_alone_even_if_closed():
    closed = asyncio.new_event_loop()
    closed.close()
    asyncio.set_event_loop(closed)
    try:
        assert agent_calling(shout).ask_sync("hi").value == "HI"
        assert asyncio.get_event_loop() is closed
    finally:
        asyncio.set_event_loop(None)


def test_threads_do_not_wait_for_each_other():
    together = threading.Barrier(20, timeout=10)

    async def hog(text):
        together.wait()
        return text

    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(agent_calling(hog).ask_sync, map(str, range(60)))
    assert [answer.value for answer in answers] == [str(n) for n in range(60)]


def test_calls_nest(call):
    inner = agent_calling(shout)

    async def from_the_loop(text):
        return inner.ask_sync(text).value

    @auto
    def outer(me, task):
        return agent_calling(from_the_loop).ask_sync(task.description).value

    assert call(lambda: AutoAgent([outer()]).run_sync("hi")).outcomes[0].value == "HI"


def test_nothing_is_left_running():
    left = []

    async def careless(text):
        left.append(asyncio.create_task(asyncio.sleep(60)))

    assert agent_calling(careless).ask_sync("go").answered
    assert left[0].cancelled()


@posix
@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("kind", ["waits", "blocks"])
def test_ctrl_c_stops_a_tool_and_keeps_the_trace(call, kind, pooled):
    release, cleaned = threading.Event(), threading.Event()

    def press():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    async def waits(text):
        try:
            threading.Timer(0.02, press).start()
            await asyncio.sleep(60)
        finally:
            cleaned.set()

    def blocks(text):
        threading.Timer(0.02, press).start()
        release.wait(60)
        cleaned.set()

    agent = agent_calling(waits if kind == "waits" else blocks)
    start = AutoAgent([agent], max_tries=3).run_sync if pooled else agent.ask_sync
    with pytest.raises(KeyboardInterrupt) as caught:
        call(lambda: start("go"))
    assert cleaned.is_set() == (kind == "waits")  # the thread was not waited for
    release.set()
    assert caught.value.trace[-1].summary == "mine(text='go')"
    assert agent_calling(shout).ask_sync("again").value == "AGAIN"


@posix
@pytest.mark.parametrize("pooled", [False, True])
def test_ctrl_c_stops_a_tool_that_never_yields(pooled):
    async def spins(text):
        signal.raise_signal(signal.SIGINT)

    agent = agent_calling(spins)
    with pytest.raises(KeyboardInterrupt) as caught:
        (AutoAgent([agent]).run_sync if pooled else agent.ask_sync)("go")
    assert caught.value.trace[-1].kind == "call"


@posix
def test_ctrl_c_is_heard_under_asyncio_run():
    async def waits(text):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(60)
        finished.append(text)

    async def main():
        agent_calling(waits).ask_sync("go")

    finished = []
    with pytest.raises(KeyboardInterrupt):
        asyncio.run(main())
    assert not finished


STUCK = """
import os, signal, time
from lmm_agent import Bid, LmmAgent, Tool

def forever():
    os.kill(os.getpid(), signal.SIGINT)
    while True:
        time.sleep(0.01)

LmmAgent(tools=[Tool("forever", "", {}, forever, bidder=lambda request: Bid({}, 1))]).ask_sync("go")
"""


@posix
def test_ctrl_c_ends_a_script_whose_tool_never_returns():
    done = subprocess.run([sys.executable, "-c", STUCK], capture_output=True, text=True, timeout=30)
    assert done.returncode == -signal.SIGINT
    assert done.stderr.endswith("call: forever()\n")


FORKING = """
import os, sys
from lmm_agent import Bid, LmmAgent, Tool

agent = LmmAgent(tools=[Tool("pid", "", {}, os.getpid, bidder=lambda request: Bid({}, 1))])
agent.ask_sync("before")
if child := os.fork():
    assert os.waitpid(child, 0)[1] == 0
assert all(agent.ask_sync("after").value == os.getpid() for _ in range(20))
"""


@posix
def test_parent_and_child_both_work_after_a_fork():
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=60)
