"""``Cells``: a column as it was written. Each distinct cell is held, and later typed, once."""

from __future__ import annotations

import json
import math
import sys
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from itertools import compress, count, zip_longest
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language import wordlists
from lmm_agent.tables.column import Column, Kind, Rows
from lmm_agent.tables.texts import BLOCK_ROWS, Texts


@dataclass(frozen=True, slots=True)
class FormattedNumber:
    """A number, and the currency or unit that its cell's format shows."""

    value: float
    unit: str


Written = str | int | float | date | timedelta | Decimal | FormattedNumber
"""A cell before typing. An empty one is "", and truth values are text.

A ``Decimal`` has more digits than a float holds.
"""

EXACT_IN_A_FLOAT = 2**53
FLOAT_DIGITS = 15

_FIRST_ROWS = 100  # which nearly always show that a column is not whole
_DAY = 86_400 * 10**6
_INVISIBLE = {0xA0: " ", 0x202F: " ", 0x2009: " ", 0x200B: None, 0xFEFF: None, 0: None}


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """Row ``i`` holds ``distinct[codes[i]]``.

    An entry may occur twice, which only costs time. ``is_set`` vouches for texts that do not.
    """

    codes: NDArray[np.int32]
    distinct: Sequence[Any]
    is_set: bool = False

    @classmethod
    def of(cls, values: Sequence[Any]) -> Cells:
        """From any Python values."""
        if not (are_texts := {*map(type, values)} <= {str}):
            values = [written(value) for value in values]
        codes, distinct = encode(values)
        tidied = tidy(distinct)
        return cls(codes, tidied, is_set=are_texts and tidied == distinct)

    @property
    def present(self) -> NDArray[np.bool_]:
        return ~self.holds("")

    def holds(self, cell: Written) -> NDArray[np.bool_]:
        """For each row, whether it holds this."""
        if cell not in self.distinct:
            return np.zeros(len(self), dtype=bool)
        if self.is_set:
            return np.equal(self.codes, self.distinct.index(cell))
        return look_up(np.array([other == cell for other in self.distinct], dtype=bool), self.codes)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Rows) -> Cells:
        """These rows. A cell that none of them holds is forgotten."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.distinct)) > 0
        if used.all():
            return Cells(codes, self.distinct, self.is_set)
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        return Cells(renumbered[codes], only(self.distinct, used), self.is_set)

    def plain(self, rows: Rows) -> list[Any]:
        return [self.distinct[code] for code in self.codes[rows].tolist()]

    def exact(self) -> Cells:
        """With an entry for each different cell, which ``Patterned`` cells do not have."""
        return self

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """A value for each row, from one for each entry."""
        return look_up(values, self.codes)

    def column(self, values: NDArray[Any], typed: Callable[[NDArray[Any]], Column]) -> Column:
        """``typed(self.spread(values))``, but each different value is looked at once."""
        return spread_column(typed(values), self.codes)


Raw = Cells | Column
"""A reader gives a ``Column`` where its format has already settled the kind."""


def encode(values: Sequence[Any]) -> tuple[NDArray[np.int32], list[Any]]:
    """A code for each value, and the distinct values in order of appearance."""
    first: dict[Any, int] = {}
    firsts = np.fromiter(map(first.setdefault, values, count()), np.int32, len(values))
    ranks = np.cumsum(firsts == np.arange(len(values)), dtype=np.int32) - 1
    return ranks[firsts], list(first)


def look_up(values: NDArray[Any], codes: NDArray[np.int32]) -> NDArray[Any]:
    """``values.take(codes)``, without the copy of all the codes that numpy would make."""
    if values.dtype == bool and values.all():
        return np.ones(len(codes), dtype=bool)
    found = np.empty(len(codes), values.dtype)
    for at in range(0, len(codes), BLOCK_ROWS):
        values.take(codes[at : at + BLOCK_ROWS], out=found[at : at + BLOCK_ROWS], mode="clip")
    return found


def spread_column(column: Column, codes: NDArray[np.int32]) -> Column:
    values, present = look_up(column.values, codes), look_up(column.present, codes)
    return Column(column.name, column.kind, values, present)


def only(distinct: Sequence[Any], is_kept: NDArray[np.bool_]) -> Sequence[Any]:
    if isinstance(distinct, Texts) and is_kept.mean() > 0.9:
        return distinct.spliced(dict.fromkeys(np.flatnonzero(~is_kept).tolist()))
    return list(compress(distinct, is_kept.tolist()))


def transpose(rows: Sequence[Sequence[Any]], width: int) -> list[Raw]:
    """The columns of these rows, at least ``width`` of them. Short rows are filled out."""
    columns: list[Raw] = [Cells.of(values) for values in zip_longest(*rows, fillvalue="")]
    return columns + [Cells.of([""] * len(rows)) for _ in range(width - len(columns))]


def from_array(values: NDArray[Any], present: NDArray[np.bool_]) -> Raw:
    """From a numpy array of any type."""
    family = values.dtype.kind
    if family == "b":
        return Column("", Kind.BOOLEAN, values & present, present)
    if family == "i" or (family == "u" and values.max(initial=0) < 2**63):
        return Column("", Kind.INTEGER, np.where(present, values, 0).astype(np.int64), present)
    if family == "f" and not np.isinf(values[present]).any():
        # By way of its digits, or a 32-bit 0.1 would become 0.10000000149.
        wide = values if values.itemsize == 8 else values.astype(str).astype(np.float64)
        return number_column(np.where(present, wide, np.nan))
    if family == "M":
        return time_column(np.where(present, values.astype("M8[us]"), np.datetime64("NaT", "us")))
    cells = values.astype("m8[us]" if family == "m" else object).astype(object)
    cells[~present] = ""
    return Cells.of(cells.tolist())


def from_decimals(texts: NDArray[Any], present: NDArray[np.bool_]) -> Raw:
    """From the digits of exact numbers, some of which may be too many for a float."""
    digits = np.where(present, texts, "nan").tolist()
    if all(len(text.rstrip("0") if "." in text else text) <= FLOAT_DIGITS for text in digits):
        return number_column(np.array(digits, dtype=np.float64))
    codes, distinct = encode(digits)
    return Cells(codes, [written(Decimal(text)) for text in distinct])


def number_column(values: NDArray[np.float64]) -> Column:
    """Integers if all are whole, so that 12.0 and 12 give the same table. NaN is empty."""
    present = ~np.isnan(values)
    values = np.where(present, values, 0.0)
    parts = values[:_FIRST_ROWS], values
    are_whole = all((part == np.trunc(part)).all() for part in parts)
    if are_whole and np.abs(values).max(initial=0) <= EXACT_IN_A_FLOAT:
        return Column("", Kind.INTEGER, values.astype(np.int64), present)
    return Column("", Kind.NUMBER, values, present)


def time_column(values: NDArray[np.datetime64]) -> Column:
    """Dates if all fall at midnight. NaT is empty."""
    present = ~np.isnat(values)
    values = np.where(present, values, np.datetime64(0, "us"))
    ticks = values.astype("M8[us]", copy=False).view(np.int64)
    if not (ticks[:_FIRST_ROWS] % _DAY).any() and ((days := ticks // _DAY) * _DAY == ticks).all():
        return Column("", Kind.DATE, days.view("M8[D]"), present)
    return Column("", Kind.DATETIME, values, present)


def written(value: Any) -> Written:
    """Any value as one of the few types that the typing layer knows."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, np.generic):
        family = value.dtype.kind
        value = (value.astype(f"{family}8[us]") if family in "mM" else value).item()
    if value is None or type(value).__name__ in {"NAType", "NaTType"}:  # pandas' own
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Decimal) and value.is_finite():
        return _exactly(value)
    if isinstance(value, Real | Decimal):
        number = float(value)
        return "" if math.isnan(number) else number if math.isfinite(number) else str(number)
    if isinstance(value, datetime):
        # Moments in different zones can be equal, and would then share one code.
        return value.isoformat() if value.tzinfo else datetime.combine(value.date(), value.time())
    return value if isinstance(value, date | timedelta | FormattedNumber) else _as_text(value)


def _exactly(value: Decimal) -> int | float | Decimal | str:
    if abs(value.adjusted()) > sys.float_info.max_10_exp:
        return str(value)
    if value == value.to_integral_value():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else value


def _as_text(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple) and not any(isinstance(v, list | Mapping) for v in value):
        return ", ".join(text_of(written(item)) for item in value)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def text_of(cell: Written) -> str:
    """A cell as text. A workbook holds 7 as 7.0, and shows it as 7."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= EXACT_IN_A_FLOAT:
        return str(int(cell))
    if isinstance(cell, FormattedNumber):
        digits = text_of(cell.value)
        return f"{digits} {cell.unit}" if cell.unit[-1:].isalpha() else f"{cell.unit}{digits}"
    if isinstance(cell, timedelta):  # 26:00:00, and not "1 day, 2:00:00"
        hours, rest = str(abs(cell) % timedelta(1)).split(":", 1)
        return f"{'-' * (cell.days < 0)}{24 * abs(cell).days + int(hours)}:{rest}"
    return f"{cell:f}".rstrip("0") if isinstance(cell, Decimal) else str(cell)


def tidy(cells: list[Any]) -> list[Any]:
    """Without padding or invisible characters, and with one way of writing each accent."""
    try:
        joined = "".join(cells)
    except TypeError:
        return [_tidy_text(cell) if isinstance(cell, str) else cell for cell in cells]
    is_plain = not any(map(joined.__contains__, map(chr, _INVISIBLE)))
    if (
        is_plain
        and not ('"' in joined and '="' in joined)
        and unicodedata.is_normalized("NFC", joined)
    ):
        return list(map(str.strip, cells))
    return list(map(_tidy_text, cells))


def _tidy_text(text: str) -> str:
    if not text.isprintable():
        text = text.translate(_INVISIBLE)
    if text.startswith('="') and text.endswith('"'):  # how exports keep Excel off leading zeros
        text = text[2:-1]
    return unicodedata.normalize("NFC", text).strip()


def means_empty(cell: Written) -> bool:
    """Whether a cell that stands among numbers or dates holds nothing."""
    if not isinstance(cell, str):
        return False
    return not cell or cell in markers("anywhere") or cell.lower() in markers("among_values")


@cache
def markers(group: str) -> frozenset[str]:
    """Ways of writing that a cell is empty."""
    return frozenset(wordlists.table("cells")["empty"][group])
