"""How quotes, their places and the closest passages read in a terminal."""

import json
import sys

import pytest

from lmm_agent import Answer, Evidence, LmmAgent
from lmm_agent.cli import main
from lmm_agent.cli.citation import with_source

LONG = "Ferries run daily.\n" + "Fares are 1,250 crowns. " * 60
RELATED = tuple(
    Evidence("port.html", quote, 0, len(quote), section=f"Part {n}", anchor=f"p{n}")
    for n, quote in enumerate(["Boats \x1b[2J moor here.", LONG, "Third.", "Fourth."], start=1)
)
REFUSAL = Answer.refusal("The documents do not say.", related=RELATED)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    async def ask(*arguments, **options):
        return REFUSAL

    def run(*arguments, typed=""):
        (tmp_path / "typed").write_text(typed)
        monkeypatch.setattr(sys, "argv", ["lmm-agent", *arguments])
        with (tmp_path / "typed").open() as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            with pytest.raises(SystemExit) as stopped:
                main()
        return stopped.value.code, capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LmmAgent, "ask", ask)
    return run


def test_a_refusal_is_followed_by_the_start_of_three_passages(cli):
    status, out = cli("ask", "When is the ferry?")
    *first, cut, third, last = out.splitlines()
    assert (status, third, last) == (1, "3. port.html#p3 (Part 3)", "   Third.")
    assert first == [
        "The documents do not say.",
        "",
        "Closest passages (not an answer):",
        "1. port.html#p1 (Part 1)",
        r"   Boats \x1b[2J moor here.",
        "2. port.html#p2 (Part 2)",
    ]
    assert len(cut) < 310
    assert cut.endswith(" ...")
    assert set(cut.split()[:-1]) <= set(LONG.split())


@pytest.mark.parametrize(("term", "count"), [("xterm-256color", 3), ("dumb", 0)])
def test_a_terminal_gets_links_to_the_places_and_no_other_codes(
    cli, tmp_path, monkeypatch, term, count
):
    (tmp_path / "port.html").touch()
    monkeypatch.setenv("TERM", term)
    plain = cli("ask", "When is the ferry?")[1]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = cli("ask", "When is the ferry?")[1]
    url = (tmp_path / "port.html").resolve().as_uri()
    assert out.count("\x1b]8;;file:") == count
    for n in (1, 2, 3):
        place = f"port.html#p{n}"
        out = out.replace(f"\x1b]8;;{url}#p{n}\x1b\\{place}\x1b]8;;\x1b\\", place)
    assert (out, "\x1b" in plain) == (plain, False)


def test_json_has_every_passage_whole(cli):
    shown = json.loads(cli("ask", "When is the ferry?", "--json")[1])
    assert (shown["answered"], shown["evidence"]) == (False, [])
    assert [passage["quote"] for passage in shown["related"]] == [e.quote for e in RELATED]


def test_a_chat_shows_them_short_and_then_whole(cli):
    _, short, whole = cli("chat", typed="When is the ferry?\n/sources\n")[1].split(
        "Closest passages"
    )
    assert (short.count("crowns") < 20, whole.count("crowns")) == (True, 60)
    assert ("Fourth." in short, "Fourth." in whole) == (False, True)


def test_a_run_shows_them_under_the_failure(cli, tmp_path):
    (tmp_path / "port.py").write_text(
        "from lmm_agent import LmmAgent\n"
        "class Clerk(LmmAgent):\n"
        "    async def execute(self, task):\n"
        "        return await self.ask(task.description)\n"
        "clerk = Clerk('Clerk')\n"
    )
    assert cli("run", "port.py", "When is the ferry?")[1].splitlines()[:3] == [
        "Clerk failed: The documents do not say.",
        "  Closest passages (not an answer):",
        "  1. port.html#p1 (Part 1)",
    ]


def test_an_answer_cites_each_of_its_places_once_and_shows_no_passages():
    steps = [Evidence("a.md", "Step.", 0, 5, line=n, section="Setup") for n in (3, 4)]
    answer = Answer(answered=True, text="Steps.", evidence=(*steps, RELATED[0]), related=RELATED)
    assert with_source(answer) == "Steps.\nSources:\n  a.md:3 (Setup)\n  port.html#p1 (Part 1)"
