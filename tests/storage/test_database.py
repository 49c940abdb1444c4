import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from lmm_agent.core.errors import StorageError, UsageError
from lmm_agent.storage import database as database_module
from lmm_agent.storage import schema
from lmm_agent.storage.database import DamagedError, Database
from lmm_agent.storage.home import Home


@pytest.fixture
def home(tmp_path):
    """A home that holds one row."""
    home = Home.at(tmp_path / "home")
    with closing(Database(home)) as database:
        put(database, "kept")
    return home


def put(database, topic, token=""):
    with database.transaction() as connection:
        connection.execute("INSERT INTO revisions VALUES (?, ?)", (topic, token))


def topics(database):
    return [topic for (topic,) in database.query("SELECT topic FROM revisions ORDER BY topic")]


def tamper(home, script):
    with closing(sqlite3.connect(home.database)) as connection:
        connection.executescript(script)


def assert_refused_and_untouched(home, message):
    before = home.database.read_bytes()
    with pytest.raises(StorageError, match=message) as caught, closing(Database(home)) as database:
        put(database, "new")
    assert str(home.database) in str(caught.value)
    assert home.database.read_bytes() == before


def test_a_new_database_is_marked_as_ours_and_uses_wal(home):
    pragmas = ("application_id", "user_version", "journal_mode")
    found = [Database(home).query(f"PRAGMA {name}")[0][0] for name in pragmas]
    assert found == [0x4C4D4D41, len(schema.MIGRATIONS), "wal"]


def test_a_newer_format_is_refused(home):
    tamper(home, "PRAGMA user_version = 999")
    assert_refused_and_untouched(home, "format 999.*Upgrade lmm-agent")


def test_a_format_raised_while_open_stops_writes(home):
    database = Database(home)
    assert topics(database) == ["kept"]
    tamper(home, "PRAGMA user_version = 999")
    with pytest.raises(StorageError, match="format 999"):
        put(database, "new")


def test_another_programs_database_is_refused(home):
    home.database.unlink()
    tamper(home, "CREATE TABLE theirs (x)")
    assert_refused_and_untouched(home, "another program")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"not a database" * 99, lambda data: data[:5000], lambda data: data[:100] * 300],
    ids=["overwritten", "truncated", "scrambled"],
)
def test_a_damaged_database_is_refused(home, damage):
    home.database.write_bytes(damage(home.database.read_bytes()))
    assert_refused_and_untouched(home, "damaged")


def test_a_read_only_database_is_refused(home, monkeypatch):
    # Permission bits do not bind root, so open it as SQLite does when they deny writing.
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **kw: connect(f"{path.as_uri()}?mode=ro", uri=True, **kw)
    )
    assert_refused_and_untouched(home, "read-only")


def test_a_full_disk_loses_nothing_and_can_be_recovered_from(home):
    database = Database(home)
    database.query("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="disk is full"):
        put(database, "big", "x" * 100_000)
    assert topics(database) == ["kept"]
    database.query("PRAGMA max_page_count = 1000")
    put(database, "big", "x" * 100_000)
    assert topics(database) == ["big", "kept"]


@pytest.mark.parametrize("below", ["", "deeper"])
def test_a_home_that_is_a_file_is_refused(tmp_path, below):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(StorageError, match="a file stands where a folder is needed"):
        topics(Database(Home.at(tmp_path / "notes" / below)))
    assert (tmp_path / "notes").read_text() == "mine"


@pytest.mark.parametrize("path", ["", 3, b"home", "a\0b"])
def test_a_home_must_be_a_path(path):
    with pytest.raises(UsageError, match="path of a folder"):
        Home.at(path)


def test_a_lock_that_is_never_freed_is_reported(home, monkeypatch):
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.05)
    with Database(home).transaction(), pytest.raises(StorageError, match="keeps it locked"):
        put(Database(home), "new")


def test_an_interrupted_transaction_writes_nothing(home):
    database = Database(home)

    def interrupted():
        with database.transaction() as connection:
            connection.execute("DELETE FROM revisions")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert topics(database) == ["kept"]


def test_only_the_missing_migrations_run_and_in_order(home, monkeypatch):
    later = (("CREATE TABLE later AS SELECT topic FROM revisions",), ("ALTER TABLE later ADD x",))
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS + later)
    assert Database(home).query("SELECT topic, x FROM later") == [("kept", None)]
    assert Database(home).query("PRAGMA user_version") == [(len(schema.MIGRATIONS),)]


def test_a_failed_migration_leaves_the_old_format(home, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("DROP TABLE revisions", "?")))
    assert_refused_and_untouched(home, "syntax error")


def test_writes_after_the_home_was_deleted_reach_the_new_file(home):
    database = Database(home)
    assert topics(database) == ["kept"]
    shutil.rmtree(home.folder)
    put(Database(home), "other")
    put(database, "new")
    assert topics(Database(home)) == ["new", "other"]


@pytest.mark.parametrize("on_disk", [False, True])
def test_any_thread_may_write_and_data_survives_close_and_pickle(tmp_path, on_disk):
    database = Database(Home.at(tmp_path) if on_disk else None)
    names = [f"{n:02}" for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: put(database, name), names))
    database.close()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(database))))
    assert topics(database) == topics(copy) == names


WRITER = """
import sys
from lmm_agent.storage.database import DamagedError, Database
from lmm_agent.storage.home import Home

database = Database(Home.at(sys.argv[1]))
print(flush=True)
sys.stdin.read()
for _ in range(30):
    with database.transaction() as connection:
        (count,) = connection.execute("SELECT count(*) FROM revisions").fetchone()
        connection.execute("INSERT INTO revisions VALUES (?, '')", (count,))
"""


def test_processes_create_and_write_one_database_together(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "home"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        for writer in (one, two):
            writer.stdout.readline()
        for writer in (one, two):
            writer.stdin.close()
    assert (one.returncode, two.returncode) == (0, 0)
    assert sorted(map(int, topics(Database(Home.at(tmp_path / "home"))))) == list(range(60))


@pytest.mark.parametrize("left", [0, 1])
@pytest.mark.parametrize("is_open", [False, True])
def test_an_emptied_database_is_not_taken_for_a_new_one(home, left, is_open):
    database = Database(home)
    if is_open:
        assert topics(database) == ["kept"]
        left = 0
    os.truncate(home.database, left)
    with pytest.raises(DamagedError, match=r"emptied.*backup"):
        put(database, "new")
    assert home.database.stat().st_size == left
    home.database.unlink()
    assert topics(database) == []


def test_the_log_of_a_deleted_database_is_not_played_into_the_next(home):
    database = Database(home)
    put(database, "logged")
    log = home.logs[0].read_bytes()
    database.close()
    home.database.unlink()
    home.logs[0].write_bytes(log)
    assert topics(database) == []
