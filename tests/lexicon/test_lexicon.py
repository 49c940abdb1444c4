import pickle
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import Lexicon, LmmAgent, LmmError, Message, Table
from lmm_agent.lexicon import CORE, Entry, Kind, phrase_of

OWN = CORE.with_layer([Entry("PTO", "synonym", "annual leave", "handbook")])


def linked(words, relation, **options):
    return {link.other.word for link in CORE.links(words, relation, **options)}


def test_a_layer_adds_to_a_lexicon_and_leaves_the_old_one_alone():
    assert OWN.synonyms("pto")[0] == phrase_of("annual leave")
    assert OWN.lookup("pto", "synonym")[phrase_of("annual leaves")].source == "handbook"
    assert OWN.synonyms("deleted") == CORE.synonyms("delete") != ()
    assert all(entry.source == "core" for entry in CORE.lookup("pto", "synonym").values())


def test_an_agent_is_pickled_with_its_own_entries_and_without_the_core():
    CORE.synonyms("delete")
    assert len(pickle.dumps(OWN)) < 500
    assert pickle.loads(pickle.dumps(CORE)) == CORE
    copy = pickle.loads(pickle.dumps(LmmAgent(lexicon=OWN)))
    assert copy.lexicon.synonyms("pto") == OWN.synonyms("pto")


@pytest.mark.parametrize("kind", [kind for kind in get_args(Kind) if kind != "definition"])
def test_every_kind_that_is_not_taught_has_core_entries(kind):
    assert next(CORE.entries(kind)).kind == kind


def test_related_words_go_one_way():
    assert phrase_of("terminate") in CORE.related("kill")
    assert phrase_of("kill") not in CORE.related("terminate")


@pytest.mark.parametrize(
    ("word", "commonest"),
    [
        ("acquired", "verb"), ("ran", "verb"), ("gave up", "verb"), ("Children", "noun"),
        ("policies", "noun"), ("larger", "adjective"), ("quickly", "adverb"), ("hoped", "verb"),
    ],
)  # fmt: skip
def test_word_classes_see_through_inflection(word, commonest):
    shares = CORE.word_classes(word)
    assert next(iter(shares)) == commonest
    assert sum(shares.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("word", "relation", "other"),
    [
        ("bought", "synonym", "purchase"),
        ("call off", "synonym", "cancel"),
        ("acquire", "derivation", "acquisition"),
        ("buy", "parent", "acquire"),
        ("buy", "antonym", "sell"),
        ("long", "attribute", "length"),
        ("happy", "derivation", "happiness"),
        ("huge", "similar", "large"),
    ],
)
def test_links_are_found_by_word_and_by_term(word, relation, other):
    assert other in linked(word, relation)
    assert other in linked(phrase_of(word), relation)


def test_a_rank_keeps_to_common_senses():
    assert "bribe" in linked("buy", "synonym")
    assert linked("buy", "synonym", rank=1) & {"bribe", "purchase"} == {"purchase"}


@pytest.mark.parametrize(
    ("noun", "kind"),
    [("engineers", "person"), ("person", "person"), ("city", "location"), ("decade", "time")],
)
def test_nouns_have_broad_classes(noun, kind):
    assert next(iter(CORE.noun_classes(noun))) == kind


def test_is_a_holds_at_any_distance_and_one_way():
    assert CORE.is_a("poodles", "animal")
    assert not CORE.is_a("animal", "poodle")


@given(st.text())
def test_any_text_can_be_looked_up(text):
    assert all(sense.rank > 0 for sense in (*CORE.senses(text), *CORE.senses(phrase_of(text))))


def test_an_agent_reads_with_its_own_entries_and_no_other_agent_does():
    def count_crates(depot: str):
        """Count the crates in a depot."""
        return f"counted {depot}"

    words = {"wonga": "price", "bivvy": "tent", "totes": "crates", "skep": "hive"}
    lexicon = Lexicon().with_layer(Entry(word, "synonym", meant) for word, meant in words.items())
    table = Table(["item", "price"], [["tent", 100], ["stove", 30]])
    found = []
    for options in ({}, {"lexicon": lexicon}, {}):
        agent = LmmAgent(tools=[count_crates], **options)
        agent.ingest(table)
        agent.save_ltm(Message("user", "The hive swarmed."))
        asked = ("total wonga", "price of the bivvy", "count the totes in Leeds")
        found.append([*(agent.ask_sync(text).value for text in asked), len(agent.recall("skep"))])
    assert found[1] == [130, 100, "counted Leeds", 1]
    assert found[0] == found[2] == [None, None, None, 0]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (("PTO", "leave"), "Write an entry as"),
        (Entry("PTO", "means", "leave"), 'No kind of entry is "means"'),
        (Entry(" ", "synonym", "leave"), "needs a phrase"),
    ],
)
def test_a_faulty_entry_is_explained(entry, cause):
    with pytest.raises(LmmError, match=cause):
        Lexicon().with_layer([entry])
