from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.language.names import name_spans
from lmm_agent.language.terms import tokenize


def names(text):
    tokens = tokenize(text)
    return [text[tokens[s[0]].start : tokens[s[-1]].end] for s in name_spans(text, tokens)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She met Ada Lovelace in London.", ["Ada Lovelace", "London"]),
        ("The Bank of England paid Vincent van Gogh.", ["Bank of England", "Vincent van Gogh"]),
        ("He painted Isle of the Dead for Ivan the Great.", ["Isle of the Dead", "Ivan the Great"]),
        ("A book by A. A. Milne and J.R.R. Tolkien.", ["A. A. Milne", "J.R.R. Tolkien"]),
        ("We asked Dr. Watson about St. Louis.", ["Dr. Watson", "St. Louis"]),
        ("Jean-Paul Sartre read Marks & Spencer ads.", ["Jean-Paul Sartre", "Marks & Spencer"]),
        ("They saw Paris, Rome and Oslo.", ["Paris", "Rome", "Oslo"]),
        ("They left Paris. Rome was next.", ["Paris", "Rome"]),
        ("It fell to Henry V. The war went on.", ["Henry V"]),
        ("It was built in the U.S. The rest was not.", ["U.S."]),
        ("by Grace\nHopper\n\nAlan Turing too", ["Grace\nHopper", "Alan Turing"]),
        ("In Paris the Seine is wide.", ["Paris", "Seine"]),
        ("the mayor of Lyon of all people", ["Lyon"]),
        ("Apollo 11 was shown at Osaka 1970.", ["Apollo 11", "Osaka"]),
        ("It opened on Monday, March 3, 1921.", []),
        ("Theresa May spoke in May.", ["Theresa May"]),
        ("However, I think that it works. When it does, stop.", []),
        ("Founded in 1900, it grew. Alfred was there.", ["Alfred"]),
        ("Émile Zola met Лев Толстой.", ["Émile Zola", "Лев Толстой"]),
        ("", []),
    ],
)
def test_names(text, expected):
    assert names(text) == expected


@given(
    st.lists(st.sampled_from(["Ada", "of", "the", "The", "J.", "7", ",", ".", "-", "\n", "ran"]))
)
def test_spans_are_in_order_and_never_overlap_or_hold_a_comma(words):
    text = " ".join(words)
    spans = name_spans(text, tokenize(text))
    assert all(spans)
    assert all(one.stop <= other.start for one, other in pairwise(spans))
    assert all(name[0].isupper() and "," not in name for name in names(text))
