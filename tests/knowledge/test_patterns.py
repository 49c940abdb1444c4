"""Leaving files out, by ``exclude`` and by ``.gitignore``."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lmm_agent import Knowledge, LmmAgent
from lmm_agent.knowledge.report import Skipped
from lmm_agent.knowledge.walk import IGNORED

FILES = {"a.md", "b.txt", "out/a.md", "out/keep.md", "sub/a.md", "sub/b.txt", "sub/out/c.txt"}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in FILES:
        Path("d", name).parent.mkdir(parents=True, exist_ok=True)
        Path("d", name).write_text("Bees sleep.")


def left_out(report):
    return FILES - {Path(os.path.relpath(id_, "d")).as_posix() for id_ in report.added}


@pytest.mark.parametrize(
    ("exclude", "expected"),
    [
        ("*.txt", {"b.txt", "sub/b.txt", "sub/out/c.txt"}),
        ("out", {"out/a.md", "out/keep.md", "sub/out/c.txt"}),
        ("/a.md", {"a.md"}),
        (["*.md", "!keep.md"], {"a.md", "out/a.md", "sub/a.md"}),
        ("sub/*.md", {"sub/a.md"}),
        ("d/sub/*.md", {"sub/a.md"}),
        ("./out/", {"out/a.md", "out/keep.md"}),
        ("./d/out/", {"out/a.md", "out/keep.md"}),
        (Path("d/b.txt"), {"b.txt"}),
        ("d", set()),
    ],
)
def test_exclude_takes_patterns_and_paths(exclude, expected):
    report = LmmAgent().ingest("d", exclude=exclude)
    assert (left_out(report), report.skipped) == (expected, ())


def test_exclude_takes_absolute_paths_and_applies_to_named_files(tmp_path):
    assert left_out(Knowledge().ingest("d", exclude=tmp_path / "d/a.md")) == {"a.md"}
    for pattern in ("b.*", "d/b.txt"):
        assert Knowledge().ingest("d/a.md", "d/b.txt", exclude=pattern).added == ("d/a.md",)


@pytest.mark.skipif(not shutil.which("git"), reason="git is the oracle")
@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("out/", ""),
        ("/out\n# a.md\n\nb.txt  ", ""),
        ("*.md\n!keep.md", ""),
        ("out/\n!out/keep.md", ""),
        ("out/*\n!out/keep.md", ""),
        ("out/**\n!out/keep.md", ""),
        ("*\n!*/\n!*.md", ""),
        ("/*\n!/sub", "*.txt"),
        ("*.txt", "!b.txt"),
        ("out", "!out"),
        ("*.txt", "!out/"),
        ("*.txt\n!out", ""),
        ("**/out/*.txt", "/a.md"),
        ("\ufeffa.md\r\n[b-c].txt\r\n", ""),
        ("!\nb.txt\\\n[z-a]\na.md", ""),
    ],
)
def test_gitignore_leaves_out_what_git_does(outer, inner):
    Path("d/.gitignore").write_bytes(outer.encode())
    Path("d/sub/.gitignore").write_text(inner)
    subprocess.run(["git", "init", "-q", "d"], check=True)
    command = ["git", "-C", "d", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    kept = subprocess.check_output(command, text=True).split()
    assert left_out(Knowledge().ingest("d")) == FILES - set(kept)


def test_what_is_ignored_is_reported_and_can_be_asked_for():
    Path("d/.gitignore").write_text("/out/\n/b.txt\n")
    assert Knowledge().ingest("d").skipped == (
        Skipped("d/b.txt", IGNORED),
        Skipped("d/out", IGNORED),
    )
    assert left_out(Knowledge().ingest("d", exclude="!*")) == set()
    knowledge = Knowledge()
    report = knowledge.ingest("d", "d/out", "d/b.txt")
    assert (left_out(report), report.skipped) == (set(), ())
    assert knowledge.ingest("d").removed == ()


@pytest.mark.parametrize("home", [None, "home"])
def test_what_was_stored_is_dropped_once_it_is_left_out(home):
    knowledge = Knowledge(home)
    knowledge.ingest("d")
    assert len(knowledge.ingest("d", exclude="sub").removed) == 3
    Path("d/.gitignore").write_text("/out\n")
    report = knowledge.ingest("d")
    assert (len(report.added), len(report.removed), report.missing) == (3, 2, ())


def test_a_link_does_not_bring_back_what_is_left_out():
    Path("d/alias").symlink_to("sub")
    Path("d/again.md").symlink_to("sub/a.md")
    assert len(Knowledge().ingest("d", exclude="/sub").added) == 4
