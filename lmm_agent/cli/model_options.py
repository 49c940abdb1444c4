"""The options that put a language model in charge."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    from lmm_agent.core.provider import Provider

provider = click.option(
    "--provider",
    metavar="NAME:MODEL",
    help="Let a language model answer, such as ollama:qwen3.",
)
fallback = click.option(
    "--fallback",
    metavar="NAME:MODEL",
    help="Ask a language model, such as ollama:qwen3, only what the rules refuse.",
)
base_url = click.option(
    "--base-url", metavar="URL", help="The model's server, if not the provider's usual."
)


def chosen(name: str | None, fallback: str | None, url: str | None) -> dict[str, Provider]:
    """The agent's settings that the options name. Call it before reading: a key may be missing."""
    named = {
        key: given
        for key, given in (("provider", name), ("fallback", fallback))
        if given is not None
    }
    if not named:
        if url is not None:
            raise UsageError("--base-url needs --provider NAME:MODEL, or --fallback.")
        return {}
    if len(named) > 1:
        raise UsageError("Give a model either as --provider or as --fallback.")
    from lmm_agent.providers.models.provider import make_provider

    ((key, model),) = named.items()
    return {key: make_provider(model) if url is None else make_provider(model, base_url=url)}
