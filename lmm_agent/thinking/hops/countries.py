"""Countries, by their names and by the adjectives for what is of them."""

from __future__ import annotations

import re
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.thinking.hops.vocabulary import any_of


@cache
def _tables() -> tuple[dict[str, str], dict[str, str]]:
    names, adjectives = dict[str, str](), dict[str, str]()
    for line in re.split(r"[|\n]", wordlists.table("nationalities")["countries"].strip()):
        called, _, described = line.partition(";")
        country = called.partition(",")[0].strip()
        names |= dict.fromkeys(_parts(called), country)
        adjectives |= dict.fromkeys(_parts(described), country)
    for state in wordlists.table("places")["states"].values():
        names.setdefault(_parts(state)[0], "United States")
    del names["Georgia"]  # a state and a country
    return names, adjectives


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


@cache
def _finder(is_adjective: bool) -> re.Pattern[str]:
    phrases = sorted(_tables()[is_adjective], key=len, reverse=True)
    # "French-language" and "Polish-born" do not say whose it is.
    return re.compile(rf"\b{any_of(phrases)}(?!\w|[- ] ?(?:language|born|speaking))")


def nationalities_in(text: str) -> dict[str, str]:
    """Each adjective such as "Dutch", with its country."""
    return {said: _tables()[True][said] for said in _finder(True).findall(text)}


def countries_in(text: str) -> dict[str, str]:
    """Each name of a country or of a state of one, with the country."""
    return {said: _tables()[False][said] for said in _finder(False).findall(text)}


def is_nationality(name: str) -> bool:
    return all(part.strip() in _tables()[True] for part in name.split("-"))
