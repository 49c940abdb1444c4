"""Entries and anchors in the formats that are text."""

import pytest

HELP = """\
Usage: brew [OPTION]...

Options:
  -a, --all             brew every pot
      --aroma=KIND      add a scent
  -t minutes, --time=minutes
                        how long to steep
      --very-long-name-of-an-option
                        steep it again
  -w, --water <source:temperature> Where the water comes from

Report faults to the shop.
"""


def test_the_options_of_a_help_text_are_siblings(outline):
    assert outline("brew.txt", HELP)[2:] == [
        "term 1: -a, --all",
        "paragraph 1: brew every pot",
        "term 1: --aroma=KIND",
        "paragraph 1: add a scent",
        "term 1: -t minutes, --time=minutes",
        "paragraph 1: how long to steep",
        "term 1: --very-long-name-of-an-option",
        "paragraph 1: steep it again",
        "term 1: -w, --water <source:temperature>",
        "paragraph 1: Where the water comes from",
        "paragraph 0: Report faults to the shop.",
    ]


def test_an_option_inside_a_description_is_nested(outline):
    text = (
        "brew\n    Makes tea.\n\n    --hot\n        Uses boiling water.\n\npour\n    Serves it.\n"
    )
    terms = [line for line in outline("a.txt", text) if line.startswith("term")]
    assert terms == ["term 1: brew", "term 2: --hot", "term 1: pour"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "steep\n    Sets the time.\n\npour\n    Fills the cup.\n"),
        ("a.txt", "steep::\n\tSets the time.\n\npour::\n\tFills the cup.\n"),
        ("a.rst", "steep\n   Sets the time.\n\npour\n   Fills the cup.\n"),
        ("a.rst", ".. option:: steep\n\n   Sets the time.\n\n.. data:: pour\n\n   Fills the cup."),
        ("a.md", "steep\n: Sets the time.\n\npour\n\n:   Fills the cup.\n"),
        ("a.md", "**steep**\n\nSets the time.\n\n`pour`\n\nFills the cup.\n"),
        ("a.html", "<dl><dt>steep<dd>Sets the time.<dt>pour<dd><p>Fills the cup.</dl>"),
        ("a.html", "<p><b>steep</b><p>Sets the time.<p><b>pour</b><p>Fills the cup."),
        ("a.1", ".TH A 1\n.TP\n.B steep\nSets the time.\n.IP pour 4\nFills the cup.\n"),
        ("a.1", ".TH A 1\n.PP\nsteep\n.RS\nSets the time.\n.RE\n.PP\npour\n.RS\nFills the cup.\n"),
        ("a.1", ".Dd\n.Bl -tag\n.It Cm steep\nSets the time.\n.It Cm pour\nFills the cup.\n.El\n"),
    ],
)
def test_each_way_to_write_entries_gives_the_same_blocks(outline, name, text):
    assert outline(name, text) == [
        "term 1: steep",
        "paragraph 1: Sets the time.",
        "term 1: pour",
        "paragraph 1: Fills the cup.",
    ]


FORMS = {"a.md": "**{}**{}\n\nAsk us.", "a.html": "<p><b>{}</b>{}<p>Ask us."}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    ("bold", "rest", "term"),
    [
        ("Sick leave:", " Ten days.", "Sick leave:"),
        ("Sick leave", ": Ten days.", "Sick leave:"),
        ("Sick leave", " – Ten days.", "Sick leave –"),
        ("Sick Leave.", " Ten days.", "Sick Leave."),
        ("How long is leave?", " Ten days.", "How long is leave?"),
    ],
)
def test_a_run_in_term_names_its_paragraph(outline, name, bold, rest, term):
    expected = [f"term 1: {term}", "paragraph 1: Ten days.", "paragraph 0: Ask us."]
    assert outline(name, FORMS[name].format(bold, rest)) == expected


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    ("bold", "rest"),
    [("Note:", " It is hot."), ("Acme", " sells tea."), ("Do not run.", " It is wet.")],
)
def test_emphasis_is_not_a_term(outline, name, bold, rest):
    assert outline(name, FORMS[name].format(bold, rest))[0] == f"paragraph 0: {bold}{rest}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Q: Is it hot?\nA: Yes.\n\nMind it.\n\nQ: Is it free?\n\nA: No.\n"),
        ("a.md", "Q: Is it hot?\nA: Yes.\n\nMind it.\n\nQ: Is it free? A: No.\n"),
        ("a.md", "**Q:** Is it hot?\n**A:** Yes.\n\nMind it.\n\n**Q: Is it free?**\n\nA: No.\n"),
        ("a.rst", "Q: Is it hot?\n\nA: Yes.\n\nMind it.\n\nQ: Is it free?\nA: No.\n"),
        ("a.html", "<p>Q: Is it hot?<br>A: Yes.<p>Mind it.<p><b>Q:</b> Is it free?<p>A: No."),
    ],
)
def test_a_labelled_question_names_its_answer(outline, name, text):
    assert outline(name, text) == [
        "term 1: Q: Is it hot?",
        "paragraph 1: A: Yes.",
        "paragraph 1: Mind it.",
        "term 1: Q: Is it free?",
        "paragraph 1: A: No.",
    ]


def test_an_answer_ends_at_a_heading(outline):
    text = "Q: Is it hot? Yes. Take vitamin A. Rest.\n\n# Shop\n\nIt is open."
    assert outline("a.md", text) == [
        "term 1: Q: Is it hot?",
        "paragraph 1: Yes. Take vitamin A. Rest.",
        "heading 1: Shop",
        "paragraph 0: It is open.",
    ]


def test_anchors_and_links_stand_at_their_blocks(read):
    page = read(
        "a.html",
        '<section id="tea"><h1>Tea</h1><p>See <a href="pots.html#lid">the lid</a> or '
        '<a href="https://example.com/">a shop</a>.<dl><dt id="steep">steep<dd>Sets the time.</dl>'
        '<p><a name="end"></a>Enjoy it.</section>',
    )
    places = {name: page.text[start:].split()[0] for start, name in page.layout.anchors}
    assert places == {"tea": "Tea", "steep": "steep", "end": "Enjoy"}
    assert page.layout.links == ((page.text.index("See"), "the lid", "pots.html#lid"),)
