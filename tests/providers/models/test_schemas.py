"""Schemas go out in a form that every provider takes, and calls are held to the original."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from lmm_agent import Tool
from lmm_agent.providers.models.schemas import portable

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
FIND = {
    "properties": {"limit": WHOLE},
    "oneOf": [
        {"properties": {"by": {"const": "id"}, "id": WHOLE}, "required": ["by", "id"]},
        {"properties": {"by": {"const": "name"}, "name": TEXT}, "required": ["by", "name"]},
    ],
    "not": {"required": ["id", "name"]},
}


def test_alternatives_at_the_top_become_one_object_and_a_sentence():
    by = {"anyOf": [{"const": "id"}, {"const": "name"}]}
    properties = {"limit": WHOLE, "by": by, "id": WHOLE, "name": TEXT}
    flat = {"type": "object", "properties": properties, "required": ["by"]}
    assert portable(FIND) == (flat, "Give by and id, or by and name.")


def test_parts_at_the_top_are_merged():
    parts = [{"$ref": "#/$defs/a"}, {"properties": {"b": WHOLE}, "required": ["b"]}]
    schema, _ = portable({"allOf": parts, "$defs": {"a": {"properties": {"a": TEXT}}}})
    assert (schema["properties"], schema["required"]) == ({"a": TEXT, "b": WHOLE}, ["b"])


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"type": "tuple", "items": [WHOLE, WHOLE]}, {"type": "array", "items": WHOLE}),
        (
            {"prefixItems": [TEXT, WHOLE], "items": False},
            {
                "items": {"anyOf": [TEXT, WHOLE]},
                "maxItems": 2,
                "description": "In this order: string, integer.",
            },
        ),
        ({"anyOf": [{"type": "list"}]}, {"anyOf": [{"type": "array", "items": {}}]}),
        ({"type": "float", "required": True}, {"type": "number"}),
        ({"minimum": 0, "exclusiveMinimum": True}, {"exclusiveMinimum": 0}),
        ({"type": "any"}, {}),
        (True, {}),
    ],
)
def test_a_parameter_is_sent_in_its_plain_form(given, sent):
    assert portable({"properties": {"items": given}})[0]["properties"] == {"items": sent}


def nested(inner):
    several = st.lists(inner, min_size=1, max_size=2)
    keywords = dict.fromkeys(["anyOf", "oneOf", "allOf", "prefixItems"], several)
    named = st.dictionaries(st.sampled_from("ab"), inner)
    return st.fixed_dictionaries({}, optional={**keywords, "items": several, "properties": named})


@given(nested(st.recursive(st.sampled_from([TEXT, {"type": "list"}, {}]), nested, max_leaves=6)))
def test_what_is_sent_is_a_valid_schema_of_a_plain_object(schema):
    sent, _ = portable(schema)
    Draft202012Validator.check_schema(sent)
    assert sent.keys() - {"description"} == {"type", "properties"}


@pytest.mark.parametrize("name", ["openai", "responses", "ollama", "anthropic", "bedrock"])
def test_a_call_that_fits_no_alternative_does_not_run(server, name):
    made = []
    find = Tool.from_schema("find", "Find one.", FIND, lambda **given: made.append(given))
    server.calls("find", by="id").calls("find", by="name", name="Ann").says("Found.")
    assert server.agent(name, find).ask_sync("Find Ann.").text == "Found."
    assert "oneOf" not in str(server.requests[0])
    assert made == [{"by": "name", "name": "Ann"}]
