"""Served agents with the other parts: scripts, memory, workspaces, hooks and pools."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from lmm_agent import (
    Answer,
    AutoAgent,
    LmmAgent,
    LmmError,
    Message,
    RemoteAgent,
    RemoteError,
    Table,
    Workspace,
    auto,
)
from lmm_agent.serve.http import bounded, wire


def book_room(room: str, people: int) -> str:
    """Book a room for a number of people."""
    return f"{room} for {people}"


@auto(persona="Clerk")
async def clerk(me, task):
    return await me.ask(task.description)


@pytest.mark.parametrize("hops", [1, 2])
def test_an_agents_own_execute_keeps_each_callers_conversation_and_facts(served, hops):
    url = served(clerk(tools=[book_room]))
    url = url if hops == 1 else served(RemoteAgent(url))
    ann, bo = RemoteAgent(url), RemoteAgent(url)
    talk = ann.conversation()
    assert not ann.ask_sync('book room "Oak"', conversation=talk).answered
    assert bo.ask_sync("4", conversation=talk).value != "Oak for 4"
    assert ann.ask_sync("4", conversation=talk).value == "Oak for 4"
    ann.ask_sync("remember that my desk is B12")
    assert [caller.ask_sync("where is my desk?").value for caller in (ann, bo)] == ["B12", None]


def test_callers_share_no_hot_memory(served):
    @auto
    def diarist(me, task):
        me.add_message(Message("user", task.description))
        return [message.text for message in me.memory]

    agent = diarist()
    agent.add_message(Message("user", "local"))
    url = served(agent)
    ann, bo = RemoteAgent(url), RemoteAgent(url)
    heard = [who.ask_sync(text).value for who, text in ((ann, "a"), (bo, "b"), (ann, "c"))]
    assert heard == [["a"], ["b"], ["a", "c"]]
    assert [message.text for message in agent.memory] == ["local"]


def test_callers_share_no_todo_list(served, tmp_path):
    url = served(LmmAgent(tools=Workspace(tmp_path).tools("todo_read", "todo_write")))
    ann, bo = RemoteAgent(url), RemoteAgent(url)
    ann.ask_sync("set the todo list to sand and paint")
    assert "empty" in bo.ask_sync("show the todo list").text
    assert "paint" in ann.ask_sync("show the todo list").text


def test_the_trace_does_not_give_away_what_a_hook_took_out(served):
    class Censor:
        def post_completion(self, answer, context):
            return replace(answer, text="***", value=None)

    def vault_code() -> str:
        """Tell the vault code."""
        return "swordfish"

    remote = RemoteAgent(served(LmmAgent(tools=[vault_code], hooks=[Censor()])))
    answer = remote.ask_sync("tell the vault code")
    assert answer.text == "***"
    assert "swordfish" not in str(answer.to_dict())


def test_mathematics_arrives_as_it_was(served):
    agent = LmmAgent()
    remote = RemoteAgent(served(agent))
    for question in (
        "derivative of sin(x)*exp(x)/3",
        "factor 2x^2 - 2",
        "solve x^2 = -2",
        "solve x^2 > 4",
        "solve sin(x) = 0",
    ):
        local = agent.ask_sync(question)
        assert local.answered
        assert str(value := remote.ask_sync(question).value) == str(local.value)
        assert type(value) is type(local.value)
        assert value == local.value or "sin(x) =" in question  # each solving has its own dummy


def test_a_fitted_formula_and_numpy_values_arrive_as_numbers(served):
    import sympy

    formula = sympy.Float(0.1) * sympy.Symbol("a b") ** 2 + sympy.Float("2.5", 30)
    values = [formula, np.int64(3), np.arange(2000), sympy.zeta(3)]
    remote = RemoteAgent(served(auto(lambda me, task: values)()))
    assert remote.ask_sync("go").value == [formula, 3, list(range(2000)), "zeta(3)"]


@pytest.mark.parametrize(("module", "limit"), [(bounded, "MAX_CELLS"), (wire, "MAX_REPLY_BYTES")])
def test_a_large_table_arrives_whole_or_not_at_all(served, monkeypatch, module, limit):
    table = Table(["n"], [[n] for n in range(5000)])
    remote = RemoteAgent(
        served(auto(lambda me, task: Answer(answered=True, text="", table=table))())
    )
    assert remote.ask_sync("all").table.rows == list(table.rows)
    monkeypatch.setattr(module, limit, 4000)
    with pytest.raises(RemoteError, match="the limit is 4,000") as caught:
        remote.ask_sync("all")
    assert (caught.value.kind, caught.value.repeatable) == ("remote", False)


def test_two_servers_sit_in_one_pool_and_serve_one_agent_as_tools(served, tmp_path):
    remotes = [RemoteAgent(served(auto(lambda me, task, n=n: n)())) for n in (1, 2)]
    report = AutoAgent(remotes, home=tmp_path).run_sync("go")
    assert [outcome.value.value for outcome in report.outcomes] == [1, 2]
    named = [replace(r, persona=name) for r, name in zip(remotes, ("North", "South"), strict=True)]
    assert LmmAgent(tools=named).ask_sync('ask south "how many?"').value == 2


@pytest.mark.parametrize("token", ["sé cret", "two\nlines", 5])
def test_a_token_that_cannot_be_sent_is_refused_at_once(token):
    with pytest.raises(LmmError, match="printable ASCII"):
        RemoteAgent("http://localhost", token=token)


def test_an_error_shows_no_secret(served):
    url = served(LmmAgent(), token="right").replace("//", "//ann:hunter2@")
    remote = RemoteAgent(url, token="swordfish")
    with pytest.raises(RemoteError) as caught:
        remote.ask_sync("hello")
    assert pickle.loads(pickle.dumps(caught.value)).status == 401
    shown = f"{remote!r} {caught.value!r} {pickle.dumps(caught.value)}"
    assert not any(secret in shown for secret in ("hunter2", "swordfish", remote.caller_key))
