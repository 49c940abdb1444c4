"""Tables as plain bytes and back, for keeping. Unpacking runs no code, unlike a pickle."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import DTYPES, Column, Kind
from lmm_agent.tables.table import Table
from lmm_agent.tables.texts import MANY_TEXTS, Texts

_FORMAT_1_SEPARATOR = "`"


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
    values = _narrowed(column.values.astype(DTYPES[column.kind], copy=False))
    texts = Texts.of(column.labels) if len(column.labels) > MANY_TEXTS else None
    yield _json(
        {
            "name": column.name,
            "kind": column.kind,
            "unit": column.unit,
            "problem": column.problem,
            "view": column.view is not None,
            "spellings": column.spellings is not None,
            "labels": None if texts else tuple(column.labels),
            "doubt": column.doubt,
            "unsure": [] if column.unsure is None else np.flatnonzero(column.unsure).tolist(),
            "dtype": values.dtype.str,
        }
    )
    yield values.tobytes()
    yield np.packbits(column.present).tobytes()
    if texts:
        yield texts.data
    for part in (column.view, column.spellings):
        if part is not None:
            yield from _pack_column(part)


def _unpack_column(parts: Iterator[bytes]) -> Column:
    fields = json.loads(next(parts))  # format 1 has no dtype, doubt, unsure or spellings
    kind, labels = Kind(fields["kind"]), fields["labels"]
    stored = np.frombuffer(next(parts), fields.get("dtype", DTYPES[kind]))
    values = stored.astype(DTYPES[kind], copy=False)
    present = np.unpackbits(np.frombuffer(next(parts), np.uint8), count=len(values)).astype(bool)
    if isinstance(labels, str):
        labels = labels.split(_FORMAT_1_SEPARATOR)
    return Column(
        fields["name"],
        kind,
        values,
        present,
        labels=Texts(next(parts)) if labels is None else tuple(labels),
        unit=fields["unit"],
        problem=fields["problem"],
        view=_unpack_column(parts) if fields["view"] else None,
        spellings=_unpack_column(parts) if fields.get("spellings") else None,
        doubt=fields.get("doubt", ""),
        unsure=np.isin(np.arange(len(values)), fields["unsure"]) if fields.get("unsure") else None,
    )


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """Codes, whole numbers and days in the fewest bytes that hold them all."""
    numbers = values.view("<i8") if values.dtype == DTYPES[Kind.DATE] else values
    if numbers.dtype.kind != "i":
        return values
    bound = max(~int(numbers.min(initial=0)), int(numbers.max(initial=0)))
    return numbers.astype(np.min_scalar_type(~bound).newbyteorder("<"), copy=False)


def _json(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode()
