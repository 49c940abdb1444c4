"""Checks that a reply is the Internet Computer's own.

Hash trees and their digests are icp-py-core's. Its verifier is not used, since it needs a binding
that is not on PyPI and trusts no root key but the main network's.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

import cbor2
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from icp_agent.agent import extract_ed25519_pubkey_from_der, to_request_id
from icp_certificate.certificate import IC_BLS_DST, Certificate, extract_der
from pyblst import BlstP1Element, BlstP2Element, final_verify, miller_loop

MAX_SKEW_SECONDS = 300
"""How far the time of a reply may be from this machine's."""

_G2_GENERATOR = bytes.fromhex(
    "93e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e"
    "024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8"
)
_SIGNED_FIELDS = ("status", "reply", "reject_code", "reject_message", "error_code")


def verified(encoded: bytes, canister: bytes, root_key: bytes | None) -> Any:
    """The certificate, if it is recent and the root key vouches for it, or else ``ValueError``.

    Without a ``root_key`` nothing is checked.
    """
    certificate = Certificate(cbor2.loads(encoded))
    if (key := root_key) is None:
        return certificate
    if delegation := certificate.delegation:
        parent, subnet = (
            Certificate(cbor2.loads(delegation["certificate"])),
            delegation["subnet_id"],
        )
        _require(parent.delegation is None, "its delegation is itself delegated")
        _check_signature(parent, key)
        _check_range(parent, subnet, canister)
        key = parent.lookup([b"subnet", subnet, b"public_key"])
    _check_signature(certificate, key)
    _check_time(certificate.lookup_time())
    return certificate


def check_query(
    response: Mapping[str, Any], request_id: bytes, canister: bytes, subnets: Any, root_id: bytes
) -> None:
    """Raise unless nodes of the canister's subnet signed it. ``subnets`` is verified."""
    subnet = subnets.delegation["subnet_id"] if subnets.delegation else root_id
    if not subnets.delegation:
        _check_range(subnets, subnet, canister)
    _require(bool(response.get("signatures")), "no node signed it")
    said = {name: response[name] for name in _SIGNED_FIELDS if response.get(name) is not None}
    if "reply" in said:  # cbor2 may give a frozen map, which the hash would take for a value
        said["reply"] = dict(said["reply"])
    for signed in response["signatures"]:
        key = subnets.lookup([b"subnet", subnet, b"node", signed["identity"], b"public_key"])
        _require(key is not None, "a node of another subnet signed it")
        digest = to_request_id({**said, "timestamp": signed["timestamp"], "request_id": request_id})
        node = Ed25519PublicKey.from_public_bytes(extract_ed25519_pubkey_from_der(key))
        node.verify(signed["signature"], b"\x0bic-response" + digest)
        _check_time(signed["timestamp"])


def _check_signature(certificate: Any, der_key: bytes) -> None:
    signature = BlstP1Element().uncompress(certificate.signature)
    hashed = BlstP1Element().hash_to_group(certificate.signed_message(), IC_BLS_DST)
    generator, key = map(BlstP2Element().uncompress, (_G2_GENERATOR, extract_der(der_key)))
    holds = final_verify(miller_loop(signature, generator), miller_loop(hashed, key))
    _require(holds, "its signature is wrong")


def _check_range(certificate: Any, subnet: bytes, canister: bytes) -> None:
    """A subnet's ranges are in one leaf, or in several shards."""
    paths = [[b"subnet", subnet, b"canister_ranges"]]
    paths += (path for path in certificate.list_paths() if path[:2] == [b"canister_ranges", subnet])
    leaves = filter(None, map(certificate.lookup, paths))
    is_held = any(low <= canister <= high for leaf in leaves for low, high in cbor2.loads(leaf))
    _require(is_held, "the subnet that signed it does not hold the canister")


def _check_time(nanoseconds: int) -> None:
    is_recent = abs(time.time() - nanoseconds / 1e9) <= MAX_SKEW_SECONDS
    _require(is_recent, f"its time is over {MAX_SKEW_SECONDS} seconds from this machine's")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
