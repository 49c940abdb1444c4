"""The app inside a user's own, and the formats."""

import anyio
import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.applications import Starlette
from starlette.routing import Mount

from lmm_agent import Answer, LmmAgent, LmmError, RemoteAgent, RemoteError, http_app
from lmm_agent.net.client import Response
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.answers import answer_from_data, answer_to_data


class Stuck:
    persona = "Stuck"

    async def ask(self, question):
        await anyio.sleep_forever()


def statuses(app, times=1, peer="127.0.0.1"):
    found = []

    async def ask():
        own = Starlette(routes=[Mount("/agent", app)])
        transport = httpx.ASGITransport(own, client=(peer, 1))
        async with httpx.AsyncClient(transport=transport) as client:
            reply = await client.post("http://localhost/agent/ask", json={"question": "2 + 2"})
        found.append(reply.status_code)

    async def main():
        async with anyio.create_task_group() as group:
            for _ in range(times):
                group.start_soon(ask)

    anyio.run(main)
    return found


def test_it_can_be_mounted_and_without_a_token_serves_only_this_machine():
    assert statuses(http_app(LmmAgent())) == [200]
    assert statuses(http_app(LmmAgent()), peer="192.0.2.7") == [403]


def test_a_full_server_refuses_at_once_and_a_slow_request_is_ended():
    assert statuses(http_app(Stuck(), concurrency=1, timeout=0.2), times=2) == [429, 504]


scalars = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(), st.binary(),
    st.dates(), st.datetimes(), st.times(), st.timedeltas(), st.fractions(),
    st.decimals(allow_nan=False),
)  # fmt: skip
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.sampled_from(["$type", "value", 1]), inner)
    ),
    max_leaves=8,
)


@given(values)
def test_a_value_comes_back_as_it_was(value):
    sent = wire.write_cbor(answer_to_data(Answer(answered=True, text="", value=value)))
    back = answer_from_data(wire.read_cbor(sent)).value
    assert (back, type(back)) == (value, type(value))


@given(st.binary(max_size=40))
def test_any_bytes_give_a_call_or_a_clear_error(body):
    for data in (body, wire.write_cbor({"method": "ask", "params": body})):
        try:
            _, arguments = wire.read_call(data)
        except LmmError:
            continue
        assert isinstance(arguments, list)


@pytest.mark.parametrize("body", [b"<html>", wire.write_cbor({"Ok": wire.write_cbor({"a": 1})})])
def test_a_reply_that_makes_no_sense_is_a_decoding_error(monkeypatch, body):
    async def post(self, url, content, *, headers):
        return Response(url=url, status=200, headers={}, content=body)

    monkeypatch.setattr("lmm_agent.net.client.HttpClient.post", post)
    with pytest.raises(RemoteError) as caught:
        RemoteAgent("http://localhost", token="hush").ask_sync("hello")
    assert (caught.value.kind, caught.value.repeatable) == ("decoding", False)
