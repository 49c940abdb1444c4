"""A real server process, asked through RemoteAgent and through plain HTTP."""

import pickle
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import cbor2
import httpx
import pytest

from lmm_agent import AutoAgent, LmmAgent, LmmError, RemoteAgent, RemoteError
from lmm_agent.agents.script import load_script
from lmm_agent.serve.http.server import listen

HOURS = "When does the library open on Saturdays?"


def remote(server, **options):
    return RemoteAgent(server.url, **{"token": server.token, **options})


def post(server, route="/ask", headers=None, **body):
    headers = {"authorization": f"Bearer {server.token}", **(headers or {})}
    return httpx.post(server.url + route, headers=headers, trust_env=False, **body)


def assert_still_serving(server):
    assert "10 am" in remote(server).ask_sync(HOURS).value


@pytest.mark.parametrize(
    "question",
    [HOURS, "name and joined of members", "book the blue room for 6 people", "Who is Godot?"],
)
def test_remote_and_local_answers_are_equal(server, question):
    here = load_script(server.folder / "agents.py").agents[0].ask_sync(question)
    there = remote(server).ask_sync(question)
    assert there.to_dict() == here.to_dict()
    assert (there.value, there.evidence) == (here.value, here.evidence)
    assert there.table is None or there.table.rows == list(here.table.rows)
    assert post(server, json={"question": question}).json() == here.to_dict()


def test_the_closest_passages_arrive_with_their_anchors(server):
    answer = remote(server, agent="Worker").ask_sync("nearly")
    assert (answer.answered, answer.evidence) == (False, ())
    assert [passage.location for passage in answer.related] == ["guide.html#loans"]
    assert post(server, json={"question": "nearly", "agent": "Worker"}).json() == answer.to_dict()


def test_health_needs_no_token_and_the_listing_does(server):
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        assert client.get("/health").json() == {"status": "ok"}
        assert client.get("/agents").status_code == 401
        listed = client.get("/agents", headers={"authorization": f"Bearer {server.token}"}).json()
    assert [agent["persona"] for agent in listed] == ["Clerk", "Worker"]


@pytest.mark.parametrize("token", [None, "wrong"])
def test_a_missing_or_wrong_token_is_turned_away(server, token):
    with pytest.raises(RemoteError, match="token") as caught:
        remote(server, token=token).ask_sync(HOURS)
    assert (caught.value.kind, caught.value.status) == ("status", 401)
    assert_still_serving(server)


JSON, CBOR = {"content-type": "application/json"}, {"content-type": "application/cbor"}


@pytest.mark.parametrize(
    ("route", "headers", "body", "status"),
    [
        ("/ask", JSON, b" " * (5 << 20), 413),
        ("/ask", JSON, b"{", 400),
        ("/ask", JSON, b"[" * 100_000, 400),
        ("/ask", JSON, b'{"question": 3}', 400),
        ("/ask", JSON, b'{"question": "x", "caller": ""}', 400),
        ("/ask", JSON, b'{"question": "x", "resources": [3]}', 400),
        ("/ask", JSON, b'{"question": "x", "agent": "Clark"}', 404),
        ("/ask", JSON | {"x-caller-key": "me"}, b'{"question": "x"}', 400),
        ("/ask", JSON | {"origin": "https://example.org"}, b'{"question": "x"}', 403),
        ("/ask", {"content-type": "text/plain"}, b'{"question": "x"}', 415),
        ("/rpc", CBOR, b"\xff\x00", 400),
        ("/rpc", CBOR, b"\x81" * 100_000, 400),
        ("/rpc", CBOR, bytes.fromhex("d81c81d81d00"), 400),  # a list that holds itself
        ("/rpc", CBOR, pickle.dumps({"method": "ask"}), 400),
    ],
    ids=lambda value: value if isinstance(value, str | int) else "",
)
def test_a_bad_request_gets_its_reason_and_leaves_it_serving(server, route, headers, body, status):
    reply = post(server, route, headers, content=body)
    assert (reply.status_code, bool(reply.json()["error"])) == (status, True)
    assert_still_serving(server)


def test_a_client_that_disconnects_leaves_it_serving(server):
    head = f"POST /ask HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as client:
        client.sendall(
            f"{head}Content-Type: application/json\r\nContent-Length: 99\r\n\r\n{{".encode()
        )
    assert_still_serving(server)


def test_the_envelope_holds_ok_or_err(server):
    def call(method):
        body = cbor2.dumps({"method": method, "params": cbor2.dumps(None)})
        return cbor2.loads(post(server, "/rpc", CBOR, content=body).content)

    assert cbor2.loads(call("agents")["Ok"])[0]["persona"] == "Clerk"
    assert "methods" in call("shell")["Err"]


def test_callers_do_not_see_each_others_facts(server):
    ada, bo = remote(server), remote(server)
    assert ada.ask_sync("remember that my desk is B12").answered
    assert not bo.ask_sync("where is my desk?").answered
    assert "B12" in remote(server, caller_key=ada.caller_key).ask_sync("where is my desk?").text
    relay = LmmAgent(tools=[ada])
    assert "B12" not in relay.ask_sync('ask remote agent "where is my desk?"', caller="eve").text


def test_callers_do_not_share_a_conversation(server):
    ada, bo = remote(server), remote(server)
    talk = ada.conversation()
    assert not ada.ask_sync("book the blue room", conversation=talk).answered
    assert not bo.ask_sync("6", conversation=talk).answered
    assert ada.ask_sync("6", conversation=talk).value["party"][0] == 6


def test_a_remote_failure_is_not_repeated_by_a_pool_and_keeps_its_secret(server):
    (outcome,) = AutoAgent([remote(server, agent="Worker")], max_tries=3).run_sync("fail").outcomes
    assert (outcome.tries, outcome.error.kind) == (1, "remote")
    assert "vault" not in str(outcome.error)
    assert (server.folder / "started").read_text().count("fail") == 1


def test_sigterm_finishes_the_running_request_and_no_token_means_localhost_only(serving):
    with serving(token="") as server, ThreadPoolExecutor(1) as pool:
        rebound = httpx.get(f"{server.url}/agents", headers={"host": "a.example"}, trust_env=False)
        assert rebound.status_code == 403
        asking = pool.submit(remote(server, agent="Worker").ask_sync, "slow")
        while not ((server.folder / "started").exists() or asking.done()):
            time.sleep(0.01)
        server.process.terminate()
        assert asking.result().value == "SLOW"
        assert server.process.wait(30) == 0
        with pytest.raises(RemoteError) as caught:
            remote(server).ask_sync(HOURS)
    assert (caught.value.kind, caught.value.repeatable) == ("connection", True)


def test_another_address_needs_a_token():
    with pytest.raises(LmmError, match="LMM_AGENT_TOKEN"):
        listen("0.0.0.0", 0, token=None)
