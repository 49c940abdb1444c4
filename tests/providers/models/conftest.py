"""A loopback stand-in for each protocol. It rejects a request that the real server would."""

import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from urllib.parse import unquote

import ollama
import pytest
from openai.types import responses
from pydantic import TypeAdapter

from lmm_agent import LmmAgent, make_provider
from lmm_agent.core.backoff import Backoff
from lmm_agent.providers.models.presets import presets

KEY = "sk-test-0123456789"


def check_turns(turns, called, answered):
    """Turns alternate from the user's to the user's, and each call is answered in the next."""
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * (len(turns) // 2) + ["user"]
    assert all(turn["content"] for turn in turns)
    for turn, following in pairwise(turns):
        assert called(turn["content"]) == answered(following["content"])


class Chat:
    @staticmethod
    def check(path, headers, body):
        assert path == "/chat/completions"
        assert headers["Authorization"] == f"Bearer {KEY}"
        assert body["model"]
        for tool in body.get("tools", ()):
            assert tool["type"] == "function"
            assert tool["function"].keys() == {"name", "description", "parameters"}
            assert tool["function"]["parameters"]["type"] == "object"
        waiting = []
        for message in body["messages"]:
            if message["role"] == "tool":
                assert message["tool_call_id"] == waiting.pop(0)
                assert message["content"].strip()
                continue
            assert message["role"] in ("system", "user", "assistant")
            assert not waiting
            for call in message.get("tool_calls", ()):
                assert call["type"] == "function"
                assert isinstance(json.loads(call["function"]["arguments"]), dict)
                waiting.append(call["id"])
        assert not waiting

    @staticmethod
    def reply(text, calls, cut_off):
        message = {"role": "assistant", "content": text}
        if calls:
            message["tool_calls"] = [
                {
                    "id": call_id,
                    "type": "function",
                    "function": {
                        "name": name,
                        "arguments": given if isinstance(given, str) else json.dumps(given),
                    },
                }
                for call_id, name, given in calls
            ]
        reason = "length" if cut_off else "tool_calls" if calls else "stop"
        usage = {"prompt_tokens": 10, "completion_tokens": 3}
        usage["prompt_tokens_details"] = {"cached_tokens": 4}
        return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}


class Responses:
    """Requests and replies are checked against the types of OpenAI's own SDK."""

    ITEMS = TypeAdapter(list[responses.ResponseInputItemParam])

    @classmethod
    def check(cls, path, headers, body):
        assert (path, headers["Authorization"]) == ("/responses", f"Bearer {KEY}")
        fields = responses.response_create_params.ResponseCreateParamsNonStreaming
        assert body.keys() <= fields.__annotations__.keys()
        assert body["store"] is False
        cls.ITEMS.validate_python(body["input"])
        for tool in body.get("tools", ()):
            assert responses.FunctionTool.model_validate(tool).strict is False
        called, answered = (
            [item["call_id"] for item in body["input"] if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        assert called == answered

    @staticmethod
    def message(text, **more):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        item = {"id": "msg", "type": "message", "role": "assistant", "status": "completed"}
        return {**item, "content": content, **more}

    @classmethod
    def reply(cls, text, calls, cut_off):
        output = [cls.message(text)] if text else []
        for call_id, name, given in calls:
            arguments = given if isinstance(given, str) else json.dumps(given)
            call = {"call_id": call_id, "name": name, "arguments": arguments}
            output.append({"type": "function_call", "id": f"fc_{call_id}", **call})
        TypeAdapter(list[responses.ResponseOutputItem]).validate_python(output)
        usage = {"input_tokens": 10, "output_tokens": 3}
        return {
            "status": "incomplete" if cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
            "error": None,
            "output": output,
            "usage": {**usage, "input_tokens_details": {"cached_tokens": 4}},
        }


class Ollama:
    """Requests are checked against the types of Ollama's own SDK."""

    @staticmethod
    def check(path, headers, body):
        assert path == "/api/chat"
        assert (body["truncate"], body["shift"]) == (False, False)
        assert isinstance(body["stream"], bool)
        assert body["options"].keys() <= ollama.Options.model_fields.keys()
        assert body["options"]["num_ctx"] > 0
        for message in body["messages"]:
            images = [{"value": image} for image in message.get("images", ())]
            ollama.Message.model_validate({**message, "images": images})
        for tool in body.get("tools", ()):
            assert ollama.Tool.model_validate(tool).function.name

    @staticmethod
    def reply(text, calls, cut_off):
        made = [{"function": {"name": name, "arguments": given}} for _, name, given in calls]
        return {
            "message": {"role": "assistant", "content": text or "", "tool_calls": made},
            "done": True,
            "done_reason": "length" if cut_off else "stop",
            "prompt_eval_count": 10,
            "eval_count": 3,
        }


class Anthropic:
    @staticmethod
    def check(path, headers, body):
        assert path == "/v1/messages"
        assert (headers["x-api-key"], headers["anthropic-version"]) == (KEY, "2023-06-01")
        assert body["model"]
        assert body["max_tokens"] > 0
        assert isinstance(body["system"], str)
        for tool in body.get("tools", ()):
            assert tool.keys() == {"name", "description", "input_schema"}
        check_turns(
            body["messages"],
            lambda blocks: [b["id"] for b in blocks if b["type"] == "tool_use"],
            lambda blocks: [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"],
        )

    @staticmethod
    def reply(text, calls, cut_off):
        content = [{"type": "text", "text": text}] if text else []
        content += [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
        reason = "max_tokens" if cut_off else "tool_use" if calls else "end_turn"
        usage = {"input_tokens": 6, "cache_read_input_tokens": 4, "output_tokens": 3}
        return {"role": "assistant", "content": content, "stop_reason": reason, "usage": usage}


class Bedrock:
    """boto3 has itself checked the request against Amazon's description of the service."""

    @staticmethod
    def check(path, headers, body):
        assert unquote(path).removesuffix("-stream") == "/model/tiny/converse"
        signed = "AWS4-HMAC-SHA256 Credential=dummy/"
        assert headers["Authorization"].startswith((f"Bearer {KEY}", signed))
        check_turns(
            body["messages"],
            lambda blocks: [b["toolUse"]["toolUseId"] for b in blocks if "toolUse" in b],
            lambda blocks: [b["toolResult"]["toolUseId"] for b in blocks if "toolResult" in b],
        )

    @staticmethod
    def reply(text, calls, cut_off):
        content = [{"text": text}] if text else []
        content += [{"toolUse": {"toolUseId": i, "name": n, "input": a}} for i, n, a in calls]
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": "max_tokens" if cut_off else "tool_use" if calls else "end_turn",
            "usage": {"inputTokens": 6, "cacheReadInputTokens": 4, "outputTokens": 3},
        }


class Needle:
    @staticmethod
    def check(path, headers, body):
        assert path == "/generate"
        assert body.keys() == {"query", "tools", "max_gen_len", "seed", "constrained"}
        for tool in json.loads(body["tools"]):
            assert tool.keys() == {"name", "description", "parameters"}

    @staticmethod
    def reply(text, calls, cut_off):
        result = json.dumps([{"name": name, "arguments": given} for _, name, given in calls])
        return {"result": result[:-5] if cut_off else result}


PROTOCOLS = {
    "openai": Chat,
    "chat": Chat,
    "ollama": Ollama,
    "anthropic": Anthropic,
    "bedrock": Bedrock,
    "needle": Needle,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in server.routes:
            status, reply = server.routes[self.path]
            server.detours.append(self.path)
            return self.send(status, json.dumps(reply).encode())
        server.requests.append(body)
        try:
            server.protocol.check(self.path, self.headers, body)
            act = server.script.pop(0)
        except Exception as error:
            server.complaints.append(error)
            return self.send(400, b"{}")
        with suppress(ConnectionError):
            return act(self)

    def send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Plays its ``script``, an act for each request, and keeps the ``requests``.

    ``routes`` have a fixed status and reply each, and ``detours`` are the requests to them.
    """

    key = KEY

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.protocol = Chat
        self.script, self.requests, self.complaints = [], [], []
        self.routes = {"/responses": (404, {}), "/api/show": (200, {"model_info": {}})}
        self.detours = []
        self.closing = threading.Event()

    def provider(self, name="openai", model="tiny", **options):
        if name == "responses":
            name, self.protocol, options = "openai", Responses, {"protocol": name, **options}
            self.routes.pop("/responses", None)
        else:
            self.protocol = PROTOCOLS[presets()[name.removeprefix("symbolic+")].backend]
        defaults = {"base_url": self.url, "api_key": KEY, "backoff": Backoff(first=0.001)}
        return make_provider(f"{name}:{model}", **{**defaults, **options})

    def agent(self, name="openai", *tools, hooks=(), approve=None, **options):
        provider = self.provider(name, **options)
        return LmmAgent(tools=tools, hooks=hooks, approve=approve, provider=provider)

    def says(self, text=None, *calls, cut_off=False, edit=lambda reply: None):
        """Each call is a name and its arguments. ``edit`` may change the reply's JSON."""

        def act(handler):
            numbered = [(f"id{len(self.requests)}_{i}", *call) for i, call in enumerate(calls)]
            reply = self.protocol.reply(text, numbered, cut_off)
            edit(reply)
            handler.send(200, json.dumps(reply).encode())

        return self.does(act)

    def calls(self, name, /, **arguments):
        return self.says(None, (name, arguments))

    def fails(self, status, message="It failed.", headers=None, **details):
        body = json.dumps({"message": message, "error": {"message": message, **details}}).encode()
        return self.does(lambda handler: handler.send(status, body, headers))

    def does(self, act):
        self.script.append(act)
        return self

    def heard(self, index=-1):
        """The messages of a request, as text."""
        request = self.requests[index]
        return json.dumps(request.get("messages") or request["input"])


@pytest.fixture
def server():
    with StandIn() as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        yield server
        server.closing.set()
        server.shutdown()
        thread.join()
    assert not server.complaints


@pytest.fixture(autouse=True)
def _no_accounts(monkeypatch):
    """No key or AWS profile of the user's is read, and no instance metadata is looked up."""
    variables = {preset.key_variable for preset in presets().values()}
    for name in list(os.environ):
        if name in variables or name.startswith("AWS_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)


@pytest.fixture
def add(recorded):
    @recorded
    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b

    return add
