import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmAgent, LmmError, Message
from lmm_agent.memory.hot import HotMemory


@given(st.lists(st.text(max_size=3)), st.integers(0, 5))
def test_the_latest_messages_are_kept_in_order(texts, capacity):
    agent = LmmAgent(memory=HotMemory(capacity=capacity))
    for text in texts:
        agent.add_message(Message("user", text))
    assert [m.text for m in agent.memory] == texts[max(0, len(texts) - capacity) :]


def test_memory_may_change_while_it_is_read():
    memory = HotMemory()
    memory.add(Message("user", "a"), Message("user", "b"))
    for message in memory:
        memory.add(message)
    assert [m.text for m in memory] == ["a", "b", "a", "b"]


def test_only_messages_go_in():
    with pytest.raises(LmmError, match="Wrap text"):
        LmmAgent().add_message("Hello")
