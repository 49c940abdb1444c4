"""What holds for every kind of database: its schema, its limits, and that it is only read."""

import pickle
import shutil
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa
import sqlglot

from lmm_agent import Knowledge, LmmAgent
from lmm_agent.core import limits
from lmm_agent.core.callers import serving
from lmm_agent.core.errors import UsageError
from lmm_agent.core.request import Request

DIGITS = "CREATE TABLE digits (n INTEGER);\nINSERT INTO digits VALUES " + ",".join(
    f"({n})" for n in range(100)
)


def ingested(*sources, home=None):
    knowledge = Knowledge(home)
    report = knowledge.ingest(*sources)
    assert not report.skipped
    return knowledge


def kinds(knowledge, name):
    (table,) = (table for table in knowledge.catalogue().tables if table.name == name)
    return {column.name: column.kind.value for column in table.sample.columns}


def test_every_table_and_view_comes_with_its_keys(shop):
    knowledge = Knowledge()
    report = knowledge.ingest(shop)
    assert report.tables == ("customers", "debts", "orders")
    assert report.keys == ("orders.buyer -> customers.id",)
    assert str(report).endswith(
        "Tables: customers, debts, orders\nKeys: orders.buyer -> customers.id"
    )
    assert [table.is_view for table in knowledge.catalogue().tables] == [False, True, False]
    assert list(kinds(knowledge, "orders").values()) == [
        *("integer", "integer", "number", "date", "boolean")
    ]
    assert knowledge.tables() == ()  # a sample is never taken for the table
    assert knowledge.ingest(shop).unchanged == report.added


@pytest.mark.parametrize("text", ["Bo O'Neil", "x'; DROP TABLE orders; --", "%(v0)s :v0 $1 ? \\"])
def test_a_value_is_bound(shop, run, text):
    rows = run(ingested(shop), "customers", "SELECT id FROM {} WHERE name = :v0", v0=text)
    assert rows == ([(2,)] if text.startswith("Bo") else [])


def test_numbers_dates_and_accents_compare_as_they_are_written(shop, run):
    knowledge = ingested(shop)
    assert run(knowledge, "orders", "SELECT id FROM {} WHERE total = :v", v=10.1) == [(1,)]
    assert run(knowledge, "orders", "SELECT id FROM {} WHERE placed < :v", v=date(2024, 1, 1)) == [
        (1,)
    ]
    like = "SELECT id FROM {} WHERE LOWER(name) LIKE :v"
    assert run(knowledge, "customers", like, v="%émile%") == [(3,)]


def test_names_may_hold_any_sign(make, kind, run):
    script = 'CREATE TABLE "Odd :a %s" ("50% :b ""c" INTEGER);\nINSERT INTO "Odd :a %s" VALUES (7)'
    script = ";\n".join(sqlglot.transpile(script, write="mysql")) if kind == "mysql" else script
    sql = 'SELECT "50% :b ""c" % 4 FROM {} WHERE 1 = :v'
    assert run(ingested(make(kind, script)), "Odd :a %s", sql, v=1) == [(3,)]


def test_nothing_can_be_written(shop, run):
    knowledge = ingested(shop)
    source = knowledge.catalogue().tables[0].source
    with pytest.raises(UsageError, match=r"(?i)read.?only"):
        source._connector.fetch(sqlglot.parse_one("DELETE FROM orders"), {}, 5)
    assert run(knowledge, "orders", "SELECT COUNT(*) FROM {}") == [(4,)]


def test_a_slow_query_is_stopped_and_a_long_result_refused(make, kind, run, monkeypatch):
    knowledge = ingested(make(kind, DIGITS))
    monkeypatch.setattr(limits, "MAX_QUERY_ROWS", 100)
    assert len(run(knowledge, "digits", "SELECT n FROM {}")) == 100
    with pytest.raises(UsageError, match="more than 100 rows"):
        run(knowledge, "digits", "SELECT a.n FROM {} a, {} b, {} c, {} d, {} e")
    monkeypatch.setattr(limits, "MAX_QUERY_SECONDS", 0.1)
    endless = (
        "SELECT SUM(a.n * b.n + c.n * d.n + e.n * f.n) FROM {} a, {} b, {} c, {} d, {} e, {} f"
    )
    with pytest.raises(UsageError, match=r"stopped at the limit of 0\.1 seconds"):
        run(knowledge, "digits", endless)


def test_a_caller_is_not_taken_for_an_owner_who_collates_alike(make, kind, run):
    type_ = {"postgres": "CITEXT", "mysql": "TEXT"}.get(kind, "TEXT COLLATE NOCASE")
    script = f"CREATE TABLE t (who {type_}, n INTEGER);\nINSERT INTO t VALUES ('Jo', 1), ('jo', 2)"
    knowledge = ingested(make(kind, "CREATE EXTENSION citext;\n" * (kind == "postgres") + script))
    knowledge.set_owner("t", "who")
    with serving(Request("", persona="", behavior="", caller="jo")):
        assert run(knowledge, "t", "SELECT n FROM {}") == [(2,)]


def test_only_a_sample_is_kept(make, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SAMPLE_ROWS", 20)
    rows = ",".join(f"({n}, 'guest{n:03}', '{'late' if n == 99 else 'early'}')" for n in range(100))
    script = f"CREATE TABLE t (id INTEGER, who TEXT, shift TEXT);\nINSERT INTO t VALUES {rows}"
    ingested(make(kind, script), home=tmp_path).close()
    (table,) = Knowledge(tmp_path).catalogue().tables
    assert (len(table.sample), table.is_complete) == (20, False)
    assert (table.values, table.partial) == ({"shift": ("late",)}, {"who"})
    assert b"guest050" not in (tmp_path / "lmm-agent.sqlite3").read_bytes()


@pytest.mark.parametrize("file_kind", ["sqlite", "duckdb"])
class TestFiles:
    def test_one_is_found_in_a_folder_and_left_untouched(self, make, file_kind, tmp_path, run):
        folder = tmp_path / "it's 100% #1?"
        folder.mkdir()
        file = Path(shutil.copy(make(file_kind), folder / "shop.db"))
        before = file.read_bytes()
        assert run(ingested(folder), "orders", "SELECT COUNT(*) FROM {}") == [(4,)]
        assert (list(folder.iterdir()), file.read_bytes()) == ([file], before)

    def test_a_home_and_a_pickle_open_it_again(self, make, file_kind, tmp_path, run):
        file = make(file_kind)
        ingested(file, home=tmp_path).close()
        for again in Knowledge(tmp_path), pickle.loads(pickle.dumps(ingested(file))):
            assert run(again, "customers", "SELECT COUNT(*) FROM {}") == [(3,)]

    def test_a_url_names_a_file_of_any_suffix(self, make, file_kind, tmp_path):
        shutil.copy(make(file_kind), tmp_path / "History")
        assert len(Knowledge().ingest(f"{file_kind}:///{tmp_path}/History").tables) == 3

    def test_one_that_is_gone_is_not_made_anew(self, make, file_kind, run):
        knowledge = ingested(file := Path(make(file_kind)))
        file.unlink()
        with pytest.raises(UsageError, match="Cannot open"):
            run(knowledge, "orders", "SELECT 1 FROM {}")
        assert not file.exists()


def test_what_is_no_usable_database_is_skipped_with_the_reason(make, tmp_path):
    whole = Path(make("sqlite")).read_bytes()
    (tmp_path / "empty.db").touch()
    (tmp_path / "noise.db").write_bytes(bytes(range(256)) * 99)
    (tmp_path / "torn.sqlite").write_bytes(whole[:5000])
    with zipfile.ZipFile(tmp_path / "packed.zip", "w") as archive:
        archive.writestr("shop.sqlite", whole)
    with LmmAgent(home=tmp_path / "other") as agent:
        agent.ask_sync("remember that my pin is 1234")
    report = Knowledge().ingest(tmp_path)
    reasons = {Path(skip.source).name: skip.reason for skip in report.skipped}
    assert report.tables == ()
    assert reasons["empty.db"] == "it is empty"
    assert "no SQLite or DuckDB database" in reasons["noise.db"]
    assert "malformed" in reasons["torn.sqlite"]
    assert "unpack it" in reasons["shop.sqlite"]
    assert "an agent's home" in reasons["lmm-agent.sqlite3"]


def test_a_view_of_duckdb_reads_no_other_file(make, tmp_path):
    (tmp_path / "private.csv").write_text("pin\n1234\n")
    view = f"CREATE VIEW outside AS FROM read_csv('{tmp_path}/private.csv')"
    report = Knowledge().ingest(make("duckdb", f"{DIGITS};\n{view}"))
    assert report.tables == ("digits",)
    assert "Left out outside." in str(report)


def test_an_engine_in_memory_is_copied(run):
    engine = sa.create_engine("sqlite://")
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE t AS SELECT 5 AS n")
    knowledge = ingested(engine)
    engine.dispose()
    assert run(knowledge, "t", "SELECT n FROM {}") == [(5,)]


class TestSqlite:
    """It enforces no type, so a column's cells decide its kind."""

    @pytest.mark.parametrize("sampled", [2, 5000])
    @pytest.mark.parametrize(
        ("declared", "cells", "kind", "read"),
        [
            ("INTEGER", "4, 6, '', 'NA'", "integer", [4, 6, None, None]),
            ("INTEGER", "4, 6, 2.5", "number", [4, 6, 2.5]),
            ("REAL", "4, 6, 'ask Bo'", "text", ["4.0", "6.0", "ask Bo"]),
            ("", "4, 6, 7", "integer", [4, 6, 7]),
            ("BOOLEAN", "1, 0, 2", "integer", [1, 0, 2]),
            ("TEXT", "'a', 'a', ''", "text", ["a", "a", None]),
            ("TEXT", "'4', '6', 'null'", "text", ["4", "6", None]),
            ("TEXT", "'2024-01-02', NULL, ''", "date", ["2024-01-02", None, None]),
            ("DATE", "'2024-01-02', NULL, '3/4/24'", "text", ["2024-01-02", None, "3/4/24"]),
            (
                "TEXT",
                "'2024-01-02', '2024-01-02', '2024-01-02T23:30:00+02:00', '2024-01-03 04:05Z'",
                "datetime",
                [*["2024-01-02 00:00:00"] * 2, "2024-01-02 23:30:00", "2024-01-03 04:05:00"],
            ),
        ],
    )
    def test_kinds(self, make, run, monkeypatch, sampled, declared, cells, kind, read):
        monkeypatch.setattr(limits, "MAX_SAMPLE_ROWS", sampled)
        rows = ", ".join(f"({cell})" for cell in cells.split(", "))
        script = f"CREATE TABLE t (x {declared});\nINSERT INTO t VALUES {rows}"
        knowledge = ingested(make("sqlite", script))
        assert kinds(knowledge, "t") == {"x": kind}
        assert run(knowledge, "t", "SELECT t.x, t.rowid FROM {}") == [
            (cell, row) for row, cell in enumerate(read, 1)
        ]

    @pytest.mark.parametrize(("last", "has_numbers"), [("'9'", True), ("'9 kg'", False)])
    def test_text_is_read_as_numbers_only_if_all_of_it_is(
        self, make, monkeypatch, last, has_numbers
    ):
        monkeypatch.setattr(limits, "MAX_SAMPLE_ROWS", 2)
        script = f"CREATE TABLE t (x TEXT);\nINSERT INTO t VALUES ('1'), ('2'), ('3'), ({last})"
        (table,) = ingested(make("sqlite", script)).catalogue().tables
        assert (table.sample.column("x").view is not None) == has_numbers

    def test_a_dropped_column_is_an_error_and_not_a_text(self, make, run):
        knowledge = ingested(file := make("sqlite"))
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("ALTER TABLE customers DROP COLUMN city")
        with pytest.raises(UsageError, match="no such column"):
            run(knowledge, "customers", 'SELECT "city" FROM {}')

    def test_a_key_is_kept_only_if_it_names_one_row(self, make):
        script = """CREATE TABLE Teams (Code TEXT PRIMARY KEY, league TEXT);
CREATE TABLE games (home REFERENCES TEAMS, level REFERENCES teams (league),
    at REFERENCES gone (id));
INSERT INTO Teams VALUES ('a', 'x'), ('b', 'x')"""
        assert Knowledge().ingest(make("sqlite", script)).keys == ("games.home -> Teams.Code",)

    def test_an_index_of_text_is_one_table(self, make):
        script = "CREATE VIRTUAL TABLE notes USING fts5(body);\nCREATE TABLE notes_old (n)"
        assert Knowledge().ingest(make("sqlite", script)).tables == ("notes", "notes_old")

    def test_one_that_was_locked_is_tried_again(self, make, monkeypatch):
        monkeypatch.setattr("lmm_agent.knowledge.files.CLOCK_TICK_NS", 0)
        monkeypatch.setattr("lmm_agent.tables.sources.sqlite._LOCK_SECONDS", 0)
        knowledge = Knowledge()
        with closing(sqlite3.connect(file := make("sqlite"))) as writer:
            writer.execute("BEGIN EXCLUSIVE")
            assert "locked" in knowledge.ingest(file).skipped[0].reason
        assert knowledge.ingest(file).added

    def test_a_change_that_is_only_in_the_log_is_seen(self, make, monkeypatch):
        monkeypatch.setattr("lmm_agent.knowledge.files.CLOCK_TICK_NS", 0)
        with closing(sqlite3.connect(file := make("sqlite"), isolation_level=None)) as writer:
            writer.execute("PRAGMA journal_mode = WAL")
            knowledge = ingested(file)
            writer.execute("CREATE TABLE refunds (n)")
            assert "refunds" in knowledge.ingest(file).tables


@pytest.mark.parametrize("typed", ["duckdb", "postgres"])
def test_types_are_read_as_the_six_kinds(make, run, typed):
    script = """CREATE TYPE mood AS ENUM ('glad', 'sad');
CREATE SCHEMA hr;
CREATE TABLE hr.t (m mood, u UUID, c CHAR(4), r REAL, z TIMESTAMPTZ, b BYTEA, a INTEGER[]);
INSERT INTO hr.t VALUES ('sad', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'ab', 0.1,
    '2024-01-02 03:04', 'x', ARRAY[1])"""
    knowledge = ingested(make(typed, script))
    assert kinds(knowledge, "t") == dict.fromkeys("muc", "text") | {"r": "number", "z": "datetime"}
    sql = "SELECT m, c FROM {} WHERE LOWER(m) = :m AND u LIKE :u AND r = :r AND z = :z"
    values = {"m": "sad", "u": "a0e%", "r": 0.1, "z": datetime(2024, 1, 2, 3, 4)}
    assert run(knowledge, "t", sql, **values) == [("sad", "ab")]
