"""The server, as the official OpenAI and MCP clients and a reader of events meet it."""

import asyncio
import threading

import httpx
import httpx_sse
import jsonschema
import openai
import pytest
from openapi_spec_validator import validate

from lmm_agent import Answer, Block, Document, LmmAgent, auto, tool
from lmm_agent.core.supervision import current_supervisor

TOKEN = "a-long-secret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
FEE = "What does a locker cost?"


@pytest.fixture
def posted():
    return []


@pytest.fixture
def clerk(posted):
    def post_parcel(city: str) -> str:
        """Post a parcel to a city."""
        posted.append(city)
        return f"Posted to {city}."

    def open_safe():
        """Open the safe."""
        raise OSError("the code is 1234")

    @tool(symbolic=False)
    def wipe():
        """For other tools to call."""
        posted.append("wiped")

    agent = LmmAgent("Clerk", tools=[post_parcel, open_safe, wipe])
    agent.ingest(Document(id="fees.md", title="Fees", text="A locker costs 4 euros a month."))
    return agent


@pytest.fixture
def connect(served):
    clients = []

    def connect(*agents, key=TOKEN, **options):
        url = served(*agents, token=TOKEN, **options)
        clients.append(openai.OpenAI(base_url=f"{url}/v1", api_key=key))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


def say(client, history, text, stream=False, **options):
    """The reply, which is added to the history as a front end would."""
    history.append({"role": "user", "content": text})
    asked = {"model": "Clerk", "messages": history, **options}
    if stream:
        with client.chat.completions.stream(**asked) as events:
            reply = events.get_final_completion()
    else:
        reply = client.chat.completions.create(**asked)
    history.append({"role": "assistant", "content": reply.choices[0].message.content})
    return history[-1]["content"]


def test_agents_are_models(connect, clerk):
    client = connect(clerk, LmmAgent("Night porter"))
    assert [model.id for model in client.models.list()] == ["Clerk", "Night porter"]
    assert client.models.retrieve("Night porter").id == "Night porter"
    with pytest.raises(openai.NotFoundError, match="Clerk"):
        say(client, [], FEE, model="gpt")
    with pytest.raises(openai.AuthenticationError, match="token"):
        connect(clerk, key="wrong").models.list()


@pytest.mark.parametrize("stream", [False, True])
def test_a_reply_has_its_sources(connect, clerk, stream):
    history = [{"role": "system", "content": "Post a parcel to Rome."}]
    reply = say(connect(clerk), history, [{"type": "text", "text": FEE}], stream, temperature=0.3)
    assert reply.startswith("A locker costs 4 euros a month.\n\nSources:\n- `fees.md")


def test_replies_are_valid_by_the_sdks_own_types(connect, clerk):
    create = connect(clerk).chat.completions.create
    asked = {"model": "Clerk", "messages": [{"role": "user", "content": FEE}]}
    reply = create(**asked)
    chunks = list(create(**asked, stream=True, stream_options={"include_usage": True}))
    for parsed in (reply, *chunks):
        type(parsed).model_validate(parsed.to_dict())
    assert reply.lmm_agent["evidence"][0]["source"] == "fees.md"
    assert (chunks[-2].choices[0].finish_reason, chunks[-1].usage.total_tokens) == ("stop", 0)


@pytest.mark.parametrize("stream", [False, True])
def test_the_history_is_the_conversation(connect, clerk, posted, stream):
    client, history = connect(clerk), []
    say(client, history, "post a parcel", stream)
    assert say(client, history, "Oslo", stream) == "Posted to Oslo."
    say(client, history, "What is 6 * 7?", stream)
    assert "84" in say(client, history, "double that", stream)
    assert posted == ["Oslo"]


def test_an_unknown_history_is_read_again_without_its_effects(connect, clerk, posted):
    said = ["post a parcel to Oslo", "Done.", "What is 6 * 7?", "42"]
    history = [
        {"role": r, "content": t} for r, t in zip(["user", "assistant"] * 2, said, strict=True)
    ]
    assert "84" in say(connect(clerk), history, "double that")
    assert posted == []


def test_chats_that_begin_alike_do_not_share_a_memory(connect, clerk):
    client, ann, bo = connect(clerk), [], []
    for history in (ann, bo):
        say(client, history, "What is 6 * 7?")
    say(client, ann, "Remember that my desk is B12.")
    assert "B12" not in say(client, bo, "What is my desk?")
    assert "B12" in say(client, ann, "What is my desk?")


@pytest.mark.parametrize(
    "options",
    [
        {"n": 2},
        {"response_format": {"type": "json_object"}},
        {"tool_choice": "required"},
        {"messages": []},
        {"messages": ["hello"]},
        {"messages": [{"role": "assistant", "content": "hello"}]},
        {"messages": [{"role": "user", "content": 7}]},
        {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {}}]}]},
    ],
)
def test_what_cannot_be_honoured_is_a_bad_request(connect, clerk, options):
    with pytest.raises(openai.BadRequestError):
        say(connect(clerk), [], FEE, **options)


@pytest.mark.parametrize("stream", [False, True])
def test_a_failure_is_withheld_and_the_client_does_not_try_again(connect, stream):
    tasks = []

    @auto(persona="Clerk")
    def broken(me, task):
        tasks.append(task)
        raise OSError("the code is 1234")

    with pytest.raises(openai.APIError, match="log says why"):
        say(connect(broken()), [], FEE, stream)
    assert len(tasks) == 1


class Slow:
    """A provider that writes a word, and then waits until it is cancelled."""

    def __init__(self):
        self.cancelled = threading.Event()

    def begin(self, request, tools):
        return self

    async def decide(self, results):
        try:
            await current_supervisor.get().sink.write("Well")
            await asyncio.sleep(30)
        finally:
            self.cancelled.set()
        return Answer(answered=True, text="Well.")


def events_of(url, question):
    with (
        httpx.Client(trust_env=False) as web,
        httpx_sse.connect_sse(web, "POST", f"{url}/ask", json={"question": question}) as source,
    ):
        yield from ((event.event, event.json()) for event in source.iter_sse())


def test_events_are_the_steps_the_text_and_the_answer(served, clerk):
    *steps, (_, text), (name, answer) = events_of(served(clerk), "open the safe")
    assert (name, text, [data for _, data in steps]) == ("answer", answer["text"], answer["trace"])
    assert "OSError" in text
    assert "1234" not in repr(answer)


def test_no_event_gives_away_a_blocked_answer(served, clerk):
    clerk.hooks = [type("Guard", (), {"post_completion": lambda *_: Block("No.")})()]
    assert "euros" not in repr(list(events_of(served(clerk), FEE)))


def test_a_stream_holds_its_turn_and_hanging_up_cancels_the_run(served):
    url = served(LmmAgent(provider=(slow := Slow())), concurrency=1)
    events = events_of(url, FEE)
    assert next(events) == ("text", "Well")
    assert httpx.get(f"{url}/agents", trust_env=False).status_code == 429
    events.close()
    assert slow.cancelled.wait(20)


def test_a_stream_that_runs_out_of_time_ends_with_an_error(served):
    *_, (name, data) = events_of(served(LmmAgent(provider=Slow()), timeout=0.2), FEE)
    assert (name, "within 0.2 seconds" in data["error"]) == ("error", True)


def over_mcp(url, work, mode="auto"):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def main():
        async with (
            httpx2.AsyncClient(headers=BEARER, trust_env=False) as web,
            Client(streamable_http_client(url, http_client=web), mode=mode) as client,
        ):
            return await work(client)

    return asyncio.run(main())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_offers_the_tools_to_a_caller_who_is_not_the_local_user(served, clerk, posted, mode):
    clerk.ask_sync("Remember that my desk is B12.")

    async def work(client):
        async def call(name, **arguments):
            return (await client.call_tool(name, arguments)).content[0].text

        names = [listed.name for listed in (await client.list_tools()).tools]
        assert ("post_parcel" in names, "wipe" in names) == (True, False)
        assert "Source: fees.md" in await call("ask", question=FEE)
        assert "B12" not in await call("ask", question="What is my desk?")
        assert "log says why" in await call("open_safe")
        assert "not on offer" in await call("WIPE")
        await call("post_parcel", city="Oslo")

    over_mcp(f"{served(clerk, token=TOKEN)}/mcp", work, mode)
    assert posted == ["Oslo"]


def test_mcp_needs_the_token_and_does_not_go_round_an_execute(served, clerk):
    @auto(persona="Doorman")
    def doorman(me, task):
        return "Not tonight."

    async def work(client):
        assert (await client.call_tool("post_parcel", {"city": "Oslo"})).is_error
        return [listed.name for listed in (await client.list_tools()).tools]

    url = served(clerk, doorman(tools=clerk.tools), token=TOKEN)
    assert over_mcp(f"{url}/mcp/Doorman", work) == ["ask"]
    assert httpx.post(f"{url}/mcp", json={}, trust_env=False).status_code == 401


def test_the_description_is_valid_openapi_and_fits_the_replies(served, clerk):
    with httpx.Client(base_url=served(clerk, token=TOKEN), trust_env=False) as web:
        assert web.get("/openapi.json").status_code == 401
        web.headers.update(BEARER)
        validate(described := web.get("/openapi.json").json())
        for question in (FEE, "What does a locker weigh?"):
            answer = web.post("/ask", json={"question": question}).json()
            jsonschema.validate(answer, {**described, "$ref": "#/components/schemas/Answer"})
        for path, operations in described["paths"].items():
            assert web.request(next(iter(operations)), path).status_code in (200, 415)
