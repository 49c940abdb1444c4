"""Turns an accepted quote into what the caller gets: a text, a short value and evidence."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.answers.candidates import Candidate
from lmm_agent.knowledge.answers.case import Case, listing
from lmm_agent.knowledge.answers.quoting import as_read, block_as_read
from lmm_agent.knowledge.answers.spans import short_answer
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.readable import readable
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language.questions import Expected
from lmm_agent.language.terms import terms

MOST_CONTINUATIONS = 4
"""A list of steps is followed through this many further passages."""


def present(case: Case, snapshot: Snapshot) -> tuple[str, str, tuple[Evidence, ...]]:
    """The text for people, the short answer, and the verbatim evidence."""
    best, quote = case.best, case.quote
    lines = [as_read(quote.parts)]
    evidence = [quote.evidence()]
    if quote.listed and quote.parts[-1].following is None:
        for text, more in islice(_rest_of_list(best.setting.passage, snapshot), MOST_CONTINUATIONS):
            lines.append(text)
            evidence.append(more)
    value = _value(case, lines[1:])
    if quote.is_cut_off and (reply := _first_block_after(best.setting.passage, snapshot)):
        value = reply[0]
        lines.append(value)
        evidence.append(reply[1])
    if best.kind is BlockKind.ROW and best.is_whole_block and (header := _header(best)):
        lines.insert(0, header)
    return "\n".join([*lines, *_caveats(case)]), value, tuple(evidence)


def _value(case: Case, rest_of_list: list[str]) -> str:
    best, quote, holder = case.best, case.quote, case.holder
    expected = best.query.question.expected
    if quote.listed and (holder is None or expected is Expected.STEPS):
        return "\n".join([as_read(quote.listed), *rest_of_list])
    if expected in (Expected.STEPS, Expected.YES_OR_NO):
        return as_read([best])
    if expected is Expected.REASON and holder is None:
        return as_read(quote.parts)  # no word marks where the reason begins
    if best.kind is BlockKind.ROW and best.is_whole_block and (cell := _cell(best)):
        return cell
    if expected is Expected.NUMBER and holder is None:
        return as_read([best])
    return short_answer(holder or best) or as_read([best])


def _header(row: Candidate) -> str:
    for earlier in reversed(row.setting.candidates[: row.number]):
        if earlier.kind is not BlockKind.ROW:
            return as_read([earlier]) if earlier.kind is BlockKind.HEADER_ROW else ""
    return " ".join(row.setting.passage.header.split())


def _cell(row: Candidate) -> str:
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


def _rest_of_list(passage: Passage, snapshot: Snapshot) -> Iterator[tuple[str, Evidence]]:
    while (following := snapshot.following(passage)) and following.headings == passage.headings:
        passage = following
        blocks = list(takewhile(lambda block: block.level > 0, passage.blocks))
        if blocks:
            seen = (readable(passage.text, block, passage.syntax) for block in blocks)
            text = "\n".join(block_as_read(passage, block, block.text) for block in seen)
            yield text, passage.evidence(0, blocks[-1].end)
        if len(blocks) < len(passage.blocks):
            return


def _first_block_after(passage: Passage, snapshot: Snapshot) -> tuple[str, Evidence] | None:
    following = snapshot.following(passage)
    if following is None or following.headings != passage.headings:
        return None
    block = following.blocks[0]
    seen = readable(following.text, block, following.syntax)
    return block_as_read(following, seen, seen.text), following.evidence(0, block.end)


def _caveats(case: Case) -> Iterator[str]:
    """What the reader should know about how the question was taken."""
    for concept in case.best.query.concepts:
        if concept.corrected:
            yield f'(Took "{concept.written}" to mean "{concept.corrected}".)'
    if case.best.query.question.asking_phrase == "why" and case.holder is None:
        yield "(The passage may not give the reason.)"
    if names := [c for c in case.lacking(case.best.setting.mentions) if c.is_name]:
        yield f"(The passage does not mention {listing(names)}.)"
