import asyncio
import hashlib
import re
import threading
from base64 import b64decode, b64encode, urlsafe_b64decode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from lmm_agent.capabilities.http import Http
from lmm_agent.capabilities.keys import EcdsaKey, Ed25519Key
from lmm_agent.capabilities.signatures import content_digest, signature_headers
from lmm_agent.core.errors import NetworkError, UsageError

# test-key-ed25519, which RFC 9421 (Backman, Richer and Sporny) publishes in its appendix B.1.4.
KEY = Ed25519Key(urlsafe_b64decode("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU="))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append((self.command, self.path, self.headers, body))
        self.send_response_only(204)
        self.end_headers()

    def do_POST(self):
        self.do_GET()


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_the_vectors_of_rfc_9421_appendix_b_2_6_and_rfc_9530():
    covered = {
        "date": "Tue, 20 Apr 2021 02:07:55 GMT",
        "@method": "POST",
        "@path": "/foo",
        "@authority": "example.com",
        "content-type": "application/json",
        "content-length": "18",
    }
    headers = signature_headers(KEY, covered, ';created=1618884473;keyid="test-key-ed25519"')
    assert headers["signature"] == (
        "sig1=:wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4"
        "A0w6vuQv5lIp5WPpBKRCw==:"
    )
    digest = content_digest(b'{"hello": "world"}\n')
    assert digest == "sha-256=:RK/0qy18MlBSVnWgjwz6lZEWjP/lF5HF9bvEF8FabDg=:"


def test_a_server_can_check_a_signature_from_what_it_receives(server):
    http, url = Http().using(allow_private=True), f"{server.url}/café?q=a b#part"
    http.get_sync(url, sign=KEY)
    asyncio.run(http.get(url, sign=KEY))
    http.post_sync(url, b"", sign=KEY)
    assert asyncio.run(http.post(url, b"pay 5", sign=KEY)).status == 204
    assert len({headers["signature"] for _, _, headers, _ in server.seen}) == 4
    for method, path, headers, body in server.seen:
        parameters = headers["signature-input"].removeprefix("sig1=")
        lines = [f'"@method": {method}', f'"@target-uri": http://{headers["host"]}{path}']
        if method == "POST":
            digest = f"sha-256=:{b64encode(hashlib.sha256(body).digest()).decode()}:"
            assert headers["content-digest"] == digest
            lines.append(f'"content-digest": {digest}')
        base = "\n".join([*lines, f'"@signature-params": {parameters}'])
        public = urlsafe_b64decode(re.search('keyid="(.*?)"', parameters)[1] + "=")
        signature = b64decode(headers["signature"].split(":")[1])
        Ed25519PublicKey.from_public_bytes(public).verify(signature, base.encode())


def test_the_guard_is_on_and_signing_is_off_by_default(server):
    with pytest.raises(NetworkError):
        Http().get_sync(server.url)
    with pytest.raises(NetworkError):
        Http().post_sync(server.url, b"")
    with pytest.raises(UsageError, match="Ed25519"):
        Http().get_sync(server.url, sign=EcdsaKey(bytes(range(32))))
    Http().using(allow_private=True).get_sync(server.url)
    assert ["signature" in headers for _, _, headers, _ in server.seen] == [False]
