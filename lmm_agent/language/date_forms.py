"""Matches the forms in ``grammars/dates.toml``. What a match means is for ``dates`` to say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from lmm_agent.language import wordlists

_WORD = re.compile(r"[a-z]+|\d")
_SLOT = re.compile(r"(?<!\?P)<(\w+)>")
# A form neither starts nor stops inside a word, a decimal number or a clock time.
_OPENS, _CLOSES = r"(?<![\w$€£])(?<!\d[.:/])", r"(?![\w%]|[.:/]\d)"


def matches(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Every match of a form, overlapping or not, with the name of the rule that reads it."""
    needs = _needs()
    present = {need for word in _WORD.findall(text.lower()) for need in needs.get(word, ())}
    for form in wordlists.grammar("dates")["forms"]:
        if form["needs"] in present:
            for pattern in form["patterns"]:
                for match in _compiled(pattern).finditer(text):
                    yield form["reads"], match


@cache
def join(name: str) -> re.Pattern[str]:
    """The words that may stand between, before or after the parts of a date."""
    return re.compile(wordlists.grammar("dates")["joins"][name].replace(" ", r"\s+"), re.IGNORECASE)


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
def _compiled(pattern: str) -> re.Pattern[str]:
    def fill(slot: re.Match[str]) -> str:
        body = wordlists.grammar("dates")["slots"].get(slot[1])
        return f"(?P<{slot[1]}>{body or '|'.join(sorted(meanings(slot[1]), key=len)[::-1])})"

    body = _SLOT.sub(fill, pattern).replace(" ", r"\s+")
    return re.compile(f"{_OPENS}(?a:{body}){_CLOSES}", re.IGNORECASE)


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
