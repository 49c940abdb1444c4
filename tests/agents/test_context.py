from __future__ import annotations

import asyncio
import copy
import subprocess
import sys
import threading
import time
from dataclasses import dataclass

import pytest

from lmm_agent import Answer, Block, CallError, Context, LmmAgent, Resource, Tool, ToolCall, tool
from lmm_agent.core.context import MAX_DEPTH
from lmm_agent.core.errors import UsageError
from lmm_agent.core.outcome import conclude
from lmm_agent.core.provider import Turn
from lmm_agent.declaring.functions import as_tool


class Named:
    """A provider that calls the tools whose names make up the request, side by side."""

    def begin(self, request, tools):
        return Calling(request.text.split())


@dataclass
class Calling:
    names: list[str]

    async def decide(self, results):
        return conclude(results[0], 1) if results else Turn([ToolCall(n) for n in self.names])


def agent_with(*tools, persona="Clerk", **options):
    return LmmAgent(persona, tools=tools, provider=Named(), **options)


def count(context: Context):
    context.store.put("n", context.store.get("n", 0) + 1)
    context.cache.set("n", context.cache.get("n", 0) + 1)
    return context.store.get("n"), context.cache.get("n")


@tool(confirm=True)
def pay(cents: int = 1):
    return f"paid {cents}"


def pay_plainly(context: Context):
    return context.call_tool_sync("pay", cents="5")


async def pay_async(context: Context):
    return await context.call_tool("pay", cents="5")


both_kinds = pytest.mark.parametrize("outer", [pay_plainly, pay_async])


def test_the_parameter_is_outside_the_schema_wherever_it_stands():
    def first(ctx: Context, /, *numbers: int, **rest):
        return ctx.tool

    def last(number: int = 1, *, ctx: Context | None = None):
        return ctx.tool

    def raw(ctx: Context):
        return ctx.tool

    agent = agent_with(first, last, Tool.from_schema("raw", "", {}, raw))
    assert [agent.ask_sync(n).value for n in ("first", "last", "raw")] == ["first", "last", "raw"]
    assert list(as_tool(last).parameters["properties"]) == ["number"]
    with pytest.raises(UsageError, match="ctx is unknown"):
        as_tool(first).check({"ctx": "forged"})


def test_state():
    def state(context: Context):
        assert 0 <= context.elapsed < 60
        return context.persona, context.caller, dict(context.metadata), context.cancelled

    answer = agent_with(state).ask_sync("state", caller="ana", metadata={"ticket": 7})
    assert answer.value == ("Clerk", "ana", {"ticket": 7}, False)


def test_each_agent_and_tool_has_its_own_parts(tmp_path):
    tools = count, tool(count, name="tally")
    with agent_with(*tools, home=tmp_path) as agent:
        values = [agent.ask_sync(name).value for name in ("count", "count", "tally")]
        assert values == [(1, 1), (2, 2), (1, 1)]
    for persona, expected in [("Clerk", (3, 1)), ("Other", (1, 1))]:
        with agent_with(*tools, persona=persona, home=tmp_path) as agent:
            assert agent.ask_sync("count").value == expected


def test_a_copy_of_an_agent_keeps_the_store_and_not_the_cache():
    agent = agent_with(count)
    agent.ask_sync("count")
    assert copy.deepcopy(agent).ask_sync("count").value == (2, 1)


def test_a_run_that_uses_no_context_imports_none_of_it():
    script = (
        "import sys, lmm_agent; lmm_agent.LmmAgent().ask_sync('Who keeps the bees?');"
        "print(*(m for m in sys.modules if 'capabilities.' in m or m.endswith('agents.context')))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.rpartition(".")[2] for name in loaded} == {"services", "secret"}


@both_kinds
def test_a_nested_call_is_checked_approved_and_traced(outer):
    asked, heard = [], []
    agent = agent_with(outer, pay, approve=lambda call: asked.append(call) or True)
    answer = agent.ask_sync(outer.__name__, on_step=heard.append)
    assert (answer.value, asked) == ("paid 5", [ToolCall("pay", {"cents": 5})])
    assert [s.kind for s in answer.trace] == ["call", "approval", "call", "result", "result"]
    assert heard == list(answer.trace)


class Forbidding:
    def pre_tool_call(self, call, context):
        return Block("No spending.") if call.name in ("pay", "ask_bank") else None


class Hiding:
    def filter_tools(self, tools, context):
        return [t for t in tools if t.name != "pay"]


@both_kinds
@pytest.mark.parametrize(
    ("hooks", "approved", "reason"),
    [
        ([], False, "not approved"),
        ([Forbidding()], True, "No spending"),
        ([Hiding()], True, "no such"),
    ],
)
def test_a_nested_call_gets_round_no_check(outer, hooks, approved, reason):
    answer = agent_with(outer, pay, hooks=hooks, approve=lambda _: approved).ask_sync(
        outer.__name__
    )
    assert not answer.answered
    assert reason in answer.text
    assert "paid" not in str(answer.trace)


def test_approval_is_asked_one_call_at_a_time():
    events = []

    async def approve(call):
        events.append("asked")
        await asyncio.sleep(0.02)
        events.append("said")
        return True

    agent_with(pay_plainly, pay_async, pay, approve=approve).ask_sync("pay_plainly pay_async")
    assert events == ["asked", "said"] * 2


def test_depth_is_limited_for_each_chain():
    levels = []

    def descend(context: Context, level: int = 0):
        levels.append(level)
        return context.call_tool_sync("descend", level=level + 1)

    answer = agent_with(descend).ask_sync("descend descend")
    assert f"nested {MAX_DEPTH} deep" in answer.text
    assert sorted(levels) == sorted([*range(MAX_DEPTH + 1)] * 2)


def test_agents_that_ask_each_other_stop():
    async def bounce(context: Context):
        return await context.ask_agent(agent, "bounce")

    agent = agent_with(bounce)
    assert f"nested {MAX_DEPTH} deep" in agent.ask_sync("bounce").text


def test_more_waiting_tools_than_threads_do_not_deadlock():
    crowd = threading.Barrier(40)

    @tool(timeout=20)
    def outer(context: Context):
        crowd.wait()
        return context.call_tool_sync("inner")

    agent = agent_with(outer, tool(lambda: "in", name="inner"))
    answer = agent.ask_sync("outer " * 40)
    assert sum(step.summary == "outer returned 'in'" for step in answer.trace) == 40


def test_a_timeout_cancels_nested_calls_and_allows_no_more():
    seen, done = [], threading.Event()

    async def forever():
        try:
            await asyncio.Event().wait()
        finally:
            seen.append("stopped")

    @tool(timeout=0.3)
    def slow(context: Context):
        for _ in range(2):
            try:
                context.call_tool_sync("forever")
            except CallError as error:
                seen.append((context.cancelled, error.blocked))
        done.set()

    assert "timed out" in agent_with(slow, forever).ask_sync("slow").text
    assert done.wait(10)
    assert seen == ["stopped", (True, True), (True, True)]


def test_a_plain_tool_sees_its_run_cancelled():
    started, ended = threading.Event(), threading.Event()

    def work(context: Context):
        started.set()
        while not context.cancelled:
            time.sleep(0.005)
        ended.set()

    async def main():
        run = asyncio.create_task(agent_with(work).ask("work"))
        await asyncio.to_thread(started.wait)
        run.cancel()
        with pytest.raises(asyncio.CancelledError):
            await run

    asyncio.run(main())
    assert ended.wait(10)


def test_a_sync_twin_in_an_async_tool_says_what_to_do():
    async def mistaken(context: Context):
        context.call_tool_sync("pay")

    assert "await the method" in agent_with(mistaken, pay).ask_sync("mistaken").text


def test_another_agent_is_asked_for_the_same_caller_and_under_the_hooks():
    def who(context: Context):
        return context.persona, context.caller

    def consult(context: Context):
        return context.ask_agent_sync(agent_with(who, persona="Bank"), "who")

    assert agent_with(consult).ask_sync("consult", caller="ana").value == ("Bank", "ana")
    blocked = agent_with(consult, hooks=[Forbidding()]).ask_sync("consult")
    assert "ask_bank was not run: No spending." in blocked.text


def test_anything_that_can_be_asked_serves_as_a_tool():
    class Echo:
        persona = "Echo"

        async def ask(self, question):
            return Answer(answered=True, text=question, value=question)

    assert (
        LmmAgent(tools=[Echo()]).ask_sync('ask echo "where is the key?"').value
        == "where is the key?"
    )


def test_the_provider_is_asked_under_the_hooks_with_harmless_tools():
    seen = []

    class Watching:
        def pre_completion(self, request, context):
            seen.append(request.text)

    def relay(context: Context):
        prompts = [("look", None), ("poke", None), ("poke", ["poke"])]
        return [context.complete_sync(text, tools=tools).value for text, tools in prompts]

    look, poke = tool(lambda: 1, name="look", read_only=True), tool(lambda: 2, name="poke")
    assert agent_with(relay, look, poke, hooks=[Watching()]).ask_sync("relay").value == [1, None, 2]
    assert seen == ["relay", "look", "poke", "poke"]


@pytest.mark.parametrize(
    ("tags", "names"), [([], ""), (["x"], "ac"), (["y", "x"], "abc"), ("*", "abcd")]
)
def test_a_tool_receives_the_resources_whose_tags_it_declares(tags, names):
    @tool(resource_tags=tags)
    def take(context: Context):
        assert context.request.resources == context.resources
        return "".join(resource.name for resource in context.resources)

    sent = [Resource(n, tags=list(t)) for n, t in [("a", "x"), ("b", "y"), ("c", "xy"), ("d", "")]]
    assert agent_with(take).ask_sync("take", resources=sent).value == names


def test_artifacts_come_once_from_calls_that_succeeded():
    def inner():
        return Resource("inner")

    def outer(context: Context):
        context.attach(Resource("own"))
        return context.call_tool_sync("inner")

    def broken(context: Context):
        context.attach(Resource("half"))
        raise OSError

    class Withholding:
        def post_tool_call(self, result, context):
            return Block("Secret.") if result.call.name == "outer" else None

    answer = agent_with(inner, outer, broken).ask_sync("outer broken")
    assert [artifact["name"] for artifact in answer.to_dict()["artifacts"]] == ["own", "inner"]
    assert agent_with(inner, outer, hooks=[Withholding()]).ask_sync("outer").artifacts == ()


def test_a_missing_dependency_is_an_error_at_construction():
    needy = tool(pay_plainly, requires=["PAY", "do_maths"])
    assert agent_with(needy, pay, requires=["pay"]).requires == ["pay"]
    with pytest.raises(UsageError, match='"pay_plainly" requires the tool "PAY"'):
        agent_with(needy)
    with pytest.raises(UsageError, match=r'"Clerk" requires the tool "pai".*mean "pay"'):
        agent_with(pay, requires=["pai"])
