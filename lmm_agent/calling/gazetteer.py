"""Postal addresses, and well-known places, languages, colours and the like."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.vocabulary import listed
from lmm_agent.language import wordlists
from lmm_agent.language.kinds import everyday_kinds
from lmm_agent.language.terms import split_words
from lmm_agent.semantics.preambles import Phrases, index_phrases

_LONGEST_STREET, _LONGEST_PART = 5, 4  # words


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
    towns = (*places["states"].values(), *places["cities"].values())
    named = _entries(",".join((places["regions"], places["countries"], *towns)))
    for kind, entries in (*everyday_kinds().items(), ("place", named)):
        for entry in entries:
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


def find_postal_addresses(message: AnalysedMessage) -> list[tuple[int, int]]:
    """The first and the past-the-last word of each address that has a number and a street."""
    common, rare = listed("links", "streets"), listed("links", "rare_streets")
    found: list[tuple[int, int]] = []
    for at, word in enumerate(message.words):
        is_street = word in common or (word in rare and message.tokens[at].text.istitle())
        is_free = is_street and not message.quoted >> at & 1 and not (found and at < found[-1][1])
        if is_free and (first := _house_number(message, at)) is not None:
            found.append((_with_dwelling(message, first), _end(message, at + 1)))
    return found


def _house_number(message: AnalysedMessage, street: int) -> int | None:
    for at in range(street - 1, max(street - _LONGEST_STREET, -1), -1):
        if not (message.is_joined(at + 1) and message.terms[at]):
            break
        if message.words[at][0].isdigit() and at < street - 1:
            return at - (message.gaps[at] == "-" and message.words[at - 1].isdigit())
    return None


def _with_dwelling(message: AnalysedMessage, number: int) -> int:
    has_dwelling = number > 1 and message.words[number - 2] in listed("links", "dwellings")
    return number - 2 if has_dwelling and message.gaps[number] in (" ", ", ") else number


def _end(message: AnalysedMessage, at: int) -> int:
    """A town, a region or a postcode follows, in capitals if the street has them."""
    has_capitals, length = not message.tokens[at - 1].text.islower(), 0
    is_short = len(message.words[at - 1]) <= 3  # "St., Bath"
    while at < len(message.words):
        gap, token = message.gaps[at].removeprefix("." * is_short), message.tokens[at]
        length, is_short = 0 if "," in gap else length + 1, False
        is_dwelling = token.word in listed("links", "dwellings")
        is_name = (message.content >> at & 1 or (token.term and token.text.istitle())) and (
            is_dwelling or not (has_capitals and token.text.islower())
        )
        clause = message.clause(at)
        opens_request = clause.at == at and not clause.continues and clause.force != "fragment"
        opens_request = opens_request and token.text.islower()
        if (
            gap not in (" ", "-", ", ", ",", " #")
            or not is_name
            or opens_request
            or length > _LONGEST_PART
        ):
            break
        if token.word in listed("time", "days"):
            break
        at += 1
    return at
