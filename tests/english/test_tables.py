"""What English about tables must do that one table and one outcome cannot show."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent import LmmAgent, Table

from .corpus import ask, cases

CASES = cases("tables/constructions.txt")
ANSWERED = [case for case in CASES if not case.outcome.startswith(("refused", "nothing"))]
WORDS = sorted({word for case in ANSWERED for word in case.request.split()})


@pytest.fixture(scope="module")
def agent():
    made = LmmAgent()
    made.ingest(*(case.table for case in {case.name: case for case in CASES}.values()))
    return made


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("how many Gentoo", 3),
        ("total revenue in the North", 2200),
        ("who earns the most", "Fay Singh"),
    ],
)
def test_the_right_table_is_picked(agent, question, value):
    assert agent.ask_sync(question).value == value


@pytest.mark.parametrize(
    ("question", "reason"),
    [("salary of Gentoo penguins", "no key joins"), ("how many rows", "Do you mean")],
)
def test_a_question_that_no_one_table_answers_is_refused(agent, question, reason):
    answer = agent.ask_sync(question)
    assert not answer.answered
    assert reason in answer.text


def test_synonyms_name_a_column():
    agent = LmmAgent()
    agent.ingest(Table(["k", "zq"], [["a", 1], ["b", 4]], synonyms={"zq": "carbon footprint"}))
    assert agent.ask_sync("total carbon footprint").value == 5


def test_a_column_of_unique_values_is_searched_by_whole_cell():
    agent = LmmAgent()
    agent.ingest(Table(["sku", "price"], [[f"AB-{n}", n * 2] for n in range(6000)]))
    assert agent.ask_sync("price of ab 5123").value == 10246


def test_a_total_row_that_the_question_leaves_out_is_not_mentioned():
    shops = next(case for case in cases("tables/*.txt") if case.name == "shops")
    assert "Total" not in ask(shops.reworded("total sales of Aby and Bray"))[0].text


@pytest.mark.parametrize(
    "order",
    ["sell Osprey", "please call Mary", "email raj@example.com about the invoice", "delete Tern"],
)
def test_an_order_is_left_alone(order):
    boats = next(case for case in cases("tables/*.txt") if case.name == "boats")
    answer, _ = ask(boats.reworded(order))
    assert not answer.answered
    assert "boats" not in answer.text


@pytest.mark.parametrize("question", ["north or " * 300, "5 or " * 34, "9" * 2000, "?"], ids=len)
def test_input_past_the_limits_is_refused(agent, question):
    assert agent.ask_sync(question).kind == "refusal"


@settings(max_examples=250)
@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=9))
def test_any_words_get_an_answer_or_a_refusal(agent, words):
    answer = agent.ask_sync(" ".join(words))
    assert not [step for step in answer.trace if step.kind == "error"]


@settings(max_examples=60)
@given(st.sampled_from(ANSWERED), st.sampled_from(["in Zanzibar", "for Qwerty Ltd"]))
def test_a_name_that_the_table_lacks_is_never_dropped(case, place):
    answer, _ = ask(case.reworded(f"{case.request.rstrip('?')} {place}"))
    assert not answer.answered, answer.text


def test_a_question_that_fits_two_tables_is_answered_only_if_they_agree():
    agent = LmmAgent()
    agent.ingest(
        Table(["name", "age", "city"], [["Ann", 30, "Oslo"], ["Bo", 40, "Rome"]], name="a")
    )
    agent.ingest(Table(["name", "age", "town"], [["Cy", 20, "Bern"], ["Di", 40, "Rome"]], name="b"))
    assert "Do you mean" in agent.ask_sync("average age").text
    assert agent.ask_sync("maximum age").value == 40


def test_a_verb_that_another_table_has_as_a_column_does_not_stop_the_answer():
    agent = LmmAgent()
    agent.ingest(Table(["year", "city"], [[2020, "Oslo"], [2021, "Rome"]], name="concerts"))
    agent.ingest(Table(["club", "played"], [["Ajax", 3], ["Lyon", 4]], name="league"))
    assert agent.ask_sync("how many concerts were played in 2020").value == 1


@pytest.mark.parametrize(
    "header",
    [
        "gdpPercap",
        "gdpPerCapita",
        "roundTripTime",
        "NetUnitCostUSD",
        "max_heart_rate",
        "Sepal.Len",
    ],
)
def test_a_header_is_found_as_it_is_written(header):
    agent = LmmAgent()
    agent.ingest(Table(["site", header, "other"], [["a", 2.5, 1], ["b", 3.5, 9]], name="log"))
    for written in (header, header.lower()):
        assert agent.ask_sync(f"average {written}").value == 3
