"""Query and update calls to canisters on the Internet Computer, through the guarded client."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha224
from http import HTTPStatus
from typing import Any

import anyio
import cbor2
from cryptography.exceptions import InvalidSignature
from icp_agent.agent import to_request_id
from icp_candid.candid import decode, encode
from icp_certificate.certificate import IC_ROOT_KEY
from icp_principal import Principal

from lmm_agent.capabilities.certificates import check_query, verified
from lmm_agent.capabilities.keys import Ed25519Key
from lmm_agent.core.errors import CanisterError, UsageError
from lmm_agent.core.limits import MEBIBYTE
from lmm_agent.net.client import Failure, FetchError, HttpClient, Response

MAX_REPLY_BYTES = 16 * MEBIBYTE

Argument = tuple[Any, Any]
"""A Candid type from ``icp_core.Types``, and a value."""

_ED25519_DER = bytes.fromhex("302a300506032b6570032100")
_EXPIRY_NS = 180 * 10**9
_POLL_SECONDS = 0.5
_MAY_HAVE_RUN = " The call may have had its effect."
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RuntimeError, cbor2.CBORError)


@dataclass(frozen=True, slots=True)
class Icp:
    """Calls are signed with ``key``. Each gives the method's value, or raises ``CanisterError``.

    ``root_key``, in DER, is the network's. It is never fetched, since whoever could forge a reply
    could forge that too. ``timeout`` is the seconds for a whole call.
    """

    key: Ed25519Key
    url: str = "https://icp-api.io"
    root_key: bytes = field(default=IC_ROOT_KEY, repr=False)
    verify: bool = True
    allow_private: bool = False
    timeout: float = 60.0

    def using(self, **settings: Any) -> Icp:
        """The same with other settings."""
        return replace(self, **settings)

    @property
    def principal(self) -> str:
        """Who a canister sees as the caller."""
        return str(Principal(_self_authenticating(_ED25519_DER + self.key.public_key)).to_str())

    async def query(self, canister: str, method: str, *given: Argument, returns: Any = None) -> Any:
        """Read from one node, whose signature is checked. ``returns`` is a type, or a list."""
        target, asked = _asking(canister, method, given)
        with self._failing(f"{method} of {canister}"):
            request_id, response = await self._post("v3", target, "query", asked)
            said = cbor2.loads(response.content)
            if self.verify:
                subnets = await self._read_state(target, [b"subnet"])
                check_query(said, request_id, target, subnets, _self_authenticating(self.root_key))
            if said["status"] != "replied":
                raise _RejectedError(said["reject_message"])
            return _decoded(said["reply"]["arg"], returns)

    async def update(
        self, canister: str, method: str, *given: Argument, returns: Any = None
    ) -> Any:
        """Send a call once, and wait for its certified result."""
        target, asked = _asking(canister, method, given)
        with self._failing(f"{method} of {canister}", _MAY_HAVE_RUN):
            asked["nonce"] = os.urandom(16)  # or two equal calls could be taken for one
            request_id, response = await self._post("v4", target, "call", asked)
            path, state = [b"request_status", request_id], None
            if response.status == HTTPStatus.OK:
                said = cbor2.loads(response.content)
                if said["status"] != "replied":  # nothing certifies this rejection
                    raise ValueError(f"a node says that it was rejected: {said['reject_message']}")
                state = self._verified(said, target)
            while (status := state and state.lookup([*path, b"status"])) != b"replied":
                if state and status == b"rejected":
                    raise _RejectedError(state.lookup_reject_message(request_id))
                if status == b"done":
                    raise ValueError("its result is no longer kept")
                await anyio.sleep(_POLL_SECONDS if state else 0)
                state = await self._read_state(target, path)
            return _decoded(state and state.lookup_reply(request_id), returns)

    def query_sync(self, canister: str, method: str, *given: Argument, returns: Any = None) -> Any:
        """``query`` for a plain ``def``."""
        return anyio.run(partial(self.query, canister, method, *given, returns=returns))

    def update_sync(self, canister: str, method: str, *given: Argument, returns: Any = None) -> Any:
        """``update`` for a plain ``def``."""
        return anyio.run(partial(self.update, canister, method, *given, returns=returns))

    async def _read_state(self, canister: bytes, path: list[bytes]) -> Any:
        _, response = await self._post("v3", canister, "read_state", {"paths": [path]})
        return self._verified(cbor2.loads(response.content), canister)

    def _verified(self, said: Mapping[str, Any], canister: bytes) -> Any:
        return verified(said["certificate"], canister, self.root_key if self.verify else None)

    async def _post(
        self, version: str, canister: bytes, kind: str, fields: Mapping[str, Any]
    ) -> tuple[bytes, Response]:
        public_key = _ED25519_DER + self.key.public_key
        content = {**fields, "request_type": kind, "sender": _self_authenticating(public_key)}
        content["ingress_expiry"] = time.time_ns() + _EXPIRY_NS
        request_id = to_request_id(content)
        signature = self.key.sign(b"\x0aic-request" + request_id)
        body = cbor2.dumps(
            {"content": content, "sender_pubkey": public_key, "sender_sig": signature}
        )
        url = f"{self.url.rstrip('/')}/api/{version}/canister/{Principal(canister).to_str()}/{kind}"
        limits = {"timeout": self.timeout, "total_timeout": self.timeout}
        client = HttpClient(allow_private=self.allow_private, max_bytes=MAX_REPLY_BYTES, **limits)  # type: ignore[arg-type]
        try:
            response = await client.post(url, body, headers={"Content-Type": "application/cbor"})
        except FetchError as error:
            if kind != "read_state" and error.failure is Failure.UNREACHABLE:
                raise _RejectedError(error.reason, "could not be sent") from None
            raise
        if response.status not in (HTTPStatus.OK, HTTPStatus.ACCEPTED):
            said = " ".join(response.content[:200].decode(errors="replace").split())
            raise FetchError(response.url, f"it replied with HTTP {response.status}: {said}")
        return request_id, response

    @contextmanager
    def _failing(self, what: str, warning: str = "") -> Iterator[None]:
        try:
            with anyio.fail_after(self.timeout):
                yield
        except _RejectedError as error:
            raise CanisterError(f"{what} {error.verb}: {error.reason}") from None
        except (FetchError, TimeoutError, InvalidSignature, *_MALFORMED) as error:
            match error:
                case FetchError():
                    reason = f"failed: {error.reason}"
                case TimeoutError():
                    reason = f"had no result within {self.timeout:g} seconds"
                case _:
                    reason = f"has no verified result: {str(error) or 'its signature is wrong'}"
            failure = CanisterError(f"{what} {reason}.{warning}")
            failure.repeatable = not warning
            raise failure from None


class _RejectedError(Exception):
    """An outcome that is known."""

    def __init__(self, reason: str, verb: str = "was rejected") -> None:
        self.reason, self.verb = reason, verb


def _asking(
    canister: str, method: str, given: tuple[Argument, ...]
) -> tuple[bytes, dict[str, Any]]:
    try:
        target = Principal.from_str(canister).bytes
    except _MALFORMED:
        raise UsageError(f"{canister!r} is not the id of a canister.") from None
    try:
        arg = encode([{"type": kind, "value": value} for kind, value in given])
    except (OverflowError, *_MALFORMED) as error:
        raise UsageError(f"An argument is a pair such as (Types.Nat, 5): {error}") from None
    return target, {"canister_id": target, "method_name": method, "arg": arg}


def _decoded(reply: Any, returns: Any) -> Any:
    values = [each["value"] for each in decode(reply, returns)]
    return values[0] if len(values) == 1 else tuple(values) or None


def _self_authenticating(der_key: bytes) -> bytes:
    return sha224(der_key).digest() + b"\x02"
