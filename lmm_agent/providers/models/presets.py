"""What is known of each provider, read from ``presets.toml``."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Preset:
    """A provider's defaults.

    ``backend`` names the protocol. Only a hosted service has a ``key_variable``. ``start`` and
    ``fetch`` are the remedies for a missing server and a missing model. ``settings`` go into each
    request. With ``dialect_by_name``, ``dialect`` is for models of no known family.
    A ``single_turn`` model picks calls and never sees their results.
    """

    backend: str
    base_url: str = ""
    key_variable: str = ""
    model: str = ""
    start: str = "Start the server"
    fetch: str = "Check the name of the model"
    max_tokens: int | None = None
    max_tokens_field: str = "max_tokens"
    settings: Mapping[str, Any] = field(default_factory=dict)
    harness: bool = False
    dialect: str = "openai"
    dialect_by_name: bool = False
    single_turn: bool = False


@cache
def presets() -> Mapping[str, Preset]:
    """Every preset, by the name of its provider."""
    text = files(__package__).joinpath("presets.toml").read_text(encoding="utf-8")
    return {name: Preset(**table) for name, table in tomllib.loads(text).items()}
