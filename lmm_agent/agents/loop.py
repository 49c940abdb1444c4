"""The one loop: the provider decides, the tools run, and each step goes into the trace.

It knows no tool and no provider by name, and all its state is local to one run.
"""

from __future__ import annotations

import logging
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import anyio
from anyio.lowlevel import checkpoint

from lmm_agent.agents.bridge import keep_partial_trace
from lmm_agent.agents.threads import run_async
from lmm_agent.core.answer import Answer, Step, plain_data
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.limits import MAX_TURNS
from lmm_agent.core.provider import Decider, Provider
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool

_log = logging.getLogger(__name__)

_MAX_STALE_TURNS = 2  # one repeat may be a fair second look


async def respond(request: Request, provider: Provider, tools: Mapping[str, Tool]) -> Answer:
    """Work on a request until it is answered or refused. The answer carries the whole trace."""
    trace: list[Step] = []
    try:
        answer = await _take_turns(provider.begin(request, tools), tools, trace)
    except BaseException:
        keep_partial_trace(trace)
        raise
    return replace(answer, trace=tuple(trace))


async def _take_turns(decider: Decider, tools: Mapping[str, Tool], trace: list[Step]) -> Answer:
    history: list[ToolResult] = []
    results: Sequence[ToolResult] = ()
    turns = stale_turns = 0
    while True:
        decision = await decider.decide(results)
        trace.extend(decision.trace)
        if isinstance(decision, Answer):
            return decision

        if turns == MAX_TURNS:
            return _stop(f"there was no answer after {MAX_TURNS} rounds of tool calls", trace)
        if stale_turns == _MAX_STALE_TURNS:
            return _stop("the same calls keep giving the same results", trace)
        if again := _repeated_action(decision.calls, results, tools):
            return _stop(f"{again} has just run, and would have its effect twice", trace)

        await checkpoint()  # tools may never wait, yet a run must share the loop and be cancellable
        results = await _call_all(decision.calls, tools, trace)
        turns += 1
        stale_turns = stale_turns + 1 if all(_seen(r, history) for r in results) else 0
        history.extend(results)


def _stop(reason: str, trace: list[Step]) -> Answer:
    trace.append(Step("stop", reason))
    return Answer.refusal(f"Stopped: {reason}.")


def _repeated_action(
    calls: Sequence[ToolCall], last_results: Sequence[ToolResult], tools: Mapping[str, Tool]
) -> ToolCall | None:
    """A call with side effects that the last turn already made."""
    for done in (result.call for result in last_results):
        acts = done.name in tools and not tools[done.name].read_only
        if acts and any(plain_data(call) == plain_data(done) for call in calls):
            return done
    return None


def _seen(result: ToolResult, history: Sequence[ToolResult]) -> bool:
    # Compared as plain data, since == on arrays and frames does not give a bool.
    earlier = (old for old in history if old.call.name == result.call.name)
    return any(plain_data(old) == plain_data(result) for old in earlier)


async def _call_all(
    calls: Sequence[ToolCall], tools: Mapping[str, Tool], trace: list[Step]
) -> list[ToolResult]:
    """Make the calls side by side. Results and their steps come in the order of the calls."""
    trace.extend(Step("call", str(c), {"tool": c.name, "arguments": c.arguments}) for c in calls)
    results: dict[int, ToolResult] = {}

    async def call(index: int) -> None:
        results[index] = await _call(calls[index], tools)

    try:
        if len(calls) == 1:
            await call(0)
        else:
            async with anyio.create_task_group() as group:
                for index in range(len(calls)):
                    group.start_soon(call, index)
    finally:  # an interrupted run still shows which calls had finished
        ordered = [results[index] for index in sorted(results)]
        trace.extend(step for result in ordered for step in _steps(result))
    return ordered


async def _call(call: ToolCall, tools: Mapping[str, Tool]) -> ToolResult:
    """A tool's failure is a result like any other: the provider decides what follows from it."""
    if (tool := tools.get(call.name)) is None:
        return ToolResult(call, error=f"there is no such tool; choose from {', '.join(tools)}")
    try:
        return ToolResult(call, await run_async(partial(tool.function, **call.arguments)))
    except Exception as error:
        _log.debug("The tool %s failed.", call.name, exc_info=True)
        return ToolResult(call, error=f"{type(error).__name__}: {error}")


def _steps(result: ToolResult) -> tuple[Step, ...]:
    name, value = result.call.name, result.value
    data = {"tool": name}
    if result.error is not None:
        return (Step("error", f"{name} failed: {result.error}", data),)
    if isinstance(value, NotMine):
        return (*value.trace, Step("pass", f"{name} passed: {value.reason}", data))
    if isinstance(value, Answer):
        verb = "answered" if value.answered else "refused"
        return (*value.trace, Step("result", f"{name} {verb}", data))
    return (Step("result", f"{name} returned {reprlib.repr(value)}", {**data, "value": value}),)
