"""How a reply may end, what the model is then told, and how long a request or a run may be."""

import pytest

from lmm_agent import Context, LmmAgent, LmmError

TALKERS = ["openai", "responses", "ollama", "anthropic", "bedrock"]


def ending(name, reason):
    def edit(reply):
        holder = reply["choices"][0] if name == "openai" else reply
        field = {"openai": "finish_reason", "responses": "status", "ollama": "done_reason"}
        holder[field.get(name, "stopReason" if name == "bedrock" else "stop_reason")] = reason

    return edit


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((name, "yet_to_come") for name in TALKERS),
        ("openai", "network_error"),
        ("openai", None),
        ("responses", "cancelled"),
        ("ollama", "unload"),
        ("anthropic", "schema_enforcement_failed"),
    ],
)
def test_a_reply_that_did_not_end_well_is_neither_answer_nor_call(server, add, calls, name, reason):
    server.says("Take both", edit=ending(name, reason))
    server.says(None, ("add", {"a": 1, "b": 1}), edit=ending(name, reason)).says("Take one.")
    assert (server.agent(name, add).ask_sync("Which?").text, calls) == ("Take one.", [])


def test_a_promised_call_that_is_missing_is_asked_for_again(server):
    server.says("I will look.", edit=ending("openai", "tool_calls")).says("Found.")
    assert server.agent().ask_sync("Look.").text == "Found."


@pytest.mark.parametrize(
    ("name", "reason"),
    [("openai", "content_filter"), ("anthropic", "refusal"), ("bedrock", "content_filtered")],
)
def test_half_a_filtered_reply_is_not_shown(server, name, reason):
    answer = server.says("First you mix", edit=ending(name, reason)).agent(name).ask_sync("How?")
    assert (answer.answered, answer.text) == (
        False,
        f"{name}:tiny declined the request ({reason}).",
    )


def test_a_paused_turn_goes_back_as_it_is_but_not_for_ever(server):
    agent, pause = server.agent("anthropic"), ending("anthropic", "pause_turn")
    server.protocol = type("Lenient", (server.protocol,), {"check": lambda *_: None})
    server.says("Searching.", edit=pause).says("Found.")
    assert agent.ask_sync("Look.").text == "Found."
    paused = {"role": "assistant", "content": [{"type": "text", "text": "Searching."}]}
    assert server.requests[1]["messages"][-1] == paused
    for _ in range(11):
        server.says("Searching.", edit=pause)
    assert agent.ask_sync("Look.").kind == "error"


@pytest.mark.parametrize("name", TALKERS)
def test_after_an_empty_last_turn_the_results_are_the_answer(server, add, calls, name):
    server.calls("add", a=1, b=2).calls("add", a=3, b=4).says()
    answer = server.agent(name, add).ask_sync("Sum.")
    assert (answer.answered, answer.value, len(calls)) == (True, [3, 7], 2)


def test_an_empty_turn_does_not_make_a_failed_call_a_success(server, add):
    assert not server.calls("add", a="x").says().agent("openai", add).ask_sync("Sum.").answered


def test_the_model_is_told_which_calls_were_not_made(server, add):
    server.calls("add", a=1, b=2).says("It", edit=ending("openai", "error"))
    server.says(None, ("add", "{")).says("3")
    server.agent("openai", add).ask_sync("Sum.")
    told = [("not made" in server.heard(n), "still stand" in server.heard(n)) for n in (2, 3)]
    assert told == [(False, True), (True, True)]


def test_a_failure_after_an_action_says_what_was_done(server, add):
    answer = server.calls("add", a=1, b=2).fails(400).agent("openai", add).ask_sync("Sum.")
    assert (answer.kind, answer.text.splitlines()[-1]) == ("error", "(Already done: add.)")


@pytest.mark.parametrize("name", ["anthropic", "symbolic+lmstudio"])
def test_a_request_to_a_model_may_be_long(server, name):
    request = "Summarise this. " + "The tide came in. " * 5_000
    assert server.says("Tides.").agent(name).ask_sync(request).text == "Tides."
    assert request in server.heard()


def test_a_tools_prompt_to_a_model_may_be_long(server):
    async def digest(context: Context):
        return await context.complete("word " * 2_000)

    server.calls("digest").says("Words.").says("Done.").agent("openai", digest).ask_sync("Go.")
    assert "Words." in server.heard()


@pytest.mark.parametrize(("rounds", "answered"), [(3, False), (25, True)])
def test_the_number_of_rounds_can_be_set(server, add, calls, rounds, answered):
    for number in range(25):
        server.calls("add", a=number, b=1)
    agent = LmmAgent(tools=[add], provider=server.says("Done.").provider(), max_rounds=rounds)
    assert (agent.ask_sync("Count.").answered, len(calls)) == (answered, rounds)


@pytest.mark.parametrize("rounds", [0, 2.5, None, True])
def test_rounds_are_a_whole_number(rounds):
    with pytest.raises(LmmError, match="max_rounds"):
        LmmAgent(max_rounds=rounds)
