"""An agent's own tools: how they are gathered, and what comes of calling them."""

import asyncio
import pickle
import sys
import threading
from datetime import UTC, datetime
from types import SimpleNamespace

import anyio
import pytest

from lmm_agent import Answer, Bid, Knowledge, LmmAgent, LmmError, Tool, auto, tool


def always(request):
    return Bid({}, 1)


def agent_with(function, **options):
    return LmmAgent(tools=[tool(function, name="it", bidder=always, **options)])


class Spy:
    """A provider that keeps what each run began with."""

    def __init__(self):
        self.requests, self.tools = [], []

    def begin(self, request, tools):
        self.requests.append(request)
        self.tools.append(tools)
        return self

    async def decide(self, results):
        return Answer.refusal("Only looking.")


def add(a: int, b: int):
    return a + b


@pytest.mark.parametrize("value", [0, False, [], "", None, 0.0])
def test_an_empty_result_is_a_result_sync_or_async(value):
    async def later():
        return value

    for agent in (agent_with(lambda: value), agent_with(later)):
        for answer in (agent.ask_sync("go"), asyncio.run(agent.ask("go"))):
            assert answer.answered
            assert answer.value is value


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda: {}["key"], "KeyError: 'key'"),
        (lambda: sys.exit(2), "SystemExit: 2"),
        (lambda: next(iter(())), "StopIteration"),
    ],
)
def test_an_exception_is_a_recorded_result(function, text):
    answer = agent_with(function).ask_sync("go")
    assert not answer.answered
    assert text in answer.text
    assert any(step.kind == "error" and text in step.summary for step in answer.trace)


def test_a_timeout_cancels_an_async_tool():
    cleaned = []

    async def slow():
        try:
            await anyio.sleep_forever()
        finally:
            cleaned.append(True)

    assert "timed out after 0.01 s" in agent_with(slow, timeout=0.01).ask_sync("go").text
    assert "timed out" in agent_with(lambda: anyio.sleep(60), timeout=0.01).ask_sync("go").text
    assert cleaned == [True]


def test_a_timeout_leaves_a_plain_tool_behind_and_says_so():
    release = threading.Event()
    answer = agent_with(lambda: release.wait(10), timeout=0.01).ask_sync("go")
    release.set()
    assert "may still be running" in answer.text


@auto
class Till(LmmAgent):
    total: int = 0

    @tool(bidder=always)
    def ring_up(self, cents: int = 5):
        self.total += cents
        return self.total

    @tool
    @staticmethod
    def rate(): ...

    @classmethod
    @tool(name="search")
    def find(cls, item: str): ...

    def helper(self): ...


def test_tool_methods_are_bound_to_their_own_agent_and_survive_pickling():
    one, other = Till(), Till(total=100)
    assert [one.ask_sync("go").value, other.ask_sync("go").value] == [5, 105]
    copy = pickle.loads(pickle.dumps(one))
    assert (copy.ask_sync("go").value, one.total, one.ring_up(1)) == (10, 5, 6)


def test_tool_methods_are_inherited_unless_overridden_by_a_plain_one():
    class Kiosk(Till):
        def rate(self): ...

    kiosk = Kiosk(tools=[add], provider=Spy())
    kiosk.ask_sync("go")
    assert list(kiosk.provider.tools[0])[:3] == ["add", "ring_up", "search"]


@pytest.mark.parametrize("name", ["ask", "execute", "status", "memory", "total"])
def test_a_tool_method_may_not_hide_an_attribute(name):
    with pytest.raises(LmmError, match=f"would hide the agent's own {name}"):
        type("Clash", (Till,), {name: tool(lambda self: 1, name=name)})


def test_names_clash_whatever_their_case():
    with pytest.raises(LmmError, match='Two tools are called "ADD"'):
        LmmAgent(tools=[add, tool(add, name="ADD")])


def test_a_built_in_tool_gives_up_its_name_and_stays():
    agent = LmmAgent(tools=[Tool.from_schema("search_documents", "Mine.", {}, print)])
    agent.provider = spy = Spy()
    agent.ask_sync("go")
    assert spy.tools[0]["Search_Documents"].description == "Mine."
    assert "built_in_search_documents" in spy.tools[0]


@pytest.mark.parametrize("narrow", [lambda *_: None, lambda tools, _: tools[:-1]])
def test_a_provider_gets_the_same_tools_object_until_something_changes(narrow):
    spy = Spy()
    agent = Till(tools=[], provider=spy, hooks=[SimpleNamespace(filter_tools=narrow)])
    changes = [lambda: agent.tools.append(add), lambda: setattr(agent, "knowledge", Knowledge())]
    for change in (*changes, lambda: None):
        agent.ask_sync("one")
        agent.ask_sync("two")
        change()
    assert [spy.tools.index(tools) for tools in spy.tools] == [0, 0, 2, 2, 4, 4]
    assert "add" in spy.tools[2]


def test_a_request_has_the_aware_time_of_the_agents_clock():
    noon, spy = datetime(2031, 2, 3, 12, tzinfo=UTC), Spy()
    for clock in (lambda: noon, lambda: noon.replace(tzinfo=None), None):
        LmmAgent(provider=spy, clock=clock).ask_sync("go")
    assert spy.requests[0].now == noon
    assert spy.requests[1].now.hour == 12
    assert all(request.now.utcoffset() is not None for request in spy.requests)
