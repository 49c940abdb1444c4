"""Turns what a call returned into an answer."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.core.call import NotMine, ToolResult
from lmm_agent.core.readable import readable


def failure(result: ToolResult) -> str:
    """Why nothing can be built on this result, or "" if the call succeeded."""
    value = result.value
    if result.error is not None:
        return result.error or "no reason was given"
    if isinstance(value, NotMine):
        return value.reason or "it passed"
    return value.text or "it refused" if isinstance(value, Answer) and not value.answered else ""


def closest_passages(result: ToolResult) -> tuple[Evidence, ...]:
    """What came closest, if the call found no sure answer."""
    value = result.value
    return value.related if isinstance(value, NotMine | Answer) and failure(result) else ()


def conclude(result: ToolResult, confidence: float) -> Answer:
    """The answer to a request that came to this one call."""
    name, value = result.call.name, result.value
    if result.blocked:
        return Answer.refusal(f"{name} was not run: {result.error}")
    if result.error is not None:
        return Answer(answered=False, text=f"{name} failed: {result.error}", kind="error")
    if isinstance(value, NotMine):
        return Answer.refusal(value.reason, related=value.related)
    if isinstance(value, Answer):
        return replace(value, trace=())  # the loop recorded these steps with the result
    text = f"{name} is done." if value is None else readable(value)
    return Answer(answered=True, text=text, value=value, kind="tool", confidence=confidence)
