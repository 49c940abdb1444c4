import math

import pytest

from lmm_agent import Bid, Conversation, LmmError, Message, Task, Tool
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import Text
from lmm_agent.core.limits import MAX_CONVERSATION_MESSAGES


def test_a_message_joins_its_text_parts_and_keeps_the_others():
    parts = [Text("One."), ToolCall("add", {"a": 1}), Text("Two.")]
    message = Message("assistant", parts)
    parts.clear()
    assert message.text == "One.\n\nTwo."
    assert message.content[1] == ToolCall("add", {"a": 1})


def test_equal_words_are_still_two_messages():
    first, second = Message("user", "Hello"), Message("user", "Hello")
    assert first.id != second.id
    assert first.time.tzinfo is not None


def test_a_conversation_drops_its_oldest_messages():
    conversation = Conversation()
    conversation.add(*(Message("user", str(n)) for n in range(MAX_CONVERSATION_MESSAGES + 1)))
    assert len(conversation.messages) == MAX_CONVERSATION_MESSAGES
    assert conversation.messages[0].text == "1"


@pytest.mark.parametrize(
    ("misuse", "says"),
    [
        (lambda: Message("", "Hello"), "role"),
        (lambda: Message("user", 7), "not int"),
        (lambda: Message("user", b"Hello"), "content parts"),
        (lambda: Task(None), "not NoneType"),
        (lambda: Bid({}, 1.5), "0 to 1"),
        (lambda: Bid({}, math.nan), "0 to 1"),
        (lambda: Tool.from_schema("", "Adds.", {}, print), "name"),
        (lambda: Tool.from_schema("add", "Adds.", "{}", print), "JSON schema"),
        (lambda: Tool.from_schema("add", "Adds.", {}, None), "not callable"),
    ],
)
def test_misuse_is_named(misuse, says):
    with pytest.raises(LmmError, match=says):
        misuse()
