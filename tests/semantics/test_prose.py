"""Sentences of English at large, and the acts that they are read as."""

from datetime import date

import pytest

from lmm_agent.logic.english import english
from lmm_agent.semantics import chart
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.prose import read

READINGS = {
    "Initech acquired Borealis.": "Initech acquired Borealis.",
    "Borealis was acquired by Initech.": "Borealis that Initech acquired.",
    "Who manages Ann?": "who manages Ann?",
    "Whom does Ann manage?": "Ann manage who?",
    "Whom does Ann work for?": "Ann work for who?",
    "Which customers have at least 20 orders?": "(what, customers) have at least 20 orders?",
    "Does the cat chase the dog?": "the cat chase the dog?",
    "Is Ann a nurse?": "Ann is a nurse?",
    "Is it true that no birds are mammals?": "no birds is mammals?",
    "All red things are big.": "all (things, red) is big.",
    "Green, big things are young.": "(things, big, green) is young.",
    "Ann is older than Bo.": "Ann is more than Bo in age.",
    "Ann is neither rich nor famous.": "Ann is not (rich or famous).",
    "Ann is a nurse, a cook and a poet.": "Ann is (a nurse and a cook and a poet).",
    "The bald eagle does not eat the rabbit.": "the (eagle, bald) not eat the rabbit.",
    "If someone is red then they are not kind.": "if someone is red then they is not kind.",
    "Members borrow books unless they owe a fine.": (
        "if not (they owe a fine) then members borrow books."
    ),
    "Guests mustn't smoke.": "guests not may smoke.",
    "Guests don't have to register.": "guests not must register.",
    "All birds except penguins can fly.": "all birds may fly except penguins.",
    "please cancel order 1044": "cancel (order, 1044)!",
    "send an invite to someone other than Ann": "send a invite to (someone, not Ann)!",
    "don't refund the order": "do not refund the order!",
    "if it has not shipped, cancel it": "if it not shipped then cancel it!",
    "late means delayed": '"late" means delayed.',
    "thanks!": "thanks",
}


def readings(sentence):
    return [english(reading.act) for reading in read(sentence, date(2024, 1, 1)).readings]


@pytest.mark.parametrize(("sentence", "meaning"), READINGS.items())
def test_the_likeliest_reading(sentence, meaning):
    assert readings(sentence)[0] == meaning


@pytest.mark.parametrize("sentence", ["colourless of if green", "Ann almost bought the car"])
def test_what_is_not_read_whole_has_no_reading(sentence):
    assert readings(sentence) == []


def test_a_sentence_past_the_limit_is_refused():
    with pytest.raises(UnclearError, match="70 words"):
        readings("cats and " * 40)


def test_every_rule_has_a_meaning_and_every_meaning_a_rule():
    def names(prefix):
        yield from (name for _, name in prefix.complete if name)
        for following in prefix.following.values():
            yield from names(following)

    assert {*names(chart._rules("act")), *names(chart._rules("part"))} == set(chart._actions)
