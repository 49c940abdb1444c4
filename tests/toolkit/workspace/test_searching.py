import pytest

from lmm_agent import LmmAgent, Workspace
from lmm_agent.toolkit.workspace import limits


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("*", "notes.txt src/app.py src/deep/[id].py"),
        ("*.py", "src/app.py src/deep/[id].py"),
        ("src/*.py", "src/app.py"),
        ("src/**/*.py", "src/app.py src/deep/[id].py"),
        ("src/deep/", "src/deep/[id].py"),
        ("[id].py", "src/deep/[id].py"),
        ("./*.txt", "notes.txt"),
        ("node_modules/*.py", "node_modules/lib.py"),
    ],
)
def test_glob(use, root, pattern, found):
    for name in ("src/deep/[id].py", "node_modules/lib.py"):
        (root / name).parent.mkdir()
        (root / name).touch()
    assert use("glob", pattern=pattern).value.split() == found.split()


def test_grep_takes_text_literally_unless_told(use, root):
    (root / "blob").write_bytes(b"TODO" + bytes(99))
    (root / "wide.txt").write_text("TODO f(x)\r\n", encoding="utf-16")
    assert use("grep", pattern="TODO").value == "wide.txt:1:TODO f(x)\nsrc/app.py:2:# TODO: tidy"
    assert use("grep", pattern="f(").value == "wide.txt:1:TODO f(x)"
    assert use("grep", pattern="todo", include="*.py", ignore_case=True).value.startswith("src/")
    assert use("grep", pattern="^t.o", path="notes.txt", regex=True).value == "notes.txt:2:two dogs"
    assert use("grep", pattern="^t.o").value == 'No line matches "^t.o".'
    assert "not a regular expression" in use("grep", pattern="f(", regex=True).text
    assert "no file or folder" in use("grep", pattern="x", path="nowhere").text


def test_results_stay_under_the_root(use, root):
    private = root.with_name("project-private")
    (root / "folder").symlink_to(private)
    (root / "file.txt").symlink_to(private / "diary.txt")
    (root / "inner.txt").symlink_to("notes.txt")
    (root / "src" / "cycle").symlink_to(root)
    assert use("glob", pattern="*.txt").value == "inner.txt\nnotes.txt"
    assert use("glob", pattern="folder/*").value == 'No file matches "folder/*".'
    assert use("grep", pattern="secret").value == 'No line matches "secret".'
    for name in ("glob", "grep"):
        assert "outside" in use(name, pattern="*", path="folder").text
    assert not use("glob", pattern="../*/*").answered


def test_output_is_capped_and_says_so(use, root):
    (root / "many").write_text("hit\n" * 600)
    (root / "wide").write_text("x" * 9000 + "needle" + "x" * 9000)
    lines = use("grep", pattern="hit").value.split("\n")
    assert (len(lines), lines[-1]) == (501, "[Cut at 500 results. Narrow the search.]")
    line = use("grep", pattern="needle").value
    assert "needle" in line
    assert len(line) < 420


def test_a_pathological_pattern_is_stopped(use, root, monkeypatch):
    monkeypatch.setattr(limits, "SEARCH_SECONDS", 0.1)
    (root / "a").write_text("a" * 60 + "!")
    assert "was stopped" in use("grep", pattern="(a|aa)+$", regex=True).text
    assert "repeats more" in use("grep", pattern="(a{999}){999}", regex=True).text


@pytest.mark.parametrize(
    ("request_", "found"),
    [
        ("list *.txt files", "notes.txt"),
        ("list the *.py files", "src/app.py"),
        ("show *.txt files", "notes.txt"),
        ("list *.txt", "notes.txt"),
        ("find a*.py files", "src/app.py"),
        ("list *.py files in src", "src/app.py"),
        ("list src/*.py files", "src/app.py"),
        ("list src/**/*.py", "src/app.py"),
        ("find TODO in *.py", "src/app.py:2:# TODO: tidy"),
        ("search src/*.py for TODO", "src/app.py:2:# TODO: tidy"),
    ],
)
def test_a_wildcard_is_a_pattern_and_not_a_path(root, request_, found):
    agent = LmmAgent(tools=Workspace(root).tools("read", "glob", "grep"))
    assert agent.ask_sync(request_).value == found
