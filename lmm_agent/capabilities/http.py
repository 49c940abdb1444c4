"""The one guarded client, as a tool uses it: from async or plain code, and signed if it wishes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio

from lmm_agent.net.client import HttpClient, Response

if TYPE_CHECKING:
    from lmm_agent.capabilities.keys import Ed25519Key

_Headers = Mapping[str, str] | None


@dataclass(frozen=True, slots=True)
class Http:
    """Requests give a response, whatever its status, or raise ``FetchError``."""

    client: HttpClient = field(default_factory=HttpClient)

    def using(self, **settings: Any) -> Http:
        """The same with other settings of ``HttpClient``, such as ``timeout``."""
        return Http(replace(self.client, **settings))

    async def get(
        self, url: str, *, headers: _Headers = None, sign: Ed25519Key | None = None
    ) -> Response:
        """Fetch a URL, following redirects. A signature holds for the first URL only."""
        fetch = partial(self.get_sync, url, headers=headers, sign=sign)
        return await anyio.to_thread.run_sync(fetch, abandon_on_cancel=True)

    def get_sync(
        self, url: str, *, headers: _Headers = None, sign: Ed25519Key | None = None
    ) -> Response:
        """``get`` for a plain ``def``."""
        return self.client.get(url, headers=_headers(headers, sign, "GET", url, None))

    async def post(
        self, url: str, content: bytes, *, headers: _Headers = None, sign: Ed25519Key | None = None
    ) -> Response:
        """Send a body, once. A redirect is returned and not followed."""
        sent = _headers(headers, sign, "POST", url, content)
        return await self.client.post(url, content, headers=sent)

    def post_sync(
        self, url: str, content: bytes, *, headers: _Headers = None, sign: Ed25519Key | None = None
    ) -> Response:
        """``post`` for a plain ``def``."""
        return anyio.run(partial(self.post, url, content, headers=headers, sign=sign))


def _headers(
    given: _Headers, key: Ed25519Key | None, method: str, url: str, content: bytes | None
) -> _Headers:
    if key is None:
        return given
    from lmm_agent.capabilities.signatures import signed_headers

    own = {name.lower(): value for name, value in (given or {}).items()}
    return own | signed_headers(key, method, url, content)
