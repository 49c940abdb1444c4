import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.language.courtesy import without_courtesy

BARE = {
    "where is it?": [
        "hey, where is it?", "Hi there! where is it? Thanks!", "where is it, please?",
        "hello where is it? thank you very much", "do you know where is it?",
        "Good morning.\nwhere is it?\nCheers", "Thanks! Quick question: where is it?",
    ],
    "list them": [
        "please list them", "could you please list them?", "I’d like you to list them, thanks",
        "hey can you list them please", "list them thx", "list them, if you don't mind",
    ],
    "tell me the price": ["I'd like to know the price", "could you tell me the price?"],
    "and list them": ["and could you list them?"],
}  # fmt: skip

LEFT_ALONE = [
    "hello", "thanks!", "Hello Kitty prices", "hi-fi prices", "hello.py has an error",
    "thanks for the refund", "text Ann saying thanks", "play Thank You", "Bob is hard to please",
    "the magic word is please", "who starred in cheers", "note: thanks", 'say "ok, thanks"',
    "and for Oslo?", "tell me",
]  # fmt: skip


@pytest.mark.parametrize(("bare", "polite"), [(b, p) for b, all_ in BARE.items() for p in all_])
def test_courtesies_come_off(bare, polite):
    assert without_courtesy(polite) == bare


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_words_that_only_look_polite_stay(text):
    assert without_courtesy(text) == text


def test_can_you_may_ask_what_anyone_may_do():
    assert without_courtesy("Hi, can you bring a dog?", generic_you=True) == "can you bring a dog?"
    assert without_courtesy("Can you tell me who won?", generic_you=True) == "who won"


@given(st.lists(st.sampled_from(["hi", "please", "thanks", "can you", "tell me", "x", ",", "?"])))
def test_something_is_always_left(words):
    assert bool(without_courtesy(" ".join(words)).strip()) == bool(words)
