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
from math import inf
from typing import Any, NamedTuple, TypeVar

from lmm_agent.semantics.domain import Domain, Edge, UnclearError

MAX_STEPS = 60_000
"""The work after which a sentence is refused as too involved."""

LEAST_SKIP = -0.6
"""What the words between two symbols of a rule must score together."""

_BEAM, _MARGIN = 3, 0.9  # the readings kept of one span as one symbol, and how far behind the best
_MOST_BONUS = 0.8
_START = ""
_CLAIMS = frozenset({"action", "finite", "clause"})  # which no part of a terse question holds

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

    If it ``is_pruned``, a symbol is built only after a word that the grammar lets stand before it.
    An "act" then opens the sentence, and any other goal may start anywhere.
    """

    def __init__(
        self,
        domain: Domain,
        length: int,
        links: Iterable[Edge],
        goal: str,
        *,
        is_pruned: bool = False,
    ) -> None:
        self._domain, self._steps = domain, 0
        self._skips = [domain.skip(at) for at in range(length)]
        self._edges: list[dict[str, list[Edge]]] = [{} for _ in range(length + 1)]
        self._order = count()
        starting = defaultdict(list)
        before = [set() if at and goal == "act" else {_START} for at in range(length + 1)]
        for link in links:
            starting[link.start].append(link)
            before[link.end].add(link.symbol)
        for at, skip in enumerate(self._skips):
            before[at + 1] |= before[at] if skip >= LEAST_SKIP else set()
        # From the right, so that all that can follow an edge is known when it is extended.
        for start in sorted(starting, reverse=True):
            rules = _rules_after(goal, frozenset(before[start])) if is_pruned else _rules(goal)
            self._fill(start, starting[start], rules)

    def edges(self, start: int, symbol: str) -> Sequence[Edge]:
        return self._edges[start].get(symbol, ())

    def _fill(self, start: int, links: list[Edge], rules: _Prefix) -> None:
        """Shorter and better edges go first, so that few are extended and then ousted."""
        self._beams: dict[tuple[str, int], _Beam] = defaultdict(_Beam)
        self._agenda: list[tuple[int, float, int, Edge, _Beam]] = []
        self._openings = rules.following
        for link in links:
            self._offer(link, self._beams[link.symbol, link.end])
        while self._agenda:
            *_, edge, beam = heappop(self._agenda)
            if id(edge) in map(id, beam.edges):
                self._extend(rules.following[edge.symbol], (edge,), edge.score, edge.skipped)
        for (symbol, _), beam in self._beams.items():
            self._edges[start].setdefault(symbol, []).extend(beam.edges)

    def _extend(
        self, prefix: _Prefix, parts: tuple[Edge, ...], score: float, skipped: tuple[int, ...]
    ) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise UnclearError("The request is too involved. Put it in shorter parts.")
        at, gap, skips = parts[-1].end, 0.0, self._skips
        for symbol, name in prefix.complete:
            beam = self._beams[symbol, at]
            if score + (_MOST_BONUS if name else 0) > beam.floor:
                self._reduce(symbol, name, parts, score, skipped, beam)
        while prefix.following and at < len(skips) and gap >= LEAST_SKIP:
            here = self._edges[at]
            for symbol in filter(here.__contains__, prefix.following):
                after = prefix.following[symbol]
                for edge in here[symbol]:
                    total = score + gap + edge.score
                    self._extend(after, (*parts, edge), total, skipped + edge.skipped)
            if skips[at] < LEAST_SKIP:
                break
            gap, skipped, at = gap + skips[at], (*skipped, at), at + 1

    def _reduce(
        self,
        symbol: str,
        name: str | None,
        parts: tuple[Edge, ...],
        score: float,
        skipped: tuple[int, ...],
        beam: _Beam,
    ) -> None:
        first, last = parts[0], parts[-1]
        meanings = [part.meaning for part in parts if part.symbol[0] != "_"]
        if name is None:
            meaning = meanings[0]
        else:
            action, bonus, adjacent = _actions[name]
            if adjacent and parts[-2].end < last.start:
                return
            meaning, score = action(self._domain, *meanings), score + bonus
            if type(meaning) is Weighed:
                if meaning.bonus is None:
                    return
                meaning, score = meaning.meaning, score + meaning.bonus
        if meaning is not None and score > beam.floor:
            self._offer(Edge(symbol, first.start, last.end, meaning, score, skipped), beam)

    def _offer(self, edge: Edge, beam: _Beam) -> None:
        if beam.admit(edge) and edge.symbol in self._openings:
            heappush(self._agenda, (edge.end, -edge.score, next(self._order), edge, beam))


class _Beam:
    """The best readings of one span as one symbol, and the score that another must exceed."""

    __slots__ = ("edges", "floor")

    def __init__(self) -> None:
        self.edges: list[Edge] = []
        self.floor = -inf

    def admit(self, edge: Edge) -> bool:
        edges, score, place = self.edges, edge.score, 0
        if score <= self.floor:
            return False
        for at, rival in enumerate(edges):
            if rival.meaning == edge.meaning:
                if rival.score >= score - 1e-9:
                    return False
                del edges[at]
                break
        for rival in edges:
            place += rival.score >= score
        edges.insert(place, edge)
        least = edges[0].score - _MARGIN
        while len(edges) > _BEAM or edges[-1].score < least:
            edges.pop()
        self.floor = edges[-1].score + 1e-9 if len(edges) == _BEAM else least
        return True


class _Production(NamedTuple):
    symbol: str
    parts: tuple[str, ...]
    action: str | None


@cache
def _productions(goal: str) -> tuple[_Production, ...]:
    from lark import Lark

    text = files("lmm_agent.grammars").joinpath("english.lark").read_text(encoding="utf-8")
    productions = [
        _Production(
            str(r.origin.name), tuple(str(s.name) for s in r.expansion), r.alias and str(r.alias)
        )
        for r in Lark(text, start=goal, lexer="basic", maybe_placeholders=False).rules
    ]
    return tuple(
        p for p in productions if goal != "part" or _CLAIMS.isdisjoint((p.symbol, *p.parts))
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
    last = defaultdict(set, {part: {part} for _, parts, _ in productions for part in parts})
    before: dict[str, set[str]] = defaultdict(set, {goal: {_START}})
    size = -1
    while size < (size := sum(map(len, (*last.values(), *before.values())))):
        for symbol, parts, _ in productions:
            last[symbol] |= last[parts[-1]]
            before[parts[0]] |= before[symbol]
            for first, second in pairwise(parts if before[symbol] else ()):
                before[second] |= last[first]
    return {production.symbol: before[production.symbol] for production in productions}
