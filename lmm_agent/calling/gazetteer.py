"""Well-known places, and well-known members of kinds such as languages and colours."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.terms import split_words, term_of
from lmm_agent.semantics.frames import Phrases, index_phrases


def kinds_of(words: tuple[str, ...]) -> frozenset[str]:
    """The terms of the kinds that these words are a member of. A place has the kind "place"."""
    return frozenset(_members().get(words, ()))


@cache
def known_phrases() -> Phrases:
    """Every member of every kind."""
    return index_phrases([" ".join(words) for words in _members()])


def is_region(text: str) -> bool:
    """Whether the text can follow a town and a comma: a country, a state or a state's code."""
    return text in wordlists.table("places")["states"] or text.lower() in _regions()


def with_region(place: str) -> str:
    """A well-known city as "Austin, TX" or "Lyon, France". Any other place is left as it is."""
    town, _, region = (part.strip() for part in place.partition(","))
    if region:
        return f"{town}, {_regions().get(region.lower(), region)}"
    first, _, last = town.rpartition(" ")
    if town.lower() not in _cities() and first.lower() in _cities() and is_region(last):
        return with_region(f"{first}, {last}")
    town = wordlists.table("places")["short"].get(town, town)
    return _cities().get(town.lower(), place)


def region_of(city: str, *, is_state: bool) -> str:
    """The state or the country of a well-known city, or ""."""
    region = _cities().get(city.lower(), "").rpartition(", ")[2]
    if state := wordlists.table("places")["states"].get(region):
        return _entries(state)[0] if is_state else "United States"
    return "" if is_state else region


@cache
def _members() -> dict[tuple[str, ...], set[str]]:
    members = defaultdict(set)
    places = wordlists.table("places")
    lists = [(term_of(kind), text) for kind, text in wordlists.table("kinds").items()]
    towns = (*places["states"].values(), *places["cities"].values())
    lists += [("place", text) for text in (places["regions"], places["countries"], *towns)]
    for kind, text in lists:
        for entry in _entries(text):
            members[tuple(token.word for token in split_words(entry))].add(kind)
    return members


@cache
def _regions() -> dict[str, str]:
    places = wordlists.table("places")
    states = {_entries(text)[0].lower(): code for code, text in places["states"].items()}
    return {name.lower(): name for name in _entries(places["countries"])} | states


@cache
def _cities() -> dict[str, str]:
    places = wordlists.table("places")
    pairs = [(c, code) for code, text in places["states"].items() for c in _entries(text)[1:]]
    pairs += [(c, country) for country, text in places["cities"].items() for c in _entries(text)]
    return {city.lower(): f"{city}, {region}" for city, region in pairs}


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",")]
