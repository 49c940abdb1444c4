"""``Table``: named, typed columns of equal length."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, overload

from lmm_agent.core.displaying import Displayed
from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.tables.column import Cell, Column
from lmm_agent.tables.exporting import to_pandas
from lmm_agent.tables.reading.assembly import Sheet, assemble, sheet_of
from lmm_agent.tables.reading.data_frames import read_frame
from lmm_agent.tables.reading.files import read_file
from lmm_agent.tables.reading.options import NotATableError, Options

if TYPE_CHECKING:
    from lmm_agent.tables.engine.profiler import TableProfile

UNNAMED = "table"
"""The name of a table that was given none."""

Synonyms = Mapping[str, str | Iterable[str]]

_ROWS_AT_A_TIME = 4096
_SHOWN_ROWS = 20
_SHOWN_CHARS = 40


class Table(Displayed):
    """Rows under a header. A table never changes, and is equal only to itself.

    Each column's kind is inferred from its cells, be they strings or typed values. ``synonyms``
    maps a column's name to other words for it; ``day_first`` and ``decimal`` are as for ``read``.
    ``notes`` tell what was left out or assumed, and ``source`` is the table's file, if it has one.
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
        name: str = UNNAMED,
        synonyms: Synonyms | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
    ) -> None:
        options = Options(day_first=day_first, decimal=decimal)
        columns, notes = _assemble(lambda: sheet_of(header, rows), options)
        self._fill(columns, name, synonyms, notes, "")

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        sheet: str | int | None = None,
        header_row: int | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        synonyms: Synonyms | None = None,
    ) -> Table:
        """Read CSV, TSV, JSON, JSON Lines, Parquet or a workbook, or raise ``ReadError``.

        The file may be gzipped. A folder of Parquet partitions is read as one table.
        ``sheet`` is a name or a number, and by default the first. ``header_row`` is 0 if there is
        no header. Both count from 1. ``day_first`` settles 03/04/2024, and ``decimal`` ("." or
        ",") settles 1.234. ``encoding`` is for text that is not UTF-8, UTF-16 or Windows-1252.
        """
        options = Options(
            sheet=sheet,
            header_row=header_row,
            day_first=day_first,
            decimal=decimal,
            encoding=encoding,
        )
        (name, columns, notes), *others = read_file(path, options)
        if others:
            names = ", ".join(f'"{other.name}"' for other in others)
            notes.append(f"The file also has {names}. For another, give sheet (or --sheet).")
        source = os.fsdecode(path)
        return cls.from_columns(columns, name=name, synonyms=synonyms, notes=notes, source=source)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        name: str = UNNAMED,
        synonyms: Synonyms | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
    ) -> Table:
        """A copy of a pandas or polars data frame."""
        options = Options(day_first=day_first, decimal=decimal)
        columns, notes = _assemble(lambda: read_frame(frame), options)
        return cls.from_columns(columns, name=name, synonyms=synonyms, notes=notes)

    @classmethod
    def from_columns(
        cls,
        columns: Iterable[Column],
        *,
        name: str = UNNAMED,
        synonyms: Synonyms | None = None,
        notes: Iterable[str] = (),
        source: str = "",
    ) -> Table:
        """A table of columns that are already typed. Nothing is inferred or copied."""
        table = cls.__new__(cls)
        cls._fill(table, columns, name, synonyms, notes, source)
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
        hint = did_you_mean(str(name), self.header) or f"It has {_listed(self.header)}."
        raise UsageError(f'No column "{name}" in {self.name}. {hint}')

    def query(self, ikl: str) -> Table:
        """The rows that an expression in IKL, the engine's set language, picks out."""
        from lmm_agent.tables.engine.ikl import select

        return select(self, ikl)

    def profile(self) -> TableProfile:
        """What each column holds, and which of them best tell the rows apart."""
        from lmm_agent.tables.engine.profiler import profile

        return profile(self)

    def to_pandas(self) -> Any:
        """A copy as a data frame. Whole numbers and booleans stay so, even with empty cells."""
        return to_pandas(self.columns)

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
        if not isinstance(name, str) or not name.strip():
            raise UsageError(f"A table's name must be text that is not empty, not {name!r}.")
        if not isinstance(synonyms, Mapping | None):
            raise UsageError('synonyms must map columns to words, as in {"pop": ["population"]}.')
        self.columns, self.name, self.notes = tuple(columns), name, tuple(notes)
        if len({len(column) for column in self.columns}) > 1:
            raise UsageError(f"The columns of {name} differ in length.")
        self.source = source
        self.synonyms = {
            self.column(key).name: _words(key, words) for key, words in (synonyms or {}).items()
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


def _listed(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _SHOWN_ROWS else ""
    return ", ".join(f'"{name}"' for name in names[:_SHOWN_ROWS]) + more


def _words(column: str, words: object) -> tuple[str, ...]:
    listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else [words]
    if not all(isinstance(word, str) for word in listed):
        raise UsageError(f'The synonyms of "{column}" must be a word or a list of words.')
    return tuple(map(str, sorted(listed, key=str) if isinstance(words, Set) else listed))


def _assemble(read: Callable[[], Sheet], options: Options) -> tuple[list[Column], list[str]]:
    try:
        return assemble(read(), options)
    except NotATableError as error:
        raise UsageError(f"Cannot make a table of this data: {error}.") from None
