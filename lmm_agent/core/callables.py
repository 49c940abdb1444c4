"""Looking through partials, bound methods and wrappers at what a function's author wrote."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType, SimpleNamespace
from typing import Any, get_type_hints


def layers(function: Callable[..., Any]) -> Iterator[Any]:
    """The callable, then what each partial or bound method in it stands for."""
    yield function
    if isinstance(function, partial):
        yield from layers(function.func)
    elif inspect.ismethod(function):
        yield from layers(function.__func__)


def definition(function: Callable[..., Any]) -> Any:
    """What every partial and bound copy of a callable shares. For an object, its ``__call__``."""
    *_, core = layers(function)
    return core if hasattr(core, "__qualname__") else type(core).__call__


def name_of(function: Callable[..., Any]) -> str:
    """A function's name, or for a callable object its class's, in snake case."""
    *_, core = layers(function)
    of_class = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(core).__name__).lower()
    return str(getattr(core, "__name__", of_class))


def docstring_of(function: Callable[..., Any]) -> str:
    """A function's docstring. A callable object without one on ``__call__`` has its class's."""
    *_, core = layers(function)
    return definition(function).__doc__ or core.__doc__ or ""


def fixed_keywords(function: Callable[..., Any]) -> frozenset[str]:
    """The names of the keyword arguments that a partial has already given."""
    partials = (layer for layer in layers(function) if isinstance(layer, partial))
    return frozenset(name for layer in partials for name in layer.keywords)


def resolve(annotation: Any, function: Callable[..., Any]) -> Any:
    """Evaluate a postponed annotation with the names that were in scope where it was written."""
    written = inspect.unwrap(definition(function))
    module = sys.modules.get(getattr(written, "__module__", ""))
    global_names = getattr(written, "__globals__", None) or getattr(module, "__dict__", {})
    holder = SimpleNamespace(__annotations__={"it": annotation})
    return get_type_hints(holder, global_names, local_names(function), include_extras=True)["it"]


def local_names(function: Callable[..., Any]) -> dict[str, Any]:
    """Names from the functions and class bodies around a definition, the innermost winning.

    Python keeps no link to these scopes, so they are found among the frames that still run.
    """
    written = inspect.unwrap(definition(function))
    names: dict[str, Any] = {}
    for layer in layers(function):
        owner = getattr(layer, "__self__", layer)
        for cls in (owner if isinstance(owner, type) else type(owner)).__mro__:
            nested = {name: item for name, item in vars(cls).items() if isinstance(item, type)}
            names = (
                {cls.__name__: cls, **nested, **names} if cls.__module__ != "builtins" else names
            )
    frame: FrameType | None = sys._getframe()
    while frame := frame and frame.f_back:
        around = written.__qualname__.startswith(f"{frame.f_code.co_qualname}.")
        if around and frame.f_globals is getattr(written, "__globals__", None):
            # An earlier method called `date` or `list` must not hide the type of that name.
            scope = {n: item for n, item in frame.f_locals.items() if not inspect.isfunction(item)}
            names = scope | names
    return names
