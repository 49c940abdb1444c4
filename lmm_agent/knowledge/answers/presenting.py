"""Turns an accepted quote into what the caller gets: a text, a short value and evidence."""

from __future__ import annotations

from collections.abc import Iterator

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.case import BestQuote, listing
from lmm_agent.knowledge.answers.continuation import rest_of
from lmm_agent.knowledge.answers.excerpts import as_read
from lmm_agent.knowledge.answers.spans import short_answer
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language.questions import Expected
from lmm_agent.language.terms import terms


def present(case: BestQuote, snapshot: Snapshot) -> tuple[str, str, tuple[Evidence, ...]]:
    """The text for people, the short answer, and the verbatim evidence."""
    quote, rest = case.quote, rest_of(case.quote, snapshot)
    more = [excerpt.text for excerpt in rest]
    lines = [*_names(case), as_read(quote.parts), *more, *_caveats(case)]
    evidence = (quote.evidence(), *(excerpt.evidence for excerpt in rest))
    return "\n".join(lines), _value(case, more), evidence


def _names(case: BestQuote) -> Iterator[str]:
    """What the quote is about, where it does not say: its entry, heading or header row."""
    first = case.quote.parts[0]
    passage = first.setting.passage
    if passage.entries and first.kind is not BlockKind.TERM:
        yield ", ".join(passage.entries[-1].splitlines())
    elif first.setting.subject.covers and first.kind is not BlockKind.HEADING:
        said = tuple(map(max, first.label, *(part.mentions for part in case.quote.parts)))
        lacks_name = first.setting.subject.is_named and any(c.is_name for c in case.lacking(said))
        if lacks_name or first.share(said) < first.setting.subject.covers:
            yield (passage.title, *passage.headings)[-1]
    if first.kind is BlockKind.ROW and first.segment.is_whole_block and (header := _header(first)):
        yield header


def _value(case: BestQuote, rest_of_list: list[str]) -> str:
    best, quote, holder = case.best, case.quote, case.holder
    question = best.query.question
    expected = question.expected
    is_list = expected is Expected.STEPS or question.wants_list
    is_listed = (quote.listed or rest_of_list) and expected is not Expected.YES_OR_NO
    if is_listed and (holder is None or is_list):
        return "\n".join(filter(None, [as_read(quote.listed), *rest_of_list]))
    if expected in (Expected.STEPS, Expected.YES_OR_NO):
        return as_read([best])
    is_defined = best.setting.entry.both and quote.parts[0].number == 0
    if expected is Expected.DEFINITION and is_defined and holder is not quote.parts[0]:
        return as_read(quote.parts[:1])  # under its term, the first sentence is the definition
    if expected in (Expected.REASON, Expected.CONTRAST) and holder is None:
        return as_read(quote.parts)  # no word marks where the answer begins
    if best.kind is BlockKind.ROW and best.segment.is_whole_block and (cell := _cell(best)):
        return cell
    if expected is Expected.NUMBER and holder is None:
        return as_read([best])
    return short_answer(holder or best) or as_read([best])


def _header(row: CandidateQuote) -> str:
    for earlier in reversed(row.setting.candidates[: row.number]):
        if earlier.kind is not BlockKind.ROW:
            return as_read([earlier]) if earlier.kind is BlockKind.HEADER_ROW else ""
    return " ".join(row.setting.passage.header.split())


def _cell(row: CandidateQuote) -> str:
    """The cell that the question does not name itself, under the column that it names best."""
    cells, columns = (text.strip(" |").split("|") for text in (row.text, _header(row)))
    concepts = row.query.concepts

    def named(text: str) -> float:
        found = set(terms(text))
        return sum(concept.weight * concept.strength_in(found) for concept in concepts)

    open_cells = [(at, c.strip()) for at, c in enumerate(cells) if c.strip() and not named(c)]
    if len(open_cells) == 1:
        return open_cells[0][1]
    scored = [(named(columns[at]), cell) for at, cell in open_cells if at < len(columns)]
    score, cell = max(scored, key=lambda pair: pair[0], default=(0.0, ""))
    return cell if score else ""


def _caveats(case: BestQuote) -> Iterator[str]:
    """What the reader should know about how the question was taken."""
    for concept in case.best.query.concepts:
        if concept.corrected:
            yield f'(Took "{concept.written}" to mean "{concept.corrected}".)'
    if names := [c for c in case.lacking(case.best.setting.mentions) if c.is_name]:
        yield f"(The passage does not mention {listing(names)}.)"
