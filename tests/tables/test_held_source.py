from datetime import date, datetime

import pytest
import sqlglot

from lmm_agent import Knowledge, LmmAgent, Table
from lmm_agent.tables.engine.errors import QueryError

ROWS = [
    ("Ann", 3, 1.5, True, date(2024, 1, 2), datetime(2024, 1, 2, 3, 4)),
    (None, None, None, None, None, None),
    ('B"o', -1, 2.0, False, date(1066, 10, 14), datetime(2025, 6, 7, 8, 9)),
]


@pytest.fixture
def source():
    knowledge = Knowledge()
    header = ["row", 'na"me', "n", "x", "ok", "day", "at"]
    knowledge.ingest(Table(header, [(i, *row) for i, row in enumerate(ROWS)], name="my things"))
    assert knowledge.catalogue() is knowledge.catalogue()
    return knowledge.catalogue().tables[0].source


def test_cells_come_back_as_they_are_held(source):
    query = sqlglot.parse_one('SELECT * FROM "my things" WHERE "row" >= :least')
    assert [row[1:] for row in source.run(query, {"least": 0})] == ROWS


def test_no_file_is_read(source, tmp_path):
    (tmp_path / "own.csv").write_text("a\n1\n")
    with pytest.raises(QueryError, match="disabled"):
        source.run(sqlglot.parse_one(f"SELECT * FROM read_csv('{tmp_path}/own.csv')"), {})


@pytest.mark.parametrize("header", [("score", "Score"), ("rowid", "score")])
def test_a_join_tells_apart_names_that_sql_does_not(header):
    agent = LmmAgent()
    players = [["Ann", 1, 7, 100], ["Bo", 2, 7, 200], ["Cy", 2, 7, 200], ["Di", 3, 9, 800]]
    agent.ingest(
        Table(["team_id", "city"], [[1, "Oslo"], [2, "Rome"], [3, "Rome"]], name="teams"),
        Table(
            ["player", "team_id", *header], players, name="players", synonyms={header[1]: "bonus"}
        ),
    )
    assert agent.ask_sync("total bonus of players in Rome").value == 1200
    assert agent.ask_sync("how many players are in Rome").value == 3
