import json
import math
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.index import SearchIndex
from lmm_agent.knowledge.query import interpret
from lmm_agent.thinking.loop import Stop, ThinkLoop

OPEN = ThinkLoop(kp=0, ki=0)
TWO_HOPS = "Where was the director of Salt Harvest born?"
CHAIN = {
    "Salt Harvest": "Salt Harvest is a drama directed by Ilse Varga. It stars Tomas Reed.",
    "Ilse Varga": "Ilse Maria Varga was born in Kelmar and took up painting late in life.",
    "Kelmar": "Kelmar is a market town that lies on the river Ostrel.",
    "Ostrel": "The Ostrel flows north and ends in a wide marsh.",
    "Tomas Reed": "Tomas Reed is an actor who keeps bees.",
}
LOOKALIKES = {
    "Salt": "Salt is a white mineral. Its harvest begins when sun and wind dry the pans.",
    "Salt pan": "A salt pan is a shallow pond that yields one harvest each dry summer.",
    "Harvest": "The harvest of grain, fruit, hay or salt closes the long working season.",
    "Salt tax": "The salt tax took a tenth of each harvest, and paid for roads and ships.",
    "Rakers": "Rakers harvest salt by hand, with wooden tools, from dawn to dusk.",
}
OTHERS = {
    f"{first} {last}": f"{first} {last} is a director who was born in a town by a river."
    for first in ("Anna", "Boris", "Clara", "Denis")
    for last in ("Holt", "Marsh", "Quill")
} | {f"Note {n}": f"Shelf {n + 100} holds spare parts." for n in range(30)}
LIBRARY = CHAIN | LOOKALIKES | OTHERS


def indexed(texts, *, titles=True):
    index = SearchIndex(None)
    documents = [Document(id=k, title=k if titles else "", text=v) for k, v in texts.items()]
    index.update(documents, removed=())
    return index.snapshot()


def sources(result):
    return [evidence.source for evidence in result.evidence]


@pytest.fixture(scope="module", params=[True, False], ids=["titles", "no titles"])
def library(request):
    return indexed(LIBRARY, titles=request.param)


@pytest.mark.parametrize("goal", [TWO_HOPS, "where was the director of salt harvest born"])
def test_a_bridge_reaches_what_plain_search_misses(library, goal):
    assert "Ilse Varga" not in sources(OPEN.run(goal, library))
    assert sources(ThinkLoop().run(goal, library))[:2] == ["Salt Harvest", "Ilse Varga"]


def test_a_wrong_first_passage_is_recovered_from():
    library = indexed(LIBRARY | {"decoy": "Rakers harvest salt."}, titles=False)
    found = sources(ThinkLoop().run(TWO_HOPS, library))
    assert found[:3] == ["decoy", "Salt Harvest", "Ilse Varga"]


def test_a_chain_of_bridges_is_followed(library):
    goal = "Where does the river end that flows by the town where Salt Harvest's director was born?"
    found = sources(ThinkLoop().run(goal, library))
    assert {"Salt Harvest", "Ilse Varga", "Kelmar", "Ostrel"} <= set(found)


def test_a_bridge_needs_no_passage_that_is_about_it():
    texts = LIBRARY | {"Ilse Varga": "It was in a farmhouse that Ilse Varga was born."}
    del texts["Tomas Reed"]
    result = ThinkLoop().run(TWO_HOPS, indexed(texts, titles=False), limit=2)
    assert sources(result) == ["Salt Harvest", "Ilse Varga"]


def test_a_title_with_small_words_in_it_is_a_bridge():
    texts = OTHERS | {
        "singer": "Nora Pike is a singer, known for Rain on Tin.",
        "song": "Rain on Tin came out in 1988.",
        "rain": "Rain is water.",
        "tin": "Tin is a metal.",
    }
    result = ThinkLoop().run("When was the hit of Nora Pike issued?", indexed(texts, titles=False))
    assert sources(result)[:2] == ["singer", "song"]


def test_both_sides_of_a_comparison_are_found(library):
    result = ThinkLoop().run("Which is older, Salt Harvest or Kelmar?", library, limit=3)
    assert set(sources(result)) >= {"Salt Harvest", "Kelmar"}


@pytest.mark.parametrize("limit", [1, 3, 12])
def test_without_gains_it_is_plain_ranked_search(library, limit):
    query = interpret(TWO_HOPS, library)
    weights = {t: w for c in query.concepts for t, w in c.search_weights.items()}
    ranked = library.search(weights, limit)
    result = OPEN.run(TWO_HOPS, library, limit=limit)
    assert list(result.evidence) == [hit.passage.evidence() for hit in ranked]
    assert {(s.query, s.control) for s in result.signals} == {("director Salt Harvest born", 0)}


@pytest.mark.parametrize("gain", ["kp", "ki"])
def test_each_gain_changes_the_next_query(library, gain):
    def weights(value):
        first, second = ThinkLoop(**{gain: value}).run(TWO_HOPS, library).signals[:2]
        assert first.query == "director Salt Harvest born"
        return [float(second.query.split(f"{w}^")[1].split()[0]) for w in ("Salt", '"Ilse Varga"')]

    (covered, bridge), (covered_harder, bridge_harder) = weights(0.3), weights(0.7)
    assert covered_harder < covered < 1
    assert bridge_harder > bridge > 0


def test_signals_follow_the_control_law(library):
    loop = ThinkLoop(kp=0.3, ki=0.1, threshold=0)
    explored = loop.run(f"{TWO_HOPS} zeppelin", library)
    errors = [signal.error for signal in explored.signals]
    assert len(errors) > 2
    assert errors == sorted(errors, reverse=True)
    gathered = explored.evidence[: len(errors)]
    assert [s.source for s in explored.signals] == [e.source for e in gathered]
    for step, signal in enumerate(explored.signals, 1):
        assert signal.integral == pytest.approx(1 + sum(errors[:step]))
        assert signal.control == pytest.approx(0.3 * signal.error + 0.1 * signal.integral)


def test_it_stops_at_once_when_one_passage_covers_the_goal_and_tops_up(library):
    result = ThinkLoop().run("salt tax", library, limit=4)
    assert (result.stop, result.converged, len(result.signals)) == (Stop.THRESHOLD, True, 1)
    assert sources(result)[0] == "Salt tax"
    assert len(set(sources(result))) == 4


def test_steering_does_not_displace_plain_search_within_one_title():
    texts = ["The pans dry in June.", "Pans are raked.", "Pans are flooded.", "Ilse Varga rakes."]
    index = SearchIndex(None)
    texts[0] += " Ilse Varga owns them."
    index.update(
        [Document(id=str(n), title="Salt", text=t) for n, t in enumerate(texts)], removed=()
    )
    goal, snapshot = "When do the pans dry?", index.snapshot()
    assert sources(ThinkLoop().run(goal, snapshot, limit=3)) == sources(
        OPEN.run(goal, snapshot, limit=3)
    )


def test_the_control_decides_whether_a_steered_passage_takes_the_place(library):
    weak, default = ThinkLoop(kp=0, ki=0.02), ThinkLoop()
    assert sources(weak.run(TWO_HOPS, library)) == sources(OPEN.run(TWO_HOPS, library))
    assert sources(default.run(TWO_HOPS, library))[1] == "Ilse Varga"


def test_the_default_control_varies_below_its_limit(library):
    first, second = (step.control for step in ThinkLoop().run(TWO_HOPS, library).signals[:2])
    assert 0 < second != first < 1


def test_the_integral_keeps_steering_after_the_error_is_gone(library):
    goal = "Who stars in the drama Salt Harvest?"
    assert "Tomas Reed" not in sources(ThinkLoop(ki=0).run(goal, library, limit=3))
    assert "Tomas Reed" in sources(ThinkLoop().run(goal, library, limit=3))


@pytest.mark.parametrize("patience", [1, 3])
def test_it_stops_when_the_error_stalls(library, patience):
    result = ThinkLoop(patience=patience).run("salt zeppelin", library)
    assert (result.stop, result.converged) == (Stop.PATIENCE, False)
    assert len(result.signals) == 1 + patience


def test_it_stops_at_max_steps(library):
    result = ThinkLoop(max_steps=2, patience=9).run("salt zeppelin", library)
    assert (result.stop, len(result.signals), len(result.evidence)) == (Stop.MAX_STEPS, 2, 5)


def test_it_stops_when_there_are_fewer_passages_than_the_limit():
    result = ThinkLoop().run("salt zeppelin", indexed({"a": "Salt is white.", "b": "Salt is dry."}))
    assert (result.stop, sources(result)) == (Stop.EXHAUSTED, ["a", "b"])


@pytest.mark.parametrize("goal", ["", "  ?! ", "what is it", "zeppelin"])
def test_a_goal_with_nothing_to_find_gives_no_evidence(library, goal):
    result = ThinkLoop().run(goal, library)
    assert (result.evidence, result.signals, result.stop) == ((), (), Stop.EXHAUSTED)
    assert not result.converged


def test_an_empty_index_gives_no_evidence():
    assert ThinkLoop().run(TWO_HOPS, indexed({})).evidence == ()


@given(
    words=st.lists(st.sampled_from(" ".join(CHAIN.values()).split()), max_size=8),
    limit=st.integers(1, 8),
)
def test_evidence_is_verbatim_distinct_and_within_the_limit(library, words, limit):
    evidence = ThinkLoop().run(" ".join(words), library, limit=limit).evidence
    assert len(set(evidence)) == len(evidence) <= limit
    assert all(LIBRARY[e.source][e.start : e.end] == e.quote for e in evidence)


@settings(max_examples=5)
@given(st.permutations(list(LIBRARY.items())))
def test_the_order_of_ingestion_makes_no_difference(items):
    assert ThinkLoop().run(TWO_HOPS, indexed(dict(items))) == (
        ThinkLoop().run(TWO_HOPS, indexed(LIBRARY))
    )


def test_the_hash_seed_makes_no_difference(monkeypatch):
    script = (
        "import json, runpy, sys; test = runpy.run_path(sys.argv[1]);"
        "result = test['ThinkLoop']().run(test['TWO_HOPS'], test['indexed'](test['LIBRARY']));"
        "print(json.dumps(result.to_dict()))"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    printed = subprocess.check_output([sys.executable, "-c", script, __file__])
    assert json.loads(printed) == ThinkLoop().run(TWO_HOPS, indexed(LIBRARY)).to_dict()


def test_to_dict_is_plain_data(library):
    data = json.loads(json.dumps(ThinkLoop().run(TWO_HOPS, library).to_dict()))
    assert (data["goal"], data["stop"], data["converged"]) == (TWO_HOPS, "threshold", True)
    assert data["evidence"][0]["quote"] == CHAIN["Salt Harvest"]
    assert set(data["signals"][0]) == {"query", "source", "error", "integral", "control"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kp", -1),
        ("kp", "4"),
        ("ki", math.nan),
        ("ki", math.inf),
        ("threshold", 1.5),
        ("max_steps", 0),
        ("max_steps", 2.5),
        ("patience", True),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(UsageError, match=f"^{name} must be"):
        ThinkLoop(**{name: value})


@pytest.mark.parametrize(
    ("goal", "limit", "message"),
    [(None, 5, "must be a str"), ("a" * (MAX_QUESTION_CHARS + 1), 5, "shorten"), ("a", 0, "limit")],
    ids=["no text", "too long", "no room"],
)
def test_a_bad_request_is_refused(library, goal, limit, message):
    with pytest.raises(UsageError, match=message):
        ThinkLoop().run(goal, library, limit=limit)


def test_importing_the_loop_leaves_the_search_engine_unloaded():
    script = "import sys, lmm_agent.thinking.loop; print('tantivy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
