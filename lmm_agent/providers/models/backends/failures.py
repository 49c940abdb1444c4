"""What a server's failure means: whether to try again, and what to tell the user."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.reply import ModelError

MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading a reply raises if it is not the JSON that the protocol describes."""

_PASSING = frozenset({408, 409, 429, 500, 502, 503, 504, 520, 522, 524, 529})
_MAX_QUOTED_CHARS = 400


def rejection(
    config: ModelConfig,
    status: int,
    said: str,
    headers: Mapping[str, str],
    *,
    is_final: bool = False,
) -> ModelError:
    """The error for an HTTP status. ``said`` is the server's own explanation."""
    if key := config.key():
        said = said.replace(key, "***")
    # A 401 often quotes part of the key, and AWS quotes the signed headers after its first line.
    lines = [] if status == HTTPStatus.UNAUTHORIZED else said.strip().splitlines()
    quote = f": {lines[0][:_MAX_QUOTED_CHARS].rstrip('.')}" if lines else ""
    message = f"{config} replied with HTTP {status}{quote}.{_remedy(config, status)}"
    is_passing = status in _PASSING and not is_final
    return ModelError(message, str(status), _retry_after(headers) if is_passing else None)


def unreachable(config: ModelConfig, where: str) -> ModelError:
    """A hosted service may be back in a moment. A local server that is not running will not."""
    preset = config.preset
    is_hosted = not config.base_url and (preset.key_variable or preset.backend == "bedrock")
    remedy = "Check the connection" if is_hosted else preset.start.format(model=config.model)
    message = f"Cannot reach {config} at {where}. {remedy}, or give another base_url."
    return ModelError(message, "unreachable", 0.0 if is_hosted else None)


def interruption(config: ModelConfig, reason: str) -> ModelError:
    return ModelError(f"{config} did not reply: {reason}.", "interrupted", 0.0)


def misshapen(config: ModelConfig) -> ModelError:
    message = f"{config} sent a reply that is empty, cut off or in another protocol."
    return ModelError(message, "misshapen", 0.0)


def overflow(config: ModelConfig, window: int) -> ModelError:
    message = (
        f"The prompt and its reply do not fit the {window:,} tokens that {config} takes. "
        "Shorten the request, set a budget with context, or give the model a larger window."
    )
    return ModelError(message, "context")


def key_remedy(config: ModelConfig) -> str:
    variable = config.preset.key_variable
    return f"Set {variable}, or pass api_key." if variable else "Pass a valid api_key."


def _remedy(config: ModelConfig, status: int) -> str:
    if status == HTTPStatus.UNAUTHORIZED:
        return f" The key is missing or wrong. {key_remedy(config)}"
    if status == HTTPStatus.NOT_FOUND:
        return f" {config.preset.fetch.format(model=config.model)}, or check base_url."
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return " Redirects are not followed, so give the final address as base_url."
    return ""


def _retry_after(headers: Mapping[str, str]) -> float:
    """``Retry-After`` holds seconds or a date."""
    given = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(given))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(given) - datetime.now(UTC)).total_seconds())
    return 0.0
