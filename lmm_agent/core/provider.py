"""Who decides the next call. The loop runs the calls; a provider never does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Protocol, runtime_checkable

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool


@dataclass(frozen=True, slots=True)
class Turn:
    """Calls to make side by side, with the steps that led to them.

    If it ``is_agreed``, the caller said yes to those that need confirming, which is enough for an
    agent that has no ``approve``.
    """

    calls: Sequence[ToolCall]
    _: KW_ONLY
    trace: tuple[Step, ...] = ()
    is_agreed: bool = False


class Decider(Protocol):
    """A provider's part in one run. It may keep whatever state that run needs."""

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        """More calls, or the answer. ``results`` are the last turn's, in order; at first none."""


@runtime_checkable
class Provider(Protocol):
    """Shared by every run of an agent, so it keeps nothing of any of them."""

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        """Start a run. ``tools`` are by name, the user's before the built-in ones."""


def longest_request(provider: object) -> int:
    """The most characters that a provider takes: its ``max_request_chars``, if it has one."""
    return getattr(provider, "max_request_chars", MAX_QUESTION_CHARS)


def revise(decider: Decider, reason: str) -> bool:
    """Tell a decider why its answer will not do. True if its next ``decide`` will try again.

    One that can has a method ``revise(reason)``.
    """
    method = getattr(decider, "revise", None)
    return method is not None and bool(method(reason))


def take_over(
    provider: Provider, request: Request, tools: Mapping[str, Tool], refusal: Answer | None
) -> Decider:
    """Start a run on what another provider refused. One with a ``take_over`` is told why."""
    method = getattr(provider, "take_over", None)
    return method(request, tools, refusal) if method and refusal else provider.begin(request, tools)
