"""The word pools in ``vocab/``, arranged for choosing from."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from lmm_agent.generation.trajectory import tone_of
from lmm_agent.language import wordlists
from lmm_agent.language.terms import term_of

DEFAULT_THEME = "everyday"


class PoolWord(NamedTuple):
    """A base form with its tone. ``particle`` is the "to" of "listen to"."""

    base: str
    tone: float
    particle: str


Pool = tuple[PoolWord, ...]


@dataclass(frozen=True, slots=True)
class VerbFrame:
    """Verbs that take the same kinds of subject and object, and the same class of adverb."""

    subjects: frozenset[str]
    object: str
    manner: str
    verbs: Pool


@dataclass(frozen=True, slots=True)
class Theme:
    """Nouns that belong together, by kind. ``lacks`` are the kinds that only other themes have."""

    name: str
    nouns: Mapping[str, Pool]
    lacks: frozenset[str]


@cache
def frames() -> tuple[VerbFrame, ...]:
    return tuple(
        VerbFrame(
            frozenset(f["subject"].split()), f["object"], f.get("manner", ""), _pool(f["words"])
        )
        for f in wordlists.table("text_verbs")["frames"]
    )


@cache
def adjectives(kind: str) -> Pool:
    return _pool(wordlists.table("text_modifiers")["adjectives"][kind])


@cache
def adverbs(manner: str) -> Pool:
    return _pool(wordlists.table("text_modifiers")["adverbs"][manner])


@cache
def theme(name: str) -> Theme:
    nouns = wordlists.table("text_nouns")
    own = {**nouns["common"], **nouns["themes"][name]}
    own.pop("cues", None)
    kinds = {kind for other in nouns["themes"].values() for kind in other}
    return Theme(name, {k: _pool(words) for k, words in own.items()}, frozenset(kinds - set(own)))


def theme_of(terms: Iterable[str]) -> Theme | None:
    """The theme with most of these terms. Of equals, the one that is mentioned first."""
    votes: Counter[str] = Counter()
    for term in terms:
        votes.update(_votes().get(term, {}))
    return theme(votes.most_common(1)[0][0]) if votes else None


@cache
def known_nouns(*, countable: bool = False) -> frozenset[str]:
    """Every noun of every theme. Cues and virtues are not known to be countable."""
    nouns = wordlists.table("text_nouns")
    groups = (nouns["common"], *nouns["themes"].values())
    left_out = ("cues", "virtue") if countable else ()
    pools = (pool for group in groups for kind, pool in group.items() if kind not in left_out)
    return frozenset(" ".join(pools).split())


@cache
def known_adjectives() -> frozenset[str]:
    return frozenset(" ".join(wordlists.table("text_modifiers")["adjectives"].values()).split())


@cache
def _votes() -> dict[str, dict[str, int]]:
    """A cue counts for more than a noun, and a noun that several themes have for nothing."""
    votes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    themes = wordlists.table("text_nouns")["themes"]
    for name, kinds in themes.items():
        for word in " ".join(kinds.values()).split():
            votes[term_of(word)][name] = 1
    telling = {term: vote for term, vote in votes.items() if len(vote) == 1}
    for name, kinds in themes.items():
        telling.update({term_of(cue): {name: 2} for cue in kinds.get("cues", "").split()})
    return telling


def _pool(words: str) -> Pool:
    entries = (entry.partition("_") for entry in words.split())
    return tuple(PoolWord(base, tone_of(base), particle) for base, _, particle in entries)
