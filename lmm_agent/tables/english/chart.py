"""A chart parser for ``grammars/tables.lark`` over a lattice of scored spans.

lark reads the grammar. Its own parsers take one sequence of tokens and know nothing of the table,
whereas here a span has several readings and the cells decide which rules apply.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeVar

from lmm_agent.tables.english.meanings import UnclearError
from lmm_agent.tables.english.schema import Schema

MAX_STEPS = 15_000
"""The work after which a question is refused as too involved."""

_BEAM = 3
"""How many readings of one span as one symbol are kept."""

_Action = TypeVar("_Action", bound=Callable[..., Any])
_actions: dict[str, tuple[Callable[..., Any], float, bool]] = {}


class Edge(NamedTuple):
    """A reading of ``words[start:end]`` as a symbol of the grammar."""

    symbol: str
    start: int
    end: int
    meaning: Any
    score: float


class Weighed(NamedTuple):
    """A rule's meaning, with a bonus or penalty that depends on the table."""

    meaning: Any
    bonus: float


def rule(bonus: float = 0.0, *, compound: bool = False) -> Callable[[_Action], _Action]:
    """Make a function the meaning of the rules that name it.

    It gets the schema and the meanings of the rule's symbols, and returns None to reject them.
    In a ``compound``, such as "Gentoo mass", no word may stand before the last symbol.
    """

    def register(action: _Action) -> _Action:
        _actions[action.__name__] = action, bonus, compound
        return action

    return register


@dataclass(slots=True)
class _Node:
    """A prefix of some rules: those that end here, and the symbols that may come next."""

    complete: list[tuple[str, str | None]] = field(default_factory=list)
    following: dict[str, _Node] = field(default_factory=dict)


class Chart:
    """Every reading of every span. ``glue`` scores the words that a rule may pass over."""

    def __init__(
        self, schema: Schema, length: int, links: Iterable[Edge], glue: Mapping[int, float]
    ) -> None:
        self._schema, self._glue, self._steps = schema, glue, 0
        self._edges: list[dict[str, list[Edge]]] = [{} for _ in range(length + 1)]
        starting = defaultdict(list)
        for link in links:
            starting[link.start].append(link)
        # From the right, so that all that can follow an edge is known when it is extended.
        for start in reversed(range(length)):
            self._fill(start, starting[start])

    def phrases(self, start: int) -> Sequence[Edge]:
        return self._edges[start].get("phrase", ())

    def _fill(self, start: int, links: list[Edge]) -> None:
        kept: dict[tuple[str, int], list[Edge]] = defaultdict(list)
        agenda = sorted(links, key=lambda edge: edge.score)
        while agenda:
            edge = agenda.pop()
            if _admit(edge, kept[edge.symbol, edge.end]) and (
                node := _rules().following.get(edge.symbol)
            ):
                agenda.extend(self._extend(node, (edge,), edge.score))
        for (symbol, _), edges in kept.items():
            self._edges[start].setdefault(symbol, []).extend(edges)

    def _extend(self, node: _Node, parts: tuple[Edge, ...], score: float) -> Iterator[Edge]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise UnclearError("The question is too involved. Ask it in shorter parts.")
        if node.complete:
            yield from self._reduce(node, parts, score)
        at = parts[-1].end
        while node.following:
            for symbol, edges in self._edges[at].items():
                if after := node.following.get(symbol):
                    for edge in edges:
                        yield from self._extend(after, (*parts, edge), score + edge.score)
            if at not in self._glue:
                break
            score, at = score + self._glue[at], at + 1

    def _reduce(self, node: _Node, parts: tuple[Edge, ...], score: float) -> Iterator[Edge]:
        meanings = [part.meaning for part in parts if not part.symbol.startswith("_")]
        for symbol, name in node.complete:
            if name is None:
                meaning, bonus = meanings[0], 0.0
            else:
                action, bonus, compound = _actions[name]
                is_broken = compound and parts[-2].end < parts[-1].start
                meaning = None if is_broken else action(self._schema, *meanings)
            if isinstance(meaning, Weighed):
                meaning, bonus = meaning.meaning, bonus + meaning.bonus
            if meaning is not None:
                yield Edge(symbol, parts[0].start, parts[-1].end, meaning, score + bonus)


def _admit(edge: Edge, rivals: list[Edge]) -> bool:
    """Put the edge among the best readings of its span, if it is one of them."""
    same = next((rival for rival in rivals if rival.meaning == edge.meaning), None)
    ousted = same or (min(rivals, key=lambda rival: rival.score) if len(rivals) >= _BEAM else None)
    if ousted is not None:
        if ousted.score >= edge.score - 1e-9:
            return False
        rivals.remove(ousted)
    rivals.append(edge)
    return True


@cache
def _rules() -> _Node:
    from lark import Lark

    text = files("lmm_agent.grammars").joinpath("tables.lark").read_text(encoding="utf-8")
    root = _Node()
    for production in Lark(text, start="phrase", lexer="basic", maybe_placeholders=False).rules:
        node = root
        for symbol in production.expansion:
            node = node.following.setdefault(str(symbol.name), _Node())
        node.complete.append((str(production.origin.name), production.alias))
    return root
