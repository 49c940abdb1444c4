"""Walks the transition table, and fills each place with the word nearest to the trajectories."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from random import Random
from typing import Any, TypeVar

from lmm_agent.generation import forms, pools
from lmm_agent.generation.pools import Pool, PoolWord, Theme
from lmm_agent.generation.trajectory import LENGTH_WEIGHT
from lmm_agent.language import wordlists

RECENCY_PENALTY = 30.0
"""The cost of a word that has just been used. It halves every ``RECENCY_HALF_LIFE`` words."""
RECENCY_HALF_LIFE = 60

_END = "end"

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True, slots=True)
class GrammarState:
    """A row of ``grammars/sentences.toml``, which explains the fields."""

    features: Mapping[str, str]
    needs: str
    call: str
    by: str
    say: Mapping[str, Sequence[str]]
    part: str
    objects: Sequence[str]
    next: Sequence[str]

    @classmethod
    def read(cls, row: Mapping[str, Any]) -> GrammarState:
        say = row["say"] if "by" in row else {"": row["say"]} if "say" in row else {}
        return cls(
            features=row.get("set", {}),
            needs=row.get("needs", ""),
            call=row.get("call", ""),
            by=row.get("by", ""),
            say={value: words.split() for value, words in say.items()},
            part=row.get("part", ""),
            objects=row.get("objects", "").split(),
            next=row.get("next", _END).split(),
        )


@cache
def networks() -> dict[str, dict[str, GrammarState]]:
    return {
        name: {label: GrammarState.read(row) for label, row in rows.items()}
        for name, rows in wordlists.grammar("sentences").items()
    }


class Composer:
    """Writes one text.

    ``targets`` gives a tone and a length for each word, and decides the words. ``route`` seeds
    the way through the table, and decides the shapes of the sentences. ``avoid`` are words to
    treat as just used.
    """

    def __init__(
        self,
        targets: Iterable[tuple[float, float]],
        *,
        theme: Theme,
        topics: Sequence[str],
        route: str,
        avoid: Iterable[str] = (),
    ) -> None:
        self._targets = iter(targets)
        self._theme = theme
        self._topics = topics
        self._next_topic = cycle(topics)
        self._random = Random(route)
        self._features: dict[str, str] = {}
        self._taken: Counter[Hashable] = Counter()
        self._position = 0
        self._used_at = dict.fromkeys(avoid, 0)

    def sentences(self) -> Iterator[str]:
        """Without end: two sentences on the topics, or one if there is one, and then an aside."""
        for network in cycle([*["on_topic"] * min(len(self._topics), 2), "aside"]):
            yield forms.as_sentence(list(self._walk(network)))

    def _walk(self, name: str) -> Iterator[str]:
        network, label = networks()[name], "start"
        while label != _END:
            state = network[label]
            self._features.update(state.features)
            if state.call:
                yield from self._walk(state.call)
            elif state.say or state.part:
                yield self._write(state)
            ways = [n for n in state.next if n == _END or network[n].needs not in self._theme.lacks]
            label = self._vary(ways, (name, label))

    def _write(self, state: GrammarState) -> str:
        target = next(self._targets)
        self._position += 1
        features = self._features
        match state.part:
            case "topic":
                return next(self._next_topic)
            case "noun":
                noun = self._nearest(self._theme.nouns[features["kind"]], target).base
                return forms.plural(noun) if features["number"] == "plural" else noun
            case "adjective":
                return self._nearest(pools.adjectives(features["kind"]), target).base
            case "adverb":
                return self._nearest(pools.adverbs(features["manner"]), target).base
            case "verb":
                return self._verb(state.objects, target)
        words = state.say[features[state.by] if state.by else ""]
        return self._vary(words, "word")

    def _verb(self, objects: Sequence[str], target: tuple[float, float]) -> str:
        features = self._features
        fitting = {
            frame.object: frame
            for frame in pools.frames()
            if features["kind"] in frame.subjects
            and frame.object in objects
            and frame.object not in self._theme.lacks
        }
        frame = fitting[self._vary(list(fitting), "object")]
        features.update(kind=frame.object, manner=frame.manner)
        verb = self._nearest(frame.verbs, target)
        written = forms.with_s(verb.base) if features["form"] == "singular" else verb.base
        return f"{written} {verb.particle}".rstrip()

    def _nearest(self, pool: Pool, target: tuple[float, float]) -> PoolWord:
        """The word of least cost. Of equals, the first in its pool."""
        tone, length = target

        def cost(word: PoolWord) -> float:
            distance = abs(word.tone - tone) + LENGTH_WEIGHT * abs(len(word.base) - length)
            if (used := self._used_at.get(word.base)) is None:
                return distance
            fading: float = 0.5 ** ((self._position - used) / RECENCY_HALF_LIFE)
            return distance + RECENCY_PENALTY * fading

        word = min(pool, key=cost)
        self._used_at[word.base] = self._position
        return word

    def _vary(self, options: Sequence[T], choice: Hashable) -> T:
        """One of the options at random, but those that have had less than their share go first."""
        if len(options) == 1:
            return options[0]
        option = min(
            options,
            key=lambda o: self._taken[choice, o] // options.count(o) + self._random.random(),
        )
        self._taken[choice, option] += 1
        return option
