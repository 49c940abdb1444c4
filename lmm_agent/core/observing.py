"""Where telemetry looks in on a run. Until it is turned on, nothing of it is imported."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.request import Request


class Observer(Protocol):
    """Each context spans the work. A list that it yields is given the outcome, if there is one."""

    def run(self, request: Request) -> AbstractContextManager[list[Answer]]: ...

    def model_call(self, step: Step) -> None:
        """A request to a language model has ended. Its step holds the timing."""

    def tool(self, call: ToolCall) -> AbstractContextManager[list[ToolResult]]: ...

    def hook(self, name: str, point: str) -> AbstractContextManager[object]: ...


class Unobserved:
    """The observer of a process that has none."""

    def run(self, request: Request) -> AbstractContextManager[list[Answer]]:
        return nullcontext([])

    def model_call(self, step: Step) -> None:
        pass

    def tool(self, call: ToolCall) -> AbstractContextManager[list[ToolResult]]:
        return nullcontext([])

    def hook(self, name: str, point: str) -> AbstractContextManager[object]:
        return nullcontext()


observer: Observer = Unobserved()
