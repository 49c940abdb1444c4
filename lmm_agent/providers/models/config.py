"""The one configuration of a language model, whoever serves it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol, TypedDict, runtime_checkable

from lmm_agent.core.backoff import Backoff
from lmm_agent.core.errors import UsageError
from lmm_agent.core.message import Message
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.providers.models.dialects import DIALECTS
from lmm_agent.providers.models.presets import Preset, presets

_OWN_OPTIONS = {"protocol": "openai", "region": "bedrock", "adapter": "native"}


@runtime_checkable
class ContextPolicy(Protocol):
    """Decides what a model is shown of a run. The transcript itself stays whole."""

    def fit(self, messages: Sequence[Message]) -> Sequence[Message]:
        """The messages to send. An ``LmmError`` ends the run with its message."""


class ModelOptions(TypedDict, total=False):
    """The keywords of ``ModelConfig``, for the functions that pass them on."""

    base_url: str | None
    api_key: str | None
    max_tokens: int | None
    temperature: float | None
    settings: Mapping[str, Any]
    timeout: float
    backoff: Backoff
    context: Sequence[ContextPolicy]
    harness: bool | None
    dialect: str | None
    protocol: str | None
    region: str | None
    adapter: str | os.PathLike[str] | None


@dataclass(frozen=True, slots=True)
class ModelConfig:
    """Which model, and how to ask it. What is ``None`` is left to the provider's preset.

    ``settings`` are further fields of each request, in the server's own words; a value of ``None``
    removes one of the preset's. ``timeout`` is the seconds for each try. The ``context`` policies
    are applied in order before every request. ``protocol`` is "responses" or "chat" for
    ``openai``, ``region`` is Bedrock's, and ``adapter`` is a LoRA adapter for a native model.
    """

    provider: str
    model: str = ""
    _: KW_ONLY
    base_url: str | None = field(default=None, repr=False)  # it may hold a password
    api_key: str | None = field(default=None, repr=False)
    max_tokens: int | None = None
    temperature: float | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False)
    timeout: float = 300.0
    backoff: Backoff = field(default_factory=Backoff)
    context: Sequence[ContextPolicy] = ()
    harness: bool | None = None
    dialect: str | None = None
    protocol: str | None = None
    region: str | None = None
    adapter: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        _require_known("provider", self.provider, list(presets()))
        object.__setattr__(self, "model", self.model or self.preset.model)
        if not self.model:
            raise UsageError(f'Name a model too, as in "{self.provider}:MODEL".')
        for option, known in (("dialect", list(DIALECTS)), ("protocol", ["responses", "chat"])):
            if getattr(self, option) is not None:
                _require_known(option, getattr(self, option), known)
        if self.base_url and not self.base_url.lower().startswith(("http://", "https://")):
            raise UsageError("base_url must begin with http:// or https://.")
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise UsageError(f"timeout must be seconds above 0, not {self.timeout!r}.")
        if not (
            self.max_tokens is None or (isinstance(self.max_tokens, int) and self.max_tokens > 0)
        ):
            raise UsageError(f"max_tokens must be a whole number above 0, not {self.max_tokens!r}.")
        if not isinstance(self.context, Sequence) or not all(
            isinstance(policy, ContextPolicy) for policy in self.context
        ):
            raise UsageError("context must be a list of objects that have fit(messages).")
        self._check_own_options()

    def _check_own_options(self) -> None:
        for option, backend in _OWN_OPTIONS.items():
            if getattr(self, option) is not None and self.preset.backend != backend:
                raise UsageError(f"{option} is an option of {backend}, not of {self.provider}.")

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def preset(self) -> Preset:
        return presets()[self.provider]

    def key(self) -> str:
        """The API key, or "". One from the environment is not kept, so no pickle holds it."""
        key = (self.api_key or os.environ.get(self.preset.key_variable, "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"The key for {self.provider} has a character that no key has.")
        return key

    def request_fields(self) -> dict[str, Any]:
        """The preset's settings, overridden by the options and then by ``settings``."""
        preset = self.preset
        fields = {**preset.settings, preset.max_tokens_field: self.max_tokens or preset.max_tokens}
        if self.temperature is not None:
            fields["temperature"] = self.temperature
        return {name: v for name, v in {**fields, **self.settings}.items() if v is not None}


def _require_known(what: str, name: str, known: list[str]) -> None:
    if name not in known:
        remedy = did_you_mean(str(name), known) or f"Choose from {', '.join(known)}."
        raise UsageError(f'There is no {what} "{name}". {remedy}')
