"""One request as one tool sees it: the values on offer, and which of them form lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from lmm_agent.calling.candidates import CandidateValue
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import listed

_FAMILIES = {"name": "words", "place": "words", "address": "words", "phrase": "words"}
_UNLISTED = ("unit", "currency", "duration", "text", "reference", "aside")

Chain = tuple[CandidateValue, ...]
"""Values of one family with only commas and "and" between them."""


@dataclass(frozen=True, slots=True)
class ToolView:
    """``solid`` holds the words of values that no label reaches across, such as numbers.

    ``taught`` are the words that an example accounts for, and ``leads`` come from that example.
    ``aside`` are the words beside the request for an action: a story, a reason, a condition.
    """

    message: AnalysedMessage
    profile: ToolProfile
    now: datetime
    candidates: Sequence[CandidateValue]
    chains: Mapping[int, Chain]
    solid: int
    taught: int = 0
    leads: Mapping[str, str] = field(default_factory=dict)
    aside: int = 0


def aside_from(message: AnalysedMessage, profile: ToolProfile, taught: int) -> int:
    """The clauses that ask for no deed, if another does. "Keep order 6" asks for none."""
    if len(message.clauses) == 1 or not profile.acts:
        return 0
    keeping = listed("implying", "keeping").difference(profile.verbs)
    aside = sum(
        clause.mask
        for clause in message.clauses
        if not (clause.mask & taught)
        and not (clause.is_request and keeping.isdisjoint(message.words[clause.at : clause.at + 1]))
    )
    for clause, request in pairwise(message.clauses):  # "off to Spain, could you ..."
        is_story = clause.force == "fragment" and (message.content & clause.mask).bit_count() > 1
        aside |= clause.mask if is_story and request.is_asked and not clause.mask & taught else 0
    return aside if message.content & ~aside else 0


def family(candidate: CandidateValue) -> str:
    """Kinds that can be listed together have one family."""
    return _FAMILIES.get(candidate.kind, candidate.kind)


def outermost(candidates: Sequence[CandidateValue]) -> list[CandidateValue]:
    """The candidates that lie inside no other, in order. Of equals, the first given is kept."""
    kept, taken = [], 0
    for candidate in sorted(candidates, key=lambda c: -c.mask.bit_count()):
        if not candidate.mask & taken:
            kept.append(candidate)
            taken |= candidate.mask
    return sorted(kept, key=lambda c: c.first)


def find_chains(message: AnalysedMessage, candidates: Sequence[CandidateValue]) -> dict[int, Chain]:
    """The list that each listed value belongs to, by the words of that value."""
    chains: list[list[CandidateValue]] = []
    items = outermost([c for c in candidates if c.kind not in _UNLISTED and not c.part])
    for at, candidate in enumerate(items):
        is_listed = chains and _continues(message, chains[-1][-1], candidate)
        if is_listed and not _opens_a_pair(message, items, at):
            chains[-1].append(candidate)
        else:
            chains.append([candidate])
    return {item.mask: chain for chain in map(tuple, chains) if len(chain) > 1 for item in chain}


def _opens_a_pair(message: AnalysedMessage, items: Sequence[CandidateValue], at: int) -> bool:
    """In "a to b and c to d", the c begins a second pair, and is in no list with b."""
    if not 2 <= at < len(items) - 1:
        return False
    a, b, c, d = items[at - 2 : at + 2]
    links = message.words[a.last : b.first], message.words[c.last : d.first]
    return links == (("to",), ("to",)) and (family(a), family(b)) == (family(c), family(d))


def _continues(message: AnalysedMessage, left: CandidateValue, right: CandidateValue) -> bool:
    if family(left) != family(right) or (left.unit and left.unit != right.unit):
        return False
    if message.words[right.last : right.last + 1] == ("is",) and right.kind == "phrase":
        return False  # in "the port is 80 and host is local" the word after "and" is a label
    between = set(message.words[left.last : right.first]) - listed("links", "articles")
    marks = "".join(message.gaps[left.last : right.first + 1])
    if "?" in marks or (". " in marks and "," not in marks and not between):
        return False
    return between <= listed("links", "lists") and bool(between or "," in marks or "&" in marks)
