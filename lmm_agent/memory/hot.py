"""The few messages that an agent has at hand."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

from lmm_agent.core.callers import PerCaller
from lmm_agent.core.errors import UsageError
from lmm_agent.core.message import Message

CAPACITY = 16


class HotMemory:
    """The latest ``capacity`` messages, oldest first. Safe to use from several threads.

    While another caller's request is being served, they are that caller's and not the local user's.
    """

    __slots__ = ("_held",)

    def __init__(self, *, capacity: int = CAPACITY) -> None:
        if not isinstance(capacity, int) or capacity < 0:
            raise UsageError(f"capacity must be a whole number, 0 or more, not {capacity!r}.")
        self._held: PerCaller[deque[Message]] = PerCaller(partial(deque, maxlen=capacity))

    @property
    def _messages(self) -> deque[Message]:
        return self._held.get()

    def add(self, *messages: Message) -> None:
        """Append messages, with no other thread's between them. The oldest make room."""
        for message in messages:
            if not isinstance(message, Message):
                raise UsageError(
                    f"Memory holds messages, not {type(message).__name__}. "
                    'Wrap text as Message("user", text).'
                )
        self._messages.extend(messages)

    def __iter__(self) -> Iterator[Message]:
        return iter(self._messages.copy())  # a deque that changes under an iterator raises

    def __getitem__(self, index: int) -> Message:
        return self._messages[index]

    def __len__(self) -> int:
        return len(self._messages)


def as_memory(given: HotMemory | Sequence[Message]) -> HotMemory:
    """A list of messages becomes a memory with room for them all."""
    if not isinstance(given, Sequence):
        return given
    memory = HotMemory(capacity=max(CAPACITY, len(given)))
    memory.add(*given)
    return memory
