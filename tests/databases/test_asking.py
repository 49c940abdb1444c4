"""Questions in English to each kind of database, about rows in its sample and beyond it."""

import json
import subprocess
import sys

import httpx
import pytest

from lmm_agent import Document, LmmAgent
from lmm_agent.core import limits
from lmm_agent.tables.sources import database, lookup

from .servers import execute

FILLERS = [f"Band {a}{b}{c}" for a in "bdfg" for b in "aeiou" for c in "kmp"]
ARTISTS = ["Ann Smith", *FILLERS, "Bob Smith", "Iron Lung", "K77", "McCoy Tyner", "Anne Zola"]
ARTIST_ROWS = [(n, name, "Peru" if n > 62 else "Mali") for n, name in enumerate(ARTISTS)]
ALBUMS = [("Iron Lung", "Iron Lung"), ("Rust", "Iron Lung"), ("Dawn", "Ann Smith")]
ALBUMS += [("Noon", "Bob Smith"), ("Dusk", "Bob Smith"), ("Echo", "K77"), ("Fog", "McCoy Tyner")]


def values(rows):
    return ", ".join(map(repr, rows))


MUSIC = f"""CREATE TABLE artists (id INTEGER PRIMARY KEY, name VARCHAR(40), country VARCHAR(40));
CREATE TABLE albums (id INTEGER PRIMARY KEY, title VARCHAR(40), artist_id INTEGER);
INSERT INTO artists VALUES {values(ARTIST_ROWS)};
INSERT INTO albums VALUES {values((n, t, ARTISTS.index(a)) for n, (t, a) in enumerate(ALBUMS))}"""


def agent_over(*sources):
    agent = LmmAgent()
    assert not agent.ingest(*sources).skipped
    return agent


@pytest.fixture(scope="module")
def music(make, kind):
    """Its sample has the first 20 artists."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "MAX_SAMPLE_ROWS", 20)
        return agent_over(make(kind, MUSIC), Document(id="d", title="Hours", text="We open at 9."))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("how many orders does Ann Lee have?", 3),
        ("how many orders were placed in 2024?", 2),
        ("average total of orders from customers in Oslo", pytest.approx(15.15)),
        ("which customers have no orders?", "Émile Roy"),
        ("what is the city of Bo O'Neil?", "Lima"),
    ],
)
def test_the_database_answers(shop, question, value):
    assert agent_over(shop).ask_sync(question).value == value


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("how many artists are there?", len(ARTISTS)),
        ("how many artists are from Peru?", 3),
        ("how many albums does Bob Smith have?", 2),
        ("how many albums does bob smith have", 2),
        ("how many albums does mccoy tyner have", 1),
        ("how many albums does Tyner have?", 1),
        ("what is the country of K77?", "Peru"),
        ("what is Anne Zola's country?", "Peru"),
        ("how many albums does Iron Lung have?", 2),  # the sample has only the album of that name
        ("how many artists are named Smith?", 2),  # and only one of these
        ("how many albums are not by Smith?", 4),
    ],
)
def test_a_value_beyond_the_sample_is_looked_up(music, question, value):
    answer = music.ask_sync(question)
    assert answer.value == value, answer.text


@pytest.mark.parametrize(("most_located", "by_key"), [(10, True), (1, False)])
def test_rows_that_a_look_up_found_are_fetched_by_key(make, monkeypatch, most_located, by_key):
    monkeypatch.setattr(limits, "MAX_SAMPLE_ROWS", 20)
    monkeypatch.setattr(lookup, "_SECONDS_PER_KEY", 0)
    monkeypatch.setattr(lookup, "_MOST_LOCATED", most_located)
    url = make(
        "postgres",
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, amount INTEGER);\n"
        "INSERT INTO orders SELECT n, 'K' || mod(n, 100), n FROM generate_series(1, 200) n",
    )
    agent, queries, copy = agent_over(url), [], database.DatabaseSource._through_readings
    monkeypatch.setattr(
        database.DatabaseSource, "_through_readings", lambda s, q: queries.append(q) or copy(s, q)
    )
    assert agent.ask_sync("total amount for customer K77").value == 77 + 177
    assert any('"id" IN' in query.sql() for query in queries) == by_key
    assert agent.ask_sync("how many orders are not for customer K77").value == 198
    execute(url, "INSERT INTO orders VALUES (201, 'K77', 1000), (202, 'k77', 1)")
    assert agent.ask_sync("total amount for customer K77").value == 77 + 177 + 1001


def test_a_follow_up_keeps_a_value_that_was_looked_up(music):
    chat = music.conversation()
    assert music.ask_sync("how many albums does K77 have?", conversation=chat).value == 1
    assert music.ask_sync("and Bob Smith?", conversation=chat).value == 2


def test_a_name_that_is_nowhere_or_everywhere_is_refused(music, monkeypatch):
    assert not music.ask_sync("how many albums does Carl Smith have?").answered
    monkeypatch.setattr(limits, "MAX_LOOKED_UP", 10)
    answer = music.ask_sync("how many artists are named Band?")
    assert (answer.answered, "Give the name in full" in answer.text) == (False, True)


def test_a_look_up_finds_only_a_callers_own_rows(shop, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SAMPLE_ROWS", 1)
    agent = agent_over(shop)
    agent.knowledge.set_owner("orders", "buyer")
    assert agent.ask_sync("how many orders are there?", caller="2").value == 1
    assert agent.ask_sync("what is the city of Bo O'Neil?", caller="2").value == "Lima"
    answer = agent.ask_sync("what is the city of Roy?", caller="2")
    assert not answer.answered
    assert "mile" not in repr(answer.to_dict())


def test_an_answer_is_from_the_rows_as_they_are_now(make):
    agent = agent_over(url := make("postgres"))
    execute(url, "DELETE FROM orders WHERE id = 4")
    assert agent.ask_sync("how many orders are there?").value == 3
    execute(url, "DROP TABLE orders CASCADE")
    answer = agent.ask_sync("how many orders are there?")
    assert (answer.answered, "does not exist" in answer.text) == (False, True)
    assert url.split(":")[2].partition("@")[0] not in json.dumps(answer.to_dict())


class TestShowingSql:
    QUESTION = "how many customers are in Oslo?"

    @pytest.fixture
    def file(self, make):
        return make("sqlite")

    def test_in_python_and_a_notebook(self, file):
        answer = agent_over(file).ask_sync(self.QUESTION)
        query, bound = answer.sql.splitlines()
        assert (query[:6], "Oslo" in query, bound) == ("SELECT", False, "-- v0 = 'Oslo'")
        assert "SELECT" not in answer.text
        assert ">SQL</summary>" in answer._repr_html_()
        assert agent_over(file).ask_sync("2 + 2").sql is None

    def test_over_http(self, file, served):
        url = served(agent_over(file))
        reply = httpx.post(f"{url}/ask", json={"question": self.QUESTION}, trust_env=False)
        assert reply.json()["sql"].startswith("SELECT")

    @pytest.mark.parametrize(
        ("arguments", "typed"),
        [
            (["ask", QUESTION, "--sql"], ""),
            (["chat"], f"{QUESTION}\n/sql\n"),
            (["chat"], f"{QUESTION}\nshow me the SQL\n"),
        ],
    )
    def test_on_the_command_line(self, file, arguments, typed):
        command = [sys.executable, "-m", "lmm_agent", *arguments, file]
        lines = subprocess.run(
            command, input=typed, capture_output=True, text=True
        ).stdout.splitlines()
        assert [line[:7] for line in lines] == ["2", "Read as", "SELECT ", "-- v0 ="]
