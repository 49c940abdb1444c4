"""Agents that can be found by name or capability, and called by one another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Unpack

from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.answer import Answer
from lmm_agent.core.askable import Askable
from lmm_agent.core.context import MAX_DEPTH
from lmm_agent.core.errors import UsageError
from lmm_agent.core.request import current_request
from lmm_agent.core.task import Task
from lmm_agent.core.tool import Tool, ToolOptions
from lmm_agent.declaring.delegation import agent_tool
from lmm_agent.declaring.functions import as_tool
from lmm_agent.language.nearest import nearest
from lmm_agent.language.terms import searchable, terms
from lmm_agent.runtime.chain import Chain, current_chain
from lmm_agent.runtime.members import (
    behavior_of,
    checked_agent,
    executor_of,
    has_own_execute,
)
from lmm_agent.toolkit.workspace.dictation import Dictation

_LEADS = ("ask {}", "ask {} to", "ask the {}", "ask the {} to")


@dataclass(frozen=True, slots=True)
class _Member:
    """An agent under its name in a registry. Asking it adds a link to the caller's chain."""

    persona: str
    agent: Askable
    capabilities: tuple[str, ...]
    max_depth: int

    @property
    def behavior(self) -> str:
        abilities = f" It can: {'; '.join(self.capabilities)}." if self.capabilities else ""
        return behavior_of(self.agent) + abilities

    async def ask(self, question: str) -> Any:
        chain = current_chain.get() or Chain()
        names = (*chain.names, self.persona)
        if len(names) > self.max_depth:
            return Answer.refusal(
                f"Agents may call one another only {self.max_depth} deep: {' -> '.join(names)}."
            )
        with Chain(chain.context, names).followed():
            if (local := executor_of(self.agent)) is None:
                return await self.agent.ask(question)
            if local.has_own_execute:
                return await local.perform(Task(question))
            if (request := current_request.get()) and request.caller:  # not the local user's memory
                return await local.agent.ask(question, caller=request.caller)
            return await self.agent.ask(question)


class Registry:
    """A set of agents with unique names. An agent's name is its persona unless ``add`` gives one.

    A chain of calls from agent to agent is refused past ``max_depth``, and shares one ``context``.
    Chains that run at the same time count, and share, nothing with each other.
    """

    def __init__(self, agents: Iterable[Askable] = (), *, max_depth: int = MAX_DEPTH) -> None:
        if not isinstance(agents, Iterable):
            raise UsageError("Registry takes a list of agents: Registry([agent]).")
        if not isinstance(max_depth, int) or not 1 <= max_depth <= MAX_DEPTH:
            raise UsageError(f"max_depth must be from 1 to {MAX_DEPTH}, not {max_depth!r}.")
        self._max_depth = max_depth
        self._members: dict[str, _Member] = {}
        for agent in agents:
            self.add(agent)

    def add(
        self, agent: Askable, *, name: str | None = None, capabilities: Sequence[str] = ()
    ) -> None:
        """Add an agent. ``capabilities`` are phrases that say what it can do, for ``find``."""
        agent = checked_agent(agent)
        name = agent.persona if name is None else name
        phrases = (capabilities,) if isinstance(capabilities, str) else tuple(capabilities)
        if not all(isinstance(text, str) and text.strip() for text in (name, *phrases)):
            raise UsageError(f"A name and each capability must be words, not {(name, *phrases)}.")
        member = _Member(name, agent, phrases, self._max_depth)
        if self._members.setdefault(name.casefold(), member) is not member:
            raise UsageError(f'There is already an agent "{name}". Use add(agent, name="...").')

    def __getitem__(self, name: str) -> Askable:
        """The agent of that name, in upper or lower case."""
        return self._member(name).agent

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.casefold() in self._members

    def __iter__(self) -> Iterator[Askable]:
        """The agents in the order added, so that a registry can be given to ``AutoAgent``."""
        return iter([member.agent for member in self._members.values()])

    def __len__(self) -> int:
        return len(self._members)

    def find(self, capability: str) -> list[Askable]:
        """The agents with a description that has every word of ``capability``, in any form.

        Those that were added with such a capability come first. Then come those that say so in
        their name or behavior, or in one of their own tools. Ties keep the order added.
        """
        wanted = set(terms(capability))

        def covers(texts: Iterable[str]) -> bool:
            return bool(wanted) and any(wanted <= set(searchable(t).split()) for t in texts)

        members = list(self._members.values())
        declared = [m for m in members if covers(m.capabilities)]
        described = [m for m in members if not covers(m.capabilities) and covers(_descriptions(m))]
        return [member.agent for member in (*declared, *described)]

    def tool(self, name: str, **options: Unpack[ToolOptions]) -> Tool:
        """The agent as a tool for another, which takes requests that open "ask NAME"."""
        member = self._member(name)
        leads = [lead.format(member.persona) for lead in _LEADS]
        defaults: ToolOptions = {
            # A plain agent acts only through tools, and each of those calls is journalled itself.
            "idempotent": bool(executor_of(member.agent)) and not has_own_execute(member.agent),
            "timeout": None,
            "symbolic": False,
            "bidder": Dictation(leads, "question", _as_written),
        }
        tool = agent_tool(member, **defaults | options)
        if name.isascii():
            return tool
        # A tool's name has ASCII letters only, and other names may have the same ones.
        return replace(tool, name=f"{tool.name[:56]}_{list(self._members).index(name.casefold())}")

    async def call(self, name: str, task: str) -> Any:
        """Hand a task to an agent from your own code, as a link of the present chain."""
        return await self._member(name).ask(task)

    def call_sync(self, name: str, task: str) -> Any:
        """``call`` for plain code. It also works inside a running event loop."""
        return run_sync(self.call(name, task))

    @property
    def context(self) -> dict[str, Any]:
        """What the agents and tools of the present chain share."""
        if (chain := current_chain.get()) is None:
            raise UsageError(
                "Only a call chain has a context. Begin one with `with registry.chain():`, "
                "or run the agent in a pool."
            )
        return chain.context

    @contextmanager
    def chain(self, **context: Any) -> Iterator[dict[str, Any]]:
        """Give the calls in the block a context of their own, which starts with these values."""
        with Chain(context, (current_chain.get() or Chain()).names).followed():
            yield context

    def _member(self, name: str) -> _Member:
        if name not in self:
            names = [member.persona for member in self._members.values()]
            near = nearest(str(name), names, 1, least=0)
            remedy = f'did you mean "{near[0]}"?' if near else "it is empty."
            raise UsageError(f'No agent "{name}" in the registry; {remedy}')
        return self._members[name.casefold()]


def _descriptions(member: _Member) -> Iterator[str]:
    yield f"{member.persona} {behavior_of(member.agent)}"
    if local := executor_of(member.agent):
        for tool in map(as_tool, local.own_tools()):
            # Whom it can ask is not what it can do.
            if not any(isinstance(a, _Member) for a in getattr(tool.function, "args", ())):
                yield f"{tool.name.replace('_', ' ')} {tool.description}"


def _as_written(text: str, quoted: bool) -> str:
    return text
