"""What an agent is asked, and the conversation that it may belong to."""

from __future__ import annotations

from collections import deque
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any

from lmm_agent.core.limits import MAX_CONVERSATION_MESSAGES
from lmm_agent.core.message import Message


def local_time() -> datetime:
    """The default clock: the present, with this machine's offset from UTC."""
    return datetime.now().astimezone()


class Conversation:
    """One caller's exchanges with an agent: the only way that a request affects the next.

    In ``state`` a tool or a provider keeps, under its own name, what a follow-up will need.
    """

    def __init__(self) -> None:
        self.state: dict[str, Any] = {}
        self._messages: deque[Message] = deque(maxlen=MAX_CONVERSATION_MESSAGES)

    @property
    def messages(self) -> tuple[Message, ...]:
        """The latest messages, oldest first."""
        return tuple(self._messages)

    def add(self, *messages: Message) -> None:
        """Append messages. The oldest make room for them."""
        self._messages.extend(messages)


@dataclass(frozen=True, slots=True)
class Request:
    """The caller's words, the agent they are put to, and what was said before.

    ``now`` is the aware time from which "tomorrow" counts, read once from the agent's ``clock``.
    """

    text: str
    _: KW_ONLY
    persona: str
    behavior: str
    conversation: Conversation | None = None
    now: datetime = field(default_factory=local_time)
