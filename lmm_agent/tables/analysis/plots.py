"""Links the words that ask for a chart. The rest of such a request is an ordinary question."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from lmm_agent.language import wordlists
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.keywords import KEYWORD


def link_plot(said: Sequence[str], names: Sequence[Edge]) -> list[Edge]:
    """The opening as an adverb, and any "against" as "and". ``names`` are those of the tables."""
    end = _opening(said)
    if not 0 < end < len(said) or any(_is_meant(name, said, end) for name in names):
        return []
    edges = [
        Edge("_AND", at, at + 1, None, KEYWORD)
        for at in range(end + 1, len(said) - 1)
        if said[at] in _words("against") and not any(n.start <= at < n.end for n in names)
    ]
    adverb = f.Adverb("scatter" if edges else "plot", " ".join(said[:end]))
    return [Edge("ADVERB", 0, end, adverb, KEYWORD * end), *edges]


def _opening(said: Sequence[str]) -> int:
    """How many words say that a chart is wanted: "draw a bar chart of", "plot"."""
    at = len([*takewhile(_words("before").__contains__, said)])
    if said[at + 1 : at + 2] == ("of",) and said[at] in _words("nouns"):
        end = at + 2
    elif said[0] in _words("orders"):
        end = 1
    else:
        return 0
    after = _words("after")
    return end + len(after) * (said[end : end + len(after)] == after)


def _is_meant(name: Edge, said: Sequence[str], end: int) -> bool:
    """Whether the opening is a name: "chart position of Help!", "plot with the best yield"."""
    if name.symbol == "PROPERTY" or name.start > 0:
        return False
    is_followed = said[1] != "the" and said[1] in wordlists.function_words()
    return name.end > end or is_followed


def _words(kind: str) -> tuple[str, ...]:
    return tuple(wordlists.table("analysis_words")["plots"][kind].split())
