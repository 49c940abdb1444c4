"""Puts a caller's question to the right agent, apart from every other caller's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from http import HTTPStatus
from typing import Any

from cachetools import LRUCache

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.engine import Engine
from lmm_agent.agents.streaming import Listener
from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError
from lmm_agent.core.request import Conversation, Errand, Request, current_request
from lmm_agent.core.resource import Resource
from lmm_agent.core.task import Task
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.runtime.members import has_own_execute
from lmm_agent.serve.direct import execute
from lmm_agent.serve.http.gate import RejectedError
from lmm_agent.serve.http.remote import RemoteAgent

MAX_CONVERSATIONS = 1_000

_FIELDS = {"question": str, "agent": str, "conversation": str, "metadata": dict, "resources": list}


@dataclass(frozen=True, slots=True)
class Asked:
    agent: Askable
    request: Request


class AgentDirectory:
    """The agents on offer, of which the first is the default, and the open conversations."""

    def __init__(self, agents: Sequence[Askable]) -> None:
        if not agents or not all(isinstance(agent, Askable) for agent in agents):
            raise UsageError("Give at least one agent to serve, and nothing but agents.")
        self.agents = {agent.persona: agent for agent in agents}
        if len(self.agents) < len(agents):
            raise UsageError("Agents are served by persona, so no two of them may share one.")
        self._conversations: LRUCache[object, Conversation] = LRUCache(MAX_CONVERSATIONS)

    def listing(self) -> list[dict[str, str]]:
        agents = self.agents.values()
        return [{"persona": a.persona, "behavior": getattr(a, "behavior", "")} for a in agents]

    def agent(self, persona: str | None) -> Askable:
        """The agent of that persona, or with ``None`` the first."""
        if persona is None:
            return next(iter(self.agents.values()))
        if persona not in self.agents:
            hint = did_you_mean(persona[:100], self.agents) or f"There is {', '.join(self.agents)}."
            raise RejectedError(HTTPStatus.NOT_FOUND, f'No agent "{persona[:100]}" is here. {hint}')
        return self.agents[persona]

    async def can_stream(self, asked: Asked) -> bool:
        """Whether ``answer`` may be given a listener."""
        agent = asked.agent
        if not isinstance(agent, LmmAgent) or has_own_execute(agent):
            return False
        return await Engine(agent).is_live()

    def read(self, fields: Any, caller: str) -> Asked:
        """What the fields ask of whom, or ``UsageError``. Nothing has run yet."""
        given = _checked(fields)
        persona = self.agent(given.get("agent")).persona
        request = Errand(
            given["question"],
            persona=persona,
            behavior="",
            caller=caller,
            metadata=given.get("metadata", {}),
            resources=[Resource.from_dict(data) for data in given.get("resources", ())],
        )
        if "conversation" in given:
            request = replace(request, conversation=self._conversation(request, given))
        return Asked(self.agents[persona], request)

    async def answer(self, asked: Asked, listener: Listener | None = None) -> Answer:
        """An agent that has an ``execute`` of its own gets the question as a task."""
        agent, request = asked.agent, asked.request
        serving = current_request.set(request)  # every ask on the way is then this caller's
        try:
            if isinstance(agent, LmmAgent) and has_own_execute(agent):
                return await execute(agent, Task(request.text, data=request.metadata))
            if not isinstance(agent, LmmAgent | RemoteAgent):
                return await agent.ask(request.text)
            listening: dict[str, Any] = {"on_step": listener} if listener else {}
            return await agent.ask(
                request.text,
                **listening,
                conversation=request.conversation,
                metadata=request.metadata,
                resources=request.resources,
            )
        finally:
            current_request.reset(serving)

    def _conversation(self, request: Request, given: dict[str, Any]) -> Conversation:
        if isinstance(agent := self.agents[request.persona], LmmAgent):
            return agent.conversation(given["conversation"], caller=request.caller)
        name = sha256(given["conversation"].encode(errors="replace")).digest()
        key = request.caller, request.persona, name
        return self._conversations.setdefault(key, Conversation())


def _checked(fields: Any) -> dict[str, Any]:
    if not isinstance(fields, dict) or fields.get("question") is None:
        raise UsageError('Send an object with a "question".')
    given = {name: value for name, value in fields.items() if value is not None}
    for name, value in given.items():
        if name not in _FIELDS:
            raise UsageError(f'There is no field "{name[:100]}". They are: {", ".join(_FIELDS)}.')
        if not isinstance(value, _FIELDS[name]):
            raise UsageError(f'"{name}" must be a {_FIELDS[name].__name__}.')
    return given
