"""Matches the forms in ``grammars/dates.toml``. What a match means is for ``date_rules``."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lmm_agent.language import wordlists

_WORD = re.compile(r"[a-z]+|\d")
_SLOT = re.compile(r"(?<!\?P)<(\w+)>")
# A form neither starts nor stops inside a word, a decimal number or a clock time.
_OPENS, _CLOSES = r"(?<![\w$€£])(?<!\d[.:/])", r"(?![\w%]|[.:/]\d)"
_LOOK_BACK = 40  # characters, enough for any words that a date depends on


def matches(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Every match of a form, overlapping or not, with the name of the rule that reads it."""
    needs = _needs()
    present = {need for word in needs.keys() & _WORD.findall(text.lower()) for need in needs[word]}
    for form, shows in _forms() if present else ():
        if form["needs"] in present and shows.search(text):
            for pattern in form["patterns"]:
                for match in _compiled(pattern).finditer(text):
                    yield form["reads"], match


def before(name: str, text: str, start: int) -> re.Match[str] | None:
    """A pattern of the grammar's ``before`` table, if it ends at ``start``."""
    return _context("before", name).search(text, max(start - _LOOK_BACK, 0), start)


def after(name: str, text: str, end: int) -> re.Match[str] | None:
    """A pattern of the grammar's ``after`` table, if it starts at ``end``."""
    return _context("after", name).match(text, end)


def between(name: str, text: str, start: int, end: int) -> re.Match[str] | None:
    """A pattern of the grammar's ``between`` table, if it is all of ``text[start:end]``."""
    return _context("between", name).fullmatch(text, start, end)


def follows_preposition(text: str, start: int) -> bool:
    """Whether the word before is one that leads to a date, such as "in" or "since"."""
    word = before("word", text, start)
    return word is not None and word[1].lower() in calendar_words("prepositions")


@cache
def calendar_words(name: str) -> tuple[str, ...]:
    """One list of ``vocab/calendar.toml``."""
    return tuple(wordlists.table("calendar")[name].split())


@cache
def meanings(slot: str) -> dict[str, int]:
    """The words that fill a slot, each with its number. Monday is 0 and January is 1."""
    words = wordlists.table("calendar")
    if slot in ("month", "weekday"):
        numbered = enumerate(words[f"{slot}s"], start=slot == "month")
        return {name: int(number) for number, names in numbered for name in names.split()}
    tables = {
        "named_day": "days_from_today",
        "step": "steps",
        "named_hour": "hours",
        "from_hour": "minutes_from_hour",
    }
    return dict(words[tables[slot]])


@cache
def _forms() -> list[tuple[dict[str, Any], re.Pattern[str]]]:
    forms = wordlists.grammar("dates")["forms"]
    return [(form, re.compile(form.get("shows", ""), re.IGNORECASE)) for form in forms]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_OPENS}(?a:{_filled(pattern)}){_CLOSES}", re.IGNORECASE)


@cache
def _context(table: str, name: str) -> re.Pattern[str]:
    body = _filled(wordlists.grammar("dates")[table][name])
    return re.compile(rf"(?:{body})\Z" if table == "before" else body, re.IGNORECASE | re.ASCII)


def _filled(pattern: str) -> str:
    def fill(slot: re.Match[str]) -> str:
        body = wordlists.grammar("dates")["slots"].get(slot[1])
        return f"(?P<{slot[1]}>{body or '|'.join(sorted(meanings(slot[1]), key=len)[::-1])})"

    return _SLOT.sub(fill, pattern).replace(" ", r"(?:[\s\xa0\u202f]+)")


@cache
def _needs() -> dict[str, list[str]]:
    words = {slot: list(meanings(slot)) for slot in ("month", "weekday", "named_day", "step")}
    words["digit"] = list("0123456789")
    clock_words = wordlists.table("calendar")["clock_words"].split()
    words["clock"] = [*words["digit"], *meanings("named_hour"), *clock_words]
    needs: dict[str, list[str]] = {}
    for need, phrases in words.items():
        for phrase in phrases:
            needs.setdefault(phrase.split()[-1], []).append(need)
    return needs
