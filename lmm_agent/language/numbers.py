"""Reads the numbers in English text, in digits or in words, with their units."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.units import as_money, dimension_of, is_hundredth, unit_at, unit_named

_VULGAR = {"½": (1, 2), "⅓": (1, 3), "⅔": (2, 3), "¼": (1, 4), "¾": (3, 4), "⅛": (1, 8)}
_CHUNK = re.compile(
    r"""(?P<currency>[A-Z]{0,2}\$|[€£¥₹]|(?:USD|EUR|GBP|JPY|INR|CAD|AUD|CHF|CNY))(?=\s?-?\.?\d)
    | (?<![\w.])\.\d | [^\W\d]\w*(?:\.\d+)* | \w+""",
    re.VERBOSE,
)
# The bounds on digits keep every value within a float's range.
_NUMERAL = re.compile(
    r"""(?:(?<!\d,)\d{1,3}(?:,\d{3}){1,30}(?!,?\d) | \d{1,100} | (?=\.\d))
    (?:\.\d{1,100})? (?:[eE][-+]?\d\d?)?""",
    re.VERBOSE,
)
_FRACTION = re.compile(
    r"""(?:(?P<whole>\d{1,9})[ ](?=\d/\d\d?(?![\d/])))?
        (?P<over>\d{1,9})/(?P<under>[1-9]\d{0,8})(?![/\d]|\.\d)
    | (?P<before>\d{1,9})?[ ]?(?P<vulgar>[½⅓⅔¼¾⅛])""",
    re.VERBOSE,
)
_POWER = re.compile(
    r"""(?:(?P<factor>\d{1,9}(?:\.\d{1,30})?)[ ]?[x×][ ]?(?=10))?
    (?P<base>10|2(?!\^))(?P<exponent>⁻?[⁰¹²³⁴-⁹]{1,2}|\^-?\d\d?)(?!\w|\.\d|\^)""",
    re.VERBOSE,
)
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", "^")
_MONEY_SUFFIX = re.compile(r"[ \u00a0]?([A-Za-z]{1,5})(?![\w'’-])")
_PENCE = re.compile(r"(\d\d?)p\b")
_OF_A = re.compile(r"(?: of)? an?(?= )", re.IGNORECASE)
_BEFORE_COINS = (" ", " and ")
_VERSION = re.compile(r"\d+(?:\.\d+){2,}\w*")
_LETTERS = re.compile(r"\w*")
_NEXT_WORD = re.compile(r"(?:\s+|-)([A-Za-z]+)\b")
_SIGN = re.compile(r"(?<![\w)%-])[-−+]$")
_WORD_BEFORE = re.compile(r"\b([A-Za-z]+) $")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")

_Exact = int | Fraction


@dataclass(frozen=True, slots=True)
class Number:
    """``text[start:end]`` is the number with its sign, and any currency sign before it.

    ``unit`` is a canonical name from ``vocab/units.toml``, or "". ``unit_end`` is where a unit
    after the number ends, and otherwise equals ``end``, as it does where the number goes on after
    its unit: "an hour and a quarter", "7 dollars 25 cents". "15%" has the value 15. The value is
    an ``int`` if it is whole and was not written like "2.0".
    """

    start: int
    end: int
    value: int | float
    is_ordinal: bool
    unit: str
    unit_end: int


class NumberReading(NamedTuple):
    """The exact value of a number that ends at ``end``."""

    value: _Exact
    end: int
    is_ordinal: bool = False


def find_numbers(text: str) -> list[Number]:
    """The numbers in ``text``, in order. Digits inside "B12" or "3.11.2" are not numbers.

    The parts of a date or a time are, so leave out those that ``find_dates`` covers.
    """
    found: list[Number] = []
    done, starters = 0, _starters()
    for chunk in _CHUNK.finditer(text):
        word = chunk.group()
        if chunk.start() < done or (word.isalpha() and word.lower() not in starters):
            continue
        if version := _VERSION.match(text, chunk.start()):
            done = version.end()
        elif number := _number_at(text, chunk, done):
            found += _with_coins(text, found.pop(), number) if found else [number]
            # "Second" in "one second" is spent.
            done = number.unit_end
    return found


def read_numeral(text: str, start: int) -> NumberReading | None:
    """The bare numeral at ``start``, such as "1,200.5" or "1e-3", whatever follows it."""
    if not (match := _NUMERAL.match(text, start)):
        return None
    digits = match.group().replace(",", "")
    return NumberReading(int(digits) if digits.isdigit() else Fraction(digits), match.end())


def read_digits(text: str, start: int, *, is_money: bool = False) -> NumberReading | None:
    """The whole number that begins with digits at ``start``: "1 1/2", "5k", "3rd", "2 million"."""
    if not (reading := _read_fraction(text, start) or read_numeral(text, start)):
        return None
    value, end, _ = reading
    if (suffix := _MONEY_SUFFIX.match(text, end)) and (
        factor := _phrases()["money_suffixes"].get(suffix[1].lower())
    ):
        unit = _unit_after(text, suffix.end())[0]
        if is_money or dimension_of(as_money(unit)) == "currency":
            return NumberReading(value * factor, suffix.end())
    attached = text[end : _word_end(text, end)]
    if not attached:
        return _scaled(text, _and_fraction(text, reading))
    if attached.lower() in _ORDINAL_ENDINGS:
        return NumberReading(value, end + 2, is_ordinal=True)
    if factor := _phrases()["suffixes"].get(attached):
        return NumberReading(value * factor, end + len(attached))
    unit = unit_at(text, end)[0]
    return reading if unit and (not is_money or dimension_of(unit) == "currency") else None


def read_words(text: str, start: int) -> NumberReading | None:
    """The number spelt out from ``start`` on, such as "two hundred and five", if there is one."""
    end = _word_end(text, start)
    word = text[start:end].lower()
    if word in _ordinals():
        return NumberReading(_ordinals()[word], end, is_ordinal=True)
    if word == "quarter" and text.startswith(" of a", end):
        return NumberReading(Fraction(1, 4), end)
    if word == "half":
        article, after = _next_word(text, end)
        scaled = article in _phrases()["articles"] and _next_word(text, after)[0] in _scales()
        return _scaled(text, NumberReading(Fraction(1, 2), after if scaled else end))
    if word in _phrases()["articles"]:
        following, after = _next_word(text, end)
        if following in ("half", "quarter"):
            return NumberReading(Fraction(1, _phrases()["denominators"][following]), after)
        return _whole(text, 1, end) if following in _scales() else None
    if word not in _cardinals():
        return None
    return _with_fraction(text, _whole(text, _cardinals()[word], end))


def _number_at(text: str, chunk: re.Match[str], done: int) -> Number | None:
    start = at = chunk.start()
    currency = unit_named(chunk["currency"]) if chunk["currency"] else ""
    if currency:
        at = chunk.end() + text[chunk.end()].isspace()
        at += text[at] == "-"
    elif pence := _PENCE.match(text, at):
        return Number(start, pence.end(1), int(pence[1]), False, "penny", pence.end())
    before = _WORD_BEFORE.search(text, max(start - 12, 0), start)
    word_before = before[1].lower() if before else ""
    if text[at].isalpha():
        is_pronoun = chunk.group().lower() == "one" and word_before in _phrases()["before_pronoun"]
        reading = None if is_pronoun else read_words(text, at) or _read_article(text, chunk)
    else:
        reading = _read_power(text, at) or read_digits(text, at, is_money=bool(currency))
    if reading is None:
        return None

    (value, end, is_ordinal), unit, unit_end = _with_unit(text, at, reading, currency)
    if sign := _SIGN.search(text, max(start - 1, 0), start):
        start, value = start - 1, value if sign.group() == "+" else -value
    elif currency and text[at - 1] == "-":
        value = -value
    elif before and word_before in _phrases()["signs"] and not 0 < done >= before.start() - 1:
        start, value = before.start(), -value  # but "5 minus 3" is a subtraction
    is_whole = value.denominator == 1 and not (text[end - 1] == "0" and "." in text[start:end])
    return Number(start, end, int(value) if is_whole else float(value), is_ordinal, unit, unit_end)


def _with_unit(
    text: str, start: int, reading: NumberReading, currency: str
) -> tuple[NumberReading, str, int]:
    """The number, with any part that its unit comes before; the unit; and where both end."""
    value, end, is_ordinal = reading
    if is_ordinal:
        return reading, "", end
    if 0 < value < 1 and (of_a := _OF_A.match(text, end)) and _is_part(text, start, of_a):
        end = of_a.end()
    unit, unit_end = _unit_after(text, end)
    if currency and dimension_of(unit) != "currency":
        return reading, currency, reading.end
    if unit and (longer := _after_unit(text, value, unit_end)):
        return longer, unit, longer.end
    return NumberReading(value, end), unit, unit_end


def _read_article(text: str, chunk: re.Match[str]) -> NumberReading | None:
    """An article is a number only where a fraction adds to it: "a mile and a half"."""
    if chunk.group().lower() not in _phrases()["articles"]:
        return None
    unit, end = _unit_after(text, chunk.end())
    return NumberReading(1, chunk.end()) if unit and _after_unit(text, 1, end) else None


def _after_unit(text: str, value: _Exact, unit_end: int) -> NumberReading | None:
    """The number with the fraction after its unit. "2 kg and a half litre" has none."""
    longer = _and_fraction(text, NumberReading(value, unit_end))
    of_a = _OF_A.match(text, longer.end)
    has_own_unit = _unit_after(text, of_a.end() if of_a and "of" in of_a[0] else longer.end)[0]
    return longer if longer.end > unit_end and not has_own_unit else None


def _is_part(text: str, start: int, of_a: re.Match[str]) -> bool:
    """Whether it is a part of a unit, as "half a mile" is, and no rate, as "0.5 a day" is."""
    is_fraction = "of" in of_a.group() or "." not in text[start : of_a.start()]
    return is_fraction and bool(_unit_after(text, of_a.end())[0])


def _with_coins(text: str, notes: Number, coins: Number) -> list[Number]:
    """The two numbers, or the one that they make: "7 dollars and 25 cents"."""
    currency = as_money(notes.unit)
    is_change = is_hundredth(coins.unit, currency) and 0 <= coins.value < 100
    if not is_change or text[notes.unit_end : coins.start] not in _BEFORE_COINS:
        return [notes, coins]
    change = Fraction(str(coins.value)) / (-100 if notes.value < 0 else 100)
    value = float(Fraction(str(notes.value)) + change)
    return [Number(notes.start, coins.unit_end, value, False, currency, coins.unit_end)]


def _read_power(text: str, start: int) -> NumberReading | None:
    if not (match := _POWER.match(text, start)):
        return None
    power = Fraction(match["base"]) ** int(match["exponent"].translate(_LOWERED))
    return NumberReading(Fraction(match["factor"] or 1) * power, match.end())


def _unit_after(text: str, end: int) -> tuple[str, int]:
    unit, unit_end = unit_at(
        text, end + (text[end : end + 1] in (" ", "-", "\u00a0", "\u202f", "\n"))
    )
    opens_next_amount = text[unit_end : unit_end + 1].isdigit() and dimension_of(unit) == "currency"
    return (unit, unit_end) if unit and not opens_next_amount else ("", end)


def _read_fraction(text: str, start: int) -> NumberReading | None:
    if not (match := _FRACTION.match(text, start)):
        return None
    if match["vulgar"]:
        return NumberReading(
            int(match["before"] or 0) + Fraction(*_VULGAR[match["vulgar"]]), match.end()
        )
    if text[start - 1 : start] == "/" and not match["whole"]:  # the tail of 3/4/2024
        return None
    part = Fraction(int(match["over"]), int(match["under"]))
    return NumberReading(int(match["whole"] or 0) + part, match.end())


def _whole(text: str, group: int, end: int) -> NumberReading:
    """Go on from a first word worth ``group`` for as long as the words make one number."""
    total, last, ceiling = 0, group, float("inf")
    while True:
        word, after = _next_word(text, end)
        if word == "and" and last >= 100:
            word, after = _next_word(text, after)
            if word in _scales() or _next_word(text, after)[0] == "hundred":
                break  # "between one hundred and two hundred"
        # A part must fit in the zeros of the one before it: "twenty five", not "five twenty".
        room = 100 if last >= 100 else 10 if last >= 20 else 0
        if 0 < _cardinals().get(word, 0) < room:
            last = _cardinals()[word]
            group += last
        elif 0 < _ordinals().get(word, 0) < room and (word != "second" or text[end] == "-"):
            return NumberReading(total + group + _ordinals()[word], after, is_ordinal=True)
        elif 0 < (scale := _scales().get(word, 0)) <= 100 and 0 < group < 100:
            group, last = group * scale, scale
        elif 100 < scale < ceiling and group:
            total, group, last, ceiling = total + group * scale, 0, scale, scale
        else:
            break
        end = after
    return NumberReading(total + group, end)


def _with_fraction(text: str, whole: NumberReading) -> NumberReading:
    if whole.is_ordinal:
        return whole
    word, after = _next_word(text, whole.end)
    denominator = _phrases()["denominators"].get(word, 0)
    if whole.value < denominator and (whole.value == 1) != word.endswith("s"):
        return NumberReading(Fraction(whole.value, denominator), after)
    value, end = whole.value, whole.end
    if word == "point":
        place = Fraction(1, 10)
        while (digit := _next_word(text, after))[0] in _cardinals() and _cardinals()[digit[0]] < 10:
            value, place = value + _cardinals()[digit[0]] * place, place / 10
            end = after = digit[1]
    extended = _and_fraction(text, NumberReading(value, end))
    return whole if extended.end == whole.end else _scaled(text, extended)


def _and_fraction(text: str, whole: NumberReading) -> NumberReading:
    """With any "and a half" or "and three quarters" that follows."""
    conjunction, at = _next_word(text, whole.end)
    if conjunction != "and":
        return whole
    count, at = _next_word(text, at)
    word, at = _next_word(text, at)
    over = 1 if count == "a" else _cardinals().get(count, 0)
    under = _phrases()["denominators"].get(word, 0)
    if 0 < over < under and (over == 1) != word.endswith("s") and _next_word(text, at)[0] != "past":
        return NumberReading(whole.value + Fraction(over, under), at)
    return whole


def _scaled(text: str, reading: NumberReading) -> NumberReading:
    least = 0
    while (scale := _scales().get((word := _next_word(text, reading.end))[0], 0)) > least:
        reading, least = NumberReading(reading.value * scale, word[1]), scale
    return reading


def _word_end(text: str, start: int) -> int:
    match = _LETTERS.match(text, start)
    return match.end() if match else start


def _next_word(text: str, at: int) -> tuple[str, int]:
    match = _NEXT_WORD.match(text, at)
    return (match[1].lower(), match.end()) if match else ("", at)


def _phrases() -> dict[str, Any]:
    return wordlists.table("number_phrases")


@cache
def _cardinals() -> dict[str, int]:
    return dict(wordlists.table("numbers")["cardinals"])


@cache
def _scales() -> dict[str, int]:
    return dict(wordlists.table("numbers")["scales"])


@cache
def _ordinals() -> dict[str, int]:
    return {**wordlists.table("numbers")["ordinals"], **_phrases()["ordinals"]}


@cache
def _starters() -> frozenset[str]:
    return frozenset([*_cardinals(), *_ordinals(), *_phrases()["articles"], "half", "quarter"])
