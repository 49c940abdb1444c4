import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from lmm_agent import Knowledge, LmmError
from lmm_agent.cli import main
from lmm_agent.cli.sources import agent_over
from lmm_agent.runtime import progress

QUESTION = "When does the ferry leave?"


class Done(NamedTuple):
    status: int
    out: str
    err: str


def write(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text, encoding=encoding)


@pytest.fixture(autouse=True)
def _notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LMM_AGENT_CACHE", str(tmp_path / "cache"))
    write("notes/ferry.md", "# Timetable\n\nThe ferry leaves at 7 am.\n")


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["lmm-agent", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Done(stopped.value.code, *capsys.readouterr())

    return run


def process(*arguments, **options):
    command = [sys.executable, "-m", "lmm_agent", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, timeout=60, **options)


def test_ask_prints_the_quote_and_its_place(cli):
    shown = f"The ferry leaves at 7 am.\nSource: {Path('notes/ferry.md')}:3 (Timetable)\n"
    assert cli("ask", QUESTION, "notes") == (0, shown, "")
    assert [path.name for path in Path("notes").iterdir()] == ["ferry.md"]


@pytest.mark.parametrize(
    ("question", "status"), [(QUESTION, 0), ("Who painted Guernica?", 1), ("", 1)]
)
def test_json_and_the_exit_status_agree(cli, question, status):
    done = cli("ask", question, "notes", "--json")
    assert (done.status, json.loads(done.out)["answered"]) == (status, status == 0)


def test_think_shows_its_steps(cli):
    done = cli("think", "ferry leaves", "notes")
    header, first, *_ = done.out.splitlines()
    assert header.split() == ["step", "error", "integral", "control", "query"]
    assert (done.status, first.split()[:2]) == (0, ["1", "0.00"])
    assert "The ferry leaves at 7 am." in done.out
    assert json.loads(cli("think", "ferry", "notes", "--json").out)["signals"][0]["error"] == 0
    assert cli("think", "Guernica", "notes").status == 1


def test_one_folder_never_answers_for_another(cli):
    write("other/tram.txt", "The tram leaves at 9 am.")
    assert cli("ask", QUESTION, "notes", "other").status == 0
    assert cli("ask", QUESTION, "other").status == 1
    cli("ask", QUESTION, "./other/", str(Path("notes").resolve()))
    assert len(list(Path("cache").iterdir())) == 2


def test_the_cache_follows_the_folder(cli):
    cli("ask", QUESTION, "notes")
    write("notes/ferry.md", "The ferry leaves at 11 am.")
    assert "11 am" in cli("ask", QUESTION, "notes").out


def test_a_home_answers_from_what_it_was_given_before(cli):
    cli("ask", QUESTION, "notes", "--home", "home")
    assert cli("ask", QUESTION, "--home", "home").status == 0
    assert not Path("cache").exists()


def test_a_cache_that_cannot_be_written_is_done_without(cli):
    write("cache", "a file in the way")
    done = cli("ask", QUESTION, "notes")
    assert done.status == 0
    assert "without the cache" in done.err


@pytest.mark.parametrize("damage", [b"", b"garbled" * 99])
def test_a_damaged_cache_is_rebuilt(cli, damage):
    cli("ask", QUESTION, "notes")
    (database,) = Path("cache").glob("*/lmm-agent.sqlite3")
    database.write_bytes(damage)
    done = cli("ask", QUESTION, "notes")
    assert (done.status, done.err) == (0, "")
    assert Knowledge(database.parent).has_documents()


@pytest.mark.parametrize("upset", ["another command", "deleted", "overwritten"])
def test_a_lasting_command_is_out_of_reach_of_the_cache(cli, upset):
    write("notes/fares.csv", "ticket,fare\nadult,1.500\nchild,2.000\n")
    with agent_over(["notes"], home=None, encoding=None, is_lasting=True, decimal=",") as agent:
        if upset == "another command":
            cli("ask", "total fare", "notes")
            cli("ask", "total fare", "notes", "--decimal", ",", "--exclude", "*.csv")
        elif upset == "deleted":
            shutil.rmtree("cache")
        else:
            for file in filter(Path.is_file, Path("cache").rglob("*")):
                file.write_bytes(b"")
        assert agent.ask_sync("total fare").value == 3500
        assert agent.ask_sync(QUESTION).value == "7 am"


def test_a_home_says_what_is_missing_and_does_not_quote_it(cli):
    cli("ask", QUESTION, "notes", "--home", "home")
    Path("notes").rename("away")
    done = cli("ask", QUESTION, "--home", "home")
    assert (done.status, "7 am" in done.out) == (1, False)
    assert done.err == f"Missing, and left out of answers until back: {Path('notes/ferry.md')}\n"
    assert cli("ask", QUESTION, "--home", "home").err == done.err
    Path("away").rename("notes")
    assert cli("ask", QUESTION, "--home", "home").status == 0


def test_a_home_says_what_it_has_removed(cli):
    write("notes/tram.txt", "The tram leaves at 9 am.")
    cli("ask", QUESTION, "notes", "--home", "home")
    Path("notes/tram.txt").unlink()
    done = cli("ask", QUESTION, "notes", "--home", "home")
    assert done.err == f"Removed from the home: {Path('notes/tram.txt')}\n"


def test_skipped_files_are_one_line_told_once_and_json_stays_clean(cli):
    for name in ("broken.pdf", "broken.docx", "logo.png"):
        write(f"notes/{name}", "not what it seems")
    first, again = (cli("ask", QUESTION, "notes", "--json") for _ in range(2))
    assert json.loads(first.out)["answered"]
    assert (len(first.err.splitlines()), "broken.pdf" in first.err, again.err) == (1, True, "")
    assert len(cli("ask", QUESTION, "notes", "--show-skipped").err.splitlines()) == 3


def test_the_reason_for_finding_nothing_is_given_every_time(cli):
    write("broken.pdf", "not a PDF")
    for _ in range(2):
        assert "Skipped broken.pdf" in cli("ask", QUESTION, "broken.pdf").err


@pytest.mark.parametrize("command", ["ask", "think", "generate"])
def test_exclude_leaves_files_out(cli, command):
    write("notes/old/ferry.md", "The ferry leaves at 5 am.")
    out = cli(command, QUESTION, "notes", "--exclude", "/ferry.md", "--exclude", "*.log").out
    assert ("5 am" in out, "7 am" in out) == (True, False)


def test_encoding_reaches_the_reader(cli):
    write("notes/ferry.md", "The ferry Надежда leaves at 7 am.", "koi8-r")
    assert "Надежда" in cli("ask", QUESTION, "notes", "--encoding", "koi8-r").out


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["ask"], "Missing argument"),
        (["think", QUESTION], "Name a file"),
        (["think", QUESTION, "--home", "nowhere"], "Name a file"),
        (["ask", QUESTION, "nots"], 'no file or folder "nots"'),
        (["ask", "when", "ferry", "notes"], "in quotes"),
        (["ask", QUESTION, "empty"], 'nothing to read in "empty"'),
        (["ask", QUESTION, "notes", "--encoding", "klingon"], "klingon"),
        (["ask", QUESTION, "notes", "--home", "notes/ferry.md"], "ferry.md"),
        (["think", "ferry", "notes", "--limit", "0"], "--limit"),
    ],
)
def test_an_error_is_a_message_and_status_2(cli, arguments, says):
    Path("empty").mkdir()
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert says in done.err
    assert "fault in lmm-agent" not in done.err


@pytest.mark.parametrize(("fault", "status"), [(KeyboardInterrupt(), 130), (KeyError("x"), 2)])
def test_an_interrupt_or_a_fault_gives_no_traceback(cli, monkeypatch, fault, status):
    def ingest(*sources, **options):
        raise fault

    monkeypatch.setattr(Knowledge, "ingest", ingest)
    done = cli("ask", QUESTION, "notes")
    assert done.status == status
    assert len(done.err.splitlines()) <= 1


def test_a_tool_that_fails_is_an_error_and_not_a_refusal(cli, monkeypatch):
    async def snapshot(self):
        raise LmmError("The index has gone.")

    monkeypatch.setattr(Knowledge, "snapshot_async", snapshot)
    done = cli("ask", QUESTION, "notes")
    assert done.status == 2
    assert "The index has gone." in done.err


@pytest.mark.parametrize("command", ["ask", "think"])
def test_a_document_cannot_act_on_the_terminal(cli, command):
    write("odd/a.txt", "The ferry leaves at 7 am [red]sharp[/red] \x1b[2J \x9b0m \u202e from here.")
    done = cli(command, QUESTION, "odd")
    assert "[red]sharp[/red]" in done.out
    assert done.out.replace("\n", "").isprintable()


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_ingest_shows_progress_on_a_terminal_only(cli, monkeypatch, terminal):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert ("Reading" in cli("ask", QUESTION, "notes").err) == terminal


def test_version(cli):
    assert cli("--version").out.startswith("lmm-agent 0.")


def test_a_terminal_that_lacks_a_character_gets_an_escape(monkeypatch):
    write("notes/ferry.md", "The ferry leaves Łeba at 7 am.")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert rb"\u0141eba" in process("ask", QUESTION, "notes", stdout=subprocess.PIPE).stdout


def test_a_reader_that_has_gone_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = process("ask", QUESTION, "notes", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
