import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lmm_agent import ConflictError
from lmm_agent.capabilities.services import ToolServices
from lmm_agent.capabilities.store import MAX_VALUE_BYTES, Store
from lmm_agent.core.errors import UsageError

awkward = st.text(st.sampled_from('ab/.%_\0", \\é\ud800\U0010ffff'), min_size=1, max_size=4)


@pytest.fixture
def store():
    return ToolServices("A", None).store("t")


def test_create_update_and_rename_never_lose_a_value(store):
    first = store.create("k", {"n": 1})
    with pytest.raises(ConflictError, match="exists"):
        store.create("k", 2)
    store.update("k", b"\0two", version=first)
    with pytest.raises(ConflictError, match="changed"):
        store.update("k", 3, version=first)
    store.put("other", None)
    with pytest.raises(ConflictError, match="'other' exists"):
        store.rename("k", "other")
    with pytest.raises(ConflictError, match="no such key"):
        store.rename("absent", "free")
    store.rename("k", "free")
    assert {key: store.get(key, "?") for key in store.list()} == {"free": b"\0two", "other": None}


def test_a_version_does_not_come_back_with_its_key(store):
    version = store.put("k", 1)
    assert (store.delete("k"), store.delete("k"), store.entry("k")) == (True, False, None)
    store.put("k", 1)
    with pytest.raises(ConflictError):
        store.update("k", 2, version=version)


def test_what_cannot_be_stored_is_refused(store):
    for key, value in [("", 1), ("k" * 1025, 1), (7, 1), ("k", {1}), ("k", float("nan"))]:
        with pytest.raises(UsageError):
            store.put(key, value)
    with pytest.raises(UsageError, match="limit"):
        store.put("k", bytes(MAX_VALUE_BYTES + 1))
    assert store.list() == []


@given(st.sets(awkward, max_size=8), awkward | st.just(""), awkward | st.just(""))
def test_listing_agrees_with_python(keys, prefix, after):
    store = ToolServices("A", None).store("t")
    for key in keys:
        store.put(key, "1")
    expected = sorted(key for key in keys if key.startswith(prefix) and key > after)
    assert store.list(prefix, after=after) == expected
    assert store.list(prefix, after=after, limit=2) == expected[:2]
    assert all(store.get(key) == "1" for key in keys)


@given(st.lists(st.tuples(awkward, awkward), min_size=2, max_size=2, unique=True), awkward, awkward)
@example([("a", "b"), ("a", "a")], "k", "../b/k")
@example([("a/b", "a"), ("a", "b/a")], "k", "k")
@example([('a", "b', "a"), ("a", 'b", "a')], "k", "k")
def test_no_key_reaches_another_namespace(owners, kept, tried):
    database = ToolServices("", None)._database
    mine, theirs = (Store(database, ToolServices(p, None)._namespace(t)) for p, t in owners)
    version = mine.put(kept, "mine")
    for key in (kept, tried):
        assert (theirs.get(key), theirs.list(), theirs.delete(key)) == (None, [], False)
        with pytest.raises(ConflictError):
            theirs.update(key, "theirs", version=version)
        theirs.create(key, "theirs")
        with suppress(ConflictError):
            theirs.rename(key, kept)
        theirs.delete(kept)
    assert (mine.list(), mine.get(kept), mine.entry(kept).version) == ([kept], "mine", version)


RACER = """
import sys
from lmm_agent.capabilities.services import ToolServices
from lmm_agent.capabilities.store import ConflictError

store = ToolServices("A", sys.argv[1]).store("t")
for line in sys.stdin:
    try:
        store.update("k", sys.argv[2], version=line.strip())
        print("won", flush=True)
    except ConflictError:
        print("lost", flush=True)
"""


def test_of_two_processes_updating_one_version_exactly_one_wins(tmp_path):
    def racer(name):
        command = [sys.executable, "-c", RACER, str(tmp_path), name]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    with closing(ToolServices("A", tmp_path)) as services, racer("0") as one, racer("1") as two:
        store = services.store("t")
        for _ in range(20):
            version = store.put("k", "nobody")
            for process in (one, two):
                print(version, file=process.stdin, flush=True)
            outcomes = [process.stdout.readline().strip() for process in (one, two)]
            assert sorted(outcomes) == ["lost", "won"]
            assert store.get("k") == str(outcomes.index("won"))


def test_values_of_format_1_open_whole(tmp_path):
    script = Path(__file__).parents[1] / "storage" / "fixtures" / "format_1.sql"
    with closing(sqlite3.connect(tmp_path / "lmm-agent.sqlite3")) as connection:
        connection.executescript(script.read_text(encoding="utf-8"))
    with closing(ToolServices("Keeper", tmp_path)) as services:
        store = services.store("tally")
        assert {k: store.get(k) for k in store.list()} == {"hives": {"north": 2}, "raw": b"\0\xff"}
