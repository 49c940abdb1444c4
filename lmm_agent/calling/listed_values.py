"""The values that a tool's author lists for a parameter, or has a function give."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmm_agent.core.answer import Step
from lmm_agent.core.disclosure import disclose
from lmm_agent.core.tool import Tool

Listed = Mapping[Tool, Mapping[str, Sequence[Any]]]
"""For each tool, the values of its parameters at this moment."""


def current_values(tools: Iterable[Tool]) -> tuple[Listed, list[Step]]:
    """The values, and a step for each tool whose function failed."""
    listed, faults = {}, []
    for tool in tools:
        try:
            listed[tool] = {n: tuple(v() if callable(v) else v) for n, v in tool.values.items()}
        except Exception as error:  # one broken function must not silence the other tools
            summary = f"{tool.name} could not list its values: {disclose(error, tool.name)}"
            faults.append(Step("error", summary, {"tool": tool.name}))
    return listed, faults


def with_values(tools: Iterable[Tool], listed: Listed) -> Iterator[Tool]:
    """Each tool as if its schema had its values. One that has none to take is left out."""
    for tool in tools:
        if not tool.values:
            yield tool
        elif tool in listed and all(listed[tool].values()):
            properties = dict(tool.parameters["properties"])
            properties |= {n: _closed(properties[n], values) for n, values in listed[tool].items()}
            yield replace(tool, parameters={**tool.parameters, "properties": properties})


def _closed(schema: Mapping[str, Any], values: Sequence[Any]) -> dict[str, Any]:
    if schema.get("type") == "array":
        return {**schema, "items": {**schema.get("items", {}), "enum": [*values]}}
    return {**schema, "enum": [*values]}
