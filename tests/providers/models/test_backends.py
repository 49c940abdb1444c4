"""What is particular to OpenAI's two protocols, Ollama's window and Bedrock's fields."""

import pytest

from lmm_agent import LmmAgent, make_provider
from lmm_agent.net.client import Failure, FetchError, HttpClient

LONG = "The tide came in. " * 3_000


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ({}, "responses"),
        ({"base_url": "https://eu.api.openai.com/v1"}, "responses"),
        ({"settings": {"seed": 1}}, "chat/completions"),
        ({"protocol": "chat"}, "chat/completions"),
        ({"base_url": "http://localhost:8000/v1"}, "chat/completions"),
    ],
)
def test_openais_own_server_is_asked_through_responses(monkeypatch, options, path):
    asked = []

    async def post(self, url, *_, **__):  # nothing is sent
        asked.append(url)
        raise FetchError(url, "not in a test", Failure.REJECTED)

    monkeypatch.setattr(HttpClient, "post", post)
    LmmAgent(provider=make_provider("openai:m", api_key="k", **options)).ask_sync("Hello.")
    assert [url.partition("/v1/")[2] for url in asked] == [path]


@pytest.mark.parametrize(
    "refusal", [(400, {"error": {"message": "To use tools, use /v1/responses."}}), (404, {})]
)
def test_a_server_that_turns_chat_away_is_asked_through_responses_from_then_on(
    server, add, refusal
):
    server.routes["/chat/completions"] = refusal
    server.calls("add", a=1, b=2).says("3")
    assert server.agent("responses", add, protocol=None).ask_sync("Sum.").text == "3"
    assert server.detours == ["/chat/completions"]


def test_reasoning_and_commentary_go_back_and_are_no_part_of_the_answer(server, add):
    agent = server.agent("responses", add, max_tokens=50, settings={"reasoning_effort": "low"})
    thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "c2ln"}
    unstored = {"type": "reasoning", "id": "rs2", "summary": []}
    aside = server.protocol.message("Adding.", phase="commentary")

    def edit(reply):
        reply["output"][:0] = [thought, unstored, aside]

    server.says(None, ("add", {"a": 1, "b": 2}), edit=edit).says(edit=edit).says("3", edit=edit)
    assert agent.ask_sync("Sum.").text == "3"
    sent = server.requests[1]
    said = {"role": "assistant", "content": "Adding.", "phase": "commentary"}
    assert sent["input"][1:3] == [thought, said]
    assert (sent["max_output_tokens"], sent["reasoning"]) == (50, {"effort": "low"})


def test_a_response_may_fail_or_refuse(server):
    def refuse(reply):
        reply["output"][0]["content"] = [{"type": "refusal", "refusal": "I will not."}]

    server.fails(200, code="server_error").says("-", edit=refuse)
    answer = server.agent("responses").ask_sync("Do it.")
    assert (answer.answered, answer.text) == (False, "I will not.")


def windows(server):
    return [request["options"]["num_ctx"] for request in server.requests]


def trained_for(server, tokens):
    server.routes["/api/show"] = 200, {"model_info": {"tiny.context_length": tokens}}


def test_ollamas_window_grows_with_the_prompt_and_does_not_shrink(server):
    trained_for(server, 40_960)
    agent = server.agent("ollama", base_url=f"{server.url}/v1")
    for request in ("Hello.", LONG, "Hello.", LONG * 2):
        server.says("Hi.")
        assert agent.ask_sync(request).answered
    assert (windows(server), server.detours) == ([8_192, 32_768, 32_768, 40_960], ["/api/show"])


@pytest.mark.parametrize("is_silent", [False, True])
def test_an_overflow_is_asked_again_in_a_larger_window_until_there_is_none(server, is_silent):
    trained_for(server, 16_384)
    for window in (8_192, 16_384):
        if is_silent:
            server.says("Fine.", edit=lambda reply, n=window: reply.update(prompt_eval_count=n))
        else:
            server.fails(400, "the input length exceeds the context length")
    answer = server.agent("ollama").ask_sync("Hello.")
    assert (answer.kind, windows(server)) == ("error", [8_192, 16_384])
    assert "16,384 tokens" in answer.text


def test_a_reply_that_runs_on_does_not_grow_the_window(server):
    server.says("La la", edit=lambda reply: reply.update(eval_count=9_000))
    assert (server.agent("ollama").ask_sync("Sing.").answered, windows(server)) == (False, [8_192])


def test_a_prompt_far_past_a_window_that_was_set_is_not_sent(server):
    answer = server.agent("ollama", settings={"num_ctx": 2_048}).ask_sync(LONG)
    assert ("2,048 tokens" in answer.text, server.requests) == (True, [])


def test_ollamas_settings_go_where_it_reads_them(server):
    settings = {"keep_alive": "1h", "reasoning_effort": "none", "options": {"seed": 7}}
    server.says("Hi.").agent("ollama", max_tokens=9, settings=settings).ask_sync("Hello.")
    (sent,) = server.requests
    assert (sent["keep_alive"], sent["think"]) == ("1h", False)
    assert sent["options"].items() >= {"seed": 7, "num_predict": 9, "temperature": 0.7}.items()


@pytest.mark.parametrize(
    ("request_", "answered"), [(LONG, False), (LONG[:9_000], True)], ids=["cut", "whole"]
)
def test_a_chat_server_that_read_only_a_windowful_is_not_believed(server, request_, answered):
    server.says("Fine.", edit=lambda reply: reply["usage"].update(prompt_tokens=4_096))
    assert server.agent("paddock").ask_sync(request_).answered == answered


def test_bedrocks_settings_go_where_converse_reads_them(server):
    own = {
        "guardrailConfig": {"guardrailIdentifier": "g1", "guardrailVersion": "2"},
        "performanceConfig": {"latency": "optimized"},
        "requestMetadata": {"team": "blue"},
    }
    settings = {
        **own,
        "stop_sequences": ["END"],
        "inferenceConfig": {"topP": 0.5},
        "toolConfig": {"toolChoice": {"auto": {}}},
        "additionalModelRequestFields": {"thinking": {"type": "disabled"}},
        "top_k": 5,
    }
    server.says("Not here.", edit=lambda reply: reply.update(stopReason="guardrail_intervened"))
    answer = server.agent("bedrock", max_tokens=9, settings=settings).ask_sync("Hello.")
    assert (answer.answered, answer.text) == (False, "Not here.")
    (sent,) = server.requests
    assert sent.items() >= own.items()
    assert sent["inferenceConfig"] == {"maxTokens": 9, "stopSequences": ["END"], "topP": 0.5}
    assert sent["toolConfig"].keys() == {"tools", "toolChoice"}
    assert sent["additionalModelRequestFields"] == {"thinking": {"type": "disabled"}, "top_k": 5}
