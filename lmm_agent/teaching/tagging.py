"""Finds the values in a request, by the words that stand around and in those of the examples.

The examples are counted as sequences in which a value is one symbol, its parameter. A request is
cut into words and values in the way that these counts make likeliest (a semi-Markov model).
"""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lmm_agent.language.terms import Token, split_words
from lmm_agent.lexicon import CORE
from lmm_agent.teaching.examples import Example, MarkedValue

MOST_WORDS = 60
"""The longest request whose values are looked for."""

_BEAM = 6
_START, _END, _OUTSIDE = "^", "$", ""
_SHAPES = 16  # about as many as `_shape` gives
_WORDS = {"function": 50, "number": 300}
_CONTENT_WORDS = 1_000  # about as many words as share any other shape


class _Counts:
    """Outcomes by context, smoothed towards a broader estimate by Witten and Bell's method."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
        self._totals: Counter[Hashable] = Counter()

    def add(self, context: Hashable, outcome: Hashable) -> None:
        self._seen[context][outcome] += 1
        self._totals[context] += 1

    def chance(self, context: Hashable, outcome: Hashable, broader: float) -> float:
        if not (seen := self._seen.get(context)):
            return broader
        return (seen.get(outcome, 0) + len(seen) * broader) / (self._totals[context] + len(seen))


class _Word(NamedTuple):
    key: str
    shape: str
    is_capital: bool


class _Path(NamedTuple):
    """One way to cut the words so far. ``last`` are its last two symbols."""

    score: float
    last: tuple[str, str]
    values: tuple[tuple[str, int, int], ...]


class Tagger:
    """The counts of one tool's examples."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._symbols, self._shapes, self._words = _Counts(), _Counts(), _Counts()
        self._capitals, self._values = _Counts(), _Counts()
        self.parameters = sorted({place.parameter for x in examples for place in x.places})
        for example in examples:
            last = _START, _START
            for symbol in (*self._count_words(example), _END):
                for context in (last, last[1], None):
                    self._symbols.add(context, symbol)
                last = last[1], symbol

    def places(self, text: str, tokens: Sequence[Token]) -> tuple[MarkedValue, ...]:
        """Where the values are. No parameter gets two."""
        if len(tokens) > MOST_WORDS:
            return ()
        words = _words(tokens)
        is_cased = any(word.is_capital for word in words)
        edges = [at for at in range(len(tokens) + 1) if _is_edge(text, tokens, at)]
        paths: list[list[_Path]] = [[] for _ in range(len(words) + 1)]
        paths[0].append(_Path(0.0, (_START, _START), ()))
        for at, word in enumerate(words):
            best = heapq.nlargest(_BEAM, paths[at])
            novel = self._in_value(_OUTSIDE, None, word, is_cased=False)
            case = math.log(self._case(_OUTSIDE, word)) if is_cased and at else 0.0
            for path in best:
                score = path.score + self._next(path.last, word.key, novel) + case
                paths[at + 1].append(_Path(score, (path.last[1], word.key), path.values))
            for name in self.parameters if at in edges else ():
                symbol = f"{{{name}}}"
                free = [p for p in best if all(name != value[0] for value in p.values)]
                if not free:
                    continue
                opened = ((p.score + self._next(p.last, symbol, self._any), p) for p in free)
                for score, path in heapq.nlargest(2, opened):
                    for end, chance in self._spans(name, words, at, is_cased):
                        if end in edges:
                            values = (*path.values, (name, at, end))
                            paths[end].append(_Path(score + chance, (path.last[1], symbol), values))
        chosen = max(paths[-1], key=lambda p: p.score + self._next(p.last, _END, self._any))
        return tuple(
            MarkedValue(n, tokens[a].start, tokens[b - 1].end) for n, a, b in chosen.values
        )

    @property
    def _any(self) -> float:
        return 0.1 / (len(self.parameters) + 1)

    def _count_words(self, example: Example) -> Iterator[str]:
        """Count what stands in and outside its values, and give its symbols."""
        tokens = split_words(example.text)
        words, done = _words(tokens), set()
        for at, (token, word) in enumerate(zip(tokens, words, strict=True)):
            place = next((place for place in example.places if place.holds(token)), None)
            if place is None:
                self._count(_OUTSIDE, None, word, is_first=not at)
                yield word.key
            elif place not in done:
                done.add(place)
                if not example.is_template:
                    inside = [w for t, w in zip(tokens, words, strict=True) if place.holds(t)]
                    self._count_value(place.parameter, inside, is_first=not at)
                yield f"{{{place.parameter}}}"

    def _count_value(self, name: str, words: Sequence[_Word], is_first: bool) -> None:
        self._values.add(name, tuple(word.key for word in words))
        before = _START
        for word in words:
            self._count(name, before, word, is_first=is_first and before == _START)
            before = word.shape
        self._shapes.add((name, before), _END)
        self._shapes.add(name, _END)

    def _count(self, name: str, before: str | None, word: _Word, is_first: bool) -> None:
        if before is not None:
            self._shapes.add((name, before), word.shape)
        self._shapes.add(name, word.shape)
        self._words.add((name, word.shape), word.key)
        if not is_first:
            self._capitals.add((name, word.shape == "function"), word.is_capital)

    def _next(self, last: tuple[str, str], symbol: str, novel: float) -> float:
        for context in (None, last[1], last):
            novel = self._symbols.chance(context, symbol, novel)
        return math.log(novel)

    def _shape_after(self, name: str, before: str | None, shape: str) -> float:
        broadest = 0.4 if shape == _END else 1 / _SHAPES
        return self._shapes.chance(
            (name, before), shape, self._shapes.chance(name, shape, broadest)
        )

    def _in_value(self, name: str, before: str | None, word: _Word, is_cased: bool) -> float:
        any_word = 1 / _WORDS.get(word.shape, _CONTENT_WORDS)
        chance = self._words.chance((name, word.shape), word.key, any_word)
        return chance * self._shape_after(name, before, word.shape)

    def _case(self, name: str, word: _Word) -> float:
        return self._capitals.chance((name, word.shape == "function"), word.is_capital, 0.5)

    def _spans(
        self, name: str, words: Sequence[_Word], start: int, is_cased: bool
    ) -> Iterator[tuple[int, float]]:
        """For each end, the log of the chance that a value of the parameter is those words."""
        chance, case, before = 1.0, 0.0, _START
        keys: tuple[str, ...] = ()
        for at in range(start, len(words)):
            word = words[at]
            chance *= self._in_value(name, before, word, is_cased)
            case += math.log(self._case(name, word)) if is_cased and at else 0.0
            before, keys = word.shape, (*keys, word.key)
            whole = self._values.chance(name, keys, chance * self._shape_after(name, before, _END))
            if not whole:
                return
            yield at + 1, math.log(whole) + case


def _words(tokens: Sequence[Token]) -> list[_Word]:
    return [
        _Word(t.term or t.word, _shape(t.word, t.term), bool(at) and t.text[:1].isupper())
        for at, t in enumerate(tokens)
    ]


@lru_cache(maxsize=1 << 14)
def _shape(word: str, term: str) -> str:
    """What stands in for a word that no example has: its word class, or what kind of noun it is."""
    if not term:
        return "function"
    if term[0].isdigit():
        return "number"
    word_class = next(iter(CORE.word_classes(word)), "unknown")
    if word_class != "noun":
        return word_class
    kind = next(iter(CORE.noun_classes(word)))
    return kind if kind in ("person", "location", "time", "communication", "object") else "noun"


def _is_edge(text: str, tokens: Sequence[Token], at: int) -> bool:
    """Whether a value may start or end before this word: not within "a@b.org" or "10:30"."""
    if not 0 < at < len(tokens):
        return True
    gap = text[tokens[at - 1].end : tokens[at].start]
    return gap in ("", ",") or any(map(str.isspace, gap))
