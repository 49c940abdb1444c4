"""From a name such as "ollama:qwen3" to a provider."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Unpack

from lmm_agent.core.answer import Answer
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_PROMPT_CHARS
from lmm_agent.core.provider import Decider, Provider
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends.anthropic import Messages
from lmm_agent.providers.models.backends.bedrock import Converse
from lmm_agent.providers.models.backends.chat import ChatCompletions
from lmm_agent.providers.models.backends.native import Native
from lmm_agent.providers.models.backends.needle import Needle
from lmm_agent.providers.models.backends.ollama import Ollama
from lmm_agent.providers.models.backends.openai import openai_backend
from lmm_agent.providers.models.config import ModelConfig, ModelOptions
from lmm_agent.providers.models.dialects import DIALECTS, family_of
from lmm_agent.providers.models.fallback import FallbackProvider
from lmm_agent.providers.models.reply import Backend
from lmm_agent.providers.models.retries import Model
from lmm_agent.providers.models.run import ModelRun
from lmm_agent.providers.symbolic import SymbolicProvider

_BACKENDS: Mapping[str, Callable[[ModelConfig], Backend]] = {
    "openai": openai_backend,
    "chat": ChatCompletions,
    "ollama": Ollama,
    "anthropic": Messages,
    "bedrock": Converse,
    "needle": Needle,
    "native": Native,
}
_SYMBOLIC = "symbolic"


def make_provider(model: str | ModelConfig, **options: Unpack[ModelOptions]) -> Provider:
    """A provider for ``"NAME:MODEL"``, with the options of ``ModelConfig``.

    With ``"symbolic+NAME:MODEL"`` the model gets only what the symbolic provider refuses. A missing
    key or extra raises ``UsageError`` now; nothing is contacted or loaded until the first request.
    """
    if isinstance(model, ModelConfig):
        return ModelProvider(replace(model, **options))
    if not isinstance(model, str):
        raise UsageError(f'A provider is named as "NAME:MODEL", not by a {type(model).__name__}.')
    names, _, model = (part.strip() for part in model.partition(":"))
    names = names.lower()
    if names == _SYMBOLIC:
        if model or options:
            raise UsageError("The symbolic provider takes no model and no options.")
        return SymbolicProvider()
    name = names.removeprefix(f"{_SYMBOLIC}+")
    provider = ModelProvider(ModelConfig(name, model, **options))
    return (
        provider if name == names else FallbackProvider(SymbolicProvider(), provider, is_eager=True)
    )


class ModelProvider:
    """Lets a language model decide. It pickles as its ``config``."""

    __slots__ = ("_model", "config")

    max_request_chars = MAX_PROMPT_CHARS

    def __init__(self, config: ModelConfig) -> None:
        self.config = config
        preset = config.preset
        family = family_of(config.model) if preset.dialect_by_name else None
        dialect = DIALECTS[config.dialect or family or preset.dialect]
        takes_stops = preset.backend in ("openai", "chat", "ollama")
        if dialect.stops and takes_stops and config.protocol != "responses":
            config = replace(config, settings={"stop": list(dialect.stops), **config.settings})
        # "openai" at another address is how any other server is reached.
        by_default = preset.harness or (preset.backend == "openai" and bool(config.base_url))
        harness = by_default if config.harness is None else config.harness
        backend = _BACKENDS[preset.backend](config)
        self._model = Model(config, backend, dialect, harness or dialect.syntax is not None)

    def __repr__(self) -> str:
        return f"ModelProvider({str(self.config)!r})"

    def __reduce__(self) -> tuple[type[ModelProvider], tuple[ModelConfig]]:
        return type(self), (self.config,)

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        return ModelRun(self._model, request, tools)

    def take_over(self, request: Request, tools: Mapping[str, Tool], refusal: Answer) -> Decider:
        """Start on a request that another provider refused."""
        return ModelRun(self._model, request, tools, refusal)
