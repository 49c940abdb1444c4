"""The POST that carries a model's requests has the same guard and limits as any other request."""

from functools import partial

import anyio
import pytest

from lmm_agent.net.client import Failure, FetchError, HttpClient


def post(server, **settings):
    headers = {"Authorization": f"Bearer {server.key}"}
    send = partial(HttpClient(**settings).post, headers=headers)
    return anyio.run(send, f"{server.url}/chat/completions", b'{"model": "m", "messages": []}')


def test_a_private_address_must_be_allowed(server):
    with pytest.raises(FetchError, match="private address") as caught:
        post(server)
    assert (caught.value.failure, server.requests) == (Failure.REJECTED, [])


def test_a_reply_past_the_limit_is_refused(server):
    with pytest.raises(FetchError, match="too large"):
        post(server.says("word " * 100), allow_private=True, max_bytes=100)


def test_a_dripping_reply_meets_the_deadline(server):
    def drip(handler):
        handler.send(200, b"", {"Content-Length": 10_000})
        while not server.closing.wait(0.01):
            handler.wfile.write(b" ")

    with pytest.raises(FetchError, match="the whole request") as caught:
        post(server.does(drip), allow_private=True, total_timeout=0.2)
    assert caught.value.failure is Failure.INTERRUPTED
