"""Makes a paragraph of true sentences. The trajectories choose among them, and alter none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from lmm_agent.core.answer import Evidence
from lmm_agent.generation.generated import Sentence
from lmm_agent.generation.orders import Length
from lmm_agent.generation.trajectory import distance, plain_words

CHOICES = 3
"""Each sentence is one of this many claims that come next, so style never outweighs relevance."""

LATER_SHARE = 1 / 3
"""How much of a paragraph is kept for quotes when there are findings too."""


@dataclass(frozen=True, slots=True)
class Claim:
    """Something true, in ``wordings`` that all say the same. A quote has only one.

    One that ``is_asked`` for by name is never passed over.
    """

    wordings: tuple[str, ...]
    evidence: Evidence | None = None
    basis: str = ""
    is_asked: bool = False


def enough(claims: Iterable[Claim], length: Length) -> list[Claim]:
    """The first claims: as many as make twice the length, and leave a choice to the end."""
    claims, taken, size = iter(claims), [], 0
    for claim in claims:
        taken.append(claim)
        if (size := size + _size([claim], length)) >= 2 * length.amount:
            break
    return [*taken, *islice(claims, CHOICES - 1)]


def compose(
    findings: Sequence[Claim],
    quotes: Sequence[Claim],
    length: Length,
    targets: Iterator[tuple[float, float]],
) -> list[Sentence]:
    """Findings and then quotes, up to the length. ``targets`` has a tone and length for each word.

    The first of each kind always opens it. A finding that was passed over comes next, and a quote
    is dropped, so that quotes stay in their order.
    """
    course = _Course(targets)
    written: list[Sentence] = []
    kept = min(_size(quotes, length), round(length.amount * LATER_SHARE))
    for claims, goal in ((findings, length.amount - kept), (quotes, length.amount)):
        left, choices = list(claims), 1
        while left and (wanted := goal - sum(length.of(s.text) for s in written)) > 0:
            options = [
                (at, wording)
                for at, claim in enumerate(left[: 1 if left[0].is_asked else choices])
                if not (at and claim.evidence) or _size(left[at:], length) >= wanted
                for wording in claim.wordings
            ]
            at, wording = min(options, key=lambda option: course.cost(option[1]))
            claim = left.pop(at)
            choices = 1 if at and not claim.evidence else CHOICES
            left = left[at:] if claim.evidence else left
            course.advance(wording)
            written.append(Sentence(wording, claim.evidence, claim.basis))
    return written


def _size(claims: Sequence[Claim], length: Length) -> int:
    return sum(min(map(length.of, claim.wordings)) for claim in claims)


class _Course:
    """The targets of the words that are still to be written."""

    def __init__(self, targets: Iterator[tuple[float, float]]) -> None:
        self._targets = targets
        self._ahead: list[tuple[float, float]] = []

    def cost(self, sentence: str) -> float:
        """The mean distance of its words from their targets, if it came next."""
        words = plain_words(sentence)
        self._ahead += islice(self._targets, max(len(words) - len(self._ahead), 0))
        return fmean(map(distance, words, self._ahead)) if words else float("inf")

    def advance(self, sentence: str) -> None:
        del self._ahead[: len(plain_words(sentence))]
