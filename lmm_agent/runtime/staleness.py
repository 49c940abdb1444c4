"""Which data a task reads, and whether that data is still the same."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from typing import NamedTuple

from lmm_agent.concurrency.threads import in_thread
from lmm_agent.core.askable import Askable
from lmm_agent.core.tool import Tool
from lmm_agent.declaring.functions import as_tool
from lmm_agent.runtime.ending import Sources
from lmm_agent.runtime.members import Executor, executor_of

_log = logging.getLogger(__name__)

DOCUMENTS, TABLES, ELSEWHERE = "documents", "tables", "other data"

# By the toolkit's module that a read-only tool comes from. Any other reads what we cannot see.
_TOPICS = {
    "maths": "",
    "documents": DOCUMENTS,
    **dict.fromkeys(("tables", "table_queries", "equations"), TABLES),
}


class Comparison(NamedTuple):
    """The names of the sources that have ``changed``, and whether some cannot be checked."""

    changed: tuple[str, ...]
    is_partial: bool


def topic_of(tool: Tool) -> str:
    """What a read-only tool reads, or "" if nothing."""
    function = getattr(tool.function, "func", tool.function)
    package, _, module = str(getattr(function, "__module__", "")).rpartition(".")
    return _TOPICS.get(module, ELSEWHERE) if package == "lmm_agent.toolkit" else ELSEWHERE


def as_read(agent: Askable, persona: str, topic: str) -> Sources:
    """The state of the data of ``persona``, which is the agent or one that it can ask."""
    reader = None if topic == ELSEWHERE else _find(agent, persona)
    if reader is None:
        return {ELSEWHERE: None}
    # With no table, a question about one is taken to the documents and refused there.
    knowledge = reader.agent.knowledge
    topics = {topic} if knowledge.tables() else {topic, TABLES}
    return {f"{each} of {persona}": knowledge.digest(each) for each in topics}


async def compare(agent: Askable, sources: Sources) -> Comparison:
    """Set what was read against what the agents have once their ``setup`` has run."""
    changed, is_partial = [], False
    for name, then in sorted(sources.items()):
        if then is None or (now := await _digest(agent, name)) is None:
            is_partial = True
        elif now != then:
            changed.append(name)
    return Comparison(tuple(changed), is_partial)


async def _digest(agent: Askable, name: str) -> str | None:
    topic, _, persona = name.partition(" of ")
    try:
        if local := executor_of(agent):
            await local.set_up()
        if (reader := _find(agent, persona)) is None:
            return None
        await reader.set_up()
        return await in_thread(reader.agent.knowledge.digest, topic)
    except Exception:  # one agent's fault must not stop the run
        _log.debug("The %s cannot be checked.", name, exc_info=True)
        return None


def _find(agent: Askable, persona: str) -> Executor | None:
    return next((one for one in _within_reach(agent, set()) if one.agent.persona == persona), None)


def _within_reach(agent: object, seen: set[int]) -> Iterator[Executor]:
    local = executor_of(agent) or executor_of(getattr(agent, "agent", None))  # in a registry
    if local and id(local.agent) not in seen:
        seen.add(id(local.agent))
        yield local
        for tool in map(as_tool, local.own_tools()):
            for bound in getattr(tool.function, "args", ()):
                yield from _within_reach(bound, seen)
