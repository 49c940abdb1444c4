"""A home through damage, crashes, a full disk and other processes."""

import shutil
import subprocess
import sys
import time

import pytest

from lmm_agent.core.errors import StorageError
from lmm_agent.knowledge import derived
from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document

PRELUDE = """
import os, sys
from lmm_agent.core.errors import StorageError
from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.index import SearchIndex
knowledge = Knowledge(sys.argv[1])
"""


@pytest.fixture
def home(tmp_path):
    knowledge = Knowledge(tmp_path / "home")
    knowledge.ingest(Document(id="bees", text="Bees sleep."))
    knowledge.close()
    return tmp_path / "home"


def start(home, script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, home, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def found(knowledge):
    return [hit.passage.text for hit in knowledge.snapshot().search("bees", 99)]


def builds(home):
    return list(home.glob("lmm-agent.index/build-*"))


def test_a_sound_index_is_kept(home):
    before = builds(home)
    Knowledge(home).ingest(Document(id="bees", text="Bees hum."))
    assert found(Knowledge(home)) == ["Bees hum."]
    assert builds(home) == before


@pytest.mark.parametrize("pattern", ["", "/current.json", "/build-*", "/*/meta.json", "/*/*.term"])
@pytest.mark.parametrize("garble", [False, True])
def test_a_missing_or_damaged_index_is_rebuilt(home, pattern, garble):
    (target,) = home.glob(f"lmm-agent.index{pattern}")
    if garble:
        for file in filter(lambda path: path.is_file(), [target, *target.rglob("*")]):
            file.write_bytes(b"garbled" * 9)
    elif target.is_dir():
        shutil.rmtree(target)
    else:
        target.unlink()
    assert found(Knowledge(home)) == ["Bees sleep."]
    assert len(builds(home)) == 1


@pytest.mark.parametrize("suffix", ["idx", "store", "term"])
def test_damage_inside_a_file_of_the_index_is_found_before_a_search_meets_it(home, suffix):
    (file,) = home.glob(f"lmm-agent.index/*/*.{suffix}")
    with file.open("r+b") as stream:
        stream.write(b"\xff" * 24)
    before = builds(home)
    assert found(Knowledge(home)) == ["Bees sleep."]
    assert builds(home) != before


def test_a_copied_home_needs_no_rebuild(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "copy", copy_function=shutil.copyfile)
    assert found(Knowledge(copy)) == ["Bees sleep."]
    assert builds(copy)[0].name == builds(home)[0].name


@pytest.mark.parametrize(
    ("name", "other"), [("INDEX_VERSION", 0), ("terms_recipe", lambda: "another stemmer")]
)
def test_an_index_that_was_made_another_way_is_rebuilt(home, monkeypatch, name, other):
    before = builds(home)
    monkeypatch.setattr(derived, name, other)
    assert found(Knowledge(home)) == ["Bees sleep."]
    assert builds(home) != before


def test_the_index_follows_a_database_restored_from_a_backup(home):
    backup = (home / "lmm-agent.sqlite3").read_bytes()
    knowledge = Knowledge(home)
    knowledge.ingest(Document(id="bees", text="Bees hum."))
    knowledge.close()
    (home / "lmm-agent.sqlite3").write_bytes(backup)
    assert found(knowledge) == ["Bees sleep."]


def test_a_damaged_database_is_reported_and_costs_no_index(home):
    before = builds(home)
    (home / "lmm-agent.sqlite3").write_bytes(b"garbled" * 99)
    for use in (Knowledge.snapshot, Knowledge.ingest):
        with pytest.raises(StorageError, match="damaged"):
            use(Knowledge(home))
    assert builds(home) == before


def test_a_crash_between_the_two_commits_is_mended(home):
    script = """
SearchIndex.update = lambda *arguments: os._exit(9)
knowledge.ingest(Document(id="bees", text="Bees hum."))
"""
    with start(home, script) as writer:
        assert writer.wait() == 9
    assert found(Knowledge(home)) == ["Bees hum."]


@pytest.mark.parametrize("full", ["database", "index"])
def test_a_disk_that_fills_up_gives_a_clear_error_and_loses_nothing(home, full):
    pytest.importorskip("resource")
    script = """
import resource
def fill():
    resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))
if sys.argv[2] == "database":
    fill()
update = SearchIndex.update
SearchIndex.update = lambda *arguments: (fill(), update(*arguments))
try:
    knowledge.ingest(Document(id="big", text=" ".join(map(str, range(30_000)))))
except StorageError as error:
    print(error)
"""
    with start(home, script, full) as writer:
        assert full in writer.stdout.read()
    assert found(Knowledge(home)) == ["Bees sleep."]


def test_a_reader_neither_waits_for_a_writing_process_nor_misses_its_work(home):
    script = """
update = SearchIndex.update
def paused(*arguments):
    input("stored\\n")
    update(*arguments)
    input("indexed\\n")
SearchIndex.update = paused
knowledge.ingest(Document(id="more", text="Bees hum."))
"""
    early, late = Knowledge(home), Knowledge(home)
    assert found(early) == ["Bees sleep."]
    with start(home, script) as writer:
        assert writer.stdout.readline() == "stored\n"
        assert found(early) == found(late) == ["Bees sleep."]
        print(file=writer.stdin, flush=True)
        assert writer.stdout.readline() == "indexed\n"
        assert found(Knowledge(home)) == ["Bees sleep.", "Bees hum."]
        print(file=writer.stdin, flush=True)
    assert found(early) == found(late) == ["Bees sleep.", "Bees hum."]


def test_two_processes_fill_one_new_home(tmp_path):
    script = """
for n in range(5):
    knowledge.ingest(Document(id=f"{sys.argv[2]}{n}", text=f"Bees in {sys.argv[2]}{n}."))
"""
    reader = Knowledge(tmp_path)
    sizes = []
    with start(tmp_path, script, "a") as one, start(tmp_path, script, "b") as two:
        while one.poll() is None or two.poll() is None:
            sizes.append(len(reader.snapshot()))
            time.sleep(0.002)
    assert (one.returncode, two.returncode) == (0, 0)
    assert sizes == sorted(sizes)
    assert sorted(found(reader)) == [f"Bees in {name}{n}." for name in "ab" for n in range(5)]
