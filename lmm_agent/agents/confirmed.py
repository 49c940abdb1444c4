"""``teach_confirmed``: a fallback model's call that somebody agreed to becomes a lesson."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, time
from functools import partial
from typing import Any

from lmm_agent.agents.teaching import Teachable
from lmm_agent.concurrency.threads import run_async
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall
from lmm_agent.core.errors import UsageError
from lmm_agent.core.plain import plain_data
from lmm_agent.core.request import Request
from lmm_agent.language.terms import word_terms


async def learn_from(agent: Teachable, request: Request, answer: Answer) -> Answer:
    """Teach the caller's example, if the answer gives one, and add that to its trace."""
    if not answer.answered or (example := _example(request.text, answer.trace)) is None:
        return answer
    with suppress(UsageError):  # the call has run, so a lesson that is not taken is no failure
        await run_async(partial(agent.teach, *example, caller=request.caller))
        step = Step("taught", f'"{example[0]}" now needs no model', {"tool": example[1].name})
        at = len(answer.trace) - (answer.trace[-1].kind == "hook")  # a hook's last word stays last
        return replace(answer, trace=(*answer.trace[:at], step, *answer.trace[at:]))
    return answer


def _example(text: str, trace: tuple[Step, ...]) -> tuple[str, ToolCall] | None:
    """The model made one call, it was confirmed, it worked, and the request holds its values."""
    start = next((at for at, step in enumerate(trace) if step.kind == "fallback"), None)
    if start is None:
        return None
    agreed, kinds = trace[start].data.get("request"), [step.kind for step in trace[start:]]
    if kinds.count("call") != 1 or "error" in kinds or not (agreed or "approval" in kinds):
        return None
    text, made = agreed or text, trace[start + kinds.index("call")].data
    # The rules read dates for themselves, and "tomorrow" is not always the same day.
    given = {n: v for n, v in made["arguments"].items() if not isinstance(v, date | time)}
    arguments = plain_data(given)
    is_stated = set(_terms(arguments)) <= set(word_terms(text))
    return (text, ToolCall(made["tool"], arguments)) if is_stated else None


def _terms(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _terms(item)
    elif value is not None:
        yield from word_terms(f"{value:.15g}" if isinstance(value, float) else str(value))
