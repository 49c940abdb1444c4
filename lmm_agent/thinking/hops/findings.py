"""What is found on the way to an answer, and the answer that is made of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from lmm_agent.core.answer import Answer, Evidence, ProofStep

SURE = 0.9
"""The confidence of an answer whose every step was read from a sentence."""

LIKELY = 0.7
"""That of one which rests on a convention, or on words that only meet in a passage."""


@dataclass(frozen=True, slots=True)
class HopAnswer:
    """A ``value``, the ``claim`` that it makes in words, and the ``quotes`` that bear it out.

    ``before`` are the findings that it builds on.
    """

    value: str
    claim: str
    quotes: tuple[Evidence, ...]
    before: tuple[HopAnswer, ...] = ()
    confidence: float = SURE

    def in_order(self) -> list[HopAnswer]:
        """It and all that it builds on, the earliest first."""
        return list(dict.fromkeys([*(f for one in self.before for f in one.in_order()), self]))


def concluded(value: str | bool, grounds: Sequence[HopAnswer], conclusion: str = "") -> Answer:
    """The answer, with a line of proof for each quote and for each claim."""
    steps = HopAnswer("", "", (), tuple(grounds)).in_order()[:-1]
    lines: list[ProofStep] = []
    numbers: dict[HopAnswer | Evidence, int] = {}
    for step in steps:
        for quote in step.quotes:
            if quote not in numbers:
                lines.append(ProofStep(" ".join(quote.quote.split()), "premise", evidence=quote))
                numbers[quote] = len(lines)
        uses = sorted({*(numbers[one] for one in step.before), *(numbers[q] for q in step.quotes)})
        lines.append(ProofStep(step.claim, "inference", tuple(uses)))
        numbers[step] = len(lines)
    if conclusion:
        lines.append(
            ProofStep(conclusion, "inference", tuple(sorted({numbers[g] for g in grounds})))
        )
    quotes = tuple(dict.fromkeys(quote for step in steps for quote in step.quotes))
    texts = dict.fromkeys(line.text for line in lines if line.kind == "premise")
    said = " ".join(text for text in texts if not any(text in other != text for other in texts))
    verdict = {True: "Yes", False: "No"}[value] if isinstance(value, bool) else value
    is_inferred = len(steps) > 1
    return Answer(
        answered=True,
        text=f"{verdict.rstrip('.')}. {said}" if is_inferred and verdict not in texts else said,
        value=value,
        kind="document",
        confidence=min(step.confidence for step in steps),
        evidence=quotes,
        proof=tuple(lines) if is_inferred else (),
    )
