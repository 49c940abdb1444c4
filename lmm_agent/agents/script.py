"""Loading the agents, or the tools, that a Python script declares."""

from __future__ import annotations

import inspect
import os
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.core.askable import Askable
from lmm_agent.core.disclosure import describe
from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import Tool
from lmm_agent.declaring.functions import as_tool, is_declared
from lmm_agent.runtime.members import SCRIPT_MODULE
from lmm_agent.runtime.pool import AutoAgent
from lmm_agent.runtime.registry import Registry


class ScriptError(UsageError):
    """A script cannot be run, or declares nothing that can."""


@dataclass(frozen=True, slots=True)
class Script:
    """A script's agents in the order written, and the pool that it made for them, if it did."""

    agents: tuple[Askable, ...]
    pool: AutoAgent | None = None


def load_script(path: str | os.PathLike[str]) -> Script:
    """Run a script and gather what it leaves under names that do not begin with ``_``.

    If that includes an ``AutoAgent``, its agents are the script's. Otherwise they are the agents
    that it made, alone or in a list or registry, and one of each agent class that it defined
    and made none of.
    """
    names = vars(_imported(Path(path), SCRIPT_MODULE))
    declared = [value for name, value in names.items() if not name.startswith("_")]
    pools = {id(value): value for value in declared if isinstance(value, AutoAgent)}
    if len(pools) > 1:
        raise ScriptError(
            f"{path} makes {len(pools)} pools. Begin the names of all but one with _."
        )
    if pools:
        (pool,) = pools.values()
        return Script(tuple(pool.agents), pool)

    made = {type(agent) for value in names.values() for agent in _agents_in(value)}
    agents: dict[int, Askable] = {}
    for value in declared:
        if _is_own_agent_class(value) and not any(issubclass(cls, value) for cls in made):
            made.add(value)
            value = _instance(value, path)
        agents.update((id(agent), agent) for agent in _agents_in(value))
    if not agents:
        raise ScriptError(
            f"{path} declares no agent. Define one with @auto, or assign one at the top level: "
            "agent = LmmAgent(...)."
        )
    return Script(tuple(agents.values()))


def load_tools(path: str | os.PathLike[str]) -> list[Tool]:
    """Run a script and gather the tools that it leaves under names that do not begin with ``_``.

    They are the functions that it defines, and any ``@tool`` or ``Tool`` that it imports or makes,
    alone or in a list. A plain function that it imports is not one.
    """
    # A name for each file, as several may be loaded and their types are looked up later.
    module = _imported(Path(path), f"{SCRIPT_MODULE}{Path(path).resolve()}".replace(".", "_"))
    tools: dict[int, Tool] = {}
    for name, value in vars(module).items():
        items = value if isinstance(value, list | tuple) else (value,)
        for item in () if name.startswith("_") else items:
            if id(item) not in tools and _is_tool_of(module, item):
                try:
                    tools[id(item)] = as_tool(item)
                except UsageError as error:
                    advice = f"If {name} is not meant as a tool, begin its name with _."
                    raise ScriptError(f"{path}: {error} {advice}") from error
    if not tools:
        raise ScriptError(f"{path} has no tools. Define a function at its top level.")
    return list(tools.values())


def _is_tool_of(module: ModuleType, value: object) -> bool:
    if isinstance(value, Tool) or is_declared(value):
        return True
    written = inspect.unwrap(value) if callable(value) else None  # such as under @cache
    return inspect.isfunction(written) and written.__module__ == module.__name__


def _imported(path: Path, name: str) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ScriptError(f"Cannot read the script {path}: {error.strerror}.") from error
    file = path.resolve()
    # Dataclasses and pickle look a class's module up by name.
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:  # as Python does, so that it can import its neighbours
        sys.path.insert(0, str(file.parent))
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except SystemExit as error:
        raise ScriptError(
            f'{path} exits as it loads. Put that part under `if __name__ == "__main__":`.'
        ) from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        place = f"{path}, line {lines[-1]}," if lines else path
        raise ScriptError(f"{place} failed to load: {describe(error)}") from error
    return module


def _agents_in(value: object) -> Iterator[Askable]:
    for item in value if isinstance(value, list | tuple | Registry) else (value,):
        if not isinstance(item, type | ModuleType) and isinstance(item, Askable):
            yield item


def _is_own_agent_class(value: object) -> bool:
    is_agent = isinstance(value, type) and issubclass(value, LmmAgent)
    return is_agent and value.__module__ == SCRIPT_MODULE


def _instance(cls: type[LmmAgent], path: str | os.PathLike[str]) -> LmmAgent:
    try:
        return cls()
    except Exception as error:
        raise ScriptError(
            f"Cannot make {cls.__name__}() from {path}: {describe(error)}. "
            f"Make it in the script: agent = {cls.__name__}(...)."
        ) from error
