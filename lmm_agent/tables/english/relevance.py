"""Whether a request is put to the tables at all."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import Edge
from lmm_agent.semantics.parsing import Parse
from lmm_agent.tables.english.search import Grounded
from lmm_agent.tables.linking.domain import TableDomain
from lmm_agent.tables.linking.words import Word, gap_words, is_function_word

_ANCHORS, _OWN_ANCHORS, _MOSTLY = 2, 3, 0.6
_PROSE_WORDS = 12
_PROHIBITION = re.compile(r"(?:don.?t|do not|never) ", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TableRelevance:
    """``coverage`` is the share of a question's content words that mean something in the tables.

    ``anchors`` counts the phrases that name a table, a column or a value. A question
    ``is_by_chance`` if all that it has of the tables is some words within cells. Those
    of a cell of prose name nothing, so they are then left out of ``in_cells``.
    """

    coverage: float = 0.0
    anchors: int = 0
    names_column: bool = False
    in_cells: tuple[str, ...] = ()
    is_by_chance: bool = False

    def is_likely(self, *, is_understood: bool) -> bool:
        is_anchored = self.anchors >= _ANCHORS and not self.is_by_chance
        return is_anchored and self.coverage >= (1.0 if is_understood else _MOSTLY)

    @property
    def is_plain(self) -> bool:
        return self.names_column and self.anchors >= 2 * _ANCHORS


def relevance(parse: Parse, domain: TableDomain, attempt: Grounded) -> TableRelevance:
    content = {at for at, word in enumerate(domain.words) if not is_function_word(word)}
    doubted = {
        text
        for kind, text in attempt.grounding.doubts
        if kind in ("asked", "owner", "object", "operand", "group", "bare verb")
    }
    unused = {at for at in attempt.reading.skipped if domain.is_lost(at)}
    unused |= {at for at in content if domain.words[at].word in doubted}
    anchored: set[int] = set()
    anchors, names_column = 0, False
    for edge in sorted(parse.links, key=lambda edge: -edge.score):
        span = set(range(edge.start, edge.end))
        if (
            edge.symbol in ("NOUN", "NAME")
            and edge.score >= len(span)
            and span.isdisjoint(anchored | unused)
        ):
            anchored |= span
            anchors += _OWN_ANCHORS if _names_table(edge) else bool(edge.meaning.referent[0].schema)
            names_column |= edge.symbol == "NOUN" and any(s.facet for s in edge.meaning.referent)
    # "Total fees" and "the cheapest tent" are worked out, where "the maximum fee" may be written.
    parts = list(f.walk(attempt.form))
    is_worked_out = any(isinstance(p, f.Aggregate) and p.function != "amount" for p in parts)
    is_worked_out |= any(isinstance(p, f.Superlative) and p.sense == "scale" for p in parts)
    is_worked_out |= any(
        isinstance(p, f.Noun) and p.referent[0].facet is None and p.referent[0].how != "guess"
        for p in parts
    )
    names = [part.referent for part in parts if isinstance(part, f.Entity)]
    # "How much is a tent?" asks for a cell of the row that has that name.
    is_worked_out |= any(isinstance(p, f.Aggregate) for p in parts) and any(
        h.is_whole and h.cells[0][0] in h.schema.label for holders in names for h in holders
    )
    is_worked_out |= bool(names) and domain.words[0].word == "list"
    is_by_chance = anchors < _OWN_ANCHORS and not names_column and bool(names)
    is_by_chance &= not any(holders[0].is_whole for holders in names)
    anchors += anchors == 1 and is_worked_out
    cells = (cell for holders in names for cell in holders[0].cells[0][1])
    is_in_prose = is_by_chance and any(cell.count(" ") >= _PROSE_WORDS for cell in cells)
    terms = (domain.words[at].term for at in sorted(content))
    in_cells = tuple(t for t in terms if any(schema.cells.knows(t) for schema in domain.schemas))
    coverage = 1 - len(unused & content) / max(len(content), 1)
    return TableRelevance(
        coverage, anchors, names_column, () if is_in_prose else in_cells, is_by_chance
    )


def _names_table(edge: Edge) -> bool:
    senses = edge.meaning.referent if edge.symbol == "NOUN" else ()
    return any(s.schema and s.facet is None and s.how == "whole" and s.score > -0.3 for s in senses)


def _asks_leave(words: Sequence[Word]) -> bool:
    """Whether it is like "can I return my tent?", and not like "can I see my orders?"."""
    if len(words) < 4 or words[0].word not in gap_words("permitting"):
        return False
    if any(word.word == "by" for word in words):  # "can I order them by price"
        return False
    verb = next((word for word in words[2:] if word.word not in ("also", "just", "still")), None)
    return words[1].word in ("i", "we") and verb is not None and verb.word in gap_words("orders")


def _asks_what_may_be_done(parse: Parse, words: Sequence[Word]) -> bool:
    """The orders that "can be cancelled" are not those with the cell "cancelled"."""
    deeds = {term_of(verb) for verb in gap_words("orders")}
    for at in range(2, len(words)):
        is_modal = words[at - 2].word in gap_words("permitting") and words[at - 1].word == "be"
        if is_modal and words[at].term in deeds:
            symbols = {edge.symbol for edge in parse.links if edge.start <= at < edge.end}
            return "NAME" in symbols and "NOUN" not in symbols
    return False


def _ends_in_order(parse: Parse, words: Sequence[Word]) -> bool:
    """The verb in "... and cancel order 7" is not the cell "cancelled"."""
    for at in range(1, len(words) - 1):
        if words[at - 1].word in ("and", "then") and words[at].word in gap_words("orders"):
            here = [edge for edge in parse.links if edge.start <= at < edge.end]
            holders = (h for edge in here if edge.symbol == "NAME" for h in edge.meaning.referent)
            cells = [cell.lower() for holder in holders for cell in holder.cells[0][1]]
            is_noun = any(edge.symbol == "NOUN" for edge in here)
            if cells and not is_noun and all(cell.endswith("ed") for cell in cells):
                return True
    return False


def is_order(parse: Parse, domain: TableDomain) -> bool:
    """Whether the request is like "sell Osprey", and not like "order count by month"."""
    words = domain.words
    if _asks_leave(words) or _asks_what_may_be_done(parse, words):
        return True
    if _ends_in_order(parse, words):
        return True
    opening = gap_words("before_orders")
    if _PROHIBITION.match(parse.text):
        opening |= gap_words("forbidding")
    at = next((at for at, w in enumerate(words) if w.word not in opening), 0)
    if words[at].word not in gap_words("orders") or at + 1 == len(words):
        return False
    here, after = ([e for e in parse.links if e.start == place] for place in (at, at + 1))
    if words[at + 1].word in gap_words("after_nouns") or any(
        e.symbol in ("BEYOND", "COMPARATIVE") for e in after
    ):
        return False  # "pay for Ann", "pay over 50k"
    best = parse.readings[0]
    later = [e for e in parse.links if e.start > at and e.score >= e.end - e.start]
    is_plain = all(
        e.symbol in ("NAME", "VALUE", "TEXT")
        or any(o.symbol == "NAME" and o.start == e.start for o in later)
        for e in later
    )
    spellings = {words[at].word, f"{words[at].word}s"}
    is_noun = any(words[at].term in s.own or spellings & {*s.headers.words} for s in domain.schemas)
    if is_noun or any(e.symbol == "NAME" and e.score > 1 for e in here):
        # "Email Ann" may ask for her address, but not "email Ann the bill".
        return is_plain and any(domain.is_lost(place) for place in best.skipped)
    if any(edge.symbol in ("_ASK", "_SORT") for edge in here):  # "return the names", "order by age"
        return is_plain and words[at + 1].word != "by"
    return is_plain or words[at].term not in gap_words("verbs")
