"""Cells that look like numbers, and would lose what tells them apart: 1.10 beside 1.1, or 1E5."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lmm_agent.tables.reading.cells import Written
from lmm_agent.tables.reading.headers import denotes, mentions

MOST_VERSIONS = 500
"""A column with more different cells is taken for versions only if its name says so."""

_VERSION = re.compile(r"\d+(?:\.(?:0|[1-9]\d*))?")
_ENDS_IN_ZERO = re.compile(r"\d+\.\d*[1-9]0+")
_LIKE_AN_EXPONENT = re.compile(r"\d+[eE]\d+")


def names_identifiers(name: str) -> bool:
    return denotes(name, "identifiers")


def misread_identifier(name: str, cells: Sequence[Written], *, are_many: bool) -> str | None:
    """A cell that shows these distinct, filled cells to be names, and not numbers.

    ``are_many`` says that they stand for more than ``MOST_VERSIONS``.
    """
    is_named = names_identifiers(name)
    if not is_named and mentions(name, "amounts"):
        return None
    texts = [cell for cell in cells if isinstance(cell, str) and not cell.isdecimal()]
    if is_named:
        found = (t for t in texts if _ENDS_IN_ZERO.fullmatch(t) or _LIKE_AN_EXPONENT.fullmatch(t))
        return next(found, None)
    # Programs write an exponent with a sign or a point: 1E+05, 1.0E5.
    if texts and all("E" in text and text.isalnum() for text in texts):
        return next(filter(_LIKE_AN_EXPONENT.fullmatch, texts), None)
    if are_many or len(cells) > MOST_VERSIONS or not all(map(_VERSION.fullmatch, texts)):
        return None
    return next((text for text in texts if _counts_past_nine(text, texts)), None)


def _counts_past_nine(text: str, others: list[str]) -> bool:
    """Whether it is like 3.20 beside 3.2, or like 3.10 beside 3.9 and 3.11."""
    if not _ENDS_IN_ZERO.fullmatch(text):
        return False
    major, minor = text.split(".")
    neighbours = (f"{major}.{int(minor) + step}" for step in (-1, 1))
    is_padded = all(len(other.partition(".")[2]) == len(minor) for other in others)
    return not is_padded and (text.rstrip("0") in others or all(n in others for n in neighbours))
