"""Finds a postal address whole: "Flat 3, 20 King St, Bath BA1 2AB"."""

from __future__ import annotations

from lmm_agent.calling.english import listed
from lmm_agent.calling.wording import Wording

_LONGEST_STREET, _LONGEST_PART = 5, 4  # words


def find_postal_addresses(wording: Wording) -> list[tuple[int, int]]:
    """The first and the past-the-last word of each address that has a number and a street."""
    common, rare = listed("links", "streets"), listed("links", "rare_streets")
    found: list[tuple[int, int]] = []
    for at, word in enumerate(wording.words):
        is_street = word in common or (word in rare and wording.tokens[at].text.istitle())
        is_free = is_street and not wording.quoted >> at & 1 and not (found and at < found[-1][1])
        if is_free and (first := _house_number(wording, at)) is not None:
            found.append((_with_dwelling(wording, first), _end(wording, at + 1)))
    return found


def _house_number(wording: Wording, street: int) -> int | None:
    for at in range(street - 1, max(street - _LONGEST_STREET, -1), -1):
        if not (wording.is_joined(at + 1) and wording.terms[at]):
            break
        if wording.words[at][0].isdigit() and at < street - 1:
            return at - (wording.gaps[at] == "-" and wording.words[at - 1].isdigit())
    return None


def _with_dwelling(wording: Wording, number: int) -> int:
    has_dwelling = number > 1 and wording.words[number - 2] in listed("links", "dwellings")
    return number - 2 if has_dwelling and wording.gaps[number] in (" ", ", ") else number


def _end(wording: Wording, at: int) -> int:
    """A town, a region or a postcode follows, in capitals if the street has them."""
    has_capitals, length = not wording.tokens[at - 1].text.islower(), 0
    is_short = len(wording.words[at - 1]) <= 3  # "St., Bath"
    while at < len(wording.words):
        gap, token = wording.gaps[at].removeprefix("." * is_short), wording.tokens[at]
        length, is_short = 0 if "," in gap else length + 1, False
        is_dwelling = token.word in listed("links", "dwellings")
        is_name = (wording.content >> at & 1 or (token.term and token.text.istitle())) and (
            is_dwelling or not (has_capitals and token.text.islower())
        )
        clause = wording.clause(at)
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
