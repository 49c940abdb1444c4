"""Exact queries on tables, as four tools for language models and MCP clients."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lmm_agent.core.tool import Tool

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge

Schema = dict[str, Any]

_FUNCTIONS = ["count", "count_distinct", "sum", "mean", "median", "stdev", "min", "max"]
_EXPLORING = ["breakdown", "crosstab", "rank", "s_clusters", "profile"]

_IKL = (
    'IKL: facet/value, with * as a wildcard and quotes around spaces ("unit price"/3, '
    'city/"New York"); (and A B), (or A B), (not A); (num FACET gt|ge|lt|le|eq|ne VALUE) for '
    "numbers and ISO dates; (empty FACET)."
)


def _object(required: list[str], **properties: Schema) -> Schema:
    closed = {"required": required, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def _text(description: str) -> Schema:
    return {"type": "string", "description": description}


def _choice(options: list[str]) -> Schema:
    return {"type": "string", "enum": options}


def _list(items: Schema, description: str) -> Schema:
    return {"type": "array", "items": items, "maxItems": 100, "description": description}


def _whole(least: int, description: str, **more: int) -> Schema:
    return {"type": "integer", "minimum": least, "description": description, **more}


_TABLE = _text("The table's name. It may be left out if there is only one.")
_LIMIT = _whole(0, "How many to show.", maximum=100)
_FIELD = _text('A facet, or a part of a date such as "(year FACET)" or "(month FACET)".')
_MEASURE = {
    "function": _choice([*_FUNCTIONS, "share"]),
    "column": _FIELD,
    "meeting": _text("For share, IKL: gives the percentage of the group's rows that meet it."),
}
_HAVING = _object(
    ["function", "operator", "value"],
    **_MEASURE,
    operator=_choice(["eq", "ne", "lt", "le", "gt", "ge"]),
    value={"anyOf": [{"type": "number"}, {"type": "string"}]},
)
_WORKFLOW = _object(
    ["program"],
    table=_TABLE,
    constraints=_list({"type": "string"}, f"Queries that every row must meet. {_IKL}"),
    program=_choice(["select", "distinct", *_FUNCTIONS, "top", *_EXPLORING]),
    columns=_list(
        _FIELD,
        "What to show or to aggregate. One for breakdown and rank, two for crosstab, and none to "
        "count rows or to show them whole.",
    ),
    measures=_list(_object(["function"], **_MEASURE), "For select and top: figures to show."),
    group_by=_list(_FIELD, "Gives a row for each group."),
    having=_list(_HAVING, "Conditions on groups."),
    order_by=_list(
        _object([], **_MEASURE, descending={"type": "boolean"}),
        "Sort keys: a column, or a function for groups. Descending by default only for top.",
    ),
    limit=_whole(1, "The most rows to give. For top it is 1 by default."),
    offset=_whole(0, "Rows to skip."),
    ties={"type": "boolean", "description": "Also give rows that tie at the limit."},
    s=_whole(1, "For s_clusters: how many rows two values must share to be linked."),
)


def query_tools(knowledge: Knowledge) -> list[Tool]:
    """The four tools. They never bid: a request in English goes to the tool that parses it."""

    # The engine is imported on first use, as numpy would slow the start of every command.
    def list_facets(table: str | None = None) -> Schema:
        from lmm_agent.tables.engine import reports

        return reports.facets(knowledge.tables(), table)

    def list_facet_values(
        facet: str, table: str | None = None, containing: str = "", limit: int = 30
    ) -> Schema:
        from lmm_agent.tables.engine import reports

        return reports.values(reports.choose(knowledge.tables(), table), facet, containing, limit)

    def run_ikl(query: str, table: str | None = None, limit: int = 10) -> Schema:
        from lmm_agent.tables.engine import reports

        return reports.query(reports.choose(knowledge.tables(), table), query, limit)

    def run_workflow(table: str | None = None, **workflow: Any) -> Schema:
        from lmm_agent.tables.engine import reports

        return reports.workflow(reports.choose(knowledge.tables(), table), workflow)

    containing = _text("Only values that contain this text.")
    return [
        _tool(
            list_facets,
            "List the tables, or one table's facets (columns) with their kinds and examples.",
            _object([], table=_TABLE),
        ),
        _tool(
            list_facet_values,
            "List the values of a table's facet (column) with their counts, the commonest first.",
            _object(
                ["facet"],
                facet=_text("Its name."),
                table=_TABLE,
                containing=containing,
                limit=_LIMIT,
            ),
        ),
        _tool(
            run_ikl,
            "Count the rows of a table that meet a query, and show the first of them.",
            _object(["query"], query=_text(_IKL), table=_TABLE, limit=_LIMIT),
        ),
        _tool(
            run_workflow,
            "Compute exactly from a table: constraints choose rows, and a program runs on them. "
            "Use this for every figure, and never work one out from rows that were shown.",
            _WORKFLOW,
        ),
    ]


def _tool(function: Callable[..., Schema], description: str, parameters: Schema) -> Tool:
    return Tool(
        function.__name__, description, parameters, function, read_only=True, symbolic=False
    )
