"""Saying where a quote is from, and showing the passages that came closest when there is none."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.display.excerpts import CLOSEST, distinct_places, excerpt
from lmm_agent.display.source_urls import address

SHOWN_PASSAGES = 3


def with_source(answer: Answer) -> str:
    """The answer's text, then the places of its quotes or else the closest passages.

    A remembered fact has no place.
    """
    if not answer.answered:
        return "\n\n".join(filter(None, [answer.text, closest(answer)]))
    if answer.proof:
        return "\n  ".join([_verdict(answer), *_proof_lines(answer)])
    places = [] if answer.kind == "memory" else list(map(cite, distinct_places(answer.evidence)))
    text = answer.text
    if answer.is_fallback:
        text += f"\nAnswered by {answer.model}"
    if len(places) > 1:
        return "\n  ".join([f"{text}\nSources:", *places])
    return "\nSource: ".join([text, *places])


def _verdict(answer: Answer) -> str:
    """With no quotes after it, since the proof has them."""
    said = (
        {True: "Yes", False: "No"}[answer.value] if isinstance(answer.value, bool) else answer.value
    )
    return "Proof:" if said is None else f"{said}.\nProof:"


def _proof_lines(answer: Answer) -> Iterable[str]:
    for number, step in enumerate(answer.proof, 1):
        yield f"{number}. {step.text} [{cite(step.evidence) if step.evidence else step.reason}]"


def closest(answer: Answer) -> str:
    """The start of the first few passages of a refusal under a heading, or nothing."""
    passages = () if answer.answered else answer.related[:SHOWN_PASSAGES]
    listed = [numbered(rank, passage) for rank, passage in enumerate(passages, start=1)]
    return "\n".join([f"{CLOSEST}:", *listed]) if listed else ""


def numbered(rank: int, evidence: Evidence) -> str:
    """An item of a list: the place, then the quote's start on one indented line."""
    return f"{rank}. {cite(evidence)}\n   {excerpt(evidence.quote)}"


def cite(evidence: Evidence) -> str:
    """The quote's place and heading, on one line."""
    place = short_name(evidence.location)
    return " ".join((f"{place} ({evidence.section})" if evidence.section else place).splitlines())


def links(evidence: Iterable[Evidence]) -> dict[str, str]:
    """The URL of each place that has one, by the name that ``cite`` gives it."""
    return {short_name(quote.location): url for quote in evidence if (url := address(quote))}


def short_name(source: str) -> str:
    """A file under the working folder goes by its path from there."""
    with suppress(FileNotFoundError):  # the working folder has been deleted
        return source.removeprefix(f"{Path.cwd()}{os.sep}")
    return source
