"""From a workflow in JSON, as a language model writes it, to one that is checked against a table.

The shape of the JSON is the caller's to check. An argument that the program has no use for is an
error, since ignoring it would answer another question than the one asked.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, get_args

from lmm_agent.tables.engine import ikl
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.table import Table

Json = Mapping[str, Any]

_LISTING = {"order_by", "limit", "offset", "ties"}
_GROUPING = {"group_by", "having", *_LISTING}
_MANY = range(1_000)

# For each program: how many columns it takes, and its other arguments.
_PROGRAMS: dict[str, tuple[range, set[str]]] = {
    "select": (_MANY, {"measures", *_GROUPING}),
    "distinct": (_MANY, _LISTING),
    **dict.fromkeys(get_args(wf.Function), (_MANY[1:], _GROUPING)),
    "count": (_MANY, _GROUPING),
    "top": (_MANY, {"measures", *_GROUPING}),
    "breakdown": (range(1, 2), {"limit"}),
    "crosstab": (range(2, 3), {"limit"}),
    "rank": (range(1, 2), {"limit"}),
    "s_clusters": (range(1), {"s", "limit"}),
    "profile": (range(1), set()),
}


def from_json(table: Table, specification: Json) -> wf.Workflow:
    """The workflow, or a ``QueryError`` that names what does not fit the table."""
    given = {k: v for k, v in specification.items() if v is not False and v != []}
    name = given.pop("program")
    where = wf.And(tuple(ikl.parse(table, text) for text in given.pop("constraints", ())))
    fields = tuple(ikl.parse_field(table, text) for text in given.pop("columns", ()))
    counts, accepted = _PROGRAMS[name]
    if unused := sorted(given.keys() - accepted):
        raise QueryError(f'The program "{name}" does not take {" or ".join(unused)}.')
    if len(fields) not in counts:
        wanted = counts.start if len(counts) == 1 else f"{counts.start} to {counts[-1]}"
        raise QueryError(f'"columns" must list {wanted} for "{name}", not {len(fields)}.')
    return wf.Workflow(_program(table, name, fields, given), where)


def _program(table: Table, name: str, fields: tuple[wf.Field, ...], options: Json) -> wf.Program:
    match name, fields:
        case "breakdown", [field]:
            return wf.Breakdown(field, **options)
        case "crosstab", [down, across]:
            return wf.Crosstab(down, across, **options)
        case "rank", [str(column)]:
            return wf.Rank(column, **options)
        case "rank", _:
            raise QueryError('"rank" takes a whole column, not a part of one.')
        case "s_clusters", _:
            return wf.SClusters(**options)
        case "profile", _:
            return wf.Profile()
    return _select(table, name, fields, options)


def _select(table: Table, name: Any, fields: tuple[wf.Field, ...], options: Json) -> wf.Select:
    groups = tuple(ikl.parse_field(table, text) for text in options.get("group_by", ()))
    measures = [_measure(table, item) for item in options.get("measures", ())]
    if name in get_args(wf.Function):
        fields, measures = (), [wf.Aggregate(name, field) for field in fields or [None]]
    if name == "top" and "order_by" not in options:
        raise QueryError('"top" needs order_by, to know what the top is.')
    having = (
        wf.Having(_measure(table, item), item["operator"], item["value"])
        for item in options.get("having", ())
    )
    orders = (
        wf.Order(_key(table, item), item.get("descending", name == "top"))
        for item in options.get("order_by", ())
    )
    return wf.Select(
        tuple(dict.fromkeys((*groups, *fields, *measures))) if fields or measures else (),
        distinct=name == "distinct",
        group_by=groups,
        having=tuple(having),
        order_by=tuple(orders),
        limit=options.get("limit", 1 if name == "top" else None),
        offset=options.get("offset", 0),
        ties=options.get("ties", False),
    )


def _measure(table: Table, item: Json) -> wf.Measure:
    field = ikl.parse_field(table, item["column"]) if item.get("column") else None
    meeting = ikl.parse(table, item["meeting"]) if item.get("meeting") else None
    if item["function"] == "share":
        return wf.Share(meeting, field)
    if meeting is not None:
        raise QueryError('Only "share" takes "meeting". Put the condition in "constraints".')
    return wf.Aggregate(item["function"], field)


def _key(table: Table, item: Json) -> wf.Field | wf.Measure:
    if "function" in item:
        return _measure(table, item)
    if "column" not in item or item.get("meeting"):
        raise QueryError("Each entry of order_by is a column, or has a function.")
    return ikl.parse_field(table, item["column"])
