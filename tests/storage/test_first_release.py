"""A home that the first release filled with every kind of thing it could store opens whole."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from lmm_agent import AutoAgent, Context, Knowledge, LmmAgent, Task
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home

DUMP = Path(__file__).with_name("fixtures") / "first_release.sql"
DOCS = "/srv/apiary/docs"


@pytest.fixture
def home(tmp_path):
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection:
        connection.executescript(DUMP.read_text(encoding="utf-8"))
    (tmp_path / "lmm-agent.secret").touch(mode=0o600)
    (tmp_path / "lmm-agent.secret").write_bytes(bytes(range(32)))
    return tmp_path


def keep(context: Context) -> list:
    """Keep things."""
    code = context.keys.aes("safe").decrypt(context.store.get("sealed"))
    return [context.store.get("visitors"), context.store.get("badge"), code]


@pytest.fixture
def keeper(home):
    now = datetime(2026, 3, 3, tzinfo=UTC)
    with LmmAgent("Keeper", home=home, tools=[keep], clock=lambda: now) as agent:
        yield agent


@pytest.mark.parametrize(
    ("question", "words", "source"),
    [
        ("How many frames does the extractor hold?", "nine frames", f"{DOCS}/guide.md"),
        ("How long does a tour last?", "two hours", f"{DOCS}/tour.html"),
        ("When do bees sleep?", "at night", "note"),
    ],
)
def test_documents(keeper, question, words, source):
    answer = keeper.ask_sync(question)
    assert words in answer.text
    assert answer.evidence[0].source == source


def test_tables_with_their_units_and_notes(keeper):
    hives, jars = keeper.knowledge.tables()
    assert hives.rows == [("North", 12.5, date(2024, 5, 1), 4), ("Süd", 7, date(2024, 5, 3), 5)]
    assert hives.column("price").unit == "$"
    assert "Left out row 4" in hives.notes[0]
    assert jars.rows == [("big", 900), ("small", 250)]
    assert keeper.ask_sync("total grams of jars").value == 1150


def test_facts_messages_and_promoted_passages(keeper):
    assert [(message.role, message.content) for message in keeper.get_ltm()] == [
        ("user", "my desk is B12"),
        ("user", "We split the north hive yesterday."),
        ("document", "The extractor holds nine frames."),
    ]
    assert keeper.ask_sync("Where is my desk?").value == "B12"
    assert "locker is 7" in keeper.ask_sync("What is my locker?", caller="guest").text
    assert not keeper.ask_sync("What is my locker?").answered


def test_jobs_with_their_history(keeper):
    jobs = {job.id: job for job in keeper.scheduler.jobs}
    assert (jobs["sum"].runs, jobs["sum"].last_run.value) == (1, "2 + 2 = 4")
    assert jobs["weekly"].task == Task("What is 6 * 7?", id="weekly")
    assert jobs["weekly"].next_time == datetime(2026, 3, 9, 7, 30, tzinfo=UTC)


def test_what_a_tool_stored_and_encrypted(keeper):
    assert keeper.ask_sync("keep things").value == [{"north": 2}, b"\0\xff", b"4711"]


def test_a_killed_run_repeats_no_call(home):
    calls = []

    def order_jars(count: int) -> None:
        """Order jars."""
        calls.append(count)

    def label_jars() -> None:
        """Label the jars."""
        calls.append("label")

    pool = AutoAgent([LmmAgent("Buyer", tools=[order_jars, label_jars])], home=home)
    (outcome,) = pool.run_sync("order 40 jars and then label the jars").outcomes
    assert (calls, outcome.uncertain) == ([], ("label_jars()",))


def test_its_files_are_known_and_their_content_outlasts_their_absence(home):
    report = Knowledge(home).ingest(DOCS)
    assert report.missing == tuple(f"{DOCS}/{n}" for n in ("guide.md", "hives.csv", "tour.html"))
    counts = "SELECT (SELECT count(*) FROM documents), (SELECT count(*) FROM table_sets)"
    assert Database(Home.at(home)).query(counts) == [(3, 2)]
