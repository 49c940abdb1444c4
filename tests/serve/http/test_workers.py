"""``serve --http --workers 2``, as real processes on one home."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")

HANDBOOK = Path(__file__).parents[3] / "examples" / "handbook"
COMMAND = [sys.executable, "-m", "lmm_agent", "serve", "--http", "--port", "0", "--workers", "2"]
KEY = {"x-caller-key": "a-key-of-sixteen-or-more"}
SCRIPT = '''
import os
from lmm_agent import LmmAgent, tool

@tool(read_only=True)
def process_id() -> int:
    """Get the process id."""
    return os.getpid()

@tool(confirm=True)
def post_parcel(city: str) -> str:
    """Post a parcel to a city."""
    with open("posted", "a") as log:
        print(city, file=log)
    return f"Posted to {city}."

clerk = LmmAgent("Clerk", tools=[process_id, post_parcel], home="home")
'''


@contextmanager
def serving(folder, *arguments):
    options = {"cwd": folder, "text": True, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([*COMMAND, *arguments], **options) as process:
        try:
            url = process.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:"), url
            yield process, url
        finally:
            process.kill()


def ask(client, question, **fields):
    return client.post("/ask", json={"question": question, **fields}, headers=KEY).json()


def connect(url):
    return httpx.Client(base_url=url, trust_env=False, timeout=100)


def worker_of(client):
    return ask(client, "get the process id")["value"]


def both_workers(url):
    """Their process ids, once two are serving."""
    seen, deadline = set(), time.monotonic() + 100
    while len(seen) < 2 and time.monotonic() < deadline:
        with connect(url) as client, suppress(httpx.TransportError):
            seen.add(worker_of(client))
    return seen


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    (folder / "agents.py").write_text(SCRIPT)
    with serving(folder, "agents.py") as (_, url):
        yield folder, url


def turns(url, say, *texts):
    """Each text goes to another worker than the one before it."""
    replies, last = [], None
    while len(replies) < len(texts):
        with connect(url) as client:
            if (worker := worker_of(client)) != last:
                replies.append(say(client, texts[len(replies)]))
                last = worker
    return replies


def test_a_burst_of_kept_connections_is_shared_evenly(served):
    url = httpx.URL(served[1])
    with ExitStack() as stack:
        burst = [HTTPConnection(url.host, url.port, timeout=100) for _ in range(40)]
        for connection in burst:
            stack.enter_context(closing(connection)).connect()
        for connection in burst:
            body = json.dumps({"question": "get the process id"})
            connection.request("POST", "/ask", body, {"content-type": "application/json"})
        shares = Counter(json.load(connection.getresponse())["value"] for connection in burst)
    assert len(shares) == 2
    assert min(shares.values()) >= 19


def test_a_second_server_cannot_share_the_port(served):
    folder, url = served
    command = [*COMMAND, "agents.py", "--port", str(httpx.URL(url).port)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=100)
    assert (done.returncode, "Cannot listen" in done.stderr) == (2, True)


def test_a_conversation_goes_on_at_another_worker(served):
    folder, url = served
    texts = "What is 6 * 7?", "double that", "post a parcel to Oslo", "yes", "yes"
    answers = turns(url, lambda client, text: ask(client, text, conversation="mine"), *texts)
    assert [answers[1]["value"], answers[3]["value"]] == [84, "Posted to Oslo."]
    assert (folder / "posted").read_text().count("Oslo") == 1


def test_an_openai_chat_goes_on_at_another_worker_and_acts_once(served):
    folder, url = served
    history = []

    def say(client, text):
        if text == "again":
            del history[-2:]
        history.append({"role": "user", "content": "yes" if text == "again" else text})
        reply = client.post("/v1/chat/completions", json={"model": "Clerk", "messages": history})
        history.append(reply.json()["choices"][0]["message"])
        return history[-1]["content"]

    texts = "What is 6 * 7?", "double that", "post a parcel to Rome", "yes", "again"
    replies = turns(url, say, *texts)
    assert "84" in replies[1]
    assert replies[3] == "Posted to Rome."
    assert (folder / "posted").read_text().count("Rome") == 1


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_worker_that_ends_is_replaced(served, name):
    gone, kept = both_workers(served[1])
    os.kill(gone, signal.Signals[name])
    while gone in (after := both_workers(served[1])):
        pass
    assert len(after) == 2
    assert kept in after


@pytest.mark.parametrize(
    ("send", "name", "status"),
    [("kill", "SIGTERM", 0), ("kill", "SIGKILL", -9), ("killpg", "SIGINT", 130)],
)
def test_no_worker_outlives_the_command(tmp_path, send, name, status):
    with serving(tmp_path, HANDBOOK, "--home", "home") as (process, url):
        with connect(url) as client:
            assert "three weeks" in ask(client, "How long does a loan last?")["text"]
        getattr(os, send)(process.pid, signal.Signals[name])
        assert not process.stderr.read().strip()  # which ends when the last worker has
        assert process.wait() == status
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", httpx.URL(url).port))


@pytest.mark.parametrize(
    ("path", "message"),
    [(HANDBOOK, "needs a --home"), ("homeless.py", "Clerk has no home"), ("no.py", "Cannot read")],
)
def test_workers_that_cannot_start_give_one_message(tmp_path, path, message):
    (tmp_path / "homeless.py").write_text(SCRIPT.replace(', home="home"', ""))
    done = subprocess.run([*COMMAND, path], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count(message)) == (2, 1)
    assert "Traceback" not in done.stderr
