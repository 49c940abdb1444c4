"""What the grammar needs from whatever a sentence is about."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from lmm_agent.language.terms import Token
from lmm_agent.logic.forms import Form


class UnclearError(Exception):
    """A request cannot be read, for the reason given."""


class Edge(NamedTuple):
    """A reading of ``tokens[start:end]`` as a symbol of the grammar.

    A link scores about 1 for each word that it explains. ``skipped`` are the places of the words
    inside the span that no symbol took.
    """

    symbol: str
    start: int
    end: int
    meaning: Any
    score: float
    skipped: tuple[int, ...] = ()


class Domain(Protocol):
    """The words and types of one subject, for one sentence."""

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> Iterable[Edge]:
        """Every link: its own, and those ``given`` by the grammar's vocabulary that it keeps."""

    def skip(self, at: int) -> float:
        """What the token at this place scores when it is passed over."""

    def fit(self, head: Form, modifier: Form) -> float | None:
        """A bonus or penalty for saying this of that, or None if it cannot be said."""
