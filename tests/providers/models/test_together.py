"""A model with the other parts: budgets, a workspace, telemetry, and callers over HTTP."""

import json
import logging
import pickle

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from lmm_agent import (
    Context,
    FileHistory,
    LmmAgent,
    RemoteAgent,
    Telemetry,
    TruncationBudget,
    Workspace,
)


@pytest.fixture
def chats():
    """Gives the spans of the model calls so far."""
    exporter, tracers = InMemorySpanExporter(), TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(exporter))
    with Telemetry(tracer_provider=tracers, content=True):
        yield lambda: [span for span in exporter.get_finished_spans() if span.name == "chat tiny"]


@pytest.mark.parametrize("name", ["openai", "anthropic", "bedrock"])
def test_a_long_edit_stays_within_its_budget(server, tmp_path, name):
    (tmp_path / "a.txt").write_text("".join(f"line {n} of the file\n" for n in range(100)))
    for n in range(8):
        server.calls("read", path="a.txt")
        server.calls("edit", path="a.txt", old=f"line {n} of", new=f"row {n} of")
    server.says("Done.")
    context = [FileHistory(), TruncationBudget(1_200)]
    agent = server.agent(
        name, *Workspace(tmp_path).tools("read", "edit"), approve=lambda call: True, context=context
    )
    assert agent.ask_sync("Rename the first lines.").text == "Done."
    assert (tmp_path / "a.txt").read_text().count("row") == 8
    assert max(server.heard(n).count("line 99 of") for n in range(17)) == 1


def test_a_read_larger_than_the_budget_is_refused_or_cut_as_asked(server, tmp_path):
    (tmp_path / "a.txt").write_text("a line of text\n" * 5000)

    def ask(**options):
        context = [FileHistory(), TruncationBudget(1_000, **options)]
        server.calls("read", path="a.txt").says("Done.")
        agent = server.agent("openai", *Workspace(tmp_path).tools("read"), context=context)
        return agent.ask_sync("Summarise a.txt.").text

    assert ask(keep_recent=0) == "Done."
    assert "[cut]" in server.heard()
    assert "lower keep_recent" in ask()


def test_each_model_call_is_reported_once_however_deep_it_was_made(server, chats):
    async def summarise(context: Context) -> str:
        """Summarise."""
        return (await context.complete("Be brief.")).text

    helper = LmmAgent("Helper", provider=server.provider())
    server.fails(429).calls("summarise").says("Brief.")
    server.calls("ask_helper", question="Well?").says("Yes.").says("Done.")
    assert server.agent("openai", summarise, helper).ask_sync("Go.").usage.input_tokens == 50
    assert [span.attributes.get("error.type") for span in chats()] == ["429", *[None] * 5]


def test_a_remote_agents_model_calls_are_not_reported_as_ours(server, chats, served):
    remote = RemoteAgent(served(server.says("Yes.").agent()), agent="Assistant")

    async def consult(context: Context):
        """Consult the expert."""
        return await context.ask_agent(remote, "Well?")

    assert LmmAgent(tools=[consult]).ask_sync("consult the expert").text == "Yes."
    assert len(chats()) == 1  # the server's own, as it runs in this process


def test_a_served_model_hears_only_the_caller_in_hand(server, served):
    url = served(server.agent())
    ann, bo = RemoteAgent(url), RemoteAgent(url)
    server.calls("remember_fact", statement="my desk is B12").says("Noted.")
    talk = ann.conversation()
    ann.ask_sync("My desk is B12.", conversation=talk)
    for caller, knows in ((bo, False), (ann, True)):
        server.calls("recall_facts", question="where is my desk?").says("There.")
        assert caller.ask_sync("And my desk?", conversation=talk).model == "openai:tiny"
        assert server.heard().count("B12") > 1 if knows else "B12" not in server.heard()


def test_a_served_model_is_not_told_an_exceptions_text(server, served):
    def ping():
        raise OSError("the password is swordfish")

    url = served(server.calls("ping").says("It failed.").agent("openai", ping))
    assert RemoteAgent(url).ask_sync("Ping.").text == "It failed."
    assert ("OSError" in server.heard(), "swordfish" in server.heard()) == (True, False)


@pytest.mark.parametrize("name", ["openai", "anthropic", "bedrock"])
@pytest.mark.parametrize("status", [400, 401, 403])
def test_a_key_that_the_server_quotes_is_shown_nowhere(server, chats, caplog, name, status):
    caplog.set_level(logging.INFO)
    agent = server.fails(status, f"Bad key {server.key}.").agent(name)
    answer = agent.ask_sync("Hello.")
    shown = [repr(agent), repr(agent.provider.config), json.dumps(answer.to_dict()), caplog.text]
    shown += [str(pickle.dumps(answer)), *(span.to_json() for span in chats())]
    assert str(status) in answer.text
    assert server.key not in "".join(shown)
