"""Many different numbers or moments, read at the cost of a few.

Cells that differ only in digits that cannot change how they are read form a class, and the first
of each is its witness. The typing layer reads the witnesses. Every other row then follows from its
own digits: $1,250.75 stands to its witness $3,100.00 as 125075 does to 310000.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmm_agent.tables.column import Column, Rows
from lmm_agent.tables.reading.cells import Cells, look_up, means_empty, spread_column, tidy
from lmm_agent.tables.reading.digits import number_at, over_power_of_ten
from lmm_agent.tables.reading.durations import read_duration
from lmm_agent.tables.reading.factorizing import factorize, sampling
from lmm_agent.tables.reading.fields import Fields
from lmm_agent.tables.reading.heading import is_value
from lmm_agent.tables.reading.identifiers import MOST_VERSIONS, names_identifiers
from lmm_agent.tables.reading.numerals import ROUNDED_FROM, read_numeral
from lmm_agent.tables.reading.threads import THREAD_ROWS, in_threads
from lmm_agent.tables.reading.timestamps import clock_in, read_timestamp
from lmm_agent.tables.texts import Grid

FEWEST_DISTINCT = MOST_VERSIONS + 100
"""With fewer different cells, each is read on its own."""

_FEWEST_OF_A_SHAPE = 8
_PROBED = 30
_MOST_DIGITS = 19  # that 64 bits always hold
_MOST_DECIMALS = 22  # the last power of ten that a float holds
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_MOST_DECIMALS + 1)])
_DAY = 86_400 * 10**6  # in microseconds
_FOUR_YEARS = 1461 * _DAY  # between 1901 and 2099
_YEAR_FIRST = re.compile(rb"0000\D0{1,2}\D0{1,2}")
_NUMBER = re.compile(rb"[^0]*(0(?:[0.,' ]*0)?)(?:[eE]([-+]?)(00?))?[^0]*")
_CLOCK = re.compile(rb"-?0{1,6}(?::00){1,2}")
_PARTS = ("hour", "minute", "second", "fraction")


class _Digits(NamedTuple):
    """For cells of one shape: their ``figures``, ``classes``, and which of them ``follow`` one."""

    figures: NDArray[Any]
    classes: NDArray[Any]
    follow: NDArray[np.bool_]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Patterned(Cells):
    """``distinct`` has the witnesses, and the cells that follow none.

    ``figures`` has each row's digits as one number, or a moment's microseconds within its class.
    ``bases`` has that of each witness. Both are 0 for a cell that follows none. Where many rows
    are alike, ``figures`` and ``classes`` have each different cell once, and ``places`` says which.
    """

    fields: Fields
    figures: NDArray[np.uint64]
    classes: NDArray[np.int32]
    places: NDArray[np.int32] | None
    bases: NDArray[np.uint64]
    are_moments: bool

    def take(self, rows: Rows) -> Patterned:
        used = np.bincount(self.codes[rows], minlength=len(self.distinct)) > 0
        cells = Cells.take(self, rows)
        return replace(
            self,
            codes=cells.codes,
            distinct=cells.distinct,
            fields=self.fields.take(rows),
            figures=self.figures[rows if self.places is None else self.places[rows]],
            classes=cells.codes,
            places=None,
            bases=self.bases[used],
        )

    def plain(self, rows: Rows) -> list[Any]:
        return tidy(self.fields.take(rows).texts())

    def exact(self) -> Cells:
        return self.fields.cells()

    def spread(self, values: NDArray[Any]) -> Any:
        found = self._followed(values)
        return found if self.places is None else look_up(found, self.places)

    def column(self, values: NDArray[Any], typed: Callable[[NDArray[Any]], Column]) -> Column:
        column = typed(self._followed(values))
        return column if self.places is None else spread_column(column, self.places)

    def _followed(self, values: NDArray[Any]) -> Any:
        kind, follows = values.dtype.kind, self.bases > 0
        if self.are_moments and kind == "M":
            origins = values - self.bases.view("m8[us]")
            return origins.take(self.classes) + self.figures.view("m8[us]")
        if self.are_moments or kind not in "if":
            return values.take(self.classes)
        figures, bases = np.maximum(self.figures, 1), np.maximum(self.bases, 1)
        if kind == "i":
            multiples = (values // bases.view(np.int64)).take(self.classes)
            return multiples * figures.view(np.int64)
        ratios = values / bases
        is_fraction = follows & (np.abs(ratios) < 0.5) & (ratios != 0)
        powers = np.rint(-np.log10(np.abs(ratios), where=is_fraction, out=np.zeros(len(ratios))))
        factors = np.where(is_fraction, np.sign(ratios), np.where(follows, np.rint(ratios), values))
        divisors = _POWERS_OF_TEN.take(powers.astype(np.intp)).take(self.classes)
        quotients = over_power_of_ten(figures, divisors)
        quotients *= factors.take(self.classes)
        return quotients


def read_columns(columns: Iterator[Fields], names: Iterable[str]) -> Iterator[Cells]:
    """The cells of the columns with these names: ``Patterned``, where that saves time."""
    jobs = list(zip(columns, chain(names, repeat("")), strict=False))
    first = jobs[0][0]
    if len(first) < THREAD_ROWS:
        return starmap(_read, jobs)
    return in_threads(_read, jobs, len(first.data))


def _read(fields: Fields, name: str) -> Cells:
    if (grid := fields.grid()) is None:
        return fields.cells()
    # Cells that are in order repeat only their neighbours, which an evenly spaced sample misses.
    spaced = np.ascontiguousarray(grid[sampling(len(grid))])
    is_varied = all(map(_is_varied, (spaced, grid[: len(spaced)])))
    if is_varied and (read := _reader(fields, name)):
        return _patterned(fields, grid, None, read, name)
    codes, firsts = factorize(grid)
    if len(firsts) > FEWEST_DISTINCT and (read := _reader(fields, name)):
        return _patterned(fields, grid.take(firsts, axis=0), (codes, firsts), read, name)
    return fields.cells(grid, (codes, firsts))


def _is_varied(sample: Grid) -> bool:
    return len(factorize(sample)[1]) > max(0.97 * len(sample), FEWEST_DISTINCT)


_Reader = Callable[[bytes, Grid, str], _Digits | None]


def _reader(fields: Fields, name: str) -> _Reader | None:
    """The reader of digits that suits most cells."""
    if name and is_value(name):  # a repeat of this header could not be told from its class
        return None
    cells = tidy(fields.take(slice(None, None, len(fields) // _PROBED + 1)).texts())
    cells = [cell for cell in cells if not means_empty(cell)]
    tests: dict[_Reader, Callable[[str], object]] = {
        _number: read_numeral,
        _moment: read_timestamp,
        _duration: lambda cell: read_duration(cell, name),
    }
    hits = ((read, sum(map(bool, map(test, cells)))) for read, test in tests.items())
    return next((read for read, count in hits if 2 * count > len(cells) or not cells), None)


def _patterned(
    fields: Fields,
    grid: Grid,
    encoded: tuple[NDArray[np.int32], NDArray[np.intp]] | None,
    read: _Reader,
    name: str,
) -> Patterned:
    """``grid`` has every row, or else the first rows of ``encoded``."""
    figures, keys = _classes(grid, read, name)
    classes, firsts = factorize(keys)
    places, rows = (None, firsts) if encoded is None else (encoded[0], encoded[1][firsts])
    return Patterned(
        classes if places is None else look_up(classes, places),
        tidy(fields.take(rows).texts()),
        fields=fields,
        figures=figures,
        classes=classes,
        places=places,
        bases=figures[firsts],
        are_moments=read is _moment,
    )


def _classes(grid: Grid, read: _Reader, name: str) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Each cell's figure, and a key that it shares with its class."""
    shapes = grid - ord("0")
    shapes *= shapes < 10
    np.subtract(grid, shapes, out=shapes)  # every digit is now 0
    codes, firsts = factorize(shapes)
    counts = np.bincount(codes)
    order = np.argsort(codes.astype(np.min_scalar_type(len(firsts))), kind="stable")
    figures, keys = np.zeros(len(grid), np.uint64), np.zeros(len(grid), np.int64)
    ends = np.cumsum(counts)
    for code in np.flatnonzero(counts >= _FEWEST_OF_A_SHAPE).tolist():
        shape = shapes[firsts[code]].tobytes().rstrip(b"\0")
        rows = order[ends[code] - counts[code] : ends[code]]
        cells = grid if len(rows) == len(grid) else grid.take(rows, axis=0)
        if b"0" in shape and (digits := read(shape, cells, name)):
            figures[rows] = digits.figures * digits.follow
            keys[rows] = (digits.classes * len(firsts) + (code + 1)) * digits.follow
    if len(alone := np.flatnonzero(keys == 0)):
        keys[alone] = -1 - factorize(grid.take(alone, axis=0))[0]
    return figures, keys.view(np.uint64)[:, None]


def _number(shape: bytes, cells: Grid, name: str) -> _Digits | None:
    """A class has one exponent, and either a leading zero or none."""
    if not (found := _NUMBER.fullmatch(shape)) or (names_identifiers(name) and shape.strip(b"0")):
        return None
    places = _places(shape, *found.span(1))
    probe = _text(shape[: places[0]] + b"1" + shape[places[0] + 1 :])
    numeral = read_numeral(probe)
    if numeral is None or (not shape.isdigit() and _has_fraction_of_time(probe, name)):
        return None
    readings = [abs(value) for value in numeral[:2] if isinstance(value, int | float)]
    sizes = [math.log10(value) for value in readings]
    if any(abs(size - round(size)) > 1e-9 for size in sizes):  # "2 dozen"
        return None
    exponents = number_at(cells, _places(shape, *found.span(3))).view(np.int64)
    shift = -exponents if found[2] == b"-" else exponents
    figures = number_at(cells, places[-_MOST_DIGITS:])
    follow = (figures > 0) & (cells[:, places[:-_MOST_DIGITS]] == ord("0")).all(axis=1)
    limit = 2**53 if shape.strip(b"0") else 10**18
    for value, size in zip(readings, map(round, sizes), strict=True):
        follow &= (
            shift < round(math.log10(limit if isinstance(value, int) else ROUNDED_FROM)) - size
        )
        follow &= shift >= len(places) - 1 - size - _MOST_DECIMALS
    return _Digits(figures, 2 * exponents + (cells[:, places[0]] == ord("0")), follow)


def _has_fraction_of_time(probe: str, name: str) -> bool:
    """In seconds, 1.1 h is rounded twice, and so is no multiple of its witness."""
    return "." in probe and read_duration(probe, name) is not None


def _duration(shape: bytes, cells: Grid, name: str) -> _Digits | None:
    if not _CLOCK.fullmatch(shape) or read_duration(_text(shape), name) is None:
        return None
    first, *rest = (number_at(cells, range(*run.span())) for run in re.finditer(b"0+", shape))
    follow = np.logical_and.reduce([part < 60 for part in rest])
    for part in rest:
        first = first * 60 + part
    return _Digits(first, np.zeros(len(cells), np.int64), follow & (first > 0))


def _moment(shape: bytes, cells: Grid, name: str) -> _Digits | None:
    """A class has one zone, and one month in the four years after which the calendar repeats.

    Its days are those that every month has, and that cannot be taken for the month.
    """
    if not shape.isascii() or read_timestamp(_text(shape.replace(b"0", b"1"))) is None:
        return None
    clock = clock_in(shape.decode().rstrip())
    start, end = (clock.start("hour"), max(map(clock.end, _PARTS))) if clock else (len(shape),) * 2
    figures, follow = np.zeros(len(cells), np.uint64), np.ones(len(cells), dtype=bool)
    if clock:
        figures, follow = _time_of_day(clock, cells)
    classes = number_at(cells, _places(shape, end, len(shape)))
    if b"0000" not in shape[:start]:
        days = number_at(cells, _places(shape, 0, start))
        return _Digits(figures, (classes * 10**6 + days).view(np.int64), follow)
    for run in re.finditer(b"0+", shape[:start]):
        part = number_at(cells, range(*run.span()))
        if len(run[0]) == 4:
            steps = (part - 1901) // 4 * ((part > 1900) & (part < 2100))
            figures, part = figures + steps * _FOUR_YEARS, part - 4 * steps
        else:
            first = 1 if run.end() == start and _YEAR_FIRST.fullmatch(shape[:start]) else 13
            steps = (part - first) * ((part > first) & (part <= 28))
            figures, part = figures + steps * _DAY, part - steps
        classes = classes * 10 ** len(run[0]) + part
    return _Digits(figures, classes.view(np.int64), follow)


def _time_of_day(clock: re.Match[str], cells: Grid) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Microseconds, apart from the twelve hours of "pm", and whether a clock can show them."""
    hour, minute, second = (number_at(cells, range(*clock.span(part))) for part in _PARTS[:3])
    is_real = (hour <= (12 if clock["half"] else 23)) & (minute < 60) & (second < 60)
    if clock["half"]:
        hour %= 12
    figures = ((hour * 60 + minute) * 60 + second) * 10**6
    if fraction := range(*clock.span("fraction"))[:6]:
        figures += number_at(cells, fraction) * 10 ** (6 - len(fraction))
    return figures, is_real


def _places(shape: bytes, start: int, end: int) -> list[int]:
    return [place for place in range(start, end) if shape[place] == ord("0")]


def _text(cell: bytes) -> str:
    return str(tidy([cell.decode(errors="replace")])[0])
