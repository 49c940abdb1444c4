"""What a call needs to run unasked, where the tool's schema or examples decide it."""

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
