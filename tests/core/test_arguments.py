"""Arguments against schemas that were written by hand, faults and all."""

import json
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import Tool
from lmm_agent.core.arguments import ArgumentError


def tool_of(**schema):
    return Tool.from_schema("t", "", schema, print)


def checked(schema, value):
    return tool_of(properties={"x": schema}, required=["x"]).check({"x": value})["x"]


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        ({"type": "integer"}, 3.0, 3),
        ({"type": "integer"}, "12345678901234567891", 12345678901234567891),
        ({"type": "number"}, "2.5", 2.5),
        ({"type": "string"}, 7, "7"),
        ({"type": "string", "format": "date"}, date(2031, 2, 3), "2031-02-03"),
        ({"type": "boolean"}, "False", False),
        ({"type": ["string", "integer"]}, 7, 7),
        ({"type": "string", "nullable": True}, None, None),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, None, None),
        ({"type": "array", "items": {"type": "integer"}}, ("1", 2), [1, 2]),
        ({"type": "string", "enum": ["Celsius"]}, "celsius", "Celsius"),
        ({"type": "float"}, 1.5, 1.5),
        ({"type": "boolean", "enum": ["True", "False", "either"]}, True, True),
        ({"type": "boolean", "enum": ["True", "False", "either"]}, "either", "either"),
        ({"type": "integer", "enum": ["1", "2"]}, 2, 2),
        ({"enum": ["a"], "default": "none"}, "none", "none"),
        ({"type": "array", "enum": ["a", "b"]}, ["a"], ["a"]),
        ({"type": "object", "required": True}, {}, {}),
        ({"properties": {"a": {}}, "required": ["ghost"]}, {"b": 1}, {"b": 1}),
        (True, "anything", "anything"),
    ],
)
def test_what_fits(schema, value, expected):
    result = checked(schema, value)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("schema", "value", "message"),
    [
        ({"type": "integer"}, 2.5, "x must be of type integer, not 2.5"),
        ({"type": "integer", "default": 1}, True, "type integer"),
        ({"type": "number"}, "nan", "type number"),
        ({"type": "string"}, None, "type string"),
        ({"enum": ["a", "b"]}, "c", "one of 'a', 'b', not 'c'"),
        ({"enum": [0, 1]}, True, "one of 0, 1"),
        ({"type": "integer", "maximum": 9}, 10, "at most 9"),
        ({"type": "array", "minItems": 1}, [], "at least 1 items"),
        ({"items": {"required": ["a"]}}, [{}], r"x\[0\]\.a is missing"),
        ({"additionalProperties": False}, {"a": 1}, r"x\.a is unknown"),
    ],
)
def test_what_does_not(schema, value, message):
    with pytest.raises(ArgumentError, match=message):
        checked(schema, value)


def test_only_supplied_arguments_are_passed():
    made = tool_of(properties={"a": {"default": 1}, "b": {"type": "string"}, "c": {}})
    assert made.check({"b": None, "c": 0}) == {"c": 0}


def test_references_are_inlined_even_when_they_unfold_without_end():
    twice = {"type": "object", "properties": {}}
    definitions = {
        f"d{n}": twice | {"properties": {side: {"$ref": f"#/$defs/d{n + 1}"} for side in "lr"}}
        for n in range(40)
    }
    properties = {"tree": {"$ref": "#/$defs/d0"}, "self": {"$ref": "#"}, "far": {"$ref": "x.json"}}
    made = tool_of(properties=properties, **{"$defs": definitions})
    assert "$" not in json.dumps(made.parameters)
    with pytest.raises(ArgumentError, match=r"tree\.l must be of type object"):
        made.check({"tree": {"l": 1}})


_WORDS = "type enum const default items properties required anyOf allOf minimum maxLength $ref"
_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from([1, "integer", "array", "#"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(_WORDS.split()), inner),
    max_leaves=8,
)


@given(_JSON, _JSON)
def test_no_schema_makes_the_check_fail_in_any_other_way(schema, value):
    with suppress(ArgumentError):
        assert tool_of(properties={"x": schema}).check({"x": value}).keys() <= {"x"}
