"""``Column``: the cells of one column, all of one kind, in numpy arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import date, datetime
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.texts import BLOCK_ROWS, Texts

Cell = str | int | float | bool | date | datetime | None
"""A plain value. An empty cell is None."""

Rows = NDArray[Any] | Sequence[int] | slice
"""Some rows: their numbers from 0, a slice, or a mask."""


class Kind(StrEnum):
    """What a column holds."""

    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    DATETIME = "datetime"

    @property
    def is_numeric(self) -> bool:
        return self in (Kind.INTEGER, Kind.NUMBER)

    @property
    def is_temporal(self) -> bool:
        return self in (Kind.DATE, Kind.DATETIME)


DTYPES: dict[Kind, np.dtype[Any]] = {
    Kind.TEXT: np.dtype("<i4"),
    Kind.INTEGER: np.dtype("<i8"),
    Kind.NUMBER: np.dtype("<f8"),
    Kind.BOOLEAN: np.dtype("?"),
    Kind.DATE: np.dtype("<M8[D]"),
    Kind.DATETIME: np.dtype("<M8[us]"),
}
"""The type of ``Column.values`` for each kind."""


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """A named column. It never changes, and its arrays are read-only.

    ``values`` has an entry for every row, which means nothing where ``present`` is false. For
    text, the entry is an index into ``labels`` (distinct, in no set order, and not all used after
    ``take``), and is -1 for an empty cell.

    ``unit`` is what every number was written with, such as "%" or "$"; 12% is held as 12.
    ``problem`` says why the column is ambiguous: it is then text, and must not be computed on.
    ``view`` belongs to a text column whose cells are mostly numbers or dates. It has those, row
    for row, and is empty where a cell is something else. Whoever uses it must say so.
    ``doubt`` says what was assumed in reading the column, and an answer that uses it repeats that.
    ``unsure`` marks the rows whose cell may well be wrong. No figure may rest on one of them.
    ``spellings`` belongs to a text column in which "north" was read as "North". It has each row's
    cell as it was spelt.
    """

    name: str
    kind: Kind
    values: NDArray[Any] = field(repr=False)
    present: NDArray[np.bool_] = field(repr=False)
    _: KW_ONLY
    labels: tuple[str, ...] | Texts = field(default=(), repr=False)
    unit: str = ""
    problem: str | None = None
    view: Column | None = field(default=None, repr=False)
    doubt: str = ""
    unsure: NDArray[np.bool_] | None = field(default=None, repr=False)
    spellings: Column | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.values.flags.writeable = self.present.flags.writeable = False

    @classmethod
    def of(cls, name: str, kind: Kind, cells: Iterable[Any], *, unit: str = "") -> Column:
        """A column of plain values that are known to be of this kind. Nothing is inferred."""
        cells = list(cells)
        present = np.array([cell is not None for cell in cells], dtype=bool)
        if kind is Kind.TEXT:
            codes: dict[str, int] = {}
            values = [-1 if c is None else codes.setdefault(c, len(codes)) for c in cells]
            return cls(name, kind, np.array(values, DTYPES[kind]), present, labels=tuple(codes))
        array = np.zeros(len(cells), DTYPES[kind])
        array[present] = [cell for cell in cells if cell is not None]
        return cls(name, kind, array, present, unit=unit)

    def __len__(self) -> int:
        return len(self.values)

    def distinct(self) -> NDArray[Any]:
        """The different ``values`` that are present, in order. ``np.unique`` takes far longer."""
        values = self.values if self.present.all() else self.values[self.present]
        if values.dtype.kind == "i" and len(values):
            low, high = int(values.min()), int(values.max())
            if high - low < len(values):
                is_used = np.zeros(high - low + 1, dtype=bool)
                for at in range(0, len(values), BLOCK_ROWS):
                    is_used[np.subtract(values[at : at + BLOCK_ROWS], low, dtype=np.intp)] = True
                    if high - low < BLOCK_ROWS and is_used.all():
                        break
                return (np.flatnonzero(is_used) + low).astype(values.dtype)
        values = np.sort(values)
        return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])

    def label_set(self) -> frozenset[str] | Texts:
        """The labels, in a form in which one is quickly found."""
        return self.labels if isinstance(self.labels, Texts) else frozenset(self.labels)

    def take(self, rows: Rows) -> Column:
        """These rows, in this order, as a column."""
        index = _index(rows)
        view = None if self.view is None else self.view.take(index)
        unsure = None if self.unsure is None else self.unsure[index]
        spellings = None if self.spellings is None else self.spellings.take(index)
        values, present = self.values[index], self.present[index]
        return replace(
            self, values=values, present=present, view=view, unsure=unsure, spellings=spellings
        )

    def plain(self, rows: Rows = slice(None)) -> list[Cell]:
        """The cells of these rows, or of all, as plain values."""
        index = _index(rows)
        values = self.values[index].tolist()
        if self.kind is Kind.TEXT:
            labels = tuple(self.labels) if 10 * len(values) > len(self.labels) else self.labels
            return [None if code < 0 else labels[code] for code in values]
        present = self.present[index].tolist()
        return [value if there else None for value, there in zip(values, present, strict=True)]


def _index(rows: Rows) -> NDArray[Any] | slice:
    return rows if isinstance(rows, slice | np.ndarray) else np.array(rows, dtype=np.intp)
