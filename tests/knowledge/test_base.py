"""Ingesting, and ingesting again: the same in memory and in a home."""

import errno
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from lmm_agent.knowledge import files
from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.report import Skipped

NOTE = Document(id="note", text="Owls hunt at dusk.")


@pytest.fixture(params=["in memory", "in a home"])
def knowledge(request, tmp_path):
    knowledge = Knowledge(None if request.param == "in memory" else tmp_path / "home")
    yield knowledge
    knowledge.close()


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs/sub").mkdir(parents=True)
    (tmp_path / "docs/bees.txt").write_text("Bees sleep at night.")
    (tmp_path / "docs/sub/cats.md").write_text("# Cats\n\nCats purr when content.")
    return tmp_path / "docs"


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that have been handed to a reader."""
    names, read_file = [], Document.read

    def recording(path, **options):
        names.append(Path(path).name)
        return read_file(path, **options)

    monkeypatch.setattr(Document, "read", recording)
    return names


def found(knowledge, word):
    return [hit.passage.text for hit in knowledge.snapshot().search(word)]


def names(ids):
    return [Path(id_).name for id_ in ids]


def test_an_empty_knowledge_finds_nothing(knowledge):
    assert (len(knowledge.snapshot()), found(knowledge, "bees")) == (0, [])
    assert str(knowledge.ingest()) == "0 added, 0 unchanged, 0 removed, 0 skipped."


def test_a_second_ingest_reads_only_what_changed_and_drops_what_was_deleted(knowledge, docs, reads):
    (docs / "dogs.txt").write_text("Dogs bark.")
    knowledge.ingest(docs)
    reads.clear()
    (docs / "dogs.txt").write_text("Dogs howl at the moon.")
    (docs / "eels.txt").write_text("Eels swim.")
    shutil.rmtree(docs / "sub")
    report = knowledge.ingest(docs)
    assert names(report.added) == reads == ["dogs.txt", "eels.txt"]
    assert (names(report.unchanged), names(report.removed)) == (["bees.txt"], ["cats.md"])
    assert (found(knowledge, "dogs"), found(knowledge, "cats")) == (["Dogs howl at the moon."], [])


def test_a_file_that_has_settled_is_not_even_opened(knowledge, docs, monkeypatch):
    knowledge.ingest(docs)
    monkeypatch.setattr(files, "CLOCK_TICK_NS", 0)
    knowledge.ingest(docs)
    monkeypatch.delattr(files, "_checksum")
    assert len(knowledge.ingest(docs).unchanged) == 2


def test_an_edit_within_one_tick_of_the_clock_is_seen(knowledge, docs, monkeypatch):
    bees, stat = docs / "bees.txt", Path.stat
    frozen = bees.stat()
    monkeypatch.setattr(files, "CLOCK_TICK_NS", 10**12)
    monkeypatch.setattr(Path, "stat", lambda p, **kw: frozen if p == bees else stat(p, **kw))
    knowledge.ingest(docs)
    bees.write_text("Bees dance at night.")
    assert names(knowledge.ingest(docs).added) == ["bees.txt"]


def test_a_touched_file_is_not_read_again(knowledge, docs, reads):
    knowledge.ingest(docs)
    os.utime(docs / "bees.txt", (1e9, 1e9))
    assert len(knowledge.ingest(docs).unchanged) == len(reads) == 2


def test_another_encoding_reads_again_and_another_spelling_of_it_does_not(knowledge, docs, reads):
    (docs / "bees.txt").write_text("Пчёлы спят ночью.", encoding="cp1251")
    knowledge.ingest(docs)
    assert names(knowledge.ingest(docs, encoding="cp1251").added) == ["bees.txt"]
    assert found(knowledge, "ночью") == ["Пчёлы спят ночью."]
    reads.clear()
    knowledge.ingest(docs, encoding="Windows-1251")
    assert reads == []


def test_a_new_reader_reads_again(knowledge, docs, reads, monkeypatch):
    knowledge.ingest(docs)
    monkeypatch.setattr(files, "READER_VERSION", files.READER_VERSION + 1)
    assert len(knowledge.ingest(docs).unchanged) == 2
    assert reads == ["bees.txt", "cats.md"] * 2


def test_a_file_that_turns_unreadable_is_dropped_and_its_reason_remembered(knowledge, docs, reads):
    knowledge.ingest(docs)
    (docs / "bees.txt").write_text("")
    report = knowledge.ingest(docs)
    assert names(report.removed) == names(skip.source for skip in report.skipped) == ["bees.txt"]
    assert found(knowledge, "bees") == []
    reads.clear()
    assert (knowledge.ingest(docs).skipped, reads) == (report.skipped, [])
    (docs / "bees.txt").write_text("Bees are back.")
    assert names(knowledge.ingest(docs).added) == ["bees.txt"]


def test_a_file_that_could_not_be_opened_is_tried_again(knowledge, docs, monkeypatch):
    def busy(path):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(files, "CLOCK_TICK_NS", 0)
    with monkeypatch.context() as patch:
        patch.setattr(files, "_checksum", busy)
        assert knowledge.ingest(docs).skipped[0].reason == "device or resource busy"
    assert len(knowledge.ingest(docs).added) == 2


def test_a_deleted_link_drops_its_document(knowledge, docs):
    link = docs / "sub/link.txt"
    link.symlink_to(docs / "bees.txt")
    knowledge.ingest(link)
    link.unlink()
    assert names(knowledge.ingest(link).removed) == ["link.txt"]


def test_a_documents_notes_are_reported_whether_or_not_it_has_changed(knowledge):
    scan = Document(id="scan", text="Bees sleep.", notes=("Page 2 has no text.",))
    for _ in range(2):
        assert str(knowledge.ingest(scan)).splitlines()[1:] == ["In scan: Page 2 has no text."]
    assert knowledge.document("scan").notes == scan.notes
    assert knowledge.ingest(Document(id="scan", text="Bees sleep.")).notes == ()


def test_a_copy_in_memory_and_its_original_go_their_own_ways(knowledge, docs):
    (docs / "hives.csv").write_text("hive,frames\nnorth,10\n")
    knowledge.ingest(docs)
    copy = knowledge.in_memory()
    (docs / "hives.csv").unlink()
    knowledge.ingest(docs, NOTE)
    assert (found(copy, "bees"), found(copy, "owls")) == (["Bees sleep at night."], [])
    assert [table.rows for table in copy.tables()] == [[("north", 10)]]
    copy.ingest(Document(id="eels", text="Eels swim."))
    assert (len(copy.snapshot()), found(knowledge, "eels")) == (3, [])


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def test_a_page_is_fetched_again_and_kept_while_its_server_is_down(knowledge, docs):
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=docs)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/bees.txt"
        try:
            assert knowledge.ingest(url, url).added == knowledge.ingest(url).unchanged == (url,)
            (docs / "bees.txt").write_text("Bees dance.")
            assert knowledge.ingest(url).added == (url,)
        finally:
            server.shutdown()
    assert [skip.source for skip in knowledge.ingest(url).skipped] == [url]
    assert found(knowledge, "bees") == ["Bees dance."]


def test_a_password_in_a_url_is_never_shown(knowledge):
    with HTTPServer(("127.0.0.1", 0), QuietHandler) as server:
        url = f"http://me:secret@127.0.0.1:{server.server_port}/"
    shown = []
    report = knowledge.ingest(url, progress=lambda done, total, source: shown.append(source))
    assert shown == [skip.source for skip in report.skipped]
    assert "secret" not in str(report)


def test_a_document_replaces_the_one_with_its_id(knowledge):
    assert knowledge.ingest(NOTE, NOTE).added == knowledge.ingest(NOTE).unchanged == ("note",)
    report = knowledge.ingest(NOTE, Document(id="note", text="Owls hoot."))
    assert report.added == ("note",)
    assert report.skipped == (Skipped("note", "a later document has the same id"),)
    assert found(knowledge, "owls") == ["Owls hoot."]


def test_a_file_and_a_document_with_its_id_replace_each_other(knowledge, docs):
    knowledge.ingest(docs, Document(id=str(docs / "bees.txt"), text="Bees hum."))
    assert found(knowledge, "bees") == ["Bees hum."]
    knowledge.ingest(docs)
    assert found(knowledge, "bees") == ["Bees sleep at night."]


def test_progress_counts_every_source(knowledge, docs):
    calls = []
    knowledge.ingest(NOTE, docs, progress=lambda *call: calls.append(call))
    bees, cats = str(docs / "bees.txt"), str(docs / "sub/cats.md")
    assert calls == [(1, 3, bees), (2, 3, cats), (3, 3, "note")]


def test_a_snapshot_is_reused_until_something_changes_and_never_changes(knowledge, docs):
    knowledge.ingest(NOTE)
    before = knowledge.snapshot()
    assert knowledge.snapshot() is before
    knowledge.ingest(docs)
    assert (len(before), len(knowledge.snapshot())) == (1, 3)


def test_an_interrupted_ingest_keeps_what_it_had_stored(knowledge, docs, reads, monkeypatch):
    def interrupt(*call):
        raise KeyboardInterrupt

    monkeypatch.setattr("lmm_agent.knowledge.ledger._BATCH_FILES", 1)
    with pytest.raises(KeyboardInterrupt):
        knowledge.ingest(docs, progress=interrupt)
    assert found(knowledge, "bees")
    assert names(knowledge.ingest(docs).added) == ["cats.md"]
    assert reads == ["bees.txt", "cats.md"]


def test_it_is_usable_after_close_and_after_pickling(knowledge, docs):
    knowledge.ingest(docs)
    copy = pickle.loads(pickle.dumps(knowledge))
    knowledge.close()
    for each in (knowledge, copy):
        assert found(each, "bees")
        assert len(each.ingest(docs).unchanged) == 2


def test_threads_each_see_their_own_ingest(knowledge):
    def work(n):
        knowledge.ingest(Document(id=str(n), text=f"Shelf number{n} holds jam."))
        knowledge.close()
        return f"Shelf number{n} holds jam." in found(knowledge, f"number{n}")

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))
    assert len(knowledge.snapshot()) == 8


def test_nothing_is_opened_early_and_no_home_means_no_file(tmp_path):
    script = """
import sys
from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document
Knowledge("unused").close()
assert not {"tantivy", "filelock"} & set(sys.modules)
assert Knowledge().ingest(Document(id="a", text="Bees sleep.")).added
"""
    environment = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
