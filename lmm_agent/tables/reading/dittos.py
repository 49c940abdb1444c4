"""Ditto marks: cells that stand for the one above, and that a CSV parser takes for quotes."""

from __future__ import annotations

import re

import numpy as np

from lmm_agent.language import wordlists
from lmm_agent.tables.reading.cells import Cells
from lmm_agent.tables.reading.headers import mentions
from lmm_agent.tables.reading.heading import is_value
from lmm_agent.tables.texts import among


def quote_marks(text: str, separator: str) -> str | None:
    """Delimited text with each quote that is a whole cell escaped, or None if it has none."""
    if '"' not in text:
        return None
    edge = re.escape(separator)
    alone = rf"(?= *(?:[{edge}\r\n]|\Z))"
    if not re.search(rf'"(?<![^{edge}\r\n ]"){alone}', text):
        return None
    cell = re.compile(rf'(?<![^{edge}\r\n]) *+"(?:({alone})|[^"]*+(?:""[^"]*+)*+")')
    escaped = cell.sub(lambda found: found[0] if found[1] is None else '""""', text)
    return None if escaped == text else escaped


def fill_dittos(name: str, cells: Cells) -> tuple[Cells, int]:
    """The column with each mark replaced by the cell above it, and how many there were."""
    spellings = wordlists.table("cells")["dittos"]
    found = among(cells.distinct, [*spellings["marks"], *spellings["words"]])
    if not found or mentions(name, "symbols"):  # there, " is inches
        return cells, 0
    cells = cells.exact()
    is_mark = np.logical_or.reduce([cells.holds(mark) for mark in found])
    rows = np.arange(len(cells))
    above = np.maximum.accumulate(np.where(is_mark, 0, rows))
    if is_mark[0]:
        return cells, 0
    is_a_name = is_mark.sum() == 1 and not found.isdisjoint(spellings["words"])
    if is_a_name and not is_value(cells.plain(above[is_mark])[0]):
        return cells, 0
    return cells.take(above), int(is_mark.sum())
