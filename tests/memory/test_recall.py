"""What ranks a message, and that the stored index never changes a result."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmAgent, Message
from lmm_agent.memory import index

START = datetime(2024, 3, 1, 12, tzinfo=UTC)


def remembering(*turns, **options):
    """An agent that was told each (day, speaker, text). A message's id is its place."""
    agent = LmmAgent(clock=lambda: START + timedelta(days=400), **options)
    for place, (day, name, text) in enumerate(turns):
        time = START + timedelta(days=day)
        agent.save_ltm(Message("user", text, name=name, time=time, id=str(place)))
    return agent


def found(agent, query):
    return [int(message.id) for message in agent.recall(query)]


def test_words_match_in_any_form_and_before_their_synonyms():
    agent = remembering((0, "", "I bought bikes."), (1, "", "I purchased one."), (2, "", "Rain."))
    assert found(agent, "buying") == [0, 1]
    assert found(agent, "zebra") == found(agent, "") == found(agent, "what is it?") == []


def test_the_named_speaker_comes_first():
    agent = remembering(
        (0, "Ann Lee", "I paint."), (1, "Ann Wu", "I paint."), (2, "Bo", "I paint.")
    )
    assert found(agent, "What does Ann Lee paint?")[0] == 0
    assert found(agent, "What did Bo say?") == [2]


@pytest.mark.parametrize(
    ("when", "first"),
    [("on 1 March 2024", 0), ("in May", 1), ("on 28 April 2024", 1), ("yesterday", 2), ("", 3)],
)
def test_a_date_picks_among_equals_and_otherwise_the_newest_wins(when, first):
    agent = remembering(*((day, "", "We went hiking.") for day in (0, 61, 399, 500)))
    assert found(agent, f"hiking {when}")[0] == first


def test_a_reply_is_found_by_its_question_but_not_across_a_silence():
    agent = remembering(
        (0, "Ann", "Which instrument do you play?"), (0, "Bo", "The oboe."), (3, "Bo", "Hello.")
    )
    assert found(agent, "Which instrument does Bo play?")[0] == 1
    assert found(agent, "instrument") == [0, 1]


def test_a_question_about_a_time_prefers_a_turn_that_gives_one():
    agent = remembering((0, "", "I moved house yesterday."), (1, "", "I moved house gladly."))
    assert found(agent, "When did I move house?") == [0, 1]


@pytest.fixture
def _small_segments(monkeypatch):
    monkeypatch.setattr(index, "SEGMENT_SIZE", 3)


def execute(home, sql):
    with closing(sqlite3.connect(home / "lmm-agent.sqlite3")) as connection, connection:
        return connection.execute(sql).fetchall()


TURNS = [(day, "", f"bees {word}") for day, word in enumerate("abcdefghij")]


@pytest.mark.usefixtures("_small_segments")
@pytest.mark.parametrize("harm", ["DELETE FROM %s", "UPDATE %s SET data = x'00'"])
def test_a_lost_or_damaged_index_is_rebuilt(tmp_path, harm):
    expected = found(remembering(*TURNS, home=tmp_path), "bees")
    segments = execute(tmp_path, "SELECT * FROM memory_segments ORDER BY after")
    assert len(segments) == 3
    execute(tmp_path, harm % "memory_segments")
    assert found(LmmAgent(home=tmp_path), "bees") == expected
    assert execute(tmp_path, "SELECT * FROM memory_segments ORDER BY after") == segments


@pytest.mark.usefixtures("_small_segments")
def test_the_index_is_rebuilt_when_terms_are_made_another_way(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(index, "searchable", str.upper)
        earlier.setattr(index, "analysis", lambda: ["an earlier release"])
        assert found(remembering(*TURNS, home=tmp_path), "bees") == []
    assert len(found(LmmAgent(home=tmp_path), "bees")) == 10


@given(st.lists(st.sampled_from(["ants", "bees", "ants bees"]) | st.integers(0, 12), max_size=30))
def test_any_history_ranks_as_if_only_what_is_left_had_been_saved(steps):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "SEGMENT_SIZE", 3)
        agent, fresh = LmmAgent(), LmmAgent()
        for place, step in enumerate(steps):
            if isinstance(step, str):
                agent.save_ltm(Message("user", step, id=str(place)))
            else:
                agent.forget(str(step))
            if place % 3 == 0:
                agent.recall("bees")
        for message in agent.get_ltm():
            fresh.save_ltm(message)
        assert agent.recall("bees", limit=30) == fresh.recall("bees", limit=30)
