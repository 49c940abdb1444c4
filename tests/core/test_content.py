import json
from dataclasses import replace

import cbor2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import LmmAgent, Message, Resource, ToolCall
from lmm_agent.core.content import (
    Action,
    FileData,
    InlineData,
    Reasoning,
    Text,
    ToolOutput,
    Unknown,
    parts_from_data,
    parts_to_data,
)
from lmm_agent.core.errors import UsageError

text, blob = st.text(max_size=8), st.binary(max_size=8)
maybe = st.none() | text
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=3),
    max_leaves=5,
)
objects = st.dictionaries(text, values, max_size=2)
names = st.lists(text, max_size=2).map(tuple)
parts = st.one_of(
    st.builds(Text, text),
    st.builds(Reasoning, text, signature=maybe),
    st.builds(FileData, text, mime_type=maybe),
    st.builds(InlineData, text, blob),
    st.builds(ToolCall, text, objects, id=maybe),
    st.builds(ToolOutput, text, values, call_id=maybe, is_error=st.booleans(), remote_id=maybe),
    st.builds(Action, text, values, recipients=st.none() | names, signature=st.none() | blob),
    st.builds(Unknown, values),
)
contents = text | st.lists(parts, max_size=6).map(tuple)


@given(contents)
def test_content_survives_json_and_cbor(content):
    data = parts_to_data(content)
    assert parts_from_data(json.loads(json.dumps(data, allow_nan=False))) == content
    assert parts_from_data(cbor2.loads(cbor2.dumps(data))) == content


@given(contents)
def test_content_survives_long_term_memory(content):
    message = Message("assistant", content)
    with LmmAgent() as agent:
        agent.save_ltm(message)
        assert agent.get_ltm() == [message]


def test_the_form_is_andas():
    content = [ToolCall("add", {"a": 1}, id="c1"), ToolOutput("add", None, is_error=True)]
    assert parts_to_data([*content, InlineData("a/b", b"\xfb\xff"), FileData("file:x")]) == [
        {"type": "ToolCall", "name": "add", "args": {"a": 1}, "callId": "c1"},
        {"type": "ToolOutput", "name": "add", "output": None, "isError": True},
        {"type": "InlineData", "mimeType": "a/b", "data": "-_8="},
        {"type": "FileData", "fileUri": "file:x"},
    ]


@pytest.mark.parametrize("data", ["-_8=", "+/8=", "-_8", b"\xfb\xff"])
def test_bytes_are_read_as_others_write_them(data):
    part = {"type": "InlineData", "mimeType": "a/b", "data": data}
    assert parts_from_data([part]) == (InlineData("a/b", b"\xfb\xff"),)


@pytest.mark.parametrize(
    "data",
    [
        {"type": "Video", "url": "x"},
        {"type": ["Text"]},
        {"type": "Text"},
        {"type": "Text", "text": 3},
        {"type": "Text", "text": "a", "cacheControl": True},
        {"type": "InlineData", "mimeType": "a/b", "data": "not base64!"},
    ],
)
def test_what_is_not_understood_is_kept_whole(data):
    assert parts_from_data([data]) == (Unknown(data),)
    assert parts_to_data([Unknown(data)]) == [data]


@given(st.builds(Resource, text, tags=names, blob=st.none() | blob, uri=maybe, metadata=objects))
def test_a_resource_survives_json(resource):
    assert Resource.from_dict(json.loads(json.dumps(resource.to_dict()))) == resource


def test_a_damaged_resource_is_refused():
    sent = Resource("a", blob=b"one")
    swapped = sent.to_dict() | {"blob": replace(sent, blob=b"two").to_dict()["blob"]}
    for data in (swapped, [], {"name": 1}, {"name": "a", "blob": "!"}, {"name": "a", "tags": [1]}):
        with pytest.raises(UsageError):
            Resource.from_dict(data)
