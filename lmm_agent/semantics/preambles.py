"""The phrases of ``grammars/acts.toml``, and the frames with which they open a clause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import Courtesy, courtesies
from lmm_agent.language.terms import split_words

Phrases = Mapping[str, Sequence[tuple[str, ...]]]
"""Phrases by their first word, the longest first."""


class Preamble(NamedTuple):
    """What stands before a clause's own words, which begin ``at`` a word."""

    at: int
    force: Literal["", "order", "wish", "permission"] = ""
    corrects: bool = False


def index_phrases(entries: Iterable[str]) -> Phrases:
    """Phrases in the form that ``phrase_end`` takes."""
    found = defaultdict(list)
    for words in sorted((tuple(entry.split()) for entry in entries), key=len, reverse=True):
        found[words[0]].append(words)
    return dict(found)


def phrase_end(words: tuple[str, ...], at: int, phrases: Phrases) -> int:
    """Where the longest phrase that starts at ``at`` ends, or ``at`` if none does."""
    for phrase in phrases.get(words[at], ()) if at < len(words) else ():
        if words[at : at + len(phrase)] == phrase:
            return at + len(phrase)
    return at


@cache
def act_words(name: str, section: str = "words") -> frozenset[str]:
    """A list of words."""
    return frozenset(wordlists.grammar("acts")[section][name].split())


@cache
def act_phrases(name: str, section: str = "phrases", *polite: Courtesy) -> Phrases:
    """A list of phrases, with the courtesies of some kinds."""
    own = wordlists.grammar("acts")[section][name].split(",") if name else []
    others = (" ".join(token.word for token in split_words(p)) for p in courtesies(*polite))
    return index_phrases([*own, *others])


def read_frame(words: tuple[str, ...], gaps: Sequence[str], start: int) -> Preamble:
    """The frames from a word on: "ok, could you please", "sorry, I'd just like to"."""
    frame = Preamble(start)
    while frame.at < len(words) and words[frame.at] in _openers():
        at = frame.at
        found = (
            frame._replace(at=phrase_end(words, at, _leads())),
            Preamble(_correction_end(words, gaps, at), frame.force, corrects=True),
            Preamble(phrase_end(words, at, _orders()), "order", frame.corrects),
            Preamble(wish_end(words, at), frame.force or "wish", frame.corrects),
            Preamble(
                phrase_end(words, at, act_phrases("permissions", "frames")),
                "permission",
                frame.corrects,
            ),
        )
        if (longest := max(found, key=lambda other: other.at)).at == at:
            break
        frame = longest
    return frame


def opens_request(words: tuple[str, ...], at: int) -> bool:
    """Whether "could you" or "I want" starts here, as it may with no mark before it."""
    if words[at] not in _openers():
        return False
    is_wish = words[at] in act_words("speakers", "wishes") and wish_end(words, at) > at
    return is_wish or phrase_end(words, at, act_phrases("", "", "requests")) > at


def wish_end(words: tuple[str, ...], at: int) -> int:
    """Where "I would really like to" or "need" ends, or ``at`` if no wish starts there."""
    verb, verbs = at, act_phrases("bare", "wishes")
    if words[at] in act_words("speakers", "wishes"):
        verb, verbs = at + 1, act_phrases("verbs", "wishes")
        while verb < len(words) and words[verb] in act_words("adverbs", "wishes"):
            verb += 1
    if (end := phrase_end(words, verb, verbs)) == verb:
        return at
    return end + (words[end : end + 1] == ("to",))


def _correction_end(words: tuple[str, ...], gaps: Sequence[str], at: int) -> int:
    """ "No" corrects in "no, 3" and "no wait", but not in "no sugar"."""
    corrections = act_phrases("corrections")
    end = phrase_end(words, at, corrections)
    if end == at + 1 and words[at] in ("no", "wait", "rather"):
        is_set_off = gaps[end].strip() not in ("", ".") or phrase_end(words, end, corrections) > end
        return end if is_set_off else at
    is_order = not at and words[at] in wordlists.word_set("verbs")  # "make it warmer"
    return at if is_order else end


def _leads() -> Phrases:
    return act_phrases("leads", "frames", "greetings", "softeners")


def _orders() -> Phrases:
    return act_phrases("orders", "frames", "requests")


@cache
def _openers() -> frozenset[str]:
    lists = act_phrases("permissions", "frames"), act_phrases("bare", "wishes")
    speakers = act_words("speakers", "wishes")
    return speakers.union(_leads(), _orders(), act_phrases("corrections"), *lists)
