"""Measures that are worked out for each row."""

import pytest

from lmm_agent import LmmAgent, Table

ROWS = [
    ["Ann", "road", 60, 120],
    ["Bo", "road", 20, 30],
    ["Cy", "hill", 80, 240],
    ["Di", "hill", 5, 30],
]


@pytest.fixture(scope="module")
def agent():
    with LmmAgent() as agent:
        agent.ingest(Table(["rider", "route", "distance (km)", "time (min)"], ROWS, name="rides"))
        yield agent


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("average speed", 25 / 60),
        ("average distance divided by time", 25 / 60),
        ("average ratio of distance to time", 25 / 60),
        ("average speed in mph", 25 / 1.609344),
        ("What is the speed of Ann?", 0.5),
        ("Which rider has the highest speed?", "Bo"),
        ("median pace", 2.5),
        ("50th percentile of speed", 25 / 60),
        ("total speed", None),
        ("how many rides have a speed over 20 mph", None),
        ("average density", None),
        ("average speed in kg", None),
    ],
)
def test_a_quotient(agent, question, wanted):
    answer = agent.ask_sync(question)
    assert (answer.answered, answer.value) == (wanted is not None, pytest.approx(wanted)), (
        answer.text
    )
