"""What an agent is asked, and the conversation that it may belong to."""

from __future__ import annotations

from collections import deque
from dataclasses import KW_ONLY, dataclass

from lmm_agent.core.limits import MAX_CONVERSATION_MESSAGES
from lmm_agent.core.message import Message


class Conversation:
    """One caller's exchanges with an agent: the only way that a request affects the next."""

    def __init__(self) -> None:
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
    """The caller's words, the agent they are put to, and what was said before."""

    text: str
    _: KW_ONLY
    persona: str
    behavior: str
    conversation: Conversation | None = None
