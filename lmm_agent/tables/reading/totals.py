"""Rows that sum up other rows, and would be counted twice.

A label is not enough, for Total is also an oil company. The figures have to bear it out.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language import wordlists
from lmm_agent.tables.column import Column, Kind

_ROUNDING = 0.002  # figures that were each rounded miss their total by a little
_MOST_LABELS = 10_000  # in a column of so many different texts, only the ends are looked at
_FEWEST_UNLABELLED = 3


@np.errstate(over="ignore", invalid="ignore")  # a sum that overflows agrees with nothing
def find_totals(columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    """The rows that are totals or averages, and those that are only called "Total"."""
    figures = [f for c in columns if _is_figures(f := c.view or c)]
    texts = [column for column in columns if column.kind is Kind.TEXT]
    if not figures or not texts or len(figures[0]) < 3:
        return [], []
    labels = {row: label for column in texts[::-1] for row, label in _labels(column).items()}
    last = len(figures[0]) - 1
    if last >= _FEWEST_UNLABELLED and not any(text.present[last] for text in texts):
        labels[last] = ""
    # "Team Total" among a row's other names is one of them.
    labels = {
        row: label
        for row, label in labels.items()
        if row == last or _is_bare(label) or _has_one_text(columns, row)
    }
    if not labels:
        return [], []
    ledger = _Ledger(figures, sorted(labels))
    rows_by_label: dict[str, list[int]] = {}
    for row, label in labels.items():
        rows_by_label.setdefault(label, []).append(row)
    totals: list[int] = []
    doubtful: list[int] = []
    for label, rows in rows_by_label.items():
        borne_out = {row for row in rows if _is_total(ledger, row, label, is_last=row == last)}
        # Among many rows with one label, such as total eclipses, a few add up by chance.
        if 2 * len(borne_out) >= len(rows):
            totals += borne_out
            rows = [row for row in rows if row not in borne_out]
        if _is_bare(label):
            doubtful += rows
    return sorted(totals), sorted(doubtful)


def _is_total(ledger: _Ledger, row: int, label: str, *, is_last: bool) -> bool:
    """The less the label says, the more of the figures have to agree."""
    if label in wordlists.table("cells")["rows"]["averages"]:
        return ledger.share_of_means(row) > 0.5
    share = ledger.share_of_sums(row)
    # A row that equals its neighbour may be the subtotal of a group of one, if there are others.
    if not share and ledger.has_sums and ledger.share_of_sums(row, fewest=1) == 1:
        return True
    if _is_bare(label):
        return share > 0 or (is_last and ledger.tops_all(row))
    if not label:
        return share == 1
    return share > 0.5 or (is_last and share > 0)


def _has_one_text(columns: Sequence[Column], row: int) -> bool:
    texts = (column for column in columns if column.kind is Kind.TEXT and column.view is None)
    return len({column.plain([row])[0] for column in texts} - {None}) == 1


def _is_bare(label: str) -> bool:
    return label.removeprefix("grand ") in wordlists.table("cells")["rows"]["totals"]


def _is_figures(column: Column) -> bool:
    """Not a running number, in which the third is always the sum of the two before."""
    if not column.kind.is_numeric:
        return False
    return not (
        column.present[:4].all() and column.values[:4].tolist() == [1, 2, 3, 4][: len(column)]
    )


def _labels(column: Column) -> dict[int, str]:
    """The rows whose cell in this column reads like the label of a total."""
    codes: Sequence[int] = range(len(column.labels))
    if len(codes) > _MOST_LABELS:
        codes = [code for code in column.values[[0, -3, -2, -1]].tolist() if code >= 0]
    found = {code: column.labels[code].lower().strip(" :*.=") for code in codes}
    found = {code: label for code, label in found.items() if _label_pattern().fullmatch(label)}
    rows = np.flatnonzero(np.isin(column.values, list(found))).tolist() if found else []
    return {row: found[int(column.values[row])] for row in rows}


@cache
def _label_pattern() -> re.Pattern[str]:
    words = wordlists.table("cells")["rows"]
    total, whole = "|".join(words["totals"]), "|".join(words["wholes"] + words["averages"])
    return re.compile(rf"(?:{total})\b.{{0,40}}|.{{0,40}}\b(?:{total})|{whole}")


class _Ledger:
    """Running sums of the figures, without the rows under suspicion."""

    def __init__(self, figures: list[Column], suspects: list[int]) -> None:
        self._values = np.stack([np.where(f.present, f.values, np.nan) for f in figures], axis=1)
        self._plain = self._values.copy()
        self._plain[suspects] = np.nan
        padding = ((1, 0), (0, 0))
        self._sums = np.pad(np.nancumsum(self._plain, axis=0), padding)
        self._counts = np.pad(np.cumsum(~np.isnan(self._plain), axis=0), padding)
        self._bounds = np.array([-1, *suspects, len(self._values)])
        self.has_sums = any(self.share_of_sums(row) > 0.5 for row in suspects)

    def share_of_sums(self, row: int, *, fewest: int = 2) -> float:
        """How many of its figures add up the block above it, the block below it, or all."""
        at = int(np.searchsorted(self._bounds, row))
        blocks = (self._bounds[at - 1] + 1, row), (row, self._bounds[at + 1]), (0, row), (0, -1)
        own = self._values[row]
        shares = [0.0]
        for start, end in blocks:
            sums, counts = (a[end] - a[start] for a in (self._sums, self._counts))
            agrees = _close(own, sums)
            share = self._share(row, agrees)
            if (agrees & (own != 0) & (counts >= fewest)).any():
                shares.append(share)
        return max(shares)

    def share_of_means(self, row: int) -> float:
        own, means = self._values[row], self._sums[-1] / np.maximum(self._counts[-1], 1)
        rounded = (own == np.round(means, 1)) | (own == np.round(means, 2))
        return self._share(row, _close(own, means) | rounded)

    def tops_all(self, row: int) -> bool:
        """Whether it is about the size of a total, as one is that was not kept up to date."""
        own, sums = self._values[row], self._sums[-1]
        largest = np.fmax.reduce(self._plain, axis=0)
        return self._share(row, (own > largest) & (own > sums / 2)) > 0.5

    def _share(self, row: int, flags: NDArray[np.bool_]) -> float:
        return int(flags.sum()) / max(int((~np.isnan(self._values[row])).sum()), 1)


def _close(stated: NDArray[np.float64], computed: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.abs(stated - computed) <= _ROUNDING * np.abs(stated)
