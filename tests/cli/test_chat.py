import io
import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lmm_agent import Answer, LmmAgent, LmmError
from lmm_agent.cli import main
from lmm_agent.providers.models import provider

TOOLS = '''
from __future__ import annotations

import time
from os import remove
from pathlib import Path

from lmm_agent import tool


def book_room(room: str, people: int) -> str:
    """Book a meeting room."""
    return f"{room} for {people}"


@tool(confirm=True)
def cancel_order(order_id: int) -> str:
    """Cancel an order."""
    return _done(order_id)


def run_backup() -> None:
    """Run the backup."""
    print("copying", flush=True)
    time.sleep(60)


def _done(order_id):
    return f"cancelled {order_id}"
'''


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LMM_AGENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("ferry.md").write_text("The ferry leaves at 7 am.\n")
    Path("staff.csv").write_text("name,city\nAnn,Oslo\nBo,Lima\nCy,Oslo\n")
    Path("tools.py").write_text(TOOLS)


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, typed=b"", status=0):
        typed = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr(sys, "argv", ["lmm-agent", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed), encoding="utf-8"))
        with pytest.raises(SystemExit) as stopped:
            main()
        assert stopped.value.code == status
        return capsys.readouterr()

    return run


def values(done):
    return [json.loads(line)["value"] for line in done.out.splitlines()]


def test_one_conversation_covers_documents_tables_maths_and_memory(cli):
    typed = (
        "when does the ferry leave?\nhow many staff are in Oslo\nand in Lima?\n\n15% of 80\n"
        "remember that my desk is B12\nwhere is my desk?"
    )
    done = cli("chat", "ferry.md", "staff.csv", "--json", typed=typed)
    assert values(done) == ["7 am", 2, 1, 12, "my desk is B12", "B12"]


def test_piped_input_gets_answers_and_nothing_else(cli):
    typed = b"\xef\xbb\xbf2 + 2\r\nwhen does the ferry leave?\r\n/quit\r\n3 + 3\r\n"
    shown = "2 + 2 = 4\nThe ferry leaves at 7 am.\nSource: ferry.md:1\n"
    assert cli("chat", "ferry.md", typed=typed) == (shown, "")


def test_bytes_that_are_not_text_spoil_only_their_line(cli):
    assert values(cli("chat", "--json", typed=b"\xff\xfe\n2 + 2\n")) == [None, 4]


def test_a_missing_argument_is_asked_for(cli):
    done = cli("chat", "--tools", "tools.py", typed="book the blue room\nfour\n")
    assert done.out == "How many people?\nblue for 4\n"


def test_new_drops_what_was_pending(cli):
    typed = "book the blue room\n/new\nfour\n"
    assert "blue for 4" not in cli("chat", "--tools", "tools.py", typed=typed).out


@pytest.mark.parametrize(
    ("reply", "runs"), [("y\n", True), ("YES\n", True), ("no\n", False), ("\n", False), ("", False)]
)
def test_only_a_yes_approves(cli, reply, runs):
    done = cli("chat", "--tools", "tools.py", typed=f"cancel order 7\n{reply}")
    assert done.err == "Run cancel_order(order_id=7)?\n"
    assert ("cancelled 7" in done.out) == runs


def test_a_piped_request_is_not_swallowed_as_a_reply(cli):
    done = cli("chat", "--tools", "tools.py", "--json", typed="cancel order 7\n2 + 2\n")
    assert values(done) == [None, 4]


def test_commands(cli):
    def shown(typed):
        return "".join(cli("chat", "ferry.md", "--tools", "tools.py", typed=typed))

    assert "do_maths(" in shown("2 + 2\n/trace")
    assert "ferry.md:1\n  The ferry leaves at 7 am." in shown("when is the ferry?\n/sources")
    assert shown("/trace") == "Nothing has been asked yet.\n"
    assert 'Did you mean "/trace"' in shown("/trce")
    assert "/sources" in shown("help")
    names = [line.split()[0] for line in shown("/tools").splitlines()]
    assert names == ["book_room", "cancel_order", "run_backup"]


def test_tools_come_from_several_files_and_from_lists(cli):
    Path("more.py").write_text(
        "from lmm_agent import Tool\n"
        "made = [Tool.from_schema('ping', 'Ping.', {'type': 'object'}, lambda: 'pong')]\n"
    )
    done = cli("chat", "--tools", "tools.py", "--tools", "more.py", typed="/tools")
    assert {"book_room", "ping"} < set(done.out.split())


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("limit = 3", "has no tools"),
        ("import os\n1 / 0", "line 2"),
        ("def lines():\n    yield 1", "If lines is not meant as a tool"),
    ],
)
def test_a_faulty_tools_file_is_an_error(cli, source, says):
    Path("bad.py").write_text(source)
    assert says in cli("chat", "--tools", "bad.py", status=2).err


def test_an_error_ends_the_request_and_not_the_chat(cli, monkeypatch):
    def ask_sync(self, question, **options):
        raise LmmError("The disk is full.")

    monkeypatch.setattr(LmmAgent, "ask_sync", ask_sync)
    assert cli("chat", typed="a\nb").out == "The disk is full.\n" * 2


def test_the_provider_gets_the_conversation(cli, monkeypatch):
    class Counting:
        def begin(self, request, tools):
            self.earlier = len(request.conversation.messages)
            return self

        async def decide(self, results):
            return Answer(answered=True, text=str(self.earlier))

    monkeypatch.setattr(provider, "make_provider", lambda name: Counting())
    assert cli("chat", "--provider", "ollama:any", typed="a\nb").out == "0\n2\n"


def test_nothing_in_a_document_can_act_on_the_terminal(cli):
    Path("odd.txt").write_text("The ferry leaves at 7 am \x1b[2J \x9b0m \u202e here.", "utf-8")
    done = cli("chat", "odd.txt", typed="when does the ferry leave?\n/sources\n/trace")
    assert done.out.count(r"\x1b[2J") >= 2
    assert done.out.replace("\n", "").isprintable()


def test_without_a_home_a_fact_ends_with_the_chat_and_the_chat_says_so(cli):
    done = cli("chat", "ferry.md", typed="my name is Zebedee\nremember that I live in Leeds")
    assert done.err.count("--home") == 1
    assert "Zebedee" not in cli("chat", "ferry.md", typed="what is my name?").out
    assert not any(b"Zebedee" in p.read_bytes() for p in Path("cache").rglob("*") if p.is_file())


def test_a_home_keeps_facts_for_chat_and_ask(cli):
    assert "is new" in cli("chat", "--home", "mine", typed="my name is Zebedee").err
    assert cli("ask", "what is my name?", "--home", "mine") == (
        'You told me: "my name is Zebedee".\n',
        "",
    )


@pytest.mark.parametrize("paths", [(), ("ferry.md",)])
def test_ask_takes_no_fact_that_it_cannot_keep(cli, paths):
    assert "--home" in cli("ask", "remember that my desk is B12", *paths, status=1).out


def test_ask_needs_no_path_for_maths(cli):
    assert cli("ask", "15% of 80") == ("15% of 80 = 12\n", "")
    assert "no documents" in cli("ask", "when does the ferry leave?", status=1).out
    assert not Path("cache").exists()


def test_in_a_terminal_lines_can_be_edited_and_ctrl_c_stops_only_the_request():
    pytest.importorskip("readline")
    terminal, theirs = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "lmm_agent", "chat", "--tools", "tools.py"]
    environment = os.environ | {"TERM": "xterm", "INPUTRC": os.devnull}
    chat = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)

    def press(keys, *expected):
        if keys == "\x03":
            chat.send_signal(signal.SIGINT)
        else:
            os.write(terminal, keys.encode())
        screen = b""
        for text in map(str.encode, expected):
            while text not in screen:
                assert select.select([terminal], [], [], 60)[0], screen
                screen += os.read(terminal, 4096)
            screen = screen.partition(text)[2]

    try:
        press("", "> ")
        press("5% of 80\x011\n", "15% of 80 = 12", "> ")  # Ctrl-A goes to the start
        press("run the backup\n", "copying")
        press("\x03", "run_backup had begun", "> ")
        press("cancel order 7\n", "[y/N] ")
        press("y\n", "cancelled 7", "> ")
        press("\x1b[A\n", "order_id=7", "[y/N] ")  # the up arrow
        press("n\n", "not approved", "> ")
        press("\x04")
        assert chat.wait(60) == 0
    finally:
        chat.kill()
        chat.wait()
        os.close(terminal)
