"""The one loop: the provider decides, the tools run, and each step goes into the trace.

It knows no tool and no provider by name, and all its state is local to one run.
"""

from __future__ import annotations

import logging
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio
from anyio.lowlevel import checkpoint

from lmm_agent.agents.guardrails import Guardrails
from lmm_agent.agents.supervising import Supervision
from lmm_agent.agents.trace import Trace
from lmm_agent.concurrency.bridge import keep_partial_trace
from lmm_agent.concurrency.threads import run_async
from lmm_agent.core import observing
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.arguments import ArgumentError
from lmm_agent.core.call import NotMine, ToolCall, ToolResult
from lmm_agent.core.disclosure import disclose
from lmm_agent.core.hooks import Block
from lmm_agent.core.journal import current_journal
from lmm_agent.core.plain import plain_data
from lmm_agent.core.provider import Decider, Provider
from lmm_agent.core.request import Request, current_request
from lmm_agent.core.supervision import current_supervisor
from lmm_agent.core.tool import Tool
from lmm_agent.core.toolset import ToolSet
from lmm_agent.language.nearest import nearest

if TYPE_CHECKING:
    from lmm_agent.agents.output import Output

_log = logging.getLogger(__name__)

_MAX_STALE_TURNS = 2  # one repeat may be a fair second look
_MAX_NAMES_LISTED = 20


async def respond(
    request: Request,
    provider: Provider,
    tools: ToolSet,
    guardrails: Guardrails,
    output: Output | None = None,
) -> Answer:
    """Work on a request until it is answered or refused. The answer carries the whole trace."""
    with observing.observer.run(request) as observed:
        observed.append(await _respond(request, provider, tools, guardrails, output))
    return observed[0]


async def _respond(
    request: Request,
    provider: Provider,
    tools: ToolSet,
    guardrails: Guardrails,
    output: Output | None,
) -> Answer:
    steps = guardrails.trace.steps
    supervision = Supervision(guardrails, output)
    serving, supervised = current_request.set(request), current_supervisor.set(supervision)
    try:
        outcome = await _complete(request, provider, tools, guardrails, supervision)
    except BaseException:
        keep_partial_trace(steps)
        raise
    finally:
        current_request.reset(serving)
        current_supervisor.reset(supervised)
    if isinstance(outcome, Block):
        # What ran is still shown, but not the results: they would give a blocked answer away.
        shown = tuple(s for s in steps if s.kind in ("model", "call", "approval", "blocked"))
        return Answer(answered=False, text=outcome.reason, kind="blocked", trace=shown)
    return replace(outcome, trace=tuple(steps))


async def _complete(
    request: Request,
    provider: Provider,
    tools: ToolSet,
    guardrails: Guardrails,
    supervision: Supervision,
) -> Answer | Block:
    if isinstance(admitted := await guardrails.admit(request), Block):
        return admitted
    if isinstance(offered := await guardrails.offer(tools), Block):
        return offered
    history: list[ToolResult] = []
    decider = provider.begin(admitted, offered)
    while True:
        answer = await _take_turns(decider, offered, guardrails, history)
        if not answer.answered:
            answer = _as_waiting(answer, guardrails.trace.steps)
        if made := [artifact for result in history for artifact in result.all_artifacts()]:
            once = {id(artifact): artifact for artifact in (*made, *answer.artifacts)}
            answer = replace(answer, artifacts=tuple(once.values()))
        if (outcome := await supervision.settle(answer, decider, offered)) is not None:
            return outcome


def _as_waiting(answer: Answer, steps: Sequence[Step]) -> Answer:
    """A call that waits for approval has not failed. If others ran, the text tells of them too."""
    if not (waiting := [step for step in steps if step.kind == "waiting"]):
        return answer
    text = answer.text if any(step.kind == "call" for step in steps) else waiting[0].summary
    return replace(answer, kind="waiting", text=text, value=waiting[0].data["approval"])


async def _take_turns(
    decider: Decider, tools: ToolSet, guardrails: Guardrails, history: list[ToolResult]
) -> Answer:
    trace = guardrails.trace
    results: Sequence[ToolResult] = ()
    actions: list[ToolCall] = []  # the last turn's side effects, as the provider asked for them
    turns = stale_turns = 0
    while True:
        decision = await decider.decide(results)
        await trace.add(*decision.trace)
        if isinstance(decision, Answer):
            return decision

        if turns >= guardrails.host.max_rounds:
            return await _stop(f"there was no answer after {turns} rounds of tool calls", trace)
        if stale_turns == _MAX_STALE_TURNS:
            return await _stop("the same calls keep giving the same results", trace)
        # A model gives each call a new id, which must not hide that it is the same call.
        calls = [call if call.id is None else replace(call, id=None) for call in decision.calls]
        if actions and (again := _repeated(calls, actions)):
            return await _stop(f"{again} has just run, and would have its effect twice", trace)

        await checkpoint()  # tools may never wait, yet a run must share the loop and be cancellable
        # One at a time, so that whoever approves is never asked two things at once.
        cleared = [await _clear(c, tools, guardrails, is_agreed=decision.is_agreed) for c in calls]
        results = await _call_all(cleared, tools, guardrails)
        ran = [
            asked
            for asked, call in zip(calls, cleared, strict=True)
            if isinstance(call, ToolCall) and not tools[call.name].read_only
        ]
        if any(isinstance(call, ToolCall) for call in cleared):  # else nothing has changed since
            actions = ran
        turns += 1
        is_stale = all(_seen(r, history) for r in results) if history else not results
        stale_turns = stale_turns + 1 if is_stale else 0
        history.extend(results)


async def _stop(reason: str, trace: Trace) -> Answer:
    await trace.add(Step("stop", reason))
    return Answer.refusal(f"Stopped: {reason}.")


def _repeated(calls: Sequence[ToolCall], actions: Sequence[ToolCall]) -> ToolCall | None:
    same = (done for done in actions if any(plain_data(c) == plain_data(done) for c in calls))
    return next(same, None)


def _seen(result: ToolResult, history: Sequence[ToolResult]) -> bool:
    # Compared as plain data, since == on arrays and frames does not give a bool.
    earlier = (old for old in history if old.call.name == result.call.name)
    return any(plain_data(old) == plain_data(result) for old in earlier)


async def _make_call(call: ToolCall, tools: ToolSet, guardrails: Guardrails) -> ToolResult:
    """One call that a tool makes, under the same checks as a provider's."""
    return (await _call_all([await _clear(call, tools, guardrails)], tools, guardrails))[0]


async def _clear(
    call: ToolCall, tools: ToolSet, guardrails: Guardrails, *, is_agreed: bool = False
) -> ToolCall | ToolResult:
    """The call as it is to be made, or else the result that says why it is not."""
    if (tool := tools.get(call.name)) is None:
        return await _reject(call, f"there is no such tool{_choices(call.name, tools)}", guardrails)
    try:
        prepared = await guardrails.prepare(call, tool)
    except ArgumentError as error:
        return await _reject(call, f"invalid arguments: {error}", guardrails)
    except Exception as error:  # from a validator of the user's
        _log.debug("Checking the arguments of %s failed.", call.name, exc_info=True)
        return await _reject(call, disclose(error, call.name), guardrails)
    if isinstance(prepared, Block):
        return ToolResult(call, error=prepared.reason, blocked=True)
    if tool.confirm and (block := await guardrails.confirm(prepared, call, is_agreed=is_agreed)):
        return ToolResult(prepared, error=block.reason, blocked=True)
    data = {"tool": tool.name, "arguments": prepared.arguments}
    await guardrails.trace.add(Step("call", str(prepared), data))
    return prepared


async def _reject(call: ToolCall, reason: str, guardrails: Guardrails) -> ToolResult:
    await guardrails.trace.add(
        Step("error", f"{call.name} did not run: {reason}", {"tool": call.name})
    )
    return ToolResult(call, error=reason)


def _choices(name: str, tools: ToolSet) -> str:

    near = nearest(name, tools, _MAX_NAMES_LISTED, least=0)
    return f"; choose from {', '.join(near)}" if near else ""


async def _call_all(
    cleared: Sequence[ToolCall | ToolResult], tools: ToolSet, guardrails: Guardrails
) -> list[ToolResult]:
    """Make the calls side by side. Results and their steps come in the order of the calls."""
    results = {i: result for i, result in enumerate(cleared) if isinstance(result, ToolResult)}
    calls = {i: call for i, call in enumerate(cleared) if isinstance(call, ToolCall)}
    steps: dict[int, list[Step]] = {index: [] for index in calls}

    async def make(index: int) -> None:
        with observing.observer.tool(calls[index]) as observed:
            observed.append(await _call(calls[index], tools, guardrails, steps[index]))
        told = len(steps[index])  # those of nested calls, announced as they happened
        results[index] = await guardrails.review(observed[0], steps[index])
        steps[index].extend(_steps(results[index]))
        await guardrails.trace.announce(steps[index][told:])

    try:
        if len(calls) == 1:
            await make(*calls)
        else:
            async with anyio.create_task_group() as group:
                for index in calls:
                    group.start_soon(make, index)
    finally:  # an interrupted run still shows which calls had finished
        guardrails.trace.steps.extend(step for own in steps.values() for step in own)
    return [results[index] for index in sorted(results)]


async def _call(
    call: ToolCall, tools: ToolSet, guardrails: Guardrails, steps: list[Step]
) -> ToolResult:
    tool = tools[call.name]
    if tool.context_parameter is None:
        return await _invoke(call, tool, call.arguments)
    from lmm_agent.agents.context import call_with_context
    from lmm_agent.agents.nesting import Nesting

    nesting = Nesting(tools, guardrails.branch(steps), _make_call, respond)
    return await call_with_context(call, tool, nesting, partial(_invoke, call, tool))


async def _invoke(call: ToolCall, tool: Tool, arguments: Mapping[str, Any]) -> ToolResult:
    """A tool's failure is a result like any other: the provider decides what follows from it."""
    try:
        make = partial(run_async, tool.bind(arguments), timeout=tool.timeout)
        journal = current_journal.get()
        value = await (make() if journal is None else journal.once(call, tool, make))
        return ToolResult(call, value)
    except (Exception, SystemExit) as error:  # a script's main() may well end in sys.exit
        _log.debug("The tool %s failed.", call.name, exc_info=True)
        return ToolResult(call, error=disclose(error, call.name))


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
