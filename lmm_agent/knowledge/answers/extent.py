"""How much to quote around the best candidate: a sentence, a paragraph, or steps with code."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.answers.answer_types import expected_spans
from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side, sibling_in
from lmm_agent.knowledge.answers.cues import leads_in, points_back
from lmm_agent.knowledge.answers.ranking import Ranked
from lmm_agent.knowledge.answers.segments import PROSE
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.language.questions import Expected

CLOSE_SECOND = 3.0
"""A sentence of the same passage that scores within this much of the best is quoted with it."""

FACT_CHARS = 500
EXPLANATION_CHARS = 800
"""A quote grows by choice up to these lengths. What it cannot do without may take it further."""

_NAMED_SHARE = 0.5  # of a heading's words; the question then names the section


@dataclass(frozen=True, slots=True)
class Quote:
    """Consecutive candidates of one passage. ``listed`` are the steps or code among them."""

    parts: Sequence[CandidateQuote]
    listed: Sequence[CandidateQuote] = ()

    @property
    def runs_on(self) -> bool:
        """Whether its passage ends in its list, or on a line that introduces something."""
        last = self.parts[-1]
        return last.following is None and (last in self.listed or leads_in(last))

    def evidence(self) -> Evidence:
        """The verbatim text, markup and all."""
        first, last = self.parts[0], self.parts[-1]
        start, _ = first.block.raw_span(first.start, first.end)
        _, end = last.block.raw_span(last.start, last.end)
        return first.setting.passage.evidence(start, end)


def quote_around(best: Ranked, others: Sequence[Ranked]) -> Quote:
    """The best candidate, with what it cannot do without and then with what else fits."""
    candidate = best.candidate
    siblings, question = candidate.setting.candidates, candidate.query.question
    listed = _steps_or_code(candidate)
    span = _Span(siblings, candidate.number, candidate.number + 1)
    span.take(*listed, *_reply(candidate), *_leant_on(candidate))
    if listed and (intro := listed[0].previous) and intro.kind in PROSE:
        span.take(intro)
    for room, more in _surroundings(best, others):
        span.offer(room, *more)
    if question.wants_explanation and (after := siblings[span.stop - 1].following):
        span.offer(EXPLANATION_CHARS, *after.paragraph)
    if (last := siblings[span.stop - 1]).text.endswith(":") and last.following:
        span.take(*(shown := _run_from(last.following, last.level) or last.following.paragraph))
        listed = listed or (shown if question.wants_explanation else ())
    return Quote(siblings[span.start : span.stop], listed)


def _surroundings(
    best: Ranked, others: Sequence[Ranked]
) -> Iterator[tuple[int, Sequence[CandidateQuote]]]:
    """What else is worth quoting, in order, each with the length that the quote may reach."""
    candidate = best.candidate
    setting, is_explained = candidate.setting, candidate.query.question.wants_explanation
    room = EXPLANATION_CHARS if is_explained else FACT_CHARS
    yield EXPLANATION_CHARS, _figure_nearby(candidate)
    is_named = setting.passage.headings and setting.heading.is_asked >= _NAMED_SHARE
    if is_explained or setting.passage.entries or (is_named and not expected_spans(candidate)):
        yield room, candidate.paragraph
        yield EXPLANATION_CHARS, setting.candidates
    if candidate.kind is BlockKind.ROW:
        is_field = candidate.text.lstrip("| ").partition(" |")[0].endswith(":")
        yield room, [c for c in setting.candidates if is_field and c.kind is BlockKind.ROW]
        return
    for other, score, _, _ in others:
        is_close = other.setting is setting and best.score - score < CLOSE_SECOND
        if is_close and other.kind in PROSE and not sibling_in(other):
            yield room, [other]
    if (following := candidate.following) and following.kind in PROSE:
        completes = expected_spans(following) and not expected_spans(candidate)
        if is_explained and following.block is candidate.block:
            yield room, [following]
        elif points_back(following):
            yield room * 2 if completes else room // 2, [following]


@dataclass(slots=True)
class _Span:
    siblings: Sequence[CandidateQuote]
    start: int
    stop: int

    def take(self, *more: CandidateQuote) -> None:
        self.start, self.stop = self._with(more)

    def offer(self, room: int, *more: CandidateQuote) -> None:
        start, stop = self._with(more)
        if sum(len(part.text) for part in self.siblings[start:stop]) <= room:
            self.start, self.stop = start, stop

    def _with(self, more: Sequence[CandidateQuote]) -> tuple[int, int]:
        numbers = [self.start, self.stop - 1, *(part.number for part in more)]
        return min(numbers), max(numbers) + 1


def _reply(candidate: CandidateQuote) -> list[CandidateQuote]:
    """What stands under a label or a question. Its first sentence may be a bare "No."."""
    rest = candidate.setting.candidates[candidate.number + 1 :]
    if not rest or candidate.kind not in PROSE:
        return []
    if not (candidate.segment.is_label or candidate.text.endswith("?")):
        return []
    reply = next((other for other in rest if not other.segment.is_label), rest[0])
    return [reply, *(c for c in reply.paragraph if 0 < c.end - reply.start <= FACT_CHARS / 2)]


def _leant_on(candidate: CandidateQuote) -> list[CandidateQuote]:
    previous = candidate.previous
    if previous is None:
        return []
    leans = points_back(candidate) or gives_the_other_side(candidate)
    line = candidate.paragraph[0].previous
    if line and line.segment.is_label and candidate.kind in PROSE and candidate.end <= FACT_CHARS:
        return [line] if any(line.mentions) or line.text.startswith("-") or leans else []
    return [previous] if leans else []


def _figure_nearby(candidate: CandidateQuote) -> list[CandidateQuote]:
    """An entry says what a thing is in one sentence, and gives its figure in another."""
    question = candidate.query.question
    is_wanted = question.expected in (Expected.NUMBER, Expected.FREQUENCY)
    if not is_wanted or not candidate.setting.passage.entries or expected_spans(candidate):
        return []
    return [c for c in candidate.setting.candidates if c.kind in PROSE and expected_spans(c)][:1]


def _steps_or_code(candidate: CandidateQuote) -> Sequence[CandidateQuote]:
    """The list or code that the candidate introduces or, if several are wanted, belongs to."""
    question = candidate.query.question
    wants_steps = question.expected is Expected.STEPS
    if candidate.kind is BlockKind.CODE:
        return [candidate]
    opener = _list_opener(candidate)
    if opener and (question.wants_list or (wants_steps and opener.text[:1].isdigit())):
        return _run_from(opener, opener.level - 1)
    rest = [c for c in candidate.paragraph if c.number >= candidate.number]
    is_wanted = wants_steps or question.wants_list
    if not (is_wanted or (len(rest) <= 2 and rest[-1].segment.introduces)):
        return ()
    after = rest[-1].following
    if wants_steps and after and after.kind is BlockKind.PARAGRAPH and after.segment.is_whole_block:
        # One more line of introduction may stand between the sentence and its steps.
        after = after if _run_from(after, candidate.level) else after.following
    return _run_from(after, candidate.level) if after else ()


def _list_opener(candidate: CandidateQuote) -> CandidateQuote | None:
    """The first item of the list that the candidate lies in."""
    opener = None
    for earlier in reversed(candidate.setting.candidates[: candidate.number + 1]):
        if earlier.level < max(candidate.level, 1):
            break
        if earlier.kind is BlockKind.ITEM and earlier.level == candidate.level:
            opener = earlier
    return opener


def _run_from(first: CandidateQuote, level: int) -> Sequence[CandidateQuote]:
    """The items, rows and code that lie deeper than ``level``, from this candidate on."""
    siblings, end = first.setting.candidates, first.number
    shown = (BlockKind.CODE, BlockKind.HEADER_ROW, BlockKind.ROW)
    while end < len(siblings) and (siblings[end].level > level or siblings[end].kind in shown):
        end += 1
    return siblings[first.number : end]
