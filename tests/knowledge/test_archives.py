"""ZIP archives and gzipped tables as sources."""

import gzip
import os
import struct
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from lmm_agent import Knowledge, LmmAgent
from lmm_agent.core.limits import MAX_ARCHIVE_FILES, MEBIBYTE
from lmm_agent.knowledge import contents, unpacking
from lmm_agent.knowledge.report import UNSUPPORTED, Skipped

HIVES = b"hive,frames\nnorth,10\nsouth,8\n"


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d").mkdir()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


def save(members):
    Path("d/a.zip").write_bytes(members if isinstance(members, bytes) else zipped(members))


def names(ids):
    return [id_.partition("a.zip/")[2] for id_ in ids]


def only_reason(knowledge):
    report = knowledge.ingest("d")
    assert (report.added, len(report.skipped)) == ((), 1)
    return report.skipped[0].reason


@pytest.mark.parametrize("source", ["d", "d/a.zip"])
def test_members_are_documents_and_tables_cited_by_their_nested_names(source):
    inner = zipped({"guide/bees.md": "# Bees\n\nA hive has one queen."})
    clutter = {"__MACOSX/._a.md": "x", ".git/HEAD": "x", "empty/": "", "logo.png": "x"}
    tables = {"hives.csv": HIVES, "old/jars.csv.gz": gzip.compress(b"jar,grams\nbig,900\n")}
    save({"inner.zip": inner, "README": "Honey keeps.", **tables, **clutter})
    agent = LmmAgent()
    report = agent.ingest(source)
    assert names(report.added) == [
        "README",
        "hives.csv",
        "inner.zip/guide/bees.md",
        "old/jars.csv.gz",
    ]
    assert report.skipped == (Skipped("d/a.zip/logo.png", UNSUPPORTED),)
    (quote,) = agent.ask_sync("How many queens does a hive have?").evidence
    assert quote.location == "d/a.zip/inner.zip/guide/bees.md:3"
    assert (agent.ask_sync("total frames").value, agent.ask_sync("total grams").value) == (18, 900)


@pytest.mark.parametrize("home", [None, "home"])
def test_an_archive_is_followed_through_its_changes(home, monkeypatch):
    knowledge = Knowledge(home)
    save({"a.txt": "Bees sleep.", "b.txt": "Cats purr.", "c.csv": HIVES, "d.md": ""})
    first = knowledge.ingest("d")
    with monkeypatch.context() as patch:
        patch.delattr(unpacking, "Unpacker")
        again = knowledge.ingest("d")
    assert (again.unchanged, again.skipped, again.is_repeat) == (first.added, first.skipped, True)
    save({"a.txt": "Bees sleep.", "b.txt": "Cats hiss.", "d.md": "Dogs bark."})
    report = knowledge.ingest("d")
    outcomes = report.unchanged, report.added, report.removed
    assert list(map(names, outcomes)) == [["a.txt"], ["b.txt", "d.md"], ["c.csv"]]
    assert names(knowledge.ingest("d", exclude="*.md").removed) == ["d.md"]
    assert names(knowledge.ingest("d").added) == ["d.md"]
    save(b"PK, but no more")
    assert "damaged" in only_reason(knowledge)
    assert (len(knowledge.snapshot()), knowledge.tables()) == (0, ())


def test_members_go_missing_and_come_back_with_their_archive():
    save({"a.txt": "Bees sleep."})
    knowledge = Knowledge("home")
    stored = knowledge.ingest("d").added
    Path("d").rename("away")
    assert knowledge.ingest().missing == stored
    Path("away").rename("d")
    assert knowledge.ingest().added == stored
    Path("d/a.zip").unlink()
    report = knowledge.ingest("d/a.zip")
    assert (report.removed, report.missing) == (stored, ())


def test_half_an_archive_is_not_taken_for_all_of_it(monkeypatch):
    def read_bytes(source, *arguments, original=contents.read_bytes, **options):
        if source.endswith("b.txt"):
            raise KeyboardInterrupt
        return original(source, *arguments, **options)

    save({"a.txt": "Bees sleep.", "b.txt": "Cats purr."})
    with monkeypatch.context() as patch:
        patch.setattr("lmm_agent.knowledge.ledger._BATCH_FILES", 1)
        patch.setattr(contents, "read_bytes", read_bytes)
        with pytest.raises(KeyboardInterrupt):
            Knowledge("home").ingest("d")
    assert names(Knowledge("home").ingest("d").added) == ["b.txt"]


def test_a_members_name_stays_inside_the_archive(tmp_path):
    save({"../../up.csv": HIVES, "/root.txt": "Bees.", "win\\dos.txt": "Cats."})
    assert names(Knowledge().ingest("d").added) == ["root.txt", "up.csv", "win/dos.txt"]
    assert [path.name for path in tmp_path.rglob("*")] == ["d", "a.zip"]


@pytest.mark.parametrize("name", ["café".encode(), "café".encode("cp437") + b"s"])
def test_names_are_read_as_macos_and_windows_write_them(name):
    save(zipped({"xxxxx.txt": "Bees sleep."}).replace(b"xxxxx", name))
    assert names(Knowledge().ingest("d").added)[0].startswith("café")


def test_a_member_that_cannot_be_read_is_skipped_and_the_rest_go_in():
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    deep = zipped({"2.zip": zipped({"3.zip": zipped({"a.txt": "Owls."})})})
    members = {"locked.txt": "Eels.", "bad.txt": "Cats purr.", link: "/etc", "1.zip": deep}
    data = bytearray(zipped({**members, "good.txt": "Bees."}, zipfile.ZIP_STORED))
    data[data.rindex(b"locked.txt") - 38] |= 1  # the flag in the directory that says so
    save(bytes(data).replace(b"purr", b"hiss"))
    report = Knowledge().ingest("d")
    assert names(report.added) == ["good.txt"]
    words = ["inside 3 archives", "damaged", "link", "password"]
    assert all(word in skip.reason for word, skip in zip(words, report.skipped, strict=True))


@pytest.mark.parametrize("shape", ["flat", "nested", "gzipped", "office"])
def test_a_bomb_is_refused_before_anything_is_parsed(shape, monkeypatch):
    text = b"a" * (4 * MEBIBYTE)
    suffix, data = {
        "flat": ("txt", text),
        "nested": ("zip", zipped({"a.txt": text})),
        "gzipped": ("txt.gz", gzip.compress(text)),
        "office": ("docx", zipped({"word/document.xml": text})),
    }[shape]
    save({f"{n}.{suffix}": data for n in range(3)})
    monkeypatch.delattr(contents.Archive, "read")
    assert "200 times its own size" in only_reason(Knowledge())


def test_the_limits_on_size_and_count_are_named(monkeypatch):
    save({f"{n}/": "" for n in range(MAX_ARCHIVE_FILES + 1)})
    assert "more than 10,000 files" in only_reason(Knowledge())
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", MEBIBYTE)
    save({"a.txt": os.urandom(MEBIBYTE).hex()})
    assert "the limit is 1 MiB" in only_reason(Knowledge())


def test_a_member_that_understates_its_size_is_not_unpacked_past_it():
    size = 20 * MEBIBYTE
    save(zipped({"a.txt": b"a" * size}).replace(struct.pack("<I", size), struct.pack("<I", 99)))
    assert "damaged" in only_reason(Knowledge())


@pytest.mark.parametrize(
    ("name", "data"), [("hives.csv.gz", HIVES), ("hives.JSONL.GZ", b'{"frames": 18}\n')]
)
def test_a_gzipped_table_is_a_table(name, data):
    Path("d", name).write_bytes(gzip.compress(data))
    agent = LmmAgent()
    agent.ingest("d")
    assert [(t.name, t.source) for t in agent.knowledge.tables()] == [("hives", f"d/{name}")]
    assert agent.ask_sync("total frames").value == 18


@pytest.mark.parametrize(("cut", "reason"), [(None, "too large unpacked"), (99, "damaged")])
def test_a_gzipped_table_that_is_a_bomb_or_cut_short_is_refused(cut, reason):
    Path("d/a.csv.gz").write_bytes(gzip.compress(b"0,0\n" * 3 * MEBIBYTE)[:cut])
    assert reason in only_reason(Knowledge())
