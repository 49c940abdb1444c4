"""A URL that takes JSON and gives JSON, through the guarded client."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Any, TypeVar

from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MEBIBYTE
from lmm_agent.core.supervision import TextSink
from lmm_agent.net.client import Failure, FetchError, HttpClient, Response
from lmm_agent.providers.models.backends import failures
from lmm_agent.providers.models.backends.folding import Fold
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.reply import ModelError

T = TypeVar("T")

MAX_REPLY_BYTES = 16 * MEBIBYTE
MAX_STREAM_BYTES = 128 * MEBIBYTE  # each word comes in an envelope of its own

_STATUS_OF_CODE = {  # in a response that failed after its 200
    **{"server_error": 500, "api_error": 500, "overloaded_error": 529},
    **{"rate_limit_exceeded": 429, "rate_limit_error": 429},
}


class Endpoint:
    """``path`` under the configured base URL. With a ``fold``, it can stream."""

    def __init__(
        self, config: ModelConfig, path: str, fold: Callable[[], Fold] | None = None
    ) -> None:
        if not config.key() and config.preset.key_variable and not config.base_url:
            raise UsageError(f"{config.provider} needs a key. {failures.key_remedy(config)}")
        base, mark, query = (config.base_url or config.preset.base_url).partition("?")
        base = base.rstrip("/")
        if path.startswith(("/v1/", "/api/")):  # people write the base both with and without it
            base = base.removesuffix("/v1")
        if path.startswith("/api/"):
            base = base.removesuffix("/api")
        self._url = f"{base}{path}{mark}{query}"
        self._config, self._fold = config, fold
        self._client = HttpClient(
            allow_private=True,
            timeout=config.timeout,
            total_timeout=config.timeout,
            max_bytes=MAX_REPLY_BYTES,
        )

    async def ask(
        self,
        body: Mapping[str, Any],
        headers: Mapping[str, str],
        read: Callable[[Any], T],
        live: TextSink | None = None,
    ) -> T:
        """Post ``body``, and ``read`` the JSON that comes back, streamed if there is ``live``."""
        sent = {"Content-Type": "application/json", "Accept": "application/json", **headers}
        try:
            if live and self._fold:
                await live.retract()
                response, data = await self._stream(body, sent, self._fold(), live)
            else:
                content = json.dumps(body).encode()
                response = await self._client.post(self._url, content, headers=sent)
                data = _parsed(response.content)
        except FetchError as error:
            raise self._failure(error) from None
        if response.status != HTTPStatus.OK or (isinstance(data, dict) and data.get("error")):
            raise self._rejection(response, data)
        try:
            return read(data)
        except failures.MISSHAPEN:
            raise failures.misshapen(self._config) from None

    async def _stream(
        self, body: Mapping[str, Any], headers: Mapping[str, str], fold: Fold, live: TextSink
    ) -> tuple[Response, Any]:
        errors: list[Any] = []

        async def take(text: str) -> None:
            if text.strip() in ("", "[DONE]") or errors:
                return
            if isinstance(event := _parsed(text), dict) and event.get("error"):
                errors.append(event)
                return
            try:
                words = fold.add(event)
            except failures.MISSHAPEN:
                raise failures.misshapen(self._config) from None
            await live.write(words)

        client = replace(self._client, max_bytes=MAX_STREAM_BYTES)
        content = json.dumps({**body, "stream": True}).encode()
        response = await client.post(self._url, content, headers=headers, on_event=take)
        if response.content or response.status != HTTPStatus.OK:  # it did not stream
            return response, _parsed(response.content)
        return response, errors[0] if errors else fold.whole()

    def _failure(self, error: FetchError) -> ModelError:
        if error.failure is Failure.UNREACHABLE:
            return failures.unreachable(self._config, f"{error.url}: {error.reason}")
        if error.failure is Failure.INTERRUPTED:
            return failures.interruption(self._config, error.reason)
        return ModelError(f"Cannot ask {self._config} at {error.url}: {error.reason}.", "rejected")

    def _rejection(self, response: Response, data: Any) -> ModelError:
        error = data.get("error") or data.get("detail") or data if isinstance(data, dict) else ""
        details = error if isinstance(error, dict) else {"message": error}
        status, code = response.status, details.get("code") or details.get("type")
        if status == HTTPStatus.OK and isinstance(code, int):  # a gateway had already sent its 200
            status = code
        elif status == HTTPStatus.OK and isinstance(code, str):
            status = _STATUS_OF_CODE.get(code, status)
        return failures.rejection(
            self._config,
            status,
            str(details.get("message", "")),
            response.headers,
            is_final=code == "insufficient_quota",  # a 429 that no wait cures
        )


def _parsed(content: str | bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def bearer(config: ModelConfig) -> dict[str, str]:
    """The header that carries the key, if there is one."""
    return {"Authorization": f"Bearer {key}"} if (key := config.key()) else {}
