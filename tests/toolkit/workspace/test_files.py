import codecs
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmm_agent.toolkit.workspace.limits import MAX_OUTPUT_CHARS

CALLS = {"read": {}, "write": {"content": "x"}, "edit": {"old": "secret", "new": "x"}}


def test_read_gives_the_text_or_a_range_of_lines(use):
    assert use("read", path="notes.txt").value == "one cat\ntwo dogs\nthree birds\n"
    assert use("read", path="src/../notes.txt", offset=1, limit=1).value == "two dogs\n"
    assert "has 3 lines" in use("read", path="notes.txt", offset=3).text


def test_a_long_file_is_cut_and_can_be_read_on(use, root):
    text = "".join(f"line {number}\n" for number in range(15_000))
    (root / "long.txt").write_text(text)
    shown, _, note = use("read", path="long.txt").value.rpartition("[Cut")
    offset = int(note.partition("offset=")[2].rstrip(".]"))
    assert len(shown) <= MAX_OUTPUT_CHARS
    assert shown + use("read", path="long.txt", offset=offset).value == text


def test_what_is_not_a_text_file_is_named_as_such(use, root):
    (root / "blob").write_bytes(bytes(range(32)) * 9)
    os.mkfifo(root / "pipe")
    causes = {"blob": "binary", "pipe": "not a regular", "src": "folder", "note.txt": "No such"}
    for path, cause in {**causes, "a\0b": "null", "n" * 999: "too long"}.items():
        assert cause in use("read", path=path).text


@pytest.mark.parametrize("name", CALLS)
def test_no_path_leads_outside_the_root(use, root, name):
    private = root.with_name("project-private")
    (root / "folder").symlink_to(private)
    (root / "file").symlink_to(private / "diary.txt")
    (root / "dangling").symlink_to(private / "new.txt")
    (root / "loop").symlink_to("loop")
    for path in (
        *("../project-private/diary.txt", str(private / "diary.txt"), "file", "dangling"),
        *("folder/diary.txt", "folder/new/deep.txt", "new/../file", "loop/../folder/diary.txt"),
    ):
        assert "outside the workspace" in use(name, path=path, **CALLS[name]).text, path
    assert [(f.name, f.read_text()) for f in private.iterdir()] == [
        ("diary.txt", "TODO: a secret\n")
    ]


def test_a_link_inside_the_root_is_written_through(use, root):
    (root / "link").symlink_to("notes.txt")
    assert use("write", path="link", content="new").answered
    assert (root / "link").is_symlink()
    assert (root / "notes.txt").read_text() == "new"


def test_write_makes_folders_and_an_ordinary_file(use, root):
    assert use("write", path="a/b/é.txt", content="é\n").value == "Wrote 2 characters to a/b/é.txt."
    assert (root / "a/b/é.txt").read_bytes() == "é\n".encode()
    assert (root / "a/b/é.txt").stat().st_mode == (root / "notes.txt").stat().st_mode


def test_a_failed_write_leaves_the_file_and_no_draft(use, root, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in use("write", path="notes.txt", content="new").text
    assert (root / "notes.txt").read_text().startswith("one cat")
    assert sorted(file.name for file in root.iterdir()) == ["notes.txt", "src"]


def test_read_only_files_and_git_are_left_alone(use, root):
    (root / "notes.txt").chmod(0o444)
    assert "read-only" in use("edit", path="notes.txt", old="cat", new="cow").text
    assert "left alone" in use("write", path=".git/config", content="").text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *[(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252")],
        *[(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")],
    ],
)
def test_edit_keeps_mode_encoding_and_line_endings(use, root, mark, encoding, ending):
    def saved(text):
        return mark + text.replace("\n", ending).encode(encoding)

    file = root / "menu.txt"
    file.write_bytes(saved("café\nthé\nend"))
    file.chmod(0o750)
    assert use("read", path="menu.txt").value == "café\nthé\nend"
    assert use("edit", path="menu.txt", old="é\nthé", new="é\n€ \\1\nthé").answered
    assert file.read_bytes() == saved("café\n€ \\1\nthé\nend")
    assert file.stat().st_mode & 0o777 == 0o750


def test_edit_keeps_mixed_endings_and_a_stated_encoding(use, root):
    (root / "a").write_bytes("да\r\nb\nc\r\n".encode("cp1251"))
    assert use("edit", {"encoding": "cp1251"}, path="a", old="да", new="нет").answered
    assert "has no '語'" in use("edit", {"encoding": "cp1251"}, path="a", old="b", new="語").text
    assert (root / "a").read_bytes() == "нет\r\nb\nc\r\n".encode("cp1251")


def test_edit_needs_exactly_one_match_unless_told(use, root):
    (root / "a").write_text("aaa b b")
    assert "is not in it" in use("edit", path="a", old="c", new="x").text
    assert "more than once" in use("edit", path="a", old="b", new="x").text
    assert "more than once" in use("edit", path="a", old="aa", new="x").text
    assert use("edit", path="a", old="b", new="x", every=True).value.startswith("Replaced 2")
    assert (root / "a").read_text() == "aaa x x"


def test_edits_side_by_side_all_count(use, root):
    (root / "a").write_text("abcdefgh")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda c: use("edit", path="a", old=c, new=c.upper()), "abcdefgh"))
    assert (root / "a").read_text() == "ABCDEFGH"
