"""Tables as plain bytes and back, for keeping. Unpacking runs no code, unlike a pickle."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lmm_agent.tables.column import DTYPES, Column, Kind
from lmm_agent.tables.table import Table

_SEPARATOR = "`"


def pack(tables: Iterable[Table]) -> Iterator[bytes]:
    """Parts, made one at a time. Equal tables give equal parts on any platform."""
    for table in tables:
        yield _json(
            {
                "name": table.name,
                "source": table.source,
                "notes": table.notes,
                "synonyms": dict(table.synonyms),
                "columns": len(table.columns),
            }
        )
        for column in table.columns:
            yield from _pack_column(column)


def unpack(parts: Iterable[bytes]) -> tuple[Table, ...]:
    """The tables that ``pack`` was given. Raises ``ValueError`` for parts that it did not make."""
    remaining, tables = iter(parts), []
    try:
        for part in remaining:
            fields = json.loads(part)
            columns = [_unpack_column(remaining) for _ in range(fields.pop("columns"))]
            tables.append(Table.from_columns(columns, **fields))
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        raise ValueError("These are not the parts of a table.") from error
    return tuple(tables)


def _pack_column(column: Column) -> Iterator[bytes]:
    yield _json(
        {
            "name": column.name,
            "kind": column.kind,
            "unit": column.unit,
            "problem": column.problem,
            "view": column.view is not None,
            "labels": _joined(column.labels),
            "doubt": column.doubt,
            "unsure": [] if column.unsure is None else np.flatnonzero(column.unsure).tolist(),
        }
    )
    yield column.values.astype(DTYPES[column.kind], copy=False).tobytes()
    yield np.packbits(column.present).tobytes()
    if column.view is not None:
        yield from _pack_column(column.view)


def _unpack_column(parts: Iterator[bytes]) -> Column:
    fields = json.loads(next(parts))
    kind, labels = Kind(fields["kind"]), fields["labels"]
    values = np.frombuffer(next(parts), DTYPES[kind])
    present = np.unpackbits(np.frombuffer(next(parts), np.uint8), count=len(values)).astype(bool)
    return Column(
        fields["name"],
        kind,
        values,
        present,
        labels=tuple(labels.split(_SEPARATOR) if isinstance(labels, str) else labels),
        unit=fields["unit"],
        problem=fields["problem"],
        view=_unpack_column(parts) if fields["view"] else None,
        doubt=fields.get("doubt", ""),  # format 1 has neither
        unsure=np.isin(np.arange(len(values)), fields["unsure"]) if fields.get("unsure") else None,
    )


def _joined(labels: tuple[str, ...]) -> str | tuple[str, ...]:
    """One string where that is unambiguous, since JSON takes far longer over a million of them."""
    joined = _SEPARATOR.join(labels)
    return joined if joined.count(_SEPARATOR) == len(labels) - 1 else labels


def _json(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()
