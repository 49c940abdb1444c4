"""A chart parser for ``grammars/english.lark`` over a lattice of scored spans.

lark reads the grammar. Its own parsers take one sequence of tokens and know nothing of the domain,
whereas here a span has several readings and types decide which rules apply.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from heapq import heappop, heappush
from importlib.resources import files
from itertools import count, pairwise
from typing import Any, NamedTuple, TypeVar

from lmm_agent.semantics.domain import Domain, Edge, UnclearError

MAX_STEPS = 60_000
"""The work after which a sentence is refused as too involved."""

LEAST_SKIP = -0.6
"""What the words between two symbols of a rule must score together."""

_BEAM, _MARGIN = 3, 0.9  # the readings kept of one span as one symbol, and how far behind the best
_MOST_BONUS = 0.8
_START = ""

_Action = TypeVar("_Action", bound=Callable[..., Any])
_actions: dict[str, tuple[Callable[..., Any], float, bool]] = {}


class Weighed(NamedTuple):
    """A rule's meaning, with a bonus or penalty. With None for that, the reading is rejected."""

    meaning: Any
    bonus: float | None


def rule(bonus: float = 0.0, *, adjacent: bool = False) -> Callable[[_Action], _Action]:
    """Make a function the meaning of the rules that name it.

    It gets the domain and the meanings of the rule's symbols, and returns None to reject them.
    If they are ``adjacent``, as in "Gentoo mass", no word may stand before the last symbol.
    """

    def register(action: _Action) -> _Action:
        _actions[action.__name__] = action, bonus, adjacent
        return action

    return register


@dataclass(slots=True)
class _Prefix:
    """The start of some rules: those that end here, and the symbols that may come next."""

    complete: list[tuple[str, str | None]] = field(default_factory=list)
    following: dict[str, _Prefix] = field(default_factory=dict)


class Chart:
    """The best readings of every span, as the symbols from which ``goal`` can be built.

    If the goal ``is_whole``, and so opens the sentence, a symbol is built only after a word that
    the grammar lets stand before it.
    """

    def __init__(
        self,
        domain: Domain,
        length: int,
        links: Iterable[Edge],
        goal: str,
        *,
        is_whole: bool = False,
    ) -> None:
        self._domain, self._rules, self._steps = domain, _rules(goal), 0
        self._skips = [domain.skip(at) for at in range(length)]
        self._edges: list[dict[str, list[Edge]]] = [{} for _ in range(length + 1)]
        self._order = count()
        starting, before = (
            defaultdict(list),
            [{_START} if not at else set() for at in range(length + 1)],
        )
        for link in links:
            starting[link.start].append(link)
            before[link.end].add(link.symbol)
        for at, skip in enumerate(self._skips):
            before[at + 1] |= before[at] if skip >= LEAST_SKIP else set()
        # From the right, so that all that can follow an edge is known when it is extended.
        for start in sorted(starting, reverse=True):
            if is_whole:
                self._rules = _rules_after(goal, frozenset(before[start]))
            self._fill(start, starting[start])

    def edges(self, start: int, symbol: str) -> Sequence[Edge]:
        return self._edges[start].get(symbol, ())

    def _fill(self, start: int, links: list[Edge]) -> None:
        """Shorter and better edges go first, so that few are extended and then ousted."""
        self._kept: dict[tuple[str, int], list[Edge]] = defaultdict(list)
        self._agenda: list[tuple[int, float, int, Edge]] = []
        for link in links:
            self._offer(link)
        while self._agenda:
            edge = heappop(self._agenda)[-1]
            is_kept = any(edge is kept for kept in self._kept[edge.symbol, edge.end])
            if is_kept and (prefix := self._rules.following.get(edge.symbol)):
                self._extend(prefix, (edge,), edge.score, edge.skipped)
        for (symbol, _), edges in self._kept.items():
            self._edges[start].setdefault(symbol, []).extend(edges)

    def _extend(
        self, prefix: _Prefix, parts: tuple[Edge, ...], score: float, skipped: tuple[int, ...]
    ) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise UnclearError("The request is too involved. Put it in shorter parts.")
        for symbol, name in prefix.complete:
            self._reduce(symbol, name, parts, score, skipped)
        at, gap = parts[-1].end, 0.0
        while prefix.following and at < len(self._skips) and gap >= LEAST_SKIP:
            here = self._edges[at]
            for symbol, after in prefix.following.items():
                for edge in here.get(symbol, ()):
                    total = score + gap + edge.score
                    self._extend(after, (*parts, edge), total, skipped + edge.skipped)
            gap, skipped, at = gap + self._skips[at], (*skipped, at), at + 1
            if self._skips[at - 1] < LEAST_SKIP:
                break

    def _reduce(
        self, symbol: str, name: str | None, parts: tuple[Edge, ...], score: float, skipped: Any
    ) -> None:
        rivals = self._kept[symbol, parts[-1].end]
        if rivals and score + (_MOST_BONUS if name else 0) <= _floor(rivals):
            return
        meanings = [part.meaning for part in parts if part.symbol[0] != "_"]
        if name is None:
            meaning = meanings[0]
        else:
            action, bonus, adjacent = _actions[name]
            if adjacent and parts[-2].end < parts[-1].start:
                return
            meaning, score = action(self._domain, *meanings), score + bonus
            if type(meaning) is Weighed:
                if meaning.bonus is None:
                    return
                meaning, score = meaning.meaning, score + meaning.bonus
        if meaning is not None:
            self._offer(Edge(symbol, parts[0].start, parts[-1].end, meaning, score, skipped))

    def _offer(self, edge: Edge) -> None:
        """Put the edge among the best readings of its span, if it is one of them."""
        rivals = self._kept[edge.symbol, edge.end]
        if rivals and edge.score <= _floor(rivals):
            return
        for at, rival in enumerate(rivals):
            if rival.meaning == edge.meaning:
                if rival.score >= edge.score - 1e-9:
                    return
                del rivals[at]
                break
        rivals.append(edge)
        rivals.sort(key=lambda rival: -rival.score)
        while len(rivals) > _BEAM or rivals[-1].score < rivals[0].score - _MARGIN:
            rivals.pop()
        heappush(self._agenda, (edge.end, -edge.score, next(self._order), edge))


def _floor(rivals: list[Edge]) -> float:
    return rivals[-1].score + 1e-9 if len(rivals) >= _BEAM else rivals[0].score - _MARGIN


class _Production(NamedTuple):
    symbol: str
    parts: tuple[str, ...]
    action: str | None


@cache
def _productions(goal: str) -> tuple[_Production, ...]:
    from lark import Lark

    text = files("lmm_agent.grammars").joinpath("english.lark").read_text(encoding="utf-8")
    return tuple(
        _Production(
            str(r.origin.name), tuple(str(s.name) for s in r.expansion), r.alias and str(r.alias)
        )
        for r in Lark(text, start=goal, lexer="basic", maybe_placeholders=False).rules
    )


@cache
def _rules(goal: str, symbols: frozenset[str] | None = None) -> _Prefix:
    """The rules for these symbols, or for all."""
    root = _Prefix()
    for production in _productions(goal):
        if symbols is None or production.symbol in symbols:
            prefix = root
            for symbol in production.parts:
                prefix = prefix.following.setdefault(symbol, _Prefix())
            prefix.complete.append((production.symbol, production.action))
    return root


@lru_cache(maxsize=1 << 10)
def _rules_after(goal: str, words: frozenset[str]) -> _Prefix:
    """The rules for the symbols that may follow one of these terminals."""
    preceding = _preceding(goal).items()
    return _rules(goal, frozenset(symbol for symbol, before in preceding if before & words))


@cache
def _preceding(goal: str) -> dict[str, set[str]]:
    """For each symbol, what may stand directly before it: FOLLOW sets, read backwards."""
    productions = _productions(goal)
    last = {part: {part} for production in productions for part in production.parts}
    before: dict[str, set[str]] = {symbol: set() for symbol in last} | {goal: {_START}}
    last.setdefault(goal, set())
    size = -1
    while size < (size := sum(map(len, (*last.values(), *before.values())))):
        for symbol, parts, _ in productions:
            last[symbol] |= last[parts[-1]]
            before[parts[0]] |= before[symbol]
            for first, second in pairwise(parts):
                before[second] |= last[first]
    return {production.symbol: before[production.symbol] for production in productions}
