"""Each protocol's stream, from a stand-in whose events the official client reads too."""

import asyncio
import json
import os
import select
import struct
import subprocess
import sys
import threading
from contextlib import aclosing
from zlib import crc32

import anthropic
import ollama
import openai
import pytest

from lmm_agent import Answer, Block, LoggingHook
from lmm_agent.core.answer import Step

NAMES = ["openai", "responses", "anthropic", "ollama", "bedrock"]
SSE = "text/event-stream"


def sse(events):
    named = (f"event: {e['type']}\n" if "type" in e else "" for e in events)
    return [
        f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
        for name, event in zip(named, events, strict=True)
    ]


def halves(call):
    written = json.dumps(call[1])
    return written[:5], written[5:]


def chat(pieces, call):
    deltas = [{"role": "assistant", "content": piece} for piece in pieces]
    if call:
        first = {"id": "c1", "type": "function", "function": {"name": call[0], "arguments": ""}}
        parts = [first, *({"function": {"arguments": half}} for half in halves(call))]
        deltas += [{"tool_calls": [{"index": 0, **part}]} for part in parts]
    events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 3}
    events += [{"choices": [end]}, {"choices": [], "usage": usage}]
    return SSE, [*sse(events), b"data: [DONE]\n\n"]


def responses(pieces, call):
    content = [{"type": "output_text", "text": "".join(pieces)}]
    output = [{"type": "message", "role": "assistant", "content": content}]
    if call:
        made = {"call_id": "c1", "name": call[0], "arguments": json.dumps(call[1])}
        output.append({"type": "function_call", **made})
    usage = {"input_tokens": 10, "output_tokens": 3}
    whole = {"status": "completed", "error": None, "output": output, "usage": usage}
    events = [{"type": "response.output_text.delta", "delta": piece} for piece in pieces]
    return SSE, sse([*events, {"type": "response.completed", "response": whole}])


def messages(pieces, call):
    def block(index, start, deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}

    start = {"role": "assistant", "content": [], "usage": {"input_tokens": 10, "output_tokens": 1}}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    texts = [{"type": "text_delta", "text": piece} for piece in pieces]
    events += block(0, {"type": "text", "text": ""}, texts)
    if call:
        parts = [{"type": "input_json_delta", "partial_json": half} for half in halves(call)]
        events += block(1, {"type": "tool_use", "id": "c1", "name": call[0], "input": {}}, parts)
    end = {"stop_reason": "tool_use" if call else "end_turn"}
    events.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": 3}})
    return SSE, sse([*events, {"type": "message_stop"}])


def lines(pieces, call):
    said = [{"role": "assistant", "content": piece} for piece in pieces]
    if call:
        made = {"function": {"name": call[0], "arguments": call[1]}}
        said.append({"role": "assistant", "content": "", "tool_calls": [made]})
    events = [{"message": message, "done": False} for message in said]
    end = {"done": True, "done_reason": "stop", "prompt_eval_count": 10, "eval_count": 3}
    events.append({"message": {"role": "assistant", "content": ""}, **end})
    written = [f"{json.dumps(event, ensure_ascii=False)}\n".encode() for event in events]
    return "application/x-ndjson", written


def converse(pieces, call):
    def frame(kind, data):
        headers = b"".join(
            bytes([len(name)]) + name + b"\7" + struct.pack(">H", len(value)) + value
            for name, value in [(b":message-type", b"event"), (b":event-type", kind.encode())]
        )
        body = json.dumps(data).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
        message = prelude + struct.pack(">I", crc32(prelude)) + headers + body
        return message + struct.pack(">I", crc32(message))

    def delta(index, piece):
        return frame("contentBlockDelta", {"contentBlockIndex": index, "delta": piece})

    frames = [delta(0, {"text": piece}) for piece in pieces]
    if call:
        start = {"toolUse": {"toolUseId": "c1", "name": call[0]}}
        frames.append(frame("contentBlockStart", {"contentBlockIndex": 1, "start": start}))
        frames += [delta(1, {"toolUse": {"input": half}}) for half in halves(call)]
    frames.append(frame("messageStop", {"stopReason": "tool_use" if call else "end_turn"}))
    frames.append(frame("metadata", {"usage": {"inputTokens": 10, "outputTokens": 3}}))
    return "application/vnd.amazon.eventstream", frames


EVENTS = dict(zip(NAMES, [chat, responses, messages, lines, converse], strict=True))


def streams(name, *pieces, call=None, gate=None, upto=None):
    """An act. It waits for ``gate`` after "wait", and stops after ``upto`` if that is given."""

    def act(handler):
        kind, chunks = EVENTS[name](pieces, call)
        handler.protocol_version = "HTTP/1.1"
        handler.send_response(200)
        handler.send_header("Content-Type", kind)
        handler.send_header("Transfer-Encoding", "chunked")
        handler.send_header("Connection", "close")
        handler.end_headers()
        for chunk in chunks:
            handler.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            if gate and b"wait" in chunk:
                assert gate.wait(20)
            if upto and upto.encode() in chunk:
                break
        handler.wfile.write(b"0\r\n\r\n")

    return act


def items_of(agent, question="Add 2 and 3", on_text=lambda text: None):
    async def read():
        items = []
        async for item in agent.stream(question):
            items.append(item)
            if isinstance(item, str):
                on_text(item)
        return items

    return asyncio.run(read())


def standing(items):
    """The pieces that no retraction follows."""
    kinds = [item.kind if isinstance(item, Step) else "" for item in items]
    start = max((at for at, kind in enumerate(kinds) if kind == "retract"), default=0)
    return [item for item in items[start:] if isinstance(item, str)]


@pytest.mark.parametrize("name", NAMES)
def test_words_arrive_before_the_reply_ends(server, add, name):
    gate = threading.Event()
    agent = server.agent(name, add)
    server.does(streams(name, "Let me", " see.", call=("add", {"a": 2, "b": 3})))
    server.does(streams(name, " Do", " wait", ": it\u2028is 5.", "\n", gate=gate))
    *items, answer = items_of(agent, on_text=lambda text: "wait" in text and gate.set())
    assert standing(items) == ["Do", " wait", ": it\u2028is 5."]
    assert answer.text == "Do wait: it\u2028is 5."
    assert (answer.usage.input_tokens, answer.usage.output_tokens) == (20, 6)
    steps = [item for item in items if isinstance(item, Step) and item.kind != "retract"]
    assert steps == list(answer.trace)
    assert "add(a=2, b=3)" in [step.summary for step in steps]


def test_the_official_clients_read_the_same_events(server, monkeypatch):
    monkeypatch.setattr(server.protocol, "check", lambda *_: None)
    asked = {"model": "tiny", "messages": [{"role": "user", "content": "Hi"}]}
    for name in NAMES[:4]:
        server.does(streams(name, "a", "b", call=("add", {"a": 2, "b": 3})))
    server.routes.clear()
    with openai.OpenAI(base_url=server.url, api_key="k") as client:
        chunks = client.chat.completions.create(**asked, stream=True)
        assert "".join(c.delta.content or "" for chunk in chunks for c in chunk.choices) == "ab"
        *_, last = client.responses.create(model="tiny", input="Hi", stream=True)
        assert last.response.output_text == "ab"
    with (
        anthropic.Anthropic(base_url=server.url, api_key="k") as client,
        client.messages.stream(**asked, max_tokens=9) as stream,
    ):
        text, call = stream.get_final_message().content
        assert (text.text, call.input) == ("ab", {"a": 2, "b": 3})
    with ollama.Client(server.url) as client:
        assert "".join(part.message.content for part in client.chat(**asked, stream=True)) == "ab"


@pytest.mark.parametrize("name", NAMES)
def test_a_stream_that_breaks_off_is_taken_back_and_asked_for_again(server, name):
    agent = server.agent(name)
    server.does(streams(name, "It is ", "safe", " to say no.", upto="safe"))
    server.does(streams(name, "It is ", "not."))
    items = items_of(agent)
    assert "".join(standing(items)) == items[-1].text == "It is not."


@pytest.mark.parametrize("name", NAMES)
def test_closing_the_stream_ends_the_run(server, add, name):
    gate = threading.Event()
    agent = server.agent(name, add)
    server.does(streams(name, "wait", call=("add", {"a": 2, "b": 3}), gate=gate))

    async def read():
        async with aclosing(agent.stream("Add 2 and 3")) as items:
            assert await anext(items) == "wait"
        gate.set()
        await asyncio.sleep(0.05)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(read())
    assert (len(server.requests), list(agent.memory)) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        '<think>a < b</think> Adding. <tool_call>{"name": "add", "arguments": {"a": 2, "b": 3}}',
        'Adding.\n```json\n{"name": "add", "arguments": {"a": 2, "b": 3}}\n```',
        'Adding. [{"name": "add", "arguments": {"a": 2, "b": 3}}]',
    ],
)
def test_thoughts_and_calls_written_as_text_are_not_shown(server, add, text):
    agent = server.agent("openai", add)
    server.does(streams("openai", *text)).does(streams("openai", *"2 < 3, so `5` [sic]"))
    pieces = [item for item in items_of(agent) if isinstance(item, str)]
    assert "".join(pieces) == "Adding.2 < 3, so `5` [sic]"


def test_a_server_that_does_not_stream_gives_one_piece(server):
    assert standing(items_of(server.says("All at once.").agent())) == ["All at once."]


def test_an_error_within_a_stream_is_retried_if_it_may_pass(server):
    agent = server.agent("anthropic")
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    server.does(lambda handler: handler.send(200, sse([error])[0], {"Content-Type": SSE}))
    server.does(streams("anthropic", "Fine."))
    assert items_of(agent)[-1].text == "Fine."


@pytest.mark.parametrize("point", ["post_completion", "post_model_call"])
def test_no_word_leaves_before_a_hook_has_passed_it(server, point):
    hook = type("Guard", (), {point: lambda self, value, context: Block("Not for you.")})()
    items = items_of(server.says("The code is swordfish.").agent(hooks=[hook]))
    assert "swordfish" not in repr(items)
    assert isinstance(items[-1], Answer)
    assert (items[-1].kind, standing(items)) == ("blocked", ["Not for you."])


def test_a_hook_that_only_watches_holds_nothing_back(server):
    agent = server.does(streams("openai", "One", " by one.")).agent(hooks=[LoggingHook()])
    assert standing(items_of(agent)) == ["One", " by one."]


def test_in_a_terminal_chat_shows_the_fallbacks_words_as_they_come(server):
    terminal, theirs = pytest.importorskip("pty").openpty()
    gate, screen = threading.Event(), b""
    server.does(streams("openai", "Do wait", " for Picasso.\x1bc", gate=gate))
    command = [sys.executable, "-m", "lmm_agent", "chat", "--fallback", "openai:tiny"]
    with subprocess.Popen(
        [*command, "--base-url", server.url],
        stdin=subprocess.PIPE,
        stdout=theirs,
        env=os.environ | {"OPENAI_API_KEY": server.key},
    ) as chat:
        chat.stdin.write(b"What is 6 * 7?\nWho painted Guernica?\n")
        chat.stdin.close()
        while b"openai:tiny" not in screen:
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 4096)
            if b"Do wait" in screen:
                gate.set()
    os.close(terminal)
    os.close(theirs)
    assert screen.decode().splitlines() == [
        "6 × 7 = 42",
        r"Do wait for Picasso.\x1bc",
        "Answered by openai:tiny",
    ]
