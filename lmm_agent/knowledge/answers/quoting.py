"""Decides how much to quote around the best candidate, so that the quote can be read alone."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.answers.candidates import PROSE, Candidate
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side, sibling_in
from lmm_agent.knowledge.answers.cues import expected_spans, option_above, points_back
from lmm_agent.knowledge.answers.ranking import Ranked
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.readable import Readable
from lmm_agent.language.questions import Expected

CLOSE_SECOND = 3.0
"""A neighbouring sentence that scores within this much of the best is quoted with it."""

ROOMY_CHARS = 500
"""No neighbour is added for that reason alone if the quote would grow past this."""


@dataclass(frozen=True, slots=True)
class Quote:
    """Consecutive candidates of one passage. ``listed`` are the steps or code among them."""

    parts: Sequence[Candidate]
    listed: Sequence[Candidate] = ()

    @property
    def is_cut_off(self) -> bool:
        """Whether its passage ends on a question or label, so that the next has the answer."""
        last = self.parts[-1]
        return not self.listed and last.following is None and last.is_label

    def evidence(self) -> Evidence:
        """The verbatim text, markup and all."""
        first, last = self.parts[0], self.parts[-1]
        start, _ = first.block.raw_span(first.start, first.end)
        _, end = last.block.raw_span(last.start, last.end)
        return first.setting.passage.evidence(start, end)


def quote_around(best: Ranked, others: Sequence[Ranked]) -> Quote:
    """The best candidate, with what it introduces and what it leans on."""
    candidate = best.candidate
    siblings = candidate.setting.candidates
    listed = _steps_or_code(candidate)
    numbers = [candidate.number, *(part.number for part in listed)]
    if listed and (intro := listed[0].previous) and intro.kind is BlockKind.PARAGRAPH:
        numbers.append(intro.number)
    if not listed:
        numbers += _companions(best, others)
    if not listed and candidate.query.question.expected is Expected.STEPS:
        # Steps that are told in prose take the whole paragraph.
        blocks = [siblings[n].block for n in numbers if len(siblings[n].block.text) <= ROOMY_CHARS]
        numbers += (other.number for other in siblings if other.block in blocks)
    first, last = min(numbers), max(numbers)
    if not listed and siblings[last].text.endswith(":") and (rest := siblings[last + 1 :]):
        shown = _run_from(rest, 0) or [other for other in rest if other.block is rest[0].block]
        last = shown[-1].number
    if first == candidate.number and (points_back(candidate) or gives_the_other_side(candidate)):
        first -= 1
    return Quote(siblings[first : last + 1], listed)


def as_read(parts: Sequence[Candidate]) -> str:
    """The candidates as a reader sees them: no markup, prose unwrapped, a block to a line."""
    lines = []
    for _, group in groupby(parts, key=lambda part: part.block.block):
        first, *others = group
        text = first.block.text[first.start : (others or [first])[-1].end]
        lines.append(block_as_read(first.setting.passage, first.block, text))
    return "\n".join(lines)


def block_as_read(passage: Passage, block: Readable, text: str) -> str:
    """``text``, which is part of ``block``: prose on one line, code without fences or margin."""
    if block.block.kind is not BlockKind.CODE:
        return " ".join(text.split())
    margin = passage.text[: block.block.start].rpartition("\n")[2]
    rows = ((margin if margin.isspace() else "") + text).splitlines()
    kept = (row for row in rows if not row.lstrip().startswith(("```", "~~~")))
    return textwrap.dedent("\n".join(kept)).strip("\n")


def _companions(best: Ranked, others: Sequence[Ranked]) -> list[int]:
    """The numbers of neighbours that belong to the answer."""
    candidate = best.candidate
    if candidate.kind not in PROSE:
        return []
    following = candidate.following
    if following and (candidate.is_label or candidate.text.endswith("?")):
        rest = candidate.setting.candidates[following.number :]
        reply = next((other for other in rest if not other.is_label), following)
        return [c.number for c in rest if c is reply or _goes_on_from(reply, c)]
    labelled = (previous := candidate.previous) and previous.is_label and any(previous.mentions)
    numbers = [candidate.number - 1] if labelled else []
    if (option := option_above(candidate)) and candidate.end <= ROOMY_CHARS:
        numbers.append(option.number)
    if numbers:
        return numbers
    for other, score, _ in others:
        is_neighbour = other is following or other is candidate.previous
        fits = len(other.text) + len(candidate.text) <= ROOMY_CHARS
        is_close = fits and other.kind in PROSE and best.score - score < CLOSE_SECOND
        if is_neighbour and is_close and not sibling_in(other):
            return [other.number]
    if following and points_back(following) and following.kind in PROSE:
        completes = expected_spans(following) and not expected_spans(candidate)
        if completes or len(candidate.text) + len(following.text) <= ROOMY_CHARS / 2:
            return [following.number]
    return []


def _goes_on_from(reply: Candidate, other: Candidate) -> bool:
    """The first sentence under a question may be a bare "No."."""
    return other.block is reply.block and other.end - reply.start <= ROOMY_CHARS / 2


def _steps_or_code(candidate: Candidate) -> Sequence[Candidate]:
    """The list or code that the candidate introduces or, for "how do I", belongs to."""
    siblings, at = candidate.setting.candidates, candidate.number
    wants_steps = candidate.query.question.expected is Expected.STEPS
    if candidate.kind is BlockKind.CODE:
        return [candidate]
    if wants_steps and _is_listed(candidate):
        while at and _is_listed(siblings[at - 1]):
            at -= 1
        if siblings[at].text[:1].isdigit():
            return _run_from(siblings, at)
        at = candidate.number
    rest_of_block = [c for c in siblings[at:] if c.block is candidate.block]
    if not (wants_steps or (len(rest_of_block) <= 2 and rest_of_block[-1].introduces)):
        return ()
    after = rest_of_block[-1].number + 1
    depth = candidate.block.block.level
    if wants_steps and not _run_from(siblings, after, depth):
        # One more line of introduction may stand between the sentence and its steps.
        after += after < len(siblings) and siblings[after].kind is BlockKind.PARAGRAPH
    return _run_from(siblings, after, depth)


def _run_from(siblings: Sequence[Candidate], start: int, depth: int = 0) -> Sequence[Candidate]:
    end = start
    while end < len(siblings) and (
        siblings[end].block.block.level > depth or siblings[end].kind is BlockKind.CODE
    ):
        end += 1
    return siblings[start:end]


def _is_listed(candidate: Candidate) -> bool:
    return candidate.block.block.level > 0
