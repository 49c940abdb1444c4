"""Headers that sign an HTTP request (RFC 9421) and its body (RFC 9530)."""

from __future__ import annotations

import hashlib
import os
import time
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Mapping

import httpx

from lmm_agent.capabilities.keys import Ed25519Key
from lmm_agent.core.errors import UsageError
from lmm_agent.net.client import FetchError
from lmm_agent.net.redaction import redact_url

_LABEL = "sig1"


def signed_headers(key: Ed25519Key, method: str, url: str, content: bytes | None) -> dict[str, str]:
    """Cover the method, the URL and any body. ``keyid`` is the public key, in URL-safe base64."""
    if not isinstance(key, Ed25519Key):  # RFC 9421 registers no algorithm on secp256k1
        raise UsageError("A request is signed with an Ed25519 key: sign=context.keys.ed25519().")
    covered, headers = {"@method": method, "@target-uri": _target(url)}, {}
    if content is not None:
        covered["content-digest"] = headers["content-digest"] = content_digest(content)
    key_id = urlsafe_b64encode(key.public_key).decode().rstrip("=")
    details = f';created={int(time.time())};nonce="{os.urandom(16).hex()}";keyid="{key_id}"'
    return headers | signature_headers(key, covered, f'{details};alg="ed25519"')


def signature_headers(key: Ed25519Key, covered: Mapping[str, str], details: str) -> dict[str, str]:
    """Sign the components in ``covered``, and the signature's own parameters in ``details``."""
    names = " ".join(f'"{name}"' for name in covered)
    parameters = f"({names}){details}"
    lines = {**covered, "@signature-params": parameters}
    base = "\n".join(f'"{name}": {value}' for name, value in lines.items())
    return {
        "signature-input": f"{_LABEL}={parameters}",
        "signature": f"{_LABEL}=:{b64encode(key.sign(base.encode())).decode()}:",
    }


def content_digest(content: bytes) -> str:
    """The value of a ``Content-Digest`` header."""
    return f"sha-256=:{b64encode(hashlib.sha256(content).digest()).decode()}:"


def _target(url: str) -> str:
    """The URL as the server will see it: escaped, with no credentials and no fragment."""
    try:
        parsed = httpx.URL(url.strip())
    except (httpx.InvalidURL, UnicodeError):
        raise FetchError(redact_url(url), "the URL is not valid") from None
    return f"{parsed.scheme}://{parsed.netloc.decode()}{parsed.raw_path.decode()}"
