"""The loop under providers that are scripted to behave as a language model might."""

import asyncio
import itertools
import threading

import pytest

from lmm_agent import Answer, LmmAgent, Tool
from lmm_agent.core.call import ToolCall
from lmm_agent.core.limits import MAX_ROUNDS
from lmm_agent.core.provider import Turn


class Scripted:
    """Makes the given turns, then answers with the last results."""

    def __init__(self, turns):
        self.turns = iter(turns)

    def begin(self, request, tools):
        return self

    async def decide(self, results):
        if calls := next(self.turns, None):
            return Turn(calls)
        return Answer(answered=True, text="done", value=results)


def run(turns, read_only=True, **functions):
    tools = [Tool(name, "", {}, f, read_only=read_only) for name, f in functions.items()]
    return LmmAgent(tools=tools, provider=Scripted(turns)).ask_sync("go")


def calls_in(answer):
    return sum(step.kind == "call" for step in answer.trace)


@pytest.mark.parametrize("cycle", [["a"], ["a", "b"], ["missing"]])
def test_repeats_without_progress_stop_with_a_reason_and_the_trace(cycle):
    answer = run(([ToolCall(name)] for name in itertools.cycle(cycle)), a=lambda: 1, b=lambda: 2)
    assert not answer.answered
    assert "same calls keep giving the same results" in answer.text
    assert sum(step.kind in ("result", "error") for step in answer.trace) == len(cycle) + 2
    assert answer.trace[-1].kind == "stop"


def test_an_action_is_not_made_twice_running():
    saved = []
    turns = itertools.repeat([ToolCall("save", {"note": "milk"})])
    answer = run(turns, read_only=False, save=lambda note: saved.append(note) or len(saved))
    assert saved == ["milk"]
    assert "save(note='milk') has just run" in answer.text


def test_a_repeat_with_a_new_result_is_progress():
    assert run([[ToolCall("poll")]] * 5, poll=itertools.count().__next__).value[0].value == 4


def test_endless_progress_stops_at_the_limit():
    answer = run(([ToolCall("echo", {"n": n})] for n in itertools.count()), echo=lambda n: n)
    assert f"after {MAX_ROUNDS} rounds" in answer.text
    assert calls_in(answer) == MAX_ROUNDS


def test_the_last_allowed_turn_may_still_be_answered():
    turns = [[ToolCall("echo", {"n": n})] for n in range(MAX_ROUNDS)]
    assert run(turns, echo=lambda n: n).answered


def test_calls_run_side_by_side_and_each_has_its_result_in_order():
    together = threading.Barrier(2, timeout=10)

    async def slow():
        await asyncio.sleep(0.01)
        return "slow"

    def meet():
        together.wait()
        return "met"

    calls = [ToolCall(name) for name in ("slow", "meet", "fail", "invented", "meet")]
    results = run([calls], slow=slow, meet=meet, fail=lambda: 1 / 0).value
    assert [r.value for r in results] == ["slow", "met", None, None, "met"]
    assert "ZeroDivisionError" in results[2].error
    assert "no such tool" in results[3].error


def test_a_plain_def_leaves_the_loop_free_and_an_async_one_stays_on_it():
    class Awaited:
        async def __call__(self):
            return threading.get_ident()

    calls = [ToolCall("plain"), ToolCall("awaited")]
    plain, awaited = run([calls], plain=threading.get_ident, awaited=Awaited()).value
    assert plain.value != awaited.value == threading.get_ident()
