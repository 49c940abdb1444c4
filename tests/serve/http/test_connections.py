"""Connections that do nothing are closed, and do not keep others out."""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import httpx
import pytest

SERVER = """
import resource, sys, time
from lmm_agent import auto, http_app
from lmm_agent.serve.http import connections, server

@auto
def sleeper(me, task):
    time.sleep(1)
    return "awake"

connections.IDLE_SECONDS = float(sys.argv[1])
resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
listener, app = server.listen("127.0.0.1", 0, token=None), http_app(sleeper())
print(listener.getsockname()[1], flush=True)
server.run(app, listener)
"""
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


@contextmanager
def running(idle_seconds):
    command = [sys.executable, "-c", SERVER, str(idle_seconds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


@pytest.fixture(scope="module")
def impatient():
    with running(0.3) as port:
        yield port


def ask(port):
    url = f"http://127.0.0.1:{port}/ask"
    return httpx.post(url, json={"question": "Sleep."}, trust_env=False, timeout=60).json()["value"]


@pytest.mark.parametrize("sent", [b"", b"GET /hea", HEALTH + b"GET /health HTTP/1.1\r\nHo"])
def test_a_connection_without_a_whole_request_is_closed(impatient, sent):
    with socket.create_connection(("127.0.0.1", impatient), timeout=30) as client:
        client.sendall(sent)
        with suppress(ConnectionResetError):
            while client.recv(4096):
                pass
        assert client.recv(1) == b""


def test_dripping_headers_do_not_keep_a_connection_open(impatient):
    def drip(client):
        for _ in range(600):
            client.sendall(b"x")
            with suppress(TimeoutError):
                client.recv(1)

    with socket.create_connection(("127.0.0.1", impatient), timeout=0.05) as client:
        client.sendall(b"GET /health HTTP/1.1\r\nName: ")
        with pytest.raises(ConnectionError):
            drip(client)


def test_a_slow_answer_is_not_idleness(impatient):
    assert ask(impatient) == "awake"


def test_more_idle_connections_than_descriptors_leave_it_serving():
    with running(600) as port, ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(socket.create_connection(("127.0.0.1", port)))
        assert ask(port) == "awake"
