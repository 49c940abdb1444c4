"""A stored file that is not where it was is neither quoted nor lost without a word."""

import shutil
from pathlib import Path

import pytest

from lmm_agent import Document, Knowledge
from lmm_agent.knowledge.report import Skipped
from lmm_agent.storage.home import Home


@pytest.fixture(autouse=True)
def _drive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("drive").mkdir()
    Path("drive/bees.txt").write_text("Bees sleep.")
    Path("drive/hives.csv").write_text("hive,frames\nnorth,10\n")


def in_use(knowledge):
    texts = [hit.passage.text for hit in knowledge.snapshot().search("bees")]
    return texts + [row for table in knowledge.tables() for row in table.rows]


def names(ids):
    return [Path(id_).name for id_ in ids]


@pytest.mark.parametrize("home", [None, "home"])
def test_a_renamed_folder_answers_only_from_its_new_place(home):
    knowledge = Knowledge(home)
    knowledge.ingest("drive")
    Path("drive").rename("disk")
    Path("disk/bees.txt").write_text("Bees hum.")
    assert names(knowledge.ingest("disk").removed) == ["bees.txt", "hives.csv"]
    assert in_use(knowledge) == ["Bees hum.", ("north", 10)]


@pytest.mark.parametrize("is_mount_point", [False, True])
def test_a_home_sets_aside_a_drive_that_is_away_and_has_it_back(is_mount_point):
    knowledge, reader = Knowledge("home"), Knowledge("home")
    stored = knowledge.ingest("drive").added
    before = in_use(reader)
    Path("drive").rename("away")
    if is_mount_point:
        Path("drive").mkdir()
    report = knowledge.ingest("drive")
    reason = "it is empty" if is_mount_point else "no such file or directory"
    assert report.skipped == (Skipped("drive", reason),)
    assert report.missing == report.removed == stored
    assert "Missing" in str(report)
    assert (in_use(reader), reader.has_documents(), reader.document(stored[0])) == ([], False, None)
    shutil.rmtree("home/lmm-agent.index")
    assert in_use(Knowledge("home")) == in_use(knowledge.in_memory()) == []
    assert (knowledge.ingest().missing, knowledge.ingest("drive").removed) == (stored, ())
    Path("away").replace("drive")
    report = knowledge.ingest()
    assert (report.added, report.missing, in_use(reader)) == (stored, (), before)


def test_a_file_that_comes_back_changed_is_read_again():
    knowledge = Knowledge("home")
    knowledge.ingest("drive")
    Path("drive").rename("away")
    knowledge.ingest()
    Path("away/bees.txt").write_text("Bees hum.")
    Path("away").rename("drive")
    assert len(knowledge.ingest("drive").added) == 2
    assert in_use(knowledge) == ["Bees hum.", ("north", 10)]


@pytest.mark.parametrize("source", ["drive", "drive/bees.txt"])
def test_a_file_deleted_from_a_folder_that_is_there_is_dropped_for_good(source):
    knowledge = Knowledge("home")
    knowledge.ingest("drive")
    Path("drive/bees.txt").unlink()
    assert names(knowledge.ingest().missing) == ["bees.txt"]
    assert knowledge.ingest(source).missing == ()


def test_excluding_a_missing_folder_drops_its_copies():
    knowledge = Knowledge("home")
    knowledge.ingest("drive")
    Path("drive").rename("away")
    assert knowledge.ingest("drive", exclude="*").missing == ()
    Path("away").rename("drive")
    assert knowledge.ingest().added == ()


def test_a_document_needs_no_file():
    knowledge = Knowledge("home")
    knowledge.ingest(Document.read("drive/bees.txt"))
    shutil.rmtree("drive")
    knowledge.ingest("drive")
    assert in_use(knowledge) == ["Bees sleep."]


def test_looking_for_missing_files_does_not_wait_for_a_writer():
    knowledge = Knowledge("home")
    knowledge.ingest("drive")
    with Home.at("home").lock():
        assert knowledge.ingest().missing == ()
