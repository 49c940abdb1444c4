"""State that one caller of an agent must not share with another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from lmm_agent.core.request import Request, current_request

T = TypeVar("T")

MAX_CALLERS = 1_000
"""The most callers, besides the local user, whose state is held in memory."""


def current_caller() -> str:
    """Whose request is being served. It is "" for the local user, and outside a request."""
    request = current_request.get()
    return "" if request is None else request.caller


@contextmanager
def serving(request: Request | None) -> Iterator[None]:
    """Within the block, and the tasks and threads that it starts, this request is being served."""
    token = current_request.set(request)
    try:
        yield
    finally:
        current_request.reset(token)


class PerCaller(Generic[T]):
    """A value for each caller, made on first use. The local user's is never dropped for room."""

    __slots__ = ("_make", "_values")

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: dict[str, T] = {}

    def get(self) -> T:
        """The value of the caller being served. Any thread may ask."""
        caller, values = current_caller(), self._values
        if (value := values.get(caller)) is None:
            value = values.setdefault(caller, self._make())
            if len(values) - ("" in values) > MAX_CALLERS:
                values.pop(next(filter(None, values.copy())), None)
        return value
