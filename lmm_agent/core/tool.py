"""An ability, as a value: what it is called, what it takes, and when it wants a request."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from string import Formatter
from typing import Any, TypedDict, Unpack

from lmm_agent.core.arguments import conform
from lmm_agent.core.context import context_parameter
from lmm_agent.core.errors import UsageError
from lmm_agent.core.request import Request
from lmm_agent.core.resource import strings
from lmm_agent.core.schema import inlined

DEFAULT_TIMEOUT = 120.0
"""The seconds that a call may take, unless its tool says otherwise."""

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True, slots=True)
class Bid:
    """A tool's offer to take a request: the arguments it read there, and how sure it is (0-1)."""

    arguments: Mapping[str, Any]
    confidence: float
    _: KW_ONLY
    reason: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.confidence <= 1:
            raise UsageError(f"A bid's confidence runs from 0 to 1, not {self.confidence!r}.")


Bidder = Callable[[Request], Bid | None]
"""Reads a request and may bid. It runs on the event loop, so it is quick and has no effects."""


Values = Mapping[str, Iterable[Any] | Callable[[], Iterable[Any]]]
"""For a parameter, all that it can be, or a function that says so for each request."""


class ToolOptions(TypedDict, total=False):
    """The keywords of ``Tool``, for the functions that pass them on."""

    read_only: bool
    idempotent: bool
    confirm: bool
    examples: Sequence[str]
    timeout: float | None
    returns: Mapping[str, Any] | None
    symbolic: bool
    bidder: Bidder | None
    highest_bid: float
    requires: Sequence[str]
    resource_tags: Sequence[str]
    values: Values
    questions: Mapping[str, str]
    confirmation: str
    reply: str
    hand_over: bool


@dataclass(frozen=True, slots=True, eq=False)
class Tool:
    """A function that an agent may call. ``parameters`` is the JSON schema of its keywords.

    The function returns an ``Answer``, ``NotMine``, or any other value, which becomes the
    answer's ``value``. A plain ``def`` runs in a thread. Mark a tool ``read_only`` if a needless
    call does no harm: any other needs a stronger bid, and no second tool is tried after it.
    Mark it ``idempotent`` if two equal calls have the effect of one: a pool may then repeat a
    call that failed or was cut off.

    A ``confirm`` tool runs only if the agent's ``approve`` says yes or, if it has none, the
    caller does in a conversation. ``examples`` are requests
    that the tool should take. ``timeout`` is in seconds. ``returns`` is the JSON schema of the
    result. With ``symbolic=False`` the tool is never matched to a request by its schema.
    A ``bidder`` that never exceeds ``highest_bid`` need not be asked while a better bid stands.

    ``values`` gives what a parameter can be, and ``questions`` how to ask for it. ``confirmation``
    words a proposal and ``reply`` a result, with fields in braces. A ``hand_over`` tool is
    proposed when nothing else fits.

    ``requires`` names the tools that an agent must have to take this one. ``context_parameter``
    is the keyword by which the function gets a ``Context``, and in it the request's resources
    that have one of ``resource_tags``.
    """

    name: str
    description: str
    parameters: Mapping[str, Any] = field(repr=False)
    function: Callable[..., Any] = field(repr=False)
    _: KW_ONLY
    read_only: bool = False
    idempotent: bool = False
    confirm: bool = False
    examples: Sequence[str] = field(default=(), repr=False)
    timeout: float | None = field(default=DEFAULT_TIMEOUT, repr=False)
    returns: Mapping[str, Any] | None = field(default=None, repr=False)
    symbolic: bool = field(default=True, repr=False)
    bidder: Bidder | None = field(default=None, repr=False)
    highest_bid: float = field(default=1.0, repr=False)
    requires: Sequence[str] = field(default=(), repr=False)
    resource_tags: Sequence[str] = field(default=(), repr=False)
    values: Values = field(default_factory=dict, repr=False)
    questions: Mapping[str, str] = field(default_factory=dict, repr=False)
    confirmation: str = field(default="", repr=False)
    reply: str = field(default="", repr=False)
    hand_over: bool = field(default=False, repr=False)
    context_parameter: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not _NAME.fullmatch(self.name):
            raise UsageError(
                f"A tool needs a name of 1 to 64 ASCII letters, digits, _ or -, with a letter "
                f'first, not {self.name!r}. A function can get one from tool(function, name="...").'
            )
        if not isinstance(self.description, str):
            raise UsageError(f'The description of "{self.name}" must be a str.')
        if not isinstance(self.parameters, Mapping):
            raise UsageError(f'The parameters of "{self.name}" must be a JSON schema, as a dict.')
        if not callable(self.function):
            raise UsageError(f'The function of "{self.name}" is not callable: {self.function!r}.')
        if not (
            self.timeout is None or (isinstance(self.timeout, int | float) and self.timeout > 0)
        ):
            raise UsageError(
                f'The timeout of "{self.name}" must be seconds above 0, or None, '
                f"not {self.timeout!r}."
            )
        for option in ("examples", "requires", "resource_tags"):
            if (given := getattr(self, option)) != ():
                object.__setattr__(self, option, strings(given, f'The {option} of "{self.name}"'))
        if self.resource_tags and self.context_parameter is None:
            raise UsageError(f'"{self.name}" needs a Context parameter to receive its resources.')

        if self.values or self.questions or self.confirmation or self.reply:
            _check_wording(self)
            listed = {name: v if callable(v) else tuple(v) for name, v in self.values.items()}
            object.__setattr__(self, "values", listed)

    def strict_parameters(self) -> dict[str, Any]:
        """``parameters`` for strict function calling, or ``UsageError`` if they have no such form.

        Objects are closed and all properties required. ``check`` takes ``null`` for "left out".
        """
        from lmm_agent.core.strict import strict_schema

        return strict_schema(self.parameters, self.name)

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the function will get them, or ``ArgumentError`` with what is wrong."""
        return conform(arguments, self.parameters)

    def bind(self, arguments: Mapping[str, Any]) -> partial[Any]:
        """The function with checked arguments, ready to be called."""
        return partial(self.function, **arguments)

    @classmethod
    def from_schema(
        cls,
        name: str,
        description: str,
        parameters: Mapping[str, Any],
        function: Callable[..., Any],
        **options: Unpack[ToolOptions],
    ) -> Tool:
        """A tool whose function gets, as keywords, only the arguments that were supplied."""
        schema = inlined(parameters) if isinstance(parameters, Mapping) else parameters
        context = context_parameter(function)
        return cls(name, description, schema, function, context_parameter=context, **options)


def _check_wording(tool: Tool) -> None:
    """Raise ``UsageError`` for a name that is no parameter, or an option of the wrong kind."""
    if not (isinstance(tool.values, Mapping) and isinstance(tool.questions, Mapping)):
        raise UsageError(f'The values and questions of "{tool.name}" must be dicts, by parameter.')
    for given in tool.values.values():
        if isinstance(given, str) or not (callable(given) or isinstance(given, Iterable)):
            raise UsageError(f'Each of the values of "{tool.name}" must be a list or a function.')
    try:
        fields = [name for _, name, _, _ in Formatter().parse(tool.confirmation) if name]
        list(Formatter().parse(tool.reply))
    except (TypeError, ValueError) as error:
        raise UsageError(f'The wording of "{tool.name}" is no format string: {error}.') from None
    named = {*tool.values, *tool.questions, *(re.split(r"[.\[]", name)[0] for name in fields)}
    if unknown := named - set(tool.parameters.get("properties", ())):
        raise UsageError(
            f'The options of "{tool.name}" name "{min(unknown)}", which is no parameter.'
        )
