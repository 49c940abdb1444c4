import asyncio
import threading

import numpy as np
import pandas as pd
import pytest

from lmm_agent import Document, LmmAgent, Table
from lmm_agent.tables.english.sampling import LARGE_CELLS, LONG_ROWS
from lmm_agent.tables.linking.schema import Schema

ROWS = [
    ["Gentoo", "female", 4500],
    ["Gentoo", "female", 4700],
    ["Gentoo", "male", 5700],
    ["Chinstrap", "female", 3500],
    ["Chinstrap", "male", 3900],
]
GUIDE = "Gentoo penguins build their nests from stones. A female Gentoo lays two eggs."


@pytest.fixture
def agent():
    made = LmmAgent("Analyst", "Answer.")
    made.ingest(Table(["species", "sex", "body_mass_g"], ROWS, name="penguins"))
    return made


def test_the_answer_shows_its_reading_query_and_rows(agent):
    answer = agent.ask_sync("average body mass of female Gentoo penguins")
    steps = {step.kind: step.data for step in answer.trace}
    assert (answer.kind, answer.value) == ("table", 4600)
    assert "sex is female and species is Gentoo" in answer.text
    assert "species/Gentoo" in steps["query"]["ikl"]
    assert [list(row) for row in steps["rows"]["rows"]] == ROWS[:2]


def test_fragments_amend_the_last_question(agent):
    conversation = agent.conversation()
    turns = [
        ("average body mass of female Gentoo penguins", 4600),
        ("and for Chinstrap?", 3500),
        ("and for emperor?", None),
        ("what about males", 3900),
        ("how many Gentoo penguins are there", 3),
        ("how many of them are female", 2),
        ("what is the highest body mass", 5700),
        ("and the median?", 4500),
    ]
    for question, value in turns:
        assert agent.ask_sync(question, conversation=conversation).value == value, question


def test_without_a_conversation_nothing_is_amended(agent):
    agent.ask_sync("average body mass of female Gentoo penguins")
    assert agent.ask_sync("and for Chinstrap?").value is None


@pytest.mark.parametrize(
    "question",
    ["What do Gentoo penguins build their nests from?", "How many eggs does a female Gentoo lay?"],
)
def test_prose_that_shares_words_with_a_table_goes_to_the_documents(agent, question):
    agent.ingest(Document(id="guide", title="Guide", text=GUIDE))
    assert agent.ask_sync(question).evidence[0].source == "guide"


def test_a_table_question_is_neither_answered_nor_explained_by_the_documents(agent):
    agent.ingest(Document(id="guide", title="Guide", text=GUIDE))
    assert agent.ask_sync("how many female Gentoo penguins").value == 2
    refusal = agent.ask_sync("average body mass of Gentoo penguins on Atlantis")
    assert not refusal.answered
    assert '"Atlantis"' in refusal.text


def test_an_agent_without_tables_makes_no_bid():
    trace = LmmAgent("Analyst", "Answer.").ask_sync("how many penguins").trace
    assert "ask_tables" not in [step.data.get("tool") for step in trace]


def test_a_large_table_is_indexed_off_the_event_loop(monkeypatch):
    threads, build = {}, Schema.__init__

    def spy(schema, table, *rest):
        threads[len(table)] = threading.current_thread()
        build(schema, table, *rest)

    monkeypatch.setattr(Schema, "__init__", spy)
    agent = LmmAgent("Analyst", "Answer.")
    rows = np.arange(LONG_ROWS)
    others = {f"sensor {n}": rows % 7 for n in range(LARGE_CELLS // LONG_ROWS)}
    agent.ingest(pd.DataFrame({"sku": [f"AB-{n}" for n in rows], "price": rows, **others}))
    agent.ingest(Document(id="guide", title="Guide", text=GUIDE))
    assert asyncio.run(agent.ask("price of AB-40123")).value == 40123
    assert threads[LONG_ROWS] is not threading.current_thread()
