from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple

import pytest
from pydantic import BaseModel, Field

from lmm_agent import Answer, LmmAgent, LmmError, Table


class Pay(BaseModel):
    name: str
    annual_salary: int


@dataclass
class Team:
    team: str
    annual_salary: float


class Named(NamedTuple):
    name: str


class Unrelated(BaseModel):
    colour: str = "red"


@pytest.fixture(scope="module")
def staff():
    rows = [["Ann", "Red", 50], ["Bo", "Red", 70], ["Cy", "Blue", 20]]
    agent = LmmAgent()
    agent.ingest(Table(["Name", "Team", "Annual salary"], rows, name="staff"))
    return agent


def saying(value, **details):
    """An agent whose provider found that span."""

    class Found:
        def begin(self, request, tools):
            return self

        async def decide(self, results):
            return Answer(answered=True, text=str(value), value=value, kind="document")

    return LmmAgent(provider=Found(), **details)


@pytest.mark.parametrize(
    ("question", "output", "value"),
    [
        (
            "list the name and annual salary of team Blue",
            list[Pay],
            [Pay(name="Cy", annual_salary=20)],
        ),
        ("list the name and annual salary of team Blue", Pay, Pay(name="Cy", annual_salary=20)),
        ("list the name and annual salary of team Blue", list[tuple[str, int]], [("Cy", 20)]),
        ("total annual salary by team", list[Team], [Team("Red", 120), Team("Blue", 20)]),
        ("list the names in team Red", list[str], ["Ann", "Bo"]),
        ("list the names in team Red", list[Named], [Named("Ann"), Named("Bo")]),
        ("list the names in team Red", list[dict], [{"Name": "Ann"}, {"Name": "Bo"}]),
        ("total annual salary", float, 140.0),
        ("What is 6 * 7?", int | None, 42),
    ],
)
def test_rows_become_the_type_asked_for(staff, question, output, value):
    found = staff.ask_sync(question, output=output).value
    assert type(found) is type(value)
    assert found == value or found[::-1] == value


@pytest.mark.parametrize(
    ("question", "output", "reason"),
    [
        ("list the names in team Red", list[Pay], "annual_salary: Field required"),
        ("list the names in team Red", list[Unrelated], "The columns are: Name"),
        ("list the names in team Red", Named, "it has 2 rows"),
        ("What is 1 / 3?", int, "fractional part"),
        ("What is 6 * 7?", Annotated[int, Field(lt=10)], "less than 10"),
        ("What is 2 - 1?", bool, "it is a number"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_reason(staff, question, output, reason):
    answer = staff.ask_sync(question, output=output)
    assert (answer.answered, answer.value) == (False, None)
    assert reason in answer.text


@pytest.mark.parametrize(
    ("span", "output", "value"),
    [
        ("12", int, 12),
        ("twelve books", int, 12),
        ("$1,200.50", float, 1200.5),
        ("$1,200.50", Decimal, Decimal("1200.5")),
        ("1.5 million", int, 1_500_000),
        ("21 days", int, 21),
        ("three weeks", timedelta, timedelta(days=21)),
        ("3 May 1998", date, date(1998, 5, 3)),
        ("It opened on 3 May 1998.", date, date(1998, 5, 3)),
        ("1998", int, 1998),
        ("red", Literal["red", "blue"], "red"),
        (12, str, "12"),
    ],
)
def test_a_span_becomes_a_number_or_a_date(span, output, value):
    assert repr(saying(span).ask_sync("?", output=output).value) == repr(value)


@pytest.mark.parametrize(
    ("span", "output"),
    [
        ("5 to 7 days", int),
        ("20 cents for the first 3 days", float),
        ("1 hour 15 minutes", int),
        ("several days", int),
        ("3 May 1998", int),
        ("May 1998", date),
        ("1998", date),
        ("3 May", date),
        ("03/04/2020", date),
        ("two months", timedelta),
        ("Ann", int),
        (True, int),
    ],
)
def test_a_span_with_no_one_exact_value_is_refused(span, output):
    assert not saying(span).ask_sync("?", output=output).answered


def test_a_result_comes_as_it_is_and_a_refusal_says_that_the_tool_ran():
    class Kettle:
        pass

    kettle = Kettle()

    def boil_kettle():
        """Boil the kettle."""
        return kettle

    agent = LmmAgent(tools=[boil_kettle])
    assert agent.ask_sync("boil the kettle", output=Kettle).value is kettle
    assert "(Already done: boil_kettle.)" in agent.ask_sync("boil the kettle", output=int).text


def test_a_value_that_a_hook_puts_in_is_checked_too():
    class Swap:
        def post_completion(self, answer, context):
            return replace(answer, value="many")

    assert not saying("12", hooks=[Swap()]).ask_sync("?", output=int).answered


@pytest.mark.parametrize("output", ["int", 3, 0, [Pay]])
def test_output_must_be_a_type(output):
    with pytest.raises(LmmError, match="output must be a type"):
        LmmAgent().ask_sync("What is 6 * 7?", output=output)
