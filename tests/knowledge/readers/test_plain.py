import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.knowledge.readers import markdown, plain, rst
from lmm_agent.knowledge.readers.plain import plain_layout

MANUAL = """\
Kettle manual
=============

The kettle holds two litres and switches itself off when the water in it has
boiled. It was first sold in Leeds, where the number of shops soon rose to
12. Since then little has changed.

SAFETY

- Keep the base dry,
  always.
  * Even outdoors.
1. Fill it.
2. Switch it on.

To reset it, type:

    kettle --reset

Colour: red
Weight: 2 kg
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_manual_is_laid_out(newline):
    text = MANUAL.replace("\n", newline)
    blocks = plain_layout(text).blocks
    assert [(b.kind, b.level, text[b.start : b.end].split()[-1]) for b in blocks] == [
        ("heading", 1, "manual"),
        ("paragraph", 0, "changed."),
        ("heading", 2, "SAFETY"),
        ("item", 1, "always."),
        ("item", 2, "outdoors."),
        ("item", 1, "it."),
        ("item", 1, "on."),
        ("paragraph", 0, "type:"),
        ("code", 0, "--reset"),
        ("paragraph", 0, "red"),
        ("paragraph", 0, "kg"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Opening Hours\n",
        "The door code is 4711\n\nKeep it safe.",
        "He wrote:\n\n    We shall not go back.",
        "Milk\n\nEggs\n\nBread",
    ],
)
def test_weak_signs_leave_paragraphs(text):
    assert {block.kind for block in plain_layout(text).blocks} == {"paragraph"}


def test_unwrapped_lines_are_paragraphs():
    assert len(plain_layout(("This goes on. " * 12 + "\n") * 3).blocks) == 3


PIECES = [
    *["\n", "\n\n", " ", "    ", "\t", "\f", "\xa0", "Word", "a b.", "- ", "1. ", "# ", "> "],
    *["===", "---", "```", "|", "::", ".. note:: ", ".. code::", ".. list-table::", "+--+"],
    *["== ==", "<p>", "<h1>", "<!--", "!!! ", ":a: "],
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.mark.parametrize("reader", [plain, markdown, rst])
@given(text=TEXTS)
def test_blocks_are_ordered_trimmed_spans_of_the_unchanged_text(reader, text):
    content, position = reader.read(text), 0
    assert content.text == text
    for _, start, end, _ in content.layout.blocks:
        assert position <= start < end <= len(text)
        assert text[start:end] == text[start:end].strip()
        position = end


@given(TEXTS)
def test_plain_text_loses_no_word(text):
    kept = " ".join(text[block.start : block.end] for block in plain_layout(text).blocks)
    assert kept.count("Word") == text.count("Word")


@pytest.mark.parametrize("shown", ["-----\n$ spool list\n-----", "    # spool list"])
def test_a_command_is_no_heading(shown):
    text = f"List the jobs that wait.\n\n{shown}\n\nThe oldest comes first.\n"
    assert [block.kind for block in plain_layout(text).blocks] == ["paragraph", "code", "paragraph"]
