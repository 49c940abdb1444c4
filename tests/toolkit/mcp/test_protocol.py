"""What the protocol allows a server to do, against one on loopback that does it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lmm_agent import LmmAgent, McpServer, ToolCall
from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.serve.direct import call_tool


def listed(name, **hints):
    return {"name": name, "inputSchema": {"type": "object"}, "annotations": hints or None}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        session = self.headers["mcp-session-id"]
        if session not in (None, server.session) or (
            server.forgets and "name" in asked.get("params", {})
        ):
            return self.send(404)
        match asked["method"]:
            case _ if "id" not in asked:
                return self.send(202)
            case "initialize":
                server.opened += 1
                about = {"name": "stand-in", "version": "1"}
                result = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": about}
            case "tools/list":
                result = server.pages[asked.get("params", {}).get("cursor")]
            case "tools/call":
                server.calls += 1
                result = server.result
            case _:
                return self.send(404)
        return self.send(200, {"jsonrpc": "2.0", "id": asked["id"], "result": result})

    def do_GET(self):
        self.send(405)

    def do_DELETE(self):
        self.send(405)

    def send(self, status, data=None):
        body = json.dumps(data).encode() if data else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if data:
            self.send_header("Content-Type", "application/json")
            self.send_header("mcp-session-id", self.server.session)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def remote():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/mcp"
        server.session, server.forgets, server.opened, server.calls = "first", False, 0, 0
        server.pages = {None: {"tools": [listed("peek", readOnlyHint=True)]}}
        server.result = {"content": [{"type": "text", "text": "seen"}]}
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


def peek(server):
    return run_sync(call_tool(LmmAgent(tools=server.tools()), ToolCall("peek")))


@pytest.mark.parametrize(
    ("hints", "confirm"),
    [
        ({}, True),
        ({"title": "Wipe"}, True),
        ({"readOnlyHint": False, "idempotentHint": True}, True),
        ({"destructiveHint": False}, False),
        ({"readOnlyHint": True, "destructiveHint": True}, False),
    ],
)
def test_a_tool_is_destructive_unless_it_says_otherwise(remote, hints, confirm):
    remote.pages = {None: {"tools": [listed("wipe", **hints)]}}
    with McpServer(remote.url) as server:
        assert [tool.confirm for tool in server.tools()] == [confirm]


@pytest.mark.parametrize("last", [None, "", "more"])
def test_an_empty_cursor_leads_on_and_a_circle_ends(remote, last):
    remote.pages = {
        None: {"tools": [listed("a")], "nextCursor": ""},
        "": {"tools": [listed("b")], "nextCursor": "more"},
        "more": {"tools": [listed("c")], "nextCursor": last},
    }
    with McpServer(remote.url) as server:
        assert [tool.name for tool in server.tools()] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("structured", "text", "value"),
    [
        ({}, "3 parcels", "3 parcels"),
        ({"result": None}, "3 parcels", "3 parcels"),
        ({}, "{ }", {}),
        ({}, "", {}),
        ({"result": 0}, "none", 0),
    ],
)
def test_empty_structured_content_does_not_hide_the_text(remote, structured, text, value):
    remote.result = {"content": [{"type": "text", "text": text}], "structuredContent": structured}
    with McpServer(remote.url) as server:
        assert peek(server).value == value


def test_calls_after_a_restart_share_one_new_session_and_each_runs_once(remote):
    with McpServer(remote.url) as server, ThreadPoolExecutor(4) as pool:
        for restarts, session in enumerate(["second", "third"], 1):
            remote.session = session
            assert [answer.text for answer in pool.map(peek, [server] * 4)] == ["seen"] * 4
            assert (remote.opened, remote.calls) == (1 + restarts, 4 * restarts)


def test_a_server_that_keeps_no_session_is_not_asked_for_ever(remote):
    with McpServer(remote.url) as server:
        remote.forgets = True
        assert (peek(server).kind, remote.opened) == ("error", 2)
