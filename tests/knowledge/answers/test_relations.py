"""Quotes that have the question's nouns, and say something else of them."""

import pytest

from lmm_agent import LmmAgent

PAGES = {
    "trade.txt": "Anvils come from the company Acme.\n\nBells were lent to the museum in 1990.",
    "riddles.txt": "Some riddles stay unsolved.",
    "market.txt": "Visitors buy and sell rugs here. They attack nobody, and they rename nothing.",
    "capital.txt": "When Zenith raises capital, investors will buy a stake in the company.",
    "war.txt": "Kublai besieged the city of Xiangyang.",
    "reform.txt": "The plan was old, and in 1993 Marta Reyes argued that it should go.",
    "maths.txt": "The conjecture is not solved, and Ivo Banek of Brno studies its proof.",
    "dunes.txt": "Marram grass covers the dunes near Formby.",
    "health.txt": "The firm has chosen a baseline health plan for all its staff.",
    "limits.txt": "The number of seats in a wagon is subject to the limits in Table 8.2.",
    "wrap.md": "# Wrapping\n\nThe maximum length of wrapped lines is 70. Pass it any string.",
    "store.md": "# Ledgers\n\nA ledger is stored on disk while the added rows are checked.",
    "post.md": "# Terms\n\nThe licence of Postgresql is liberal.",
    "debug.txt": "To debug parcels with gdb(1), install their symbols.",
    "joins.txt": "In a splice, two or more ropes are combined.",
    "format.txt": "The 4-byte integer in the header stores the size of the archive.",
    "sweep.html": "<title>SWEEP</title><p>Small. Fast. Cheap.</p><p>SWEEP</p>",
    "pegs.md": "Dropping a peg fails in two cases:\n\n- It is stuck.\n- It is bent.",
    "intro.md": "# Notes\n\n## 1. Introduction\n\nOne aim is thrift. It also makes Quillo fit.",
    "maps.md": "# Maps\n\nPostgix draws maps.",
    "glossary.html": """<dl><dt>GCL</dt><dd>See great central lock.</dd>
        <dt>great central lock</dt><dd>The mechanism that lets one thread run at a time.</dd>
        <dt>heap</dt><dd>Holds the rows of a table. The heap is kept in segments.</dd></dl>
        <h2>Threads</h2><p>The great central lock (GCL) came early.</p>""",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, text in PAGES.items():
        (folder / name).write_text(text, encoding="utf-8")
    with LmmAgent() as agent:
        agent.ingest(folder)
        yield agent.ask_sync


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Which company did Acme buy?", '"buy"'),
        ("Which company sells anvils?", '"sells"'),
        ("Which bells were sold to the museum?", '"sold"'),
        ("Which city did Kublai rename?", '"rename"'),
        ("Which company did Zenith buy?", 'says that of "investors"'),
        ("What is the maximum length of a string?", 'about "length of wrapped lines"'),
        ("What is the deductible on the baseline health plan?", '"deductible"'),
        ("How many seats are in a wagon?", "gives no number"),
        ("How many parcels are debugged?", "gives no number"),
        ("How many ropes can be in a splice?", "gives no number"),
        ("What is the size of the header?", 'about "size of the archive"'),
        ("What does SWEEP do?", "only names it"),
        ("When was the ledger added?", "about the past"),
        ("What is the licence of Postgix?", "passage"),
    ],
)
def test_a_quote_about_another_relation_is_refused(ask, question, reason):
    answer = ask(question)
    assert not answer.answered
    assert reason in answer.text


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Which city did Kublai attack?", "Xiangyang"),
        ("What is the maximum length of a wrapped line?", "70"),
        ("When did Marta Reyes argue that the plan should go?", "1993"),
        ("Who in Brno studies the proof of the unsolved conjecture?", "Ivo Banek of Brno"),
        ("Where can marram grass be found?", "Formby"),
        ("What is the GCL?", "The mechanism that lets one thread run at a time."),
        ("Can I drop a peg?", "Dropping a peg fails in two cases:"),
        ("What is a heap?", "Holds the rows of a table."),
    ],
)
def test_the_same_relation_in_other_words_is_answered(ask, question, value):
    assert ask(question).value == value


def test_a_heading_that_the_text_does_not_take_up_is_nobody(ask):
    assert "Introduction" not in str(ask("Who created Quillo?").value)
