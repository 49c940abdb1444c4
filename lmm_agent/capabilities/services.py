"""What one agent keeps for its tools. Nothing is opened or written before it is used."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from lmm_agent.capabilities.secret import SECRET_BYTES, check_secret, secret_of
from lmm_agent.core.extras import require_extra
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from lmm_agent.capabilities.cache import Cache
    from lmm_agent.capabilities.keys import Keys
    from lmm_agent.capabilities.store import Store

_State = tuple[str, Home | None, Database, bytes | None]


class ToolServices:
    """Hands each tool its own store, cache and keys. A pickle leaves the caches out."""

    __slots__ = ("_caches", "_database", "_home", "_persona", "_secret")

    def __init__(
        self, persona: str, home: str | os.PathLike[str] | None, secret: bytes | None = None
    ) -> None:
        place = None if home is None else Home.at(home)
        check_secret(secret)
        if secret is None and place is None:
            secret = os.urandom(
                SECRET_BYTES
            )  # now, so that every copy of the agent has the same keys
        self.__setstate__((persona, place, Database(place), secret))

    def store(self, tool: str) -> Store:
        from lmm_agent.capabilities.store import Store

        return Store(self._database, self._namespace(tool))

    def cache(self, tool: str) -> Cache:
        from lmm_agent.capabilities.cache import Cache

        namespace = self._namespace(tool)
        return self._caches.get(namespace) or self._caches.setdefault(namespace, Cache())

    def keys(self, tool: str) -> Keys:
        require_extra("keys", "coincurve", "cryptography", needed_by="context.keys")
        from lmm_agent.capabilities.keys import Keys

        secret = self._secret
        if secret is None:
            assert self._home is not None
            secret = secret_of(self._home)
        return Keys(secret, self._namespace(tool))

    def close(self) -> None:
        """Let go of the home's database until the next use."""
        self._database.close()

    def __getstate__(self) -> _State:
        return self._persona, self._home, self._database, self._secret

    def __setstate__(self, state: _State) -> None:
        self._persona, self._home, self._database, self._secret = state
        self._caches: dict[str, Cache] = {}

    def _namespace(self, tool: str) -> str:
        """JSON, so that no persona can be spelt to reach another's tools. Names ignore case."""
        return json.dumps([self._persona, tool.lower()])
