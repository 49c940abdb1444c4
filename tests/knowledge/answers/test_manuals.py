"""Questions on pages that are built as manuals are: entries, captions, lists, copies and logs."""

import pytest

from lmm_agent import Document, LmmAgent


def entries(*pairs):
    items = "".join(f'<dt id="{t.split()[0]}">{t}</dt><dd><p>{d}</p></dd>' for t, d in pairs)
    return f"<dl>{items}</dl>"


SETTINGS = entries(
    ("spool_size (integer)", "Sets the memory for one job. The default is 8MB."),
    ("spool_factor (real)", "Scales the spool. The default is 3.0, which is thrice spool_size."),
    (
        "idle_limit (integer)",
        "This is the time to wait before an idle printer sleeps. It saves power. The default is"
        " five minutes.</p><p>" + "A sleeping printer wakes when a job arrives. " * 20 + "</p>"
        "<pre>idle_limit = 90s</pre><p>Zero keeps it awake.",
    ),
    ("use_duplex (boolean)", "Prints on both sides. The default is on."),
    ("use_color (boolean)", "Prints in colour. The default is off."),
)
FUNCTIONS = entries(
    ("pq_cancel_job(id)", "Cancels the current job of the given printer."),
    ("pq_list_jobs()", "Returns the jobs that wait."),
)
STATES = entries(("held", "Waits for release."), ("active", "Is printing."), ("done", "Has ended."))
PAGES = {
    "settings.html": f"<h1>Settings</h1>{SETTINGS}",
    "_sources/settings.rst.txt": "Settings\n========\n\nspool_size\n   The default is 8MB.\n",
    "functions.html": f"<h1>Functions</h1>{FUNCTIONS}",
    "states.html": f"<h1>Jobs</h1><p>The following job states are known to it.</p>{STATES}",
    "index.html": '<h1>Contents</h1><ul><li><a href="settings.html">spool_size default</a></ul>',
    "release-notes.html": "<h1>Release notes</h1><p>The default of spool_size is now 4MB.</p>",
    "queues.md": """\
# Queues

## Kinds

A queue is a line of jobs for one printer. A class is a group of printers that share their jobs.

## Renaming

Rename a queue:

```
pq rename old new
```

## Accounting

The page log (PL) counts every sheet. It is written at midnight. Its format is fixed.

Each user has a monthly quota. It may be raised by an operator.

## Tenants

Harbour Print acquired Inkwell in 2011. The audit team reports to the finance director.
""",
    "glossary.html": "<h1>Glossary</h1>"
    + entries(("raster processor", "Turns a page into dots."), ("RIP", "See raster processor.")),
    "terms.txt": "  1. Support Calls.\n\n  Calls are taken on weekdays. They are free.\n\n"
    "  2. Termination.\n\n  The notice period is 30 days. It starts on receipt.\n",
    "faq.md": "# FAQ\n\nThere is a difference between a drained queue of a class and a full one.\n",
    "novel.md": "# Paper Boats\n\nPaper Boats is a novel written by Ines Okafor.\n",
    "ines.md": "# Ines Okafor\n\nInes Okafor was born in Calabar.\n",
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    for name, text in PAGES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    with LmmAgent() as agent:
        agent.ingest(folder)
        yield agent


def last_answer(agent, turns):
    conversation = agent.conversation()
    answers = [agent.ask_sync(turn, conversation=conversation) for turn in turns.split(" / ")]
    for quote in (*answers[-1].evidence, *answers[-1].related):
        assert Document.read(quote.source).text[quote.start : quote.end] == quote.quote
    return answers[-1]


@pytest.mark.parametrize(
    ("turns", "said", "unsaid"),
    [
        # An entry is a unit, named by its term.
        ("What's the default for spool_size?", ["spool_size (integer)", "8MB"], ["3.0", "4MB"]),
        ("spool_factor default", ["spool_factor", "3.0"], ["8MB"]),
        ("what does use_color default to?", ["use_color", "is off"], ["is on"]),
        ("hey, what is the default of use_duplex? thanks", ["is on"], ["is off"]),
        ("Which setting prints on both sides?", ["use_duplex"], ["use_color"]),
        ("How long does it wait before an idle printer sleeps?", ["five minutes"], []),
        # As much as the question needs.
        ("How do I rename a queue?", ["Rename a queue:", "pq rename old new"], []),
        ("What job states are there?", ["held", "active", "done"], []),
        ("List the job states", ["held", "active", "done"], []),
        ("What is the difference between a queue and a class?", ["line of", "group of"], ["drain"]),
        ("queue vs class", ["line of jobs", "group of printers"], ["drain"]),
        ("What is spool_size and what is its default?", ["memory for one job", "8MB"], []),
        ("What is a class and when is the page log written?", ["group of", "midnight"], []),
        ("Summarise accounting", ["counts every sheet", "monthly quota"], ["format is fixed"]),
        ("Where was the writer of Paper Boats born?", ["Ines Okafor", "Calabar"], []),
        ("Summarise the section on termination", ["notice period is 30 days"], ["weekdays"]),
        ("What is the notice period?", ["30 days"], []),
        # In other words.
        ("How do I kill a running job?", ["pq_cancel_job"], []),
        ("Who does the audit team report to?", ["finance director"], []),
        ("Who bought Inkwell?", ["Harbour Print acquired"], []),
        ("When is the PL written?", ["midnight"], []),
        ("What is the RIP?", ["Turns a page into dots"], []),
        # Follow-ups.
        ("What is a queue? / how do I rename one?", ["pq rename old new"], []),
        ("What is spool_size? / what is its default?", ["8MB"], []),
        ("What is the default of spool_size? / and for use_color?", ["is off"], ["8MB"]),
        ("spool_size default / what about spool_factor / what does it do?", ["Scales"], []),
        ("What is idle_limit? / tell me more", ["sleeping printer wakes"], ["five minutes"]),
        ("What is idle_limit? / show me an example", ["idle_limit = 90s"], []),
        ("What is the page log? / when is it written?", ["midnight"], []),
    ],
)
def test_the_answer(agent, turns, said, unsaid):
    answer = last_answer(agent, turns)
    assert answer.answered, answer.text
    assert [part for part in said if part not in answer.text] == [], answer.text
    assert [part for part in unsaid if part in answer.text] == [], answer.text


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ("What is the default of spool_limit?", 'do not mention "spool_limit"'),
        ("what does --spool do?", '"--spool"'),
        ("Who acquired Harbour Print?", "in another role"),
        ("Who does the finance director report to?", "in another role"),
        ("Which company did Inkwell acquire?", "in another role"),
        ("What is a class and who invented it?", 'No answer to "who invented class'),
        ("What is the difference between a queue and a tray?", 'tells "a queue" from "a tray"'),
        ("Where was the publisher of Paper Boats born?", "who the publisher"),
        ("Which documents mention toner?", 'No document mentions "toner"'),
        ("What is the quota for a banned user?", '"banned"'),
        ("Who may raise the Monthly-Power quota?", '"Power"'),
        ("what is its default?", "Ask it in full"),
        ("tell me more", "Ask it in full"),
        ("What is use_color? / tell me more", "says no more"),
        ("What is use_color? / show me an example", "no example"),
    ],
)
def test_the_refusal(agent, turns, reason):
    answer = last_answer(agent, turns)
    assert not answer.answered, answer.text
    assert reason in answer.text


def test_a_citation_opens_at_the_entry_of_the_reference(agent):
    quote = agent.ask_sync("What is the default of spool_size?").evidence[0]
    assert quote.location.endswith("settings.html#spool_size")
    assert quote.section == "spool_size (integer)"


def test_the_documents_that_mention_a_thing_are_named_with_a_quote_each(agent):
    answer = last_answer(agent, "Which documents mention Ines Okafor?")
    assert sorted(source.rpartition("/")[2] for source in answer.value) == ["ines.md", "novel.md"]
    assert all("Ines Okafor" in quote.quote for quote in answer.evidence)


def test_a_refusal_has_the_closest_sections(agent):
    answer = last_answer(agent, "What is the default of spool_limit?")
    assert (answer.value, answer.evidence) == (None, ())
    assert 0 < len(answer.related) <= 5
    assert answer.related[0].source.endswith("settings.html")
    assert all(len(quote.quote) <= 1_500 for quote in answer.related)


def test_conversations_do_not_share_a_topic(agent):
    one, other = agent.conversation(), agent.conversation()
    agent.ask_sync("What is spool_size?", conversation=one)
    agent.ask_sync("What is use_color?", conversation=other)
    assert "8MB" in agent.ask_sync("what is its default?", conversation=one).text
