"""The answers that inference gives: a verdict, a conflict, a question back, or none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.confidence import EXACT
from lmm_agent.logic.clauses import Derivation
from lmm_agent.reasoning.problems import Problem
from lmm_agent.reasoning.proofs import Words, closed, premises_of, proof_of, quotes_of
from lmm_agent.reasoning.statements import Statement

MAX_RELATED = 5


def decided(
    problem: Problem,
    value: bool | str | None,
    grounds: Sequence[Derivation],
    words: Words,
    unless: Sequence[str] = (),
) -> Answer:
    """The ``value`` holds ``unless`` one of these does. With none, the grounds conflict."""
    premises = premises_of(grounds)
    quotes = quotes_of(premises)
    said = " ".join(
        dict.fromkeys(closed(premise.text) for premise in premises if premise.quotes or not quotes)
    )
    if value is None:
        proof = proof_of(grounds, words, conclusion="That is a contradiction.")
        return Answer(
            answered=False,
            text=f"The premises contradict each other: {said}",
            related=quotes[:MAX_RELATED],
            proof=proof,
        )
    verdict = (
        {True: "Yes", False: "No"}[value]
        if isinstance(value, bool)
        else value[0].upper() + value[1:]
    )
    supposed = f'Suppose that the answer to "{problem.question}" is {"no" if value else "yes"}.'
    proof = proof_of(
        grounds,
        words,
        supposed=supposed,
        conclusion=f"So the answer is {value if isinstance(value, str) else verdict.lower()}.",
    )
    if unless:
        verdict += ", unless this applies: " + " or ".join(f'"{text}"' for text in unless)
    is_inferred = len(premises) > 1
    return Answer(
        answered=True,
        text=f"{verdict}. {said}",
        value=value,
        kind="proof" if is_inferred or not quotes else "document",
        confidence=EXACT,
        evidence=quotes,
        proof=proof if is_inferred or any(line.kind == "supposition" for line in proof) else (),
        trace=(Step("proof", f"{len(proof)} lines from {len(premises)} premises, replayed"),),
    )


def question(asked: str, rules: Sequence[Statement]) -> Answer:
    related = quotes_of(rules)[:MAX_RELATED]
    return Answer(answered=False, text=f"That depends. {asked}", kind="question", related=related)


def undecided(rules: Sequence[Statement]) -> Answer:
    reason = "The rules on this do not decide the case as you have described it."
    return Answer.refusal(reason, related=quotes_of(rules)[:MAX_RELATED])


def unproved() -> Answer:
    return Answer.refusal("What you have stated neither proves nor disproves that.")


def out_of_work() -> Answer:
    return Answer.refusal("Deciding that takes more work than one question is allowed.")


def explanation(last: Answer) -> Answer:
    """The answer to "why?": the proof of the last answer, or else its quotes."""
    quotes = "\n".join(f'{quote.location} says: "{quote.quote}"' for quote in last.evidence)
    return replace(
        last, answered=True, text=last.proof_text() or quotes, kind="explanation", trace=()
    )
