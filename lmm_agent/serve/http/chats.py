"""Finds the conversation that a history belongs to, for a protocol that gives it no name.

A conversation is put aside under a digest of all that was said in it, and taken out by the request
that goes on from there. So a proposal is accepted at most once. A history that is not known, after
a restart or an edit, is read again with nothing run that could have an effect.
"""

from __future__ import annotations

import json
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.askable import Askable
from lmm_agent.core.message import Message
from lmm_agent.core.request import Conversation
from lmm_agent.serve.direct import rehearse
from lmm_agent.serve.http.desk import MAX_CONVERSATIONS
from lmm_agent.serve.http.gate import Caller

MAX_REHEARSED = 5
"""The most requests of an unknown history that are read again."""


@dataclass(frozen=True, slots=True)
class Chat:
    """``said`` is the agent, the caller if they are known, and each message up to the request."""

    conversation: Conversation
    said: tuple[str, ...]

    @property
    def caller(self) -> str:
        assert self.conversation.caller
        return self.conversation.caller


class Chats:
    """Belongs to one event loop. A caller who brings no key stays the same for a whole chat."""

    def __init__(self) -> None:
        self._aside: OrderedDict[Conversation, bytes] = OrderedDict()

    async def resume(self, agent: Askable, caller: Caller, messages: Sequence[Message]) -> Chat:
        """The chat in which the last of the messages is to be asked."""
        whose = agent.persona, "" if caller.is_new else caller.name
        said = (*whose, *(f"{m.role}: {' '.join(m.text.split())}" for m in messages))
        digest = _digest(said[:-1])
        if known := next((c for c, own in reversed(self._aside.items()) if own == digest), None):
            del self._aside[known]
            return Chat(known, said)
        conversation = Conversation(caller=caller.name)
        if isinstance(agent, LmmAgent):
            asked = [message.text for message in messages[:-1] if message.role == "user"]
            await rehearse(agent, asked[-MAX_REHEARSED:], conversation)
        conversation.add(*messages[:-1])
        return Chat(conversation, said)

    def keep(self, chat: Chat, reply: str) -> None:
        said = (*chat.said, f"assistant: {' '.join(reply.split())}")
        self._aside[chat.conversation] = _digest(said)
        if len(self._aside) > MAX_CONVERSATIONS:
            self._aside.popitem(last=False)


def _digest(said: Sequence[str]) -> bytes:
    return sha256(json.dumps(said).encode()).digest()
