"""Every format that was ever released still opens. A fixture is never edited or removed."""

import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document
from lmm_agent.storage.database import Database
from lmm_agent.storage.home import Home
from lmm_agent.storage.schema import MIGRATIONS


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def home(request, tmp_path):
    script = Path(__file__).with_name("fixtures") / f"format_{request.param}.sql"
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection:
        connection.executescript(script.read_text(encoding="utf-8"))
    return tmp_path


def test_a_stored_home_answers_with_its_places_intact(home):
    snapshot = Knowledge(home).snapshot()
    guide, manual, note = (
        snapshot.search(word)[0].passage.evidence() for word in ("kettle", "pump", "bees")
    )
    assert (guide.location, guide.section) == ("/srv/docs/guide.md:3", "Café")
    assert guide.quote == "The **kettle** holds two litres."
    assert manual.location == "manual, page 2"
    assert (note.source, note.quote) == ("note", "Bees sleep at night.")


def test_a_stored_document_is_known_again(home):
    report = Knowledge(home).ingest(Document(id="note", title="Bees", text="Bees sleep at night."))
    assert report.unchanged == ("note",)


def test_migrating_gives_the_same_schema_as_starting_afresh(home):
    sql = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert Database(Home.at(home)).query(sql) == Database(None).query(sql)


def test_a_stored_table_keeps_its_kinds_units_and_views(home):
    (table,) = Knowledge(home).tables()
    assert table.rows == [
        ("North", 12.5, date(2024, 5, 1), "10"),
        ("Süd", None, date(2024, 5, 3), "8 (est.)"),
    ]
    assert (table.name, table.synonyms) == ("hives", {"honey": ("yield",)})
    assert table.column("honey").unit == "%"
    assert table.column("frames").view.plain() == [10, 8]
