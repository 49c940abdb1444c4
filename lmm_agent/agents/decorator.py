"""``@auto``: declare an agent as a class or as a single function."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields
from functools import partial, wraps
from typing import Any, Protocol, TypeVar, dataclass_transform, overload

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.checks import would_hide
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Task

A = TypeVar("A", bound=LmmAgent)
Execute = Callable[[LmmAgent, Task], Any]


class _Decorator(Protocol):
    @overload
    def __call__(self, target: type[A], /) -> type[A]: ...
    @overload
    def __call__(self, target: Execute, /) -> type[LmmAgent]: ...


@overload
def auto(target: type[A], /) -> type[A]: ...
@overload
def auto(target: Execute, /) -> type[LmmAgent]: ...
@overload
def auto(*, persona: str | None = None, behavior: str | None = None) -> _Decorator: ...
@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field, Field))
def auto(target: Any = None, /, *, persona: str | None = None, behavior: str | None = None) -> Any:
    """Make an agent class from a subclass of ``LmmAgent``, or from a function ``(me, task)``.

    The result is a dataclass that hashes by identity, and takes keywords only after ``persona``
    and ``behavior``. A function becomes its ``execute``. ``persona`` defaults to the name of the
    class or function.
    """
    if target is None:
        return partial(auto, persona=persona, behavior=behavior)
    cls = target if isinstance(target, type) else _class_around(target)
    if not issubclass(cls, LmmAgent):
        raise UsageError(f"@auto needs an agent: write `class {cls.__name__}(LmmAgent)`.")

    # Declared again, these two get their new defaults, and keep their places.
    annotations = {"persona": "str", "behavior": "str", **inspect.get_annotations(cls)}
    _check_names(cls, annotations)
    cls.__annotations__ = annotations
    persona = vars(cls).get("persona", cls.__name__) if persona is None else persona
    behavior = cls.behavior if behavior is None else behavior
    for name, default in (("persona", persona), ("behavior", behavior)):
        declared: Any = default if isinstance(default, Field) else field(default=default)
        declared.kw_only = False
        setattr(cls, name, declared)
    if "__post_init__" in vars(cls):
        cls.__post_init__ = _after_the_agents_own(cls.__post_init__)  # type: ignore[method-assign]
    return dataclass(kw_only=True, eq=False)(cls)


def _class_around(function: Execute) -> type[LmmAgent]:
    if not inspect.isfunction(function):
        raise UsageError(
            f"@auto goes on a class or a function, not on {function!r}. "
            'Its options are keywords: @auto(persona="...", behavior="...").'
        )
    try:
        inspect.signature(function).bind("me", "task")
    except TypeError:
        raise UsageError(f"@auto needs `{function.__name__}` to take (me, task).") from None
    # The class takes the function's place in its module, which is where pickle looks for it.
    namespace = {n: getattr(function, n) for n in ("__module__", "__qualname__", "__doc__")}
    return type(function.__name__, (LmmAgent,), {**namespace, "execute": function})


def _check_names(cls: type[LmmAgent], annotations: dict[str, Any]) -> None:
    """Refuse the two slips that a dataclass would accept and then silently get wrong."""
    inherited = {f.name for f in fields(cls)}
    for name in annotations:
        if name not in inherited and would_hide(LmmAgent, name):
            raise UsageError(f"{cls.__name__}.{name} would hide LmmAgent.{name}. Rename the field.")
    for name in vars(cls):
        if name in inherited and name not in annotations:
            raise UsageError(
                f"{cls.__name__}.{name} has no annotation, so its value would be ignored. "
                f"Write `{name}: SomeType = ...`."
            )


def _after_the_agents_own(post_init: Callable[..., None]) -> Callable[..., None]:
    @wraps(post_init)
    def both(self: LmmAgent, *init_vars: Any) -> None:
        LmmAgent.__post_init__(self)
        post_init(self, *init_vars)

    return both
