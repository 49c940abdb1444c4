"""Refusing a hook that would never be called. A guard that is silently off is worse than none."""

from __future__ import annotations

import inspect

from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import nearest

_METHODS = {
    "pre_completion": "request",
    "filter_tools": "tools",
    "pre_model_call": "messages",
    "post_model_call": "reply",
    "pre_tool_call": "call",
    "post_tool_call": "result",
    "post_completion": "answer",
    "on_step": "step",
}
_MISSPELT = 0.88  # "pre_toolcall" is this close to a method's name, and "on_stop" is not


def check_hook(hook: object) -> None:
    """Raise ``UsageError`` unless the object has hook methods, rightly named and shaped."""
    if isinstance(hook, type):
        raise UsageError(f"A hook is an object, not a class: write {hook.__name__}().")
    name = type(hook).__name__
    present = [method for method in _METHODS if hasattr(hook, method)]
    _check_spelling(hook, [method for method in _METHODS if method not in present])
    if not present:
        raise UsageError(f"{name} is not a hook: it has none of {', '.join(_METHODS)}.")
    for method in present:
        try:
            inspect.signature(getattr(hook, method)).bind("value", "context")
        except TypeError:
            raise UsageError(f"{name}.{method} must take ({_METHODS[method]}, context).") from None


def _check_spelling(hook: object, absent: list[str]) -> None:

    for name in dir(type(hook)):
        if name.startswith("_") or name in _METHODS or not callable(getattr(type(hook), name)):
            continue
        for meant in nearest(name, absent, 1, least=_MISSPELT):
            raise UsageError(
                f'{type(hook).__name__}.{name} would never be called; did you mean "{meant}"?'
            )
