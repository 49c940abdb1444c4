"""The numbers of list items and clauses, in the styles that Word names."""

from __future__ import annotations

from roman_numerals import RomanNumeral

_MAX_ROMAN = 3999
_MAX_LETTERS = 780
"""After "z" come "aa" and "bb". Word starts again after thirty of a letter."""


def numeral(number: int, style: str) -> str:
    """``number`` in letters, roman numerals or as an ordinal; in any other style, its digits."""
    if style.endswith("Letter") and number > 0:
        repeats, letter = divmod((number - 1) % _MAX_LETTERS, 26)
        text = chr(ord("a") + letter) * (repeats + 1)
    elif style.endswith("Roman") and 0 < number <= _MAX_ROMAN:
        text = RomanNumeral(number).to_lowercase()
    elif style == "ordinal":
        endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
        text = f"{number}{endings.get(number % 10, 'th')}"
    else:
        text = f"{number:02}" if style == "decimalZero" else str(number)
    return text.upper() if style.startswith("upper") else text
