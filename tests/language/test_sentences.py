import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.language.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. A. Smith joined the U.S. Army.", "He left in Jan. 1950."],
        ["She moved to the U.S.", "The next year she left."],
        ["It costs $3.50, e.g. The Times.", "Is that much?", "No!"],
        ["The shop opens at 10 am.", "It is closed on Mondays."],
        ['He said "stop."', "Then he left.[3]", "Nobody knew."],
        ['"Why?" he asked.'],
        ["1. Open the lid."],
        ["See room No. 5 for keys."],
        ["restart the router.", "then wait a minute."],
        ["A line that an editor wrapped just before the name of\nParis goes on."],
    ],
)
def test_prose(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("glue", "sentences"),
    [
        ("\n", ["Door code: 4471", "Wifi: guest", "Bins go out on Monday"]),
        ("", ["你好。", "再见！"]),
    ],
)
def test_notes_and_unspaced_scripts(glue, sentences):
    text = glue.join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@given(st.text(alphabet='aB. \n?"1:。'))
def test_nothing_but_white_space_is_lost(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece == piece.strip() != "" for piece in pieces)
