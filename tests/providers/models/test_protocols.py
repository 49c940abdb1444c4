"""Each provider against its stand-in: a round trip, and every way in which a server fails."""

import json
import socket
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import anyio
import pytest

from lmm_agent import Conversation, Message
from lmm_agent.core.answer import Usage
from lmm_agent.core.backoff import Backoff
from lmm_agent.core.content import FileData, InlineData
from lmm_agent.providers.models.presets import presets

TALKERS = ["openai", "responses", "ollama", "anthropic", "bedrock"]
PROTOCOLS = [*TALKERS, "needle"]
FAULTS = {
    "429": lambda handler: handler.send(429, b'{"message": "Slow down."}'),
    "500": lambda handler: handler.send(500, b"<html>Oops</html>"),
    "dropped": lambda handler: None,
    "dropped midway": lambda handler: handler.send(200, b'{"a', {"Content-Length": 99}),
    "empty": lambda handler: handler.send(200, b""),
    "cut-off JSON": lambda handler: handler.send(200, b'{"choices": [{"mess'),
    "other JSON": lambda handler: handler.send(200, b'{"ok": true}'),
    "timeout": lambda handler: handler.server.closing.wait(),
}


@pytest.mark.parametrize("name", ["responses", *sorted(presets().keys() - {"native", "needle"})])
def test_a_tool_round_trip(server, name, add, calls):
    server.calls("add", a=1200, b=34).says("It is 1,234.")
    answer = server.agent(name, add).ask_sync("Sum them, please.")
    assert (answer.answered, answer.text, answer.kind) == (True, "It is 1,234.", "model")
    assert calls == [("add", {"a": 1200, "b": 34})]
    assert "Add two numbers." in json.dumps(server.requests[0])
    assert "1234" in server.heard()
    assert [step.kind for step in answer.trace] == ["model", "call", "result", "model"]
    assert answer.model == f"{name.replace('responses', 'openai')}:tiny"
    cached = 0 if name == "ollama" else 8
    assert answer.usage == Usage(input_tokens=20, output_tokens=6, cached_tokens=cached)
    assert json.loads(json.dumps(answer.to_dict()))["usage"]["output_tokens"] == 6


@pytest.mark.parametrize("name", TALKERS)
def test_calls_side_by_side_are_answered_in_order(server, name, add):
    server.says("Both.", ("add", {"a": 100, "b": 11}), ("add", {"a": 200, "b": 22})).says("Done.")
    assert server.agent(name, add).ask_sync("Go.").text == "Done."
    assert 0 < server.heard().index("111") < server.heard().index("222")


def test_needle_picks_the_calls_and_templates_phrase_them(server, add):
    agent = server.agent("needle", add)
    server.calls("add", a=2, b=3)
    answer = agent.ask_sync("Sum two and three.")
    assert (answer.text, answer.value, answer.model) == ("5", 5, "needle:tiny")
    assert [request["query"] for request in server.requests] == ["Sum two and three."]
    server.says(None, ("add", {"a": 1, "b": 1}), ("add", {"a": 2, "b": 2}))
    assert agent.ask_sync("Both.").text == "add(a=1, b=1): 2\nadd(a=2, b=2): 4"
    server.says()
    assert agent.ask_sync("Sing.").text == "No tool fits the request."


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_passing_fault_is_retried_and_no_tool_runs_twice(server, name, fault, add, calls):
    agent = server.agent(name, add, timeout=1 if fault == "timeout" else 30)
    if name == "needle":
        server.does(FAULTS[fault]).calls("add", a=2, b=3)
    else:
        server.calls("add", a=2, b=3).does(FAULTS[fault]).says("5")
    answer = agent.ask_sync("Sum.")
    assert answer.text == "5"
    assert len(calls) == 1
    assert server.requests[-1] == server.requests[-2]
    assert "retry" in [step.kind for step in answer.trace]


@pytest.mark.parametrize("name", PROTOCOLS)
def test_retries_are_bounded(server, name):
    for _ in range(3):
        server.fails(503, "Overloaded.")
    answer = server.agent(name, backoff=Backoff(retries=2, first=0)).ask_sync("Hello.")
    assert answer.kind == "error"
    assert answer.text.endswith("HTTP 503: Overloaded. That was try 3 of 3.")


@pytest.mark.parametrize(
    ("status", "told"), [(401, "api_key"), (400, "Bad key ***"), (404, "base_url")]
)
@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_permanent_error_is_not_retried_and_shows_no_key(server, name, status, told, caplog):
    caplog.set_level("DEBUG", "lmm_agent")
    server.fails(status, f"Bad key {server.key}")
    answer = server.agent(name).ask_sync("Hello.")
    assert (answer.kind, len(server.requests)) == ("error", 1)
    assert told in answer.text
    assert server.key not in json.dumps(answer.to_dict()) + caplog.text


@pytest.mark.parametrize("name", PROTOCOLS)
def test_retry_after_is_waited_for(server, name, add):
    server.fails(429, headers={"Retry-After": "0.1"}).calls("add", a=1, b=1).says("2")
    answer = server.agent(name, add).ask_sync("Sum.")
    first, second, *_ = (step.data["timing"] for step in answer.trace if step.kind == "model")
    assert second.start - first.end >= 0.1e9


@pytest.mark.parametrize("as_date", [False, True])
def test_a_wait_past_the_longest_ends_the_run_at_once(server, as_date):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=3650), usegmt=True)
    server.fails(429, headers={"Retry-After": later if as_date else 3650})
    assert "Try again in 36" in server.agent().ask_sync("Hello.").text


def test_an_exhausted_quota_and_a_redirect_are_final(server):
    server.fails(429, "No credit.", code="insufficient_quota")
    server.fails(307, headers={"Location": f"{server.url}/elsewhere"})
    assert "No credit" in server.agent().ask_sync("Hello.").text
    assert "Redirects are not followed" in server.agent().ask_sync("Hello.").text
    assert len(server.requests) == 2


def test_an_error_inside_a_200_is_read_by_its_code(server):
    server.fails(200, code=502).fails(200, "No such model.", code=400)
    assert "HTTP 400: No such model" in server.agent("openrouter").ask_sync("Hello.").text


def test_a_missing_server_or_model_says_what_to_do(server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/v1"
        answer = server.agent("ollama", base_url=url).ask_sync("Hello.")
    assert "`ollama serve`" in answer.text
    assert "hunter2" not in str(answer.to_dict())
    assert len(answer.trace) == 1
    server.fails(404, "model not found")
    assert "`ollama pull tiny`" in server.agent("ollama").ask_sync("Hello.").text


def test_a_run_can_be_cancelled_while_the_server_is_silent(server):
    agent = server.does(FAULTS["timeout"]).agent()

    async def give_up():
        async with anyio.create_task_group() as group:
            group.start_soon(agent.ask, "Hello.")
            while not server.requests:
                await anyio.sleep(0.005)
            group.cancel_scope.cancel()

    anyio.run(give_up)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "find", "blocks"),
    [
        (
            "anthropic",
            lambda reply: reply["content"],
            [
                {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"},
                {"type": "redacted_thinking", "data": "b3BhcXVl"},
                {"type": "yet_to_come", "deep": [{"a": None}]},
            ],
        ),
        (
            "bedrock",
            lambda reply: reply["output"]["message"]["content"],
            [
                {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}},
                {"reasoningContent": {"redactedContent": "b3BhcXVl"}},
            ],
        ),
    ],
)
def test_unknown_blocks_go_back_as_they_came(server, add, name, find, blocks):
    def edit(reply):
        find(reply)[:0] = blocks

    server.says(None, ("add", {"a": 1, "b": 1}), edit=edit).says("2")
    assert server.agent(name, add).ask_sync("Sum.").text == "2"
    assert server.requests[1]["messages"][1]["content"][:-1] == blocks


def test_unknown_fields_go_back_as_they_came(server, add):
    sent = {}

    def edit(reply):
        message = reply["choices"][0]["message"]
        message["content"] = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "So."}]
        message |= {"reasoning_content": "Hm.", "reasoning_details": [{"data": "opaque"}]}
        message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
        sent.update(message)

    server.says(None, ("add", {"a": 1, "b": 1}), edit=edit).says("2")
    server.agent("openrouter", add).ask_sync("Sum.")
    assert server.requests[1]["messages"][2] == sent


@pytest.mark.parametrize("name", TALKERS)
def test_a_conversation_is_sent_with_its_images(server, name):
    agent, conversation = server.says("A cat.").says("Grey.").agent(name), Conversation()
    conversation.add(Message("assistant", "Welcome."))
    conversation.add(Message("user", [InlineData("image/png", b"picture")]))
    agent.ask_sync("What is it?", conversation=conversation)
    agent.ask_sync("Its colour?", conversation=conversation)
    assert all(said in server.heard() for said in ("cGljdHVyZQ==", "A cat.", "Its colour?"))
    conversation.add(Message("user", [FileData("file:///notes.txt")]))
    assert "FileData" in agent.ask_sync("And this?", conversation=conversation).text


def test_bedrock_signs_with_aws_credentials_or_says_what_is_missing(server, monkeypatch):
    def ask(**options):
        return server.agent("bedrock", api_key=None, **options).ask_sync("Hello.").text

    assert "no AWS credentials" in ask()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    assert "no region" in ask()
    server.says("Hi.")
    assert ask(region="eu-west-1", max_tokens=9, settings={"top_k": 5}) == "Hi."
    assert server.requests[0]["inferenceConfig"] == {"maxTokens": 9}
    assert server.requests[0]["additionalModelRequestFields"] == {"top_k": 5}


def test_like_runs_have_equal_traces_although_their_times_differ(server):
    agent, before = server.says("Hi.").says("Hi.").agent(), time.time_ns()
    first, second = agent.ask_sync("Hello."), agent.ask_sync("Hello.")
    assert first == second
    early, late = first.trace[0].data["timing"], second.trace[0].data["timing"]
    assert before <= early.start <= early.end <= late.start
    assert first.trace[0].data["finish_reason"] == "stop"
