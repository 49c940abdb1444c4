"""``@tool``, and how a Python function becomes a ``Tool``."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

from lmm_agent.core.askable import Askable
from lmm_agent.core.callables import definition, layers, name_of
from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import Tool, ToolOptions
from lmm_agent.declaring.delegation import agent_tool

if TYPE_CHECKING:
    from lmm_agent.declaring.signature import Signature

F = TypeVar("F", bound=Callable[..., Any])

_MARK = "__lmm_tool__"


class Declaration(ToolOptions, total=False):
    """The keywords of ``@tool``."""

    name: str
    description: str


class FunctionTool(Tool):
    """A tool whose schema and validation both come from its function's annotations."""

    @cached_property
    def _signature(self) -> Signature:
        """Not a field, so that a pickle leaves it out."""
        return _signature_of(self.function)

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return self._signature.check(arguments)

    def bind(self, arguments: Mapping[str, Any]) -> partial[Any]:
        return self._signature.bind(self.function, arguments)


@overload
def tool(function: F, /, **options: Unpack[Declaration]) -> F: ...
@overload
def tool(**options: Unpack[Declaration]) -> Callable[[F], F]: ...
def tool(function: Any = None, /, **options: Unpack[Declaration]) -> Any:
    """Declare a function, or a method of an agent class, to be a tool. See ``Tool`` for options.

    The function stays what it was, to call and to pickle. A fault in its name or its types is
    raised here. What already has a place in a module is left alone, and a new callable returned.
    """
    if unknown := options.keys() - Declaration.__optional_keys__:
        known = ", ".join(sorted(Declaration.__optional_keys__))
        raise UsageError(f'@tool has no option "{min(unknown)}". Its options are {known}.')
    if function is None:
        return partial(tool, **options)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(tool(function.__func__, **options))
    if not callable(function):
        raise UsageError(
            f"@tool goes on a function, not on {function!r}. "
            'Its options are keywords: @tool(name="...").'
        )
    marked = function if _is_being_defined(function) else partial(function)
    setattr(marked, _MARK, {**_options(function), **options})
    as_tool(partial(marked, None) if _awaits_self(function) else marked)
    return marked


def as_tool(function: Tool | Askable | Callable[..., Any]) -> Tool:
    """The ``Tool`` for a function, with the options that ``@tool`` gave it, or for an agent."""
    if isinstance(function, Tool):
        return function
    if not callable(function):
        if isinstance(function, Askable):
            return agent_tool(function)
        raise UsageError(f"{function!r} is not a Tool or a function.")
    written = definition(function)
    if inspect.isgeneratorfunction(written) or inspect.isasyncgenfunction(written):
        raise UsageError(f"{name_of(function)} yields, so a call would do nothing. Return a list.")
    signature = _signature_of(function)
    found: dict[str, Any] = {
        "name": name_of(function),
        "description": signature.description,
        "returns": signature.returns,
        "context_parameter": signature.context_parameter,
    }
    return FunctionTool(
        parameters=signature.parameters, function=function, **found | _options(function)
    )


def tool_methods(cls: type) -> tuple[str, ...]:
    """The names of a class's ``@tool`` methods, inherited ones first, in the order written."""
    members = {name: item for base in reversed(cls.__mro__) for name, item in vars(base).items()}
    return tuple(name for name, item in members.items() if is_declared(item))


def is_declared(member: object) -> bool:
    """Whether ``@tool`` was put on this member of a class."""
    return isinstance(getattr(getattr(member, "__func__", member), _MARK, None), dict)


def _options(function: Callable[..., Any]) -> dict[str, Any]:
    """A partial of a tool, or an object whose ``__call__`` is one, keeps its ``confirm``."""
    declared = filter(is_declared, (*layers(function), definition(function)))
    return next((getattr(layer, _MARK) for layer in declared), {})


def _is_being_defined(function: Callable[..., Any]) -> bool:
    """Whether this is a decorator's target, and not a function that others may already use."""
    written = inspect.unwrap(function)  # other decorators may lie between
    if inspect.ismethod(function) or not inspect.isfunction(written) or is_declared(function):
        return False
    return written.__globals__.get(written.__name__) is not function


def _awaits_self(function: Callable[..., Any]) -> bool:
    """Whether this is a method in a class body, which has yet to be bound."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    takes_self = code is not None and code.co_varnames[:1] in (("self",), ("cls",))
    return takes_self and not inspect.ismethod(function)


def _signature_of(function: Callable[..., Any]) -> Signature:
    from lmm_agent.declaring.signature import signature_of

    return signature_of(function)
