import json
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import Block, Conversation, Document, LmmAgent, Table, ToolCall, tool
from lmm_agent.core.errors import UsageError

ORDERS = [{"order_id": 7, "item": "tent"}, {"order_id": 8, "item": "stove"}]


def cancel_order(order_id: int):
    """Cancel an order."""


def change_address(order_id: int, address: str):
    """Change the address of an order."""


def list_orders():
    """List the orders."""
    return ORDERS


def chat_with(agent):
    conversation = agent.conversation()
    return lambda text: agent.ask_sync(text, conversation=conversation)


@pytest.fixture
def shop(agent_with, recorded):
    actions = map(recorded, (cancel_order, change_address))
    return agent_with(*actions, tool(list_orders, read_only=True))


def test_a_proposal_is_a_call_that_waits_for_yes(shop, calls):
    say = chat_with(shop)
    asked = say("I no longer need order 7")
    assert (asked.answered, asked.kind, asked.text) == (False, "question", "Cancel order 7?")
    assert (asked.proposal, calls) == (ToolCall("cancel_order", {"order_id": 7}), [])
    assert asked.to_dict()["proposal"]["arguments"] == {"order_id": 7}
    done = say("yes please")
    assert (done.text, done.proposal) == ("Done: cancel order 7.", None)
    say("yes")
    assert calls == [("cancel_order", {"order_id": 7})]


@pytest.mark.parametrize(
    "reply",
    ["no", "yes?", "yes, but not yet", "yes, no wait", "maybe", "ok, don't", "yes if it is free"],
)
def test_only_a_plain_yes_runs_it(shop, calls, reply):
    say = chat_with(shop)
    say("I no longer need order 7")
    say(reply)
    assert not calls


def test_a_yes_in_another_conversation_runs_nothing(shop, calls):
    chat_with(shop)("I no longer need order 7")
    chat_with(shop)("yes")
    assert not calls


def test_a_yes_after_a_side_question_is_asked_about_again(shop, calls):
    say = chat_with(shop)
    say("I no longer need order 7")
    assert say("what is 2 + 2?").value == 4
    assert (say("yes").text, calls) == ("Cancel order 7?", [])


def test_each_of_several_calls_is_agreed_to_by_itself(shop, calls):
    say = chat_with(shop)
    texts = [say(text).text for text in ("cancel all my orders", "no", "yes")]
    assert texts[:2] == ["Cancel order 7?", "Cancel order 8?"]
    assert calls == [("cancel_order", {"order_id": 8})]


def test_the_state_is_json_and_serves_another_agent(shop, agent_with, recorded, calls):
    first, second = Conversation(), Conversation()
    for text in ("list my orders", "change the address of the stove one"):
        shop.ask_sync(text, conversation=first)
    second.state = json.loads(json.dumps(first.state))
    other = agent_with(recorded(change_address))
    for text in ("4 Mill Lane, York", "yes"):
        other.ask_sync(text, conversation=second)
    assert calls == [("change_address", {"order_id": 8, "address": "4 Mill Lane, York"})]


def test_a_proposal_for_a_tool_that_has_gone_is_dropped(shop, agent_with, recorded, calls):
    conversation = Conversation()
    shop.ask_sync("I no longer need order 7", conversation=conversation)
    assert (
        not agent_with(recorded(change_address)).ask_sync("yes", conversation=conversation).answered
    )
    assert not calls


def test_a_useless_reply_does_not_reach_the_documents_and_is_not_asked_for_ever(shop):
    shop.ingest(Document(id="d", title="Cards", text="Purple cards are accepted."))
    say = chat_with(shop)
    answers = [say(text) for text in ("cancel my order", *["purple cards"] * 3)]
    assert [answer.kind for answer in answers] == ["question"] * 3 + ["refusal"]


def test_confirm_asks_the_caller_when_there_is_no_approve(agent_with, recorded, calls):
    agent = agent_with(tool(recorded(cancel_order), confirm=True))
    assert agent.ask_sync("cancel order 7").proposal is None
    say = chat_with(agent)
    assert (say("cancel order 7").text, calls) == ("Cancel order 7?", [])
    assert say("yes").answered
    assert len(calls) == 1


class Forbid:
    def pre_tool_call(self, call, context):
        return Block("No.")


@pytest.mark.parametrize("guard", [{"approve": lambda call: False}, {"hooks": [Forbid()]}])
def test_the_callers_yes_overrules_neither_approve_nor_a_hook(agent_with, recorded, calls, guard):
    say = chat_with(agent_with(tool(recorded(cancel_order), confirm=True), **guard))
    assert say("I no longer need order 7").proposal
    assert (say("yes").answered, calls) == (False, [])


def test_values_come_from_a_function_for_each_request(agent_with, recorded, calls):
    def play(station: str):
        """Play a radio station."""

    stations = ["Jazz One", "Talk of the Town"]
    say = chat_with(agent_with(tool(recorded(play), values={"station": lambda: stations})))
    say("play talk of the town")
    assert say("play").text == "Which station: Jazz One or Talk of the Town?"
    stations.append("Night Owl")
    say("night owl")
    assert [arguments["station"] for _, arguments in calls] == ["Talk of the Town", "Night Owl"]


def test_values_that_fail_do_not_silence_the_other_tools(agent_with, recorded, calls):
    broken = tool(recorded(change_address), values={"address": lambda: 1 / 0})
    agent = agent_with(broken, recorded(cancel_order))
    agent.ask_sync("change the address of order 7 to 4 Mill Lane")
    answer = agent.ask_sync("cancel order 7")
    assert calls == [("cancel_order", {"order_id": 7})]
    assert "ZeroDivisionError" in answer.trace[0].summary


def test_a_tool_has_its_own_wording(agent_with):
    worded = tool(
        cancel_order,
        confirm=True,
        questions={"order_id": "Which order is it?"},
        confirmation="Shall I cancel number {order_id}?",
        reply="Number {order_id} is cancelled.",
    )
    say = chat_with(agent_with(worded))
    texts = [say(text).text for text in ("cancel my order", "7", "yes")]
    assert texts == ["Which order is it?", "Shall I cancel number 7?", "Number 7 is cancelled."]


@pytest.mark.parametrize(
    "options",
    [
        {"questions": {"order": "Which?"}},
        {"confirmation": "Cancel {order}?"},
        {"reply": "Done {"},
        {"values": {"order_id": "78"}},
        {"values": [7, 8]},
    ],
)
def test_faulty_wording_is_an_error_when_declared(options):
    with pytest.raises(UsageError, match="cancel_order"):
        tool(cancel_order, **options)


@dataclass
class Parcel:
    weight_kg: float
    is_signed: bool


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (ORDERS, "1. order id: 7, item: tent\n2. order id: 8, item: stove"),
        (Parcel(1.5, is_signed=True), "Weight kg: 1.5\nIs signed: yes"),
        ({"tags": ["new", "{x}"], "note": None}, "Tags: new, {x}\nNote: none"),
        ([], "none"),
    ],
)
def test_a_record_is_shown_as_text(agent_with, value, text):
    def get_report():
        """Get the report."""
        return value

    answer = agent_with(get_report).ask_sync("get the report")
    assert (answer.text, answer.value) == (text, value)


_PIECES = [
    *("cancel", "change the address of", "order 7", "my orders", "it", "the second one", "list"),
    *("if", "unless", "not", "don't", "but", "and", "then", "all", "except", "instead of", "no"),
    *("yes", "I mean", "I want", "can I", "please", "thanks", "4 Mill Lane", ",", "?", ".", '"'),
]
_MESSAGES = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=7).map(" ".join)


@settings(max_examples=150)
@given(st.lists(_MESSAGES, min_size=1, max_size=3))
def test_no_conversation_makes_it_fail(turns):

    agent = LmmAgent(tools=[cancel_order, change_address, tool(list_orders, read_only=True)])
    conversation = agent.conversation()
    for turn in turns:
        assert agent.ask_sync(turn, conversation=conversation).text
        json.dumps(conversation.state)


@pytest.mark.parametrize(
    ("question", "order", "meant"),
    [
        ("order id and item of the orders with total over 40", "cancel the second one", 9),
        ("order id and item of the orders with total over 40", "cancel the tent", 7),
        ("order id and item of the orders with total under 40", "cancel it", 8),
    ],
)
def test_the_rows_of_a_table_answer_can_be_pointed_at(agent_with, question, order, meant):
    def cancel_order(order_id: int):
        """Cancel an order."""

    agent = agent_with(cancel_order)
    rows = [[7, "tent", 80], [8, "stove", 30], [9, "lamp", 50]]
    agent.ingest(Table(["Order ID", "item", "total"], rows, name="orders"))
    chat = agent.conversation()
    assert agent.ask_sync(question, conversation=chat).kind == "table"
    answer = agent.ask_sync(order, conversation=chat)
    assert answer.proposal == ToolCall("cancel_order", {"order_id": meant}), answer.text


@pytest.mark.parametrize("other", ["cancel class 3 at 5pm", "remind me to rest"])
@pytest.mark.parametrize("replies", [["yes", "yes", "yes"], ["all"], ["no", "yes", "yes"]])
def test_a_later_question_takes_the_place_of_a_proposal(
    agent_with, recorded, calls, other, replies
):
    def cancel_order(order_id: int):
        """Cancel an order."""

    def cancel_class(class_id: int):
        """Cancel a class."""

    agent = agent_with(recorded(cancel_order), recorded(cancel_class))
    chat = agent.conversation()
    for text in ("I no longer need order 7", other):
        assert agent.ask_sync(text, conversation=chat).kind == "question"
    for reply in replies:
        agent.ask_sync(reply, conversation=chat)
    assert not calls
