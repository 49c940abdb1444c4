"""What a sheet shows beyond the values of its cells, and what a number format says of a number."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache

from lmm_agent.language import wordlists

Place = tuple[int, int]
"""A row and a column, from 0."""

_BUILT_IN_CURRENCIES = (5, 6, 7, 8, 42, 44)
_SIDE = re.compile(r"(?<![a-z$])[cd]r(?![a-z])", re.IGNORECASE)
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|[_*].|\[\$(?P<sign>[^]-]*)(?:-(?P<locale>[^]]*))?\]'
    r"|\[[^]]*\]|(?P<digits>(?i:general)|[0#?][0#?,.]*(?:[eE][-+]0+)?)|(?P<other>.)"
)


@dataclass(frozen=True, slots=True)
class Formatting:
    """``units`` are those that number formats show. ``errors`` has "" for a formula never run.

    ``durations`` are the cells that calamine gives as times of day, or as text.
    """

    units: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    errors: dict[Place, str] = field(default_factory=dict)
    counts_from_1904: bool = False
    durations: dict[Place, timedelta] = field(default_factory=dict)


def unit_by_number(number: int, codes: Mapping[int, str]) -> str:
    """As ``unit_of``, for a format that is one of a workbook's ``codes`` or is built in."""
    # A built-in format shows the currency of whoever opens the file. The standard writes "$".
    return unit_of(codes.get(number, "$0" if number in _BUILT_IN_CURRENCIES else ""))


@lru_cache(maxsize=1024)
def unit_of(code: str) -> str:
    """What a number format writes beside the number: a currency or unit, "DR", both, or ""."""
    sides = [side.upper() for side in _SIDE.findall(code.replace("\\", ""))]
    unit = _unit(code)
    if not sides:
        return unit
    # Where each sign has a side of its own, the value's sign already tells them apart.
    is_fixed = len(sides) == code.count(";") + 1 and len(set(sides)) == 1
    return f"{'' if unit.upper() in sides else unit} {sides[0] * is_fixed}".strip()


def _unit(code: str) -> str:
    literals, is_scaled = [""], False
    for token in _TOKEN.finditer(code):
        if token["sign"]:
            return _currency(token["sign"], token["locale"] or "")
        if token["other"] == ";":
            break
        if token["digits"]:
            literals.append("")
            is_scaled = token["digits"].endswith(",")  # the "M" after 0.0,, is not the value's
        literals[-1] += token["quoted"] or token["escaped"] or token["other"] or ""
    words = wordlists.table("cells")["numbers"]
    texts = [literal.strip(" ()+-.") for literal in literals]
    for text in texts if len(texts) > 1 else ():
        if signs := [c for c in text if unicodedata.category(c) == "Sc"]:
            return _currency(text[: text.index(signs[0]) + 1], "")
        if text in words["currencies"]:
            return text
    after = texts[-1] if len(texts) > 1 and not is_scaled else ""
    if after.isalpha() and after not in words["ordinal_endings"]:
        return after
    return texts[0] if len(texts) > 1 and texts[0] in words["currency_words"] else ""


def _currency(sign: str, locale: str) -> str:
    sign = unicodedata.normalize("NFKC", sign).strip(" .")
    key = f"{sign} {locale.upper()[-4:].zfill(4)}"
    return str(wordlists.table("cells")["currency_locales"].get(key, sign))
