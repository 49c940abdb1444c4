"""What an agent is asked, and the conversation that it may belong to."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_CONVERSATION_MESSAGES
from lmm_agent.core.message import Message
from lmm_agent.core.resource import Resource


def local_time() -> datetime:
    """The default clock: the present, with this machine's offset from UTC."""
    return datetime.now().astimezone()


class Conversation:
    """One caller's exchanges with an agent: the only way that a request affects the next.

    In ``state`` a tool or a provider keeps, under its own name, what a follow-up will need.
    ``last_answer`` is what "that" stands for in "double that". ``caller`` is whose it is, which
    its first request settles. One that has a ``name`` can be found again by it.
    """

    name: str | None = None
    caller: str | None = None

    def __init__(self, *, caller: str | None = None) -> None:
        self.caller = caller
        self.state: dict[str, Any] = {}
        self.last_answer: Answer | None = None
        self._messages: deque[Message] = deque(maxlen=MAX_CONVERSATION_MESSAGES)

    @property
    def messages(self) -> tuple[Message, ...]:
        """The latest messages, oldest first."""
        return tuple(self._messages)

    def add(self, *messages: Message) -> None:
        """Append messages. The oldest make room for them."""
        self._messages.extend(messages)

    def clear(self) -> None:
        """Forget what was said, and whatever waits for a reply."""
        self.state.clear()
        self._messages.clear()
        self.last_answer = None

    def claim(self, caller: str) -> str:
        """Who asks in it: ``caller``, or its owner if none is named. Nobody else may."""
        if self.caller is None:
            self.caller = caller
        elif caller not in ("", self.caller):
            raise UsageError("The conversation is another caller's. Start one for each caller.")
        return self.caller


@dataclass(frozen=True, slots=True)
class Request:
    """The caller's words, the agent they are put to, and what was said before.

    ``now`` is the aware time from which "tomorrow" counts, read once from the agent's ``clock``.
    ``caller`` is who asks, and is empty for the local user. A server sets it, and what is
    remembered is kept apart by it. ``metadata`` is the caller's own, for hooks and tools to read.
    Of the ``resources``, a tool receives those whose tags it declares. ``lexicon`` is the
    agent's, which ``lmm_agent.lexicon.lexicon_of`` gives with its type. ``taught`` is what
    this caller's requests may draw on of the agent's lessons. If the agent ``has_approver``,
    that confirms calls and the caller does not.
    """

    text: str
    _: KW_ONLY
    persona: str
    behavior: str
    conversation: Conversation | None = None
    now: datetime = field(default_factory=local_time)
    caller: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    resources: Sequence[Resource] = ()
    has_approver: bool = field(default=False, repr=False)
    lexicon: object = field(default=None, compare=False, repr=False)
    taught: object = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.caller, str):
            raise UsageError(f"caller must be a str, not {type(self.caller).__name__}.")
        if not isinstance(self.metadata, dict | Mapping):
            raise UsageError(f"metadata must be a dict, not {type(self.metadata).__name__}.")
        if self.resources != ():
            given = self.resources
            if not isinstance(given, Sequence) or not all(isinstance(r, Resource) for r in given):
                raise UsageError("resources must be a list of Resource objects.")
            object.__setattr__(self, "resources", tuple(given))


@dataclass(frozen=True, slots=True)
class Errand(Request):
    """A request that is handed to an agent's own ``execute``.

    When that asks the same agent, the conversation, metadata and resources go along.
    """


current_request: ContextVar[Request | None] = ContextVar("current_request", default=None)
"""The request that the running tool serves. Unlike an argument, no model can make it up."""
