"""Finds the conversation that a history belongs to, for a protocol that gives it no name.

A conversation is put aside under a digest of all that was said in it, and taken out by the request
that goes on from there. So a proposal is accepted at most once. A history that is not known, after
a restart or an edit, is read again with nothing run that could have an effect. That cannot restore
a question which waits for a reply, so such a chat is put aside in the agent's home, if it has one.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from cachetools import LRUCache

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.conversations import Conversations
from lmm_agent.agents.engine import Engine
from lmm_agent.concurrency.threads import in_thread
from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.core.message import Message
from lmm_agent.core.request import Conversation
from lmm_agent.serve.direct import rehearse
from lmm_agent.serve.http.directory import MAX_CONVERSATIONS
from lmm_agent.serve.http.gate import Caller

MAX_REHEARSED = 5
"""The most requests of an unknown history that are read again."""


@dataclass(frozen=True, slots=True)
class Chat:
    """``said`` is the agent, the caller if they are known, and each message up to the request."""

    agent: Askable
    conversation: Conversation
    said: tuple[str, ...]

    @property
    def caller(self) -> str:
        assert self.conversation.caller
        return self.conversation.caller


class Chats:
    """Belongs to one event loop. A caller who brings no key stays the same for a whole chat."""

    def __init__(self) -> None:
        self._aside: LRUCache[bytes, tuple[Conversation, ...]] = LRUCache(MAX_CONVERSATIONS, len)

    async def resume(self, agent: Askable, caller: Caller, messages: Sequence[Message]) -> Chat:
        """The chat in which the last of the messages is to be asked."""
        whose = agent.persona, "" if caller.is_new else caller.name
        said = (*whose, *(f"{m.role}: {' '.join(m.text.split())}" for m in messages))
        digest = _digest(said[:-1])
        if alike := self._aside.pop(digest, ()):
            if len(alike) > 1:
                self._aside[digest] = alike[:-1]
            return Chat(agent, alike[-1], said)
        stored = _stored(agent) if len(messages) > 1 else None
        if stored and (known := await in_thread(stored.take_out, digest)):
            return Chat(agent, known, said)
        conversation = Conversation(caller=caller.name)
        if isinstance(agent, LmmAgent):
            asked = [message.text for message in messages[:-1] if message.role == "user"]
            await rehearse(agent, asked[-MAX_REHEARSED:], conversation)
        conversation.add(*messages[:-1])
        return Chat(agent, conversation, said)

    async def keep(self, chat: Chat, answer: Answer, reply: str) -> None:
        """``reply`` is the answer as the client will send it back."""
        digest = _digest((*chat.said, f"assistant: {' '.join(reply.split())}"))
        if answer.kind == "question" and (stored := _stored(chat.agent)):
            await in_thread(stored.put_aside, digest, chat.conversation)
        else:
            self._aside[digest] = (*self._aside.get(digest, ()), chat.conversation)[
                -MAX_CONVERSATIONS:
            ]


def _stored(agent: Askable) -> Conversations | None:
    found = Engine(agent).state.conversations if isinstance(agent, LmmAgent) else None
    return found if found and found.are_stored else None


def _digest(said: Sequence[str]) -> bytes:
    return sha256(json.dumps(said).encode()).digest()
