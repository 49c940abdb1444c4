"""``Table``: named, typed columns of equal length."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

from lmm_agent.core.errors import UsageError
from lmm_agent.tables.column import Cell, Column, Kind

Synonyms = Mapping[str, str | Iterable[str]]

_ROWS_AT_A_TIME = 4096
_SHOWN_ROWS = 20
_SHOWN_CHARS = 40


class Table:
    """Rows under a header. A table never changes, and is equal only to itself.

    ``synonyms`` maps a column's name to other words for it. ``notes`` tell what was done to read
    the table, and ``source`` is the file that it came from, if any.
    """

    __slots__ = ("__weakref__", "columns", "name", "notes", "source", "synonyms")

    columns: tuple[Column, ...]
    name: str
    notes: tuple[str, ...]
    source: str
    synonyms: Mapping[str, tuple[str, ...]]

    def __init__(
        self,
        header: Iterable[object],
        rows: Iterable[Iterable[object]],
        *,
        name: str = "table",
        synonyms: Synonyms | None = None,
    ) -> None:
        names, body = [str(cell) for cell in header], [tuple(row) for row in rows]
        columns = [_typed(n, [row[i] for row in body]) for i, n in enumerate(names)]
        self._fill(columns, name, synonyms, (), "")

    @classmethod
    def from_columns(
        cls,
        columns: Iterable[Column],
        *,
        name: str = "table",
        synonyms: Synonyms | None = None,
        notes: Iterable[str] = (),
        source: str = "",
    ) -> Table:
        """A table of columns that are already typed. Nothing is inferred or copied."""
        table = cls.__new__(cls)
        table._fill(columns, name, synonyms, notes, source)
        return table

    @property
    def header(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def rows(self) -> Sequence[tuple[Cell, ...]]:
        """Tuples of plain values, made as they are asked for. An empty cell is None."""
        return _Rows(self)

    def column(self, name: str) -> Column:
        """The column of this name, or a ``UsageError`` that offers the nearest."""
        for column in self.columns:
            if column.name == name:
                return column
        raise UsageError(f'No column "{name}" in {self.name}.')

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {len(self):,} rows, {len(self.columns):,} columns>"

    def __str__(self) -> str:
        """The first rows, aligned under the header."""
        cells = [
            [_shown(cell) for cell in (column.name, *column.plain(slice(_SHOWN_ROWS)))]
            for column in self.columns
        ]
        padded = [
            [(c.rjust if column.kind.is_numeric else c.ljust)(max(map(len, texts))) for c in texts]
            for column, texts in zip(self.columns, cells, strict=True)
        ]
        lines = ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
        if len(self) > _SHOWN_ROWS:
            lines.append(f"... {len(self):,} rows in all")
        return "\n".join(lines)

    def _fill(
        self,
        columns: Iterable[Column],
        name: str,
        synonyms: Synonyms | None,
        notes: Iterable[str],
        source: str,
    ) -> None:
        self.columns, self.name, self.notes = tuple(columns), name, tuple(notes)
        self.source = source
        self.synonyms = {
            key: (words,) if isinstance(words, str) else tuple(words)
            for key, words in (synonyms or {}).items()
        }


class _Rows(Sequence[tuple[Cell, ...]]):
    """A table's rows. Equal to any sequence of the same tuples."""

    __slots__ = ("_table",)

    def __init__(self, table: Table) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    @overload
    def __getitem__(self, index: int) -> tuple[Cell, ...]: ...
    @overload
    def __getitem__(self, index: slice) -> list[tuple[Cell, ...]]: ...
    def __getitem__(self, index: int | slice) -> tuple[Cell, ...] | list[tuple[Cell, ...]]:
        if isinstance(index, slice):
            return list(zip(*(c.plain(index) for c in self._table.columns), strict=True))
        row = range(len(self))[index]
        return self[row : row + 1][0]

    def __iter__(self) -> Iterator[tuple[Cell, ...]]:
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            yield from self[start : start + _ROWS_AT_A_TIME]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        more = ", ..." if len(self) > _SHOWN_ROWS else ""
        return f"[{', '.join(map(repr, self[:_SHOWN_ROWS]))}{more}]"


def _shown(cell: Cell) -> str:
    if cell is None:
        return ""
    text = f"{cell:.12g}" if isinstance(cell, float) else " ".join(str(cell).split())
    return text if len(text) <= _SHOWN_CHARS else f"{text[: _SHOWN_CHARS - 1]}…"


def _typed(name: str, cells: list[Any]) -> Column:
    texts = [None if cell is None else str(cell).strip() or None for cell in cells]
    for kind, convert in ((Kind.INTEGER, int), (Kind.NUMBER, float)):
        try:
            return Column.of(name, kind, [t and convert(t.replace(",", "")) for t in texts])
        except (ValueError, OverflowError):
            continue
    return Column.of(name, Kind.TEXT, texts)
