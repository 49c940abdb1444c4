import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmError, Message, PriorityBudget, RecencyBudget, ToolCall, TruncationBudget
from lmm_agent.core.content import InlineData, Text, ToolOutput
from lmm_agent.memory.budget.transcripts import estimate_tokens

texts = st.builds(str.__mul__, st.sampled_from(["word ", "é", "北京", '"\n']), st.integers(0, 400))


@st.composite
def transcripts(draw):
    messages = []
    for turn in range(draw(st.integers(0, 8))):
        role = draw(st.sampled_from(["system", "user", "assistant", "calls", "calls"]))
        if role != "calls":
            messages.append(Message(role, draw(texts)))
            continue
        ids = [f"{turn}.{n}" for n in range(draw(st.integers(1, 3)))]
        messages.append(Message("assistant", [ToolCall("look", {}, id=one) for one in ids]))
        for one in draw(st.permutations(ids)):
            output = draw(texts | st.lists(texts, max_size=2))
            messages.append(Message("tool", [ToolOutput("look", output, call_id=one)]))
    return messages


def size(messages):
    return sum(map(estimate_tokens, messages))


def ids_of(messages, kind, name):
    return {getattr(p, name) for m in messages for p in m.parts if isinstance(p, kind)}


@pytest.mark.parametrize("optimizer", [RecencyBudget, PriorityBudget, TruncationBudget])
@given(messages=transcripts(), tokens=st.integers(1, 2_000), recent=st.integers(0, 3))
def test_the_output_fits_keeps_order_and_orphans_nothing(optimizer, messages, tokens, recent):
    pinned = [message.id for message in messages[1:2]]
    options = {"keep_recent": recent, "pinned": pinned}
    try:
        fitted = optimizer(tokens, **options).fit(messages)
    except LmmError as error:
        needed = int(str(error).split(" take ")[1].split()[0].replace(",", ""))
        fitted = RecencyBudget(needed, **options).fit(messages)
        tokens, asked = needed, tokens
        assert size(fitted) == needed > asked
    assert size(fitted) <= tokens
    kept = [message.id for message in fitted]
    assert kept == [message.id for message in messages if message.id in kept]
    assert ids_of(fitted, ToolCall, "id") == ids_of(fitted, ToolOutput, "call_id")
    protected = [m for m in messages if m.role == "system" or m.id in pinned]
    assert all(m in fitted for m in (*protected, *messages[max(len(messages) - recent, 0) :]))
    assert fitted == messages or size(messages) > tokens


def chat():
    return [
        Message("user", "My name is Ada."),
        Message("assistant", [ToolCall("look", {}, id="1")]),
        Message("tool", [ToolOutput("look", "x" * 4_000, call_id="1")]),
        Message("assistant", "Hello."),
        Message("user", "Who am I?"),
    ]


def test_recency_drops_the_oldest_and_priority_the_least_important():
    messages = chat()
    assert RecencyBudget(100, keep_recent=0).fit(messages) == messages[3:]
    assert PriorityBudget(100, keep_recent=0).fit(messages) == [messages[0], *messages[3:]]


def test_truncation_cuts_no_more_than_it_must_and_keeps_other_parts():
    picture = InlineData("image/png", b"\x89PNG")
    messages = [Message("user", [Text("北京" * 1_000), picture]), *chat()]
    fitted = TruncationBudget(600, keep_recent=0).fit(messages)
    assert len(fitted) == len(messages)
    assert 595 <= size(fitted) <= 600
    assert fitted[0].text.endswith(" [cut]")
    assert fitted[0].content[1] == picture


def test_the_latest_request_outlives_the_calls_made_for_it():
    request, *calls = chat()[:3]
    assert RecencyBudget(50, keep_recent=0).fit([request, *calls]) == [request]


def test_calls_without_ids_are_paired_by_name():
    call = Message("assistant", [ToolCall("look", {"for": "x" * 400})])
    assert (
        RecencyBudget(50, keep_recent=0).fit([call, Message("tool", [ToolOutput("look", 1)])]) == []
    )


@pytest.mark.parametrize("options", [{"tokens": 0}, {"keep_recent": -1}, {"pinned": "abc"}])
def test_a_bad_setting_is_named(options):
    with pytest.raises(LmmError, match=next(iter(options))):
        RecencyBudget(**options)
