"""What a call needs to run unasked, where the tool's schema or examples decide it."""

from datetime import date

import pytest

from lmm_agent import tool


def get_rides(source: str, destination: str):
    """Find rides.

    Args:
        source: The starting point of the journey.
        destination: The endpoint of the journey.
    """


def get_rainfall(city: str, month: str = ""):
    """Get the rainfall of a city in a month."""


def get_pressure(temperature: float, volume: float):
    """Get the pressure of a gas."""


def last_closing_balance(account_id: int):
    """Get the last closing balance of an account."""


def pay_person(payee: str, amount: float, private: bool = False):
    """Pay a person."""


def deposit_cheque(amount: float):
    """Deposit a cheque."""


def send_report(team: str):
    """Send the weekly report to a team."""


def export_orders():
    """Export all orders to a file."""


def close_books(day: date):
    """Close the books of a day."""


def pay_tax(amount: float, account_id: int = 0):
    """Pay tax."""


def resize_image(width: int, height: int):
    """Resize the image."""


def set_workers(count: int):
    """Set the number of workers."""


@pytest.mark.parametrize(
    ("function", "text", "arguments"),
    [
        (get_rides, "find rides from Leeds to York", {"source": "Leeds", "destination": "York"}),
        (get_rainfall, "rainfall in Oslo in March", {"city": "Oslo", "month": "March"}),
        (get_pressure, "pressure at 280 K, volume 3", {"temperature": 280, "volume": 3}),
        (last_closing_balance, "find the closing balance of account 4", {"account_id": 4}),
        (deposit_cheque, "deposit a cheque for 250", {"amount": 250}),
        (set_workers, "workers 6", {"count": 6}),
        (resize_image, "resize the image to 800x600", {"width": 800, "height": 600}),
        (send_report, "send the weekly report to sales", {"team": "sales"}),
        (export_orders, "export all orders to a file", {}),
        (close_books, "close the books of 3 May 2025", {"day": date(2025, 5, 3)}),
    ],
)
def test_it_runs(agent_with, recorded, calls, function, text, arguments):
    answer = agent_with(recorded(function)).ask_sync(text)
    assert calls == [(function.__name__, arguments)], answer.text


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (get_rides, "find rides from Leeds to a village"),
        (deposit_cheque, "deposit cheque 2207"),
        (set_workers, "6 workers"),
        (pay_tax, "pay tax for 300"),
        (pay_person, "Pay Ann $20. Keep the payment private."),
    ],
)
def test_it_is_only_proposed(agent_with, recorded, calls, function, text):
    answer = agent_with(recorded(function)).ask_sync(text)
    assert (calls, answer.proposal and answer.proposal.name) == ([], function.__name__)


def test_a_denial_that_no_example_has_is_not_sure(agent_with, recorded, calls):
    def join_club():
        """Explain how to join the club."""

    examples = [
        "how do I join the club",
        "join the club",
        "I want to join the club",
        "can I join your club",
        "joining the club",
    ]
    agent = agent_with(tool(recorded(join_club), read_only=True, examples=examples))
    agent.ask_sync("I am not able to join the club")
    assert not calls
    agent.ask_sync("how can I join the club")
    assert calls == [("join_club", {})]


def remove_pet(pet_name: str):
    """Remove a pet from the account."""


def move_visit(visit_id: int, day: date):
    """Move a visit to another day."""


def cancel_insurance(booking_id: int):
    """Cancel the insurance of a booking."""


def mute_channel(channel: str, hours: int = 1):
    """Mute a channel."""


def reverse_charge(charge_id: int):
    """Reverse a charge on the card."""


def reorder(order_id: int):
    """Order the same food as in an earlier order."""


def delete_account():
    """Delete the account."""


def create_task(title: str):
    """Create a task."""


def extend_rental(rental_id: int, days: int):
    """Extend a rental by some days."""


@pytest.mark.parametrize(
    ("function", "plain", "other"),
    [
        (remove_pet, "remove Rex from my account", "remove the late fee from my account"),
        (remove_pet, "please remove Rex", "please remove Rex \N{FACE WITH ROLLING EYES}"),
        (remove_pet, "remove Rex", "> remove Rex"),
        (remove_pet, "I want to remove Rex", "I have to remove Rex"),
        (remove_pet, "I moved. Please remove Rex", "Only one ran off. Please remove Rex"),
        (move_visit, "move visit 3 to Monday", "move visit 3 from Monday"),
        (move_visit, "move visit 3 to Monday", "move visit 3 on Monday"),
        (cancel_insurance, "cancel the insurance of booking 7", "cancel booking 7"),
        (mute_channel, "mute #news for 2 hours", "mute #news in 2 hours"),
        (reorder, "reorder 48", "order 48"),
        (delete_account, "can you delete my account?", "can you delete accounts?"),
        (create_task, "create task: fix the door", "create task button does nothing"),
        (reverse_charge, "reverse charge 88", "charge 88"),
        (extend_rental, "extend rental 4 by 2 days", "extend rental 4 to 10 days"),
    ],
)
def test_only_a_plain_command_acts_unasked(agent_with, recorded, calls, function, plain, other):
    agent = agent_with(recorded(function))
    agent.ask_sync(other)
    assert not calls
    answer = agent.ask_sync(plain)
    assert len(calls) == 1, answer.text


def test_a_tool_left_unmarked_among_look_ups_is_taken_to_act(agent_with, recorded, calls):
    @tool(read_only=True)
    def get_points():
        """Get the number of points."""

    def convert_points(points: int):
        """Convert points into cash."""

    question = "what do I get if I convert 200 points"
    agent_with(get_points, recorded(convert_points)).ask_sync(question)
    assert not calls


def get_divisor(number1: int, number2: int):
    """Get the greatest common divisor of two numbers."""


def get_tides(city: str, days: int):
    """Get the tides for a number of days."""


def get_tax(city: str, state: str):
    """Get the tax of a city."""


def get_route(bird: str, season: str = ""):
    """Get the route of a bird."""


def get_speed(distance: float, time: float):
    """Get a speed."""


@pytest.mark.parametrize(
    ("function", "text", "values"),
    [
        (get_divisor, "greatest common divisor of two numbers, say 8 and 12", [(8, 12)]),
        (get_tides, "tides in Boston for the coming week", [("Boston", 7)]),
        (get_tax, "tax in Seattle", [("Seattle", "Washington")]),
        (get_route, "autumn route of the swallow", [("swallow", "autumn")]),
        (get_speed, "speed for distance 8 and time 2. Also distance 9, time 3", [(8, 2), (9, 3)]),
    ],
)
def test_the_values_of_a_look_up(agent_with, recorded, calls, function, text, values):
    answer = agent_with(recorded(function)).ask_sync(text)
    assert [tuple(arguments.values()) for _, arguments in calls] == values, answer.text


def test_a_tool_that_gives_something_to_somebody_acts(agent_with, recorded, calls):
    def tip_driver(amount: float):
        """Give a tip to the driver."""

    agent = agent_with(recorded(tip_driver))
    agent.ask_sync("is 5 a good tip for the driver?")
    assert calls == []
    agent.ask_sync("tip the driver $5")
    assert calls == [("tip_driver", {"amount": 5})]


@pytest.mark.parametrize(
    ("name", "description", "question", "is_called"),
    [
        ("get_taxi", "Get a taxi to a city.", "how much is a taxi to Leeds?", False),
        ("get_taxi_fare", "Get a taxi fare to a city.", "how much is a taxi to Leeds?", True),
        ("list_car", "List a car for sale in a city.", "which cars are for sale in Leeds?", False),
        ("list_cars", "List cars for sale in a city.", "which cars are for sale in Leeds?", True),
    ],
)
def test_a_question_does_not_order_or_offer_a_thing(
    agent_with, recorded, calls, name, description, question, is_called
):
    def function(city: str): ...

    function.__name__, function.__doc__ = name, description
    agent_with(recorded(function)).ask_sync(question)
    assert bool(calls) == is_called
