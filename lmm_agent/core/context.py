"""What a tool may know of the call that it serves, and how deep calls may nest."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from lmm_agent.core.callables import fixed_keywords, name_of, resolve
from lmm_agent.core.errors import LmmError, UsageError
from lmm_agent.core.request import Request
from lmm_agent.core.resource import Resource

MAX_DEPTH = 10
"""The most calls, to tools, agents or the provider, that one chain may make within each other."""

_depth: ContextVar[int] = ContextVar("depth", default=0)


class DepthError(LmmError):
    """A chain of nested calls has reached ``MAX_DEPTH``."""

    is_public = True


class CallState:
    """The part of ``Context`` that does no I/O. A parameter of either type gets a ``Context``."""

    def __init__(self, request: Request, tool: str, resources: tuple[Resource, ...]) -> None:
        self.request = request
        self.tool = tool
        self.resources = resources
        self._artifacts: list[Resource] = []
        self._started = time.monotonic()
        self._is_over = False

    @property
    def persona(self) -> str:
        """The agent whose tool this is."""
        return self.request.persona

    @property
    def caller(self) -> str:
        """Who asked the agent. Empty for the local user."""
        return self.request.caller

    @property
    def metadata(self) -> Mapping[str, Any]:
        """What the caller sent with the request."""
        return MappingProxyType(self.request.metadata)

    @property
    def elapsed(self) -> float:
        """Seconds since this call began."""
        return time.monotonic() - self._started

    @property
    def cancelled(self) -> bool:
        """Whether nobody waits for this call any more. A plain ``def`` should then return."""
        return self._is_over

    def attach(self, *artifacts: Resource) -> None:
        """Add files to the answer's ``artifacts``. They are dropped if the call fails."""
        if not all(isinstance(artifact, Resource) for artifact in artifacts):
            raise UsageError('An artifact is a Resource, such as Resource("a.csv", blob=data).')
        self._artifacts.extend(artifacts)

    def end(self) -> tuple[Resource, ...]:
        """For the loop: mark the call as over, and take what it attached."""
        self._is_over = True
        return tuple(self._artifacts)


@contextmanager
def deeper(callee: str) -> Iterator[None]:
    """Count a nested call. Each chain has its own count, so calls side by side do not add up."""
    if (depth := _depth.get()) >= MAX_DEPTH:
        raise DepthError(
            f"Cannot call {callee}: calls are already nested {MAX_DEPTH} deep, which is the limit. "
            "Look for tools or agents that call each other in a circle."
        )
    token = _depth.set(depth + 1)
    try:
        yield
    finally:
        _depth.reset(token)


def context_parameter(function: Callable[..., Any]) -> str | None:
    """The name of the parameter that is annotated as a ``Context``, if there is one."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    fixed = fixed_keywords(function)
    found = [p for p in parameters if p.name not in fixed and _wants_context(p, function)]
    if len(found) > 1 or any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in found):
        raise UsageError(f"{name_of(function)} can take only one Context, as a named parameter.")
    return found[0].name if found else None


def _wants_context(parameter: inspect.Parameter, function: Callable[..., Any]) -> bool:
    if parameter.annotation is parameter.empty:
        return False
    try:
        return _is_context(resolve(parameter.annotation, function))
    except Exception:  # reported, with the parameter's name, when the schema is made
        return False


def _is_context(kind: Any) -> bool:
    if get_origin(kind) in (Annotated, Union, UnionType):
        return any(map(_is_context, get_args(kind)))
    return isinstance(kind, type) and issubclass(kind, CallState)
