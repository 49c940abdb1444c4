"""Which files an ingest finds, and what it calls them."""

import errno
import os
from pathlib import Path

import pytest

from lmm_agent.core.errors import UsageError
from lmm_agent.knowledge import walk
from lmm_agent.knowledge.base import Knowledge
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.report import UNSUPPORTED, Skipped


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names, text="Bees sleep at night."):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def sources_of(knowledge, word="bees"):
    return sorted(hit.passage.source for hit in knowledge.snapshot().search(word))


def test_a_walk_is_sorted_and_passes_over_clutter():
    make("d/z.txt", "d/sub/b.MD", "d/a.txt", "d/.git/x.txt", "d/._a.txt", "d/~$x.docx")
    make("d/node_modules/x.md", "d/__pycache__/x.txt", "d/env/pyvenv.cfg", "d/env/lib/x.txt")
    report = Knowledge().ingest("d")
    assert (report.added, report.skipped) == (("d/a.txt", "d/sub/b.MD", "d/z.txt"), ())


def test_what_the_caller_names_is_read_though_a_walk_would_pass_it_over():
    make(".notes/a.txt", "d/read.me", "d/.plan.txt")
    knowledge = Knowledge()
    assert len(knowledge.ingest(".notes", "d", "d/read.me", "d/.plan.txt").added) == 3
    make("d/read.me", text="Wasps sting.")
    report = knowledge.ingest("d")
    assert (report.added, report.removed) == (("d/read.me",), ())


@pytest.mark.parametrize("home", ["d/home", "d"])
def test_the_home_is_not_ingested(home):
    make("d/a.txt")
    knowledge = Knowledge(home)
    knowledge.ingest("d")
    assert str(knowledge.ingest("d")) == "0 added, 1 unchanged, 0 removed, 0 skipped."


def test_the_skips_are_one_line_which_is_not_repeated():
    make("d/a.txt", "d/logo.png")
    assert f"Skipped d/logo.png: {UNSUPPORTED}" in str(Knowledge().ingest("d"))
    make(*(f"d/{n}.PNG" for n in range(9)), "d/main.c")
    make(*(f"d/blank\n{n}.md" for n in range(5)), text="")
    knowledge = Knowledge()
    first, again = (knowledge.ingest("d", "typo.md") for _ in range(2))
    assert str(first).splitlines() == [
        "1 added, 0 unchanged, 0 removed, 17 skipped.",
        "Skipped d/blank 0.md, d/blank 1.md, d/blank 2.md and 2 more: it is empty"
        " | typo.md: no such file or directory"
        " | 11 files of types that are not read: 10 .png, 1 .c",
    ]
    assert again.skipped == first.skipped
    assert str(again) == "0 added, 1 unchanged, 0 removed, 17 skipped."


def test_the_skips_are_told_again_when_they_or_their_files_change():
    make("d/a.txt", "d/b.pdf")
    knowledge = Knowledge("home")
    knowledge.ingest("d")
    for name, is_repeat in [("d/a.txt", True), ("d/b.pdf", False), ("d/c.png", False)]:
        make(name, text="Wasps sting.")
        assert knowledge.ingest("d").is_repeat == is_repeat


def test_text_without_a_suffix_is_read_but_not_programs_or_keys():
    make("d/README")
    make("d/id_ed25519", text="-----BEGIN OPENSSH PRIVATE KEY-----\nbees\n")
    Path("d/NOTES").write_text("Bees hum.", encoding="utf-16")
    Path("d/hive").write_bytes(b"\x7fELF\2\1\1\0 bees")
    report = Knowledge().ingest("d")
    assert report.added == ("d/NOTES", "d/README")
    assert report.skipped == (Skipped("d/hive", UNSUPPORTED), Skipped("d/id_ed25519", UNSUPPORTED))


def test_links_are_followed_once_and_never_out_of_the_folder():
    make("d/real/a.txt", "d/.env", "elsewhere/b.txt", "outside.txt")
    links = {"alias": "real", "loop": ".", "up": "..", "more": "../elsewhere", "env.txt": ".env"}
    links |= {"hop.txt": "out.txt", "out.txt": "../outside.txt", "self": "self", "no.txt": "gone"}
    for name, target in links.items():
        Path("d", name).symlink_to(target)
    report = Knowledge().ingest("d")
    assert report.added == ("d/real/a.txt",)
    assert {skip.source: skip.reason for skip in report.skipped} == {
        **dict.fromkeys(["d/up", "d/more", "d/hop.txt", "d/out.txt"], walk.LEADS_OUT),
        **dict.fromkeys(["d/self", "d/no.txt"], "it is a link that leads nowhere"),
        "d/env.txt": walk.LEADS_ASIDE,
    }


def test_a_link_that_was_named_is_followed_and_stays():
    make("d/a.txt", "elsewhere/b.txt")
    Path("d/more").symlink_to("../elsewhere")
    knowledge = Knowledge()
    assert knowledge.ingest("d", "d/more").added == ("d/a.txt", "d/more/b.txt")
    assert knowledge.ingest("d").removed == ()


def test_a_file_that_becomes_a_link_out_of_the_folder_is_dropped():
    make("d/a.txt", "d/b.txt", "outside.txt")
    knowledge = Knowledge("home")
    knowledge.ingest("d")
    Path("d/b.txt").unlink()
    Path("d/b.txt").symlink_to("../outside.txt")
    knowledge.ingest("d")
    assert [Path(source).name for source in sources_of(knowledge)] == ["a.txt"]


def test_a_kubernetes_volume_is_read():
    make("d/..2024_05_01/a.txt")
    Path("d/..data").symlink_to("..2024_05_01")
    Path("d/a.txt").symlink_to("..data/a.txt")
    assert Knowledge().ingest("d").added == ("d/a.txt",)


def test_a_pipe_is_skipped_and_not_waited_on():
    make("d/a.txt")
    os.mkfifo("d/pipe.txt")
    assert Knowledge().ingest("d").skipped == (Skipped("d/pipe.txt", "it is not a regular file"),)


def test_an_unreadable_folder_is_named_and_keeps_its_documents(monkeypatch):
    make("d/a.txt", "d/private/b.txt")
    knowledge = Knowledge()
    knowledge.ingest("d")
    scandir = os.scandir

    def denying(path):  # permission bits do not bind root
        if Path(path).name == "private":
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", denying)
    assert knowledge.ingest("d").skipped == (Skipped("d/private", "permission denied"),)
    assert sources_of(knowledge) == ["d/a.txt", "d/private/b.txt"]


@pytest.mark.parametrize("home", [None, "home"])
def test_a_name_that_is_not_text_is_read_and_can_be_printed(home):
    try:
        make(os.fsdecode(b"d/caf\xe9.txt"), os.fsdecode(b"d/caf\xe8.png"))
    except OSError:
        pytest.skip("this file system takes only valid names")
    knowledge = Knowledge(home)
    report = knowledge.ingest("d")
    assert knowledge.ingest("d").unchanged == report.added == tuple(sources_of(knowledge))
    assert b"caf" in str(report).encode()


@pytest.mark.parametrize("home", [None, "home"])
def test_one_file_is_one_document_however_it_is_reached(home, tmp_path, monkeypatch):
    make("d/a.txt")
    Path("link").symlink_to("d")
    monkeypatch.setenv("HOME", str(tmp_path))
    knowledge = Knowledge(home)
    first = knowledge.ingest("d", "d/a.txt", tmp_path / "d").added
    assert len(first) == 1
    for spelling in ("./d/", "d/../d/a.txt", "link", "~/d", tmp_path / "link" / "a.txt"):
        assert knowledge.ingest(spelling).unchanged == first
    monkeypatch.chdir("d")
    knowledge.ingest(".")
    (source,) = sources_of(knowledge)
    assert Path(source).samefile("a.txt")


def test_ids_are_as_spelled_in_memory_and_absolute_in_a_home(tmp_path):
    make("d/a.txt")
    assert Knowledge().ingest("d").added == ("d/a.txt",)
    assert Knowledge("home").ingest("d").added == (str(tmp_path / "d/a.txt"),)


@pytest.mark.parametrize("home", [None, "home"])
def test_two_files_with_one_relative_name_stay_two(home, monkeypatch):
    make("one/a.txt", "two/a.txt")
    knowledge = Knowledge(home)
    for folder in ("one", "../two"):
        monkeypatch.chdir(folder)
        assert len(knowledge.ingest("a.txt").added) == 1
    assert len(set(sources_of(knowledge))) == 2


def test_a_link_that_moves_to_another_folder_takes_its_documents_along():
    make("v1/a.txt", "v1/old.txt")
    make("v2/a.txt", text="Wasps sting.")
    knowledge = Knowledge()
    for target in ("v1", "v2"):
        Path("current").unlink(missing_ok=True)
        Path("current").symlink_to(target)
        report = knowledge.ingest("current")
    assert (report.added, report.removed) == (("current/a.txt",), ("current/old.txt",))
    assert (sources_of(knowledge), sources_of(knowledge, "wasps")) == ([], ["current/a.txt"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "type NoneType"),
        (b"a.txt", "type bytes"),
        (["a.txt"], r"ingest\(\*sources\)"),
        ("", "not a path"),
        ("a\0.txt", "not a path"),
        ("ftp://127.0.0.1/a.txt", "only http and https"),
        (Document(id="\udce9", text="Bees."), "not valid Unicode"),
    ],
)
def test_a_bad_source_is_refused_before_any_work(source, message):
    make("a.txt")
    with pytest.raises(UsageError, match=message):
        Knowledge("home").ingest("a.txt", source)
    assert not Path("home").exists()


@pytest.mark.parametrize(
    "option",
    [
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"progress": 1},
        {"exclude": 1},
        {"exclude": [""]},
    ],
)
def test_a_bad_option_is_refused_before_any_work(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        Knowledge("home").ingest(".", **option)
    assert not Path("home").exists()
