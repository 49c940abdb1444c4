"""Hooks, approval and watchers, under the default provider and under a scripted one."""

import asyncio
import logging
import threading
from dataclasses import replace
from types import SimpleNamespace
from typing import Annotated

import anyio
import pytest
from pydantic import AfterValidator

from lmm_agent import Answer, Bid, LmmAgent, LmmError, tool
from lmm_agent.agents.hooks import Block, LoggingHook, ValidationHook
from lmm_agent.core.call import ToolCall
from lmm_agent.core.provider import Turn

POINTS = ["pre_completion", "filter_tools", "pre_tool_call", "post_tool_call", "post_completion"]


class Insistent:
    """Calls pay with each number in the request, whether or not it was offered the tool."""

    def begin(self, request, tools):
        calls = [ToolCall("pay", {"amount": word}) for word in request.text.split()[1:]]

        async def decide(results):
            if not results:
                return Turn(calls)
            last = results[-1]
            text = last.error or str(last.value)
            return Answer(answered=last.error is None, text=text, value=last.value)

        return SimpleNamespace(decide=decide)


def bid(request):
    return Bid({"amount": request.text.split()[1]}, 1)


@pytest.fixture
def paid():
    return []


@pytest.fixture(params=[None, Insistent()], ids=["symbolic", "scripted"])
def make(request, paid):
    def make(*hooks, confirm=False, provider=request.param, **options):
        @tool(confirm=confirm, bidder=bid)
        def pay(amount: int):
            paid.append(amount)
            return f"receipt-{amount}"

        return LmmAgent(tools=[pay], hooks=hooks, provider=provider, **options)

    return make


def as_async(function):
    async def wrapper(*arguments):
        await anyio.lowlevel.checkpoint()
        return function(*arguments)

    return wrapper


@pytest.fixture(params=[lambda function: function, as_async], ids=["def", "async"])
def style(request):
    return request.param


@pytest.fixture
def hook(style):
    return lambda **methods: SimpleNamespace(**{name: style(f) for name, f in methods.items()})


def with_amount(call, amount):
    return replace(call, arguments={"amount": amount})


def test_each_point_can_change_what_passes_and_hooks_chain_in_order(make, hook, paid):
    first = hook(
        pre_completion=lambda request, _: request.text + "0",
        pre_tool_call=lambda call, _: with_amount(call, str(call.arguments["amount"] + 1)),
        post_tool_call=lambda result, _: replace(result, value=result.value.upper()),
    )
    second = hook(
        pre_tool_call=lambda call, _: with_amount(call, call.arguments["amount"] * 2),
        post_completion=lambda answer, _: replace(answer, text=answer.text + "!"),
    )
    agent = make(first, second)
    chat = agent.conversation()
    answer = agent.ask_sync("pay 5", conversation=chat)
    assert paid == [102]
    assert [message.text for message in chat.messages] == ["pay 50", "RECEIPT-102!"]
    assert "receipt" not in str(answer.to_dict())
    assert sum(step.kind == "hook" for step in answer.trace) == 5


@pytest.mark.parametrize("point", POINTS)
@pytest.mark.parametrize(
    ("method", "reason"),
    [
        (lambda *_: Block("Not today."), "Not today."),
        (lambda *_: 1 / 0, "failed: ZeroDivisionError"),
        (lambda *_: False, "failed"),
    ],
    ids=["blocks", "raises", "returns-false"],
)
def test_each_point_can_block_and_fails_closed(make, paid, point, method, reason):
    later = []
    hooks = [SimpleNamespace(**{point: m}) for m in (method, lambda *seen: later.append(seen))]
    answer = make(*hooks).ask_sync("pay 5")
    assert not answer.answered
    assert reason in answer.text
    assert paid == ([5] if point.startswith("post") else [])
    assert any(step.kind == "call" for step in answer.trace) == bool(paid)
    assert "receipt" not in str(answer.to_dict())
    assert not later


def test_a_blocked_request_stays_out_of_the_conversation(make, hook):
    agent = make(hook(pre_completion=lambda *_: Block("No.")))
    chat = agent.conversation()
    assert agent.ask_sync("pay 5", conversation=chat).kind == "blocked"
    assert chat.messages == ()


@pytest.mark.parametrize("narrow", [lambda tools, _: tools[1:], lambda tools, _: tools.clear()])
def test_a_filtered_tool_cannot_run_and_is_back_for_the_next_request(make, hook, paid, narrow):
    agent = make(hook(filter_tools=lambda t, c: narrow(t, c) if "5" in c.request.text else None))
    assert not agent.ask_sync("pay 5").answered
    assert agent.ask_sync("pay 6").answered
    assert paid == [6]


@pytest.mark.parametrize(
    "change",
    [
        lambda call, _: with_amount(call, "lots"),
        lambda call, _: call.arguments.update(amount="lots"),
        lambda call, _: replace(call, name="search_documents"),
    ],
)
def test_a_hook_cannot_leave_an_invalid_call(make, hook, paid, change):
    assert "pre_tool_call failed" in make(hook(pre_tool_call=change)).ask_sync("pay 5").text
    assert paid == []


def test_an_argument_that_a_hook_left_alone_is_validated_once(hook):
    @tool(bidder=bid)
    def pay(amount: Annotated[int, AfterValidator(lambda n: n * 100)], memo: str = ""):
        return amount, memo

    note = hook(pre_tool_call=lambda call, _: call.arguments.update(memo="seen"))
    assert LmmAgent(tools=[pay], hooks=[note, note]).ask_sync("pay 5").value == (500, "seen")


def test_local_belongs_to_the_run_and_shared_to_the_agent(make):
    class Tally:
        async def pre_completion(self, request, context):
            context.local["asked"] = request.text
            context.shared.setdefault("runs", set()).add(context.id)

        async def post_completion(self, answer, context):
            return replace(answer, value=(context.local["asked"], len(context.shared["runs"])))

    async def crowd(agent):
        return await asyncio.gather(*(agent.ask(f"pay {n}") for n in range(20)))

    tally = Tally()
    assert [a.value for a in asyncio.run(crowd(make(tally)))] == [
        (f"pay {n}", 20) for n in range(20)
    ]
    assert make(tally).ask_sync("pay 1").value == ("pay 1", 1)


class Misspelt:
    def pre_toolcall(self, call, context): ...
    def post_completion(self, answer, context): ...


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (Misspelt(), 'did you mean "pre_tool_call"'),
        (LoggingHook, r"write LoggingHook\(\)"),
        (print, "not a hook"),
        (SimpleNamespace(pre_tool_call=lambda call: None), r"must take \(call, context\)"),
    ],
)
def test_a_hook_that_could_never_work_is_refused(faulty, message):
    with pytest.raises(LmmError, match=message):
        LmmAgent(hooks=[faulty])


def test_approve_sees_the_arguments_as_hooks_left_them(make, hook, style, paid):
    asked = []
    cap = hook(pre_tool_call=lambda call, _: with_amount(call, "10"))
    approve = style(lambda call: asked.append(call) or True)
    assert make(cap, confirm=True, approve=approve).ask_sync("pay 500").answered
    assert asked == [ToolCall("pay", {"amount": 10})]
    assert paid == [10]


@pytest.mark.parametrize("verdict", [lambda: False, lambda: None, lambda: "no", lambda: 1 / 0])
def test_only_true_is_a_yes(make, style, paid, verdict):
    answer = make(confirm=True, approve=style(lambda call: verdict())).ask_sync("pay 5")
    assert (answer.answered, paid) == (False, [])
    assert "blocked" in [step.kind for step in answer.trace]


def test_without_approve_a_confirm_tool_does_not_run(make, paid):
    assert "needs approval" in make(confirm=True).ask_sync("pay 5").text
    assert paid == []


def test_approve_is_not_asked_needlessly(make, hook, paid):
    asked = []
    make(approve=asked.append).ask_sync("pay 5")
    make(confirm=True, approve=asked.append).ask_sync("pay lots")
    no = hook(pre_tool_call=lambda *_: Block("No."))
    make(no, confirm=True, approve=asked.append).ask_sync("pay 6")
    assert (asked, paid) == ([], [5])


def test_parallel_calls_are_approved_one_at_a_time_and_each_on_its_own(make, paid):
    events = []

    async def approve(call):
        events.append("asked")
        await anyio.sleep(0.001)
        events.append("told")
        return call.arguments["amount"] != 2

    make(confirm=True, approve=approve, provider=Insistent()).ask_sync("pay 1 2 3")
    assert events == ["asked", "told"] * 3
    assert sorted(paid) == [1, 3]


def test_steps_are_heard_while_the_run_goes_on(make, hook, style, paid):
    heard, hooked = [], []
    agent = make(hook(on_step=lambda step, context: hooked.append(step)))
    answer = agent.ask_sync("pay 5", on_step=style(lambda step: heard.append((step, len(paid)))))
    assert [step for step, _ in heard] == hooked == list(answer.trace)
    assert [(s.kind, n) for s, n in heard if s.kind in ("call", "result")] == [
        ("call", 0),
        ("result", 1),
    ]


def test_a_quick_call_is_heard_before_a_slow_one_ends_yet_the_trace_keeps_call_order():
    heard = threading.Event()

    def pay(amount: int):
        return amount if amount == 2 or heard.wait(10) else None

    agent = LmmAgent(tools=[pay], provider=Insistent())
    answer = agent.ask_sync("pay 1 2", on_step=lambda s: s.kind == "result" and heard.set())
    assert [step.data["value"] for step in answer.trace if step.kind == "result"] == [1, 2]


def test_a_failing_watcher_is_logged_and_stops_nothing(make, caplog):
    assert make().ask_sync("pay 5", on_step=lambda step: 1 / 0).answered
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("content", [False, True])
def test_logging(make, caplog, content):
    with caplog.at_level(logging.INFO, "lmm_agent.runs"):
        make(LoggingHook(content=content)).ask_sync("pay\n77777777")
    lines = [record.getMessage().split(" ", 1)[1] for record in caplog.records]
    assert lines[0].startswith("request to Assistant")
    assert lines[-1].startswith("answered in")
    assert any(line.startswith("call pay") for line in lines)
    assert ("77777777" in "".join(lines)) == content
    assert "\n" not in "".join(lines)
    assert len({record.run_id for record in caplog.records}) == 1


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"min_length": 9}, None),
        ({"min_length": 10}, "has 9 characters"),
        ({"min_confidence": 1.5}, "confidence"),
        ({"check": lambda answer: "receipt" in answer.text}, None),
        ({"check": as_async(lambda answer: False)}, "did not pass"),
    ],
)
def test_validation(make, paid, rules, reason):
    answer = make(ValidationHook(**rules)).ask_sync("pay 5")
    assert (answer.answered, paid) == (reason is None, [5])
    assert (reason or "receipt-5") in answer.text


def test_validation_counts_the_errors_of_each_run():
    def pay(amount: int):
        return 1 / amount

    agent = LmmAgent(tools=[pay], provider=Insistent(), hooks=[ValidationHook(max_tool_errors=1)])
    assert "2 of the tool calls failed" in agent.ask_sync("pay 0 0 1").text
    assert agent.ask_sync("pay 0 1").answered
