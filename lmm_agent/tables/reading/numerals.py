"""A cell read as a number, both with a decimal point and with a decimal comma."""

from __future__ import annotations

import math
import re
import unicodedata
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.tables.reading.cells import FormattedNumber, Written

ROUNDED_FROM = 1e13
"""From this size up, a float may not hold a number to the cent."""

_LONGEST = 80
_PHONE_DIGITS = 9
_MINUSES = str.maketrans("−–‐‑’", "----'")
_DIGITS = r"(?:\d+\.(?!\d)|\d+(?:[.,']\d+| \d{3}(?!\d))*|[.,]\d+)(?:[eE][-+]?\d{1,3})?"
_FOOTNOTE = re.compile(r"(?:\s*(?:\([^()]*\)|\[[^][]*\]|[*†‡¹²³⁰⁴-⁹]))+$")
_SIDE = re.compile(r"^([cd]r)\.? | ?(?<![a-z])\(?([cd]r)\.?\)?$", re.IGNORECASE)
_LEADING_ZERO = re.compile(r"0\d")


def _notation(mark: str, grouping: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+"
    lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else thousands
    return re.compile(rf"(\d*|{thousands}|{lakhs})(?:[{mark}](\d+)|\.)?([eE].+)?")


_NOTATIONS = (_notation(".", ", '"), _notation(",", ". '"))


class Numeral(NamedTuple):
    """A number by each notation, or None by one that cannot have written it.

    It is not ``plain`` if the number is not all there is to the cell: "12 (est.)", "5 kg", "007".
    ``side`` is "credit" or "debit" for an entry of a ledger, such as "40 DR".
    """

    point: int | float | None
    comma: int | float | None
    unit: str = ""
    plain: bool = True
    side: str = ""


def read_numeral(cell: Written) -> Numeral | None:
    """The one number that a cell states, if it does."""
    if not isinstance(cell, str):
        return _typed(cell)
    if len(cell) > _LONGEST:
        return None
    if cell.isdecimal() and cell.isascii() and cell[0] != "0":  # the commonest, done quickly
        return _checked(int(cell), int(cell), "", plain=True)
    if numeral := _entry(cell) or _read(cell):
        return numeral
    bare = _FOOTNOTE.sub("", cell)
    numeral = _read(bare) if bare != cell else None
    return numeral and numeral._replace(plain=False)


def is_code(cell: Written) -> bool:
    """Whether digits would lose something as a number: a leading zero, a dialling prefix."""
    if not isinstance(cell, str):
        return False
    is_phone = cell.startswith("+") and cell[1:].replace(" ", "").isdecimal()
    return bool(_LEADING_ZERO.match(cell)) or (is_phone and len(cell) > _PHONE_DIGITS)


def _typed(cell: Written) -> Numeral | None:
    if isinstance(cell, FormattedNumber):
        unit, _, last = cell.unit.rpartition(" ")
        side = wordlists.table("cells")["ledger"].get(last.lower(), "")
        return Numeral(cell.value, cell.value, unit if side else cell.unit, side=side)
    if isinstance(cell, Decimal):
        return _checked(float(cell), float(cell), "", plain=False)
    return _checked(cell, cell, "", plain=True) if isinstance(cell, int | float) else None


def _entry(text: str) -> Numeral | None:
    if "r" not in text and "R" not in text:
        return None
    match = _SIDE.search(text)
    numeral = match and _read(text[: match.start()] + text[match.end() :])
    if not match or not numeral:
        return None
    return numeral._replace(side=wordlists.table("cells")["ledger"][(match[1] or match[2]).lower()])


def _read(text: str) -> Numeral | None:
    if not text.isascii():
        text = "".join(unicodedata.normalize("NFKC", c) if c > "\uff00" else c for c in text)
        text = text.translate(_MINUSES)
    match = _cell_pattern().fullmatch(text)
    if match is None or bool(match["open"]) != bool(match["close"]):
        return None
    signs = "".join(filter(None, match.group("open", "sign", "inner", "trailing")))
    if len(signs) > 1 or (match["before"] and match["after"]):
        return None
    unit, scale = match["before"] or match["after"] or "", 1
    if word := match["word"]:
        if (meaning := _word_after(word, unit)) is None:
            return None
        unit, scale = meaning
    factor = scale if signs in ("", "+") else -scale
    point, comma = (_value(notation, match["digits"], factor) for notation in _NOTATIONS)
    is_plain = not (word or match["hedge"] or is_code(text))
    return _checked(point, comma, unit, plain=is_plain and not _is_rounded(match["digits"], point))


def _is_rounded(digits: str, value: float | None) -> bool:
    """Whether a float loses some of the first two decimals of a number so large."""
    if not isinstance(value, float) or abs(value) < ROUNDED_FROM or "e" in digits.lower():
        return False
    return Decimal(re.sub(r"[^\d.]", "", digits)) != Decimal(repr(abs(value)))


def _word_after(word: str, currency: str) -> tuple[str, int] | None:
    """The unit and the scale of a number that this word follows."""
    words = wordlists.table("cells")["numbers"]
    scales = wordlists.table("numbers")["scales"] | (words["money_scales"] if currency else {})
    if word.lower() in scales:
        return currency, scales[word.lower()]
    if word.lower() in words["ordinal_endings"]:
        return currency, 1
    is_name = word.istitle() and len(word) > len("Hz")  # "9 June", "12 Broadway"
    return None if currency or is_name else (word, 1)


def _value(notation: re.Pattern[str], digits: str, factor: int) -> int | float | None:
    match = notation.fullmatch(digits)
    if match is None:
        return None
    whole = match[1] if match[1].isdecimal() else re.sub(r"\D", "", match[1])
    if match[2] is None and match[3] is None:
        return int(whole) * factor
    text = f"{whole}.{match[2] or 0}{match[3] or ''}"
    return float(text) * factor if abs(factor) == 1 else float(Decimal(text) * factor)


def _checked(
    point: int | float | None, comma: int | float | None, unit: str, *, plain: bool
) -> Numeral | None:
    """No numeral for what 64 bits cannot hold, such as a long account number."""
    value = comma if point is None else point
    if value is None or not abs(value) < (2**63 if isinstance(value, int) else math.inf):
        return None
    return Numeral(point, comma, unit, plain)


@cache
def _cell_pattern() -> re.Pattern[str]:
    words = wordlists.table("cells")["numbers"]
    currency, hedge = ("|".join(map(re.escape, words[key])) for key in ("currencies", "hedges"))
    return re.compile(
        rf"(?P<hedge>(?i:{hedge}) ?)?(?P<open>\()?(?P<sign>[-+])? ?"
        rf"(?:(?P<before>{currency}) *(?P<inner>[-+])?)?"
        rf"(?P<digits>{_DIGITS})(?P<trailing>-)?"
        rf"(?: ?(?P<after>%|‰|{currency}))?(?P<close>\))?"
        r"(?: ?(?P<word>(?:°|[^\W\d_])(?:[^\W\d_]|/){0,15}))?"
    )
