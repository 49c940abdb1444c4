import pytest

from lmm_agent.language.questions import read_question
from lmm_agent.language.terms import tokenize


def read(text):
    return read_question(text, tokenize(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("When was it built?", "date"),
        ("In which year did it open?", "date"),
        ("how many desks are there", "number"),
        ("What is the maximum upload?", "number"),
        ("parking fee", "number"),
        ("How often is it cleaned?", "frequency"),
        ("Tell me who signs it?", "person"),
        ("Where is the lift?", "place"),
        ("Which city hosts it?", "place"),
        ("When it rains, who closes the roof?", "person"),
        ("Why is it shut?", "reason"),
        ("how do i reset my password", "steps"),
        ("How is it cooled?", "manner"),
        ("whats a widget", "definition"),
        ("What is a lease in the scheduler?", "definition"),
        ("What does TTL stand for?", "definition"),
        ("What is the colour of the door?", "thing"),
        ("Can I bring a dog?", "yes or no"),
        ("", "thing"),
    ],
)
def test_the_kind_of_answer(text, expected):
    assert read(text).expected == expected


@pytest.mark.parametrize(
    ("text", "head"),
    [
        ("What kind of glue is used?", "glue"),
        ("Which French painter visited Oslo?", "painter"),
        ("How many meeting rooms are free?", "rooms"),
    ],
)
def test_the_noun_asked_for(text, head):
    assert read(text).head.word == head
