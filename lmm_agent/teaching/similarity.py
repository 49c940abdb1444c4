"""Which tool's examples a request is most like, and whether that is like enough.

Texts are unit vectors of features. A feature weighs more the fewer tools it is spread over, and
one that no example has weighs most, so that a request about something else is like nothing.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lmm_agent.language.terms import Token
from lmm_agent.lexicon import Lexicon
from lmm_agent.teaching.examples import Example, MarkedValue
from lmm_agent.teaching.features import features

NEAREST = 0.3
"""Likeness is the cosine to the centroid of a tool's examples, and this much of the nearest's."""

NEIGHBOURS = 40
"""The request is also written as a mix of this many examples, and a tool gains its share of it."""

UNRIVALLED = 0.3
"""So much of a tool's lead counts as likeness, since a stray request is a little like many."""

SAME = 0.9
"""The cosine from which a request only repeats an example."""

STRAYS, ABOVE_STRAYS, BY_CHANCE = 0.1, 1.75, 0.025
"""The bar is above the likeness of the examples that are least like the rest of theirs.

So it is high where examples are close paraphrases, and low where they are varied. Words
such as "the" give any two texts a little likeness ``BY_CHANCE``.
"""

LEAST_BAR, PRIOR_BAR, MOST_BAR = 0.1, 0.52, 0.58

_PRIOR_EXAMPLES = 30  # with fewer than this, the examples say little and the bar stays high
_COMPARED = 200  # of one tool's examples, the most that are compared with each other

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Likeness:
    """How a request compares with a tool's examples, of which ``example`` is the nearest.

    ``strength`` is its likeness in multiples of the bar, ``lead`` is how far the next tool is
    behind, and ``cosine`` is to ``example`` alone.
    """

    example: Example
    strength: float
    lead: float
    cosine: float


class ExampleIndex:
    """An inverted index of examples. It never changes, so threads may share it."""

    def __init__(self, examples: Sequence[Example], lexicon: Lexicon) -> None:
        self._examples, self._lexicon = examples, lexicon
        tools = {name: at for at, name in enumerate(dict.fromkeys(x.tool for x in examples))}
        self._tool = np.array([tools[example.tool] for example in examples])
        self._columns: dict[str, int] = {}
        found = [features(x.tokens(), x.places, lexicon) for x in examples]
        rows = np.repeat(np.arange(len(examples)), [len(each) for each in found])
        known = self._columns
        columns = np.array([known.setdefault(f, len(known)) for x in found for f in x], np.intp)
        self._unseen = math.log(1 + len(tools))
        self._rarity = np.log(1 + len(tools) / _spread(self._tool[rows], columns, len(tools)))
        weights = np.array([w for each in found for w in each.values()]) * self._rarity[columns]
        weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
        self._by_example = _Sparse(rows, columns, weights, len(examples))
        self._by_feature = _Sparse(columns, rows, weights, len(known))
        members = [np.flatnonzero(self._tool == at) for at in range(len(tools))]
        self._lengths = np.array([self._length(own) for own in members])
        self._bar = _bar([x for own in members for x in self._left_out(own[:_COMPARED])])

    def likeness(
        self, tokens: Sequence[Token], places: Sequence[MarkedValue] = ()
    ) -> Likeness | None:
        """The tool that the words are most like, or ``None`` if they share nothing with any."""
        cosines = self._cosines(features(tokens, places, self._lexicon))
        order = np.argsort(-cosines, kind="stable")[:NEIGHBOURS]
        if not cosines[order[0]]:
            return None
        nearest = np.zeros(len(self._lengths))
        np.maximum.at(nearest, self._tool, cosines)
        alike = np.bincount(self._tool, cosines) / self._lengths + NEAREST * nearest
        # Ridge regression on the neighbours: what several of them share is credited only once.
        mix = np.linalg.solve(self._gram(order) + np.eye(len(order)), cosines[order])
        scores = alike + np.bincount(self._tool[order], mix, len(alike))
        best = self._tool[order[0]] if cosines[order[0]] >= SAME else scores.argmax()
        closest = int(np.where(self._tool == best, cosines, -1).argmax())
        lead = float(scores[best] - np.delete(scores, best).max(initial=0))
        return Likeness(
            self._examples[closest],
            strength=float((alike[best] + UNRIVALLED * lead) / self._bar),
            lead=lead,
            cosine=float(cosines[closest]),
        )

    def _cosines(self, found: dict[str, float]) -> Floats:
        known = {self._columns[f]: weight for f, weight in found.items() if f in self._columns}
        columns = np.fromiter(known, np.intp)
        weights = np.fromiter(known.values(), float) * self._rarity[columns]
        unseen = sum(weight**2 for f, weight in found.items() if f not in self._columns)
        weights /= math.sqrt(weights @ weights + unseen * self._unseen**2) or 1
        which, rows, values = self._by_feature.take(columns)
        return np.bincount(rows, values * weights[which], len(self._examples)).astype(float)

    def _gram(self, rows: Indexes) -> Floats:
        """The cosine of each of these examples to each."""
        which, columns, values = self._by_example.take(rows)
        shared = np.bincount(columns) > 1
        kept = shared[columns]
        dense = np.zeros((len(rows), shared.sum()))
        dense[which[kept], (np.cumsum(shared) - 1)[columns[kept]]] = values[kept]
        gram: Floats = np.einsum("ik,jk->ij", dense, dense)  # with @, BLAS would wake its threads
        np.fill_diagonal(gram, 1)
        return gram

    def _length(self, rows: Indexes) -> float:
        """The length of the sum of these examples."""
        _, columns, values = self._by_example.take(rows)
        return float(np.linalg.norm(np.bincount(columns, values))) or 1.0

    def _left_out(self, rows: Indexes) -> list[float]:
        """The likeness of each of a tool's examples to the others. Its name is not among them."""
        if len(rows) < 3 or not self._examples[rows[0]].tool:
            return []
        gram = self._gram(rows)
        own = gram.diagonal().copy()
        shared = gram.sum(axis=1) - own
        rest = np.sqrt(np.maximum(gram.sum() - 2 * shared - own, 1e-9))
        np.fill_diagonal(gram, 0)
        return list((shared / rest + NEAREST * gram.max(axis=1))[1:])


class _Sparse:
    """A matrix in compressed rows."""

    def __init__(self, rows: Indexes, columns: Indexes, values: Floats, height: int) -> None:
        order = np.argsort(rows, kind="stable")
        self._columns, self._values = columns[order], values[order]
        self._starts = np.searchsorted(rows[order], np.arange(height + 1))

    def take(self, rows: Indexes) -> tuple[Indexes, Indexes, Floats]:
        """The entries of these rows: each one's place in ``rows``, its column and its value."""
        sizes = self._starts[rows + 1] - self._starts[rows]
        which = np.repeat(np.arange(len(rows)), sizes)
        at = np.arange(len(which)) + (self._starts[rows] - np.cumsum(sizes) + sizes)[which]
        return which, self._columns[at], self._values[at]


def _spread(tools: Indexes, columns: Indexes, count: int) -> Floats:
    """Over how many tools each feature is in effect spread: the perplexity of its examples."""
    pairs, uses = np.unique(columns * count + tools, return_counts=True)
    feature = pairs // count
    share = uses / np.bincount(feature, uses)[feature]
    return np.exp(-np.bincount(feature, share * np.log(share)))


def _bar(likenesses: Sequence[float]) -> float:
    if not likenesses:
        return PRIOR_BAR
    measured = ABOVE_STRAYS * (float(np.quantile(likenesses, STRAYS)) - BY_CHANCE)
    trust = len(likenesses) / (len(likenesses) + _PRIOR_EXAMPLES)
    return trust * min(max(measured, LEAST_BAR), MOST_BAR) + (1 - trust) * PRIOR_BAR
