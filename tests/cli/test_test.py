import sys

import pytest

from lmm_agent import Document, LmmAgent, ToolCall
from lmm_agent.cli import main
from lmm_agent.runtime.members import SCRIPT_MODULE

TOOLS = '''
from datetime import date
from pathlib import Path
from lmm_agent import tool

def cancel_order(order: int) -> None:
    """Cancel an order."""
    Path("ran").touch()

def book_visit(day: date, guests: int = 1) -> None:
    """Book a visit."""
    Path("ran").touch()

@tool(read_only=True)
def track_order(order: int) -> str:
    """Track an order."""
    Path("ran").touch()
'''
GOOD = """# The shop
now 2026-03-11 15:00
given track_order returns "It left on Monday."

> cancel my order
asks
> 1042
calls cancel_order(order=1042)

> track order 7
calls track_order
says left on monday

> book a visit tomorrow for 2 guests
calls book_visit(..., day="2026-03-12")

> How long is the warranty?
says two years
cites terms.md
calls nothing

> remember that my locker is 12
answers

> what is my locker?
omits 12

> What is 0.1 + 0.2?
value 0.3
"""


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    def command(cases, *arguments):
        (tmp_path / "cases.txt").write_bytes(cases if isinstance(cases, bytes) else cases.encode())
        monkeypatch.setattr(sys, "argv", ["lmm-agent", "test", "cases.txt", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        assert not (tmp_path / "ran").exists()
        return stopped.value.code, "".join(capsys.readouterr())

    (tmp_path / "shop.py").write_text(TOOLS)
    (tmp_path / "terms.md").write_text("# Warranty\n\nThe warranty lasts two years.\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield command
    sys.modules.pop(SCRIPT_MODULE, None)


@pytest.mark.parametrize(
    "cases",
    [GOOD, GOOD.replace("\n", " \r\n").replace('"2026-03-12"', "“2026-03-12”").encode("utf-16")],
)
def test_cases_that_hold_pass(run, cases):
    assert run(cases, "terms.md", "--tools", "shop.py") == (0, "7 passed, 0 failed.\n")


def test_a_failure_shows_what_was_expected_and_what_happened(run):
    status, printed = run("> cancel order 7\ncalls cancel_order(order=8)\n", "--tools", "shop.py")
    assert status == 1
    assert printed.splitlines()[:3] == [
        "cases.txt:1: > cancel order 7",
        "- calls cancel_order(order=8)",
        "+ calls cancel_order(order=7)",
    ]


def test_an_effect_that_is_not_expected_fails(run):
    assert run("> cancel order 7\nanswers\n", "--tools", "shop.py")[0] == 1


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        ("", "no case"),
        ("> hi\n", "nothing is expected"),
        ("> hi\nsay hello\n", 'line 2: "say" is not known. Did you mean "says"'),
        ("> hi\ncalls f(open('ran', 'w'))\n", "literal values"),
        ("says hello\n", "right under a request"),
        ("given trak_order returns 1\n> hi\nanswers\n", 'Did you mean "track_order"'),
    ],
)
def test_a_faulty_file_is_an_error(run, cases, cause):
    status, printed = run(cases, "--tools", "shop.py")
    assert status == 2
    assert cause in printed


def test_a_scripts_agent_is_tested_with_its_home_which_gains_nothing(run, tmp_path):
    script = "from lmm_agent import LmmAgent\nagent = LmmAgent(tools=[cancel_order], home='home')"
    (tmp_path / "bot.py").write_text(TOOLS + script)

    def cancel_order(order: int):
        """Cancel an order."""

    with LmmAgent(tools=[cancel_order], home="home") as agent:
        agent.ingest(Document(id="hours", text="The shop opens at 10 am."))
        agent.teach("scrub 12", ToolCall("cancel_order", {"order": 12}))
    cases = """> When does the shop open?\nsays 10 am\n> remember that my locker is 12\n
> scrub 31\ncalls cancel_order(order=31)\n\n> remind me in 5 minutes\nanswers"""
    assert run(cases, "terms.md", "--agent", "bot.py") == (0, "3 passed, 0 failed.\n")
    with LmmAgent(home="home") as agent:
        assert (agent.get_ltm(), agent.scheduler.jobs) == ([], ())
        assert not agent.ask_sync("How long is the warranty?").answered
