"""When a word of the asker's says what a word of a rule does, or rules it out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from lmm_agent.language import wordlists
from lmm_agent.language.terms import terms
from lmm_agent.language.units import unit_words
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.logic import forms as f

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_THINGS = ("it", "this", "that", "anything", "everything", "something")
_WEEKEND = frozenset(("saturday", "sunday"))


@cache
def policy_words(name: str) -> frozenset[str]:
    """One of the ``sets`` of ``vocab/policies.toml``."""
    return frozenset(wordlists.table("policies")["sets"][name].split())


def unit_of(noun: str) -> str:
    """A stay of three nights lasts three days."""
    return "day" if noun in ("night", "nights") else unit_words().get(noun, "")


def is_person(noun: str, lexicon: Lexicon = CORE) -> bool:
    return lexicon.noun_classes(noun).get("person", 0) >= 0.5 or noun in policy_words("people")


def is_living(phrase: f.Form) -> bool:
    """Whether it speaks of a person or an animal, whose bare number is an age."""
    head = f.head_of(phrase)
    if not isinstance(head, f.Noun):
        return isinstance(head, f.Entity) or (
            isinstance(head, f.Pronoun) and head.text not in _THINGS
        )
    return is_person(head.referent) or CORE.is_a(head.referent, "animal", rank=1)


def is_provider(phrase: f.Form | None, *, is_asked: bool = False) -> bool:
    """Whether it is who wrote the policy: its "we", and the "you" of a question."""
    if isinstance(phrase, f.Pronoun):
        return phrase.text == ("you" if is_asked else "we")
    head = f.head_of(phrase) if phrase else None
    noun = head.referent if isinstance(head, f.Noun) else getattr(head, "text", "").lower()
    return noun in policy_words("providers")


@lru_cache(maxsize=1 << 12)
def stem(word: str) -> tuple[str, ...]:
    return tuple(terms(word)) or (word,)


@cache
def _groups() -> dict[tuple[str, ...], set[int]]:
    found: dict[tuple[str, ...], set[int]] = {}
    for number, group in enumerate(wordlists.table("policies")["same"]["groups"]):
        for word in wordlists.phrases(group):
            found.setdefault(stem(word) + tuple(word.split()[1:]), set()).add(number)
    return found


def with_alternatives(words: Iterable[str]) -> set[str]:
    """These terms, and those that a policy may have in their place."""
    found = set(words)
    groups = set().union(*(_groups().get((word,), ()) for word in found))
    return found | {
        stems[0] for stems, own in _groups().items() if own & groups and len(stems) == 1
    }


@lru_cache(maxsize=1 << 14)
def is_same(one: str, other: str, lexicon: Lexicon) -> bool:
    """One word in any of its forms, or two that mean the same."""
    first, second = (stem(word) + tuple(word.split()[1:]) for word in (one, other))
    if first == second or _groups().get(first, set()) & _groups().get(second, set()):
        return True
    derived = (link.phrase for link in lexicon.links(one, "derivation", rank=2))
    return second in lexicon.synonyms(one) or second in derived


@lru_cache(maxsize=1 << 14)
def implies(said: str, wanted: str, lexicon: Lexicon) -> bool:
    """A van is a vehicle, and a Saturday is at the weekend."""
    if said in WEEKDAYS and wanted in ("weekend", "weekday"):
        return (said in _WEEKEND) == (wanted == "weekend")
    if is_same(said, wanted, lexicon) or wanted in said.split():
        return not excludes(said, wanted, lexicon)
    kinds = wordlists.table("policies")["kinds"].get(wanted, "").split()
    return said in kinds or any(lexicon.is_a(said, kind, rank=1) for kind in (wanted, *kinds))


@lru_cache(maxsize=1 << 14)
def excludes(said: str, wanted: str, lexicon: Lexicon) -> bool:
    """Opposites, and two of a series: "part-time" and "full-time", "Zone 1" and "Zone 2"."""
    if said == wanted:
        return False
    if said in WEEKDAYS and wanted in ("weekend", "weekday", *WEEKDAYS):
        return wanted in WEEKDAYS or (said in _WEEKEND) != (wanted == "weekend")
    if {said, wanted} <= policy_words("ordinals") or {said, wanted} == {"full", "half"}:
        return True
    if any(map(str.isdecimal, said)) and re.sub(r"\d+", "", said) == re.sub(r"\d+", "", wanted):
        return True
    term, other = " ".join(stem(said)), " ".join(stem(wanted))
    is_listed = other in lexicon.antonyms(term) | lexicon.alternatives(term)
    return is_listed or any(
        link.other.word == wanted for link in lexicon.links(said, "antonym", rank=2)
    )


def covers(said: Collection[str], wanted: Collection[str], lexicon: Lexicon) -> bool:
    return all(any(implies(word, one, lexicon) for word in said) for one in wanted)


def shared(said: Collection[str], wanted: Collection[str], lexicon: Lexicon) -> set[str]:
    """The words of ``said`` that say one of the others."""
    return {word for word in said if any(implies(word, one, lexicon) for one in wanted)}
