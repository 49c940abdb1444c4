"""JSON and JSON Lines, in the shapes that hold a table."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lmm_agent.storage.decoding import decode
from lmm_agent.tables.reading.assembly import Sheet
from lmm_agent.tables.reading.body import sheet_under
from lmm_agent.tables.reading.cells import Cells, transpose
from lmm_agent.tables.reading.heading import HEAD_ROWS, find_heading
from lmm_agent.tables.reading.options import (
    MAX_JSON_BYTES,
    NotATableError,
    Options,
    check_bytes,
    check_shape,
)

_DEEPEST_TABLE = 2  # as in {"result": {"items": [...]}}


def read(path: Path, options: Options) -> list[Sheet]:
    check_bytes(path.stat().st_size, MAX_JSON_BYTES)
    try:
        values = list(_values(decode(path.read_bytes(), options.encoding)))
        if not values:
            raise NotATableError("it is empty")
        is_lines = path.suffix.lower() != ".json" and not isinstance(values[0], list)
        sheets = list(_sheets(values if is_lines or len(values) > 1 else values[0], options))
    except json.JSONDecodeError as error:
        raise NotATableError(
            f"it is not valid JSON at line {error.lineno:,}, column {error.colno:,}: {error.msg}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise NotATableError("it is nested too deeply, or has a number too long") from error
    if not sheets:
        raise NotATableError("it is JSON, but not a table: it has no list of records or of rows")
    named = [s for n, s in enumerate(sheets, start=1) if options.sheet in (None, s.name, n, str(n))]
    if not named:
        raise NotATableError(f'it has no list of records under the key "{options.sheet}"')
    return named if len(sheets) > 1 else [replace(sheets[0], name="")]


def _values(text: str) -> Iterator[Any]:
    """One value after another, so that JSON Lines is read whatever the file is called."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while True:
        while at < len(text) and text[at].isspace():
            at += 1
        if at == len(text):
            return
        value, at = decoder.raw_decode(text, at)
        yield value


def _sheets(value: Any, options: Options, path: tuple[str, ...] = ()) -> Iterator[Sheet]:
    name = ".".join(path)
    if _is_list_of(value, dict):
        yield _from_records([record or {} for record in value], name)
    elif _is_list_of(value, list):
        rows = [row or [] for row in value]
        check_shape(len(rows), max(map(len, rows)))
        heading = find_heading(rows[: HEAD_ROWS + (options.header_row or 0)], options.header_row)
        yield sheet_under(heading, transpose(rows[heading.body :], len(heading.names)), name=name)
    elif isinstance(value, dict) and (sheet := _from_object(value, name)):
        yield sheet
    elif isinstance(value, dict) and len(path) < _DEEPEST_TABLE:
        for key, inner in value.items():
            yield from _sheets(inner, options, (*path, key))


def _from_object(value: dict[str, Any], name: str) -> Sheet | None:
    """The table that an object spells out by columns, or by records under their keys."""
    header, rows = value.get("columns"), value.get("data") or value.get("rows") or []
    if isinstance(header, list) and _is_flat(header) and _is_list_of(rows, list):
        check_shape(len(rows), max(len(header), *(len(row or []) for row in rows)))
        columns = transpose([row or [] for row in rows], len(header))
        return Sheet(header + [""] * (len(columns) - len(header)), columns, name)
    parts = list(value.values())
    if len(parts) < 2 or not all(map(_is_flat, parts)) or len(parts[0]) < 2:
        return None
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        check_shape(len(parts[0]), len(parts))
        return Sheet(list(value), [Cells.of(part) for part in parts], name)
    if not all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return None
    if all(key.isdecimal() for key in parts[0]):  # as pandas writes a frame
        check_shape(len(parts[0]), len(parts))
        return Sheet(list(value), [Cells.of([p[key] for key in parts[0]]) for p in parts], name)
    sheet = _from_records(parts, name)
    return Sheet(["key", *sheet.header], [Cells.of(list(value)), *sheet.columns], name)


def _from_records(records: list[dict[str, Any]], name: str) -> Sheet:
    check_shape(0, max(map(len, records)))
    flat = [dict(_flatten(r)) if dict in map(type, r.values()) else r for r in records]
    keys = list({key: None for record in flat for key in record})
    check_shape(len(flat), len(keys))
    # A null in place of an object leaves that object's columns empty. It is no column itself.
    parents = {key.rpartition(".")[0] for key in keys if "." in key}
    keys = [k for k in keys if k not in parents or any(r.get(k) is not None for r in flat)]
    return Sheet(keys, [Cells.of([record.get(key) for record in flat]) for key in keys], name)


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and any(value) and {*map(type, value)} <= {kind, type(None)}


def _is_flat(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, list | dict) and {list, dict}.isdisjoint(map(type, items))
