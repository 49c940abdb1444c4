from datetime import datetime
from typing import Literal

import pytest

from lmm_agent import tool


def book_room(room: str, people: int, start: datetime):
    """Book a meeting room."""


def send_email(to: str, subject: str):
    """Send an e-mail."""


def get_weather(city: str):
    """Get the weather."""


@pytest.fixture
def say(agent_with, recorded):
    agent = agent_with(*map(recorded, (book_room, send_email, get_weather)))
    conversation = agent.conversation()
    return lambda text: agent.ask_sync(text, conversation=conversation)


def booked(calls):
    return [(a["room"], a["people"], f"{a['start']:%d %b %H:%M}") for _, a in calls]


@pytest.mark.parametrize("reply", ["6", "six people", "for 6, please", "make it 6"])
def test_the_reply_completes_the_call(say, calls, reply):
    asked = say("book the blue room tomorrow at 3pm")
    assert (asked.answered, asked.kind, calls) == (False, "question", [])
    assert "people" in asked.text
    assert say(reply).answered
    assert booked(calls) == [("blue", 6, "07 Mar 15:00")]


def test_arguments_may_come_one_by_one(say, calls):
    for text in ("book a room", "the blue room", "4", "Monday at 9am"):
        assert not calls
        say(text)
    assert booked(calls) == [("blue", 4, "09 Mar 09:00")]


@pytest.mark.parametrize(
    ("when", "doubt", "reply", "start"),
    [
        ("on 04/05/2026 at 10am", "5 April or 4 May", "4 May 2026 at 10am", "04 May 10:00"),
        ("on 04/05/2026 at 10am", "5 April or 4 May", "4 May", "04 May 10:00"),
        ("tomorrow", "no time of day", "3pm", "07 Mar 15:00"),
        ("tomorrow at 3", "before or after noon", "pm", "07 Mar 15:00"),
        ("tomorrow at 3", "before or after noon", "3pm", "07 Mar 15:00"),
    ],
)
def test_an_unclear_time_is_asked_about(say, calls, when, doubt, reply, start):
    assert doubt in say(f"book the blue room for 2 people {when}").text
    say(reply)
    assert booked(calls) == [("blue", 2, start)]


@pytest.mark.parametrize(
    "other",
    ["what is 2 + 2?", "tell me a joke", "never mind", "no thanks"],
)
def test_after_another_request_a_bare_value_runs_nothing(say, calls, other):
    say("book the blue room tomorrow at 3pm")
    say(other)
    say("6")
    assert not calls


@pytest.mark.parametrize("other", ["weather in Oslo", "don't send it", "who won?", "cancel"])
def test_another_request_is_not_taken_for_free_text(say, calls, other):
    say("send an email to ada@example.com")
    say(other)
    assert "send_email" not in dict(calls)


@pytest.mark.parametrize(
    ("replies", "booking"),
    [
        (["no, the red room", "4"], ("red", 4, "07 Mar 15:00")),
        (["sorry, I meant Monday at 9am", "4"], ("blue", 4, "09 Mar 09:00")),
        (["actually the red room for 4 people"], ("red", 4, "07 Mar 15:00")),
        (["sorry, 4"], ("blue", 4, "07 Mar 15:00")),
    ],
)
def test_a_reply_may_correct_what_was_given(say, calls, replies, booking):
    for text in ("book the blue room tomorrow at 3pm", *replies):
        say(text)
    assert booked(calls) == [booking]


@pytest.mark.parametrize(("text", "city"), [("no, I meant Lyon", "Lyon"), ("and Bath?", "Bath")])
def test_a_look_up_is_repeated_with_another_place(say, calls, text, city):
    say("weather in Paris")
    say(text)
    assert calls[1:] == [("get_weather", {"city": city})]


def test_a_reply_that_also_fits_a_look_up_completes_the_call(agent_with, recorded, calls):
    def get_balance(account: Literal["checking", "savings"]):
        """Get an account's balance."""

    def transfer(amount: float, from_account: str, to_account: str):
        """Transfer money between accounts."""

    agent = agent_with(recorded(get_balance), recorded(transfer))
    conversation = agent.conversation()
    for text in ("transfer $20 from checking", "savings"):
        agent.ask_sync(text, conversation=conversation)
    assert [(name, a.get("to_account")) for name, a in calls] == [("transfer", "savings")]


def test_a_hesitation_is_no_value(say, calls):
    say("book a room for 4 people tomorrow at 3pm")
    say("hmm")
    assert not calls


def test_free_text_is_read_back_as_typed(say, calls):
    say("send an email to ada@example.com")
    assert say("Lunch at 12, and more!").proposal
    say("yes")
    assert calls == [("send_email", {"to": "ada@example.com", "subject": "Lunch at 12, and more!"})]


def test_without_a_conversation_nothing_waits(agent_with, recorded, calls):
    agent = agent_with(recorded(get_weather))
    assert "city" in agent.ask_sync("what's the weather?").text
    agent.ask_sync("Oslo")
    assert not calls


def test_a_completed_call_still_needs_approval(agent_with, recorded, calls):
    agent = agent_with(tool(recorded(get_weather), confirm=True), approve=lambda call: False)
    conversation = agent.conversation()
    agent.ask_sync("what's the weather?", conversation=conversation)
    answer = agent.ask_sync("Oslo", conversation=conversation)
    assert (answer.answered, calls) == (False, [])
    assert "get_weather" in answer.text
