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
    help="Let a language model answer, such as ollama:qwen3. With symbolic+ in front, it gets "
    "only what would be refused.",
)
base_url = click.option(
    "--base-url", metavar="URL", help="The model's server, if not the provider's usual."
)


def chosen(name: str | None, url: str | None) -> Provider:
    """The provider that the options name. Call it before reading, as a key may be missing."""
    if name is None:
        from lmm_agent.providers.symbolic import SymbolicProvider

        if url is not None:
            raise UsageError("--base-url needs --provider NAME:MODEL.")
        return SymbolicProvider()
    from lmm_agent.providers.models.provider import make_provider

    return make_provider(name) if url is None else make_provider(name, base_url=url)
