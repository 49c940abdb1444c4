"""What a column's name says about its cells. The words are in ``cells.toml``."""

from __future__ import annotations

import re

from lmm_agent.language import wordlists

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|#")
_ASIDE = re.compile(r"[(\[].*")


def words_of(name: str) -> list[str]:
    """In lower case, however they were joined: "orderID" and "Order_id" give the same."""
    return [word.lower() for word in _WORD.findall(name)]


def mentions(name: str, group: str) -> bool:
    """Whether any word of the name is of this group."""
    return any(_is_of(word, group) for word in words_of(name))


def denotes(name: str, group: str) -> bool:
    """Whether the name's head is of this group: "date" in "due date", not in "sales to date"."""
    words = words_of(_ASIDE.sub("", name))
    ends = (at for at, word in enumerate(words) if at and _is_of(word, "prepositions"))
    head = words[: next(ends, None)][-1:]
    is_count = words[:2] in (["number", "of"], ["no", "of"], ["#", "of"])
    return bool(head) and not is_count and _is_of(head[0], group)


def names_dates(name: str) -> bool:
    """As "due date", "date shipped" and "paid_on" do."""
    words = words_of(name)
    is_when = len(words) > 1 and (words[0] == "date" or words[-1] in ("at", "on"))
    return is_when or denotes(name, "dates")


def _is_of(word: str, group: str) -> bool:
    return word in wordlists.table("cells")["headers"][group].split()
