from dataclasses import dataclass
from typing import Literal

import pytest

from lmm_agent import Tool
from lmm_agent.core.errors import UsageError
from lmm_agent.declaring.functions import as_tool


@dataclass
class Stop:
    town: str
    nights: int = 1


def plan(stops: list[Stop], by: Literal["rail", "road"] = "rail", note: str | None = "none"):
    return stops, by, note


def test_objects_are_closed_and_optional_properties_take_null():
    strict = as_tool(plan).strict_parameters()
    stop, by = strict["properties"]["stops"]["items"], strict["properties"]["by"]
    assert (strict["required"], stop["required"]) == (["stops", "by", "note"], ["town", "nights"])
    assert strict["additionalProperties"] is stop["additionalProperties"] is False
    assert by == {"anyOf": [{"enum": ["rail", "road"], "type": "string"}, {"type": "null"}]}
    assert strict["properties"]["note"] == {"anyOf": [{"type": "string"}, {"type": "null"}]}


def test_null_stands_for_the_default_unless_it_is_a_value():
    made = as_tool(plan)
    arguments = {"stops": [{"town": "Ely", "nights": None}], "by": None, "note": None}
    assert made.bind(made.check(arguments))() == ([Stop("Ely")], "rail", None)
    with pytest.raises(UsageError, match="stops"):
        made.check({"stops": None, "by": None})


def test_a_schema_without_parameters_is_a_closed_empty_object():
    assert Tool.from_schema("ping", "", {}, print).strict_parameters() == {
        "type": "object",
        "properties": {},
        "required": [],
        "additionalProperties": False,
    }


def test_free_keys_have_no_strict_form():
    def label(tags: dict[str, str]): ...

    with pytest.raises(UsageError, match=r"label\.tags"):
        as_tool(label).strict_parameters()
