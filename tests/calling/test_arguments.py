from datetime import date, datetime, timedelta
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from lmm_agent import LmmAgent, Tool, tool


@pytest.fixture
def filled(agent_with):
    """The arguments that a request gives to a tool with these properties, or None."""

    def fill(text, name, description, properties):
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        echo = Tool.from_schema(name, description, schema, lambda **arguments: arguments)
        return agent_with(echo).ask_sync(text).value

    return fill


def number(description=""):
    return {"type": "number", "description": description}


def string(description=""):
    return {"type": "string", "description": description}


@pytest.mark.parametrize(
    "text",
    [
        "area of a triangle with base 10 and height 5",
        "area of a triangle with a height of 5 and a base of 10",
        "triangle area, height=5, base=10",
        "triangle area: height 5 base 10",
        "what is the area of a triangle 5 high with a base of ten?",
        "triangle area for 10 and 5",
    ],
)
def test_labels_outweigh_order(filled, text):
    properties = {"base": number(), "height": number()}
    assert filled(text, "triangle_area", "", properties) == {"base": 10, "height": 5}


def test_units_place_values(filled):
    properties = {"weight": number(), "height": number()}
    assert filled("bmi for 180 cm and 85 kg", "bmi", "", properties) == {
        "weight": 85,
        "height": 180,
    }


@pytest.mark.parametrize(
    ("unit", "amount", "arguments"),
    [
        ("meters", "3 m", {"limit": 3}),
        ("meters", "175 cm", {"limit": 1.75}),
        ("Celsius", "212 °F", {"limit": 100}),
        ("dollars", "5 euros", None),
        ("volts", "5 amps", None),
    ],
)
def test_a_value_in_another_unit_is_converted_or_not_used(filled, unit, amount, arguments):
    properties = {"limit": number(f"In {unit}.")}
    assert filled(f"set the limit to {amount}", "set_limit", "", properties) == arguments


@pytest.mark.parametrize(("description", "rate"), [("As a decimal.", 0.05), ("In percent.", 5)])
def test_a_percentage_follows_the_description(filled, description, rate):
    assert filled("interest at 5%", "interest", "", {"rate": number(description)}) == {"rate": rate}


@pytest.mark.parametrize(
    ("text", "description", "day"),
    [
        ("tides on 9 April", "", "2026-04-09"),
        ("tides on 9 April", "As MM/DD/YYYY.", "04/09/2026"),
        ("tides on 04/09/2026", "As DD/MM/YYYY.", "04/09/2026"),
        ("tides tomorrow, today is 1 May 2020", "", "2020-05-02"),
    ],
)
def test_a_date_is_written_as_the_parameter_says(filled, text, description, day):
    assert filled(text, "tides", "", {"date": string(description)}) == {"date": day}


@pytest.mark.parametrize(
    ("description", "city"), [("", "Austin"), ("In the form 'City, State'.", "Austin, TX")]
)
def test_a_city_gets_its_state_only_if_that_is_asked_for(filled, description, city):
    assert filled("events in Austin", "events", "", {"city": string(description)}) == {"city": city}


def test_other_types(agent_with):
    class Guest(BaseModel):
        name: str
        age: int

    def register(guest: Guest, day: date):
        """Register a guest."""
        return guest.name, guest.age, day

    def mean(values: list[float]):
        """Calculate the mean."""
        return values

    def set_alarm(hour: int, minute: int):
        """Set an alarm."""
        return hour, minute

    def snooze(length: timedelta):
        """Snooze for a while."""
        return length

    def translate(text: str, language: Literal["de", "fr"]):
        """Translate a text."""
        return text, language

    agent = agent_with(register, mean, set_alarm, snooze, translate)
    assert {
        text: agent.ask_sync(text).value
        for text in (
            "register guest Ada, age 36, tomorrow",
            "mean of 1, 2.5 and 4",
            "mean of [3, -4]",
            "set an alarm for 7:15 pm",
            "snooze for 1 hour 30 minutes",
            "translate 'cat' into French",
        )
    } == {
        "register guest Ada, age 36, tomorrow": ("Ada", 36, date(2026, 3, 7)),
        "mean of 1, 2.5 and 4": [1, 2.5, 4],
        "mean of [3, -4]": [3, -4],
        "set an alarm for 7:15 pm": (19, 15),
        "snooze for 1 hour 30 minutes": timedelta(minutes=90),
        "translate 'cat' into French": ("cat", "fr"),
    }


def book_room(room: str, people: int, start: datetime):
    """Book a meeting room."""


def test_the_trace_says_why_each_argument_has_its_value(agent_with):
    answer = agent_with(book_room).ask_sync("book the blue room for 6 people tomorrow at 3pm")
    steps = {step.data["parameter"]: step for step in answer.trace if step.kind == "argument"}
    assert list(steps) == ["room", "people", "start"]
    assert steps["people"].summary.startswith('book_room.people is 6 from "6"')
    assert 'beside "people"' in steps["people"].summary


def test_what_an_action_passed_over_is_in_the_answer(agent_with):
    def pay(amount: float, recipient: str):
        """Pay someone."""

    assert agent_with(pay).ask_sync("pay Ada $5 for lunch").text.endswith('(Not used: "lunch".)')


def test_a_filter_that_a_look_up_lacks_stops_it(agent_with):
    def get_weather(city: str):
        """Get the current weather."""

    answer = agent_with(get_weather).ask_sync("weather in Oslo tomorrow")
    assert answer.text.startswith('I have no use for "tomorrow".')


@pytest.mark.parametrize(
    ("example", "text"),
    [
        ("it's too dark in the kitchen", "it's too dark in the garage"),
        ("let there be light in {room}", "Please let there be light in garage!"),
    ],
)
def test_an_example_teaches_a_phrasing(agent_with, example, text):
    def lamps_up(room: str):
        """Raise the lamps."""
        return room

    assert not agent_with(lamps_up).ask_sync(text).answered
    taught = agent_with(tool(lamps_up, examples=[example]))
    assert taught.ask_sync(text).value == "garage"
    assert not taught.ask_sync(f"I wonder if {text}").answered


def test_placeholders_say_which_value_is_which(agent_with):
    @tool(examples=["take {b} away from {a}"])
    def difference(a: int, b: int):
        return a - b

    assert agent_with(difference).ask_sync("take 3 away from 10").value == 7


def test_a_tool_that_is_not_symbolic_is_never_matched(agent_with):
    assert (
        "book_room" not in agent_with(tool(book_room, symbolic=False)).ask_sync("book a room").text
    )


def test_a_change_of_tools_is_seen(agent_with):
    def double(n: int):
        """Double a number."""
        return 2 * n

    agent = agent_with(book_room)
    assert not agent.ask_sync("frobnicate or double 4").answered
    agent.tools = (double,)
    assert agent.ask_sync("double 4").value == 8


def send(to: list[str], text: str, copies: int = 1, urgent: bool = False, day: date | None = None):
    """Send a message."""


ANY_AGENT = LmmAgent(tools=[book_room, tool(send, examples=["ping {to} with {text}"])])
_PIECES = """
book room send message ping with and then it for to at 3 3pm 1/2/2026 tomorrow Ada not " ' , . : ?
[1, 2] ( $5 5% a@b.org #7 x^2 - 1e999 today is please urgent 東京 😀 on off
"""
PIECES = _PIECES.split()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12), st.sampled_from([" ", ""]))
def test_no_text_makes_matching_fail(pieces, gap):
    assert ANY_AGENT.ask_sync(gap.join(pieces)).text


@pytest.mark.parametrize(
    "properties",
    [
        None,
        [],
        {"x": None},
        {"x": {"type": ["string", "null"], "enum": [None]}},
        {"": {"items": 3}},
    ],
)
def test_an_odd_schema_is_no_crash(agent_with, properties):
    odd = Tool("beep", "", {"properties": properties}, lambda **_: "beeped")
    assert agent_with(odd).ask_sync("beep").value == "beeped"


@pytest.mark.parametrize(
    "text", ["convert 200 US dollars to euros", "convert into euros the sum of 200 US dollars"]
)
def test_the_unit_of_an_amount_is_the_one_to_convert_from(text):
    def convert(amount: float, base_currency: str, target_currency: str):
        """Convert an amount of money."""
        return amount, base_currency, target_currency

    assert LmmAgent(tools=[convert]).ask_sync(text).value == (200, "USD", "EUR")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("send a message to the team saying lunch is ready", ("team", "lunch is ready")),
        ('send "hi" to Bob', ("Bob", "hi")),
        ("send a message saying hi", None),
    ],
)
def test_who_gets_a_message_is_told_from_what_it_says(text, value):
    def send_message(to: str, text: str):
        """Send a message to someone."""
        return to, text

    assert LmmAgent(tools=[send_message]).ask_sync(text).value == value


@pytest.mark.parametrize(
    "words", ["6 by 7", "12 and 930", "6 by minus 7", "60 with 2", "3 dozen by 2"]
)
def test_a_plain_command_reads_as_it_does_with_a_full_stop(agent_with, words):
    def multiply(a: int, b: int):
        """Multiply two numbers."""
        return a, b

    plain, stopped = (agent_with(multiply).ask_sync(f"multiply {words}{end}") for end in ("", "."))
    assert (plain.answered, plain.value) == (True, stopped.value)


@pytest.mark.parametrize(
    ("name", "description", "question"),
    [
        ("snooze", "Snooze alarms.", "is snooze on?"),
        ("top_up", "Top up the card.", "was there a top up?"),
        ("generate_invoice", "Generate and send an invoice.", "where is the invoice?"),
    ],
)
def test_a_question_does_not_run_a_tool_whose_verb_is_unusual(
    agent_with, name, description, question
):
    made = []
    agent = agent_with(Tool.from_schema(name, description, {}, lambda: made.append(name)))
    agent.ask_sync(question)
    assert not made
    agent.ask_sync(name.replace("_", " "))
    assert made == [name]
